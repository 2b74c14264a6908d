/** A file before and after, as SHA-256 hashes of its bytes in the blob store. `null` means no file. */
export interface FileVersions {
  path: string;
  before: string | null;
  after: string | null;
  /** The `st_mode` of each side, where the change made, deleted or chmodded the file. A symlink's bytes are its target. */
  beforeMode?: number;
  afterMode?: number;
}

/** Lines start with a space, `-` or `+`, and carry no line ending. */
export interface Hunk {
  oldStart: number;
  newStart: number;
  lines: string[];
}

/** A change as a card draws it. `hunks` may be cut short; the hashes give the whole text. */
export interface FileDiff extends FileVersions {
  movedFrom?: string;
  added: number;
  removed: number;
  hunks: Hunk[];
  cut?: boolean;
  binary?: boolean;
}

/** What one call did to the project's files. Undo and the Changes tab are derived from these. */
export interface Checkpoint {
  files: FileVersions[];
  folders?: { made: string[]; removed: string[] };
  /** The user or another session may have made some of these changes, so undo asks first. */
  uncertain?: boolean;
  /** What changed but cannot be restored, in words for the user. */
  uncovered?: string[];
}

/** The user's version of a proposed change: a file's final text, or `null` to drop its change. */
export type Revisions = Record<string, string | null>;

/** A file's text with `\n` for every line ending, or why there is none to show. */
export type ShownText = { text: string } | { text?: undefined; reason: string };

export interface Sides {
  original: string;
  modified: string;
}

export type ShownSides = (Sides & { reason?: undefined }) | { reason: string };

/** The net change to one file. */
export interface NetChange extends Pick<FileDiff, 'path' | 'before' | 'after' | 'added' | 'removed'> {
  /** Some of it may be the work of the user or of another session. */
  uncertain?: boolean;
  /** The same lines were changed again later. The change is shown as it was made, and cannot be reverted alone. */
  overtaken?: boolean;
}

export interface ChangeList {
  files: NetChange[];
  /** How many more files were touched than are listed. */
  more: number;
  uncovered: string[];
}

/** A file that cannot be restored without losing later work. `diff` is what overwriting would do to it. */
export interface Conflict {
  reason: string;
  diff: FileDiff;
}

export interface RestoreAnswer {
  /** Uncertain files to restore as well. */
  uncertain: string[];
  /** Files in conflict to overwrite, losing the later changes. */
  overwrite: string[];
}

/** The outcome of an undo, a redo or a rewind. */
export interface Restoration {
  /** If false, nothing was written: show `uncertain` and `conflicts`, and ask again with an `answer`. */
  done: boolean;
  session: string;
  turn: number;
  /** All of this in plain lines, for a terminal or a chat. */
  text: string;
  /** The files that were written, or would be. */
  files: string[];
  uncertain: string[];
  conflicts: Conflict[];
  uncovered: string[];
}
