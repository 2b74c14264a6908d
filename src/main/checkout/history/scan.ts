import { count } from '../../../shared/format.ts';
import { abandonedAfterMs, type FileEntry, stagedName } from '../../host/files.ts';
import { sha256 } from '../../store/hash.ts';
import type { Checkout } from '../checkout.ts';
import { filesOf } from '../files/files.ts';
import { Ignores } from './ignores.ts';
import { foldersAbove, nameOf, parentOf } from './paths.ts';
import type { Gap, SnapshotLimits } from './versions.ts';

const repositories = new Set(['.git', '.hg', '.svn']);

/** Only tools write to folders of these names, so they are never entered. */
const caches = new Set([
  ...['node_modules', 'bower_components', '.pnpm-store', '.venv', '__pycache__', '.pytest_cache', '.mypy_cache'],
  ...['.ruff_cache', '.hypothesis', '.tox', '.nox', '.gradle', '.next', '.nuxt', '.svelte-kit', '.turbo'],
  ...['.parcel-cache', '.nyc_output', '.dart_tool', '.terraform', '.zig-cache', '.ipynb_checkpoints'],
  ...['.angular', '.astro', '.docusaurus', '.stack-work', 'dist-newstyle', 'htmlcov'],
]);

export const neverEntered = [...repositories, ...caches];

/** These count as build output only where git ignores them. */
const buildFolder =
  /^(dist|build|_build|\.build|target|out|\.output|obj|coverage|_site|storybook-static|zig-out|\.?cache|venv|vendor|Pods|DerivedData|test-results|playwright-report|cmake-build-.*|.*\.egg-info)$/;
const buildFile = /\.(o|obj|class|log)$/;

/** Only tools write these, so they are left out also where git does not ignore them. */
const cacheFile = /\.(py[co]|tsbuildinfo)$|(^|\/)\.(eslintcache|coverage|DS_Store|[^/]+\.sw[op])$/;

/** `marked` is a cache that says so itself, whatever the ignore rules are. */
export type ClosedGap = Extract<Gap, 'cache' | 'ignored' | 'crowded'> | 'marked';

/** The folders that are not entered although their names do not say so, by path. */
export type Closed = Map<string, ClosedGap>;

export const isStaged = (path: string) => stagedName.test(nameOf(path));

export const isBuildFolder = (path: string) => caches.has(nameOf(path)) || buildFolder.test(nameOf(path));

export const isCacheFile = (path: string) => cacheFile.test(path);

export const isBuildFile = (path: string) => buildFile.test(path) || isCacheFile(path);

/** The gap of an entry that is listed but never looked into. */
export function closedGap({ path, kind }: Pick<FileEntry, 'path' | 'kind'>, closed: Closed): Gap | undefined {
  if (repositories.has(nameOf(path))) return 'repository';
  if (kind !== 'folder') return undefined;
  const why = closed.get(path);
  return caches.has(nameOf(path)) || why === 'marked' ? 'cache' : why;
}

/** Whether a scan misses this path, because a folder above it is not entered. */
export function isHidden(path: string, closed: Closed): boolean {
  return foldersAbove(path).some((folder) => closedGap({ path: folder, kind: 'folder' }, closed));
}

export const isInRepository = (path: string) => path.split('/').some((name) => repositories.has(name));

/** Tenon's own folder, if the project holds it. Undo must never put back an earlier database. */
export async function ownFolders(checkout: Checkout): Promise<string[]> {
  const { host } = checkout;
  const [home] = await host.read([{ path: host.machine.tenonHome, length: 0 }]);
  const path = home && filesOf(checkout).relative(home.realPath);
  if (path === '.') throw new Error("The project is Tenon's own folder.");
  return path ? [path] : [];
}

/** Lists the project, and adds to `closed` until the list is complete: missing entries would look like deletions. */
export async function listEntries(
  { host, root }: Pick<Checkout, 'host' | 'root'>,
  closed: Closed,
  previous: FileEntry[] | undefined,
  caps: SnapshotLimits,
): Promise<FileEntry[]> {
  for (let tries = 0; tries < 4; tries++) {
    const skip = [...neverEntered, ...[...closed.keys()].map((path) => `/${path}`)];
    const entries = await host.scan(root, { skip, limit: caps.entries, previous, withChanged: true });
    if (entries.length < caps.entries) return entries;
    const known = closed.size;
    const folders = entries.filter(({ kind }) => kind === 'folder');
    closeIgnored(folders, entries, await Ignores.read(host, root, entries), closed, caps);
    if (closed.size === known) closeLargest(entries, closed, caps);
    if (closed.size === known) break;
  }
  throw new Error(`The project has more than ${count(caps.entries, 'file')}.`);
}

/** Closes tagged caches and Python environments. Some people keep their code in one, so it must be named or ignored as such. */
export function closeMarked(entries: FileEntry[], ignores: Ignores, closed: Closed): void {
  for (const { path } of entries) {
    if (!path.endsWith('/CACHEDIR.TAG') && !path.endsWith('/pyvenv.cfg')) continue;
    const folder = parentOf(path);
    const isCache =
      /(^|[._-]|v|my)env([\d._-]|$)|cache|^target$/i.test(nameOf(folder)) ||
      ignores.ignoredFolderOf(folder) !== undefined;
    if (isCache && !isHidden(path, closed)) closed.set(folder, 'marked');
  }
}

/** Closes those of the ignored `folders` that hold build output, or else too many entries. */
export function closeIgnored(
  folders: FileEntry[],
  entries: FileEntry[],
  ignores: Ignores,
  closed: Closed,
  caps: SnapshotLimits,
): void {
  const sizes = new Map<string, number>();
  for (const folder of folders) {
    const top = ignores.ignoredFolderOf(folder.path);
    if (top === undefined || closedGap(folder, closed) || isHidden(folder.path, closed)) continue;
    if (buildFolder.test(nameOf(folder.path))) closed.set(folder.path, 'cache');
    else sizes.set(top, 0);
  }
  for (const { path } of sizes.size > 0 ? entries : []) {
    const top = ignores.ignoredFolderOf(parentOf(path)) ?? '';
    const size = sizes.get(top);
    if (size !== undefined && size <= caps.ignoredEntries && !isHidden(path, closed)) sizes.set(top, size + 1);
  }
  for (const [path, size] of sizes) if (size > caps.ignoredEntries) closed.set(path, 'ignored');
}

/** The largest folders at the top go until half the limit is left. */
function closeLargest(entries: FileEntry[], closed: Closed, caps: SnapshotLimits): void {
  const sizes = new Map<string, number>();
  for (const { path } of entries) {
    const top = foldersAbove(path).at(-1);
    if (top) sizes.set(top, (sizes.get(top) ?? 0) + 1);
  }
  let left = entries.length;
  for (const [path, size] of [...sizes].sort((a, b) => b[1] - a[1])) {
    if (left <= caps.entries / 2) break;
    closed.set(path, 'crowded');
    left -= size;
  }
}

/** Removes files that a write left beside their targets when it was cut off. */
export async function removeStagedFiles(
  { host, root }: Pick<Checkout, 'host' | 'root'>,
  paths: string[],
): Promise<void> {
  if (paths.length === 0) return;
  const reads = await host.read(paths.map((path) => ({ path: `${root}/${path}`, keepLink: true })));
  const writes = reads.flatMap(({ realPath: path, bytes }) =>
    bytes ? { path, bytes: null, expected: sha256(bytes) } : [],
  );
  await host.write(writes).catch(() => {});
}

export function abandonedStagedFiles(entries: FileEntry[], now: number): string[] {
  return entries
    .filter(({ path, ctimeMs }) => isStaged(path) && now - ctimeMs > abandonedAfterMs)
    .map(({ path }) => path);
}
