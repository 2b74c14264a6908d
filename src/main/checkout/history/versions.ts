import { folderHash, type PathChange, type Version } from '../../../shared/history.ts';
import { type FileEntry, isLinkMode, type Stat } from '../../host/files.ts';
import { sha256 } from '../../store/hash.ts';

export const caps = {
  fileBytes: 8 * 2 ** 20,
  projectBytes: 256 * 2 ** 20,
  /** The part of that which ignored files may take. */
  ignoredBytes: 64 * 2 ** 20,
  entries: 100_000,
  /** An ignored folder with more than this is no longer entered. */
  ignoredEntries: 1000,
  /** For the hand-written files among build output: in all, and more for a command that is about to remove them. */
  handWritten: { entries: 2000, files: 100, bytes: 8 * 2 ** 20 },
  handWrittenAtRisk: { entries: 20_000, files: 500, bytes: 32 * 2 ** 20 },
  readingMs: 10_000,
  /** What each later checkpoint spends on the files that an earlier one did not reach in time. */
  backlogMs: 250,
};

export type SnapshotLimits = typeof caps;

/** Why something is not stored, in words for the user. Nobody is told about a cache. */
export const gapReasons = {
  cache: 'a cache or build output',
  repository: 'a repository',
  ignored: 'an ignored folder with too many files to keep',
  crowded: 'too many files to keep',
  huge: 'too large to keep',
  full: 'past the size limit of a checkpoint',
  late: 'past the time limit of a checkpoint',
  unreadable: 'unreadable',
};

export type Gap = keyof typeof gapReasons;

/** What a snapshot knows of one path. A `mode` or `ctimeMs` of 0 is not known, so the path is read again. */
export interface PathVersion extends FileEntry {
  hash: string;
  gap?: Gap;
  ignored?: boolean;
  /** It lies among build output, and is kept as a person may have written it. Only its removal is a change. */
  handWritten?: boolean;
  /** It starts as an SQLite database does. */
  sqlite?: boolean;
  /** When this stamp was first seen, for as long as another write could still leave the same one. */
  recentSince?: number;
}

/** All versions have one shape, which keeps the loop over a whole project quick. */
export function versionAt(
  entry: FileEntry,
  known: Pick<PathVersion, 'hash' | 'gap' | 'ignored' | 'handWritten' | 'sqlite'>,
): PathVersion {
  const { path, kind, size, mtimeMs, ctimeMs, mode } = entry;
  const { hash, gap, ignored, handWritten, sqlite } = known;
  return { path, kind, size, mtimeMs, ctimeMs, mode, hash, gap, ignored, handWritten, sqlite, recentSince: undefined };
}

/** Names a version that is not stored by what a move leaves the same. */
export function stampHash({ size, mtimeMs }: Pick<Stat, 'size' | 'mtimeMs'>): string {
  return sha256(Buffer.from(`\0not stored: ${size} ${Math.round(mtimeMs)}`));
}

export const beforeOf = ({ before, beforeMode }: PathChange): Version => ({ hash: before, mode: beforeMode });
export const afterOf = ({ after, afterMode }: PathChange): Version => ({ hash: after, mode: afterMode });

export function kindOf({ hash, mode }: Version): Stat['kind'] | undefined {
  if (hash === null) return undefined;
  return hash === folderHash ? 'folder' : isLinkMode(mode) ? 'symlink' : 'file';
}

/** The same kind of thing with the same bytes. */
export const sameContent = (one: Version, other: Version) => one.hash === other.hash && kindOf(one) === kindOf(other);

/** A mode that is not known differs from none. */
export function sameVersion(one: Version, other: Version): boolean {
  return sameContent(one, other) && (!one.hash || !one.mode || !other.mode || one.mode === other.mode);
}
