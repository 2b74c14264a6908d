import { messageOf } from '../../shared/errors.ts';
import { count } from '../../shared/format.ts';
import { checkpointOf, type Entry, type EntrySource, fewOf } from '../../shared/history.ts';
import type { Proposal } from '../../shared/proposal.ts';
import { drawnFiles, fileAction, titleOf } from '../../shared/wording.ts';
import type { FileChange } from '../checkout/changes/change.ts';
import type { Watch } from '../checkout/history/history.ts';
import { secretsOf } from '../checkout/secrets/secrets.ts';
import { jobsOf } from '../checkout/shell/jobs.ts';
import type { Outcome, PreparedAction } from '../tools/tool.ts';
import { Denied } from './authorize.ts';
import type { Call, Run } from './run.ts';

const loadHistory = async ({ checkout }: Run) => (await import('../checkout/history/history.ts')).historyOf(checkout);

export function sourceOf({ session, turn, events }: Run, call: string): EntrySource {
  const message = events.findLast(({ type, thread }) => (type === 'user' && !thread) || type === 'turn_started');
  return { session, turn, message: message?.seq ?? turn, call };
}

function titleOfChanges(changes: FileChange[]): string {
  const [first, ...rest] = drawnFiles(changes);
  if (!first || rest.length > 0) return `Change ${count(rest.length + 1, 'file')}`;
  const { verb, subject } = fileAction(first);
  return `${verb} ${subject}`;
}

/** Writes changes that are allowed, as an entry of the checkout's history. */
export async function applyChanges(changes: FileChange[], run: Run, call: string): Promise<void> {
  if (changes.length === 0) return;
  const intent = { kind: 'edit', title: titleOfChanges(changes), source: sourceOf(run, call) } as const;
  const entry = await (await loadHistory(run)).write(intent, changes);
  run.record({ type: 'changed', call, turn: run.turn, ...checkpointOf(entry) });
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

/** Has the user agree to a loss, in any approval mode. */
async function agreeTo(loss: string, proposal: Proposal, { run, id, tool, approve }: Call): Promise<void> {
  if (!approve) {
    const remedy = 'fix that, or run it where you can be asked';
    const verdict = { policy: 'ask', reason: loss, remedy } as const;
    throw new Denied(`Denied: this needs approval, and nobody is here to give it. ${loss}`, verdict);
  }
  const decision = await approve({ ...run.speaker, call: id, tool, proposal, reason: loss }, run.signal);
  if (decision.approved) return;
  const note = decision.note?.trim();
  throw new Denied(`The user denied this call. ${loss} Do not retry it.${note ? ` Their note: ${note}` : ''}`);
}

/** Takes the checkpoint before an action. Absent if none can be taken, and the user has agreed to go on without. */
async function startWatching(proposal: Proposal, call: Call): Promise<Watch | undefined> {
  const { run, id } = call;
  const { checkout, signal, turn, speaker } = run;
  const [history, { reachOf, foreseenLosses }] = await Promise.all([loadHistory(run), import('./reach.ts')]);
  const reach = proposal.kind === 'command' ? await reachOf(proposal, checkout.root) : undefined;
  const { verb, subject } = titleOf(proposal);
  const title = [verb, subject].filter(Boolean).join(' ').slice(0, 300);
  const onEntry = (entry: Entry) => {
    secretsOf(checkout).notice(entry.changes.map(({ path }) => path));
    try {
      run.record({ type: 'changed', call: id, turn, ...checkpointOf(entry) });
    } catch {
      // A job's session may be deleted, or run elsewhere. The history has the entry all the same.
    }
  };
  const watched = {
    intent: { kind: 'command', title, source: sourceOf(run, id) },
    parent: speaker.thread,
    onEntry,
  } as const;
  const start = () => sayIfSlow(history.watch({ ...watched, reach }, signal), run);

  let watch: Watch;
  try {
    watch = await start();
  } catch (error) {
    if (signal.aborted || (checkout.host.link && checkout.host.link.status().state !== 'connected')) throw error;
    await agreeTo(`No checkpoint could be taken, so this could not be undone. ${messageOf(error)}`, proposal, call);
    return start().catch(() => void recordUncovered(error, call));
  }

  const losses = fewOf(reach ? foreseenLosses(reach, watch.files) : []);
  if (losses.length === 0) return watch;
  const loss = `Undo cannot bring back what this destroys: ${losses.join(', ')}.`;
  if (run.settings.approval === 'auto' || !call.approve) {
    run.record({ type: 'notice', level: 'warning', text: loss });
    return watch;
  }
  // What the user saves while the card waits is not the command's.
  await watch.end();
  await agreeTo(loss, proposal, call);
  return start();
}

function recordUncovered(error: unknown, { run, id }: Call) {
  const uncovered = [`all that a command changed (${messageOf(error).replace(/\.$/, '')})`];
  run.record({ type: 'changed', call: id, turn: run.turn, files: [], uncovered });
}

/** Runs an action that is allowed between two checkpoints, and records what it changed for undo. */
export async function applyAction({ proposal, apply }: PreparedAction, call: Call): Promise<Outcome> {
  const watch = await startWatching(proposal, call);
  let job: Promise<void> | undefined;
  try {
    call.run.signal.throwIfAborted();
    const outcome = await apply();
    if (outcome.view?.kind === 'command' && outcome.view.job) job = jobsOf(call.run.checkout).ended(outcome.view.job);
    return outcome;
  } finally {
    await watch?.end(job).catch((error) => recordUncovered(error, call));
  }
}
