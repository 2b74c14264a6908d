import { randomUUID } from 'node:crypto';
import type { Sides } from '../../../shared/changes.ts';
import { messageOf } from '../../../shared/errors.ts';
import { formatSize } from '../../../shared/format.ts';
import type { GitArea, GitDiff, GitFile } from '../../../shared/git.ts';
import { limits } from '../../../shared/limits.ts';
import { isLinkMode } from '../../host/files.ts';
import { sha256 } from '../../store/hash.ts';
import { textsOf } from '../changes/diff.ts';
import { isBinary } from '../files/encoding.ts';
import { filesOf } from '../files/files.ts';
import { readGitBytes } from './git.ts';
import { decodeName, type GitEntry, type GitObject } from './porcelain.ts';
import { compareEntries, fileOf, type OpenRepository, readEntries, startOf } from './status.ts';

/** One side of a change, as it is or would be on disk. */
export interface FileSide {
  bytes: Buffer;
  mode: number;
}

export type Comparison = GitArea | { against: string };

const largestCompared = 4 * 2 ** 20;

/** The file as a checkout would write it: after git's filters and its conversion of line endings. */
export async function storedSide(
  repository: OpenRepository,
  { path, from = path }: Pick<GitEntry, 'path' | 'from'>,
  object: GitObject | undefined,
  maxBytes: number = limits.editableFileBytes,
): Promise<FileSide | undefined> {
  if (!object) return undefined;
  const mode = Number.parseInt(object.mode, 8);
  const form = isLinkMode(mode) ? ['blob'] : ['--filters', `--path=${decodeName(from)}`];
  return { mode, bytes: await readGitBytes(repository, ['cat-file', ...form, object.id], maxBytes) };
}

/** As `storedSide` of each one's `before`, with one git for all. What that cannot give is left out. */
export async function storedSides(repository: OpenRepository, entries: GitEntry[]): Promise<Map<GitEntry, FileSide>> {
  const plain = entries.flatMap((entry) => {
    const { before, path, from = path } = entry;
    const isPlain = before?.mode.startsWith('100') && !/^\s|[\r\n]/.test(from);
    return before && isPlain
      ? { entry, mode: Number.parseInt(before.mode, 8), line: `${before.id} ${decodeName(from)}\n` }
      : [];
  });
  const sides = new Map<GitEntry, FileSide>();
  if (plain.length < 2) return sides;
  // The size that git would print is the one before its filters, so a random line marks where each file starts.
  const mark = randomUUID();
  const input = plain.map(({ line }) => line).join('');
  const printed = await readGitBytes({ ...repository, input }, ['cat-file', '--filters', `--batch=${mark}`]).catch(() =>
    Buffer.alloc(0),
  );
  const [missing, ...texts] = printed.toString('latin1').split(`${mark}\n`);
  if (missing || texts.length !== plain.length) return sides;
  for (const [at, { entry, mode }] of plain.entries()) {
    const bytes = Buffer.from(texts[at]?.slice(0, -1) ?? '', 'latin1');
    if (bytes.length <= limits.editableFileBytes) sides.set(entry, { mode, bytes });
  }
  return sides;
}

/** A symlink stands for itself. */
export async function diskSide(
  { checkout }: OpenRepository,
  path: string,
  maxBytes: number = limits.editableFileBytes,
): Promise<FileSide | undefined> {
  requireReadableName(path);
  const file = await filesOf(checkout).read(`./${path}`, { length: maxBytes, keepLink: true });
  if (file.path !== path) throw new Error('A folder on its path is now a symlink.');
  if (!file.stat || !file.bytes) return undefined;
  if (file.stat.size > maxBytes) throw new Error(`It is larger than ${maxBytes / 2 ** 20} MiB.`);
  return { bytes: file.bytes, mode: file.stat.mode };
}

function requireReadableName(path: string): void {
  if (path.includes('\uFFFD')) throw new Error('Its name is not valid UTF-8.');
}

export const sidesVersion = ({ original, modified }: Sides) => sha256(Buffer.from(`${original}\0${modified}`));

/** Rejects with the reason if the file has no texts to compare. */
export async function readSides(repository: OpenRepository, file: Pick<GitFile, 'path' | 'from'>, of: Comparison) {
  requireReadableName(file.path);
  const paths = [file.path, ...(file.from ? [file.from] : [])];
  const entries =
    typeof of === 'string'
      ? (await readEntries(repository, paths))[of]
      : await compareEntries(repository, await startOf(repository, of.against), paths);
  const entry = entries.find((each) => fileOf(repository, each).path === file.path);
  if (!entry) throw new Error('It has no such change any more.');
  if (entry.submodule) throw new Error('It is a repository of its own. Open its folder to see what has changed there.');
  const [before, after] = await Promise.all([
    storedSide(repository, entry, entry.before, largestCompared),
    of === 'staged'
      ? storedSide(repository, { path: entry.path }, entry.after, largestCompared)
      : diskSide(repository, file.path, largestCompared),
  ]);
  const binary = [after, before].find((side) => side && isBinary(side.bytes));
  if (binary) throw new Error(`It is a binary file of ${formatSize(binary.bytes.length)}.`);
  const [original, modified] = textsOf(before?.bytes ?? null, after?.bytes ?? null);
  return { entry, before, after, original, modified };
}

function hiddenDifference(before: FileSide, after: FileSide, sameText: boolean): string | undefined {
  const kindOf = ({ mode }: FileSide) =>
    isLinkMode(mode) ? 'a symlink' : mode & 0o100 ? 'executable' : 'a plain file';
  const endingsOf = ({ bytes }: FileSide) => (bytes.includes('\r\n') ? 'CRLF' : bytes.includes('\n') && 'LF');
  const [was, now] = [endingsOf(before), endingsOf(after)];
  const notes = [
    kindOf(before) !== kindOf(after) && `It was ${kindOf(before)} and is now ${kindOf(after)}.`,
    was && now && was !== now
      ? `Its line endings were ${was} and are now ${now}.`
      : sameText && !before.bytes.equals(after.bytes) && 'Its line endings or its encoding have changed.',
  ];
  return notes.filter(Boolean).join(' ') || undefined;
}

export async function readDiff(
  repository: OpenRepository,
  file: Pick<GitFile, 'path' | 'from'>,
  of: Comparison,
): Promise<GitDiff> {
  try {
    const { before, after, original, modified } = await readSides(repository, file, of);
    const plain = [before, after].every((side) => side && !isLinkMode(side.mode));
    return {
      ...{ original, modified, version: sidesVersion({ original, modified }) },
      byHunk: plain && (of === 'staged' || of === 'unstaged'),
      note: before && after && hiddenDifference(before, after, original === modified),
    };
  } catch (error) {
    return { reason: messageOf(error) };
  }
}
