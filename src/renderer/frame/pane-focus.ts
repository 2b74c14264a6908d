import { useEffect } from 'react';
import { create } from 'zustand';
import { openPane } from '../state/layout.ts';

const useWanted = create<{ pane?: string }>(() => ({}));

/** Opens a pane, which takes the focus once it has loaded. */
export function focusPane(pane: string) {
  openPane(pane);
  useWanted.setState({ pane });
}

/** Answers `focusPane`: the focus goes to the pane's tree, or else to its first button. */
export function usePaneFocus(pane: string, loaded: boolean) {
  const wanted = useWanted((state) => state.pane === pane);
  useEffect(() => {
    if (!wanted || !loaded) return;
    useWanted.setState({ pane: undefined });
    const find = (selector: string) => document.querySelector<HTMLElement>(`.pane:not([hidden]) ${selector}`);
    (find('[role="tree"]') ?? find('button:enabled'))?.focus();
  }, [wanted, loaded]);
}
