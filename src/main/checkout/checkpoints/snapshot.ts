import { type FileEntry, longestTickMs, sameStamp } from '../../host/files.ts';
import type { Checkout } from '../checkout.ts';
import { loadState, type SnapshotState, saveState } from './cache.ts';
import { type IsIgnored, isIgnoreFile, parentOf, readIgnores } from './ignores.ts';
import { closedGap, isBelow, isCache, isStaged, listEntries, ownFolders, removeStagedFiles } from './scan.ts';
import { storeFiles } from './store-files.ts';
import {
  type Difference,
  caps as defaultCaps,
  type Gap,
  type PathVersion,
  type SnapshotLimits,
  versionAt,
} from './versions.ts';

/** The project's files as they were last seen, with their contents in the blob store. */
export class Snapshot {
  private state?: SnapshotState;
  private isIgnored?: IsIgnored;
  /** The folders that the last scan did not enter. What is found in them later is not new. */
  private unentered = new Set<string>();
  private entries?: FileEntry[];
  private unwatched?: string[];
  private unsaved = false;

  constructor(
    private readonly checkout: Checkout,
    private readonly caps: SnapshotLimits = defaultCaps,
  ) {}

  /** Folders in which a change would go unnoticed although they are not ignored. */
  get blindSpots(): Gap[] {
    const closed = [...(this.state?.closed ?? [])];
    return closed.flatMap(([path, why]) => (why === 'crowded' ? { path: `${path}/`, why } : []));
  }

  /** Scans again, and returns what differs from the last scan. Only files with a new stamp are read. */
  async advance(signal?: AbortSignal): Promise<Difference[]> {
    const { checkout, caps } = this;
    this.state ??= await loadState(checkout);
    const { versions, closed } = this.state;
    const { epoch } = checkout.blobs;
    const mayBeLost = epoch !== this.state.epoch;
    this.unwatched ??= await ownFolders(checkout);
    const entries = await listEntries(checkout, { closed, unwatched: this.unwatched, previous: this.entries }, caps);
    this.entries = entries;

    let touched: FileEntry[] = [];
    let [newest, stillThere] = [0, 0];
    for (const entry of entries) {
      const known = versions.get(entry.path);
      newest = Math.max(newest, entry.ctimeMs);
      if (known) stillThere++;
      if (!known || !sameStamp(known, entry) || known.recentSince || known.gap?.why === 'late') touched.push(entry);
      else if (mayBeLost && known.hash && !checkout.blobs.keep(known.hash)) touched.push(entry);
    }
    const present = stillThere < versions.size ? new Set(entries.map(({ path }) => path)) : undefined;
    const gone = present ? [...versions.keys()].filter((path) => !present.has(path)) : [];

    if (!this.isIgnored || [...touched.map(({ path }) => path), ...gone].some(isIgnoreFile)) {
      this.isIgnored = await readIgnores(checkout.host, checkout.root, entries);
      const doubtful = new Set(touched);
      touched = entries.filter((entry) => doubtful.has(entry) || !versions.get(entry.path)?.hash);
    }
    const next = this.classify(touched, this.isIgnored);
    await this.store([...next.values()], newest, signal);
    await removeStagedFiles(
      checkout,
      touched.filter(({ path }) => isStaged(path)),
      newest,
    );

    const differences = this.compare(next, gone);
    for (const path of gone) versions.delete(path);
    for (const [path, version] of next) versions.set(path, version);
    this.state.epoch = epoch;
    this.unsaved ||= next.size + gone.length > 0;
    this.unentered = new Set([...closed.keys()].filter((path) => versions.has(path)));
    if (differences.length > 0) this.reconsiderClosed(this.isIgnored);
    return differences;
  }

  async save(): Promise<void> {
    if (this.state && this.unsaved) await saveState(this.checkout, this.state);
    this.unsaved = false;
  }

  private get known(): Pick<SnapshotState, 'versions' | 'closed'> {
    return this.state ?? { versions: new Map(), closed: new Map() };
  }

  /** Gives a gap to each entry that will not be stored. A folder comes before its entries, which inherit its gap. */
  private classify(entries: FileEntry[], isIgnored: IsIgnored): Map<string, PathVersion> {
    const { versions, closed } = this.known;
    const next = new Map<string, PathVersion>();
    for (const entry of entries) {
      const { path, kind } = entry;
      if (kind === 'other' || isCache(path) || isStaged(path)) continue;
      const parent = parentOf(path);
      const own = (): Gap | undefined =>
        isIgnored(path, kind === 'folder')
          ? { path: kind === 'folder' ? `${path}/` : path, why: 'ignored' }
          : undefined;
      const gap = closedGap(entry, closed) ?? (next.get(parent) ?? versions.get(parent))?.gap ?? own();
      next.set(path, versionAt(entry, { gap }));
    }
    return next;
  }

  private async store(next: PathVersion[], newest: number, signal?: AbortSignal): Promise<void> {
    const { checkout, caps } = this;
    const { versions } = this.known;
    const files = next.filter(({ kind, gap }) => kind !== 'folder' && !gap);
    if (files.length === 0) return;
    let bytes = caps.projectBytes;
    for (const { hash, size } of versions.values()) if (hash) bytes -= size;

    const now = performance.now();
    const [fresh, backlog]: [PathVersion[], PathVersion[]] = [[], []];
    for (const file of files) {
      const known = versions.get(file.path);
      const same = known && sameStamp(known, file) ? known : undefined;
      // Until the file system's clock has moved on, a second write of the same size leaves the same stamp.
      const since = same?.recentSince ?? now;
      if (file.ctimeMs >= newest && now - since < longestTickMs) file.recentSince = since;
      if (known?.hash) bytes += known.size;
      (same?.gap?.why === 'late' ? backlog : fresh).push(file);
    }
    bytes -= await storeFiles(checkout, fresh, caps, { ms: caps.readingMs, bytes, signal });
    await storeFiles(checkout, backlog, caps, { ms: caps.backlogMs, bytes, signal });
  }

  private compare(next: Map<string, PathVersion>, gone: string[]): Difference[] {
    const { versions, closed } = this.known;
    const differs = ({ path, before, after }: Difference) => {
      if (!before || !after) return !isBelow(path, before ? closed : this.unentered);
      if (before.hash && after.hash) return before.hash !== after.hash || before.mode !== after.mode;
      const isBusyRepository = after.gap?.why === 'repository' && after.kind === 'folder';
      return !sameStamp(before, after) && !isBusyRepository;
    };
    return [...next.keys(), ...gone]
      .map((path) => ({ path, before: versions.get(path), after: next.get(path) }))
      .filter(differs);
  }

  /** An ignored folder is watched for as long as it is small. */
  private reconsiderClosed(isIgnored: IsIgnored): void {
    const { versions, closed } = this.known;
    for (const [path, why] of closed) {
      if (!versions.has(path) || (why === 'ignored' && !isIgnored(path, true))) closed.delete(path);
    }
    const sizes = new Map<string, number>();
    for (const { gap } of versions.values()) {
      if (gap?.why === 'ignored') sizes.set(gap.path, (sizes.get(gap.path) ?? 0) + 1);
    }
    for (const [path, size] of sizes) if (size > this.caps.ignoredEntries) closed.set(path.slice(0, -1), 'ignored');
  }
}
