import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeWhole } from '../config/folder.ts';
import { isRecord } from '../config/jsonc.ts';
import type { Quirks } from './quirks.ts';

/** What has been learned about one model's server. */
export interface Learned {
  quirks?: Quirks;
  window?: number;
  /** When it was last asked for its context size. */
  askedAt?: number;
}

/** Keeps what was learned across restarts. It is only a cache, so trouble with its file is no error. */
export class ServerCache {
  private readonly file: string;
  learned: Learned;

  constructor(
    home: string,
    private readonly key: string,
  ) {
    this.file = join(home, 'model-servers.cache');
    this.learned = this.readAll()[key] ?? {};
  }

  private readAll(): Record<string, Learned> {
    try {
      const all: unknown = JSON.parse(readFileSync(this.file, 'utf8'));
      return isRecord(all) ? (all as Record<string, Learned>) : {};
    } catch {
      return {};
    }
  }

  learn(more: Learned): void {
    this.learned = { ...this.learned, ...more };
    try {
      writeWhole(this.file, JSON.stringify({ ...this.readAll(), [this.key]: this.learned }));
    } catch {
      // It is learned again after the next start.
    }
  }
}
