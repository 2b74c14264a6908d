import { isSshAddress, type WorkspaceSummary } from '../../shared/project.ts';
import { client, desktop } from '../app/client.ts';
import { lazy } from '../app/lazy.ts';
import { openProject, refreshProjects, resume, show } from '../state/navigation.ts';
import { useProjects } from '../state/projects.ts';
import { refreshSessions } from '../state/session-list.ts';
import { showDialog } from '../ui/Dialog.tsx';

const FolderDialog = lazy(() => import('./FolderDialog.tsx'));
const SshDialog = lazy(() => import('./SshDialog.tsx'));

async function chooseFolder(title: string, use: (location: string) => Promise<void>) {
  if (!desktop) return showDialog(<FolderDialog title={title} onChoose={use} />);
  const location = await desktop.chooseFolder();
  if (location) await use(location);
}

export function openFolder() {
  return chooseFolder('Open a folder', openProject);
}

export function openOverSsh() {
  showDialog(<SshDialog title="Open over SSH" onChoose={openProject} />);
}

export async function relocate({ id, name }: WorkspaceSummary) {
  async function moveTo(location: string) {
    const moved = await client.request('workspaces/relocate', { workspace: id, location });
    await Promise.all([refreshProjects(), refreshSessions()]);
    await resume(moved);
  }
  const title = `Where is ${name} now?`;
  if (!isSshAddress(id)) return chooseFolder(title, moveTo);
  showDialog(<SshDialog title={title} initial={id} onChoose={moveTo} />);
}

export async function forget({ id }: WorkspaceSummary) {
  await client.request('workspaces/forget', { workspace: id });
  await refreshProjects();
  if (id === useProjects.getState().current?.id) await show();
}
