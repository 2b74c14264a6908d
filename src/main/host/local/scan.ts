import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { pace } from '../../concurrency/timing.ts';
import { type FileEntry, longestTickMs, type ScanOptions, sameStamp } from '../files.ts';
import { entryOf } from './read.ts';

/** What a scan leaves for the next, which then lists only the folders that changed and makes little garbage. */
interface Node {
  name: string;
  path: string;
  absolute: string;
  /** As its folder was last listed. */
  isFile?: boolean;
  entry?: FileEntry;
  children?: Node[];
  /** The folder's entry when `children` was listed, unless it was so young that a change might not show in it. */
  listedAs?: FileEntry;
}

const trees = new WeakMap<FileEntry[], Node>();

/** Breadth first, so a limit cuts off the deepest entries. */
export async function scan(root: string, options: ScanOptions = {}): Promise<FileEntry[]> {
  const { depth = Infinity, limit = Infinity, previous, namesOnly } = options;
  const skip = new Set(options.skip);
  const yieldIfDue = pace();
  const entries: FileEntry[] = [];
  const top = (previous && trees.get(previous)) ?? { name: '', path: '', absolute: root };
  trees.set(entries, top);
  const started = Date.now();
  const folders = [{ folder: top, level: 1 }];
  for (const { folder, level } of folders) {
    for (const node of childrenOf(folder, started)) {
      if (entries.length >= limit) return entries;
      if (namesOnly && node.isFile) {
        entries.push({ path: node.path, kind: 'file', size: 0, mtimeMs: 0, ctimeMs: 0, mode: 0 });
        continue;
      }
      const stats = attempt<Stats>(lstatSync, node.absolute);
      if (!stats) continue;
      if (!node.entry || !sameStamp(node.entry, stats)) node.entry = entryOf(node.path, stats);
      if (entries.push(node.entry) % 256 === 0) await yieldIfDue();
      if (node.entry.kind === 'folder' && level < depth && !skip.has(node.name) && !skip.has(`/${node.path}`)) {
        folders.push({ folder: node, level: level + 1 });
      }
    }
  }
  return entries;
}

const list = (folder: string): Dirent[] => readdirSync(folder, { withFileTypes: true });

function childrenOf(folder: Node, now: number): Node[] {
  const { path, absolute, entry, children, listedAs } = folder;
  if (children && listedAs && listedAs === entry) return children;
  const names = attempt(list, `${absolute}/`);
  const known = new Map(children?.map((child) => [child.name, child]));
  folder.listedAs = names && entry && now - entry.ctimeMs > longestTickMs ? entry : undefined;
  folder.children = (names ?? []).map((listed) => {
    const { name } = listed;
    const node = known.get(name) ?? { name, path: path ? `${path}/${name}` : name, absolute: `${absolute}/${name}` };
    node.isFile = listed.isFile();
    return node;
  });
  return folder.children;
}

/** An entry may disappear or become unreadable during the scan. */
function attempt<Result>(call: (path: string) => Result, path: string): Result | undefined {
  try {
    return call(path);
  } catch {
    return undefined;
  }
}
