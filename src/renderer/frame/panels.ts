import { useSyncExternalStore } from 'react';
import { create } from 'zustand';
import { contributed } from '../app/features.ts';
import { closePane, openPane, single, useLayout } from '../state/layout.ts';
import { useNavigation } from '../state/navigation.ts';

/** Below this width the sidebar is hidden while the side pane is open. */
const narrow = matchMedia('(width < 1200px)');

/** In a single column the sidebar shows only from when it is asked for until something else is. */
const useDrawer = create(() => ({ open: false }));
const closeDrawer = () => useDrawer.setState({ open: false });
useNavigation.subscribe(closeDrawer);
useLayout.subscribe(({ pane }) => pane && closeDrawer());

function watchWidth(listener: () => void) {
  const listening = new AbortController();
  for (const query of [narrow, single]) query.addEventListener('change', listener, listening);
  return () => listening.abort();
}

/** Which columns are shown beside the side pane, if that is open. */
export function useColumns(): { sidebar: boolean; conversation: boolean } {
  const isNarrow = useSyncExternalStore(watchWidth, () => narrow.matches);
  const isSingle = useSyncExternalStore(watchWidth, () => single.matches);
  const sidebar = useLayout((layout) => layout.sidebar);
  const pane = useLayout((layout) => layout.pane !== undefined);
  const { open } = useDrawer();
  if (isSingle) return { sidebar: open, conversation: !open && !pane };
  return { sidebar: sidebar && !(isNarrow && pane), conversation: true };
}

export function toggleSidebar() {
  const { sidebar, pane } = useLayout.getState();
  if (single.matches) {
    closePane();
    useDrawer.setState(({ open }) => ({ open: !open }));
  } else useLayout.setState(narrow.matches && pane ? { sidebar: true, pane: undefined } : { sidebar: !sidebar });
}

export function togglePane() {
  const { pane, lastPane } = useLayout.getState();
  const tabs = contributed('panes');
  const next = tabs.find(({ id }) => id === (lastPane ?? 'changes')) ?? tabs[0];
  if (pane) closePane();
  else if (next) openPane(next.id);
}
