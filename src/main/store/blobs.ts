import { statSync } from 'node:fs';
import { join } from 'node:path';
import { nextTurn } from '../concurrency/timing.ts';
import { sha256 } from './hash.ts';
import { explained, RecoveringDatabase, type Schema } from './recovery.ts';
import { isJson } from './salvage.ts';
import { isDamage, journalBytes, type Sql } from './sqlite.ts';

/** The schema of `checkpoints.db`. `history-tables.ts` has the queries for all but the blobs. */
const schema: Schema = {
  migrations: [
    `CREATE TABLE blobs (hash TEXT PRIMARY KEY, used_at INTEGER NOT NULL, bytes BLOB NOT NULL);
     CREATE INDEX blobs_by_use ON blobs (used_at);
     CREATE TABLE epoch (id TEXT NOT NULL);
     INSERT INTO epoch VALUES (hex(randomblob(8)));`,
    `DROP TABLE epoch;
     CREATE TABLE entries (
       checkout TEXT NOT NULL,
       id TEXT NOT NULL,
       at INTEGER NOT NULL,
       open INTEGER NOT NULL,
       command TEXT,
       entry TEXT NOT NULL,
       UNIQUE (checkout, id)
     );
     CREATE INDEX open_entries ON entries (checkout) WHERE open;
     CREATE INDEX entries_by_time ON entries (at);
     CREATE TABLE snapshots (
       checkout TEXT PRIMARY KEY,
       used_at INTEGER NOT NULL,
       generation TEXT NOT NULL,
       state TEXT NOT NULL
     );
     CREATE TABLE versions (
       checkout TEXT NOT NULL REFERENCES snapshots ON DELETE CASCADE ON UPDATE CASCADE,
       path TEXT NOT NULL,
       hash TEXT NOT NULL,
       version TEXT NOT NULL,
       PRIMARY KEY (checkout, path)
     );
     CREATE TABLE running (
       checkout TEXT NOT NULL REFERENCES snapshots ON DELETE CASCADE ON UPDATE CASCADE,
       id TEXT PRIMARY KEY,
       command TEXT NOT NULL
     );`,
  ],
  // `Blobs` flushes the journal long before this.
  pragmas: ['wal_autocheckpoint = 8000'],
  checkRow(table, row) {
    if (table === 'blobs') return row.bytes instanceof Uint8Array && sha256(row.bytes) === row.hash ? row : undefined;
    // A snapshot with holes would show files as new, so it is taken again.
    return table === 'entries' && isJson(row.entry) ? row : undefined;
  },
  afterRecovery() {},
};

export const retention = { days: 30, bytes: 2 ** 30 };

/** An entry outlasts its contents, so that undo can say why it is too late. */
const entryDays = 365;

const day = 86_400_000;

/** File contents, stored once each under the SHA-256 of their bytes, in `checkpoints.db`. That is opened on first use. */
export class Blobs {
  private opened?: RecoveringDatabase;
  private isFlushDue = false;
  private sincePruning = Infinity;
  readonly sql: Sql = (text) => this.file.sql(text);

  constructor(
    readonly home: string,
    private readonly limits = retention,
  ) {}

  get file(): RecoveringDatabase {
    this.opened ??= new RecoveringDatabase(join(this.home, 'checkpoints.db'), schema);
    return this.opened;
  }

  /** How often this process has found the file damaged. */
  get recoveries(): number {
    return this.opened?.recovered.length ?? 0;
  }

  /** Returns the hash. */
  put(bytes: Uint8Array): string {
    const hash = sha256(bytes);
    if (this.keep(hash)) return hash;
    if (this.sincePruning > this.limits.bytes / 64) this.prune();
    this.sincePruning += bytes.length;
    this.sql('INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)').run(hash, Date.now(), bytes);
    return hash;
  }

  /** Counts a blob as used now, to within an hour, so that most uses need no write. Says whether it is there. */
  keep(hash: string): boolean {
    const found = this.sql<{ used_at: number }>('SELECT used_at FROM blobs WHERE hash = ?').get(hash);
    if (found && Date.now() - found.used_at > day / 24) {
      this.sql('UPDATE blobs SET used_at = ? WHERE hash = ?').run(Date.now(), hash);
    }
    return found !== undefined;
  }

  /** As `keep`, for many at once. */
  keepAll(hashes: string[]): void {
    const update = 'UPDATE blobs SET used_at = ? WHERE hash IN (SELECT value FROM json_each(?)) AND +used_at < ?';
    this.sql(update).run(Date.now(), JSON.stringify(hashes), Date.now() - day / 24);
  }

  /** Absent once it has been pruned. Bytes that damage has altered are dropped, and never given out. */
  get(hash: string): Buffer | undefined {
    return this.recovering(() => {
      const bytes = this.sql<{ bytes: Buffer }>('SELECT bytes FROM blobs WHERE hash = ?').get(hash)?.bytes;
      if (!bytes || sha256(bytes) === hash) return bytes;
      this.sql('DELETE FROM blobs WHERE hash = ?').run(hash);
      return undefined;
    });
  }

  /** Runs `work` in one transaction. */
  together<Result>(work: () => Result): Result {
    const result = this.recovering(() => this.file.database.transaction(work).immediate());
    void this.flushJournal();
    return result;
  }

  close(): void {
    this.opened?.close();
  }

  /** SQLite would do this inside a commit. It waits for the disk, so it gets a turn of the event loop to itself. */
  private async flushJournal(): Promise<void> {
    const { path, database } = this.file;
    try {
      if (this.isFlushDue || statSync(`${path}-wal`).size <= journalBytes) return;
      this.isFlushDue = true;
      await nextTurn();
      this.isFlushDue = false;
      database.pragma('wal_checkpoint(PASSIVE)');
    } catch {
      // The file is closed, or the next write reports the cause. Nothing is lost, as the journal keeps it.
    }
  }

  private recovering<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (isDamage(error) && this.file.heal()) return work();
      throw explained(error, join(this.home, 'checkpoints.db'));
    }
  }

  /**
   * Drops what was used longest ago, but nothing that a snapshot has: the next command may delete that file.
   * It goes well past the limits, so that it is seldom needed.
   */
  private prune(): void {
    const { sql } = this;
    const pages = (which: string) => this.file.database.pragma(which, { simple: true }) as number;
    const size = () => (pages('page_count') - pages('freelist_count')) * pages('page_size');
    const oldest = () => sql<{ at: number | null }>('SELECT min(used_at) AS at FROM blobs').get()?.at ?? Infinity;
    const now = Date.now();
    const expiry = now - this.limits.days * day;
    this.sincePruning = 0;
    const isFull = size() > this.limits.bytes;
    if (!isFull && oldest() > expiry - 7 * day) return;
    this.together(() => {
      sql('DELETE FROM entries WHERE at < ?').run(now - entryDays * day);
      sql('DELETE FROM snapshots WHERE used_at < ?').run(expiry);
      if (isFull) {
        sql('DELETE FROM snapshots WHERE used_at < ? AND checkout NOT IN (SELECT checkout FROM running)').run(
          now - day,
        );
      }
      sql('UPDATE blobs SET used_at = ? WHERE used_at < ? AND hash IN (SELECT hash FROM versions)').run(now, expiry);
      sql('DELETE FROM blobs WHERE used_at < ?').run(expiry);
      const unused = 'SELECT rowid FROM blobs WHERE hash NOT IN (SELECT hash FROM versions) ORDER BY used_at';
      for (const row of isFull ? sql<number>(unused).pluck().all() : []) {
        if (size() <= this.limits.bytes * 0.75) break;
        sql('DELETE FROM blobs WHERE rowid = ?').run(row);
      }
    });
  }
}
