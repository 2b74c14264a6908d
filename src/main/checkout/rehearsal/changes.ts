import { posix } from 'node:path';
import { count } from '../../../shared/format.ts';
import { folderHash } from '../../../shared/history.ts';
import { limits } from '../../../shared/limits.ts';
import type { FoldedFiles, FolderChange } from '../../../shared/rehearsal.ts';
import type { Host } from '../../host/host.ts';
import type { FileChange } from '../changes/change.ts';
import type { Checkout } from '../checkout.ts';
import { type Content, contentOf, nothing } from '../history/contents.ts';
import { Ignores } from '../history/ignores.ts';
import { foldersAbove, nameOf, parentOf } from '../history/paths.ts';
import { closedGap } from '../history/scan.ts';
import { sameVersion } from '../history/versions.ts';
import type { PendingWrite } from '../history/write.ts';
import { CannotRehearse, type Side, type Touched } from './overlay.ts';

/** A file that the command changed was also changed outside while it ran, so the overlay's version may lack that. */
export class SavedMeanwhile extends CannotRehearse {}

/** `foldedIn` is the path of its `FoldedFiles`. */
export type HeldWrite = PendingWrite & { foldedIn?: string };

const mostBytes = 256 * 2 ** 20;

const typeOf = (side?: Side) => ({ 4: 'folder', 8: 'file', 10: 'symlink' })[(side?.mode ?? 0) >> 12];

/** Only tools write to these, and none needs what is in them. Coverage data is not among them: a report reads it. */
const cachePath =
  /^(?:.*?\/)??(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis|\.turbo|\.parcel-cache|\.gradle|\.next\/cache|node_modules\/\.(?:cache|vite|vite-temp|vitest|tmp)|\.eslintcache|\.stylelintcache|[^/]*\.tsbuildinfo)(?=\/|$)/s;

export const isInCache = (path: string) => cachePath.test(path);

/** Whether it does nothing but fill caches. To remove a cache is a change like any other. */
export function onlyFillsCaches(touched: Pick<Touched, 'path' | 'before' | 'after'>[]): boolean {
  const caches = touched.flatMap(({ path }) => cachePath.exec(path) ?? []);
  const parents = new Set([...new Set(caches)].flatMap(foldersAbove));
  return touched.every(({ path, before, after }) => {
    const [cache] = cachePath.exec(path) ?? [];
    return cache ? Boolean(after) || cache !== path : !before && parents.has(path);
  });
}

/** Reads both sides, and leaves out what is as it was. `path` is then as `nameFor` gives it. */
export async function readWrites(
  host: Host,
  touched: Touched[],
  { startedAt, nameFor }: { startedAt: number; nameFor(path: string): string },
): Promise<PendingWrite[]> {
  let bytes = 0;
  for (const { path, before, after } of touched) {
    const name = nameFor(path);
    if (name === '.') throw new CannotRehearse("it changes the mode of the project's folder");
    if (name.includes('\uFFFD')) throw new CannotRehearse(`the name of ${name} is not UTF-8`);
    for (const side of [before, after].filter((one) => one !== undefined)) {
      if (!typeOf(side)) throw new CannotRehearse(`${name} is a pipe, a socket or a device`);
      if (side.size > limits.editableFileBytes) throw new CannotRehearse(`${name} is too large to show`);
      bytes += side.size;
    }
  }
  if (bytes > mostBytes) throw new CannotRehearse(`it changes more than ${mostBytes / 2 ** 20} MiB`);

  const requests = touched.flatMap(({ path, upper, before, after }) => [
    ...(before ? [path] : []),
    ...(after ? [upper] : []),
  ]);
  const reads = await host.read(requests.map((path) => ({ path, keepLink: true, length: limits.editableFileBytes })));
  const found = new Map(requests.map((path, at) => [path, reads[at]]));
  return touched.flatMap(({ path, upper, before, after }) => {
    const name = nameFor(path);
    const contentAt = (place: string, side?: Side): Content => {
      if (!side) return nothing;
      if (typeOf(side) === 'folder') return { hash: folderHash, mode: side.mode };
      const read = found.get(place)?.bytes;
      if (!read) throw new CannotRehearse(`${name} cannot be read`);
      return contentOf(read, side.mode);
    };
    if (before && (found.get(path)?.stat?.ctimeMs ?? Infinity) >= startedAt)
      throw new SavedMeanwhile(`something else keeps changing ${name}`);
    const [from, to] = [contentAt(path, before), contentAt(upper, after)];
    return sameVersion(from, to) ? [] : { path: name, from, to };
  });
}

/** Refuses changes that Tenon would not write as the command did. */
export function requireFaithful(writes: HeldWrite[], touched: Map<string, Touched>): void {
  for (const { path, from, to, ignored } of writes) {
    const { before, after } = touched.get(path) ?? {};
    const isLinked = (side?: Side) => typeOf(side) === 'file' && (side?.links ?? 0) > 1;
    if (to.bytes && (isLinked(before) || (isLinked(after) && !ignored)))
      throw new CannotRehearse(`${path} has hard links, which an overlay cannot follow`);
    const isDatabase =
      from.bytes?.toString('latin1', 0, 15) === 'SQLite format 3' || (from.hash && path.endsWith('-wal'));
    if (isDatabase && to.hash && !cachePath.test(path))
      throw new CannotRehearse(`it changes the database ${path}, which a program may have open`);
  }
}

const isToolFolder = (path: string) => closedGap({ path, kind: 'folder' }, new Map()) === 'cache';

const isFileOn = (content: Content) => content.bytes !== undefined;

/** Up to these numbers, the files of a folder are shown one by one. */
const listed = { ignored: 5, others: 200 };

/** Marks the files that git ignores or that tools generate, and folds those of which there are many. */
export async function foldGenerated({ host, root }: Checkout, writes: PendingWrite[]): Promise<HeldWrite[]> {
  const outermost = (path: string, matches: (folder: string) => boolean) => foldersAbove(path).findLast(matches);
  const parents = new Set(writes.flatMap(({ path }) => (outermost(path, isToolFolder) ? [] : foldersAbove(path))));
  // The rules are those from before the command, which therefore cannot hide its own work.
  const files = ['', ...parents].map((folder) => ({ path: posix.join(folder, '.gitignore'), kind: 'file' }) as const);
  const ignores = await Ignores.read(host, root, files);
  const whole = new Set(writes.flatMap(({ path, from, to }) => (from.hash && to.hash ? [] : path)));

  const sizes = new Map<string, number>();
  const placed = writes.map((write) => {
    const { path, from, to } = write;
    const isFolder = !isFileOn(from) && !isFileOn(to);
    const inside = isFolder ? `${path}/.` : path;
    const generated = outermost(inside, isToolFolder) ?? ignores.ignoredFolderOf(parentOf(inside));
    const comesOrGoes = whole.has(path) ? (outermost(inside, (one) => whole.has(one)) ?? parentOf(path)) : undefined;
    const folder = generated ?? comesOrGoes;
    if (folder !== undefined && !isFolder) sizes.set(folder, (sizes.get(folder) ?? 0) + 1);
    return { write, folder, generated, ignored: generated !== undefined || ignores.has({ path, kind: 'file' }) };
  });
  return placed.map(({ write, folder, generated, ignored }) => {
    const most = generated === undefined ? listed.others : cachePath.test(generated) ? 0 : listed.ignored;
    const folds = folder !== undefined && (sizes.get(folder) ?? 0) > most;
    return { ...write, ...(ignored && { ignored }), ...(folds && { foldedIn: `${folder || '.'}/` }) };
  });
}

/** A file that went, and one that came with the same bytes, are a move. */
export function withMoves(writes: HeldWrite[]): HeldWrite[] {
  const gone = new Map<string | null, string[]>();
  for (const { path, from, to, foldedIn } of writes) {
    if (from.bytes?.length && !to.hash && !foldedIn && !gone.get(from.hash)?.push(path)) gone.set(from.hash, [path]);
  }
  return writes.map((write) => {
    const sources = write.from.hash || write.foldedIn ? [] : (gone.get(write.to.hash) ?? []);
    const sameName = sources.findIndex((path) => nameOf(path) === nameOf(write.path));
    const [movedFrom] = sources.splice(Math.max(sameName, 0), 1);
    return movedFrom ? { ...write, movedFrom } : write;
  });
}

/** Whether it has a diff of its own on the card. */
export const isListed = ({ from, to, foldedIn }: HeldWrite) => !foldedIn && (isFileOn(from) || isFileOn(to));

export function listedChanges(writes: HeldWrite[]): FileChange[] {
  return writes.filter(isListed).map(({ path, from, to, movedFrom }) => ({
    ...{ path, movedFrom, before: from.bytes ?? null, after: to.bytes ?? null },
    ...{ beforeMode: from.bytes && from.mode, afterMode: to.bytes && to.mode },
  }));
}

export function foldedRows(writes: HeldWrite[]): FoldedFiles[] {
  const rows = new Map<string, FoldedFiles>();
  for (const { path, from, to, foldedIn } of writes) {
    if (!foldedIn || (!isFileOn(from) && !isFileOn(to))) continue;
    const row = rows.get(foldedIn) ?? { path: foldedIn, written: [], deleted: [] };
    rows.set(foldedIn, row);
    row[isFileOn(to) ? 'written' : 'deleted'].push(path);
  }
  return [...rows.values()];
}

export function folderRows(writes: HeldWrite[]): FolderChange[] {
  const parents = new Set(writes.map(({ path }) => parentOf(path)));
  const rows = writes.flatMap(({ path, from, to, foldedIn }): FolderChange[] => {
    const [was, is] = [from.hash === folderHash, to.hash === folderHash];
    if (was && is) return [{ path, action: 'mode', mode: to.mode }];
    return (!was && !is) || foldedIn || parents.has(path) ? [] : [{ path, action: is ? 'create' : 'delete' }];
  });
  if (rows.length > 1000) throw new CannotRehearse(`it changes ${count(rows.length, 'folder')}, too many to show`);
  return rows;
}
