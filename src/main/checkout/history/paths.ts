import { join } from 'node:path';
import type { Checkout } from '../checkout.ts';

export const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);

/** The project itself is ''. */
export const parentOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf('/')));

/** The folders on the way to a path, nearest first. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let folder = parentOf(path); folder; folder = parentOf(folder)) folders.push(folder);
  return folders;
}

export function isBelow(path: string, folders: Pick<Set<string>, 'has'>): boolean {
  return foldersAbove(path).some((folder) => folders.has(folder));
}

/** Exists from a process's first use of the history until it closes properly. */
export const inUseMarker = ({ dataFolder }: Pick<Checkout, 'dataFolder'>) => join(dataFolder, 'history.in-use');
