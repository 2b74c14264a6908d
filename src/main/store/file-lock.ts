import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { codeOf } from '../../shared/errors.ts';
import { lockFile } from './writers.ts';

const longestWaitMs = 60_000;

/** Waits for a lock between processes, which the system releases if its holder is killed. Close it to release it. */
export async function waitForLock(path: string, signal?: AbortSignal): Promise<{ close(): unknown }> {
  mkdirSync(dirname(path), { recursive: true });
  for (const started = Date.now(); Date.now() - started < longestWaitMs; ) {
    try {
      return lockFile(path);
    } catch (error) {
      if (codeOf(error) !== 'SQLITE_BUSY') throw error;
      await setTimeout(5 + 10 * Math.random(), undefined, { signal });
    }
  }
  throw new Error('Another Tenon has been writing to this project for a minute. Is it suspended?');
}
