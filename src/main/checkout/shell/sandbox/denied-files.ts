import type { Checkout } from '../../checkout.ts';
import { foldersAbove, nameOf } from '../../history/paths.ts';
import { isBuildFolder } from '../../history/scan.ts';
import { findSecretFiles } from './restricted.ts';

/** What the rules deny reading, which the sandbox then keeps from every program. */
export interface ReadDenials {
  /** For a path in the project. Absent if no rule names one. */
  denies?(path: string): boolean;
  /** Absolute paths outside the project. */
  outside: string[];
}

/** Each lock is a mount. Past the first number whole folders are locked, at which more programs fail than at a file. */
const mostLocks = { files: 100, all: 1000 };

const lockFile = /(?:\.lockb?|-lock\.(?:json|yaml)|^go\.sum)$/;

/** The paths to lock. People deny build output and lock files to keep them out of the context, and builds need them. */
export async function findDeniedPaths(checkout: Checkout, denies: (path: string) => boolean): Promise<string[]> {
  const folders = new Map<string, boolean>();
  const isDeniedWhole = (folder: string) => {
    if (!folders.has(folder)) folders.set(folder, denies(`${folder}/*`));
    return folders.get(folder);
  };
  const outermost = (path: string) => foldersAbove(path).findLast(isDeniedWhole);
  const isLocked = (path: string) => {
    const folder = outermost(path);
    return folder ? !isBuildFolder(folder) : denies(path) && !lockFile.test(nameOf(path));
  };
  const files = await findSecretFiles(checkout, isLocked, Infinity);
  const paths = files?.[mostLocks.files] ? [...new Set(files.map((path) => outermost(path) ?? path))] : files;
  if (paths && paths.length <= mostLocks.all) return paths;
  const why = paths ? `cover more than ${mostLocks.all} separate files` : 'could not be applied to all files in time';
  throw new Error(
    `Nothing was run, because the rules that deny reading ${why}. The user can name folders in them, or change them to "ask".`,
  );
}
