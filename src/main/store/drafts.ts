import type { StoredDraft } from '../../shared/drafts.ts';
import type { Sql } from './sqlite.ts';

/** What the user has half written or chosen, as JSON by owner and key. */
export class DraftTable {
  /** Told of each change that this process makes. */
  onChange: (draft: StoredDraft) => void = () => {};

  constructor(private readonly sql: Sql) {}

  get(owner: string, key: string): unknown {
    const json = this.sql<string>('SELECT value FROM drafts WHERE owner = ? AND key = ?').pluck().get(owner, key);
    return json === undefined ? undefined : JSON.parse(json);
  }

  list(owner?: string): StoredDraft[] {
    const [condition, ...values] = owner === undefined ? ['true'] : ['owner = ?', owner];
    return this.sql<StoredDraft & { value: string }>(`SELECT owner, key, value FROM drafts WHERE ${condition}`)
      .all(...values)
      .map((row) => ({ ...row, value: JSON.parse(row.value) }));
  }

  /** `null` and `undefined` remove the draft. */
  set(owner: string, key: string, value: unknown = null): void {
    const { changes } =
      value === null
        ? this.sql('DELETE FROM drafts WHERE owner = ? AND key = ?').run(owner, key)
        : this.sql('INSERT OR REPLACE INTO drafts VALUES (?, ?, ?)').run(owner, key, JSON.stringify(value));
    if (changes > 0) this.onChange({ owner, key, value });
  }

  /** A draft that the new owner has already is kept. */
  move(from: string, to: string): void {
    for (const { key, value } of this.list(from)) {
      if (this.get(to, key) !== undefined) continue;
      this.set(to, key, value);
      this.set(from, key, null);
    }
  }
}
