/** A file before and after, as SHA-256 hashes of its bytes in the blob store. `null` means no file. */
export interface FileVersions {
  path: string;
  before: string | null;
  after: string | null;
  /** The `st_mode` of each side, where the change made, deleted or chmodded the file. A symlink's bytes are its target. */
  beforeMode?: number;
  afterMode?: number;
  movedFrom?: string;
  /** The user or another session may have made this change, so undo asks first. */
  uncertain?: boolean;
  /** Git ignores the file. */
  ignored?: boolean;
  /** Why the earlier version was not kept. A version that is not kept has a hash of its size and time. */
  lost?: string;
}

/** One change that a session made to one file, with the `seq` and the time of its event. */
export interface LoggedChange extends FileVersions {
  seq: number;
  at: number;
}

/** Lines start with a space, `-` or `+`, and carry no line ending. */
export interface Hunk {
  oldStart: number;
  newStart: number;
  lines: string[];
}

/** A change as a card draws it. `hunks` may be cut short; the hashes give the whole text. */
export interface FileDiff extends FileVersions {
  added: number;
  removed: number;
  hunks: Hunk[];
  cut?: boolean;
  binary?: boolean;
}

/** What an entry of the checkout's history did to the files, as a session's log has it. */
export interface Checkpoint {
  /** The entry's id. Tenon 0.1.0 stored none. */
  entry?: string;
  files: FileVersions[];
  folders?: { made: string[]; removed: string[] };
  /** Some of the files are uncertain. */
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
  movedFrom?: string;
  /** Some of it may be the work of the user or of another session. */
  uncertain?: boolean;
  /** The same lines were changed again later. The change is shown as it was made, and cannot be reverted alone. */
  overtaken?: boolean;
}

export interface ChangeList {
  files: NetChange[];
  /** How many files the request's `limit` left out. */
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

/** The outcome of an undo, a redo, a rewind or a restore. */
export interface Restoration {
  /** If false, nothing was written: show what is in doubt, and ask again with an `answer`. */
  done: boolean;
  /** The turn, if it was about one. */
  session?: string;
  turn?: number;
  /** How much of that turn is undone now. */
  state?: TurnState['state'];
  /** The entry that it added to the history. */
  entry?: string;
  /** All of this in plain lines, for a terminal or a chat. */
  text: string;
  /** The files that were written, or would be. */
  files: string[];
  uncertain: string[];
  conflicts: Conflict[];
  /** What cannot be taken back. */
  uncovered: string[];
  /** Git refs that moved, and that are put back only on request. */
  refs: string[];
  /** Files that were taken back in a worktree, while a merge keeps their change in the project. */
  stillMerged?: string[];
}

/** What has become of a turn's changes. */
export interface TurnState {
  turn: number;
  state: 'in place' | 'partly undone' | 'undone';
  /** How many files still have a change of the turn. */
  files: number;
  canUndo: boolean;
  canRedo: boolean;
  uncovered: string[];
}
