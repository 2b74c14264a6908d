import type { CheckVerdict } from '../../shared/checks.ts';
import { type SessionEvent, writeTypes } from '../../shared/events.ts';
import { sha256 } from './hash.ts';
import type { Database, Sql } from './sqlite.ts';

export interface MessageHit {
  session: string;
  seq: number;
  text: string;
}

/** The trigram index cannot find anything shorter. */
const shortestIndexed = 3;

export class EventTable {
  constructor(
    private readonly database: Database,
    private readonly sql: Sql,
  ) {}

  /** A finished or discarded reply takes the place of its streamed batches; nothing else is ever removed. */
  append(session: string, event: SessionEvent): void {
    const insert = () =>
      this.sql('INSERT INTO events (session, seq, type, event) VALUES (?, ?, ?, ?)').run(
        session,
        event.seq,
        event.type,
        JSON.stringify(event),
      );
    if (event.type !== 'reply' && event.type !== 'discarded') return void insert();
    const replace = this.database.transaction(() => {
      this.sql(
        `DELETE FROM events INDEXED BY streamed_events
         WHERE session = @session AND type = 'streamed' AND event ->> 'thread' IS @thread
         AND seq > (SELECT coalesce(max(seq), 0) FROM events WHERE session = @session AND type = 'turn_started')`,
      ).run({ session, thread: event.thread ?? null });
      insert();
    });
    replace.immediate();
  }

  after(session: string, seq = 0): SessionEvent[] {
    return this.sql<string>('SELECT event FROM events WHERE session = ? AND seq > ? ORDER BY seq')
      .pluck()
      .all(session, seq)
      .map((text) => JSON.parse(text));
  }

  /**
   * A checkout's events of some types that name no entry of its history, by session and then in order.
   * Give `last` as `after` next time, to get only what is new.
   */
  withoutEntry(workspace: string, worktree: string | null, types: SessionEvent['type'][], after: number) {
    const newest = this.sql<number>("SELECT id FROM events WHERE type != 'streamed' ORDER BY id DESC LIMIT 1");
    const last = newest.pluck().get() ?? 0;
    const rows = this.sql<{ session: string; event: string }>(
      `SELECT session, event FROM events NOT INDEXED
       WHERE id > ? AND id <= ? AND type IN (SELECT value FROM json_each(?)) AND event ->> 'entry' IS NULL
       AND session IN (SELECT id FROM sessions WHERE workspace = ? AND worktree IS ?) ORDER BY session, seq`,
    ).all(after, last, JSON.stringify(types), workspace, worktree);
    return { last, found: rows.map(({ session, event }) => ({ session, event: JSON.parse(event) as SessionEvent })) };
  }

  /** Whether the session has an event of any of these types. */
  hasType(session: string, ...types: SessionEvent['type'][]): boolean {
    const query = `SELECT 1 FROM events WHERE session = ? AND type IN (${types.map(() => '?')})`;
    return this.sql(query).pluck().get(session, types) !== undefined;
  }

  /** The last word of the checks, unless files have been written since. */
  verdict(session: string): CheckVerdict | undefined {
    const last = this.sql<CheckVerdict | null>(
      `SELECT event ->> 'verdict' FROM events WHERE session = ? AND (type IN ('${writeTypes.join("', '")}')
       OR type IN ('checked', 'turn_ended') AND event ->> 'verdict' IS NOT NULL) ORDER BY seq DESC LIMIT 1`,
    );
    return last.pluck().get(session) ?? undefined;
  }

  /** In US dollars. */
  cost(session: string): number {
    const query = "SELECT total(event ->> '$.usage.cost') FROM events WHERE session = ? AND type IN ('reply', 'spent')";
    return this.sql<number>(query).pluck().get(session) ?? 0;
  }

  /** The newest messages that hold every word, in any letter case. */
  search(words: string[], session?: string): MessageHit[] {
    const long = words.filter((word) => [...word].length >= shortestIndexed);
    const short = words.filter((word) => !long.includes(word));
    const tests = [
      ...(long.length > 0
        ? [['messages MATCH ?', long.map((word) => `"${word.replaceAll('"', '""')}"`).join(' ')]]
        : []),
      ...short.map((word) => ['instr(lower(text), lower(?))', word]),
      ...(session ? [['+session = ?', session]] : []),
    ];
    return this.sql<MessageHit>(
      `SELECT session, seq, text FROM messages CROSS JOIN events ON events.id = messages.rowid
       WHERE ${tests.map(([test]) => test).join(' AND ')} ORDER BY messages.rowid DESC LIMIT 100`,
    ).all(tests.map(([, value]) => value));
  }

  /** Returns the hash. */
  putImage(session: string, bytes: Buffer): string {
    const hash = sha256(bytes);
    this.sql('INSERT OR IGNORE INTO images VALUES (?, ?, ?)').run(session, hash, bytes);
    return hash;
  }

  image(hash: string): Buffer | undefined {
    return this.sql<{ bytes: Buffer }>('SELECT bytes FROM images WHERE hash = ?').get(hash)?.bytes;
  }
}
