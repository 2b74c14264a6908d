import { randomUUID } from 'node:crypto';
import type { Entry } from '../../shared/history.ts';
import type { Blobs } from './blobs.ts';

const firstTime = Date.UTC(2020, 0);

/** Ids come from the clock, so that none is used twice even if the store is lost. This one sorts after `last`. */
export function entryIdAt(at: number, last = '0'): string {
  return Math.max(at - firstTime, Number.parseInt(last, 36) + 1)
    .toString(36)
    .padStart(8, '0');
}

/** One checkout's entries. An open one is an intent, whose writes may not have happened yet. */
export class EntryTable {
  private cached: Entry[] = [];

  constructor(
    private readonly store: Pick<Blobs, 'sql'>,
    private readonly checkout: string,
  ) {}

  get lastId(): string {
    const last = this.store.sql<string | null>('SELECT max(id) FROM entries WHERE checkout = ?');
    return last.pluck().get(this.checkout) ?? '0';
  }

  /** `command` is the id of the running command that made it. */
  add(body: Omit<Entry, 'id' | 'at'>, options: { open?: boolean; command?: string } = {}): Entry {
    const at = Date.now();
    const entry = { id: entryIdAt(at, this.lastId), at, ...body };
    this.insert(entry, options);
    return entry;
  }

  /** Does nothing if the id is taken. */
  insert(entry: Entry, { open, command }: { open?: boolean; command?: string } = {}): void {
    const row = [this.checkout, entry.id, entry.at, open ? 1 : 0, command ?? null, JSON.stringify(entry)];
    this.store.sql('INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?, ?)').run(row);
  }

  complete(entry: Entry): void {
    const update = this.store.sql('UPDATE entries SET open = 0, entry = ? WHERE checkout = ? AND id = ?');
    update.run(JSON.stringify(entry), this.checkout, entry.id);
  }

  remove(id: string): void {
    this.store.sql('DELETE FROM entries WHERE checkout = ? AND id = ?').run(this.checkout, id);
  }

  open(): Entry[] {
    const open = this.store.sql<string>(
      'SELECT entry FROM entries INDEXED BY open_entries WHERE checkout = ? AND open',
    );
    return open
      .pluck()
      .all(this.checkout)
      .map((text) => JSON.parse(text));
  }

  get(id: string): Entry | undefined {
    return this.select('id = ?', id)[0];
  }

  /** Oldest first. Only what is new since the last call is read. */
  all(): readonly Entry[] {
    const last = this.cached.at(-1)?.id ?? '';
    const counted = this.store.sql<number>('SELECT count(*) FROM entries WHERE checkout = ? AND id <= ?');
    const known = counted.pluck().get(this.checkout, last) === this.cached.length ? this.cached : [];
    const added = this.select('id > ? ORDER BY id', known.at(-1)?.id ?? '');
    this.cached = added.length > 0 ? known.concat(added) : known;
    return this.cached;
  }

  /** Newest first. */
  page(before: string | undefined, limit: number): Entry[] {
    return this.select('id < ? ORDER BY id DESC LIMIT ?', before ?? '~', limit);
  }

  madeBy(command: string, after: string): Entry[] {
    return this.select('id > ? AND command = ? ORDER BY id', after, command);
  }

  private select(rest: string, ...values: unknown[]): Entry[] {
    const query = this.store.sql<string>(`SELECT entry FROM entries WHERE checkout = ? AND NOT open AND ${rest}`);
    return query
      .pluck()
      .all(this.checkout, ...values)
      .map((text) => JSON.parse(text));
  }
}

/** A checkout's files as they were last seen, and the commands that have been running since. */
export class SnapshotTable<State, Row extends { path: string; hash: string }, Command extends { id: string }> {
  constructor(
    private readonly store: Pick<Blobs, 'sql'>,
    private readonly checkout: string,
  ) {}

  /** Differs after each `save`, by any process. */
  get generation(): string | undefined {
    return this.store.sql<string>('SELECT generation FROM snapshots WHERE checkout = ?').pluck().get(this.checkout);
  }

  state(): State | undefined {
    const text = this.store.sql<string>('SELECT state FROM snapshots WHERE checkout = ?').pluck().get(this.checkout);
    return text === undefined ? undefined : JSON.parse(text);
  }

  /** In order of path. */
  rows(after: string, limit: number): Row[] {
    const page = this.store.sql<string>(
      'SELECT version FROM versions WHERE checkout = ? AND path > ? ORDER BY path LIMIT ?',
    );
    return JSON.parse(`[${page.pluck().all(this.checkout, after, limit)}]`);
  }

  row(path: string): Row | undefined {
    const one = this.store.sql<string>('SELECT version FROM versions WHERE checkout = ? AND path = ?').pluck();
    const text = one.get(this.checkout, path);
    return text === undefined ? undefined : JSON.parse(text);
  }

  /** Returns the new generation. */
  save(state: State, rows: Iterable<Row>, gone: string[]): string {
    const { sql } = this.store;
    const generation = randomUUID();
    sql(
      `INSERT INTO snapshots VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
       SET used_at = excluded.used_at, generation = excluded.generation, state = excluded.state`,
    ).run(this.checkout, Date.now(), generation, JSON.stringify(state));
    for (const path of gone) sql('DELETE FROM versions WHERE checkout = ? AND path = ?').run(this.checkout, path);
    const put = sql(
      'INSERT INTO versions VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET hash = excluded.hash, version = excluded.version',
    );
    for (const row of rows) put.run(this.checkout, row.path, row.hash, JSON.stringify(row));
    return generation;
  }

  /** Keeps the snapshot from being pruned as unused. */
  touch(): void {
    this.store.sql('UPDATE snapshots SET used_at = ? WHERE checkout = ?').run(Date.now(), this.checkout);
  }

  /** Oldest first. */
  running(): Command[] {
    const all = this.store.sql<string>('SELECT command FROM running WHERE checkout = ? ORDER BY rowid').pluck();
    return all.all(this.checkout).map((text) => JSON.parse(text));
  }

  putRunning(command: Command): void {
    const put = 'INSERT INTO running VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET command = excluded.command';
    this.store.sql(put).run(this.checkout, command.id, JSON.stringify(command));
  }

  removeRunning(id: string): void {
    this.store.sql('DELETE FROM running WHERE id = ?').run(id);
  }
}

/** For a project whose folder has moved. */
export function moveHistory(store: Blobs, from: string, to: string): void {
  store.together(() => {
    for (const table of ['entries', 'snapshots']) {
      store.sql(`UPDATE OR IGNORE ${table} SET checkout = ? WHERE checkout = ?`).run(to, from);
    }
  });
}
