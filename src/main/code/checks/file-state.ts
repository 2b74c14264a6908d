import { createHash, randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import type { Overlay } from '../../checkout/copy/scratch-copy.ts';
import type { PathVersion } from '../../checkout/history/versions.ts';
import { type FileEntry, longestTickMs, sameStamp } from '../../host/files.ts';
import { sha256 } from '../../store/hash.ts';

/** The project's files at one moment: for each path, its content's hash, or its stamp if it was not read. */
export type FileState = ReadonlyMap<string, string>;

/** Of the folders that the history does not enter, these hold what tests may load. The others are left over from runs. */
const buildOutput = /^(dist|[_.]?build|out|\.output|vendor)$/;
const dependencies = ['node_modules', '.venv', 'venv'];
const leftoverFile = /(^|\/)\.(coverage|eslintcache)$/;
const most = { entries: 100_000, hashedFiles: 20_000, hashedBytes: 2 ** 18, batch: 500 };

const stampOf = ({ size, mtimeMs, ctimeMs }: FileEntry) => `${size} ${mtimeMs} ${ctimeMs}`;

/** The history knows the files' hashes. Only the folders that it leaves out are read here. */
class FileStates {
  private entries: FileEntry[] = [];
  private listings = new Map<string, FileEntry[]>();
  private readonly hashes = new Map<string, { entry: FileEntry; hash: string }>();
  /** The history may read a file later. It keeps its stamp until it changes, or it would seem to have been saved. */
  private readonly stamps = new Map<string, string>();

  constructor(private readonly checkout: Checkout) {}

  /** The files that the last look found to have been written after a time. */
  writtenAfter(at: number): string[] {
    return this.entries.filter(({ kind, ctimeMs }) => kind === 'file' && ctimeMs > at).map(({ path }) => path);
  }

  now(signal?: AbortSignal): Promise<FileState> {
    return this.look(true, signal);
  }

  /** For just after a command, at whose end the history has looked at every file. */
  afterCommand(): Promise<FileState> {
    return this.look(false);
  }

  private async look(scan: boolean, signal?: AbortSignal): Promise<FileState> {
    const history = (await import('../../checkout/history/history.ts')).historyOf(this.checkout);
    const versions = await history.versions({ scan, signal }).catch(() => void signal?.throwIfAborted());
    const state = new Map<string, string>();
    const closed: string[] = [];
    for (const version of versions ?? []) {
      const { path, kind, gap } = version;
      if (kind !== 'folder') {
        if (gap !== 'cache' && gap !== 'repository' && !leftoverFile.test(path)) state.set(path, this.nameOf(version));
      } else if (dependencies.includes(posix.basename(path))) state.set(path, stampOf(version));
      else if (gap === 'ignored' || gap === 'crowded' || (gap && buildOutput.test(posix.basename(path))))
        closed.push(path);
    }
    const inside = await this.list(closed);
    await this.addHashes(inside, state);
    this.entries = [...(versions ?? []), ...inside];
    // Of a project that cannot be listed whole, no two states are known to be the same.
    if (!versions || inside.length >= most.entries) state.set('', randomUUID());
    return state;
  }

  private nameOf(version: PathVersion): string {
    const { path, gap, hash } = version;
    if (gap) this.stamps.set(path, stampOf(version));
    const stamp = this.stamps.get(path);
    return stamp && stamp === stampOf(version) ? stamp : hash;
  }

  private async list(folders: string[]): Promise<FileEntry[]> {
    const { host, root } = this.checkout;
    const skip = [...dependencies, '.git', '__pycache__'];
    const listings = folders.map(async (folder) => {
      const previous = this.listings.get(folder);
      return [folder, await host.scan(`${root}/${folder}`, { skip, limit: most.entries, previous })] as const;
    });
    this.listings = new Map(await Promise.all(listings));
    return [...this.listings].flatMap(([folder, entries]) =>
      entries.map((entry) => ({ ...entry, path: `${folder}/${entry.path}` })),
    );
  }

  /** Reads only the files whose stamp has changed. */
  private async addHashes(entries: FileEntry[], state: Map<string, string>): Promise<void> {
    const { host, root } = this.checkout;
    const unread: FileEntry[] = [];
    for (const entry of entries) {
      const { path, kind, size } = entry;
      const known = this.hashes.get(path);
      if (kind === 'folder' || state.has(path)) continue;
      if (kind === 'other' || size > most.hashedBytes || entries.length > most.hashedFiles) {
        state.set(path, stampOf(entry));
      } else if (known && sameStamp(known.entry, entry)) state.set(path, known.hash);
      else unread.push(entry);
    }
    // Until the file system's clock has moved on, a second write of the same size leaves the same stamp.
    const newest = entries.reduce((latest, { ctimeMs }) => Math.max(latest, ctimeMs), 0);
    const mayChangeUnseen = ({ ctimeMs }: FileEntry) =>
      ctimeMs === newest && (host.remote || Date.now() - ctimeMs < longestTickMs);
    for (let start = 0; start < unread.length; start += most.batch) {
      const batch = unread.slice(start, start + most.batch);
      const reads = await host.read(batch.map(({ path }) => ({ path: `${root}/${path}`, keepLink: true })));
      for (const [index, entry] of batch.entries()) {
        const bytes = reads[index]?.bytes;
        const hash = bytes ? sha256(bytes) : stampOf(entry);
        state.set(entry.path, hash);
        if (!mayChangeUnseen(entry)) this.hashes.set(entry.path, { entry, hash });
      }
    }
  }
}

export const fileStatesOf = perCheckout((checkout) => new FileStates(checkout));

/** One name for all that is in a state, or for what it would be with an overlay. */
export function stateKey(state: FileState, overlay: Overlay = new Map()): string {
  const files = new Map(state);
  for (const [path, { bytes }] of overlay) {
    if (bytes) files.set(path, sha256(bytes));
    else files.delete(path);
  }
  const lines = [...files].map(([path, version]) => `${path}\0${version}`).sort();
  return createHash('sha256').update(lines.join('\n')).digest('hex').slice(0, 24);
}

export function differingPaths(one: FileState, other: FileState): string[] {
  return [...new Set([...one.keys(), ...other.keys()])].filter((path) => one.get(path) !== other.get(path));
}
