import { pace } from '../../concurrency/timing.ts';
import type { Checkout } from '../checkout.ts';
import { type PathVersion, stampHash } from './versions.ts';

/** Small enough to keep memory flat and to notice the deadline, large enough to save round trips. */
const batch = { files: 500, bytes: 8 * 2 ** 20 };

/** A transaction blocks the main thread, and its commit takes about as long again. */
const transactionMs = 10;

const sqliteHeader = 'SQLite format 3\0';

export interface Budget {
  ms: number;
  /** What is left to store, of all files and of ignored ones. These two are used up as files are stored. */
  bytes: number;
  ignoredBytes: number;
  largest(file: PathVersion): number;
  signal?: AbortSignal;
}

/**
 * Gives each file its `hash`, and a `gap` if it is not stored. Ignored files come last, and the smallest first.
 * `brought` has the contents that came with the scan. After an abort, some have no hash.
 */
export async function storeFiles(
  checkout: Checkout,
  files: PathVersion[],
  budget: Budget,
  brought = new Map<string, { bytes?: Buffer }>(),
): Promise<void> {
  const { host, root, blobs } = checkout;
  const yieldIfDue = pace();
  const deadline = performance.now() + budget.ms;
  const batches: PathVersion[][] = [];
  let batchBytes = 0;
  for (const file of files.toSorted((a, b) => Number(a.ignored ?? 0) - Number(b.ignored ?? 0) || a.size - b.size)) {
    const room = file.ignored ? Math.min(budget.bytes, budget.ignoredBytes) : budget.bytes;
    file.gap = file.size > budget.largest(file) ? 'huge' : file.size > room ? 'full' : 'late';
    if (file.gap !== 'late') continue;
    if ((batches.at(-1)?.length ?? Infinity) >= batch.files || batchBytes > batch.bytes) {
      batches.push([]);
      batchBytes = 0;
    }
    batches.at(-1)?.push(file);
    batchBytes += file.size;
    budget.bytes -= file.size;
    if (file.ignored) budget.ignoredBytes -= file.size;
  }

  await yieldIfDue();
  for (const some of batches) {
    if (performance.now() > deadline || budget.signal?.aborted) break;
    const length = Math.max(...some.map(budget.largest)) + 1;
    const reads = some.every(({ path }) => brought.has(path))
      ? some.map(({ path }) => brought.get(path))
      : await host.read(some.map(({ path }) => ({ path: `${root}/${path}`, length, keepLink: true })));
    const store = (file: PathVersion, bytes?: Buffer) => {
      file.gap = !bytes ? 'unreadable' : bytes.length < length ? undefined : 'huge';
      if (!bytes || file.gap) return;
      file.hash = blobs.put(bytes);
      file.sqlite = bytes.toString('latin1', 0, sqliteHeader.length) === sqliteHeader || undefined;
    };
    for (let done = 0; done < some.length; await yieldIfDue()) {
      const until = performance.now() + transactionMs;
      done = blobs.together(() => {
        let at = done;
        for (const file of some.slice(done)) {
          store(file, reads[at++]?.bytes);
          if (performance.now() > until) break;
        }
        return at;
      });
    }
  }
  for (const file of files.filter(({ gap }) => gap)) {
    if (budget.signal?.aborted) return;
    file.hash = stampHash(file);
    await yieldIfDue();
  }
}
