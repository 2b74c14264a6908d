import { CircleHelp, PanelLeft, PanelRight } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { showDialog } from '../ui/Dialog.tsx';
import { togglePane, toggleSidebar } from './panels.ts';

const Help = lazy(() => import('./Help.tsx'));

export default {
  commands: [
    { title: 'Show or hide the sidebar', icon: PanelLeft, shortcut: 'Mod+B', run: toggleSidebar },
    { title: 'Show or hide the side pane', icon: PanelRight, shortcut: 'Mod+J', run: togglePane },
    {
      title: 'Shortcuts and commands',
      icon: CircleHelp,
      shortcut: 'Mod+/',
      slash: 'help',
      run: () => showDialog(<Help />),
    },
  ],
} satisfies Feature;
