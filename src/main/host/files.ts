import { shortHash } from '../store/hash.ts';

export interface Stat {
  kind: 'file' | 'folder' | 'symlink' | 'other';
  size: number;
  mtimeMs: number;
  /** Moves with every change to the file, also one that puts `mtimeMs` back. */
  ctimeMs: number;
  /** The whole `st_mode`: type and permissions. */
  mode: number;
}

export interface ReadRequest {
  path: string;
  offset?: number;
  /** At most this many bytes. 0 asks for the real path and the stat alone. */
  length?: number;
  /** If the path itself is a symlink, read the link: its bytes are its target. */
  keepLink?: boolean;
}

export interface FileRead {
  /** With every symlink resolved, also for a path that does not exist yet. */
  realPath: string;
  /** Absent when nothing is there. */
  stat?: Stat;
  /** Present for a file that could be read. */
  bytes?: Buffer;
  /** Why it could not be, such as `EACCES` or `ELOOP`. */
  error?: string;
}

export interface FileEntry extends Stat {
  /** Relative to the scanned folder, with forward slashes. */
  path: string;
  /** Its content, if that came with the scan. */
  bytes?: Buffer;
}

export interface ScanOptions {
  /** 1 lists the folder's own entries. */
  depth?: number;
  limit?: number;
  /** Folders that are listed but not entered: a name anywhere, or `/` and a path from the scanned folder. */
  skip?: string[];
  /** The last result for the same folder. A host may use it to do less; the result is the same without it. */
  previous?: FileEntry[];
  /** Only the paths and kinds matter, so a file's size, times and mode may be 0. */
  namesOnly?: boolean;
  /** The files that have changed since `previous` will be read next, so a remote host brings a few small ones along. */
  withChanged?: boolean;
}

/** A write never follows a symlink at `path`. It treats the link as a file whose bytes are its target. */
export interface Write {
  path: string;
  /** `null` deletes the file. */
  bytes: Uint8Array | null;
  /** The SHA-256 that the file must still have, or `null` if it must not exist. */
  expected: string | null;
  /** Without it an existing file keeps its own, and a read-only one is refused. A symlink's mode makes a symlink. */
  mode?: number;
}

export interface FolderChanges {
  remove: string[];
  make: string[];
  modes?: { path: string; mode: number }[];
}

export interface HostFiles {
  read(requests: ReadRequest[]): Promise<FileRead[]>;
  /** Never follows a symlink. A folder comes before its entries; one that is missing has none. */
  scan(folder: string, options?: ScanOptions): Promise<FileEntry[]>;
  /**
   * All or nothing; rejects with a `WriteError`. Makes the folders that are missing, and returns them.
   * With `root`, that folder must still be there, and a file with a symlink on the way to it counts as `CHANGED`.
   */
  write(writes: Write[], root?: string): Promise<string[]>;
  /** Removes those of `remove` that are empty, in order, then makes `make`, then sets `modes`. What cannot be done is left. */
  arrangeFolders(folders: FolderChanges): Promise<void>;
  /** Moves files of any size, in order, and keeps their times. Makes the folders that are missing, and replaces nothing. */
  move(moves: { from: string; to: string }[]): Promise<void>;
}

/** `code` is the system's, or `CHANGED` when the file is not as expected. */
export class WriteError extends Error {
  constructor(
    readonly path: string,
    readonly code: string,
  ) {
    super(`Cannot write ${path}: ${code}`);
  }
}

/** What a write calls the file that it stages beside its target. Only a crash leaves one behind. */
export const stagedName = /^\.tenon-[0-9a-f]{16}\.tmp$/;

export const stagedNameOf = (name: string) => `.tenon-${shortHash(name, 16)}.tmp`;

/** A staged file that has not been touched for this long has no writer any more. */
export const abandonedAfterMs = 10_000;

/** The coarsest clock of any file system in use. Two changes within one tick may leave the same times. */
export const longestTickMs = 2000;

export function sameStamp(one: Omit<Stat, 'kind'>, other: Omit<Stat, 'kind'>): boolean {
  return (
    one.ctimeMs === other.ctimeMs && one.mtimeMs === other.mtimeMs && one.size === other.size && one.mode === other.mode
  );
}

export function isLinkMode(mode: number | undefined): boolean {
  return ((mode ?? 0) & 0o170000) === 0o120000;
}
