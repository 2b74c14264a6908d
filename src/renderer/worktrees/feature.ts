import { Columns3, FolderGit2, GitMerge } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { hasCheckout } from '../state/checkout.ts';
import { currentSummary } from '../state/session-list.ts';
import { compareAttempts, openMerge, startInWorktree } from './actions.tsx';
import { Place } from './Place.tsx';
import { WorktreeStrip } from './WorktreeStrip.tsx';
import './worktrees.css';

const MergePane = lazy(() => import('./MergePane.tsx'));
const WorktreesPage = lazy(() => import('./WorktreesPage.tsx'));

export default {
  panes: [
    {
      ...{ id: 'merge', title: 'Merge', icon: GitMerge, order: 21, component: MergePane },
      when: (session) => session?.worktree?.state === 'present',
    },
  ],
  settingsPages: [{ id: 'worktrees', title: 'Worktrees', icon: FolderGit2, order: 35, component: WorktreesPage }],
  strips: [{ order: 25, component: WorktreeStrip }],
  statusItems: [{ order: 19, component: Place }],
  commands: [
    {
      title: 'New session in a worktree',
      icon: FolderGit2,
      slash: 'worktree',
      when: hasCheckout,
      run: startInWorktree,
    },
    {
      title: 'Merge this worktree into the project',
      icon: GitMerge,
      slash: 'merge',
      when: () => currentSummary()?.worktree?.state === 'present',
      run: openMerge,
    },
    {
      title: 'Compare the attempts',
      icon: Columns3,
      when: () => currentSummary()?.worktree?.attempt !== undefined,
      run: compareAttempts,
    },
  ],
} satisfies Feature;
