import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../shared/errors.ts';
import { type Database, isDamage, openSqlite } from './sqlite.ts';

type Row = Record<string, unknown>;

const damagedName = /^sessions\.damaged-\d+\.db$/;

function move(from: string, to: string) {
  for (const suffix of ['', '-wal', '-shm']) if (existsSync(from + suffix)) renameSync(from + suffix, to + suffix);
}

export function setAside(home: string): void {
  move(join(home, 'sessions.db'), join(home, `sessions.damaged-${Date.now()}.db`));
}

/** A database that was set aside and has not been recovered from yet. */
export function damagedDatabase(home: string): string | undefined {
  const name = readdirSync(home).find((entry) => damagedName.test(entry));
  return name && join(home, name);
}

/** Reads a table from both ends, so that a bad page in its middle loses only its own rows. */
function readable(source: Database, table: string): Row[] {
  const rows = new Map<unknown, Row>();
  for (const order of ['ASC', 'DESC']) {
    try {
      const all = source.prepare<[], Row>(`SELECT rowid AS place, * FROM ${table} NOT INDEXED ORDER BY rowid ${order}`);
      for (const row of all.iterate()) rows.set(row.place, row);
      break;
    } catch (error) {
      // A file of an earlier version lacks the newer tables.
      if (!isDamage(error) && !messageOf(error).startsWith('no such table')) throw error;
    }
  }
  return [...rows.values()];
}

/** Copies what can still be read into `target`, and returns how many sessions that was. The file is kept. */
export function recover(path: string, target: Database): number {
  const source = openSqlite(path);
  const copy = (table: string, columns: string[], keep: (row: Row) => boolean = () => true) => {
    const insert = target.prepare(`INSERT OR IGNORE INTO ${table} (${columns}) VALUES (${columns.map(() => '?')})`);
    return readable(source, table).filter((row) => keep(row) && insert.run(columns.map((name) => row[name])).changes);
  };
  const copyAll = target.transaction(() => {
    copy('workspaces', ['id', 'opened_at']);
    const sessions = copy('sessions', ['id', 'workspace', 'title', 'settings', 'created_at', 'updated_at']);
    const ids = new Set(sessions.map((row) => row.id));
    copy('events', ['session', 'seq', 'type', 'event'], (row) => ids.has(row.session));
    copy('images', ['session', 'hash', 'bytes'], (row) => ids.has(row.session));
    copy('waiting', ['session', 'kind', 'items'], (row) => ids.has(row.session));
    copy('drafts', ['owner', 'key', 'value']);
    target.exec('INSERT OR IGNORE INTO workspaces SELECT workspace, max(updated_at) FROM sessions GROUP BY workspace');
    return sessions.length;
  });
  let sessions: number;
  try {
    sessions = copyAll.immediate();
  } finally {
    source.close();
  }
  move(path, path.replace(/\.db$/, '.recovered.db'));
  return sessions;
}
