import type { FileVersions } from '../../shared/changes.ts';
import type { CheckResult } from '../../shared/checks.ts';
import type { Diagnosis } from '../../shared/views.ts';
import { decode, isBinary } from '../checkout/files/encoding.ts';
import type { CheckTarget } from '../code/checks/job.ts';
import type { Run } from '../pipeline/run.ts';
import { diagnose } from '../pipeline/verify.ts';

export type ChangedFile = Pick<FileVersions, 'path' | 'before' | 'after'>;

/** What the gate's own test runs write is recorded for undo under this call, and is not the model's work. */
export const gateCall = 'gate';

/** Each file that was touched in the turn, or in the whole session, from its first version to its last. */
export function changedFiles({ events, turn }: Run, span: 'turn' | 'session' = 'turn'): ChangedFile[] {
  const files = new Map<string, ChangedFile>();
  for (const event of events) {
    if (event.type !== 'changed' || event.call === gateCall || (span === 'turn' && event.turn !== turn)) continue;
    for (const { path, before, after } of event.files) {
      files.set(path, { path, before: files.has(path) ? (files.get(path)?.before ?? null) : before, after });
    }
  }
  return [...files.values()];
}

/** The text behind a hash: '' for no file, and nothing for one that is binary or no longer stored. */
export function storedText({ checkout }: Run, hash: string | null): string | undefined {
  const bytes = hash === null ? Buffer.alloc(0) : checkout.blobs.get(hash);
  return bytes && !isBinary(bytes) ? decode(bytes) : undefined;
}

/** The same run with some parts replaced. The others stay live. */
export function withOverrides(run: Run, parts: Partial<Run>): Run {
  return new Proxy(run, {
    get(target, key: keyof Run) {
      const value = parts[key] ?? target[key];
      return typeof value === 'function' ? value.bind(target) : value;
    },
  });
}

/** The errors that the running turn brought in. Absent when no server covers a file that it changed. */
export async function newErrors(run: Run): Promise<Diagnosis | undefined> {
  const bytesOf = (hash: string | null) => (hash && run.checkout.blobs.get(hash)) || null;
  const changes = changedFiles(run)
    .filter(({ before, after }) => before !== after)
    .map(({ path, before, after }) => ({ path, before: bytesOf(before), after: bytesOf(after) }));
  return (await diagnose(changes, 'written', run, true)).diagnosis;
}

/** What one checker is to look at. */
export interface CheckScope {
  run: Run;
  /** The turn's changes under the checker's `path`. */
  changes: ChangedFile[];
  /** Set when the scope is the workspace: the checker's `path`, or the whole project. */
  everything?: CheckTarget;
  /** The user has just asked for this round. */
  requested?: boolean;
  /** Aborts at the checker's timeout, too. */
  signal: AbortSignal;
}

export type CheckOutcome = Omit<CheckResult, 'checker' | 'blocking'>;

export const notRun = (summary: string): CheckOutcome => ({ state: 'not_run', summary, findings: [] });
export const skipped = (summary: string): CheckOutcome => ({ state: 'skipped', summary, findings: [] });
export const passed = (summary: string): CheckOutcome => ({ state: 'passed', summary, findings: [] });
