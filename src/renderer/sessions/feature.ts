import { SquarePen, Trash2 } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { newSession } from '../state/navigation.ts';
import { currentSummary } from '../state/session-list.ts';
import { remove, sessionActions } from './actions.tsx';

export default {
  commands: [
    { title: 'New session', icon: SquarePen, shortcut: 'Mod+N', slash: 'new', run: () => newSession() },
    ...[...sessionActions, { title: 'Delete…', icon: Trash2, run: remove }].map(({ title, icon, run }) => ({
      title: `Session: ${title}`,
      icon,
      when: () => Boolean(currentSummary()?.title),
      run() {
        const session = currentSummary();
        return session && run(session);
      },
    })),
  ],
} satisfies Feature;
