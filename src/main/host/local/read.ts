import { closeSync, lstatSync, openSync, readlinkSync, readSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf } from '../../../shared/errors.ts';
import { pace } from '../../concurrency/timing.ts';
import type { FileEntry, FileRead, ReadRequest, Stat } from '../files.ts';

const maxLinks = 40;

/** The real paths of the folders that one batch of reads has met. Most of its paths share a few. */
type RealFolders = Map<string, string>;

export async function read(requests: ReadRequest[]): Promise<FileRead[]> {
  const yieldIfDue = pace();
  const reads: FileRead[] = [];
  const folders: RealFolders = new Map();
  for (const request of requests) {
    reads.push(readOne(request, folders));
    await yieldIfDue();
  }
  return reads;
}

export function readOne(request: ReadRequest, folders: RealFolders = new Map()): FileRead {
  const { path, offset = 0, length = Infinity, keepLink } = request;
  const found: FileRead = { realPath: path };
  try {
    found.realPath = keepLink ? inRealFolder(path, folders) : realPathOf(path, folders);
    const stats = statsOf(found.realPath);
    if (!stats) return found;
    found.stat = entryOf(path, stats);
    if (stats.isSymbolicLink()) found.bytes = readlinkSync(found.realPath, 'buffer');
    if (stats.isFile()) found.bytes = readRange(found.realPath, offset, Math.min(length, stats.size - offset));
  } catch (error) {
    found.error = String(codeOf(error));
  }
  return found;
}

function readRange(path: string, offset: number, length: number): Buffer {
  if (length <= 0) return Buffer.alloc(0);
  const bytes = Buffer.allocUnsafe(length);
  const file = openSync(path, 'r');
  try {
    let filled = 0;
    for (let more = 1; more > 0 && filled < length; filled += more) {
      more = readSync(file, bytes, filled, length - filled, offset + filled);
    }
    return bytes.subarray(0, filled);
  } finally {
    closeSync(file);
  }
}

const isMissing = (error: unknown) => codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';

export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

function inRealFolder(path: string, folders: RealFolders, links = 0): string {
  const folder = folders.get(dirname(path)) ?? realPathOf(dirname(path), folders, links);
  folders.set(dirname(path), folder);
  return join(folder, basename(path));
}

/** Follows a dangling link too, because writing through it would create its target. */
function realPathOf(path: string, folders: RealFolders, links = 0): string {
  // Asked first, because an exception costs far more than the call.
  if (!statsOf(path) && dirname(path) !== path) return inRealFolder(path, folders, links);
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!isMissing(error) || dirname(path) === path || links > maxLinks) throw error;
    const link = inRealFolder(path, folders, links);
    if (!statsOf(link)?.isSymbolicLink()) return link;
    return realPathOf(resolve(dirname(link), readlinkSync(link)), folders, links + 1);
  }
}

const kinds = new Map<number, Stat['kind']>([
  [0o100000, 'file'],
  [0o040000, 'folder'],
  [0o120000, 'symlink'],
]);

export function entryOf(path: string, { size, mtimeMs, ctimeMs, mode }: Stats): FileEntry {
  return { path, kind: kinds.get(mode & 0o170000) ?? 'other', size, mtimeMs, ctimeMs, mode };
}
