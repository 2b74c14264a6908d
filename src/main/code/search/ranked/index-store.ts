import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Database, openOrRecreate } from '../../../store/sqlite.ts';
import type { FileIndex } from './file-index.ts';

export type Omission = 'binary' | 'large' | 'minified' | 'unreadable';

/** A file as it was when it had this stamp: its index, or why it has none. */
export type IndexEntry = { path: string; stamp: string } & ({ index: FileIndex } | { omitted: Omission });

interface Row {
  path: string;
  stamp: string;
  omitted: Omission | null;
  postings: Buffer;
  lengths: Buffer;
  symbols: Buffer;
}

const migrations = [
  'CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, omitted TEXT, postings BLOB, lengths BLOB, symbols BLOB)',
];

/** The index on disk. It is only a cache: several processes may write it, and a damaged one is built again. */
export class IndexStore {
  private constructor(private readonly database: Database) {}

  static open(file: string): { store: IndexStore; entries: IndexEntry[] } {
    mkdirSync(dirname(file), { recursive: true });
    return openOrRecreate(file, migrations, (database) => ({
      store: new IndexStore(database),
      entries: Array.from(database.prepare<[], Row>('SELECT * FROM files').iterate(), entryOf),
    }));
  }

  save(entries: IndexEntry[]): void {
    const insert = this.database.prepare('INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)');
    this.forEach(entries, (entry) =>
      'index' in entry
        ? insert.run(entry.path, entry.stamp, null, entry.index.postings, entry.index.lengths, entry.index.symbols)
        : insert.run(entry.path, entry.stamp, entry.omitted, null, null, null),
    );
  }

  remove(paths: string[]): void {
    const remove = this.database.prepare('DELETE FROM files WHERE path = ?');
    this.forEach(paths, (path) => remove.run(path));
  }

  private forEach<Item>(items: Item[], write: (item: Item) => void): void {
    this.database.transaction(() => items.forEach(write)).immediate();
  }
}

function entryOf({ path, stamp, omitted, postings, lengths, symbols }: Row): IndexEntry {
  if (omitted) return { path, stamp, omitted };
  const integers = ({ buffer, byteOffset, length }: Buffer) => new Uint32Array(buffer, byteOffset, length / 4);
  const floats = new Float64Array(postings.buffer, postings.byteOffset, postings.length / 8);
  return { path, stamp, index: { postings: floats, lengths: integers(lengths), symbols: integers(symbols) } };
}
