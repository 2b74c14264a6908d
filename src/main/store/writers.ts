import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../shared/errors.ts';
import { type Database, openSqlite } from './sqlite.ts';

/** Holds a lock until it is closed or the process ends. Throws `SQLITE_BUSY` if another holds it. */
export function lockFile(path: string): Database {
  const file = openSqlite(path, { timeout: 0 });
  try {
    file.pragma('journal_mode = MEMORY');
    return file.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    file.close();
    throw error;
  }
}

/**
 * Tells a running writer from one that crashed. Each holds a file lock that the system releases when
 * its process ends, which, unlike a process id, cannot be mistaken for another's.
 */
export class Writers {
  private readonly folder: string;
  private own?: { id: string; held: Database };

  constructor(home: string) {
    this.folder = join(home, 'writers');
  }

  get self(): string {
    if (!this.own) {
      const id = randomUUID();
      mkdirSync(this.folder, { recursive: true });
      this.own = { id, held: lockFile(join(this.folder, id)) };
    }
    return this.own.id;
  }

  /** Whether `writer` is another Tenon that is still running. */
  runsElsewhere(writer: string | null): boolean {
    if (writer === null || writer === this.own?.id) return false;
    const path = join(this.folder, writer);
    if (!existsSync(path)) return false;
    try {
      lockFile(path).close();
    } catch (error) {
      if (codeOf(error) === 'SQLITE_BUSY') return true;
      throw error;
    }
    rmSync(path, { force: true });
    return false;
  }

  close(): void {
    if (!this.own) return;
    this.own.held.close();
    rmSync(join(this.folder, this.own.id), { force: true });
  }
}
