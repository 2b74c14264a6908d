import { randomBytes } from 'node:crypto';
import { UsageError } from '../../shared/errors.ts';
import type { Patch } from '../config/jsonc.ts';
import { type Database, type Sql, shrink } from './sqlite.ts';
import type { Writers } from './writers.ts';

export interface SessionRow {
  id: string;
  workspace: string;
  /** Empty until the first message. */
  title: string;
  createdAt: number;
  updatedAt: number;
  /** Set while a Tenon writes to the session, and left behind if that one crashes. */
  writer: string | null;
  /** The id of its worktree, or `null` in the project's own folder. */
  worktree: string | null;
}

const columns = 'id, workspace, title, writer, worktree, created_at AS createdAt, updated_at AS updatedAt';

export class SessionTable {
  constructor(
    private readonly database: Database,
    private readonly sql: Sql,
    private readonly writers: Writers,
  ) {}

  create(workspace: string): SessionRow {
    const id = randomBytes(6).toString('hex');
    const now = Date.now();
    this.sql('INSERT INTO sessions (id, workspace, created_at, updated_at) VALUES (?, ?, ?, ?)').run(
      id,
      workspace,
      now,
      now,
    );
    return this.get(id);
  }

  find(id: string): SessionRow | undefined {
    return this.sql<SessionRow>(`SELECT ${columns} FROM sessions WHERE id = ?`).get(id);
  }

  get(id: string): SessionRow {
    const row = this.find(id);
    if (!row) throw new UsageError(`There is no session "${id}". "tenon sessions" lists them.`);
    return row;
  }

  /** Newest first. */
  list(workspace?: string): SessionRow[] {
    const order = 'ORDER BY updated_at DESC, rowid DESC';
    return workspace === undefined
      ? this.sql<SessionRow>(`SELECT ${columns} FROM sessions ${order}`).all()
      : this.sql<SessionRow>(`SELECT ${columns} FROM sessions WHERE workspace = ? ${order}`).all(workspace);
  }

  /** The newest made comes first. */
  inWorktree(worktree: string): SessionRow[] {
    return this.sql<SessionRow>(`SELECT ${columns} FROM sessions WHERE worktree = ? ORDER BY rowid DESC`).all(worktree);
  }

  setWorktree(id: string, worktree: string | null): void {
    this.sql('UPDATE sessions SET worktree = ? WHERE id = ?').run(worktree, id);
  }

  rename(id: string, title: string): void {
    this.sql('UPDATE sessions SET title = ? WHERE id = ?').run(title, id);
  }

  settings(id: string): Patch {
    return JSON.parse(
      this.sql<{ settings: string }>('SELECT settings FROM sessions WHERE id = ?').get(id)?.settings ?? '{}',
    );
  }

  configure(id: string, settings: Patch): void {
    this.sql('UPDATE sessions SET settings = ? WHERE id = ?').run(JSON.stringify(settings), id);
  }

  runsElsewhere(row: SessionRow): boolean {
    return this.writers.runsElsewhere(row.writer);
  }

  /** Makes this process the session's one writer, or refuses. */
  claim(id: string): void {
    const claim = this.database.transaction(() => {
      if (this.runsElsewhere(this.get(id))) {
        throw new Error(
          'This session is running in another Tenon. Wait for it, or stop it there. Other work can go in a new session.',
        );
      }
      this.sql('UPDATE sessions SET writer = ?, updated_at = ? WHERE id = ?').run(this.writers.self, Date.now(), id);
    });
    claim.immediate();
  }

  release(id: string): void {
    this.sql('UPDATE sessions SET writer = NULL, updated_at = ? WHERE id = ?').run(Date.now(), id);
  }

  /** Copies a session with its events before `before`. The copy works in the same checkout. */
  fork(id: string, before: number): SessionRow {
    const fork = this.database.transaction(() => {
      const { workspace, title, worktree } = this.get(id);
      const copy = this.create(workspace).id;
      this.setWorktree(copy, worktree);
      this.rename(copy, title && `${title} (fork)`);
      // What was allowed "in this session" stays there.
      this.configure(copy, { ...this.settings(id), $granted: undefined });
      this.sql(
        'INSERT INTO events (session, seq, type, event) SELECT ?, seq, type, event FROM events WHERE session = ? AND seq < ? ORDER BY seq',
      ).run(copy, id, before);
      this.sql('INSERT INTO images SELECT ?, hash, bytes FROM images WHERE session = ?').run(copy, id);
      return this.get(copy);
    });
    return fork.immediate();
  }

  delete(id: string): void {
    this.claim(id);
    this.sql('DELETE FROM sessions WHERE id = ?').run(id);
    this.sql("INSERT INTO messages (messages) VALUES ('optimize')").run();
    shrink(this.database);
  }

  relocate(from: string, to: string): void {
    this.sql('UPDATE sessions SET workspace = ? WHERE workspace = ?').run(to, from);
  }
}
