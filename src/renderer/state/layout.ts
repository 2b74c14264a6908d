import { create } from 'zustand';
import type { Place } from '../../shared/places.ts';
import { useSession } from './session.ts';

interface Layout {
  sidebar: boolean;
  /** The side pane's open tab; absent while the pane is closed. */
  pane?: string;
  /** The pane has come back as it was left, and so must not take the focus. */
  restored?: boolean;
  /** The tab that the pane comes back with. */
  lastPane?: string;
  /** The open page of the settings; absent while they are closed. */
  settingsPage?: string;
  /** What the Files pane shows. A new object each time, so the same place can be revealed again. */
  file?: Place & { printed?: boolean };
  /** The id of the pending approval that the `review` pane shows. */
  reviewing?: string;
}

export const useLayout = create<Layout>(() => ({ sidebar: true }));

/** Below this width there is room for one column: the sidebar, the conversation or the side pane. */
export const single = matchMedia('(width < 700px)');

export function openPane(pane: string) {
  useLayout.setState({ pane, lastPane: pane, restored: false, settingsPage: undefined });
}

export function closePane() {
  useLayout.setState({ pane: undefined });
}

/** `path` is relative to the project, and `line` counts from 1. */
export function openFile(path: string, line?: number, column?: number) {
  useLayout.setState({ file: { path, line, column } });
  openPane('files');
}

/** For a path that a model or a program has printed, which may be absolute or from another folder. */
export function openPrintedPlace({ path, line, column }: Place) {
  useLayout.setState({ file: { path, line, column, printed: true } });
  openPane('files');
}

export function openReview(pending: string) {
  useLayout.setState({ reviewing: pending });
  openPane('review');
}

export function openSettings(page = 'general') {
  useLayout.setState({ settingsPage: page });
}

export function closeSettings() {
  useLayout.setState({ settingsPage: undefined });
}

/** The turn that the Changes tab shows. In any other session, and without a turn, it shows the whole session. */
export const useChangesScope = create<{ session?: string; turn?: number }>(() => ({}));

export function openChanges(turn?: number) {
  useChangesScope.setState({ session: useSession.getState().id, turn });
  openPane('changes');
}
