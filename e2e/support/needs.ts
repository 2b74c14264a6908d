import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { packagePath } from '../../src/main/config/paths.ts';

export function findProgram(name: string) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

export const asRoot = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

export function electronPath() {
  try {
    const path: string = createRequire(import.meta.url)('electron');
    const hasScreen = process.platform !== 'linux' || process.env.DISPLAY;
    return hasScreen && existsSync(path) ? path : undefined;
  } catch {
    return undefined;
  }
}

/** Whether a suite that needs `what` can run. If not, it says so; under CI that is a failure. */
export function available(what: string, present: boolean) {
  if (present) return true;
  if (process.env.CI === 'true') throw new Error(`${what} is missing, and CI may not skip the tests that need it`);
  process.stderr.write(`Skipped: these tests need ${what}, which is missing.\n`);
  return false;
}

/** For `describe.runIf(needs('go'))`. */
export function needs(...programs: string[]) {
  return programs.every((program) => available(program, findProgram(program) !== undefined));
}

/** A folder of public test data that is kept beside the repository, if it is there. */
export function sharedData(path: string) {
  const folder = packagePath('..', 'shared', 'data', path);
  if (existsSync(folder)) return folder;
  process.stderr.write(`Skipped: these tests need the public test data "${path}", which is missing.\n`);
  return undefined;
}
