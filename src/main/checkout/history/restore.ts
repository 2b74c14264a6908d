import { UsageError } from '../../../shared/errors.ts';
import {
  describeLoss,
  describeRef,
  type Entry,
  folderHash,
  type Intent,
  isChanged,
  isRef,
  isWork,
  type PathChange,
  type Progress,
  uncoveredOf,
  type Version,
} from '../../../shared/history.ts';
import { isWithin } from '../../host/paths.ts';
import type { Checkout } from '../checkout.ts';
import { isLarge } from './contents.ts';
import { canBeTakenBack, type Group, stateOf, uncoveredIn } from './groups.ts';
import { historyOf } from './history.ts';
import { asidePath, pruneMovedAside } from './moved-aside.ts';
import { filesWritten, type Plan, planTakingBack, type RestoreOptions } from './plan.ts';
import { byPath, idOf, isFolderRevision, isInPlace, type Revision, Revisions } from './revisions.ts';
import { step } from './step.ts';
import { unfinishedInGit } from './unfinished.ts';
import { afterOf, beforeOf, sameVersion } from './versions.ts';

export interface Restored extends Omit<Plan, 'writes'> {
  /** If false, nothing was written, and the user has to be asked first. */
  done: boolean;
  /** Absent if there was nothing to record. */
  entry?: Entry;
  files: string[];
  /** The refs that were put back, and where the files are that were too large to copy. */
  refsRestored: string[];
  movedAside: string[];
}

/** What to take back, and how the history will name that. */
export interface Selection {
  intent: Intent;
  revisions: Revision[];
  uncovered: string[];
  /** The key of a group that undo or redo would otherwise keep coming back to. */
  group?: string;
  /** It is a turn, or a step of one, of which nothing has been taken back yet. */
  isWhole?: boolean;
}

export interface TakeBackOptions extends RestoreOptions {
  /** Writes nothing, and lets the next undo or redo go to the group before. */
  skip?: boolean;
  /** Records first what has changed outside Tenon. */
  scan?: boolean;
}

/**
 * Takes revisions back, as a new entry, and spares all else that has happened since. Without an `answer` it writes
 * nothing if there is something to ask; with one, it leaves alone what is in doubt and not named.
 */
export function restore(checkout: Checkout, select: (known: Revisions) => Selection, options: TakeBackOptions = {}) {
  const history = historyOf(checkout);
  return history.exclusively(async (write): Promise<Restored> => {
    const known = new Revisions(history.entries());
    const { intent, revisions, group, ...selection } = select(known);
    const { writes: planned, ...plan } = await planTakingBack(checkout, known, options.skip ? [] : revisions, options);
    const mayBeAbsent = new Set(
      revisions.flatMap((one) => (isRef(one) || isFolderRevision(one) || one.inClosedFolder ? one.path : [])),
    );
    // The changes may return, with a branch or a stash, and the turn must not count as undone then.
    const isAbsent = selection.isWhole && planned.every(({ from, to, carried }) => from === to && !carried);
    const absent = isAbsent ? planned.filter(({ path }) => !mayBeAbsent.has(path)) : [];
    const writes = absent.length > 0 ? [] : planned;
    const notes = absent.map(({ path }) => `${path} (the change is not there now, as after a switch of branch)`);
    const unfinished = await unfinishedInGit(checkout, known.entries, revisions);
    const uncovered = [...new Set([...selection.uncovered, ...plan.uncovered, ...notes, ...unfinished])];
    const found = { ...plan, uncovered, files: filesWritten(writes), refsRestored: [], movedAside: [] };
    const isInDoubt = plan.uncertain.length + plan.conflicts.length > 0;
    const isStuck = writes.length === 0 && uncovered.length + plan.refs.length > 0;
    if (!options.answer && !options.skip && (isInDoubt || (isStuck && group))) return { ...found, done: false };
    if (writes.length === 0) {
      const isFinal = options.skip || (!isInDoubt && plan.uncovered.length === 0);
      const wouldComeBack = group && revisions.length + uncovered.length > 0;
      const pass =
        wouldComeBack && isFinal
          ? await write({ ...intent, title: `Passed over: ${intent.title}`, passes: group }, [])
          : undefined;
      return { ...found, done: true, entry: pass };
    }
    const entry = await write(intent, writes);
    await pruneMovedAside(checkout).catch(() => {});
    const leaving = writes.filter(({ from, to }) => isLarge(from) && from.hash !== to.hash);
    const aside = leaving.filter((one) => !isRef(one) && !writes.some(({ to }) => to.hash === one.from.hash));
    return {
      ...{ ...found, done: true, entry },
      refsRestored: entry.changes.filter((change) => isRef(change) && isChanged(change)).map(describeRef),
      movedAside: aside.map(({ path, from }) => asidePath(checkout, path, from.hash)),
    };
  }, options.scan);
}

export function selectGroup(group: Group, intent: Intent): Selection {
  const isWhole = intent.kind === 'undo' && stateOf(group).state === 'in place';
  const revisions = group.revisions.filter(canBeTakenBack);
  return { intent, revisions, uncovered: uncoveredIn(group), group: group.key, isWhole };
}

/** A revision that no entry has, whose taking back leads `from` one version `to` another, and reverses `progress`. */
function madeUp(path: string, from: Version, to: Version, progress: Progress[], like?: Partial<Revision>): Revision {
  return { ...like, entries: [], path, before: to, after: from, left: from, progress };
}

/** Pairs a file that would go with one that would come back with the same bytes, so that it is moved. */
function withMoves(revisions: Revision[]): Revision[] {
  const missing = new Map(revisions.filter(({ left }) => !left.hash).map((one) => [one.before.hash, one]));
  return revisions.map((revision) => {
    const source =
      revision.before.hash || revision.left.hash === folderHash ? undefined : missing.get(revision.left.hash);
    if (source) missing.delete(revision.left.hash);
    return source ? { ...revision, origin: { path: source.path, version: source.before } } : revision;
  });
}

/** Makes again the parts of a turn that have been taken back, by whatever entries. */
export function reapplying(turn: Group): Revision[] {
  const undone = turn.revisions.filter(({ left, after }) => !sameVersion(left, after));
  const again = undone.toReversed().map((revision) => {
    const { path, left, after } = revision;
    return madeUp(path, left, after, [{ entry: idOf(revision) ?? '', from: after, to: left }]);
  });
  return withMoves(again);
}

export function entryWithId(entries: readonly Entry[], id: string): Entry {
  const entry = entries.find((each) => each.id === id.trim().toLowerCase());
  if (!entry) throw new UsageError(`The history has no entry "${id}". "tenon history" lists them.`);
  return entry;
}

/** Takes back one entry, also one in the middle of a turn. */
export function undoEntry(checkout: Checkout, id: string, options: RestoreOptions) {
  const select = (known: Revisions): Selection => {
    const entry = entryWithId(known.entries, id);
    const earlier = new Map(entry.changes.map((change) => [change.path, beforeOf(change)]));
    const revisions = entry.changes.flatMap((change) => {
      const whole = known.find(entry.id, change.path);
      if (!whole || change.lost) return [];
      const { uncertain, database, onlyCopyOf, inClosedFolder, movedFrom: from = '' } = change;
      const version = earlier.get(from);
      const origin = version?.hash ? { path: from, version } : undefined;
      if (whole.entries.length === 1) return canBeTakenBack(whole) ? { ...whole, origin } : [];
      const [after, before] = [afterOf(change), beforeOf(change)];
      const { hash, mode, bytes } = step(whole.left, after, before, checkout.blobs, true).content;
      if (bytes) checkout.blobs.put(bytes);
      const progress = [{ entry: idOf(whole) ?? '', from: { hash, mode }, to: whole.left }];
      return madeUp(change.path, after, before, progress, { uncertain, database, onlyCopyOf, inClosedFolder, origin });
    });
    const uncovered = uncoveredOf(entry);
    if (revisions.length + uncovered.length === 0) throw new UsageError('That entry has been taken back already.');
    const kind = ['undo', 'revert', 'rewind', 'restore'].includes(entry.kind) ? 'redo' : 'undo';
    const isWhole = isWork(entry) && revisions.every(({ left, after }) => sameVersion(left, after));
    return { intent: { kind, title: `Took back: ${entry.title}` }, revisions, uncovered, isWhole };
  };
  return restore(checkout, select, options);
}

export interface Moment {
  entry: string;
  side: 'before' | 'after';
  /** A file or a folder. Without it, the whole checkout. */
  path?: string;
}

/** The changes to a file or folder, with those of the paths that cannot be restored apart from it. */
function changesWithin(only: string, changes: PathChange[]): PathChange[] {
  if (only === '.') return changes;
  const own = changes.filter((change) => !isRef(change) && isWithin(change.path, only));
  const partners = new Set(
    own.flatMap(({ path, database, movedFrom = path }) => [path, movedFrom, ...Object.keys(database?.files ?? {})]),
  );
  return changes.filter(({ path }) => partners.has(path));
}

/** Puts files as they were at one moment. All that this replaces is stored first, so later work is not asked about. */
export function restoreAsOf(
  checkout: Checkout,
  { entry: id, side, path: only = '.' }: Moment,
  options: RestoreOptions,
) {
  const select = (known: Revisions): Selection => {
    const entry = entryWithId(known.entries, id);
    const split = known.entries.indexOf(entry) + (side === 'after' ? 1 : 0);
    const [then, later] = [new Revisions(known.entries.slice(0, split)), known.entries.slice(split)];
    const isWanted = (note: string) => only === '.' || note.startsWith(`${only} (`) || note.startsWith(`${only}/`);
    const uncovered = later.flatMap((each) => each.uncovered ?? []).filter(isWanted);
    // Two revisions that cancel out, both now and at that moment, stay as they are.
    const counted = new Set([...known.all, ...then.all.map((one) => known.find(idOf(one) ?? '', one.path))]);
    const counts = (revision: Revision) => counted.has(revision) || counted.has(revision.cancels ?? revision);
    const revisions: Revision[] = [];
    for (const [path, changes] of byPath(
      changesWithin(
        only,
        later.flatMap((each) => each.changes),
      ),
    )) {
      const [first, last] = [changes[0], changes.at(-1)];
      if (first?.lost) uncovered.push(describeLoss(first));
      if (!first || !last || first.lost) continue;
      const progress = known.at(path).flatMap((revision) => {
        if (revision.lost || !counts(revision)) return [];
        const entry = idOf(revision) ?? '';
        const from = then.find(entry, path)?.left ?? revision.before;
        return sameVersion(from, revision.left) ? [] : { entry, from, to: revision.left };
      });
      // An edit leaves the mode as it is, and does not record it.
      const mode = first.before ? changes.find(({ beforeMode }) => beforeMode)?.beforeMode : undefined;
      const now = {
        hash: last.after,
        mode: changes.findLast(({ afterMode, after }) => afterMode || !after)?.afterMode,
      };
      const database = changes.find((change) => change.database)?.database;
      const like = { database, onlyCopyOf: first.onlyCopyOf, inClosedFolder: last.inClosedFolder };
      revisions.push(madeUp(path, now, { hash: first.before, mode }, progress, like));
    }
    const title = `Restored ${only === '.' ? 'all files' : only} to ${side}: ${entry.title}`;
    // A file that is the same at both moments needs no write, but the changes in between are no longer in place.
    const marks = revisions.filter((one) => !isRef(one) && !isInPlace(one) && one.progress.length > 0);
    const all = [...withMoves(revisions.filter(isInPlace)), ...marks];
    return { intent: { kind: 'restore', title }, revisions: all, uncovered };
  };
  return restore(checkout, select, { ...options, scan: true });
}
