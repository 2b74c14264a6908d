import { join } from 'node:path';
import { sha256 } from './hash.ts';
import { type Database, openOrRecreate, type Sql, statementsOf } from './sqlite.ts';

const migrations = [
  `CREATE TABLE blobs (hash TEXT PRIMARY KEY, used_at INTEGER NOT NULL, bytes BLOB NOT NULL);
   CREATE INDEX blobs_by_use ON blobs (used_at);
   CREATE TABLE epoch (id TEXT NOT NULL);
   INSERT INTO epoch VALUES (hex(randomblob(8)));`,
];

export const retention = { days: 30, bytes: 2 ** 30 };

const day = 86_400_000;

/** File contents, stored once each under the SHA-256 of their bytes. The file is opened on first use. */
export class Blobs {
  private opened?: { database: Database; sql: Sql };
  private sincePruning = Infinity;

  constructor(
    private readonly home: string,
    private readonly limits = retention,
  ) {}

  /** Changes whenever a blob is lost, so that whoever holds hashes knows to check them. */
  get epoch(): string {
    return this.open().sql<{ id: string }>('SELECT id FROM epoch').get()?.id ?? '';
  }

  /** Returns the hash. */
  put(bytes: Uint8Array): string {
    const hash = sha256(bytes);
    if (this.keep(hash)) return hash;
    if (this.sincePruning > this.limits.bytes / 64) this.prune();
    this.sincePruning += bytes.length;
    this.open().sql('INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)').run(hash, Date.now(), bytes);
    return hash;
  }

  /** Counts a blob as used now, to within an hour, so that most uses need no write. Says whether it is there. */
  keep(hash: string): boolean {
    const { sql } = this.open();
    const found = sql<{ used_at: number }>('SELECT used_at FROM blobs WHERE hash = ?').get(hash);
    if (found && Date.now() - found.used_at > day / 24) {
      sql('UPDATE blobs SET used_at = ? WHERE hash = ?').run(Date.now(), hash);
    }
    return found !== undefined;
  }

  /** Absent once it has been pruned. */
  get(hash: string): Buffer | undefined {
    return this.open().sql<{ bytes: Buffer }>('SELECT bytes FROM blobs WHERE hash = ?').get(hash)?.bytes;
  }

  /** Runs `work` in one transaction. */
  together<Result>(work: () => Result): Result {
    return this.open().database.transaction(work).immediate();
  }

  close(): void {
    this.opened?.database.close();
  }

  /** Drops what was used longest ago. It goes well past the limits, so that it is seldom needed. */
  private prune(): void {
    const { database, sql } = this.open();
    const pages = (which: string) => database.pragma(which, { simple: true }) as number;
    const size = () => (pages('page_count') - pages('freelist_count')) * pages('page_size');
    const oldest = () => sql<{ at: number | null }>('SELECT min(used_at) AS at FROM blobs').get()?.at ?? Infinity;
    const expiry = Date.now() - this.limits.days * day;
    this.sincePruning = 0;
    const isFull = size() > this.limits.bytes;
    if (!isFull && oldest() > expiry - 7 * day) return;
    this.together(() => {
      sql('DELETE FROM blobs WHERE used_at < ?').run(expiry);
      const dropOldest = sql('DELETE FROM blobs WHERE rowid IN (SELECT rowid FROM blobs ORDER BY used_at LIMIT 8)');
      while (isFull && size() > this.limits.bytes * 0.75 && dropOldest.run().changes > 0);
      sql('UPDATE epoch SET id = hex(randomblob(8))').run();
    });
  }

  /** A damaged file costs the history of undo, and must not also stop every edit. */
  private open() {
    this.opened ??= openOrRecreate(join(this.home, 'checkpoints.db'), migrations, (database) => ({
      database,
      sql: statementsOf(database),
    }));
    return this.opened;
  }
}
