import { UsageError } from '../../shared/errors.ts';
import type { EventOf, SessionEvent } from '../../shared/events.ts';
import { currentCommit } from '../checkout/git/commit.ts';
import type { Run } from '../pipeline/run.ts';
import { recoverSteps, type Step, stepsOf } from './history.ts';

/**
 * The base is never stored. It is the files as they are, without the session's steps since the last state that was
 * green, accepted or committed. So it follows the user's own work, and lasts as long as the log does.
 */
export interface SinceBase {
  steps: Step[];
  rounds: EventOf<'checked'>[];
  /** The session's work that was last seen to be out of the files. It outlasts a move of the base. */
  setAside: Step[];
}

export function sinceBase(events: readonly SessionEvent[]): SinceBase {
  let since: SinceBase = { steps: [], rounds: [], setAside: [] };
  for (const event of events) {
    if (event.type === 'base_moved' && event.paths) {
      const paths = new Set(event.paths);
      since.steps = since.steps.filter(({ path }) => !paths.has(path));
      if (since.steps.length === 0) since.rounds = [];
    } else if (event.type === 'base_moved' || (event.type === 'checked' && event.verdict === 'green')) {
      since = { ...since, steps: [], rounds: [] };
    } else if (event.type === 'set_aside') {
      since = { ...since, steps: [...event.returned, ...since.steps], setAside: event.steps };
    } else if (event.type === 'checked') since.rounds.push(event);
    else if (event.type === 'undone' || event.type === 'reverted') since.rounds = [];
    else for (const step of stepsOf(event)) since.steps.push(step);
  }
  return since;
}

/** The last round, unless the session has changed files since or the base has moved. */
export function standingRound({ steps, rounds }: SinceBase): EventOf<'checked'> | undefined {
  const last = rounds.at(-1);
  return last && last.seq > (steps.at(-1)?.seq ?? 0) ? last : undefined;
}

/** The user agrees to the files as the last round showed them. */
export function accept(run: Run): void {
  const since = sinceBase(run.events);
  if (since.steps.length === 0) throw new UsageError('There is nothing to accept.');
  if (!standingRound(since)) throw new UsageError('The latest changes have not been checked. Run the checks first.');
  run.record({ type: 'base_moved', reason: 'accepted' });
  run.record({ type: 'notice', level: 'info', text: 'Accepted. Later checks compare with the files as they are now.' });
}

/** For the end of a turn: the commit that is checked out, if any changes wait for the base to move. */
export async function commitToRemember({ events, checkout }: Run): Promise<string | undefined> {
  const { steps, setAside } = sinceBase(events);
  if (steps.length + setAside.length === 0) return undefined;
  return currentCommit(checkout.host, checkout.root).catch(() => undefined);
}

/**
 * Takes in what happened since the last turn. The base moves past what the user has committed. A commit made during a
 * turn may be the model's, and accepts nothing; after a crash it is not known which it was.
 */
export async function updateBase(run: Run): Promise<void> {
  const last = run.events.findLast((event) => event.type === 'turn_ended');
  if (!last) return;
  if (last.status === 'interrupted') {
    const turn = run.events.findLast(({ type, seq }) => type === 'turn_started' && seq < last.seq)?.seq ?? 0;
    // A history that cannot be read is reported by the next change, and must not stop a question.
    return recoverSteps(run, turn).catch(() => {});
  }
  const commit = await commitToRemember(run);
  if (!commit || commit === last.commit) return;
  const { committedPaths } = await import('./committed.ts');
  const paths = await committedPaths(run, sinceBase(run.events)).catch(() => []);
  if (paths.length > 0) run.record({ type: 'base_moved', reason: 'committed', paths });
}
