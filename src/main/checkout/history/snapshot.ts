import { folderHash, isRef, type PathChange } from '../../../shared/history.ts';
import { limits } from '../../../shared/limits.ts';
import { pace } from '../../concurrency/timing.ts';
import { type FileEntry, longestTickMs, sameStamp } from '../../host/files.ts';
import type { SnapshotTable } from '../../store/history-tables.ts';
import type { Checkout } from '../checkout.ts';
import { describeDifferences, type Found } from './differences.ts';
import { Lister, type Listing, type Occasion, type ScopeState } from './listing.ts';
import { isBelow } from './paths.ts';
import { type Refs, readRefs, refChanges } from './refs.ts';
import {
  abandonedStagedFiles,
  closedGap,
  isBuildFile,
  isCacheFile,
  isHidden,
  isStaged,
  removeStagedFiles,
} from './scan.ts';
import { storeFiles } from './store-files.ts';
import {
  caps as defaultCaps,
  kindOf,
  type PathVersion,
  type SnapshotLimits,
  sameVersion,
  versionAt,
} from './versions.ts';

export interface SnapshotState extends ScopeState {
  /** Until the first scan, only the files that Tenon has written are known. */
  complete?: boolean;
  refs?: Refs;
  refsStamp?: string;
}

export type Table = Pick<
  SnapshotTable<SnapshotState, PathVersion, never>,
  'generation' | 'state' | 'rows' | 'row' | 'save' | 'touch'
>;

export interface Scan extends Found {
  /** The files that a first scan has found. Nothing is known of their past. */
  discovered: PathVersion[];
  /** Makes this scan the one that the next is compared with. Call it in the transaction that records the changes. */
  commit(): void;
}

/** So many rows are loaded or saved in a few milliseconds. */
const pageRows = 1000;

interface Loaded {
  generation?: string;
  state: SnapshotState;
  versions: Map<string, PathVersion>;
}

const blank: SnapshotState = { closed: [], tracked: [], named: [] };

/**
 * The checkout's files as the history last saw them, with their contents in the blob store. It is stored, so that
 * every process compares with the same one, also after a kill. Use it only under the history's lock.
 */
export class Snapshot {
  private loaded?: Loaded;
  private readonly lister: Lister;

  constructor(
    private readonly checkout: Checkout,
    private readonly table: Table,
    private readonly caps: SnapshotLimits = defaultCaps,
  ) {
    this.lister = new Lister(checkout, caps);
  }

  get versions(): ReadonlyMap<string, PathVersion> {
    return this.load().versions;
  }

  get isComplete(): boolean {
    return this.table.state()?.complete === true;
  }

  /** Finds what differs from the last scan. Only files with a new stamp are read. `named` are watched wherever they are. */
  async scan(named: string[] = [], signal?: AbortSignal, occasion: Occasion = {}): Promise<Scan> {
    const yieldIfDue = pace();
    for (const _ of this.loading()) await yieldIfDue();
    const known = this.load();
    const { state: old, versions } = known;
    const listing = await this.lister.list(old, versions, named, occasion);
    await yieldIfDue();
    const next = await this.classify(listing, versions);
    const [refs] = await Promise.all([
      this.refsAt(listing.refsStamp, old),
      this.store([...next.values()], listing, signal),
      removeStagedFiles(this.checkout, abandonedStagedFiles(listing.touched, listing.newest)),
    ]);
    signal?.throwIfAborted();
    const state = { ...listing.scope, complete: true, refs, refsStamp: listing.refsStamp };

    const gone = new Set(listing.gone);
    const isNews = (path: string) =>
      next.get(path)?.handWritten
        ? occasion.isAfterEdits && versions.has(path)
        : versions.has(path) || (old.complete && listing.wasWatched(path));
    const paths = [
      ...[...next.keys()].filter(isNews),
      ...listing.gone.filter((path) => !isBelow(path, listing.dropped)),
    ];
    const found = describeDifferences(
      paths.map((path) => ({ path, before: versions.get(path), after: next.get(path) })),
      (path) => versions.get(path),
      (path) => (gone.has(path) ? undefined : (next.get(path) ?? versions.get(path))),
    );
    const commit = () => {
      this.expectGeneration(known);
      if (next.size + gone.size === 0 && JSON.stringify(state) === JSON.stringify(old)) return;
      this.save(state, [...next.values()], listing.gone);
    };
    const isUnknown = ({ path, kind, gap, handWritten }: PathVersion) =>
      kind !== 'folder' && !gap && !handWritten && !versions.has(path);
    const discovered = old.complete ? [] : [...next.values()].filter(isUnknown);
    const changes = [...found.changes, ...refChanges(old.refs, refs, this.checkout.worktree?.id)];
    // What a first scan discovers is part of no entry, so it need not wait for the commit. The newest files do wait:
    // if this scan is cut off, the next must still find those that have changed since the history began.
    const early =
      discovered.length > pageRows ? discovered.toSorted((a, b) => a.mtimeMs - b.mtimeMs).slice(0, -pageRows) : [];
    const closed = new Map(state.closed);
    while (early.length > 0 && !signal?.aborted) {
      await yieldIfDue();
      const rows = early.splice(-pageRows).filter(({ path }) => !isHidden(path, closed));
      this.checkout.blobs.together(() => {
        this.expectGeneration(known);
        this.save(old, rows, []);
      });
      known.generation = this.table.generation;
      for (const { path } of rows) next.delete(path);
    }
    await yieldIfDue();
    return { ...found, changes, discovered, commit };
  }

  /** What must have happened since the last scan, for these writes to start from their `before`. */
  changesBefore(writes: PathChange[]): PathChange[] {
    const state = this.table.state();
    const closed = new Map(state?.closed);
    return writes.flatMap(({ path, before, beforeMode }) => {
      if (isRef({ path })) return [];
      const known = this.table.row(path);
      const isWatched = known ? !known.gap : state?.complete && !isHidden(path, closed);
      const isAsKnown = sameVersion(
        { hash: known?.hash ?? null, mode: known?.mode },
        { hash: before, mode: beforeMode },
      );
      if (!isWatched || isAsKnown) return [];
      const modes = {
        beforeMode: known?.mode || undefined,
        afterMode: before ? (beforeMode ?? known?.mode) || undefined : undefined,
      };
      return { path, before: known?.hash ?? null, after: before, ...modes, ignored: known?.ignored };
    });
  }

  /** Takes in changes that have an entry, so that no scan gives them to another. */
  assume(changes: PathChange[]): void {
    const state = this.table.state() ?? blank;
    const [rows, gone]: [PathVersion[], string[]] = [[], []];
    const closed = new Map(state.closed);
    for (const { path, after, afterMode, ignored, movedFrom, inClosedFolder } of changes) {
      if (isRef({ path })) {
        if (after && state.refs) state.refs[path] = after;
        else delete state.refs?.[path];
        continue;
      }
      const known = this.table.row(path);
      const kind = kindOf({ hash: after, mode: afterMode });
      const isGenerated = ignored || (inClosedFolder && movedFrom);
      if (!kind || !after) gone.push(path);
      // A file in a folder that is not entered is watched singly from now on, unless a tool generated it.
      else if (!isHidden(path, closed) || (kind !== 'folder' && (known || !isGenerated))) {
        const mode = afterMode ?? (known?.kind === kind ? known.mode : 0);
        const gap = kind === 'folder' || this.checkout.blobs.keep(after) ? undefined : 'huge';
        const entry = { path, kind, size: 0, mtimeMs: 0, ctimeMs: 0, mode };
        const handWritten = (inClosedFolder && isHidden(path, closed)) || undefined;
        rows.push(versionAt(entry, { ignored, ...known, hash: after, gap, handWritten }));
      }
    }
    this.save(state, rows, gone);
  }

  private expectGeneration({ generation }: Loaded): void {
    if (this.table.generation !== generation) throw new Error('The checkpoint store was replaced meanwhile.');
  }

  private load(): Loaded {
    const steps = this.loading();
    for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
  }

  /** Brings the copy in memory up to date, a page at each step. */
  private *loading(): Generator<void, Loaded> {
    const { generation } = this.table;
    if (this.loaded && this.loaded.generation === generation) return this.loaded;
    const loaded: Loaded = { generation, state: this.table.state() ?? blank, versions: new Map() };
    this.lister.forget();
    for (let after: string | undefined = ''; after !== undefined; yield) {
      const rows: PathVersion[] = this.table.rows(after, pageRows);
      for (const row of rows) loaded.versions.set(row.path, versionAt(row, row));
      this.lister.notice(rows, loaded.state);
      after = rows[pageRows - 1]?.path;
    }
    this.table.touch();
    this.loaded = loaded;
    return loaded;
  }

  /** If the transaction fails, the generations differ, and so the copy in memory is loaded again. */
  private save(state: SnapshotState, rows: PathVersion[], gone: string[]): void {
    const loaded = this.loaded?.generation === this.table.generation ? this.loaded : undefined;
    const stored = rows.map((row) => (row.recentSince ? { ...row, ctimeMs: 0, recentSince: undefined } : row));
    const generation = this.table.save(state, stored, gone);
    if (!loaded) return;
    for (const path of gone) loaded.versions.delete(path);
    for (const row of rows) loaded.versions.set(row.path, row);
    this.lister.notice(rows, state);
    this.loaded = { generation, state, versions: loaded.versions };
  }

  /** Git is started only when a ref's file has changed. If it cannot tell, no refs are known. */
  private async refsAt(stamp: string | undefined, old: SnapshotState): Promise<Refs | undefined> {
    if (stamp === old.refsStamp) return old.refs;
    return stamp === undefined ? undefined : readRefs(this.checkout).catch(() => undefined);
  }

  /** Gives a gap to each entry that will not be stored. */
  private async classify(listing: Listing, versions: Map<string, PathVersion>): Promise<Map<string, PathVersion>> {
    const yieldIfDue = pace();
    const { touched, scope, ignores } = listing;
    const closed = new Map(scope.closed);
    const wanted = new Set([...scope.tracked, ...scope.named]);
    const next = new Map<string, PathVersion>();
    for (const entry of touched) {
      const { path, kind } = entry;
      if (isStaged(path)) continue;
      if (next.size % 256 === 255) await yieldIfDue();
      const ignored = ignores?.has(entry) || undefined;
      const isKept = wanted.has(path) || (versions.has(path) && versions.get(path)?.gap !== 'cache');
      const isMade = ignored ? isBuildFile(path) : isCacheFile(path);
      const isOutput = kind === 'other' || (kind === 'file' && isMade && !isKept);
      const gap = closedGap(entry, closed) ?? (isOutput ? 'cache' : undefined);
      const isFound = listing.handWritten.has(path) || versions.get(path)?.handWritten;
      const handWritten = (isFound && !wanted.has(path) && isHidden(path, closed)) || undefined;
      next.set(path, versionAt(entry, { hash: kind === 'folder' ? folderHash : '', gap, ignored, handWritten }));
    }
    return next;
  }

  private async store(next: PathVersion[], { newest, touched }: Listing, signal?: AbortSignal): Promise<void> {
    const { checkout, caps } = this;
    const yieldIfDue = pace();
    const versions = this.loaded?.versions ?? new Map<string, PathVersion>();
    const files = next.filter(({ kind, gap }) => kind !== 'folder' && !gap);
    if (files.length === 0) return;
    const isStored = (version?: PathVersion): version is PathVersion => version?.kind === 'file' && !version.gap;
    // The file tools take larger files than a scan, and what they have stored stays covered.
    const largest = ({ path }: FileEntry) => {
      const known = versions.get(path);
      const wasWritten = isStored(known) && (known.mtimeMs === 0 || known.size > caps.fileBytes);
      return wasWritten ? limits.editableFileBytes : caps.fileBytes;
    };
    const budget = { ms: caps.readingMs, bytes: caps.projectBytes, ignoredBytes: caps.ignoredBytes, largest, signal };
    const spend = (version: PathVersion | undefined, sign: number) => {
      if (!isStored(version)) return;
      budget.bytes -= sign * version.size;
      if (version.ignored) budget.ignoredBytes -= sign * version.size;
    };
    for (const version of versions.values()) spend(version, 1);

    const now = performance.now();
    const [fresh, backlog]: [PathVersion[], PathVersion[]] = [[], []];
    for (const file of files) {
      const known = versions.get(file.path);
      const same = known && sameStamp(known, file) ? known : undefined;
      // Until the file system's clock has moved on, a second write of the same size leaves the same stamp.
      const since = same?.recentSince ?? now;
      if (file.ctimeMs >= newest && now - since < longestTickMs) file.recentSince = since;
      spend(known, -1);
      (same?.gap === 'late' ? backlog : fresh).push(file);
    }
    const brought = new Map(touched.filter(({ bytes }) => bytes).map((entry) => [entry.path, entry]));
    await yieldIfDue();
    await storeFiles(checkout, fresh, budget, brought);
    await storeFiles(checkout, backlog, { ...budget, ms: caps.backlogMs });
    // It may well be build output, which causes no warning.
    for (const file of files) if (file.handWritten && file.gap) file.gap = 'cache';
  }
}
