import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../../../shared/errors.ts';
import { writeWhole } from '../../../config/folder.ts';
import { shortHash } from '../../../store/hash.ts';

const methodNotFound = -32601;

export class Unsupported extends Error {}

export function meansUnsupported(error: unknown): boolean {
  return (
    codeOf(error) === methodNotFound || /^(unhandled|unknown|unsupported) (method|request)\b/i.test(messageOf(error))
  );
}

const folderOf = (home: string, language: string) => join(home, 'language-servers', encodeURIComponent(language));

export function forgetUnsupportedMethods(home: string, language: string): void {
  rmSync(folderOf(home, language), { recursive: true, force: true });
}

/** The methods that one version of a server has refused, stored in a file with one on each line. */
export class UnsupportedMethods {
  private readonly file: string;
  private readonly refused = new Set<string>();

  constructor(home: string, language: string, version: unknown) {
    const name = shortHash(JSON.stringify(version), 16);
    this.file = join(folderOf(home, language), `${name}.unsupported`);
    try {
      this.refused = new Set(readFileSync(this.file, 'utf8').split('\n'));
    } catch {
      // It has refused nothing so far.
    }
  }

  has(method: string): boolean {
    return this.refused.has(method);
  }

  add(method: string): void {
    this.refused.add(method);
    try {
      writeWhole(this.file, [...this.refused].join('\n'));
    } catch {
      // The next run finds it out again.
    }
  }
}
