import { create } from 'zustand';
import { focusComposer } from '../state/draft.ts';
import { closePane, openPane, useLayout } from '../state/layout.ts';
import { useNavigation } from '../state/navigation.ts';

export const terminalKey = 'Ctrl+`';

/** Set from `/shell` until the next message. `command` is run once the terminal is ready. */
export const useSharing = create<{ sharing?: { command: string } }>(() => ({}));

export function shareTerminal(command = '') {
  useSharing.setState({ sharing: { command } });
  openPane('terminal');
}

/** The command that waits to be run. It is given out once. */
export function takeCommand(): string | undefined {
  const { sharing } = useSharing.getState();
  const command = sharing?.command;
  if (sharing) sharing.command = '';
  return command;
}

export function stopSharing() {
  useSharing.setState({ sharing: undefined });
}

export function toggleTerminal() {
  if (useLayout.getState().pane !== 'terminal') return openPane('terminal');
  closePane();
  focusComposer();
}

// What was meant for one conversation must not reach the next.
useNavigation.subscribe(stopSharing);
