import { posix } from 'node:path';
import { z } from 'zod';
import type { Entry } from '../../../shared/history.ts';
import type { FileEntry } from '../../host/files.ts';
import { sha256 } from '../../store/hash.ts';
import { foldersOf, type WorktreeRow } from '../../store/worktrees.ts';
import type { Checkout } from '../checkout.ts';
import { copyEntries } from '../copy/copy-folder.ts';
import { relocate } from '../copy/relocate.ts';
import { filesOf } from '../files/files.ts';
import { plainGit } from '../git/plain-git.ts';
import { type Content, readContents } from '../history/contents.ts';
import { historyOf } from '../history/history.ts';
import { foldersAbove, isBelow, nameOf } from '../history/paths.ts';
import { isBuildFile, isBuildFolder } from '../history/scan.ts';
import { sameVersion } from '../history/versions.ts';

type Place = Pick<Checkout, 'host' | 'root'>;
type Located = Pick<WorktreeRow, 'id' | 'place'>;

/** These count as ignored also where nobody has written a `.gitignore`. */
const dependencies = ['node_modules/', '.venv/', '__pycache__/', '.pytest_cache/'];

/** Claude Code's worktrees are whole checkouts, and are never copied. */
const otherWorktrees = '.claude/worktrees';

/** These hold instructions, which the first request needs. */
const instructionFolder = /(^|\/)\.(agents|claude|cursor|github|tenon)$/;

export const notIgnored = [
  '--others',
  '--exclude-standard',
  ...[...dependencies, otherWorktrees].map((name) => `--exclude=${name}`),
];

/** Ignored files that are this few and this small, such as `.env`, are there before the first request. */
const early = { files: 500, bytes: 2 ** 20 };

export async function listWith(place: Place, options: string[], env?: Record<string, string>): Promise<string[]> {
  return (await plainGit(place, ['ls-files', '-z', ...options], { env })).split('\0').filter(Boolean);
}

/** The paths in a working tree, and in the repositories inside it. An ignored folder is one path. */
async function listPaths({ host, root }: Place): Promise<Record<'tracked' | 'untracked' | 'ignored', string[]>> {
  const place = { host, root };
  const [tracked, unindexed, excluded] = await Promise.all([
    listWith(place, ['--cached']),
    // With no index, git names a submodule as it does any other repository, and enters one that has only its files.
    listWith(place, notIgnored, { GIT_INDEX_FILE: `${host.machine.tenonHome}/no-index` }),
    listWith(place, [...notIgnored, '--ignored', '--directory']),
  ]);
  // Git also lists a folder that is not ignored itself, if all that it holds is.
  const ignored = excluded.map((path) => path.replace(/\/$/, ''));
  const outer = new Set(ignored.flatMap(foldersAbove));
  const found = {
    tracked,
    untracked: unindexed.filter((path) => !path.endsWith('/')),
    ignored: ignored.filter((path) => !outer.has(path)),
  };
  for (const folder of unindexed.filter((path) => path.endsWith('/'))) {
    const inner = await listPaths({ host, root: posix.join(root, folder) });
    for (const kind of ['tracked', 'untracked', 'ignored'] as const)
      found[kind] = found[kind].concat(inner[kind].map((path) => folder + path));
  }
  return found;
}

async function entriesAt(checkout: Checkout, root: string, paths: Iterable<string>): Promise<FileEntry[]> {
  const reads = await filesOf({ ...checkout, root }).inPlace([...new Set(paths)], 0);
  return reads.flatMap(({ path, stat }) => (stat && stat.kind !== 'other' ? { ...stat, path } : []));
}

/** The folders that are not ignored. Git lists none, so an empty one would be missed. */
async function plainFolders({ host }: Checkout, root: string, ignored: FileEntry[]): Promise<FileEntry[]> {
  const paths = [otherWorktrees, ...ignored.flatMap(({ path, kind }) => (kind === 'folder' ? path : []))];
  const names = new Set(['.git', ...dependencies.map((name) => name.slice(0, -1))]);
  const skip = new Set([...names, ...paths.flatMap((path) => (names.has(nameOf(path)) ? [] : `/${path}`))]);
  const entries = await host.scan(root, { skip: [...skip] });
  return entries.filter(({ path, kind }) => kind === 'folder' && !skip.has(nameOf(path)) && !skip.has(`/${path}`));
}

/** A copy of the files that the worktree started from. Git could not hold them byte for byte, nor a submodule's. */
export const baseFolderOf = (row: Located) => `${foldersOf(row).data}/base`;

/** The top of the working tree that holds the project. */
export const projectTopOf = ({ root }: Place, row: Located) =>
  posix.join(root, posix.relative(`/${row.place.prefix}`, '/'));

const ignoredListOf = (row: Located) => `${foldersOf(row).data}/ignored.json`;

const ignoredList = z.object({ copied: z.array(z.string()), later: z.array(z.string()) });

/** The ignored paths that it started with: those that were `copied` at once, and those that follow `later`. */
export async function readIgnoredList({ host }: Pick<Checkout, 'host'>, row: Located) {
  const [list] = await host.read([{ path: ignoredListOf(row) }]);
  if (!list?.bytes || !list.stat)
    throw new Error(`${foldersOf(row).data} is damaged, so the worktree's start is lost.`);
  return { ...ignoredList.parse(JSON.parse(list.bytes.toString())), madeAt: list.stat.mtimeMs };
}

const copiedMarkOf = (row: Located) => `${foldersOf(row).data}/copied`;

/** Notes, by the host's own clock, that the ignored paths that follow later are there. */
export async function markCopied({ host }: Pick<Checkout, 'host'>, row: Located): Promise<void> {
  const path = copiedMarkOf(row);
  const [mark] = await host.read([{ path, length: 0 }]);
  await host.write([{ path, bytes: Buffer.alloc(0), expected: mark?.stat ? sha256(Buffer.alloc(0)) : null }]);
}

/** The ignored files and folders to copy. A small folder of instructions is given as its files. */
async function ignoredEntries(main: Checkout, from: string, paths: string[]): Promise<FileEntry[]> {
  const entries = await entriesAt(
    main,
    from,
    paths.filter((path) => path !== otherWorktrees),
  );
  const expanded = entries.map(async (entry) => {
    if (entry.kind !== 'folder' || !instructionFolder.test(entry.path)) return entry;
    const inside = await main.host.scan(`${from}/${entry.path}`, { limit: early.files, skip: ['/worktrees'] });
    const files = inside.filter(({ kind }) => kind === 'file' || kind === 'symlink');
    return inside.length < early.files ? files.map((file) => ({ ...file, path: `${entry.path}/${file.path}` })) : entry;
  });
  return (await Promise.all(expanded)).flat();
}

/**
 * Gives a new worktree the files of the working tree `from` as they are, all but the large ignored ones. `meanwhile` runs
 * once they are there, while their base is stored.
 */
export async function copySources(
  main: Checkout,
  from: string,
  row: Located,
  signal: AbortSignal,
  meanwhile: () => Promise<void>,
): Promise<void> {
  const { host } = main;
  const { own, top, root } = foldersOf(row);
  const { tracked, untracked, ...listed } = await listPaths({ host, root: from });
  const ignored = await ignoredEntries(main, from, listed.ignored);
  const [sources, folders] = await Promise.all([
    entriesAt(main, from, [...tracked, ...untracked]),
    plainFolders(main, from, ignored),
  ]);
  const small = ignored
    .filter(({ kind, size }) => kind !== 'folder' && size <= early.bytes)
    .sort((one, other) => one.path.length - other.path.length)
    .slice(0, early.files);

  // Only the user may enter it, as the original's folders may be private too.
  await host.arrangeFolders({ remove: [], make: [root], modes: [{ path: own, mode: 0o700 }] });
  await copyEntries(host, from, top, [...folders, ...sources, ...small], signal);
  await relocate(host, from, top, [...sources, ...small], []);
  // From the worktree, so that the two agree even if the user saves a file meanwhile.
  const both = [copyEntries(host, top, baseFolderOf(row), sources, signal), meanwhile()];
  await Promise.allSettled(both);
  await Promise.all(both);

  const copied = new Set(small.map(({ path }) => path));
  const list = { copied: [...copied], later: ignored.flatMap(({ path }) => (copied.has(path) ? [] : path)) };
  await host.write([{ path: ignoredListOf(row), bytes: Buffer.from(JSON.stringify(list)), expected: null }]);
}

/** A file of the worktree beside the version that it started from. A side is absent if it cannot be read. */
export interface FileSides {
  /** From the project's folder, so it may start with `../`. */
  path: string;
  start?: Content;
  now?: Content;
}

/** The base was copied after the worktree's file was written, so any later write gives that a later `ctime`. */
function isUntouched(file: FileEntry | undefined, base: FileEntry | undefined): boolean {
  if (!file || !base || file.ctimeMs > base.ctimeMs) return false;
  return file.size === base.size && file.mode === base.mode && Math.abs(file.mtimeMs - base.mtimeMs) < 1;
}

/** The files that differ from the start, and those in `also`. What git ignores, now or at the start, is not among them. */
export async function changedFiles(main: Checkout, row: Located, also: string[] = []): Promise<FileSides[]> {
  const { host } = main;
  const [{ top }, { prefix }] = [foldersOf(row), row.place];
  const [{ tracked, untracked }, { copied, later }, kept] = await Promise.all([
    listPaths({ host, root: top }),
    readIgnoredList(main, row),
    host.scan(baseFolderOf(row)),
  ]);
  const ignored = new Set([...copied, ...later]);
  const byPath = (entries: FileEntry[]) =>
    new Map(entries.flatMap((entry) => (entry.kind === 'folder' ? [] : [[entry.path, entry] as const])));
  const bases = byPath(kept);
  const fresh = untracked.filter((path) => !ignored.has(path) && !isBelow(path, ignored));
  const files = byPath(await entriesAt(main, top, [...bases.keys(), ...tracked, ...fresh]));

  const wanted = new Set(also.map((path) => posix.join(prefix, path)));
  const touched = [...bases.keys(), ...files.keys()].filter((path) => !isUntouched(files.get(path), bases.get(path)));
  const paths = [...new Set([...wanted, ...touched])].sort();
  const [starts, nows] = await Promise.all(
    [baseFolderOf(row), top].map((root) => readContents({ ...main, root }, paths, new Set())),
  );
  return paths.flatMap((path) => {
    const [start, now] = [starts?.get(path), nows?.get(path)];
    if (start && now && sameVersion(start, now) && !wanted.has(path)) return [];
    return { path: posix.relative(`/${prefix}`, `/${path}`), start, now };
  });
}

/** The project's files that the worktree did not start with. */
export async function addedToProject(main: Checkout, row: Located): Promise<string[]> {
  const [{ tracked, untracked }, kept] = await Promise.all([listPaths(main), main.host.scan(baseFolderOf(row))]);
  const started = new Set(kept.map(({ path }) => path));
  return [...new Set([...tracked, ...untracked])].filter((path) => !started.has(posix.join(row.place.prefix, path)));
}

/** Those of the `wanted` files that an edit, a save or a command that names them has written, if the project's differ. */
async function editedFiles(main: Checkout, worktree: Checkout, wanted: (path: string) => boolean): Promise<string[]> {
  const pathsOf = ({ kind, title, changes }: Entry) => {
    const written = changes.map(({ path }) => path);
    if (kind === 'command') return written.filter((path) => !isBuildFile(path) && title.includes(nameOf(path)));
    return kind === 'edit' || (kind === 'user' && title.startsWith('Saved ')) ? written : [];
  };
  const paths = [...new Set(historyOf(worktree).entries().flatMap(pathsOf))].filter(wanted);
  const [own, theirs] = await Promise.all([worktree, main].map((side) => readContents(side, paths, new Set())));
  return paths.filter((path) => own?.get(path)?.bytes && own.get(path)?.hash !== theirs?.get(path)?.hash);
}

/** The ignored files and folders that have been written since the start. Dependencies and build output count only if edited. */
export async function changedIgnoredFiles(main: Checkout, worktree: Checkout, row: Located): Promise<string[]> {
  const { host } = main;
  const { top } = foldersOf(row);
  const [{ ignored, tracked }, { copied, later, madeAt }, [mark]] = await Promise.all([
    listPaths({ host, root: top }),
    readIgnoredList(main, row),
    host.read([{ path: copiedMarkOf(row), length: 0 }]),
  ]);
  // A file that is moved or unpacked keeps its old `mtime`, so only its `ctime` shows that it came after the copy.
  const copiedAt = mark?.stat?.mtimeMs ?? Infinity;
  const isNewer = ({ kind, path, mtimeMs, ctimeMs }: FileEntry) =>
    kind === 'file' && (mtimeMs > madeAt || ctimeMs > copiedAt) && !isBuildFile(path);
  const known = new Set(tracked);
  const paths = [...ignored, ...copied, ...later].filter((path) => !known.has(path));
  const [changed, unchanged]: [string[], Set<string>] = [[], new Set()];
  for (const entry of await entriesAt(main, top, paths)) {
    const isEntered = entry.kind === 'folder' && !isBuildFolder(entry.path);
    const inside = isEntered ? await host.scan(`${top}/${entry.path}`, { limit: 100_000 }) : [entry];
    if (inside.some(isNewer)) changed.push(posix.relative(`/${row.place.prefix}`, `/${entry.path}`));
    else unchanged.add(entry.path);
  }
  const isPassedOver = (path: string) => !known.has(path) && (unchanged.has(path) || isBelow(path, unchanged));
  return [
    ...changed,
    ...(await editedFiles(main, worktree, (path) => isPassedOver(posix.join(row.place.prefix, path)))),
  ];
}

/** The ignored files and folders that it was given and that the project no longer has. Dependencies and build output do not count. */
export async function ignoredOnlyInWorktree(main: Checkout, row: Located): Promise<string[]> {
  const { copied, later } = await readIgnoredList(main, row);
  const given = (await entriesAt(main, foldersOf(row).top, [...copied, ...later]))
    .filter(({ kind, path }) => (kind === 'folder' ? !isBuildFolder(path) : !isBuildFile(path)))
    .map(({ path }) => path);
  const kept = new Set((await entriesAt(main, projectTopOf(main, row), given)).map(({ path }) => path));
  return given.filter((path) => !kept.has(path)).map((path) => posix.relative(`/${row.place.prefix}`, `/${path}`));
}
