import { existsSync, mkdirSync, renameSync, rmSync, truncateSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openTestCheckout } from '../../../../e2e/support/checkout.ts';
import { type Files, git, writeFiles } from '../../../../e2e/support/project.ts';
import { fileChangesOf, uncoveredOf } from '../../../shared/history.ts';
import { SnapshotTable } from '../../store/history-tables.ts';
import { historyOf } from './history.ts';
import { restoreAsOf } from './restore.ts';
import { abandonedStagedFiles, removeStagedFiles } from './scan.ts';
import { Snapshot } from './snapshot.ts';
import { caps, type SnapshotLimits } from './versions.ts';

const many = (folder: string, length: number) =>
  Object.fromEntries(Array.from({ length }, (_, index) => [`${folder}/${index}`, `${index}`]));

async function start(files: Files, limits: Partial<SnapshotLimits> = {}) {
  const checkout = await openTestCheckout(files);
  const open = () => new Snapshot(checkout, new SnapshotTable(checkout.blobs, 'test'), { ...caps, ...limits });
  const snapshot = open();
  /** Changes files, and says what a checkpoint makes of that. */
  async function change(changed: Files, removed: string[] = [], named: string[] = []) {
    writeFiles(checkout.root, changed);
    for (const path of removed) rmSync(join(checkout.root, path), { recursive: true });
    const scan = await snapshot.scan(named);
    scan.commit();
    const kept = fileChangesOf(scan).filter(({ lost }) => !lost);
    return {
      files: kept.map(({ path, ignored }) => (ignored ? `!${path}` : path)).sort(),
      uncovered: uncoveredOf(scan).sort(),
    };
  }
  await change({});
  return { checkout, open, change };
}

const nothing = { files: [], uncovered: [] };

test('notices every write of the same size, however soon it follows the last, but not a change of its time alone', async () => {
  const { change } = await start({ a: '00' });
  for (let round = 10; round < 40; round++) expect((await change({ a: String(round) })).files).toEqual(['a']);
  expect(await change({ a: '39' })).toEqual(nothing);
});

test('covers ignored files but not build output, by nested ignore files and their changes', async () => {
  const { change } = await start({
    '.gitignore': '*.log\r\n/out\r\n*.md\r\n',
    'p/.gitignore': '!keep.log\n',
    'out/x': '',
  });
  const output = { 'p/a.log': '', 'out/y/z': '', '.pytest_cache/v/x': '', 'p/node_modules/m/index.js': '' };
  expect(await change({ 'p/keep.log': '', 'p/out/x': '', 'notes.md': '', ...output })).toEqual({
    files: ['!notes.md', 'p/keep.log', 'p/out/x'],
    uncovered: [],
  });
  expect(await change({ '.gitignore': '' })).toEqual({ files: ['.gitignore'], uncovered: [] });
  expect(await change({ 'out/x': 'now', 'p/a.log': 'now' })).toEqual({ files: ['out/x', 'p/a.log'], uncovered: [] });
});

test('what only tools write is no change, also where git does not ignore it, unless it is tracked', async () => {
  const { checkout, change } = await start({ '.gitignore': 'py\n', 'kept.pyc': '1' }, { ignoredEntries: 5 });
  git(checkout.root, 'init');
  git(checkout.root, 'add', '.');
  await change({});
  const files = { '.coverage': '', 'a/.DS_Store': '', '.a.swp': '', 'a.tsbuildinfo': '', 'kept.pyc': '2' };
  const folders = { 'env/pyvenv.cfg': '', 'env/bin/x': '', 'py/pyvenv.cfg': '', ...many('py/lib', 9) };
  const own = { 'shop/pyvenv.cfg': '', 'shop/app.py': '' };
  expect(await change({ ...files, ...folders, ...own, 'target/CACHEDIR.TAG': '' })).toEqual({
    files: ['kept.pyc', 'shop/app.py', 'shop/pyvenv.cfg'],
    uncovered: [],
  });
  expect(await change({ 'env/bin/y': '' }, ['py'])).toEqual(nothing);
  await change({}, ['env']);
  expect((await change({ 'env/own': '' })).files).toEqual(['env/own']);
});

test('in build output, covers what git tracks and what a command names', async () => {
  const { checkout, change } = await start({
    '.gitignore': 'dist\n*.log\n',
    'dist/a/kept': '1',
    'dist/named': '2',
    'dist/other.o': '3',
    'x.log': '4',
  });
  git(checkout.root, 'init');
  git(checkout.root, 'add', '-f', 'dist/a/kept');
  expect(await change({}, [], ['dist/named', 'x.log'])).toEqual(nothing);
  expect(await change({}, ['dist', 'x.log'])).toEqual({
    files: ['!dist/a/kept', '!dist/named', '!x.log'],
    uncovered: [],
  });
  expect(await change({ 'dist/a/kept': '', 'dist/other.o': '' })).toEqual({ files: ['!dist/a/kept'], uncovered: [] });
});

test('in build output, keeps what was not written in a batch, and takes only its removal for a change', async () => {
  const built = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`vendor/lib/${index}.js`, 'built']));
  const output = { 'out/app.js.map': 'x', 'out/app-4f9c21d7.js': 'x', 'out/app': 'x'.repeat(2 ** 20 + 1) };
  const { checkout, change } = await start({ '.gitignore': 'vendor\nout\n', 'out/plan.md': 'mine', ...output });
  writeFiles(checkout.root, { ...built, 'vendor/lib/NOTES.md': 'mine' });
  for (const path of Object.keys(built).slice(1)) utimesSync(join(checkout.root, path), 1e9, 1e9);
  expect(await change({})).toEqual(nothing);
  expect(await change({ 'out/plan.md': 'saved again' })).toEqual(nothing);
  const scan = vi.spyOn(checkout.host, 'scan');
  await change({});
  expect(scan.mock.calls.map(([folder]) => folder)).toEqual([checkout.root]);
  expect(await change({}, ['out', 'vendor'])).toEqual({
    files: ['!out/plan.md', '!vendor/lib/0.js', '!vendor/lib/NOTES.md'],
    uncovered: [],
  });
});

test('stops entering an ignored folder that has grown large, and reports nothing in it as new or deleted', async () => {
  const { checkout, change } = await start({ '.gitignore': 'data\n' }, { ignoredEntries: 5 });
  const uncovered = ['data/ (an ignored folder with too many files to keep)'];
  expect(await change(many('data/raw', 10))).toEqual({ files: [], uncovered });
  const scan = vi.spyOn(checkout.host, 'scan');
  expect(await change({})).toEqual(nothing);
  expect(scan.mock.calls[0][1].skip).toContain('/data');
  expect(await change({ '.gitignore': '' })).toEqual({ files: ['.gitignore'], uncovered: [] });
  expect(await change({})).toEqual(nothing);
  expect((await change({}, ['data/raw/1'])).files).toEqual(['data/raw/1']);
});

test('a folder with too many files and a huge file are left out and named, and the rest is covered', async () => {
  const { checkout, change } = await start({ ...many('data', 60), ...many('src', 3), 'data.bin': '' }, { entries: 50 });
  truncateSync(join(checkout.root, 'data.bin'), 20 * 2 ** 30);
  expect(await change({ 'src/1': 'new' })).toEqual({ files: ['data.bin', 'src/1'], uncovered: [] });
  expect(await change({}, ['data.bin', 'data/1'])).toEqual({
    files: [],
    uncovered: ['data.bin (too large to keep)', 'data/ (too many files to keep)'],
  });
});

test('a command that floods the project makes no other file look deleted', async () => {
  const { change } = await start(many('z/deep/er', 5), { entries: 50 });
  expect(await change(many('flood', 80))).toEqual({ files: [], uncovered: ['flood/ (too many files to keep)'] });
});

test('past the size limit the largest files go unstored, and past the time limit they are stored later', async () => {
  const full = await start({ small: 'x', large: 'x'.repeat(100) }, { projectBytes: 50 });
  expect(await full.change({}, ['small', 'large'])).toEqual({
    files: ['small'],
    uncovered: ['large (past the size limit of a checkpoint)'],
  });
  const late = await start({ a: 'a', b: 'bb' }, { readingMs: -1, backlogMs: 60_000 });
  expect(await late.change({}, ['a'])).toEqual({ files: [], uncovered: ['a (past the time limit of a checkpoint)'] });
  expect(await late.change({}, ['b'])).toEqual({ files: ['b'], uncovered: [] });
});

test('a first scan that is never committed keeps what it has saved so far, and the next makes no change of it', async () => {
  const checkout = await openTestCheckout({ ...many('a', 1200), ...many('b', 900) });
  const open = () => new Snapshot(checkout, new SnapshotTable(checkout.blobs, 'test'), { ...caps, readingMs: 60_000 });
  await open().scan();
  const snapshot = open();
  expect([snapshot.isComplete, snapshot.versions.size]).toEqual([false, 1100]);
  const scan = await snapshot.scan();
  scan.commit();
  expect([scan.changes, scan.discovered.length, open().versions.size]).toEqual([[], 1000, 2102]);
});

test('after a restart only the files that have changed are read', async () => {
  const { checkout, open, change } = await start(many('src', 20));
  const read = vi.spyOn(checkout.host, 'read');
  async function readAtRestart() {
    await change({ tick: '' });
    writeFiles(checkout.root, { 'src/7': 'new' });
    read.mockClear();
    await open().scan();
    return read.mock.calls.flatMap(([requests]) => requests.flatMap(({ path }) => /src\/\d+$/.exec(path) ?? []));
  }
  // The newest files are read again until the clock has moved past them.
  await expect.poll(readAtRestart).toEqual(['src/7']);
});

test('a file that a crash left staged is no change, and is removed once it is old', async () => {
  const staged = `.tenon-${'0'.repeat(16)}.tmp`;
  const { checkout, change } = await start({ a: '' });
  expect(await change({ [staged]: 'half' })).toEqual(nothing);
  const entries = await checkout.host.scan(checkout.root);
  expect(abandonedStagedFiles(entries, entries[0].ctimeMs)).toEqual([]);
  await removeStagedFiles(checkout, abandonedStagedFiles(entries, entries[0].ctimeMs + 60_000));
  expect((await checkout.host.scan(checkout.root)).map(({ path }) => path)).toEqual(['a']);
});

test('a file too large to copy is moved back, or aside for 30 days, and a folder gets its mode back', async () => {
  const checkout = await openTestCheckout({ big: '' });
  const { root, host } = checkout;
  const at = (path: string) => join(root, path);
  const listing = async () =>
    (await host.scan(root)).map(({ path, kind, mode, size }) => [path, mode, kind === 'file' && size]).sort();
  truncateSync(at('big'), 9e6);
  mkdirSync(at('private'), 0o700);
  const history = historyOf(checkout);
  const before = await listing();
  await history.during({ kind: 'user', title: 'Work' }, async () => {
    rmSync(at('private'), { recursive: true });
    writeFiles(root, { 'd/made': '' });
    truncateSync(at('d/made'), 9e6 + 1);
    renameSync(at('big'), at('d/moved'));
  });
  const [after, entry] = [await listing(), history.entries().at(-1).id];
  expect((await restoreAsOf(checkout, { entry, side: 'before' }, {})).movedAside).toEqual([
    expect.stringMatching(/moved-aside.*made$/),
  ]);
  expect(await listing()).toEqual(before);
  await restoreAsOf(checkout, { entry, side: 'after' }, {});
  expect(await listing()).toEqual(after);

  const [aside] = (await restoreAsOf(checkout, { entry, side: 'before' }, {})).movedAside;
  for (const days of [29, 31]) {
    utimesSync(dirname(aside), new Date(), new Date(Date.now() - days * 86_400_000));
    await restoreAsOf(checkout, { entry, side: days < 30 ? 'after' : 'before', path: 'private' }, {});
    expect(existsSync(aside)).toBe(days < 30);
  }
});
