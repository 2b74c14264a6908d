import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import { promisify } from 'node:util';
import { limits } from '../../../shared/limits.ts';
import { type Picture, pictureOf } from '../pictures.ts';

/** The paths in a text, as a terminal writes them for dropped files: quoted, with escapes, or as `file:` addresses. */
export function pathsIn(text: string): string[] {
  const plain = (word: string) => word.replace(/^~(?=\/)/, homedir());
  if (existsSync(plain(text.trim()))) return [plain(text.trim())];
  // A screenshot's name may hold a narrow space, which is not escaped.
  return (text.match(/(?:'[^']*'|"[^"]*"|\\.|[^ \t\n'"\\])+/g) ?? []).map((word) => {
    const unquoted = word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, '$1$2$3');
    return unquoted.startsWith('file://') ? unescapeUrl(unquoted.slice('file://'.length)) : plain(unquoted);
  });
}

/** The pictures that were dropped on the terminal, if a paste is nothing else. */
export function droppedPictures(pasted: string): string[] {
  const paths = pasted.length < 10_000 ? pathsIn(pasted) : [];
  const isPicture = (path: string) =>
    isAbsolute(path) && /\.(png|jpe?g|gif|webp|bmp|tiff?)$/i.test(path) && existsSync(path);
  return paths.every(isPicture) ? paths : [];
}

async function readClipboard(): Promise<Buffer> {
  const mac = process.platform === 'darwin';
  const linux = process.env.WAYLAND_DISPLAY
    ? ['wl-paste', '--type', 'image/png']
    : ['xclip', '-selection', 'clipboard', '-target', 'image/png', '-out'];
  const [program = '', ...args] = mac ? ['osascript', '-e', 'the clipboard as «class PNGf»'] : linux;
  const options = { encoding: 'buffer', timeout: 5000, maxBuffer: 2 * limits.editableFileBytes } as const;
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
    const cause = error.code === 'ENOENT' ? `${program} is not installed` : 'it holds no image';
    throw new Error(`${cause}. /image FILE attaches a file`);
  });
  return mac ? Buffer.from(/PNGf(\w*)/.exec(stdout.toString())?.[1] ?? '', 'hex') : stdout;
}

export async function clipboardPictures(): Promise<Picture[]> {
  return [await pictureOf('The clipboard', readClipboard)];
}
