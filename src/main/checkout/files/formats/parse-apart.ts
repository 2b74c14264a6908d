import { Deadline } from '../../../concurrency/timing.ts';
import { WorkerCalls } from '../../../concurrency/worker-calls.ts';

const seconds = 60;
let last: Promise<unknown> = Promise.resolve();

/**
 * Runs the `parse` of a worker in a thread that ends with it, so that Stop can end a parser that hangs and its
 * memory is given back. One runs at a time, because a large picture takes hundreds of megabytes.
 */
export function parseApart<Parse extends (...args: never[]) => unknown>(
  name: string,
  args: Parameters<Parse>,
  signal?: AbortSignal,
): Promise<Awaited<ReturnType<Parse>>> {
  const parsed = last.then(() => {
    signal?.throwIfAborted();
    const worker = new WorkerCalls<{ parse: Parse }>(name);
    const deadline = new Deadline(seconds, `reading it took more than ${seconds} seconds`, signal);
    return deadline.within(worker.call('parse', ...args)).finally(() => worker.stop());
  });
  last = parsed.catch(() => {});
  return parsed as Promise<Awaited<ReturnType<Parse>>>;
}
