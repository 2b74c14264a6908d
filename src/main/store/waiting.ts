import type { Pending, QueuedMessage } from '../../shared/session.ts';
import type { Sql } from './sqlite.ts';

interface Lists {
  queue: QueuedMessage[];
  cards: Pending[];
}

/** What waits in each session: messages for the model, and cards for the user. */
export class WaitingTable {
  constructor(private readonly sql: Sql) {}

  get<Kind extends keyof Lists>(session: string, kind: Kind): Lists[Kind] {
    const json = this.sql<string>('SELECT items FROM waiting WHERE session = ? AND kind = ?')
      .pluck()
      .get(session, kind);
    return JSON.parse(json ?? '[]');
  }

  set<Kind extends keyof Lists>(session: string, kind: Kind, items: Lists[Kind]): void {
    if (items.length === 0) this.sql('DELETE FROM waiting WHERE session = ? AND kind = ?').run(session, kind);
    else this.sql('INSERT OR REPLACE INTO waiting VALUES (?, ?, ?)').run(session, kind, JSON.stringify(items));
  }
}
