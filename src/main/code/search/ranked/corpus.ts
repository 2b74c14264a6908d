import { isBinary } from '../../../checkout/files/encoding.ts';
import { largestSource, type SourceFile } from '../sources.ts';
import { isProse } from './chunks.ts';
import { decodeLines, indexFile } from './file-index.ts';
import { type IndexEntry, IndexStore, type Omission } from './index-store.ts';
import { favourCentral, type IndexedFile, indexedFile, type Ranked, rank } from './rank.ts';

/** A file's path, size and time of last change. */
export type ListedFile = [path: string, size: number, mtimeMs: number];

export interface Coverage {
  indexed: number;
  omitted: Partial<Record<Omission | 'overflow', number>>;
}

const binaryName = /\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|jar|woff2?|ttf|mp[34]|mo|pyc|class|wasm|so|dll|exe|a|o)$/i;
const generatedName = /(\.min\.(js|css)|\.map|\.lock|-lock\.(json|yaml)|(^|\/)go\.sum)$/;

/** The indexed project. A refresh is `begin`, `note` for every file, then `settle`, then `add` for what that asks for. */
export class Corpus {
  private readonly store: IndexStore;
  private readonly entries = new Map<string, IndexEntry>();
  private readonly files = new Map<string, IndexedFile>();
  private readonly listed = new Map<string, ListedFile>();
  private stamps = new Map<string, string>();
  private overflow = 0;
  /** The last answer, until a file changes. */
  private last?: { asked: string; ranked: Ranked[] };

  constructor(file: string) {
    const { store, entries } = IndexStore.open(file);
    this.store = store;
    for (const entry of entries) this.keep(entry);
  }

  /** Drops what a refresh that was stopped has noted. */
  begin(): void {
    this.listed.clear();
  }

  note(files: ListedFile[]): void {
    for (const file of files) this.listed.set(file[0], file);
  }

  /** Forgets what is gone, and returns what must be read. Only the first `limit` files that need reading are covered. */
  settle(limit: number): ListedFile[] {
    const all = [...this.listed.values()];
    const surplus =
      all.length > limit
        ? all
            .filter((file) => !omissionByNameOrSize(file))
            .sort(shallowFirst)
            .slice(limit)
        : [];
    for (const [path] of surplus) this.listed.delete(path);
    this.overflow = surplus.length;

    const gone = [...this.entries.keys()].filter((path) => !this.listed.has(path));
    if (gone.length > 0) this.store.remove(gone);
    for (const path of gone) this.forget(path);

    const changed = [...this.listed.values()].filter((file) => this.entries.get(file[0])?.stamp !== stampOf(file));
    this.listed.clear();
    this.stamps = new Map(changed.map((file) => [file[0], stampOf(file)]));
    this.save(
      changed.flatMap((file) => {
        const omitted = omissionByNameOrSize(file);
        return omitted ? [{ path: file[0], stamp: stampOf(file), omitted }] : [];
      }),
    );
    return changed.filter((file) => !omissionByNameOrSize(file));
  }

  add(sources: SourceFile[]): void {
    this.save(sources.map((source) => entryOf(source, this.stamps.get(source.path) ?? '')));
  }

  search(
    query: string,
    expand: boolean,
    limit: number,
  ): { hits: { path: string; chunk: number }[]; coverage: Coverage } {
    const asked = `${expand} ${query}`;
    if (this.last?.asked !== asked) {
      const files = [...this.files.values()];
      this.last = { asked, ranked: expand ? favourCentral(files, rank(files, query)) : rank(files, query) };
    }
    const omitted: Coverage['omitted'] = this.overflow > 0 ? { overflow: this.overflow } : {};
    for (const entry of this.entries.values()) {
      if ('omitted' in entry) omitted[entry.omitted] = (omitted[entry.omitted] ?? 0) + 1;
    }
    const hits = this.last.ranked.slice(0, limit).map(({ file, chunk }) => ({ path: file.path, chunk }));
    return { hits, coverage: { indexed: this.files.size, omitted } };
  }

  private save(entries: IndexEntry[]): void {
    if (entries.length > 0) this.store.save(entries);
    for (const entry of entries) this.keep(entry);
  }

  private keep(entry: IndexEntry): void {
    this.forget(entry.path);
    this.entries.set(entry.path, entry);
    if (!('index' in entry)) return;
    this.files.set(entry.path, indexedFile(entry.path, entry.index));
    this.last = undefined;
  }

  private forget(path: string): void {
    this.entries.delete(path);
    if (this.files.delete(path)) this.last = undefined;
  }
}

const stampOf = ([, size, mtimeMs]: ListedFile) => `${size} ${mtimeMs}`;
const shallowFirst = ([a]: ListedFile, [b]: ListedFile) =>
  a.split('/').length - b.split('/').length || (a < b ? -1 : 1);

function omissionByNameOrSize([path, size]: ListedFile): Omission | undefined {
  if (binaryName.test(path)) return 'binary';
  if (size > largestSource) return 'large';
  return generatedName.test(path) ? 'minified' : undefined;
}

function entryOf({ path, bytes }: SourceFile, stamp: string): IndexEntry {
  // Without a stamp it is tried again: becoming readable does not change a file's time.
  if (!bytes) return { path, stamp: '', omitted: 'unreadable' };
  if (isBinary(Buffer.from(bytes))) return { path, stamp, omitted: 'binary' };
  const lines = decodeLines(bytes);
  if (!isProse(path) && bytes.length / lines.length > 2000) return { path, stamp, omitted: 'minified' };
  return { path, stamp, index: indexFile(path, lines) };
}
