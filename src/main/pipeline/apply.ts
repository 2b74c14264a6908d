import type { Checkpoint } from '../../shared/changes.ts';
import { type FileChange, writeChanges } from '../checkout/changes/change.ts';
import { filesOf } from '../checkout/files/files.ts';
import { jobsOf } from '../checkout/shell/jobs.ts';
import type { Outcome, PreparedAction } from '../tools/tool.ts';
import type { Run } from './run.ts';

/** Writes changes that are allowed, and records them for undo. Without a `call` they are the user's own revert. */
export async function applyChanges(changes: FileChange[], run: Run, call?: string): Promise<void> {
  if (changes.length === 0) return;
  const { checkout, turn } = run;
  const { versions: files, madeFolders: made } = await writeChanges(changes, filesOf(checkout), checkout.blobs);
  if (call === undefined) run.record({ type: 'reverted', files });
  else run.record({ type: 'changed', call, turn, files, ...(made[0] && { folders: { made, removed: [] } }) });
}

/** The first checkpoint of a large project takes long enough that the user should be told. */
function sayIfSlow<Result>(work: Promise<Result>, run: Run): Promise<Result> {
  const timer = setTimeout(() => {
    const over = () => run.busy();
    run.busy({ text: 'Taking a checkpoint' });
    work.then(over, over);
  }, 500);
  return work.finally(() => clearTimeout(timer));
}

/** Runs an action that is allowed between two checkpoints, and records what it changed for undo. */
export async function applyAction({ proposal, apply }: PreparedAction, run: Run, call: string): Promise<Outcome> {
  if (proposal.kind === 'outside' && proposal.service === 'web') return apply();
  const { checkout, signal, turn, speaker } = run;
  const { checkpointsOf } = await import('../checkout/checkpoints/checkpoints.ts');
  const record = (checkpoint: Checkpoint) => run.record({ type: 'changed', call, turn, ...checkpoint });
  const watch = await sayIfSlow(checkpointsOf(checkout).watch({ call, parent: speaker.thread, record }, signal), run);

  let job: Promise<void> | undefined;
  try {
    const outcome = await apply();
    if (outcome.view?.kind === 'command' && outcome.view.job) job = jobsOf(checkout).ended(outcome.view.job);
    return outcome;
  } finally {
    await watch.end(job);
  }
}
