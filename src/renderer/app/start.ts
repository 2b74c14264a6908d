import { isSshAddress } from '../../shared/project.ts';
import { useLayout } from '../state/layout.ts';
import { loadMemory, recall } from '../state/memory.ts';
import { loadProject, refreshProjects, resume, show } from '../state/navigation.ts';
import { useProjects } from '../state/projects.ts';
import { loadSession, useSession } from '../state/session.ts';
import { dropSummary, putSummary, refreshSessions, summaryOf } from '../state/session-list.ts';
import { refreshSettings } from '../state/settings.ts';
import { loadStoredDrafts } from '../state/stored-drafts.ts';
import { attempt, dismissToasts, toast } from '../state/toasts.ts';
import { client, reconnect, useConnection } from './client.ts';
import { announce } from './notifications.ts';

/** Reloads what may have changed without a notification: in another process, or while disconnected. */
function catchUp(withSession: boolean) {
  const { id } = useSession.getState();
  void attempt(
    Promise.all([refreshSessions(), refreshSettings(), loadStoredDrafts(), withSession && id && loadSession(id)]),
  );
}

function listen() {
  client.on('settings/changed', () => attempt(refreshSettings()));
  client.on('workspaces/notice', ({ text, level }) => toast(text, level));
  client.on('workspaces/resolved', ({ text }) => dismissToasts((shown) => shown.text === text));
  client.on('workspaces/opened', (workspace) => attempt(refreshProjects().then(() => resume(workspace))));
  client.on('sessions/changed', (summary) => {
    announce(summary, summaryOf(summary.id));
    putSummary(summary);
  });
  client.on('sessions/deleted', ({ session }) => {
    dropSummary(session);
    if (session === useSession.getState().id) void attempt(show(useProjects.getState().current));
  });
  useConnection.subscribe(({ lost }) => {
    if (lost) return;
    dismissToasts(({ passing }) => passing);
    catchUp(true);
  });
  addEventListener('focus', () =>
    useConnection.getState().lost ? reconnect() : catchUp(useSession.getState().live.status === 'elsewhere'),
  );
}

/** Signing in takes time and may ask questions, so the window does not wait for it. */
async function connect(address: string) {
  await client.request('ssh/attend', { present: true });
  const workspace = await loadProject(address);
  if (!useProjects.getState().current) await resume(workspace);
}

/** Loads all that the first frame needs, and goes back to where the user was. */
export async function start() {
  listen();
  const [startup] = await Promise.all([
    client.request('workspaces/startup', {}),
    loadMemory(),
    loadStoredDrafts(),
    refreshSessions(),
  ]);
  for (const { text, level } of startup.notices) toast(text, level);
  if (startup.damagedDatabase) {
    const text = `The session database was damaged, and what could be read has been recovered. The old file is kept at ${startup.damagedDatabase}`;
    toast(text, 'warning');
  }

  useLayout.setState({ sidebar: recall<boolean>('sidebar') ?? true });
  const reloaded = performance.getEntriesByType('navigation').some((entry) => entry.toJSON().type === 'reload');
  const last = recall<string>('workspace');
  const location = last && (reloaded || !(startup.workspace ?? startup.address)) ? last : startup.address;
  const remote = location && isSshAddress(location);
  const workspace = remote ? undefined : location ? await attempt(loadProject(location)) : startup.workspace;
  // The folder that Tenon was started on is a recent project only once it is open.
  await Promise.all([refreshProjects(), workspace ? resume(workspace) : show()]);
  if (remote) void attempt(connect(location));
}
