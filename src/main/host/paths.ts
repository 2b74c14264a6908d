import { type PlatformPath, posix, win32 } from 'node:path';

/** The path functions of a host, which need not be of this computer's kind. */
export function pathsOf(platform: NodeJS.Platform): PlatformPath {
  return platform === 'win32' ? win32 : posix;
}

/** Both have forward slashes, and are either absolute or relative to the project, which is `.`. */
export function isWithin(path: string, folder: string): boolean {
  return folder === '.' || path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}
