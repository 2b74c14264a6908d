import { rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openTestCheckout } from '../../../../e2e/support/checkout.ts';
import { type Files, writeFiles } from '../../../../e2e/support/project.ts';
import { removeStagedFiles } from './scan.ts';
import { Snapshot } from './snapshot.ts';
import { caps, checkpointOf, type SnapshotLimits } from './versions.ts';

const many = (folder: string, length: number) =>
  Object.fromEntries(Array.from({ length }, (_, index) => [`${folder}/${index}`, `${index}`]));

async function start(files: Files, limits: Partial<SnapshotLimits> = {}) {
  const checkout = await openTestCheckout(files);
  const snapshot = new Snapshot(checkout, { ...caps, ...limits });
  await snapshot.advance();
  /** Changes files, and says what a checkpoint makes of that. */
  async function change(changed: Files, removed: string[] = []) {
    writeFiles(checkout.root, changed);
    for (const path of removed) rmSync(join(checkout.root, path), { recursive: true });
    const checkpoint = checkpointOf(await snapshot.advance(), snapshot.blindSpots);
    return {
      files: checkpoint?.files.map(({ path }) => path).sort() ?? [],
      uncovered: checkpoint?.uncovered?.sort() ?? [],
    };
  }
  return { checkout, snapshot, change };
}

const nothing = { files: [], uncovered: [] };

test('notices every write of the same size, however soon it follows the last, but not a change of its time alone', async () => {
  const { change } = await start({ a: '00' });
  for (let round = 10; round < 40; round++) expect((await change({ a: String(round) })).files).toEqual(['a']);
  expect(await change({ a: '39' })).toEqual(nothing);
});

test('follows nested ignore files, and their changes', async () => {
  const { change } = await start({ '.gitignore': '*.log\r\n/out\r\n', 'p/.gitignore': '!keep.log\n', 'out/x': '' });
  expect(await change({ 'p/keep.log': '', 'p/a.log': '', 'p/out/x': '', 'out/y/z': '' })).toEqual({
    files: ['p/keep.log', 'p/out/x'],
    uncovered: ['out/ (ignored)', 'p/a.log (ignored)'],
  });
  expect(await change({ '.gitignore': '' })).toEqual({ files: ['.gitignore'], uncovered: [] });
  expect(await change({ 'out/x': 'now covered' })).toEqual({ files: ['out/x'], uncovered: [] });
});

test('stops entering an ignored folder that has grown large, and reports nothing in it as new or deleted', async () => {
  const { checkout, change } = await start({ '.gitignore': 'target\n' }, { ignoredEntries: 5 });
  expect(await change(many('target/debug', 10))).toEqual({ files: [], uncovered: ['target/ (ignored)'] });
  const scan = vi.spyOn(checkout.host, 'scan');
  expect(await change({})).toEqual(nothing);
  expect(scan.mock.calls[0][1].skip).toContain('/target');
  await change({ '.gitignore': '' });
  expect(await change({})).toEqual(nothing);
  expect((await change({}, ['target/debug/1'])).files).toEqual(['target/debug/1']);
});

test('a folder with too many files and a huge file are left out and named, and the rest is covered', async () => {
  const { checkout, change } = await start({ ...many('data', 60), ...many('src', 3), 'data.bin': '' }, { entries: 50 });
  truncateSync(join(checkout.root, 'data.bin'), 20 * 2 ** 30);
  expect(await change({ 'src/1': 'new' })).toEqual({
    files: ['src/1'],
    uncovered: ['data.bin (too large)', 'data/ (too many files to watch)'],
  });
});

test('a command that floods the project makes no other file look deleted', async () => {
  const { change } = await start(many('z/deep/er', 5), { entries: 50 });
  expect(await change(many('flood', 80))).toEqual({ files: [], uncovered: ['flood/ (too many files to watch)'] });
});

test('past the size limit the largest files go unstored, and past the time limit they are stored later', async () => {
  const full = await start({ small: 'x', large: 'x'.repeat(100) }, { projectBytes: 50 });
  expect(await full.change({}, ['small', 'large'])).toEqual({
    files: ['small'],
    uncovered: ['large (past the size limit of a checkpoint)'],
  });
  const late = await start({ a: 'a', b: 'b' }, { readingMs: -1, backlogMs: 60_000 });
  expect(await late.change({}, ['a'])).toEqual({ files: [], uncovered: ['a (past the time limit of a checkpoint)'] });
  expect(await late.change({}, ['b'])).toEqual({ files: ['b'], uncovered: [] });
});

test('after a restart only the files that have changed are read', async () => {
  const { checkout, snapshot, change } = await start(many('src', 20));
  const read = vi.spyOn(checkout.host, 'read');
  async function readAtRestart() {
    await change({ tick: '' });
    await snapshot.save();
    writeFiles(checkout.root, { 'src/7': 'new' });
    read.mockClear();
    await new Snapshot(checkout).advance();
    return read.mock.calls.flatMap(([requests]) => requests.flatMap(({ path }) => /src\/\d+$/.exec(path) ?? []));
  }
  // The newest files are read again until the clock has moved past them.
  await expect.poll(readAtRestart).toEqual(['src/7']);
});

test('a file that a crash left staged is no change, and is removed once it is old', async () => {
  const staged = `.tenon-${'0'.repeat(16)}.tmp`;
  const { checkout, change } = await start({ a: '' });
  expect(await change({ [staged]: 'half' })).toEqual(nothing);
  const entries = (await checkout.host.scan(checkout.root)).filter(({ path }) => path === staged);
  await removeStagedFiles(checkout, entries, entries[0].ctimeMs + 60_000);
  expect((await checkout.host.scan(checkout.root)).map(({ path }) => path)).toEqual(['a']);
});
