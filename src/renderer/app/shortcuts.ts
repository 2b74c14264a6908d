import type { MenuAction } from '../../shared/protocol/desktop.ts';
import { attempt } from '../state/toasts.ts';
import { pressed } from '../ui/keys.ts';
import { desktop } from './client.ts';
import { contributed, type WindowCommand } from './features.ts';

const menuShortcuts: Record<MenuAction, string> = {
  openFolder: 'Mod+O',
  newSession: 'Mod+N',
  settings: 'Mod+,',
  palette: 'Mod+K',
  find: 'Mod+F',
  toggleSidebar: 'Mod+B',
  togglePane: 'Mod+J',
};

export function availableCommands(): WindowCommand[] {
  return contributed('commands').filter((command) => command.when?.() ?? true);
}

export function runAppCommand(command: WindowCommand | undefined, argument = '') {
  if (command) void attempt(() => command.run(argument));
}

/** Dialogs, menus, editors and terminals have keys of their own. */
const keepsKeys = '.dialog, .menu, .popover, [data-own-keys]';

export function listenForShortcuts() {
  addEventListener('keydown', (event) => {
    if (event.defaultPrevented || (event.target instanceof Element && event.target.closest(keepsKeys))) return;
    const command = availableCommands().find(({ shortcut }) => shortcut && pressed(event, shortcut));
    if (command) event.preventDefault();
    // A key held down must not approve the next card too.
    if (!event.repeat) runAppCommand(command);
  });
  desktop?.onMenu((action) =>
    runAppCommand(availableCommands().find(({ shortcut }) => shortcut === menuShortcuts[action])),
  );
}
