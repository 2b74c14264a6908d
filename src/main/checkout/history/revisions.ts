import {
  type Entry,
  folderHash,
  isWork,
  type PathChange,
  type Progress,
  type Version,
} from '../../../shared/history.ts';
import { sameVersion } from './versions.ts';
import { afterOf, beforeOf } from './write.ts';

/** One change to a path, or a run of them by one turn with nobody else's in between. It is the unit of undo. */
export interface Revision extends Pick<PathChange, 'path' | 'uncertain' | 'lost' | 'database' | 'onlyCopyOf'> {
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
}

export const isInPlace = ({ before, left, lost }: Revision) => !lost && !sameVersion(before, left);

export const isFolderRevision = ({ before, after }: Revision) =>
  [before, after].every(({ hash }) => hash === null || hash === folderHash);

export const idOf = ({ entries }: Revision) => entries[0]?.id;

function canJoin(last: Revision, change: PathChange): boolean {
  if (last.movedBy || last.lost || last.after.hash !== change.before) return false;
  return Boolean(last.uncertain) === Boolean(change.uncertain) || last.before.hash === change.after;
}

/** What the entries say of each change, and of how much of it later entries have taken back. */
export class Revisions {
  private readonly list: Revision[] = [];
  private readonly byId = new Map<string, Revision>();
  /** By the turn's message, then by path: the revision that a further change may join. */
  private readonly open = new Map<string, Map<string, Revision>>();
  private readonly databases = new Map<string, PathChange['database']>();

  constructor(readonly entries: readonly Entry[]) {
    for (const entry of entries) this.add(entry);
  }

  /** Oldest first, without those that come to nothing, as for a file that was made and deleted again. */
  get all(): Revision[] {
    return this.list.filter(
      ({ before, after, lost, progress }) => lost || progress.length > 0 || !sameVersion(before, after),
    );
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
      revision.origin = source.before.hash ? { path: source.path, version: source.before } : origins.get(source.path);
    }
  }

  private revisionFor(change: PathChange, entry: Entry, last: Revision | undefined, key: string): Revision {
    const { path, uncertain, lost, onlyCopyOf, progress = [] } = change;
    // A database goes back to how it was before the first of these changes, whichever of its files that one touched.
    const databaseKey = change.database && `${key} ${change.database.path}`;
    const database = databaseKey ? (this.databases.get(databaseKey) ?? change.database) : undefined;
    if (databaseKey) this.databases.set(databaseKey, database);

    if (last && canJoin(last, change)) {
      last.entries.push(entry);
      if (last.before.hash) last.before = { ...last.before, mode: last.before.mode ?? change.beforeMode };
      last.after = last.left = {
        hash: change.after,
        mode: change.after ? (change.afterMode ?? last.after.mode) : undefined,
      };
      last.database ??= database;
      last.onlyCopyOf ??= onlyCopyOf;
      this.byId.set(`${entry.id} ${path}`, last);
      return last;
    }
    const after = afterOf(change);
    const revision = { entries: [entry], path, before: beforeOf(change), after, left: after, progress };
    const whole = { ...revision, uncertain, lost, database, onlyCopyOf };
    this.list.push(whole);
    this.byId.set(`${entry.id} ${path}`, whole);
    return whole;
  }
}

/** Those of each path, in order. */
export function byPath<Item extends { path: string }>(items: Item[]): Map<string, Item[]> {
  const paths = new Map<string, Item[]>();
  for (const item of items) if (!paths.get(item.path)?.push(item)) paths.set(item.path, [item]);
  return paths;
}
