import type { Checkpoint, FileVersions, NetChange } from './changes.ts';
import { count } from './format.ts';

/** A session's own work. */
type WorkKind = 'edit' | 'command';

/** These take other entries back. A `redo` takes back one of the others. */
type RestoringKind = 'undo' | 'redo' | 'revert' | 'rewind' | 'restore';

/** `user` is the user's own action in Tenon, and `outside` is what changed while Tenon did nothing. */
export type EntryKind = WorkKind | RestoringKind | 'merge' | 'user' | 'outside';

/** The turn that made an entry, or that the entry takes back. */
export interface EntrySource {
  session: string;
  turn: number;
  /** The `seq` of the user's message that the work followed. */
  message: number;
  call?: string;
}

/** One side of a change. `hash` is `null` where there is nothing. */
export interface Version {
  hash: string | null;
  mode?: number;
}

/** What a write did to an earlier change of the same path: the part of it that is in place went `from` one version `to` another. */
export interface Progress {
  entry: string;
  from: Version;
  to: Version;
}

/** A database and its journals as they all were before a change. They are only ever restored together. */
export interface DatabaseState {
  path: string;
  files: Record<string, Version>;
}

/** A change to a file, a link, a folder or a git ref. */
export interface PathChange extends FileVersions {
  database?: DatabaseState;
  /** The file appeared as this went, which was not kept. So it may be the only copy. */
  onlyCopyOf?: string;
  progress?: Progress[];
  /** For a folder that Tenon moves: the repositories and caches in it, which go along as they are. */
  carried?: { from: string; to: string }[];
  /** The path lies in a folder that checkpoints do not enter, so a build may write it again unseen. */
  inClosedFolder?: boolean;
  /** What Tenon did to the file's entry in git's index: its mode and object id, or `null` for none. */
  staged?: { before: string | null; after: string | null };
}

/** One step in a checkout's history. It never changes once it is complete. */
export interface Entry {
  /** Ids sort by time. */
  id: string;
  at: number;
  kind: EntryKind;
  title: string;
  source?: EntrySource;
  changes: PathChange[];
  /** What else changed and cannot be taken back, in words for the user. */
  uncovered?: string[];
  /** For what a background job changed later: the id that an entry would have had when the job began. */
  began?: string;
  /** Tenon ended in the middle of it, and a later start completed the record. */
  interrupted?: boolean;
  /** The user chose to pass over this turn or undo, so the next undo or redo goes to the one before. */
  passes?: string;
}

export type Intent = Pick<Entry, 'kind' | 'title' | 'source' | 'passes'>;

/** Stands in the place of a hash for a folder. */
export const folderHash = 'folder';

/** A ref's path is its name after a slash, which no file's path starts with. Its value stands in the place of a hash. */
export const isRef = ({ path }: { path: string }) => path.startsWith('/');

export const isWork = ({ kind }: Pick<Entry, 'kind'>) => kind === 'edit' || kind === 'command';

export function isChanged({ before, after, beforeMode, afterMode }: FileVersions): boolean {
  return before !== after || (after !== null && beforeMode !== afterMode && afterMode !== undefined);
}

/** The changes to files and links. A file that took a folder's place counts as new. */
export function fileChangesOf({ changes }: Pick<Entry, 'changes'>): FileVersions[] {
  return changes.flatMap(({ database, onlyCopyOf, progress, carried, inClosedFolder, staged, ...change }) => {
    const file = {
      ...change,
      ...(change.before === folderHash && { before: null, beforeMode: undefined }),
      ...(change.after === folderHash && { after: null, afterMode: undefined }),
    };
    return !isRef(file) && isChanged(file) ? file : [];
  });
}

export const describeLoss = ({ path, lost }: Pick<FileVersions, 'path' | 'lost'>) => `${path} (${lost})`;

export function uncoveredOf({ changes, uncovered = [] }: Entry): string[] {
  return [...changes.filter(({ lost }) => lost).map(describeLoss), ...uncovered];
}

/** Such as "branch main: was 1a2b3c4d5e6f, now deleted". */
export function describeRef({ path, before, after }: Pick<FileVersions, 'path' | 'before' | 'after'>): string {
  if (path.startsWith('/stash/')) return `stash ${before ?? after}: ${after ? 'added' : 'dropped'}`;
  const name = path
    .slice(1)
    .replace(/^refs\/heads\//, 'branch ')
    .replace(/^refs\/tags\//, 'tag ');
  const shown = (value: string) => value.replace(/^refs\/heads\//, 'on ');
  if (!before) return `${name}: new, at ${shown(after ?? '')}`;
  return `${name}: was ${shown(before)}, now ${after ? shown(after) : 'deleted'}`;
}

/** An entry as a session's log has it. */
export function checkpointOf(entry: Entry): Checkpoint {
  const folders = (side: 'before' | 'after') =>
    entry.changes.filter((one) => one[side] === folderHash && one.before !== one.after).map(({ path }) => path);
  const [made, removed, uncovered] = [folders('after'), folders('before'), uncoveredOf(entry)];
  const files = fileChangesOf(entry);
  return {
    entry: entry.id,
    files,
    ...(made.length + removed.length > 0 && { folders: { made, removed } }),
    ...(files.some(({ uncertain }) => uncertain) && { uncertain: true }),
    ...(uncovered.length > 0 && { uncovered }),
  };
}

/** The first of many names, and how many others there are. */
export function fewOf(names: Iterable<string>, most = 20): string[] {
  const all = [...new Set(names)];
  return all.length > most ? [...all.slice(0, most), count(all.length - most, 'other')] : all;
}

/** A row of the history. */
export interface EntrySummary extends Pick<Entry, 'id' | 'at' | 'kind' | 'title' | 'interrupted'> {
  /** Who made it, in words: a session's title, or "You". */
  author: string;
  session?: string;
  turn?: number;
  /** How many files it changed, and the first few. */
  fileCount: number;
  paths: string[];
  uncovered: string[];
}

export interface HistoryPage {
  /** Newest first. */
  entries: EntrySummary[];
  more: boolean;
}

export interface EntryDetail extends EntrySummary {
  files: NetChange[];
  /** What it did to folders and git refs, in words. */
  others: string[];
}
