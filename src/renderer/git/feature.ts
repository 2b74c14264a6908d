import { GitBranch, GitCommitHorizontal, ScanSearch } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { focusPane } from '../frame/pane-focus.ts';
import { hasCheckout as when } from '../state/checkout.ts';
import { Branch } from './Branch.tsx';

const component = lazy(() => import('./GitPane.tsx'));

export default {
  panes: [{ id: 'git', title: 'Git', icon: GitBranch, order: 24, component }],
  statusItems: [{ order: 20, component: Branch }],
  commands: [
    {
      title: 'Stage and commit',
      icon: GitCommitHorizontal,
      shortcut: 'Mod+Shift+G',
      when,
      run: () => focusPane('git'),
    },
    {
      title: 'Switch or create a branch',
      icon: GitBranch,
      when,
      run: async () => (await import('./BranchPicker.tsx')).openBranchSwitcher(),
    },
    {
      title: 'Review my changes',
      icon: ScanSearch,
      when,
      run: async () => (await import('./actions.ts')).startReview(),
    },
  ],
} satisfies Feature;
