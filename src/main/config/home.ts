import { accessSync, constants, mkdirSync } from 'node:fs';
import { codeOf, messageOf } from '../../shared/errors.ts';

/** The error for a path in `TENON_HOME` that this user cannot read and write. */
export function unusableHome(path: string, error: unknown): Error {
  const causes: Record<string, string> = {
    EACCES: 'you do not have permission',
    EPERM: 'you do not have permission',
    EROFS: 'the disk is read-only',
    ENOSPC: 'the disk is full',
    EEXIST: 'it is not a folder',
    ENOTDIR: 'a part of that path is not a folder',
  };
  const cause = causes[String(codeOf(error))] ?? messageOf(error);
  return new Error(
    `Cannot store data in ${path}: ${cause}. Fix that, or set the environment variable TENON_HOME to a folder of your own.`,
  );
}

/** Makes `TENON_HOME`, or a folder in it, that only this user can open. One that exists keeps its permissions. */
export function makeDataFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.R_OK | constants.W_OK | constants.X_OK);
  } catch (error) {
    throw unusableHome(folder, error);
  }
}
