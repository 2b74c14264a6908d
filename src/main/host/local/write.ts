import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { codeOf } from '../../../shared/errors.ts';
import { pace } from '../../concurrency/timing.ts';
import { hashOrNull } from '../../store/hash.ts';
import { abandonedAfterMs, isLinkMode, stagedNameOf, type Write, WriteError } from '../files.ts';
import { read, readOne, statsOf } from './read.ts';

const flush = promisify(fs.fdatasync);

interface Staged extends Write {
  /** Holds the new bytes. Only one writer can create it, so it is also the file's lock, across processes. */
  stage: string;
  /** Renaming over it would cut its hard links or change its owner. */
  inPlace?: boolean;
}

/** Stages every file, checks every hash, and only then swaps them in, with nothing awaited in between. */
export async function write(writes: Write[], root?: string): Promise<string[]> {
  if (root) await refuseMoved(writes, root);
  const made: string[] = [];
  const locked: Staged[] = [];
  const yieldIfDue = pace();
  let current = '';
  try {
    // One order for all writers, so that two of them never wait for each other.
    for (const one of writes.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
      current = one.path;
      if (one.bytes) makeFolder(dirname(one.path), made);
      await stage(one, locked);
      await yieldIfDue();
    }
    swapIn(locked.map((staged) => ({ staged, old: verified(staged) })));
    return made;
  } catch (error) {
    for (const { stage } of locked) fs.rmSync(stage, { force: true });
    for (const folder of made.reverse()) if (fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
    throw failure(current, error);
  }
}

async function refuseMoved(writes: Write[], root: string): Promise<void> {
  if (!statsOf(root)) throw new WriteError(root, 'ENOENT');
  const places = await read(writes.map(({ path }) => ({ path, length: 0, keepLink: true })));
  const moved = writes.find(({ path }, at) => places[at]?.realPath !== path);
  if (moved) throw new WriteError(moved.path, 'CHANGED');
}

function failure(path: string, error: unknown): WriteError {
  return error instanceof WriteError ? error : new WriteError(path, String(codeOf(error) ?? error));
}

function makeFolder(folder: string, made: string[]): void {
  if (statsOf(folder)) return;
  makeFolder(dirname(folder), made);
  // With `recursive`, Node would report a read-only disk as a missing folder.
  try {
    fs.mkdirSync(folder);
    made.push(folder);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

async function stage(one: Write, locked: Staged[]): Promise<void> {
  const name = stagedNameOf(basename(one.path));
  const staged: Staged = { ...one, stage: join(dirname(one.path), name) };
  const stats = statsOf(one.path);
  const old = stats?.isFile() ? stats : undefined;
  if (old && one.bytes && one.mode === undefined) {
    if (!(old.mode & 0o222)) throw new WriteError(one.path, 'EACCES');
    fs.accessSync(one.path, fs.constants.W_OK);
  }
  const mode = one.mode ?? old?.mode;
  const file = await lock(staged.stage, mode === undefined ? 0o666 : 0o600);
  locked.push(staged);
  try {
    if (!one.bytes || isLinkMode(mode)) return;
    staged.inPlace = old && (old.nlink > 1 || !takeOwner(file, old));
    if (mode !== undefined) fs.fchmodSync(file, mode & 0o7777);
    fs.writeFileSync(file, one.bytes);
    if (old) await flush(file);
  } finally {
    fs.closeSync(file);
  }
}

async function lock(path: string, mode: number): Promise<number> {
  for (;;) {
    try {
      return fs.openSync(path, 'wx', mode);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
      const holder = statsOf(path);
      if (holder && Math.abs(Date.now() - holder.mtimeMs) > abandonedAfterMs) fs.rmSync(path, { force: true });
      else await setTimeout(5);
    }
  }
}

function takeOwner(file: number, { uid, gid }: fs.Stats): boolean {
  try {
    const own = fs.fstatSync(file);
    if (own.uid !== uid || own.gid !== gid) fs.fchownSync(file, uid, gid);
    return true;
  } catch {
    return false;
  }
}

type Content = Pick<Write, 'bytes' | 'mode'>;

function verified({ path, expected }: Write): Content {
  const { stat, bytes = null, error } = readOne({ path, keepLink: true });
  if (error) throw new WriteError(path, error);
  if (stat?.kind === 'folder') throw new WriteError(path, 'EISDIR');
  if (stat?.kind === 'other' || hashOrNull(bytes) !== expected) throw new WriteError(path, 'CHANGED');
  return { bytes, mode: stat?.mode };
}

function swapIn(files: { staged: Staged; old: Content }[]): void {
  for (const [index, { staged, old }] of files.entries()) {
    try {
      swap(staged, old);
    } catch (error) {
      for (const done of files.slice(0, index)) putBack(done.staged, done.old);
      throw failure(staged.path, error);
    }
  }
}

function swap({ path, stage, bytes, mode, inPlace }: Staged, old: Content): void {
  if (!bytes) {
    fs.rmSync(path, { force: true });
    fs.rmSync(stage);
  } else if (inPlace && old.bytes) {
    fs.rmSync(stage);
    overwrite(path, old.bytes, bytes);
    if (mode !== undefined && mode !== old.mode) fs.chmodSync(path, mode & 0o7777);
  } else {
    if (isLinkMode(mode)) {
      fs.rmSync(stage);
      fs.symlinkSync(Buffer.from(bytes), stage);
    }
    fs.renameSync(stage, path);
  }
}

function putBack(staged: Staged, old: Content): void {
  const asFile = old.bytes && !isLinkMode(old.mode) ? old.bytes : '';
  fs.writeFileSync(staged.stage, asFile);
  if (asFile && old.mode !== undefined) fs.chmodSync(staged.stage, old.mode & 0o7777);
  swap({ ...staged, ...old }, staged);
}

/** The file grows first, so a full disk fails the write before an old byte is changed. A crash leaves the backup. */
function overwrite(path: string, old: Uint8Array, bytes: Uint8Array): void {
  const backup = `${path}.${Date.now()}.tenon-backup`;
  try {
    fs.writeFileSync(backup, old, { flag: 'wx', mode: 0o600, flush: true });
    fs.appendFileSync(path, bytes.subarray(old.length));
  } catch (error) {
    fs.truncateSync(path, old.length);
    fs.rmSync(backup, { force: true });
    throw error;
  }
  fs.writeFileSync(path, bytes, { flag: 'r+', flush: true });
  fs.truncateSync(path, bytes.length);
  fs.rmSync(backup);
}

export async function move(moves: { from: string; to: string }[]): Promise<void> {
  for (const { from, to } of moves) {
    if (statsOf(to)) throw new WriteError(to, 'EEXIST');
    await fs.promises.mkdir(dirname(to), { recursive: true });
    await fs.promises.rename(from, to).catch(async (error) => {
      if (codeOf(error) !== 'EXDEV') throw failure(to, error);
      // The original goes only once its copy is whole and in place.
      const [copy, { atimeMs, mtimeMs }] = [join(dirname(to), stagedNameOf(basename(to))), fs.statSync(from)];
      await fs.promises.copyFile(from, copy);
      await fs.promises.utimes(copy, atimeMs / 1000, mtimeMs / 1000);
      await fs.promises.rename(copy, to);
      await fs.promises.rm(from);
    });
  }
}
