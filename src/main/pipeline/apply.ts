import type { Checkpoint, Revisions } from '../../shared/changes.ts';
import type { ChangesProposal, Proposal } from '../../shared/proposal.ts';
import { type FileChange, storeChange } from '../checkout/changes/change.ts';
import { describeChange } from '../checkout/changes/diff.ts';
import { revise } from '../checkout/changes/revise.ts';
import { filesOf } from '../checkout/files/files.ts';
import { jobsOf } from '../checkout/shell/jobs.ts';
import type { Outcome, PreparedChanges } from '../tools/tool.ts';
import type { Run } from './run.ts';

export async function describeChanges(changes: FileChange[], { checkout }: Run): Promise<ChangesProposal> {
  const { blobs } = checkout;
  return {
    kind: 'changes',
    files: blobs.together(() => changes.map((change) => describeChange(change, changes, blobs))),
  };
}

/** Writes approved changes as the user revised them, and records them for undo. */
export async function applyChanges(
  prepared: PreparedChanges,
  revisions: Revisions | undefined,
  call: string,
  run: Run,
): Promise<{ outcome: Outcome; changes: FileChange[]; revised: boolean }> {
  const { changes, account } = revise(prepared.changes, revisions);
  if (changes.length > 0) {
    // Stored first: nothing is written that could not be taken back.
    const files = changes.map((change) => storeChange(change, run.checkout.blobs));
    const made = await filesOf(run.checkout).write(changes);
    run.record({ type: 'changed', call, turn: run.turn, files, ...(made[0] && { folders: { made, removed: [] } }) });
  }
  return {
    changes,
    outcome: { text: account ?? prepared.report },
    revised: account !== undefined,
  };
}

/** The first checkpoint of a large project takes long enough to need a word. */
function sayIfSlow<Result>(work: Promise<Result>, run: Run): Promise<Result> {
  const timer = setTimeout(() => {
    const over = () => run.busy();
    run.busy({ text: 'Taking a checkpoint' });
    work.then(over, over);
  }, 500);
  return work.finally(() => clearTimeout(timer));
}

/** Runs an allowed action between two checkpoints, and records what it changed for undo. */
export async function trackEffects(
  proposal: Proposal,
  call: string,
  run: Run,
  apply: () => Promise<Outcome>,
): Promise<Outcome> {
  if (proposal.kind === 'outside' && proposal.service === 'web') return apply();
  const { checkout, signal, turn, speaker } = run;
  const { checkpointsOf } = await import('../checkout/checkpoints/checkpoints.ts');
  const record = (checkpoint: Checkpoint) => run.record({ type: 'changed', call, turn, ...checkpoint });
  const watch = await sayIfSlow(checkpointsOf(checkout).watch({ call, parent: speaker.thread, record }, signal), run);

  let job: Promise<void> | undefined;
  try {
    const outcome = await apply();
    if (outcome.view?.kind === 'command' && outcome.view.job) {
      job = jobsOf(checkout).ended(outcome.view.job);
    }
    return outcome;
  } finally {
    await watch.end(job);
  }
}
