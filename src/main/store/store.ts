import { join } from 'node:path';
import { codeOf, messageOf } from '../../shared/errors.ts';
import { DraftTable } from './drafts.ts';
import { EventTable } from './events.ts';
import { migrations } from './migrations.ts';
import { damagedDatabase, recover, setAside } from './recovery.ts';
import { SessionTable } from './sessions.ts';
import { type Database, isDamage, openDatabase, type Sql, statementsOf } from './sqlite.ts';
import { WaitingTable } from './waiting.ts';
import { Writers } from './writers.ts';

/** Reads the first page of every table and index, which is quick however large they are. */
function probe(database: Database) {
  const parts = database
    .prepare<[], { type: string; name: string; owner: string; sql: string | null }>(
      'SELECT type, name, tbl_name AS owner, sql FROM sqlite_schema WHERE rootpage > 0',
    )
    .all();
  for (const { type, name, owner, sql } of parts) {
    const source = type === 'table' ? `${name} NOT INDEXED` : `${owner} INDEXED BY ${name}`;
    database.prepare(`SELECT 1 FROM ${source} ${sql?.match(/WHERE .*/)?.[0] ?? ''} LIMIT 1`).get();
  }
}

/** SQLite's own words name neither the file nor, when the disk is full, the cause. */
function explained(error: unknown, path: string): unknown {
  if (!/^SQLITE_(IOERR|FULL|CANTOPEN|READONLY)/.test(String(codeOf(error)))) return error;
  return new Error(`${path} cannot be written (${messageOf(error)}). See whether its disk is full or read-only.`);
}

function openChecked(home: string): Database {
  const path = join(home, 'sessions.db');
  let database: Database | undefined;
  try {
    database = openDatabase(path, migrations);
    probe(database);
    return database;
  } catch (error) {
    database?.close();
    if (!isDamage(error)) throw explained(error, path);
    setAside(home);
    return openDatabase(path, migrations);
  }
}

/** `sessions.db`, which the app and any number of command lines use at once. */
export class Store {
  readonly sessions: SessionTable;
  readonly events: EventTable;
  readonly drafts: DraftTable;
  readonly waiting: WaitingTable;
  private readonly database: Database;
  private readonly sql: Sql;
  private readonly writers: Writers;

  constructor(private readonly home: string) {
    this.database = openChecked(home);
    this.sql = statementsOf(this.database);
    this.writers = new Writers(home);
    this.sessions = new SessionTable(this.database, this.sql, this.writers);
    this.events = new EventTable(this.database, this.sql);
    this.drafts = new DraftTable(this.sql);
    this.waiting = new WaitingTable(this.sql);
  }

  /** Runs `work` in one transaction. */
  together<Result>(work: () => Result): Result {
    return this.database.transaction(work).immediate();
  }

  /** Changes whenever another process has written. */
  get version(): number {
    return this.database.pragma('data_version', { simple: true }) as number;
  }

  get damaged(): string | undefined {
    return damagedDatabase(this.home);
  }

  recover(): number {
    const { damaged } = this;
    return damaged ? recover(damaged, this.database) : 0;
  }

  recentWorkspaces(): { id: string; openedAt: number }[] {
    return this.sql<{ id: string; openedAt: number }>(
      'SELECT id, opened_at AS openedAt FROM workspaces ORDER BY opened_at DESC',
    ).all();
  }

  touchWorkspace(id: string): void {
    this.sql('INSERT OR REPLACE INTO workspaces VALUES (?, ?)').run(id, Date.now());
  }

  forgetWorkspace(id: string): void {
    this.sql('DELETE FROM workspaces WHERE id = ?').run(id);
  }

  remember(key: string, value: unknown): void {
    if (value === null || value === undefined) this.sql('DELETE FROM remembered WHERE key = ?').run(key);
    else this.sql('INSERT OR REPLACE INTO remembered VALUES (?, ?)').run(key, JSON.stringify(value));
  }

  recall(): Record<string, unknown> {
    const rows = this.sql<{ key: string; value: string }>('SELECT key, value FROM remembered').all();
    return Object.fromEntries(rows.map(({ key, value }) => [key, JSON.parse(value)]));
  }

  close(): void {
    this.writers.close();
    this.database.close();
  }
}
