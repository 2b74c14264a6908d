import { posix } from 'node:path';
import { folderHash, isChanged, isRef, type PathChange, type Version } from '../../../shared/history.ts';
import { type FolderChanges, stagedNameOf } from '../../host/files.ts';
import type { Checkout } from '../checkout.ts';
import { filesOf } from '../files/files.ts';
import { type Content, isLarge, nothing, readContents } from './contents.ts';
import { asidePath } from './moved-aside.ts';
import { foldersAbove, isBelow } from './paths.ts';
import { moveRefs, readRefs } from './refs.ts';
import { removeStagedFiles } from './scan.ts';
import { writeStaging } from './staging.ts';
import { afterOf, beforeOf, kindOf, sameContent, sameVersion } from './versions.ts';

/** A change that Tenon is about to make to a file, a link, a folder or a ref. */
export interface PendingWrite
  extends Pick<
    PathChange,
    'path' | 'movedFrom' | 'ignored' | 'carried' | 'database' | 'progress' | 'inClosedFolder' | 'staged'
  > {
  from: Content;
  to: Content;
}

export function changeOf({ from, to, ...rest }: PendingWrite): PathChange {
  return {
    ...rest,
    before: from.hash,
    after: to.hash,
    beforeMode: from.mode,
    afterMode: to.hash ? to.mode : undefined,
  };
}

const isFolder = ({ hash }: Version) => hash === folderHash;

/** Adds the folders that these writes will make on their way. */
export async function withNewFolders(checkout: Checkout, writes: PendingWrite[]): Promise<PendingWrite[]> {
  const folders = new Set(
    writes.flatMap((one) => (!one.from.hash && one.to.hash && !isRef(one) ? foldersAbove(one.path) : [])),
  );
  for (const { path, to } of writes) if (isFolder(to)) folders.delete(path);
  for (const { to } of writes.flatMap(({ carried }) => carried ?? [])) folders.delete(to);
  const missing = (await filesOf(checkout).inPlace([...folders], 0)).filter(({ stat }) => !stat);
  return [...missing.map(({ path }) => ({ path, from: nothing, to: { hash: folderHash } })), ...writes];
}

/** Whether the writes are more than one call that works whole or not at all. */
export const takesSteps = (writes: PendingWrite[]) =>
  writes.some((one) => !isRef(one) && (isFolder(one.from) || (isFolder(one.to) && one.to.mode !== undefined)));

/** Only paths that are still real are touched, so that nothing happens behind a link. */
async function arrange(
  checkout: Checkout,
  { remove = [], make = [], modes = [] }: Partial<FolderChanges>,
): Promise<void> {
  const reads = await filesOf(checkout).inPlace([...remove, ...make, ...modes.map(({ path }) => path)], 0);
  const real = new Map(
    reads.filter(({ stat }) => stat?.kind !== 'symlink').map(({ path, realPath }) => [path, realPath]),
  );
  if (real.size === 0) return;
  const onHost = (path: string) => real.get(path) ?? [];
  await checkout.host.arrangeFolders({
    remove: remove.flatMap(onHost),
    make: make.flatMap(onHost),
    modes: modes.flatMap(({ path, mode }) => [path].flatMap(onHost).map((path) => ({ path, mode }))),
  });
}

/** Files go in one batch, all or nothing. Only what takes the place of a folder or a large file waits for a second. */
export async function carryOut(checkout: Checkout, all: PendingWrite[], writeGit?: () => Promise<void>): Promise<void> {
  const { host, root } = checkout;
  const files = filesOf(checkout);
  const changed = all.filter((one) => isChanged(changeOf(one)));
  const writes = changed.filter((one) => !isRef(one));
  const replaced = writes.filter(({ from, to }) => from.hash !== to.hash);

  const leaving = replaced.filter(({ from }) => isLarge(from));
  const arriving = replaced
    .filter(({ to }) => isLarge(to))
    .map(({ path, to }) => {
      const at = leaving.findIndex(({ from }) => from.hash === to.hash);
      return { path, to, source: at < 0 ? undefined : leaving.splice(at, 1)[0]?.path };
    });
  const sources = new Set(arriving.map(({ source }) => source));
  const carried = all.flatMap((one) => one.carried ?? []);
  const becomeFolders = new Set(replaced.filter(({ from, to }) => from.hash && isFolder(to)).map(({ path }) => path));
  for (const { to } of carried) becomeFolders.add(to);
  const waits = ({ path, from }: PendingWrite) => isFolder(from) || sources.has(path) || isBelow(path, becomeFolders);
  const write = async (some: PendingWrite[]) => {
    const withBytes = some.filter(({ from, to }) => from.bytes || to.bytes);
    const changes = withBytes.map(({ path, from, to }) => ({
      ...{ path, before: from.bytes ?? null, after: to.bytes ?? null },
      afterMode: to.bytes && to.mode,
    }));
    if (changes.length > 0) await files.write(changes);
  };
  const modes = writes.flatMap(({ path, to }) =>
    to.mode && (isFolder(to) || isLarge(to)) ? { path, mode: to.mode } : [],
  );
  const folders = (side: 'from' | 'to') =>
    replaced
      .filter((one) => isFolder(one[side]))
      .map(({ path }) => path)
      .sort();
  const move = async (moves: { from: string; to: string }[]) => moves.length > 0 && host.move(moves);

  await arrange(checkout, { modes: modes.filter(({ mode }) => (mode & 0o700) === 0o700) });
  await move(leaving.map(({ path, from }) => ({ from: `${root}/${path}`, to: asidePath(checkout, path, from.hash) })));
  await write(writes.filter((one) => !waits(one)));
  await move(carried.map(({ from, to }) => ({ from: `${root}/${from}`, to: `${root}/${to}` })));
  await move(
    arriving.map(({ path, to, source }) => ({
      from: source ? `${root}/${source}` : asidePath(checkout, path, to.hash),
      to: `${root}/${path}`,
    })),
  );
  if (takesSteps(writes) || writes.every(({ to }) => !to.bytes)) {
    await arrange(checkout, { remove: folders('from').reverse(), make: folders('to') });
  }
  await write(writes.filter(waits));
  await arrange(checkout, { modes: modes.toSorted((a, b) => b.path.length - a.path.length) });
  await writeStaging(checkout, writes);
  await (writeGit ? writeGit() : moveRefs(checkout, changed.filter(isRef).map(changeOf)));
}

/**
 * Those of the intended changes that have happened, by looking. After a kill, a file that is neither as it was
 * nor as intended has been worked on since: its change may have happened, so it stays, as uncertain.
 */
export async function changesMade(
  checkout: Checkout,
  intended: PathChange[],
  wasKilled: boolean,
): Promise<PathChange[]> {
  const paths = intended.filter((change) => !isRef(change)).map(({ path }) => path);
  if (wasKilled) {
    await removeStagedFiles(
      checkout,
      paths.map((path) => posix.join(path, '..', stagedNameOf(posix.basename(path)))),
    );
  }
  const now = await readContents(checkout, paths, new Set(intended.flatMap(({ before, after }) => [before, after])));
  const refs = intended.some(isRef) ? await readRefs(checkout) : {};
  return intended.flatMap((change) => {
    const found = isRef(change) ? { hash: refs[change.path] ?? null } : (now.get(change.path) ?? nothing);
    const [before, after] = [beforeOf(change), afterOf(change)];
    // A mark alone may be for a file that has come with its folder.
    if (sameVersion(found, after) || (!wasKilled && !isChanged(change))) return change;
    if (sameContent(found, before) || isRef(change)) return [];
    const { progress, ...unfinished } = change;
    if (sameContent(found, after)) return { ...unfinished, afterMode: found.mode };
    // Cut off between taking one thing away and putting another in its place.
    const takesTwo = kindOf(before) !== kindOf(after) || !checkout.blobs.keep(change.before ?? '');
    if (!found.hash && takesTwo) return { ...unfinished, after: null, afterMode: undefined };
    return wasKilled ? { ...unfinished, uncertain: true } : [];
  });
}
