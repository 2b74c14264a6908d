import type { PathChange } from '../../../shared/history.ts';
import { foldersAbove, nameOf, parentOf } from './paths.ts';

/** Tells, from files that moved, where the other things in their folders belong if those moved as a whole. */
export function followMoves(files: Iterable<Pick<PathChange, 'path' | 'movedFrom'>>) {
  const folders = new Map<string, string>();
  for (const { path, movedFrom } of files) {
    let [from, to] = [movedFrom ?? '', path];
    while (nameOf(from) === nameOf(to) && parentOf(from) && parentOf(to)) {
      [from, to] = [parentOf(from), parentOf(to)];
      folders.set(from, to);
    }
  }
  return (path: string): string | undefined => {
    const folder = foldersAbove(path).find((each) => folders.has(each));
    return folder && folders.get(folder) + path.slice(folder.length);
  };
}
