import type { Checkpoint, FileVersions } from '../../../shared/changes.ts';
import { count } from '../../../shared/format.ts';
import type { FileEntry } from '../../host/files.ts';

export const caps = {
  fileBytes: 8 * 2 ** 20,
  projectBytes: 256 * 2 ** 20,
  entries: 100_000,
  /** An ignored folder with more than this is no longer entered. */
  ignoredEntries: 300,
  readingMs: 10_000,
  /** What each later checkpoint spends on the files that an earlier one did not reach in time. */
  backlogMs: 250,
};

export type SnapshotLimits = typeof caps;

const reasons = {
  ignored: 'ignored',
  repository: 'version control',
  huge: 'too large',
  crowded: 'too many files to watch',
  full: 'past the size limit of a checkpoint',
  late: 'past the time limit of a checkpoint',
  unreadable: 'unreadable',
};

/** Why something is not stored. Everything in an ignored folder shares the gap of that folder. */
export interface Gap {
  path: string;
  why: keyof typeof reasons;
}

/** What is known of one path. A file has either a `hash` or a `gap`. */
export interface PathVersion extends FileEntry {
  hash?: string;
  gap?: Gap;
  /** When this stamp was first seen, for as long as another write could still leave the same one. */
  recentSince?: number;
}

/** All versions have one shape, which keeps the loop over a whole project quick. */
export function versionAt(entry: FileEntry, { hash, gap: notStored }: Pick<PathVersion, 'hash' | 'gap'>): PathVersion {
  const { path, kind, size, mtimeMs, ctimeMs, mode } = entry;
  return { path, kind, size, mtimeMs, ctimeMs, mode, hash, gap: notStored, recentSince: undefined };
}

export interface Difference {
  path: string;
  before?: PathVersion;
  after?: PathVersion;
}

const maxNamed = 20;

function describeGap({ path, why }: Gap): string {
  return `${path} (${reasons[why]})`;
}

export function fewOf(names: Iterable<string>): string[] {
  const all = [...new Set(names)];
  return all.length > maxNamed ? [...all.slice(0, maxNamed), count(all.length - maxNamed, 'other')] : all;
}

/** Sorts differences into what can be taken back and what cannot. Absent if nothing has changed. */
export function checkpointOf(differences: Difference[], blindSpots: Gap[]): Checkpoint | undefined {
  const files: FileVersions[] = [];
  const folders = { made: [] as string[], removed: [] as string[] };
  const gaps = [...blindSpots];
  for (const { path, before, after } of differences) {
    const notStored = before?.gap ?? after?.gap;
    if (notStored) {
      gaps.push(notStored);
      continue;
    }
    if (before?.kind === 'folder' && after?.kind !== 'folder') folders.removed.push(path);
    if (after?.kind === 'folder' && before?.kind !== 'folder') folders.made.push(path);
    const [old, next] = [before, after].map((version) => (version?.hash ? version : undefined));
    if (old?.hash === next?.hash && old?.mode === next?.mode) continue;
    files.push({
      path,
      before: old?.hash ?? null,
      after: next?.hash ?? null,
      beforeMode: old?.mode,
      afterMode: next?.mode,
    });
  }
  const movedFolders = folders.made.length + folders.removed.length > 0;
  if (files.length === 0 && !movedFolders && gaps.length === 0) return undefined;
  return { files, ...(movedFolders && { folders }), ...(gaps[0] && { uncovered: fewOf(gaps.map(describeGap)) }) };
}
