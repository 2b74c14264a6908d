import type { FileDiff } from './changes.ts';
import type { CheckVerdict, Evidence } from './checks.ts';
import type { TurnEnd } from './events.ts';
import type { Usage } from './messages.ts';
import type { SessionStatus } from './session.ts';

export interface WorktreeSummary {
  id: string;
  /** Unless it is `present`, the next turn makes it from the project's files as they are then. */
  state: 'new' | 'present' | 'removed';
  /** The project's folder in it. */
  path: string;
  /** After a removal, present only if the branch was kept. */
  branch?: string;
  /** How many files a merge would change, as last counted. */
  unmerged: number;
  /** Some of its work has been merged. */
  merged: boolean;
  /** Which attempt it is. All attempts at one request have the same `group`. */
  attempt?: { group: string; number: number };
  /** The attempts that the first message will start: each one's model, or `null` for the session's. */
  planned?: (string | null)[];
}

export interface WorktreeListing extends WorktreeSummary {
  workspace: string;
  /** Its latest session. Absent if all of them have been deleted. */
  session?: { id: string; title: string };
}

/** `before` is the project's file as it is now. In a conflict, `after` takes the worktree's side. */
export interface MergeFile extends FileDiff {
  conflict?: { reason: string; lines: number[] };
}

/** What a merge would write. */
export interface MergeProposal {
  /** Differs whenever the files do. */
  version: string;
  files: MergeFile[];
  /** The changes that cannot be merged, each with its reason. */
  leftOut: string[];
  /** The files in which the worktree has lost the user's uncommitted changes, as by `git checkout`. The project keeps them. */
  spared: string[];
  /** The entry in the project's history of the latest merge that still stands. */
  lastMerge?: string;
}

export const sparedTitle = 'Your uncommitted changes to these stay, although the worktree no longer has them:';

/** Stands in the place of a card's id in the key of a merge's stored review. */
export const mergeReview = 'merge';

export interface MergeResult {
  /** If false, there are `conflicts`, and nothing was written. */
  done: boolean;
  /** The entry that it added to the project's history. */
  entry?: string;
  files: string[];
  conflicts: string[];
  leftOut: string[];
  /** All of this in plain lines. */
  text: string;
}

export interface Attempt {
  session: string;
  number: number;
  worktree: WorktreeSummary;
  model?: string;
  status: SessionStatus;
  /** How its latest turn ended. */
  end?: TurnEnd;
  /** The last thing that the model said. */
  text: string;
  verdict?: CheckVerdict;
  evidence?: Evidence;
  /** Against the files that it started from. */
  files: FileDiff[];
  usage: Usage;
  milliseconds: number;
}

export function sizeOf(files: Pick<FileDiff, 'added' | 'removed'>[]): { added: number; removed: number } {
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  return { added: total('added'), removed: total('removed') };
}

/** Lower is better, and an earlier number decides before a later one. */
function scoresOf({ files, verdict = 'unchecked', evidence, end, number }: Attempt): number[] {
  const { removed = 0, skipped = 0, unreached = 0, changed = 0, ...totals } = evidence?.totals ?? {};
  const size = sizeOf(files);
  return [
    Number(files.length === 0),
    ['green', 'unchecked', 'red'].indexOf(verdict),
    removed + skipped + unreached,
    Number(end?.status !== 'done'),
    (totals.broken ?? 0) + (totals.still_failing ?? 0),
    changed + (evidence?.settings.length ?? 0),
    -(evidence?.tests.filter(({ event, proof }) => proof === 'fails_before' && event !== 'changed').length ?? 0),
    size.added + size.removed,
    number,
  ];
}

/** Best first. */
export function ranked(attempts: Attempt[]): Attempt[] {
  return attempts.toSorted((one, other) => {
    const theirs = scoresOf(other);
    return (
      scoresOf(one)
        .map((score, at) => score - (theirs[at] ?? 0))
        .find(Boolean) ?? 0
    );
  });
}
