import { z } from 'zod';
import type { ChangeList, Restoration, ShownSides, ShownText, TurnState } from '../changes.ts';
import { inCheckout, inSession, method } from './method.ts';

const hash = z.string().regex(/^[0-9a-f]{64}$/);
const turn = z.number().int().optional();

export const restoreChoice = {
  /** The reply to a `Restoration` that asked. Files that it does not name are left unchanged. */
  answer: z
    .object({ uncertain: z.array(z.string()).default([]), overwrite: z.array(z.string()).default([]) })
    .optional(),
  refs: z.boolean().optional(),
};

/** Without a `turn` it is the session's latest, and without a `session` the workspace's. */
const whichTurn = {
  ...restoreChoice,
  workspace: z.string().optional(),
  session: z.string().optional(),
  turn,
  skip: z.boolean().optional(),
};

export const changeRequests = {
  /** What one turn, or the whole session, has changed in the files as they are now. */
  'changes/list': method({ ...inSession, turn, limit: z.number().int().min(0).optional() }).returns<ChangeList>(),
  /** Each turn of the session that changed something, and how much of that is undone. */
  'changes/turns': method(inSession).returns<TurnState[]>(),
  /** The two stored sides of a change. */
  'changes/texts': method({ before: hash.nullable(), after: hash.nullable() }).returns<ShownSides>(),
  /** A file of the project as it is now. */
  'changes/file': method({ ...inCheckout, path: z.string() }).returns<ShownText>(),
  /** Reverts one listed file, or one of its hunks. `after` is the version that the user saw. */
  'changes/revert': method({
    ...inSession,
    turn,
    path: z.string(),
    after: hash.nullable(),
    hunk: z.number().int().min(0).optional(),
  }).returns<{ entry: string }>(),
  'changes/undo': method(whichTurn).returns<Restoration>(),
  /** Takes back the latest undo, revert, rewind or restore, or that of the `turn`. */
  'changes/redo': method(whichTurn).returns<Restoration>(),
  /** Takes the files and the conversation back to just before the user message `to`. */
  'changes/rewind': method({ ...inSession, to: z.number().int(), ...restoreChoice }).returns<Restoration>(),
};
