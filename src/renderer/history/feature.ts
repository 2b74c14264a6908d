import { History } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { hasCheckout } from '../state/checkout.ts';
import { openPane } from '../state/layout.ts';

const HistoryPane = lazy(() => import('./HistoryPane.tsx'));

export default {
  panes: [{ id: 'history', title: 'History', icon: History, order: 22, component: HistoryPane }],
  commands: [
    {
      title: "Show the project's history",
      icon: History,
      slash: 'history',
      when: hasCheckout,
      run: () => openPane('history'),
    },
  ],
} satisfies Feature;
