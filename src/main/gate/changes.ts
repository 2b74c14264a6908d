import type { FileVersions } from '../../shared/changes.ts';
import { decode, isBinary } from '../checkout/files/encoding.ts';
import type { Run } from '../pipeline/run.ts';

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
export function textOf({ checkout }: Run, hash: string | null): string | undefined {
  const bytes = hash === null ? Buffer.alloc(0) : checkout.blobs.get(hash);
  return bytes && !isBinary(bytes) ? decode(bytes) : undefined;
}

/** The same run with some parts replaced. The others stay live. */
export function derive(run: Run, parts: Partial<Run>): Run {
  return new Proxy(run, {
    get(target, key: keyof Run) {
      const value = parts[key] ?? target[key];
      return typeof value === 'function' ? value.bind(target) : value;
    },
  });
}
