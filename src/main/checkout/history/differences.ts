import { type DatabaseState, folderHash, type PathChange } from '../../../shared/history.ts';
import { sameStamp } from '../../host/files.ts';
import { followMoves } from './moved-folders.ts';
import { foldersAbove, isBelow, parentOf } from './paths.ts';
import { gapReasons, type PathVersion, stampHash } from './versions.ts';

export interface Difference {
  path: string;
  before?: PathVersion;
  after?: PathVersion;
}

/** What changed between two scans. */
export interface Found {
  changes: PathChange[];
  uncovered: string[];
}

type Lookup = (path: string) => PathVersion | undefined;

const journals = ['-wal', '-shm', '-journal'];

/** Whether it stands for things that were not looked at. */
const isUnwatched = (version?: PathVersion) =>
  version?.gap !== undefined && (version.kind === 'folder' || version.gap === 'cache' || version.gap === 'repository');

export const describeGap = ({ path, kind, gap = 'huge' }: PathVersion) =>
  `${path}${kind === 'folder' ? '/' : ''} (${gapReasons[gap]})`;

function sameBytes(before: PathVersion, after: PathVersion): boolean {
  if (before.kind !== after.kind) return false;
  return before.hash === after.hash || (Boolean(before.gap || after.gap) && stampHash(before) === stampHash(after));
}

function changeOf({ path, before, after }: Difference): PathChange[] {
  const same = before && after && sameBytes(before, after);
  if (same ? !before.mode || before.mode === after.mode : !before && !after) return [];
  const change: PathChange = {
    path,
    before: (same ? after : before)?.hash ?? null,
    after: after?.hash ?? null,
    beforeMode: before?.mode || undefined,
    afterMode: after?.mode,
  };
  if ((after ?? before)?.ignored) change.ignored = true;
  if (before?.handWritten && !after) change.inClosedFolder = true;
  if (before?.gap && !same) change.lost = gapReasons[before.gap];
  return [change];
}

/** A file that went, and one that came with the same bytes, are a move. Nothing is lost in that, however large it is. */
function pairMoves(changes: PathChange[], was: Lookup, now: Lookup): void {
  const gone = new Map<string, PathChange[]>();
  for (const change of changes) {
    if (change.after || !change.before || change.before === folderHash || !was(change.path)?.size) continue;
    if (!gone.get(change.before)?.push(change)) gone.set(change.before, [change]);
  }
  for (const change of gone.size > 0 ? changes : []) {
    const version = now(change.path);
    if (!version || version.kind === 'folder' || change.before === change.after || change.movedFrom) continue;
    const source = gone.get(version.hash)?.shift() ?? gone.get(stampHash(version))?.shift();
    if (!source) continue;
    change.movedFrom = source.path;
    source.before = change.after;
    delete source.lost;
  }
}

/** A log that was renamed to a file that is watched has been moved. Taken for a new file, undo would remove its only copy. */
function movesIntoView(changes: PathChange[], unwatched: Difference[], now: Lookup): PathChange[] {
  const gone = new Map(
    unwatched.flatMap(({ before, after }) => (before?.kind === 'file' && !after ? [[stampHash(before), before]] : [])),
  );
  return (gone.size > 0 ? changes : []).flatMap((change) => {
    const version = now(change.path);
    const source = version?.kind === 'file' && !change.movedFrom ? gone.get(stampHash(version)) : undefined;
    if (!source) return [];
    gone.delete(stampHash(source));
    change.movedFrom = source.path;
    return { path: source.path, before: change.after, after: null, beforeMode: source.mode, ignored: source.ignored };
  });
}

/**
 * The new folders that may be closed ones under another name. A renamed folder keeps its time, so each comes with the
 * folders of that time that have gone.
 */
function renamedFolders(differences: Difference[]): Map<string, PathVersion[]> {
  const gone = new Map<number, PathVersion[]>();
  for (const { before, after } of differences) {
    if (before?.kind !== 'folder' || after || before.gap === 'repository') continue;
    if (!gone.get(before.mtimeMs)?.push(before)) gone.set(before.mtimeMs, [before]);
  }
  const renamed = new Map<string, PathVersion[]>();
  for (const { path, before, after } of gone.size > 0 ? differences : []) {
    const sources = !before && after?.kind === 'folder' && !after.gap ? gone.get(after.mtimeMs) : undefined;
    if (sources?.some(isUnwatched) && !isBelow(path, renamed)) renamed.set(path, sources);
  }
  return renamed;
}

/** What came into view with a renamed folder has been moved, each from its place in the old one. */
function movesWithFolders(changes: PathChange[], sources: Map<string, string>, was: Lookup): PathChange[] {
  return (sources.size > 0 ? changes : []).flatMap((change) => {
    const folder = [change.path, ...foldersAbove(change.path)].find((one) => sources.has(one));
    if (!folder) return [];
    const path = sources.get(folder) + change.path.slice(folder.length);
    // A file that was watched there has a change of its own.
    if (was(path) && !isUnwatched(was(path))) return [];
    if (change.after !== folderHash) change.movedFrom = path;
    return { path, before: change.after, after: null, beforeMode: change.afterMode, inClosedFolder: true };
  });
}

/** Adds to each change of a database or its journal how they all were. Drops those of shared memory alone, as after a read. */
function withDatabases(changes: PathChange[], was: Lookup, now: Lookup): PathChange[] {
  const isDatabase = (version?: PathVersion) =>
    version?.sqlite || (version?.gap && version.kind === 'file' && /\.(sqlite3?|db3?)$/.test(version.path));
  const groups = new Map<string, PathChange[]>();
  for (const change of changes) {
    const main = change.path.replace(/-(wal|shm|journal)$/, '');
    if (!isDatabase(was(main)) && !isDatabase(now(main))) continue;
    if (!groups.get(main)?.push(change)) groups.set(main, [change]);
  }
  const dropped = new Set<PathChange>();
  for (const [path, group] of groups) {
    const database: DatabaseState = { path, files: {} };
    let lost: string | undefined;
    for (const member of [path, ...journals.map((ending) => path + ending)]) {
      const [change, version] = [group.find((one) => one.path === member), was(member)];
      database.files[member] = {
        hash: change ? change.before : (version?.hash ?? null),
        mode: version?.mode || undefined,
      };
      lost ??= change ? change.lost : version?.gap && gapReasons[version.gap];
    }
    for (const change of group) {
      Object.assign(change, lost ? { lost } : { database });
      if (group.every((one) => one.path.endsWith('-shm'))) dropped.add(change);
    }
  }
  return changes.filter((change) => !dropped.has(change));
}

/** Sorts differences into changes that can be taken back, changes that are lost, and folders that changed unseen. */
export function describeDifferences(differences: Difference[], was: Lookup, now: Lookup): Found {
  const unwatched = differences.filter(({ before, after }) => isUnwatched(before) || isUnwatched(after));
  const watched = differences.filter(({ before, after }) => !isUnwatched(before) && !isUnwatched(after));
  const plain = watched.flatMap(changeOf);
  const renamed = renamedFolders(differences);
  const sources = new Map([...renamed].flatMap(([path, [one, other]]) => (one && !other ? [[path, one.path]] : [])));
  const moved = movesWithFolders(plain, sources, was);
  pairMoves(plain, was, now);
  const changes = withDatabases([...plain, ...moved, ...movesIntoView(plain, unwatched, now)], was, now);
  const placeOf = followMoves(changes);

  const explained = new Set(changes.map(({ path }) => parentOf(path)));
  const unseen = unwatched.filter(({ path, before, after }) => {
    const { gap } = (isUnwatched(before) ? before : after) ?? {};
    if (gap === 'cache' || [...sources.values()].includes(path)) return false;
    if (gap === 'repository') {
      const place = now(parentOf(path)) ? undefined : placeOf(path);
      return !after && !(place && now(place) && !was(place));
    }
    return !before || !after || (!sameStamp(before, after) && !explained.has(path));
  });

  const loss = changes.find(({ lost, after }) => lost && !after)?.path ?? unseen.find(({ after }) => !after)?.path;
  for (const change of changes) {
    if (change.before || change.movedFrom || change.after === folderHash) continue;
    const folder = foldersAbove(change.path).find((one) => renamed.has(one) && !sources.has(one));
    const original = loss ?? renamed.get(folder ?? '')?.find(isUnwatched)?.path;
    if (original) change.onlyCopyOf = original;
  }
  const named = unseen.flatMap(({ before, after }) => (isUnwatched(before) ? before : after) ?? []);
  return { changes, uncovered: named.map(describeGap) };
}
