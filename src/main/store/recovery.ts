import { existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf, messageOf } from '../../shared/errors.ts';
import { type CheckRow, copyReadable, tablesOf } from './salvage.ts';
import { type Database, isDamage, openDatabase, type Sql, statementsOf } from './sqlite.ts';

export interface Schema {
  migrations: readonly string[];
  /** Set on each connection. */
  pragmas?: readonly string[];
  checkRow: CheckRow;
  /** Makes the rows that were recovered fit together again. */
  afterRecovery(database: Database): void;
}

/** Reading more than this would delay the start. Damage to a larger file is found when a statement runs into it. */
const mostCheckedBytes = 64 * 2 ** 20;

const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });

function move(from: string, to: string) {
  for (const suffix of ['', '-wal', '-shm']) if (existsSync(from + suffix)) renameSync(from + suffix, to + suffix);
}

/** SQLite's own words name neither the file nor, when the disk is full, the cause. */
export function explained(error: unknown, path: string): unknown {
  if (!/^SQLITE_(IOERR|FULL|CANTOPEN|READONLY)/.test(String(codeOf(error)))) return error;
  return new Error(`${path} cannot be written (${messageOf(error)}). See whether its disk is full or read-only.`);
}

function isSound(database: Database): boolean {
  try {
    return tablesOf(database).every((table) => database.pragma(`quick_check(${table})`, { simple: true }) === 'ok');
  } catch (error) {
    if (!isDamage(error)) throw error;
    return false;
  }
}

/** A database that several processes share. If it is damaged, it is set aside and its readable rows go into a new one. */
export class RecoveringDatabase {
  /** Where each file is kept that this process has recovered from. */
  readonly recovered: string[] = [];
  /** These two always lead to the file that is open now. */
  readonly sql: Sql = (text) => this.open.sql(text);
  readonly database = new Proxy({} as Database, {
    get: (_, key: keyof Database) => {
      const member = this.open.database[key];
      return typeof member === 'function' ? member.bind(this.open.database) : member;
    },
  });
  private open: { database: Database; sql: Sql; inode?: number };
  private damaged = false;

  constructor(
    readonly path: string,
    private readonly schema: Schema,
  ) {
    const found = statOf(path);
    const isDoubtful = found && found.size <= mostCheckedBytes && !this.isAsLeft();
    try {
      this.open = this.connect();
      this.damaged = Boolean(isDoubtful) && !isSound(this.open.database);
    } catch (error) {
      if (!isDamage(error)) throw explained(error, path);
      this.setAside(found?.ino);
      this.open = this.connect();
    }
    if (!this.heal()) this.recover();
  }

  /** Reads all of the file, and recovers it if it is damaged. */
  check(): void {
    this.damaged ||= !isSound(this.open.database);
    this.heal();
  }

  /** Recovers from damage that a statement has found, or follows another process that did. Says whether it had to. */
  heal(): boolean {
    const { database, inode } = this.open;
    if (database.inTransaction || !database.open) return false;
    if (!this.damaged && (statOf(this.path)?.ino ?? inode) === inode) return false;
    database.close();
    this.setAside(inode);
    this.open = this.connect();
    this.damaged = false;
    this.recover();
    return true;
  }

  /** The damaged files that are kept, oldest first. */
  keptFiles(): string[] {
    const prefix = `${basename(this.path, '.db')}.damaged-`;
    const names = readdirSync(dirname(this.path)).filter((name) => name.startsWith(prefix) && name.endsWith('.db'));
    return names.sort().map((name) => join(dirname(this.path), name));
  }

  close(): void {
    if (!this.open.database.open) return;
    this.heal();
    this.open.database.close();
    try {
      writeFileSync(`${this.path}.checked`, this.stamp());
    } catch {
      // Without it, the next start only checks the file again.
    }
  }

  private stamp(): string {
    const found = statOf(this.path);
    return `${found?.ino} ${found?.size} ${found?.mtimeMs}`;
  }

  /** Whether nothing has written to the file since a Tenon last closed it. */
  private isAsLeft(): boolean {
    const note = `${this.path}.checked`;
    return existsSync(note) && readFileSync(note, 'utf8') === this.stamp();
  }

  private connect() {
    const database = openDatabase(this.path, this.schema.migrations);
    for (const pragma of this.schema.pragmas ?? []) database.pragma(pragma);
    const sql = statementsOf(database, () => {
      this.damaged = true;
    });
    return { database, sql, inode: statOf(this.path)?.ino };
  }

  /** Unless another process has put a new file in its place already. */
  private setAside(inode: number | undefined): void {
    if (statOf(this.path)?.ino === inode) move(this.path, this.path.replace(/\.db$/, `.damaged-${Date.now()}.db`));
  }

  /** A file is renamed only once it is copied, so a recovery that was cut off starts again. */
  private recover(): void {
    const { database } = this.open;
    for (const file of this.keptFiles().filter((name) => !name.endsWith('.recovered.db'))) {
      const kept = file.replace(/\.db$/, '.recovered.db');
      database.pragma('foreign_keys = OFF');
      const copy = database.transaction(() => {
        if (!existsSync(file)) return;
        copyReadable(file, database, this.schema.checkRow);
        this.schema.afterRecovery(database);
      });
      copy.immediate();
      database.pragma('foreign_keys = ON');
      move(file, kept);
      this.recovered.push(kept);
    }
  }
}
