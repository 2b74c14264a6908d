import { execFileSync } from 'node:child_process';
import { accessSync, chmodSync, constants, existsSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type BetterSqlite from 'better-sqlite3';
import { codeOf } from '../../shared/errors.ts';
import { unusableHome } from '../config/home.ts';
import { packagePath } from '../config/paths.ts';

export type Database = BetterSqlite.Database;

const load = createRequire(import.meta.url);
let Sqlite: typeof BetterSqlite | undefined;

/** The prebuilt binding needs Node-API 10 and would crash an older runtime, which needs one built here. */
function loadSqlite(): typeof BetterSqlite {
  if (Number(process.versions.napi) >= 10) return load('better-sqlite3');
  const built = join(dirname(load.resolve('better-sqlite3/package.json')), 'build/Release/better_sqlite3.node');
  if (!existsSync(built)) {
    const script = packagePath('scripts', 'build-sqlite.js');
    try {
      execFileSync('node', [script, '--force'], { stdio: ['ignore', 2, 2] });
    } catch {
      throw new Error(`SQLite is not built for this version of Node. Run: node "${script}" --force`);
    }
  }
  return load('better-sqlite3');
}

export function openSqlite(path: string, options?: BetterSqlite.Options): Database {
  Sqlite ??= loadSqlite();
  return new Sqlite(path, options);
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(String(codeOf(error)));
}

/** Two processes that switch a new file to WAL at once are not made to wait by SQLite: one just fails. */
function enterWal(database: Database) {
  for (let tries = 1; ; tries++) {
    try {
      database.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (codeOf(error) !== 'SQLITE_BUSY' || tries === 500) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

/** SQLite would open another user's file for reading, and fail at the first write without naming it. */
function requireWritable(path: string) {
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw unusableHome(path, error);
  }
}

/** The databases hold conversations, code and the contents of `.env` files, and their folder may be open to others. */
function makePrivate(path: string) {
  for (const file of [path, `${path}-wal`]) {
    try {
      chmodSync(file, 0o600);
    } catch {
      // There is no journal yet, the file system has no permissions, or the file's owner has shared it.
    }
  }
}

/** When a journal starts again from its beginning, its file is cut back to this size. */
export const journalBytes = 4 * 2 ** 20;

/** Opens a database that several processes share, and brings its schema up to date exactly once. */
export function openDatabase(path: string, migrations: readonly string[]): Database {
  requireWritable(path);
  const database = openSqlite(path, { timeout: 15_000 });
  makePrivate(path);
  const version = () => database.pragma('user_version', { simple: true }) as number;
  try {
    database.pragma('synchronous = NORMAL');
    enterWal(database);
    database.pragma(`journal_size_limit = ${journalBytes}`);
    if (version() > migrations.length)
      throw new Error(`${path} was written by a newer Tenon. Update Tenon to open it.`);
    const migrate = database.transaction(() => {
      for (const migration of migrations.slice(version())) database.exec(migration);
      database.pragma(`user_version = ${migrations.length}`);
    });
    if (version() < migrations.length) migrate.immediate();
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** For data that may be lost: if opening it or `read` finds damage, the database is deleted and made again. */
export function openOrRecreate<Result>(
  path: string,
  migrations: readonly string[],
  read: (database: Database) => Result,
): Result {
  let database: Database | undefined;
  try {
    database = openDatabase(path, migrations);
    return read(database);
  } catch (error) {
    database?.close();
    if (!isDamage(error)) throw error;
    for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
    return read(openDatabase(path, migrations));
  }
}

/** Gives free pages back to the file system. That rewrites the file, so a few are left to be used again. */
export function shrink(database: Database): void {
  const pages = (which: string) => database.pragma(which, { simple: true }) as number;
  if (pages('freelist_count') > pages('page_count') / 10) database.exec('VACUUM');
  database.pragma('wal_checkpoint(TRUNCATE)');
}

export type Sql = <Row = never>(text: string) => BetterSqlite.Statement<unknown[], Row>;

/** Prepares each statement once, on first use. `onDamage` hears of damage that a statement runs into. */
export function statementsOf(database: Database, onDamage: () => void): Sql {
  const prepared = new Map<string, BetterSqlite.Statement<unknown[], never>>();
  function prepare(text: string) {
    const statement = database.prepare<unknown[], never>(text);
    for (const name of ['run', 'get', 'all'] as const) {
      const execute = statement[name].bind(statement);
      statement[name] = (...parameters) => {
        try {
          return execute(...parameters) as never;
        } catch (error) {
          if (isDamage(error)) onDamage();
          throw error;
        }
      };
    }
    prepared.set(text, statement);
    return statement;
  }
  return (text) => prepared.get(text) ?? prepare(text);
}
