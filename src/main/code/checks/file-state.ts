import { createHash, randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import type { Overlay } from '../../checkout/copy/scratch-copy.ts';
import { type FileEntry, longestTickMs, sameStamp } from '../../host/files.ts';
import { isWithin } from '../../host/paths.ts';
import { sha256 } from '../../store/hash.ts';

/** The project's files at one moment: for each path, its content's hash, or its stamp if it is large. */
export type FileState = ReadonlyMap<string, string>;

/** What running the checks leaves behind is no part of a state. */
const leftovers = [
  ...['.git', '.hg', '.svn', '__pycache__', '.pytest_cache', '.mypy_cache', '.ruff_cache', '.hypothesis', '.tox'],
  ...['target', 'coverage', '.nyc_output', '.coverage', '.cache', '.next', '.turbo', '.eslintcache'],
];
const dependencies = ['node_modules', '.venv', 'venv'];
const most = { entries: 100_000, hashedFiles: 20_000, hashedBytes: 2 ** 18, batch: 500 };

const stampOf = ({ size, mtimeMs, ctimeMs }: FileEntry) => `${size} ${mtimeMs} ${ctimeMs}`;

class FileStates {
  private entries?: FileEntry[];
  private readonly hashes = new Map<string, { entry: FileEntry; hash: string }>();

  constructor(private readonly checkout: Checkout) {}

  /** The files that the last look found to have been written after a time. */
  writtenAfter(at: number): string[] {
    return (this.entries ?? []).filter(({ kind, ctimeMs }) => kind === 'file' && ctimeMs > at).map(({ path }) => path);
  }

  /** Reads only the files whose stamp has changed. */
  async now(): Promise<FileState> {
    const { host, root } = this.checkout;
    const { tenonHome } = host.machine;
    const own = isWithin(tenonHome, root) ? [`/${posix.relative(root, tenonHome)}`] : [];
    const skip = [...leftovers, ...dependencies, ...own];
    const entries = await host.scan(root, { skip, limit: most.entries, previous: this.entries });
    this.entries = entries;
    const newest = entries.reduce((latest, { ctimeMs }) => Math.max(latest, ctimeMs), 0);
    const state = new Map<string, string>();
    const unread: FileEntry[] = [];
    for (const entry of entries) {
      const { path, kind, size } = entry;
      const name = posix.basename(path);
      const known = this.hashes.get(path);
      if (kind === 'folder' ? !dependencies.includes(name) : leftovers.includes(name)) continue;
      if (kind === 'folder' || kind === 'other' || size > most.hashedBytes || entries.length > most.hashedFiles) {
        state.set(path, stampOf(entry));
      } else if (known && sameStamp(known.entry, entry)) state.set(path, known.hash);
      else unread.push(entry);
    }
    // Until the file system's clock has moved on, a second write of the same size leaves the same stamp.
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
    // Of a project that is too large to list, no two states are known to be the same.
    if (entries.length >= most.entries) state.set('', randomUUID());
    return state;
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
