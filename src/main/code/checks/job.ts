import type { Folder } from './folders.ts';
import type { Reader } from './output/reader.ts';
import type { Tally } from './output/tally.ts';

/** A file or folder of the project that a run is narrowed to. */
export interface Target {
  path: string;
  isFolder: boolean;
}

/** How to start a program in its folder. */
export interface Invocation {
  argv: string[];
  env?: Record<string, string>;
  /** Where its relative paths start, if not in its folder. */
  base?: string;
}

/** One run of one check program, worked out but not started. */
export interface Job extends Omit<Invocation, 'argv'> {
  kind: 'test' | 'lint';
  /** The framework or linter. */
  name: string;
  folder: string;
  line: string;
  /** The caller wrote the line, not Tenon. */
  given?: boolean;
  /** The line runs a script of the project, so its exit code counts and its output may be in any form. */
  script?: boolean;
  network?: boolean;
  /** How to get the program when it is missing. */
  install?: string;
  /** Its exit code when it finds no tests, if that is not 0. */
  noTestsCode?: number;
  /** Warnings count as failures. */
  strict?: boolean;
  /** What to run instead when the network is not to be had. */
  offline?: Job;
  /** Puts in place what the program needs outside the project. */
  setUp?(): Promise<void>;
  /** Findings in other files are left out. */
  wanted?(file: string): boolean;
  read(tally: Tally): Reader;
}

/** A test runner or a linter. */
export interface Program {
  name: string;
  install?: string;
  /** The files that it is about. Programs with the same ones are alternatives or companions. */
  sources: RegExp;
  /** Whether the folder is the root of a project that uses it. */
  usedIn(folder: Folder): boolean;
  /** Recognises it in a command line. */
  command?: RegExp;
  read(tally: Tally, folder: Folder): Reader;
}

export const sources = {
  go: /\.go$/,
  python: /\.pyi?$/,
  rust: /\.rs$/,
  script: /\.([cm]?[jt]sx?|vue|svelte|astro)$/,
  any: /^/,
};
