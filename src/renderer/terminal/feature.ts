import { MessageSquarePlus, SquareTerminal } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { useProjects } from '../state/projects.ts';
import { shareTerminal, terminalKey, toggleTerminal } from './actions.ts';
import { Jobs } from './Jobs.tsx';
import './terminal.css';

const component = lazy(() => import('./TerminalPane.tsx'));
const when = () => useProjects.getState().current !== undefined;

export default {
  panes: [{ id: 'terminal', title: 'Terminal', icon: SquareTerminal, order: 70, keepAlive: true, component }],
  strips: [{ order: 30, component: Jobs }],
  commands: [
    { title: 'Show or hide the terminal', icon: SquareTerminal, shortcut: terminalKey, when, run: toggleTerminal },
    {
      title: 'Open the terminal, and send what happens there with the next message',
      icon: MessageSquarePlus,
      slash: 'shell',
      hint: 'command',
      when,
      run: shareTerminal,
    },
  ],
} satisfies Feature;
