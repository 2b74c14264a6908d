import type { FileVersions } from '../../shared/changes.ts';
import type { SessionEvent } from '../../shared/events.ts';
import type { Run } from '../pipeline/run.ts';

/** What the gate's own runs write is recorded for undo under this call, and is not the model's work. */
export const gateCall = 'gate';

/** One change that the session made to one file. An undo or a revert is the user's, and so is none. */
export interface Step extends FileVersions {
  seq: number;
}

export function stepsOf(event: SessionEvent): Step[] {
  if (event.type !== 'changed' || event.call === gateCall) return [];
  return event.files.map((file) => ({ ...file, seq: event.seq }));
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
