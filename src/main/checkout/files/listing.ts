import { posix } from 'node:path';
import { count } from '../../../shared/format.ts';
import type { FileEntry } from '../../host/files.ts';
import { savedOutputsOf } from '../saved-output.ts';
import { compileGlob } from './globs.ts';
import type { Readable } from './readable.ts';

const maxShown = 500;
const maxScanned = 100_000;

/** Listed, but entered only on request: they are large and rarely of interest. */
const bulkFolders = ['.git', '.hg', '.svn', 'node_modules', '.venv', '__pycache__'];

export interface ListOptions {
  recursive?: boolean;
  pattern?: string;
  sort?: 'name' | 'time';
}

/** An entry a line. A folder ends in `/` and a symlink in `@`. */
export async function listFolder({ checkout, file: folder, nameOf }: Readable, options: ListOptions): Promise<string> {
  const { recursive, pattern, sort } = options;
  const depth = recursive || pattern?.includes('/') ? 3 : 1;
  const scanned = await checkout.host.scan(folder.absolute, { depth, limit: maxScanned, skip: bulkFolders });
  const glob = pattern ? compileGlob(pattern, folder.path, checkout.root) : undefined;
  const entries = scanned.filter(({ path }) => glob?.matches(posix.join(folder.path, path)) ?? true);
  const depthOf = (entry: FileEntry) => entry.path.split('/').length;
  const goesDeeper =
    (glob || recursive) && scanned.some((entry) => entry.kind === 'folder' && depthOf(entry) === depth);
  const notes = goesDeeper ? [`(Only ${count(depth, 'level')} deep. glob finds files at any depth.)`] : [];
  if (entries.length === 0) {
    const name = nameOf(folder.path);
    return [pattern ? `Nothing in ${name} matches ${pattern}.` : `${name} is empty.`, ...notes].join('\n');
  }

  // A folder's entries come right after it, ahead of a neighbour such as `folder.txt`.
  const key = ({ path }: FileEntry) => path.replaceAll('/', '\0');
  const byName = (a: FileEntry, b: FileEntry) => (key(a) < key(b) ? -1 : 1);
  const describe = ({ path, kind, mtimeMs }: FileEntry) => {
    const mark = { folder: '/', symlink: '@', file: '', other: '' }[kind];
    const time = sort === 'time' ? `  ${new Date(mtimeMs).toISOString().slice(0, 16)}Z` : '';
    return nameOf(posix.join(folder.path, path)) + mark + time;
  };
  entries.sort((a, b) => (sort === 'time' ? b.mtimeMs - a.mtimeMs : depthOf(a) - depthOf(b)) || byName(a, b));
  const shown = entries.slice(0, maxShown);
  if (sort !== 'time') shown.sort(byName);
  const left = entries.length - shown.length;
  if (left > 0 || scanned.length >= maxScanned) {
    const more = `${scanned.length >= maxScanned ? 'Over ' : ''}${count(left, 'more entry', 'more entries')}`;
    const where = savedOutputsOf(checkout).save(entries.map(describe).join('\n'), shown.length + 1);
    notes.push(`(${more} not shown. Narrow it with path or pattern. ${where})`);
  }
  return [...shown.map(describe), ...notes].join('\n');
}
