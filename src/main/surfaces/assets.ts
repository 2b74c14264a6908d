import { readFile } from 'node:fs/promises';
import { extname, posix } from 'node:path';
import { packagePath } from '../config/paths.ts';

const mediaTypes: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.ttf': 'font/ttf',
  '.woff2': 'font/woff2',
};

/** A file of the built window, for the path of a parsed URL. Escapes are not decoded, so no path can leave the folder. */
export function findAsset(pathname: string) {
  const path = pathname === '/' ? '/index.html' : posix.normalize(pathname);
  const type = mediaTypes[extname(path)];
  if (!type || path.includes('\\')) return undefined;
  const headers = {
    'content-type': type,
    'content-security-policy': "frame-ancestors 'none'",
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
  };
  return { path: packagePath('out', 'renderer', path), headers };
}

export async function readAsset(pathname: string) {
  const asset = findAsset(pathname);
  const body = asset && (await readFile(asset.path).catch(() => undefined));
  return body && { body, headers: asset.headers };
}
