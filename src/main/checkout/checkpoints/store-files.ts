import type { Checkout } from '../checkout.ts';
import type { PathVersion, SnapshotLimits } from './versions.ts';

/** Small enough to keep memory flat and to notice the deadline, large enough to save round trips. */
const batch = { files: 500, bytes: 8 * 2 ** 20 };

interface Budget {
  ms: number;
  bytes: number;
  signal?: AbortSignal;
}

/** Stores files, the smallest first, and gives each its `hash` or its `gap`. Returns the bytes that it stored. */
export async function storeFiles(
  checkout: Checkout,
  files: PathVersion[],
  caps: SnapshotLimits,
  allowed: Budget,
): Promise<number> {
  const { host, root, blobs } = checkout;
  const deadline = performance.now() + allowed.ms;
  const batches: PathVersion[][] = [];
  let [total, batchStart] = [0, 0];
  for (const file of files.toSorted((a, b) => a.size - b.size)) {
    const why = file.size > caps.fileBytes ? 'huge' : total + file.size > allowed.bytes ? 'full' : 'late';
    file.gap = { path: file.path, why };
    if (why !== 'late') continue;
    if ((batches.at(-1)?.length ?? Infinity) >= batch.files || total - batchStart > batch.bytes) {
      batches.push([]);
      batchStart = total;
    }
    batches.at(-1)?.push(file);
    total += file.size;
  }

  let stored = 0;
  for (const some of batches) {
    if (performance.now() > deadline || allowed.signal?.aborted) break;
    const length = caps.fileBytes + 1;
    const reads = await host.read(some.map(({ path }) => ({ path: `${root}/${path}`, length, keepLink: true })));
    blobs.together(() => {
      for (const [index, file] of some.entries()) {
        const bytes = reads[index]?.bytes;
        file.gap = bytes && bytes.length < length ? undefined : { path: file.path, why: bytes ? 'huge' : 'unreadable' };
        if (!bytes || file.gap) continue;
        file.hash = blobs.put(bytes);
        stored += bytes.length;
      }
    });
  }
  return stored;
}
