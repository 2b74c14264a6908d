import { join } from 'node:path';
import { DraftTable } from './drafts.ts';
import { EventTable } from './events.ts';
import { RecoveringDatabase } from './recovery.ts';
import { SessionTable } from './sessions.ts';
import { sessionsSchema } from './sessions-schema.ts';
import type { Database, Sql } from './sqlite.ts';
import { WaitingTable } from './waiting.ts';
import { WorktreeTable } from './worktrees.ts';
import { Writers } from './writers.ts';

/** `sessions.db`, which the app and any number of command lines use at once. */
export class Store {
  readonly sessions: SessionTable;
  readonly events: EventTable;
  readonly drafts: DraftTable;
  readonly waiting: WaitingTable;
  readonly worktrees: WorktreeTable;
  readonly file: RecoveringDatabase;
  private readonly database: Database;
  private readonly sql: Sql;
  private readonly writers: Writers;

  constructor(home: string) {
    this.file = new RecoveringDatabase(join(home, 'sessions.db'), sessionsSchema);
    this.database = this.file.database;
    this.sql = this.file.sql;
    this.writers = new Writers(home);
    this.sessions = new SessionTable(this.database, this.sql, this.writers);
    this.events = new EventTable(this.database, this.sql);
    this.drafts = new DraftTable(this.sql);
    this.waiting = new WaitingTable(this.sql);
    this.worktrees = new WorktreeTable(this.database, this.sql);
  }

  /** Runs `work` in one transaction. */
  together<Result>(work: () => Result): Result {
    return this.database.transaction(work).immediate();
  }

  /** Runs many queries in one transaction, which saves taking a lock for each. */
  reading<Result>(work: () => Result): Result {
    return this.database.transaction(work).deferred();
  }

  /** Changes whenever another process has written. */
  get version(): number {
    return this.database.pragma('data_version', { simple: true }) as number;
  }

  /** Where the damaged file is kept, if this process has recovered from one. */
  get damaged(): string | undefined {
    return this.file.recovered.at(-1);
  }

  /** Checks all of the file. Returns how many sessions from before its latest damage are there, if it ever had any. */
  recover(): number | undefined {
    this.file.check();
    const at = this.file
      .keptFiles()
      .at(-1)
      ?.match(/damaged-(\d+)/)?.[1];
    return at ? this.sessions.list().filter(({ createdAt }) => createdAt <= Number(at)).length : undefined;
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
    this.file.close();
  }
}
