import type { Stat } from './files.ts';

export interface SearchScope {
  /** The project's root. Paths that come back are relative to it, with forward slashes. */
  root: string;
  /** A file or folder, relative to the root. */
  path: string;
  /** Names of folders that are not entered. */
  skip: string[];
  /** A file name with `*` wildcards. A host may use it to look at fewer files. */
  name?: string;
  /** Only these files, ignored or not, instead of `path`. The caller has checked that none is a symlink. */
  files?: string[];
  /** Also ignored files, and binary ones where the host can search them. */
  unfiltered?: boolean;
  signal?: AbortSignal;
  /** Called if some file or folder could not be opened. */
  onUnreadable?(): void;
}

export interface LineQuery extends SearchScope {
  /** A regular expression in ripgrep's syntax. */
  pattern: string;
  /** Stops at the first match in each file. */
  firstOnly?: boolean;
  /** How many lines before and after each match come with it. */
  context?: number;
  /** That of the files, if it is not UTF-8. A host that cannot decode it rejects. */
  encoding?: string;
}

export interface Hit {
  path: string;
  line: number;
  text: string;
  /** The line is near a match, and is none itself. */
  context?: true;
}

export type Stamp = Pick<Stat, 'size' | 'mtimeMs' | 'ctimeMs'>;

/** Searches honour ignore files and never follow a symlink. Results come in batches; leaving the loop ends the search. */
export interface HostSearch {
  /** Finds the program to search with, where that takes a round trip. */
  warmUpSearch?(): Promise<unknown>;
  findFiles(scope: SearchScope): AsyncIterable<string[]>;
  /** Skips binary files. */
  findLines(query: LineQuery): AsyncIterable<Hit[]>;
  /** For telling cheaply which of many files have changed. The paths are relative to `root`. */
  stamps(root: string, paths: string[]): Promise<(Stamp | undefined)[]>;
}
