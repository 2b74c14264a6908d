import { finished } from 'node:stream/promises';
import { StringDecoder } from 'node:string_decoder';
import { Deadline, pace } from '../../concurrency/timing.ts';
import type { Exit, Process } from '../../host/processes.ts';
import type { SavedFile } from '../saved-output.ts';
import { CommandOutput, HeadAndTail } from './output.ts';

export interface FollowOptions {
  signal: AbortSignal;
  /** Two minutes by default. The time that the command waits for the user does not count. */
  timeoutMs?: number;
  /** Gets output as it comes, in batches. If there is too much, each batch has only the newest part. */
  onOutput?(text: string): void;
  /** Keeps standard output apart and whole, up to this many bytes, for a report that will be parsed. */
  stdoutBytes?: number;
  /** Makes the file that gets the whole output, if it is too long to show. */
  createFile?(): SavedFile;
}

export interface CommandProcess extends Process {
  /** Nothing that it started outlives it. */
  contained?: boolean;
  /** The listener is called whenever it has to wait for the user. */
  onWait?(listener: (answer: Promise<unknown>) => void): void;
}

export interface Followed extends Exit {
  /** Both streams as plain text, with the middle dropped if it is long. */
  output: string;
  /** Empty without `stdoutBytes`. */
  stdout: string;
  timedOut: boolean;
}

const batchMs = 50;
const drainMs = { contained: 20_000, otherwise: 1000 };

/** Waits for a command, but not for the processes that it left behind. On abort it resolves, once no process is left. */
export async function follow(process: CommandProcess, options: FollowOptions): Promise<Followed> {
  const { signal, timeoutMs = 120_000, stdoutBytes, onOutput } = options;
  const output = new CommandOutput(options.createFile);
  const stdout = stdoutBytes ? new HeadAndTail(stdoutBytes, 0) : undefined;
  const live = onOutput && batched(onOutput);
  const yieldIfDue = pace();
  let isRunning = true;
  const streams = [process.stdout, process.stderr];
  for (const stream of streams) {
    stream.on('data', (chunk: Buffer) => {
      output.add(chunk);
      live?.add(chunk);
      if (stream === process.stdout) stdout?.add(chunk);
      // A flood arrives megabytes at a time. What is left after the exit is read at once, as that has a time limit.
      const rest = isRunning && yieldIfDue();
      if (!rest) return;
      stream.pause();
      void rest.then(() => stream.resume());
    });
  }

  let killed: Promise<void> | undefined;
  const stop = () => {
    killed ??= process.kill();
  };
  const limit = new Deadline(timeoutMs / 1000, 'The command took too long.');
  limit.signal.addEventListener('abort', stop);
  process.onWait?.((answer) => limit.excluding(answer).catch(() => {}));
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  try {
    const exit = await limit.within(process.exited).catch(() => process.exited);
    isRunning = false;
    for (const stream of streams) stream.resume();
    await killed;
    await drain(process);
    live?.flush();
    return { ...exit, output: output.text(), stdout: stdout?.text() ?? '', timedOut: limit.signal.aborted };
  } finally {
    signal.removeEventListener('abort', stop);
  }
}

/** Reads what is still in the pipes of a process that has exited. A stray child cannot hold this up for long. */
export async function drain({ stdout, stderr, contained }: CommandProcess): Promise<void> {
  const giveUp = () => {
    stdout.destroy();
    stderr.destroy();
  };
  // If Tenon itself was busy, the timer fires before the output that is waiting has been read.
  const timer = setTimeout(() => setImmediate(giveUp), contained ? drainMs.contained : drainMs.otherwise);
  await Promise.allSettled([finished(stdout, { writable: false }), finished(stderr, { writable: false })]);
  clearTimeout(timer);
}

function batched(onOutput: (text: string) => void) {
  const decoder = new StringDecoder();
  const most = 16_000;
  let waiting: Buffer = Buffer.alloc(0);
  let timer: NodeJS.Timeout | undefined;
  const flush = () => {
    clearTimeout(timer);
    timer = undefined;
    if (waiting.length > 0) onOutput(decoder.write(waiting));
    waiting = Buffer.alloc(0);
  };
  const add = (chunk: Buffer) => {
    waiting = (chunk.length >= most ? chunk : Buffer.concat([waiting, chunk])).subarray(-most);
    timer ??= setTimeout(flush, batchMs);
  };
  return { add, flush };
}
