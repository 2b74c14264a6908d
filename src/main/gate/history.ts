import type { LoggedChange } from '../../shared/changes.ts';
import type { SessionEvent } from '../../shared/events.ts';
import { checkpointOf, isWork } from '../../shared/history.ts';
import type { Run } from '../pipeline/run.ts';

/** What the gate's own runs write is recorded for undo under this call, and is not the model's work. */
export const gateCall = 'gate';

/** An undo or a revert is the user's, and so is no step. */
export type Step = LoggedChange;

export function stepsOf(event: SessionEvent): Step[] {
  if (event.type !== 'changed' || event.call === gateCall) return [];
  return event.files.map((file) => ({ ...file, seq: event.seq, at: event.at }));
}

/** What a turn was changing when Tenon was killed is in the checkout's history, and not yet in the session's log. */
export async function recoverSteps(run: Run, turn: number): Promise<void> {
  const history = (await import('../checkout/history/history.ts')).historyOf(run.checkout);
  await history.catchUp();
  const logged = new Set(run.events.map((event) => event.type === 'changed' && event.entry));
  for (const entry of history.entries()) {
    const { id, source } = entry;
    if (source?.session !== run.session || source.turn !== turn || !isWork(entry) || logged.has(id)) continue;
    run.record({ type: 'changed', call: source.call ?? '', turn, ...checkpointOf(entry) });
  }
}

export function byPath(steps: Step[]): Map<string, Step[]> {
  const paths = new Map<string, Step[]>();
  for (const step of steps) paths.set(step.path, [...(paths.get(step.path) ?? []), step]);
  return paths;
}

/** The content behind a hash: `null` for no file, and nothing if it was too large to keep or has been pruned. */
export function storedBytes({ checkout }: Pick<Run, 'checkout'>, hash: string | null): Buffer | null | undefined {
  return hash === null ? null : checkout.blobs.get(hash);
}
