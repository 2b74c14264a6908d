import { messageOf } from '../../../shared/errors.ts';
import { isOutsideProject } from '../../../shared/git.ts';
import { lineEdits, splitLines } from '../../../shared/line-diff.ts';
import type { GitSelection } from '../../../shared/protocol/git.ts';
import { isLinkMode } from '../../host/files.ts';
import type { FileChange } from '../changes/change.ts';
import { isSecretFile } from '../files/secret-files.ts';
import { TextFile } from '../files/text-file.ts';
import { decodeName, type GitEntry, type GitObject } from './porcelain.ts';
import { diskSide, type FileSide, readSides, sidesVersion, storedSide, storedSides } from './sides.ts';
import { fileOf, type OpenRepository, readEntries } from './status.ts';
import { runGit } from './user-git.ts';

type HunkSelection = Extract<GitSelection, { hunk: number }>;
type FileSelection = Exclude<GitSelection, HunkSelection>;

const readsAtOnce = 8;

function select(repository: OpenRepository, entries: GitEntry[], selection: FileSelection): GitEntry[] {
  const paths = 'paths' in selection && new Set(selection.paths);
  const chosen = paths ? entries.filter((entry) => paths.has(fileOf(repository, entry).path)) : entries;
  if (chosen.length === 0) throw new Error('That change is no longer there.');
  return chosen;
}

/** Both sides of a file, and each of them with just this hunk taken from the other. */
async function readHunk(repository: OpenRepository, selection: HunkSelection, area: 'staged' | 'unstaged') {
  const { entry, before, after, ...texts } = await readSides(repository, selection, area);
  if (sidesVersion(texts) !== selection.version) {
    throw new Error(`${selection.path} has changed since it was shown. Look at it again.`);
  }
  const [old, next] = [splitLines(texts.original), splitLines(texts.modified)];
  const edit = lineEdits(old, next)[selection.hunk];
  if (!edit || !before || !after || isLinkMode(before.mode) || isLinkMode(after.mode)) {
    throw new Error(`${selection.path} has no such hunk. Choose the whole file.`);
  }
  const { from, to, start, end } = edit;
  // An empty file has no line endings or encoding for the new lines to follow.
  const rewrite = (side: FileSide, other: FileSide, lines: string[][]) =>
    side.bytes.length === 0 ? other.bytes : new TextFile(side.bytes).rewrite(lines.flat().join(''));
  return {
    ...{ entry, before, after },
    withHunk: () => rewrite(before, after, [old.slice(0, from), next.slice(start, end), old.slice(to)]),
    withoutHunk: () => rewrite(after, before, [next.slice(0, start), old.slice(from, to), next.slice(end)]),
  };
}

/** Names go through stdin, where there is no limit to their number and none is read as a pattern. */
function updateIndex(repository: OpenRepository, options: string[], records: string[]) {
  const input = Buffer.from(records.map((record) => `${record}\0`).join(''), 'latin1');
  return runGit(repository, ['update-index', '-z', ...options], { input });
}

function setInIndex(repository: OpenRepository, files: (GitObject & { path: string })[]) {
  const records = files.map(({ mode, id, path }) => `${mode} ${id}\t${path}`);
  return updateIndex(repository, ['--index-info'], records);
}

/** Puts a new version of a file in the index, through the same filters as `git add`. */
async function replaceInIndex(repository: OpenRepository, path: string, old: FileSide, bytes: Buffer, was?: GitObject) {
  const store = (input: Buffer, ...options: string[]) =>
    runGit(repository, ['hash-object', ...options, '--stdin', `--path=${decodeName(path)}`], { input });
  if (!was || (await store(old.bytes)) !== was.id) {
    throw new Error("Git's filters or line ending rules would change other lines too. Choose the whole file.");
  }
  await setInIndex(repository, [{ path, mode: was.mode, id: await store(bytes, '-w') }]);
}

async function requireResolved(repository: OpenRepository, entry: GitEntry): Promise<void> {
  const file = fileOf(repository, entry);
  if (isOutsideProject(file)) throw new Error(`${file.path} is outside the project. Resolve it in the terminal.`);
  const text = (await diskSide(repository, file.path))?.bytes.toString('latin1') ?? '';
  const marker = text.search(/^(?:<{7}|>{7}) /m);
  if (marker < 0) return;
  throw new Error(`${file.path}:${text.slice(0, marker).split('\n').length} still has a conflict marker.`);
}

/** Returns the new files that `all` left out because they may hold secrets. A pushed key cannot be taken back. */
export async function stage(repository: OpenRepository, selection: GitSelection): Promise<string[]> {
  if ('hunk' in selection) {
    const { entry, before, withHunk } = await readHunk(repository, selection, 'unstaged');
    await replaceInIndex(repository, entry.path, before, withHunk(), entry.before);
    return [];
  }
  const { unstaged, conflicts } = await readEntries(repository);
  const chosen = select(repository, 'all' in selection ? unstaged : [...unstaged, ...conflicts], selection);
  const isLeftOut = ({ kind, path }: GitEntry) => 'all' in selection && kind === 'untracked' && isSecretFile(path);
  const entries = chosen.filter((entry) => !isLeftOut(entry));
  for (const entry of entries) if (entry.kind === 'conflict') await requireResolved(repository, entry);
  // Deletions go first, as a folder or a symlink may have taken the place of what was deleted.
  const gone = entries.flatMap(({ kind, path, from }) => (kind === 'deleted' ? path : (from ?? [])));
  const present = entries.flatMap(({ kind, path }) => (kind === 'deleted' ? [] : path.replace(/\/$/, '')));
  if (gone.length > 0) await updateIndex(repository, ['--force-remove', '--stdin'], gone);
  if (present.length > 0) await updateIndex(repository, ['--add', '--remove', '--replace', '--stdin'], present);
  return chosen.filter(isLeftOut).map((entry) => fileOf(repository, entry).path);
}

export async function unstage(repository: OpenRepository, selection: GitSelection): Promise<void> {
  if ('hunk' in selection) {
    const { entry, after, withoutHunk } = await readHunk(repository, selection, 'staged');
    return replaceInIndex(repository, entry.path, after, withoutHunk(), entry.after);
  }
  const entries = select(repository, (await readEntries(repository)).staged, selection);
  // The mode 0 removes a path.
  const removed = entries.flatMap(({ path, after }) => (after ? { path, id: after.id, mode: '0' } : []));
  const restored = entries.flatMap(({ path, from = path, before }) => (before ? { path: from, ...before } : []));
  await setInIndex(repository, [...removed, ...restored]);
}

/** Git knows only whether a file is executable, so its other permissions stay as they are. */
function restoredMode(stored: FileSide, now: FileSide | undefined): number {
  if (!now || isLinkMode(stored.mode) || isLinkMode(now.mode)) return stored.mode;
  if (!((stored.mode ^ now.mode) & 0o100)) return now.mode;
  return stored.mode & 0o100 ? now.mode | ((now.mode & 0o444) >> 2) : now.mode & ~0o111;
}

async function discardFile(repository: OpenRepository, entry: GitEntry, known?: FileSide): Promise<FileChange[]> {
  const { path, from = path } = fileOf(repository, entry);
  const change = async (place: string, stored?: FileSide): Promise<FileChange> => {
    const now = await diskSide(repository, place);
    const modes = { beforeMode: now?.mode, afterMode: stored && restoredMode(stored, now) };
    return { path: place, before: now?.bytes ?? null, after: stored?.bytes ?? null, ...modes };
  };
  try {
    if (entry.submodule) throw new Error('It is a repository of its own.');
    const restored = await change(from, known ?? (await storedSide(repository, entry, entry.before)));
    return from === path ? [restored] : [restored, await change(path)];
  } catch (error) {
    throw new Error(`${path} cannot be discarded here, so nothing was. ${messageOf(error)}`);
  }
}

/** The changes that would put files back as they are in the index. It writes nothing. */
export async function planDiscard(repository: OpenRepository, selection: GitSelection): Promise<FileChange[]> {
  if ('hunk' in selection) {
    const { after, withoutHunk } = await readHunk(repository, selection, 'unstaged');
    return [{ path: selection.path, before: after.bytes, after: withoutHunk() }];
  }
  const entries = select(repository, (await readEntries(repository)).unstaged, selection);
  const stored = await storedSides(repository, entries);
  const changes: FileChange[] = [];
  for (let at = 0; at < entries.length; at += readsAtOnce) {
    const batch = entries.slice(at, at + readsAtOnce).map((entry) => discardFile(repository, entry, stored.get(entry)));
    changes.push(...(await Promise.all(batch)).flat());
  }
  return changes;
}
