import { useSyncExternalStore } from 'react';
import { contributed } from '../app/features.ts';
import { closePane, openPane, useLayout } from '../state/layout.ts';

/** Below this width the sidebar is hidden while the side pane is open. */
const narrow = matchMedia('(width < 1200px)');

function watchWidth(listener: () => void) {
  narrow.addEventListener('change', listener);
  return () => narrow.removeEventListener('change', listener);
}

export function useSidebarShown(): boolean {
  const isNarrow = useSyncExternalStore(watchWidth, () => narrow.matches);
  return useLayout(({ sidebar, pane }) => sidebar && !(isNarrow && pane));
}

export function toggleSidebar() {
  const { sidebar, pane } = useLayout.getState();
  useLayout.setState(narrow.matches && pane ? { sidebar: true, pane: undefined } : { sidebar: !sidebar });
}

export function togglePane() {
  const { pane, lastPane } = useLayout.getState();
  const tabs = contributed('panes').filter(({ transient }) => !transient);
  const next = tabs.find(({ id }) => id === (lastPane ?? 'changes')) ?? tabs[0];
  if (pane) closePane();
  else if (next) openPane(next.id);
}
