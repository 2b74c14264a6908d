import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { count } from '../../../../shared/format.ts';
import { oneAtATime } from '../../../../shared/queue.ts';
import { type Checkout, perCheckout } from '../../../checkout/checkout.ts';
import { WorkerCalls } from '../../../concurrency/worker-calls.ts';
import { searchOf } from '../search.ts';
import { readSources } from '../sources.ts';
import type { Passage } from './chunks.ts';
import type { IndexWorker } from './code-index.worker.ts';
import type { Coverage, ListedFile } from './corpus.ts';

const mostFiles = 100_000;

/** The number goes up whenever terms or chunks are made differently. */
const indexName = 'code-index-1.db';
const batch = { files: 128, bytes: 4 * 2 ** 20 };
/** Fewer files are indexed too quickly to need a progress bar. */
const worthProgress = 200;

export interface Ranking {
  passages: Passage[];
  coverage: Coverage;
}

/** Ranked search. The main thread only lists and reads; a worker holds the index. */
class CodeIndex {
  private readonly worker: WorkerCalls<IndexWorker>;
  private readonly inOrder = oneAtATime();

  constructor(private readonly checkout: Checkout) {
    this.worker = new WorkerCalls('code-index', join(checkout.dataFolder, indexName));
    checkout.onClose(() => this.worker.stop());
  }

  /** Brings the index up to date first. What was indexed before a Stop is kept. */
  search(query: string, options: { expand: boolean; limit: number; signal?: AbortSignal }): Promise<Ranking> {
    return this.inOrder(async () => {
      const search = () => this.worker.call('search', query, options.expand, options.limit);
      const passagesOf = async (hits: { path: string; chunk: number }[]) => {
        const sources = await readSources(
          this.checkout,
          hits.map(({ path }) => path),
        );
        const read = hits.map((hit, index) => ({ ...hit, bytes: sources[index]?.bytes }));
        return this.worker.call('passages', query, read);
      };
      // The worker answers while the files are listed. Usually none has changed, and that answer is used.
      const [early, stale] = await Promise.all([
        search().then(async ({ hits }) => ({ hits, passages: await passagesOf(hits) })),
        this.staleFiles(options.signal),
      ]);
      await this.read(stale, options.signal);
      const { hits, coverage } = await search();
      const isCurrent =
        isDeepStrictEqual(hits, early.hits) && !stale.some(([path]) => hits.some((hit) => hit.path === path));
      return { passages: isCurrent ? early.passages : await passagesOf(hits), coverage };
    });
  }

  /** Lists the project, and returns the files that have to be read. */
  private async staleFiles(signal?: AbortSignal): Promise<ListedFile[]> {
    const { host, root } = this.checkout;
    let noted: Promise<unknown> = this.worker.call('begin');
    noted.catch(() => {});
    for await (const paths of searchOf(this.checkout).walk({ signal })) {
      const stamps = await host.stamps(root, paths);
      const listed: ListedFile[] = [];
      for (const [index, stamp] of stamps.entries())
        if (stamp) listed.push([paths[index] ?? '', stamp.size, stamp.mtimeMs]);
      noted = Promise.all([noted, this.worker.call('note', listed)]);
      noted.catch(() => {});
    }
    await noted;
    return this.worker.call('settle', mostFiles);
  }

  private async read(stale: ListedFile[], signal?: AbortSignal): Promise<void> {
    const report = (fraction: number, done?: boolean) => {
      if (stale.length < worthProgress) return;
      const label = `Indexing ${count(stale.length, 'file')}`;
      this.checkout.notify('workspaces/progress', {
        workspace: this.checkout.id,
        id: 'code-index',
        label,
        fraction,
        done,
      });
    };
    let indexing: Promise<void> | undefined;
    let done = 0;
    try {
      for (const paths of batchesOf(stale)) {
        signal?.throwIfAborted();
        report(done / stale.length);
        // The next batch is read while the worker indexes the last.
        const [sources] = await Promise.all([readSources(this.checkout, paths), indexing]);
        indexing = this.worker.call('add', sources);
        done += paths.length;
      }
    } finally {
      await indexing?.finally(() => report(1, true));
    }
  }
}

function* batchesOf(files: ListedFile[]): Iterable<string[]> {
  let paths: string[] = [];
  let bytes = 0;
  for (const [path, size] of files) {
    paths.push(path);
    bytes += size;
    if (paths.length < batch.files && bytes < batch.bytes) continue;
    yield paths;
    [paths, bytes] = [[], 0];
  }
  if (paths.length > 0) yield paths;
}

export const codeIndexOf = perCheckout((checkout) => new CodeIndex(checkout));
