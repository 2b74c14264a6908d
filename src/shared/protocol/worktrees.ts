import { z } from 'zod';
import { limits } from '../limits.ts';
import type { SessionSummary } from '../session.ts';
import type { Attempt, MergeProposal, MergeResult, WorktreeListing } from '../worktrees.ts';
import { audience, inSession, method } from './method.ts';

const aWorktree = { worktree: z.string() };

export const worktreeRequests = {
  /**
   * Says where a session works, before its first turn. With `attempts`, its first message goes to that many sessions,
   * each in a worktree of its own and with the model that is given, or with `null` this session's.
   */
  'worktrees/choose': method({
    ...inSession,
    worktree: z.boolean(),
    attempts: z.array(z.string().trim().min(1).nullable()).min(1).max(limits.attempts).optional(),
  }).returns<SessionSummary>(),
  /** Counts the unmerged files again. The result arrives as `sessions/changed`. */
  'worktrees/refresh': method(inSession),
  'worktrees/proposal': method(inSession).returns<MergeProposal>(),
  /** Writes the proposal, with its stored review. With a `version`, it is refused if the proposal is another by now. */
  'worktrees/merge': method({ ...inSession, version: z.string().optional() }).returns<MergeResult>(),
  /** Writes both sides of each conflict into the worktree, and starts a turn in which the model resolves them. */
  'worktrees/resolve': method({ ...inSession, audience }),
  /** The attempts of which this session is one, best first. */
  'worktrees/attempts': method(inSession).returns<Attempt[]>(),

  /** Those that are on disk; of every workspace unless one is named. */
  'worktrees/list': method({ workspace: z.string().optional() }).returns<WorktreeListing[]>(),
  /** In bytes, with the copy that its checks use. */
  'worktrees/size': method(aWorktree).returns<number>(),
  /** Its latest session, or a new one in it. */
  'worktrees/open': method(aWorktree).returns<SessionSummary>(),
  /**
   * Deletes its folder. `keep` first commits its files to its branch. If work would be lost, nothing happens without
   * `discard`, and `lost` names that work.
   */
  'worktrees/remove': method({ ...aWorktree, keep: z.boolean().optional(), discard: z.boolean().optional() }).returns<{
    done: boolean;
    lost: string[];
    text: string;
  }>(),
};
