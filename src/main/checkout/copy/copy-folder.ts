import { posix } from 'node:path';
import { count, formatSize } from '../../../shared/format.ts';
import type { FileEntry } from '../../host/files.ts';
import type { Host } from '../../host/host.ts';
import { isWithin } from '../../host/paths.ts';
import { foldersAbove, isBelow, parentOf } from '../history/paths.ts';
import { relocate } from './relocate.ts';
import { transferOn } from './transfer.ts';

const most = { entries: 1_000_000, bytes: 20e9 };

/** For each file of a copy, the stamps of the original and of the copy when they were the same. */
export type CopyRecord = Map<string, string>;

export interface CopyOptions {
  signal: AbortSignal;
  /** Only these files and folders, relative to both sides. The rest of the destination is left alone, and there is no record. */
  only?: string[];
  /** What an earlier copy to this place returned. Files that have not changed on either side are not copied again. */
  record?: CopyRecord;
}

const stampOf = (entry?: FileEntry) => `${entry?.size} ${entry?.mtimeMs} ${entry?.ctimeMs} ${entry?.mode}`;

/**
 * A `.git` file names the original's repository. Python trusts bytecode by size and whole seconds, so the project's own
 * could outlive a quick change to the copy.
 */
function isLeftOut({ path, kind }: FileEntry): boolean {
  if (kind === 'other' || (kind === 'file' && path === '.git')) return true;
  return /(^|\/)__pycache__(\/|$)/.test(path) && !path.includes('site-packages/');
}

function refuseIfHuge(entries: FileEntry[]): void {
  if (entries.length >= most.entries) throw new Error(`The folder has more than ${count(most.entries, 'file')}.`);
  const bytes = entries.reduce((sum, { size }) => sum + size, 0);
  if (bytes > most.bytes) throw new Error(`The folder holds more than ${formatSize(most.bytes)}.`);
}

/** Copies files and links into places that are free, and makes the folders. What is in a folder is not implied. */
export async function copyEntries(host: Host, from: string, to: string, entries: FileEntry[], signal: AbortSignal) {
  refuseIfHuge(entries);
  const innermost = new Set(entries.map(({ path, kind }) => (kind === 'folder' ? path : parentOf(path))));
  const folders = [...innermost].flatMap((path) => (path ? [path, ...foldersAbove(path)] : []));
  await host.arrangeFolders({
    remove: [],
    make: ['.', ...new Set(folders)].sort().map((path) => posix.join(to, path)),
  });
  await transferOn(host).copy(
    from,
    to,
    entries.filter(({ kind }) => kind !== 'folder'),
    signal,
  );
}

/**
 * Makes `to` a copy of `from` that works by itself, ignored dependencies included: reflinks where the file system has
 * them, real copies elsewhere, and never a link to the original. Both are real paths on the host. What `to` has beyond
 * the original is deleted.
 */
export async function copyFolder(host: Host, from: string, to: string, options: CopyOptions): Promise<CopyRecord> {
  const { signal, only, record } = options;
  const own = [host.machine.tenonHome, to].flatMap((path) => (isWithin(path, from) ? posix.relative(from, path) : []));
  const chosen = new Set(only);
  const isChosen = ({ path }: FileEntry) => !only || chosen.has('.') || chosen.has(path) || isBelow(path, chosen);
  const list = async (folder: string, skip: string[] = []) => {
    const entries = await host.scan(folder, { limit: most.entries, skip: skip.map((path) => `/${path}`) });
    signal.throwIfAborted();
    return new Map(entries.filter(isChosen).map((entry) => [entry.path, entry]));
  };

  const [originals, existing] = await Promise.all([list(from, only ? [...own, '.git'] : own), list(to)]);
  refuseIfHuge([...originals.values()]);
  for (const [path, entry] of originals) if (isLeftOut(entry) || own.includes(path)) originals.delete(path);
  const stamps = (path: string, copy?: FileEntry) => `${stampOf(originals.get(path))} ${stampOf(copy)}`;

  const stale = new Set<string>();
  for (const [path, copy] of existing) {
    const same =
      copy.kind === 'folder' ? originals.get(path)?.kind === 'folder' : record?.get(path) === stamps(path, copy);
    if (!same) stale.add(path);
  }
  const missing = [...originals.values()].filter(({ path }) => stale.has(path) || !existing.has(path));
  const files = missing.filter(({ kind }) => kind !== 'folder');
  if (record && stale.size + missing.length === 0) return record;

  const outermost = [...stale].filter((path) => !stale.has(posix.dirname(path)));
  await transferOn(host).remove(to, outermost, signal);
  await copyEntries(host, from, to, missing, signal);
  const environments = [...originals.keys()].filter((path) => posix.basename(path) === 'pyvenv.cfg');
  await relocate(host, from, to, files, environments.map(posix.dirname));
  if (only) return new Map();

  const copies = [...(await list(to)).values()].filter(({ kind }) => kind !== 'folder');
  return new Map(copies.map((copy) => [copy.path, stamps(copy.path, copy)]));
}
