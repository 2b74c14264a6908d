import { type FileEntry, sameStamp } from '../../host/files.ts';
import type { Checkout } from '../checkout.ts';
import { filesOf } from '../files/files.ts';
import { listTracked } from '../git/tracked.ts';
import { findHandWritten, mayHoldHandWritten } from './hand-written.ts';
import { Ignores, isIgnoreFile } from './ignores.ts';
import { isBelow } from './paths.ts';
import { RepositoryStamps } from './refs.ts';
import {
  type Closed,
  type ClosedGap,
  closedGap,
  closeIgnored,
  closeMarked,
  isBuildFile,
  isHidden,
  isInRepository,
  listEntries,
  ownFolders,
} from './scan.ts';
import type { PathVersion, SnapshotLimits } from './versions.ts';

/** What a snapshot leaves out, and what it watches in spite of that. */
export interface ScopeState {
  closed: [path: string, why: ClosedGap][];
  /** Files that git tracks among caches and in closed folders, as of an index of this size. */
  tracked: string[];
  indexSize?: number;
  /** The fingerprint of the ignore rules. */
  rules?: string;
  /** Files that a running command names. */
  named: string[];
}

/** Decides which folders of build output are searched for hand-written files, and what a change to one means. */
export interface Occasion {
  /** A command has just ended, so what is new in them is its output. */
  isAfterCommand?: boolean;
  /** A command has been editing files, so a hand-written one that has changed was not just built again. */
  isAfterEdits?: boolean;
  /** Whether the command that is about to run removes files from this folder. */
  empties?(folder: string): boolean;
}

export interface Listing {
  scope: ScopeState;
  /** The entries that are new or may have changed. */
  touched: FileEntry[];
  gone: string[];
  /** Those of `touched` that were just found among build output. */
  handWritten: Set<string>;
  /** Folders that this scan has closed. What was known of their files is forgotten, and is no deletion. */
  dropped: Set<string>;
  /** Whether the last scan would have seen this path. */
  wasWatched(path: string): boolean;
  /** The latest change to any entry, by the file system's clock. */
  newest: number;
  /** Absent if nothing was touched. */
  ignores?: Ignores;
  refsStamp?: string;
}

type Versions = ReadonlyMap<string, PathVersion>;

type Seen = Pick<Listing, 'touched' | 'gone' | 'newest'> & { entries: FileEntry[] };

function compare(entries: FileEntry[], versions: Versions): Seen {
  const touched: FileEntry[] = [];
  let [newest, stillThere] = [0, 0];
  for (const entry of entries) {
    const known = versions.get(entry.path);
    newest = Math.max(newest, entry.ctimeMs);
    if (known) stillThere++;
    if (!known || !sameStamp(known, entry) || known.recentSince || known.gap === 'late') touched.push(entry);
  }
  const present = stillThere < versions.size ? new Set(entries.map(({ path }) => path)) : undefined;
  return { entries, touched, newest, gone: present ? [...versions.keys()].filter((path) => !present.has(path)) : [] };
}

/** Lists what a snapshot watches: all but caches and folders that are too large, and single files inside those. */
export class Lister {
  private previous?: FileEntry[];
  private ignores?: Ignores;
  private own?: string[];
  /** Known files that a scan does not reach. */
  private hidden = new Set<string>();
  private readonly stamps: RepositoryStamps;

  constructor(
    private readonly checkout: Checkout,
    private readonly caps: SnapshotLimits,
  ) {
    this.stamps = new RepositoryStamps(checkout);
  }

  /** Starts again from a snapshot that another process has stored. */
  forget(): void {
    this.ignores = undefined;
    this.hidden = new Set();
  }

  notice(files: { path: string }[], scope: ScopeState): void {
    const closed: Closed = new Map(scope.closed);
    for (const { path } of files) if (isHidden(path, closed)) this.hidden.add(path);
  }

  async list(old: ScopeState, versions: Versions, wanted: string[], occasion: Occasion): Promise<Listing> {
    const stamping = this.stamps.read(versions.has('.git'));
    stamping.catch(() => {});
    this.own ??= await ownFolders(this.checkout);
    const own = new Set(this.own);
    const before: Closed = new Map(old.closed);
    const closed: Closed = new Map([...before, ...this.own.map((path) => [path, 'cache'] as const)]);
    const named = wanted.filter((path) => !isInRepository(path) && !isBelow(path, own));
    const look = (tracked: string[]) => this.look(closed, [...tracked, ...named], versions);

    let [seen, stamps] = await Promise.all([look(old.tracked), stamping]);
    if (!stamps && seen.touched.some(({ path }) => path === '.git')) stamps = await this.stamps.read(true);
    const rules = (await this.rulesFor(seen))?.fingerprint ?? old.rules;
    const hasNewRules = rules !== old.rules;
    for (let all = hasNewRules; this.reconsider(closed, seen, all); all = true) seen = await look(old.tracked);

    const dropped = new Set([...closed.keys()].filter((path) => !before.has(path)));
    const isStale = hasNewRules || dropped.size > 0 || stamps?.indexSize !== old.indexSize;
    const tracked = !isStale ? old.tracked : stamps ? await this.trackedButLeftOut(seen.entries, closed) : [];
    if (tracked.join() !== old.tracked.join()) seen = await look(tracked);

    const isOutput = (version?: PathVersion) => version?.gap === 'cache' || version?.handWritten;
    if (isStale || named.some((path) => isOutput(versions.get(path)))) {
      const touched = new Set(seen.touched);
      const mayChangeKind = (entry: FileEntry) => {
        const { gap, ignored = false } = versions.get(entry.path) ?? {};
        return (
          isOutput(versions.get(entry.path)) ||
          gap === 'ignored' ||
          closed.has(entry.path) ||
          (hasNewRules && ignored !== this.ignores?.has(entry))
        );
      };
      seen.touched = seen.entries.filter((entry) => touched.has(entry) || mayChangeKind(entry));
    }
    const found = occasion.isAfterCommand ? [] : await this.search(closed, dropped, seen, versions, occasion);
    seen.touched.push(...found);
    for (const path of seen.gone) this.hidden.delete(path);
    const watchedSingly = new Set([...old.tracked, ...old.named]);
    return {
      ...seen,
      scope: { closed: [...closed], tracked, indexSize: stamps?.indexSize, rules, named },
      dropped,
      handWritten: new Set(found.map(({ path }) => path)),
      wasWatched: (path) => watchedSingly.has(path) || !isHidden(path, before),
      ignores: seen.touched.length > 0 ? await this.rules(seen.entries) : undefined,
      refsStamp: stamps?.refs,
    };
  }

  private async look(closed: Closed, single: string[], versions: Versions): Promise<Seen> {
    const readSingly = () => {
      const paths = [...new Set([...this.hidden, ...single])].filter((path) => isHidden(path, closed));
      return filesOf(this.checkout).inPlace(paths, 0);
    };
    const { size } = closed;
    const [scanned, early] = await Promise.all([
      listEntries(this.checkout, closed, this.previous, this.caps),
      readSingly(),
    ]);
    this.previous = scanned;
    const reads = closed.size === size ? early : await readSingly();
    const extra = reads.flatMap(({ path, stat }) => (stat && stat.kind !== 'folder' ? { ...stat, path } : []));
    return compare(extra.length > 0 ? scanned.concat(extra) : scanned, versions);
  }

  /** Finds the hand-written files that are not watched yet, in folders that the user has changed or that are about to go. */
  private async search(closed: Closed, dropped: Set<string>, seen: Seen, versions: Versions, { empties }: Occasion) {
    const folders = new Set(
      [...closed].flatMap(([path, why]) => (why === 'cache' && mayHoldHandWritten(path) ? path : [])),
    );
    for (const path of this.own ?? []) folders.delete(path);
    if (folders.size === 0) return [];
    const isOutput = ({ path, kind }: FileEntry) => kind === 'folder' && folders.has(path);
    const isChanged = (entry: FileEntry) => {
      const known = versions.get(entry.path);
      return !known || !sameStamp(known, entry) || dropped.has(entry.path);
    };
    const emptied = new Set([...folders].filter((path) => empties?.(path)));
    const atRisk = emptied.size > 0 ? seen.entries.filter((entry) => isOutput(entry) && emptied.has(entry.path)) : [];
    const changed = seen.touched.filter((entry) => isOutput(entry) && isChanged(entry) && !emptied.has(entry.path));
    if (atRisk.length + changed.length === 0) return [];

    const listed = new Set(seen.entries.map(({ path }) => path));
    const { handWritten, handWrittenAtRisk } = this.caps;
    const files = handWritten.files - seen.entries.filter(({ path }) => versions.get(path)?.handWritten).length;
    const found = await Promise.all([
      findHandWritten(this.checkout, atRisk, listed, handWrittenAtRisk),
      findHandWritten(this.checkout, changed, listed, { ...handWritten, files }),
    ]);
    return found.flat();
  }

  private async rules(entries: FileEntry[]): Promise<Ignores> {
    this.ignores ??= await Ignores.read(this.checkout.host, this.checkout.root, entries);
    return this.ignores;
  }

  /** The rules are read only when something has changed. */
  private async rulesFor({ entries, touched, gone }: Seen): Promise<Ignores | undefined> {
    if (gone.some(isIgnoreFile) || touched.some(({ path }) => isIgnoreFile(path))) this.ignores = undefined;
    return touched.length + gone.length > 0 ? this.rules(entries) : undefined;
  }

  /** Opens the folders that are gone or no longer ignored, closes others, and says whether it did either. */
  private reconsider(closed: Closed, { entries, touched, gone }: Seen, all: boolean): boolean {
    const { ignores } = this;
    if (!ignores) return false;
    const opened = [...closed].filter(([path, why]) => {
      if (why !== 'cache' && gone.includes(path)) return true;
      if (why === 'crowded' || why === 'marked') return false;
      return !this.own?.includes(path) && ignores.ignoredFolderOf(path) === undefined;
    });
    for (const [path] of opened) closed.delete(path);
    const { size } = closed;
    const folders = (all ? entries : touched).filter(({ kind }) => kind === 'folder');
    closeMarked(all ? entries : touched, ignores, closed);
    closeIgnored(folders, entries, ignores, closed, this.caps);
    return opened.length > 0 || closed.size > size;
  }

  private async trackedButLeftOut(entries: FileEntry[], closed: Closed): Promise<string[]> {
    const isOutput = (entry: FileEntry) =>
      isBuildFile(entry.path) || (closedGap(entry, closed) ?? 'repository') !== 'repository';
    if (!entries.some(isOutput)) return [];
    const all = await listTracked(this.checkout, '.');
    const crowded = new Set([...closed].flatMap(([path, why]) => (why === 'crowded' ? path : [])));
    return all.filter((path) => (isBuildFile(path) || isHidden(path, closed)) && !isBelow(path, crowded));
  }
}
