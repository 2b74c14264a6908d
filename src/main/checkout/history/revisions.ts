import {
  type Entry,
  folderHash,
  isWork,
  type PathChange,
  type Progress,
  type Version,
} from '../../../shared/history.ts';
import { afterOf, beforeOf, sameVersion } from './versions.ts';

/** One change to a path, or a run of them by one turn with nobody else's in between. It is the unit of undo. */
export interface Revision
  extends Pick<PathChange, 'path' | 'uncertain' | 'lost' | 'database' | 'onlyCopyOf' | 'inClosedFolder' | 'staged'> {
  /** The entries that made it. It is known by the first one and its path. None for one that is made up for a restore. */
  entries: Entry[];
  before: Version;
  after: Version;
  /** The part of it that is in place, as a version from `after` (all) to `before` (none). Only writes move it. */
  left: Version;
  /** The last entry that moved `left`. */
  movedBy?: string;
  /** For a file that was moved here: where it was, and as what. */
  origin?: { path: string; version: Version };
  /** What it did to earlier revisions, which taking it back reverses. */
  progress: Progress[];
  /**
   * The revision before it, if it leads back to where that began, as when a file is made and deleted again. The two
   * are not joined, because `left` could not tell all from none then, and a restore may go to between them.
   */
  cancels?: Revision;
}

export const isInPlace = ({ before, left, lost }: Revision) => !lost && !sameVersion(before, left);

export const isFolderRevision = ({ before, after }: Revision) =>
  [before, after].every(({ hash }) => hash === null || hash === folderHash);

export const idOf = ({ entries }: Revision) => entries[0]?.id;

/** The two ends of the run that a change would make with `last`. Absent if something has come between them. */
function runOf(last: Revision, change: PathChange): Pick<Revision, 'before' | 'after'> | undefined {
  if (last.movedBy || last.lost || last.cancels || last.after.hash !== change.before) return undefined;
  return {
    before: last.before.hash ? { ...last.before, mode: last.before.mode ?? change.beforeMode } : last.before,
    after: { hash: change.after, mode: change.after ? (change.afterMode ?? last.after.mode) : undefined },
  };
}

/** What the entries say of each change, and of how much of it later entries have taken back. */
export class Revisions {
  private readonly list: Revision[] = [];
  private readonly paths = new Map<string, Revision[]>();
  private readonly byId = new Map<string, Revision>();
  /** By the turn's message, then by path: the revision that a further change may join. */
  private readonly open = new Map<string, Map<string, Revision>>();
  private readonly databases = new Map<string, PathChange['database']>();

  constructor(readonly entries: readonly Entry[]) {
    for (const entry of entries) this.add(entry);
  }

  /** Oldest first, without those that come to nothing, such as two that cancel out while the second is wholly in place. */
  get all(): Revision[] {
    const cancelled = new Set(
      this.list.flatMap((one) => (one.cancels && sameVersion(one.left, one.after) ? [one.cancels, one] : [])),
    );
    return this.list.filter(
      (one) => !cancelled.has(one) && (one.lost || one.progress.length > 0 || !sameVersion(one.before, one.after)),
    );
  }

  /** Oldest first, also those that come to nothing. */
  at(path: string): readonly Revision[] {
    return this.paths.get(path) ?? [];
  }

  find(entry: string, path: string): Revision | undefined {
    return this.byId.get(`${entry} ${path}`);
  }

  add(entry: Entry): void {
    const { session, turn, message } = entry.source ?? {};
    const key = isWork(entry) ? `${session} ${turn} ${message}` : entry.id;
    const open = this.open.get(key) ?? new Map<string, Revision>();
    this.open.set(key, open);
    const origins = new Map(
      entry.changes.flatMap(({ movedFrom }) => (movedFrom ? [[movedFrom, open.get(movedFrom)?.origin]] : [])),
    );
    for (const change of entry.changes) {
      open.set(change.path, this.revisionFor(change, entry, open.get(change.path), key));
      for (const { entry: earlier, to } of change.progress ?? []) {
        const moved = this.find(earlier, change.path);
        if (moved) Object.assign(moved, { left: to, movedBy: entry.id });
      }
    }
    for (const { path, movedFrom } of entry.changes) {
      const [revision, source] = movedFrom ? [open.get(path), open.get(movedFrom)] : [];
      if (!revision || !source) continue;
      const wasThere = source.before.hash && !source.cancels;
      revision.origin = wasThere ? { path: source.path, version: source.before } : origins.get(source.path);
    }
  }

  private revisionFor(change: PathChange, entry: Entry, last: Revision | undefined, key: string): Revision {
    const { path, uncertain, lost, onlyCopyOf, inClosedFolder, staged, progress = [] } = change;
    // A database goes back to how it was before the first of these changes, whichever of its files that one touched.
    const databaseKey = change.database && `${key} ${change.database.path}`;
    const database = databaseKey ? (this.databases.get(databaseKey) ?? change.database) : undefined;
    if (databaseKey) this.databases.set(databaseKey, database);

    const run = last && runOf(last, change);
    const cancels = run && sameVersion(run.before, run.after) ? last : undefined;
    if (last && run && !cancels && Boolean(last.uncertain) === Boolean(uncertain)) {
      last.entries.push(entry);
      last.before = run.before;
      last.after = last.left = run.after;
      last.database ??= database;
      last.onlyCopyOf ??= onlyCopyOf;
      this.byId.set(`${entry.id} ${path}`, last);
      return last;
    }
    const after = afterOf(change);
    const revision: Revision = {
      entries: [entry],
      path,
      before: beforeOf(change),
      after,
      left: after,
      progress,
      cancels,
      uncertain,
      lost,
      database,
      onlyCopyOf,
      inClosedFolder,
      staged,
    };
    this.list.push(revision);
    if (!this.paths.get(path)?.push(revision)) this.paths.set(path, [revision]);
    this.byId.set(`${entry.id} ${path}`, revision);
    return revision;
  }
}

/** Those of each path, in order. */
export function byPath<Item extends { path: string }>(items: Item[]): Map<string, Item[]> {
  const paths = new Map<string, Item[]>();
  for (const item of items) if (!paths.get(item.path)?.push(item)) paths.set(item.path, [item]);
  return paths;
}
