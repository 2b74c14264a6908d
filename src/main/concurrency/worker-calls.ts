import type { Worker } from 'node:worker_threads';
import { messageOf } from '../../shared/errors.ts';
import { workerPath } from '../config/paths.ts';
import { Deadline } from './timing.ts';

type Methods = Record<string, (...args: never[]) => unknown>;
type Call = { id: number; method: string; args: never[] };
type Answer = { id: number; value?: unknown; error?: string };

const idleMs = 5 * 60_000;
/** Loaded on first use, as most runs start no worker. */
const threads = () => process.getBuiltinModule('node:worker_threads');

/** The worker's side: answers the calls of a `WorkerCalls`. */
export function answerCalls(methods: Methods): void {
  const { parentPort } = threads();
  parentPort?.on('message', async ({ id, method, args }: Call) => {
    try {
      parentPort?.postMessage({ id, value: await methods[method]?.(...args) } satisfies Answer);
    } catch (error) {
      parentPort?.postMessage({ id, error: messageOf(error) } satisfies Answer);
    }
  });
}

/** Typed calls to a worker thread that starts on first need, ends when idle, and never keeps the process alive. */
export class WorkerCalls<Api extends Methods> {
  private worker?: Worker;
  private idle?: NodeJS.Timeout;
  private lastId = 0;
  private readonly waiting = new Map<number, (answer: Omit<Answer, 'id'>) => void>();

  constructor(
    private readonly name: string,
    private readonly workerData?: unknown,
  ) {}

  async call<Method extends keyof Api & string>(
    method: Method,
    ...args: Parameters<Api[Method]>
  ): Promise<Awaited<ReturnType<Api[Method]>>> {
    this.worker ??= this.start();
    this.worker.ref();
    clearTimeout(this.idle);
    const id = ++this.lastId;
    this.worker.postMessage({ id, method, args });
    const { value, error } = await new Promise<Omit<Answer, 'id'>>((resolve) => this.waiting.set(id, resolve));
    this.waiting.delete(id);
    if (this.waiting.size === 0) this.rest();
    if (error !== undefined) throw new Error(error);
    return value as Awaited<ReturnType<Api[Method]>>;
  }

  async stop(): Promise<void> {
    clearTimeout(this.idle);
    await this.forget(this.worker, 'it was stopped')?.terminate();
  }

  private rest(): void {
    this.worker?.unref();
    this.idle = setTimeout(() => void this.stop(), idleMs).unref();
  }

  private start(): Worker {
    const { Worker } = threads();
    const worker = new Worker(workerPath(this.name), { workerData: this.workerData, execArgv: [] });
    worker.on('message', (answer: Answer) => this.waiting.get(answer.id)?.(answer));
    worker.on('error', (error) => this.forget(worker, messageOf(error)));
    worker.on('exit', () => this.forget(worker, 'it ended'));
    return worker;
  }

  private forget(worker: Worker | undefined, cause: string): Worker | undefined {
    if (worker !== this.worker) return undefined;
    this.worker = undefined;
    for (const answer of this.waiting.values()) answer({ error: `The ${this.name} worker did not answer: ${cause}` });
    return worker;
  }
}

const parseSeconds = 60;
let lastParse: Promise<unknown> = Promise.resolve();

/**
 * Runs the `parse` of a worker in a thread that ends with it, so that Stop can end a parser that hangs and its
 * memory is given back. One runs at a time, because a large picture takes hundreds of megabytes.
 */
export function parseInWorker<Parse extends (...args: never[]) => unknown>(
  name: string,
  args: Parameters<Parse>,
  signal?: AbortSignal,
): Promise<Awaited<ReturnType<Parse>>> {
  const parsed = lastParse.then(() => {
    signal?.throwIfAborted();
    const worker = new WorkerCalls<{ parse: Parse }>(name);
    const deadline = new Deadline(parseSeconds, `reading it took more than ${parseSeconds} seconds`, signal);
    return deadline.within(worker.call('parse', ...args)).finally(() => worker.stop());
  });
  lastParse = parsed.catch(() => {});
  return parsed as Promise<Awaited<ReturnType<Parse>>>;
}
