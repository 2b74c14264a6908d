import type { LinterName } from '../../../shared/checks.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { type Folder, pathArgument } from './folders.ts';
import type { OutputReader } from './output/reader.ts';
import type { Tally } from './output/tally.ts';

/** A file or folder of the project that a run is narrowed to. */
export interface CheckTarget {
  path: string;
  isFolder: boolean;
}

/** How to start a program in its folder. */
export interface Invocation {
  argv: string[];
  env?: Record<string, string>;
  /** Where its relative paths start, if not in its folder. */
  base?: string;
  /** A failure keeps other tests, or later commands of its script, from running. */
  stopsAtFailure?: boolean;
}

/** One run of a test runner or a linter, planned but not started. */
export interface CheckJob extends Omit<Invocation, 'argv'> {
  kind: 'test' | 'lint';
  /** The framework or linter. */
  name: string;
  folder: string;
  line: string;
  /** The caller wrote the line, not Tenon. */
  given?: boolean;
  /** The line runs a script of the project, so its exit code counts and its output may be in any form. */
  script?: boolean;
  /** A linter that must be able to write to the project, as an incremental type check does. */
  writes?: boolean;
  /** The usual ways to type a command that runs the same tests, from `test-lines.ts`. */
  spellings?: string[];
  /** More folders on the host that it needs to read. */
  readable?: string[];
  network?: boolean;
  /** How to get the program when it is missing. */
  install?: string;
  /** Its exit code when it finds no tests, if that is not 0. */
  noTestsCode?: number;
  /** Warnings count as failures. */
  strict?: boolean;
  /** What to run instead when the network cannot be reached. */
  offline?: CheckJob;
  /** Writes the files that the program needs outside the checkout. */
  setUp?(): Promise<void>;
  /** Findings in other files are left out. */
  wanted?(file: string): boolean;
  read(tally: Tally): OutputReader;
}

/** A test runner or a linter. */
export interface CheckProgram {
  name: string;
  install?: string;
  /** The files that it checks. Programs for the same language share one pattern from `sources`. */
  sources: RegExp;
  /** Whether the folder is the root of a package that uses it. */
  usedIn(folder: Folder): boolean;
  /** Recognises it in a command line. */
  command?: RegExp;
  read(tally: Tally, folder: Folder): OutputReader;
}

export const sources = {
  go: /\.go$/,
  python: /\.pyi?$/,
  rust: /\.rs$/,
  script: /\.([cm]?[jt]sx?|vue|svelte|astro)$/,
  any: /^/,
};

export interface TestOptions {
  /** Empty for all of the folder's tests. */
  targets: CheckTarget[];
  /** The targets are changed sources, and the tests to run are those related to them. */
  related?: boolean;
  config?: string;
  /** The paths of the files under a folder. */
  filesUnder(path: string): Promise<string[]>;
  /** The project has a Python environment of its own. */
  ownPython(): Promise<boolean>;
  env: Record<string, string>;
}

export interface Framework extends CheckProgram {
  /** For a runner that needs no settings: the files that it finds by itself, and the folders in which it is started. */
  discovery?: { testFile: RegExp; isRoot(folder: Folder): boolean };
  noTestsCode?: number;
  invoke(folder: Folder, options: TestOptions): Invocation | Promise<Invocation>;
}

export interface LintOptions {
  checkout: Pick<Checkout, 'host' | 'root'>;
  /** Empty for the whole folder. */
  targets: CheckTarget[];
  config?: string;
  /** A folder that can be written while the project is read-only. */
  cache: string;
}

export interface Linter extends CheckProgram {
  name: LinterName;
  /** For a linter that suits any package of its language: whether the package has chosen it. */
  setUpIn?(folder: Folder): boolean;
  invoke(folder: Folder, options: LintOptions): Invocation | Promise<Invocation>;
}

/** More paths could make the command line too long. Then the whole folder is checked, and the findings are filtered. */
const mostNamedTargets = 200;

export function pathArguments(folder: Folder, targets: CheckTarget[]): string[] {
  return targets.length > 0 && targets.length <= mostNamedTargets
    ? targets.map(({ path }) => pathArgument(folder, path))
    : ['.'];
}

export function configOption(option: string, folder: Folder, config: string | undefined): string[] {
  return config ? [`${option}=${pathArgument(folder, config)}`] : [];
}
