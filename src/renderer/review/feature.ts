import { FileDiff, GitCompareArrows, Redo2, Undo2 } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { openChanges } from '../state/layout.ts';
import { undoOrRedo } from './restore.tsx';
import { Rewind, TurnUndo } from './undo.tsx';
import './review.css';

const Review = lazy(() => import('./ReviewPane.tsx'));
const Changes = lazy(() => import('./ChangesAndFindings.tsx'));

export default {
  panes: [
    { id: 'review', title: 'Review', icon: FileDiff, order: 10, component: Review },
    { id: 'changes', title: 'Changes', icon: GitCompareArrows, order: 20, component: Changes },
  ],
  turnFooters: [{ order: 10, component: TurnUndo }],
  messageActions: [{ order: 10, component: Rewind }],
  commands: [
    { title: "Undo the last turn's changes", icon: Undo2, slash: 'undo', run: () => undoOrRedo('undo') },
    { title: 'Redo what was undone last', icon: Redo2, slash: 'redo', run: () => undoOrRedo('redo') },
    { title: "Show this session's changes", icon: GitCompareArrows, slash: 'changes', run: () => openChanges() },
  ],
} satisfies Feature;
