import { buffer } from 'node:stream/consumers';
import type { Process } from './processes.ts';

export interface Captured {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Waits for a program whose output is known to be small. When the signal aborts, it is ended and `code` is `null`. */
export async function capture(process: Process, signal: AbortSignal): Promise<Captured> {
  const stop = () => void process.kill();
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  try {
    const [exit, stdout, stderr] = await Promise.all([process.exited, buffer(process.stdout), buffer(process.stderr)]);
    return { code: signal.aborted ? null : exit.code, stdout: stdout.toString(), stderr: stderr.toString() };
  } finally {
    signal.removeEventListener('abort', stop);
  }
}
