import { create } from 'zustand';
import type { Place } from '../../shared/places.ts';
import type { WorkspaceSummary } from '../../shared/project.ts';
import type { SessionSummary } from '../../shared/session.ts';
import { client } from '../app/client.ts';
import { focusComposer, loadDraft, moveDraft } from './draft.ts';
import { single, useLayout } from './layout.ts';
import { recall, remember } from './memory.ts';
import { useProjects } from './projects.ts';
import { loadSession, useSession } from './session.ts';
import { markUnread, summaryOf } from './session-list.ts';
import { refreshSettings } from './settings.ts';

interface Navigation {
  /** Increases whenever another session is shown, so that state which belongs to one session can be reset. */
  visit: number;
  /** The event that the conversation opens at, instead of its end. */
  reveal?: number;
}

export const useNavigation = create<Navigation>(() => ({ visit: 0 }));

export async function refreshProjects() {
  useProjects.setState({ recent: await client.request('workspaces/recent', {}) });
}

/** A project's side pane as it was left, also before a restart. It stays closed where it would hide the conversation. */
function paneOf(workspace?: WorkspaceSummary) {
  const { pane, file } = recall<{ pane?: string; file?: Place }>(`pane.${workspace?.id}`) ?? {};
  return { pane: single.matches ? undefined : pane, file, restored: true, ...(pane && { lastPane: pane }) };
}

useLayout.subscribe(({ pane, file, sidebar }, before) => {
  const { current } = useProjects.getState();
  if (sidebar !== before.sidebar) remember('sidebar', sidebar);
  if (current && (pane !== before.pane || file !== before.file))
    remember(`pane.${current.id}`, { pane, file: file?.printed ? undefined : file });
});

/** Shows a session of a project, or a new one. With no project, the welcome screen. */
export async function show(workspace?: WorkspaceSummary, session?: string, reveal?: number) {
  const samePlace = workspace?.id === useProjects.getState().current?.id;
  useProjects.setState({ current: workspace });
  useLayout.setState(({ pane }) => ({
    settingsPage: undefined,
    reviewing: undefined,
    ...(samePlace ? { pane: pane === 'review' ? undefined : pane } : paneOf(workspace)),
  }));
  useNavigation.setState(({ visit }) => ({ visit: visit + 1, reveal }));
  loadDraft(session ?? workspace?.id ?? '');
  // Asked first, as the engine answers in order.
  const loading = Promise.all([loadSession(workspace?.missing ? undefined : session), refreshSettings()]);
  remember('workspace', workspace?.id);
  if (workspace) remember(`session.${workspace.id}`, session);
  if (session) markUnread(session, false);
  await loading;
  focusComposer();
}

/** Shows a project as it was left. */
export function resume(workspace: WorkspaceSummary) {
  return show(workspace, summaryOf(recall(`session.${workspace.id}`))?.id);
}

/** A project whose folder is gone is still returned, marked as `missing`, so that it can be found again. */
export async function loadProject(location: string): Promise<WorkspaceSummary> {
  const { current } = useProjects.getState();
  if (current?.id === location && !current.missing) return current;
  const opened = await client.request('workspaces/open', { location }).catch((error: Error) => error);
  await refreshProjects();
  if (!(opened instanceof Error)) return opened;
  const moved = useProjects.getState().recent.find(({ id, missing }) => id === location && missing);
  if (moved) return moved;
  throw opened;
}

export async function openProject(location: string) {
  await resume(await loadProject(location));
}

export async function openSession({ workspace, id }: SessionSummary, reveal?: number) {
  await show(await loadProject(workspace), id, reveal);
}

export async function newSession(workspace = useProjects.getState().current?.id) {
  if (workspace) await show(await loadProject(workspace));
}

// A new session that has just been stored gets its id without being loaded.
useSession.subscribe(({ id, loading }, before) => {
  if (!id || before.id || loading) return;
  moveDraft(id);
  remember(`session.${useProjects.getState().current?.id}`, id);
});
