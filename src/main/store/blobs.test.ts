import { randomBytes } from 'node:crypto';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempFolder } from '../../../e2e/support/project.ts';
import { nextTurn } from '../concurrency/timing.ts';
import { Blobs, retention } from './blobs.ts';
import { SnapshotTable } from './history-tables.ts';

function open(home: string, limits = retention) {
  const blobs = new Blobs(home, limits);
  onTestFinished(() => blobs.close());
  return blobs;
}

test('what has not been used for weeks is pruned, unless a snapshot has it', () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const home = tempFolder();
  const first = open(home);
  const [stale, used, replaced, unchanged] = ['stale', 'used', 'replaced', 'unchanged'].map((text) =>
    first.put(Buffer.from(text)),
  );
  vi.advanceTimersByTime(20 * 86_400_000);
  first.keep(used);
  first.keepAll([replaced]);
  new SnapshotTable(first, 'project').save({}, [{ path: 'a', hash: unchanged }], []);
  vi.advanceTimersByTime(20 * 86_400_000);
  open(home).put(Buffer.from('new'));
  expect([first.get(stale), first.get(used)?.toString()]).toEqual([undefined, 'used']);
  expect([replaced, unchanged].map((hash) => first.get(hash)?.toString())).toEqual(['replaced', 'unchanged']);
});

test('a store that is no database any more is made again', () => {
  const home = tempFolder();
  writeFileSync(join(home, 'checkpoints.db'), 'x'.repeat(8192));
  const blobs = open(home);
  expect(blobs.get(blobs.put(Buffer.from('a')))?.toString()).toBe('a');
});

test('the store stays near its size limit, and keeps the newest', () => {
  const home = tempFolder();
  const blobs = open(home, { days: 30, bytes: 2_000_000 });
  const hashes = Array.from({ length: 300 }, () => blobs.put(randomBytes(30_000)));
  expect([blobs.keep(hashes[0]), blobs.keep(hashes[299])]).toEqual([false, true]);
  blobs.close();
  expect(statSync(join(home, 'checkpoints.db')).size).toBeLessThan(2_200_000);
});

test('a long journal is moved into the store after its transaction, not inside it', async () => {
  const home = tempFolder();
  const blobs = open(home);
  const size = () => statSync(join(home, 'checkpoints.db')).size;
  blobs.together(() => blobs.put(randomBytes(6_000_000)));
  expect(size()).toBeLessThan(1_000_000);
  await nextTurn();
  expect(size()).toBeGreaterThan(6_000_000);
});
