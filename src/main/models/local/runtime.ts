import { type ChildProcess, fork } from 'node:child_process';
import { basename } from 'node:path';
import { oneAtATime } from '../../../shared/queue.ts';
import { unpackedPath, workerPath } from '../../config/paths.ts';
import { ModelError, type StreamListener } from '../model.ts';
import type { WireReply } from '../wire/wire.ts';
import type { Generation } from './generate.ts';

export interface Loading {
  /** Where node-llama-cpp is installed. */
  folder: string;
  path: string;
  contextSize: number | { max: number };
  threads?: number;
}

export type ToRuntime = { type: 'generate'; loading: Loading; generation: Generation } | { type: 'stop' };

export type FromRuntime =
  | { type: 'loading'; fraction: number }
  | { type: 'loaded'; window: number }
  | { type: 'text' | 'reasoning'; more: string }
  | { type: 'heard' }
  | { type: 'answer'; answer: WireReply }
  | { type: 'failed'; overflow: boolean; message: string };

export interface LocalRequest {
  loading: Loading;
  generation: Generation;
  /** The program that runs it. */
  node: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  listener: StreamListener;
  loaded(window: number): void;
}

const idleLimit = 10 * 60_000;

/** llama.cpp runs in a process of its own, so that its crash is not ours and its memory can be given back. */
let worker: { child: ChildProcess; holds: string; idle?: NodeJS.Timeout } | undefined;
const inOrder = oneAtATime();

export function unload(): void {
  clearTimeout(worker?.idle);
  worker?.child.kill('SIGKILL');
  worker = undefined;
}

function workerFor({ loading, node, env }: LocalRequest) {
  const holds = JSON.stringify(loading);
  if (worker?.holds === holds && worker.child.connected) return worker;
  unload();
  const child = fork(unpackedPath(workerPath('llama')), {
    execPath: node,
    env,
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  child.unref();
  worker = { child: child.on('error', () => {}), holds };
  return worker;
}

function converse(
  child: ChildProcess,
  { loading, generation, listener, loaded, signal }: LocalRequest,
): Promise<WireReply> {
  const name = basename(loading.path);
  const bar = { id: 'local-model', label: `Loading ${name}` };
  return new Promise<WireReply>((resolve, reject) => {
    child.on('message', (message: FromRuntime) => {
      if (message.type === 'loading')
        listener.progress?.({ ...bar, fraction: message.fraction, done: message.fraction >= 1 });
      else if (message.type === 'loaded') loaded(message.window);
      else if (message.type === 'heard') listener.heard?.();
      else if (message.type === 'answer') resolve(message.answer);
      else if (message.type !== 'failed') signal.aborted || listener[message.type]?.(message.more);
      else if (message.overflow) reject(new ModelError('overflow', message.message));
      else reject(new ModelError('rejected', `Cannot run ${name}: ${message.message}`));
    });
    child.on('close', (code, killedBy) => {
      const remedy = 'If it ran out of memory, choose a smaller model or contextWindow.';
      reject(new ModelError('unreachable', `The built-in runtime stopped (${killedBy ?? `code ${code}`}). ${remedy}`));
    });
    child.send({ type: 'generate', loading, generation } satisfies ToRuntime);
  }).finally(() => child.removeAllListeners('message').removeAllListeners('close'));
}

async function run(job: LocalRequest): Promise<WireReply> {
  const mine = workerFor(job);
  const { child } = mine;
  clearTimeout(mine.idle);
  // The runtime notices Stop only between batches, and a batch of a long prompt can take many seconds.
  let deadline: NodeJS.Timeout | undefined;
  const stop = () => {
    child.send({ type: 'stop' } satisfies ToRuntime);
    deadline = setTimeout(() => child.kill('SIGKILL'), 500);
  };
  job.signal.addEventListener('abort', stop);
  child.ref();
  child.channel?.ref();
  try {
    return await converse(child, job);
  } finally {
    job.signal.removeEventListener('abort', stop);
    clearTimeout(deadline);
    child.unref();
    child.channel?.unref();
    mine.idle = setTimeout(unload, idleLimit).unref();
  }
}

/** One model is loaded at a time, and it answers one request at a time. */
export function runLocally(job: LocalRequest): Promise<WireReply> {
  return inOrder(() => run(job), job.signal);
}
