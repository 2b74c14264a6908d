import { type Database, isDamage, openSqlite } from './sqlite.ts';

export type Row = Record<string, unknown>;

/** Past a bad page, this many row ids are tried one by one before the steps grow. */
const singleSteps = 2000;

/** The tables that hold rows of their own: not a search index, nor its parts. */
export function tablesOf(database: Database): string[] {
  const tables = database.pragma('main.table_list') as { name: string; type: string }[];
  return tables.filter(({ name, type }) => type === 'table' && !name.startsWith('sqlite_')).map(({ name }) => name);
}

/** Steps over each bad page, so that only its own rows are lost. */
function* readableRows(source: Database, table: string): Generator<Row> {
  const query = source.prepare<[number], Row & { _place: number }>(
    `SELECT rowid AS _place, * FROM ${table} WHERE rowid >= ? ORDER BY rowid`,
  );
  for (let next = 0, misses = 0; next < Number.MAX_SAFE_INTEGER; misses++) {
    try {
      for (const { _place, ...row } of query.iterate(next)) {
        if (_place < next) continue;
        [next, misses] = [_place + 1, 0];
        yield row;
      }
      return;
    } catch {
      next += misses < singleSteps ? 1 : Math.ceil(1.05 ** (misses - singleSteps));
    }
  }
}

/** Gives a row as it should be stored, or nothing if damage has made it useless. */
export type CheckRow = (table: string, row: Row) => Row | undefined;

function copyTable(source: Database, target: Database, table: string, check: CheckRow): void {
  const columns = new Set((target.pragma(`table_info(${table})`) as { name: string }[]).map(({ name }) => name));
  let insert: ReturnType<Database['prepare']> | undefined;
  for (const read of readableRows(source, table)) {
    const row = check(table, read);
    if (!row) continue;
    const names = Object.keys(row).filter((name) => columns.has(name));
    insert ??= target.prepare(
      `INSERT OR IGNORE INTO ${table} ("${names.join('", "')}") VALUES (${names.map(() => '?')})`,
    );
    insert.run(names.map((name) => row[name]));
  }
}

/** Copies every row that can still be read from the file at `path`. The caller has a transaction open on `target`. */
export function copyReadable(path: string, target: Database, check: CheckRow): void {
  const source = openSqlite(path);
  try {
    // With this, SQLite also reads a file that has lost its end.
    source.unsafeMode().pragma('writable_schema = ON');
    const known = new Set(tablesOf(target));
    for (const table of tablesOf(source)) if (known.has(table)) copyTable(source, target, table, check);
  } catch (error) {
    if (!isDamage(error)) throw error;
  } finally {
    source.close();
  }
}

export function isJson(text: unknown): boolean {
  try {
    return typeof JSON.parse(String(text)) === 'object';
  } catch {
    return false;
  }
}
