import { count } from '../../../shared/format.ts';
import { abandonedAfterMs, type FileEntry, stagedName } from '../../host/files.ts';
import { sha256 } from '../../store/hash.ts';
import type { Checkout } from '../checkout.ts';
import { filesOf } from '../files/files.ts';
import { type IsIgnored, parentOf, readIgnores } from './ignores.ts';
import type { Gap, SnapshotLimits } from './versions.ts';

const repositories = ['.git', '.hg', '.svn'];
const packages = ['node_modules', '.venv'];
const caches = ['__pycache__'];

/** Moves with every commit, checkout and reset, unlike `.git` itself, which even `git status` touches. */
const reflog = '.git/logs/HEAD';

const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);

/** The folders that are not entered for their size, by path. */
export type Closed = Map<string, 'ignored' | 'crowded'>;

export function isCache(path: string): boolean {
  return caches.includes(nameOf(path));
}

export function isStaged(path: string): boolean {
  return stagedName.test(nameOf(path));
}

/** The gap of an entry that is listed but never looked into. */
export function closedGap({ path, kind }: FileEntry, closed: Closed): Gap | undefined {
  if (path === reflog || repositories.includes(nameOf(path))) {
    return { path: path === reflog ? '.git' : path, why: 'repository' };
  }
  const why = packages.includes(nameOf(path)) ? 'ignored' : closed.get(path);
  return why && kind === 'folder' ? { path: `${path}/`, why } : undefined;
}

export function isBelow(path: string, folders: Pick<Set<string>, 'has'>): boolean {
  for (let folder = parentOf(path); folder; folder = parentOf(folder)) if (folders.has(folder)) return true;
  return false;
}

/** No checkpoint of this project can be taken, and trying again would not help. */
export class Unwatchable extends Error {}

/** Tenon's own folder, if the project holds it. Undo must never put back an earlier database. */
export async function ownFolders(checkout: Checkout): Promise<string[]> {
  const { host } = checkout;
  const [home] = await host.read([{ path: host.machine.tenonHome, length: 0 }]);
  const path = home && filesOf(checkout).relative(home.realPath);
  if (path === '.') throw new Unwatchable("the project is Tenon's own folder");
  return path ? [path] : [];
}

interface Scope {
  closed: Closed;
  /** Folders that are neither entered nor listed. */
  unwatched: string[];
  previous?: FileEntry[];
}

/** Lists the project, and adds to `closed` until the list is complete: missing entries would look like deletions. */
export async function listEntries(
  { host, root }: Pick<Checkout, 'host' | 'root'>,
  scope: Scope,
  caps: SnapshotLimits,
): Promise<FileEntry[]> {
  const { closed, unwatched, previous } = scope;
  for (let tries = 0; tries < 4; tries++) {
    const skip = [
      ...repositories,
      ...packages,
      ...caches,
      ...[...closed.keys(), ...unwatched].map((path) => `/${path}`),
    ];
    const [entries, [history]] = await Promise.all([
      host.scan(root, { skip, limit: caps.entries, previous }),
      host.read([{ path: `${root}/${reflog}`, length: 0 }]),
    ]);
    if (entries.length < caps.entries) {
      if (history?.stat) entries.push({ ...history.stat, path: reflog });
      return unwatched.length > 0 ? entries.filter(({ path }) => !unwatched.includes(path)) : entries;
    }
    const known = closed.size;
    closeLargest(entries, await readIgnores(host, root, entries), closed, caps);
    if (closed.size === known) break;
  }
  throw new Unwatchable(`the project has more than ${count(caps.entries, 'file')}`);
}

/** Ignored folders go first. Of the others, the largest at the top go until half the limit is left. */
function closeLargest(entries: FileEntry[], isIgnored: IsIgnored, closed: Closed, caps: SnapshotLimits): void {
  const owners = new Map<string, { path: string; ignored: boolean; size: number }>();
  for (const { path, kind } of entries) {
    const above = owners.get(parentOf(path));
    if (above) above.size++;
    if (kind !== 'folder') continue;
    const ignored = !above?.ignored && isIgnored(path, true);
    owners.set(path, above && !ignored ? above : { path, ignored, size: 0 });
  }
  const largest = [...new Set(owners.values())].filter(({ size }) => size > 0).sort((a, b) => b.size - a.size);
  const ignored = largest.filter((owner) => owner.ignored && owner.size > caps.ignoredEntries);
  for (const { path } of ignored) closed.set(path, 'ignored');
  let left = ignored.length > 0 ? 0 : entries.length;
  for (const { path, size } of largest) {
    if (left <= caps.entries / 2) break;
    closed.set(path, 'crowded');
    left -= size;
  }
}

/** Removes the files that a crash during a write left beside their targets. */
export async function removeStagedFiles(
  { host, root }: Pick<Checkout, 'host' | 'root'>,
  staged: FileEntry[],
  now: number,
): Promise<void> {
  const paths = staged.filter(({ ctimeMs }) => now - ctimeMs > abandonedAfterMs).map(({ path }) => `${root}/${path}`);
  if (paths.length === 0) return;
  const reads = await host.read(paths.map((path) => ({ path, keepLink: true })));
  const writes = reads.flatMap(({ realPath: path, bytes }) =>
    bytes ? { path, bytes: null, expected: sha256(bytes) } : [],
  );
  await host.write(writes).catch(() => {});
}
