import { posix } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Position } from 'vscode-languageserver-types';
import type { Checkout } from '../../../checkout/checkout.ts';
import { isBinary } from '../../../checkout/files/encoding.ts';
import { filesOf } from '../../../checkout/files/files.ts';
import { TextFile } from '../../../checkout/files/text-file.ts';
import { largestSource, readSources } from '../../search/sources.ts';

const style = ({ host }: Pick<Checkout, 'host'>) => ({ windows: host.machine.platform === 'win32' });

export function uriOf(checkout: Pick<Checkout, 'host' | 'root'>, path: string): string {
  return pathToFileURL(posix.join(checkout.root, path), style(checkout)).href;
}

/** A server's message, with its paths made relative to the checkout. */
export function withoutRoot(checkout: Pick<Checkout, 'host' | 'root'>, text: string): string {
  return text.replaceAll(`${uriOf(checkout, '.')}/`, '').replaceAll(`${checkout.root}/`, '');
}

/** The relative path for a URI, however the server spelled it. Nothing for one outside the checkout. */
export function pathOf(checkout: Checkout, uri: string): string | undefined {
  try {
    return filesOf(checkout).relative(fileURLToPath(uri, style(checkout)));
  } catch {
    return undefined;
  }
}

/** As a reader counts: from 1, and in characters. The protocol counts from 0, and in UTF-16 units. */
export interface Point {
  line: number;
  column: number;
}

export function pointAt(lines: string[], { line, character }: Position): Point {
  const before = lines[line]?.slice(0, character);
  return { line: line + 1, column: (before === undefined ? character : [...before].length) + 1 };
}

export function positionAt(lines: string[], { line, column }: Point): Position {
  return { line: line - 1, character: [...(lines[line - 1] ?? '')].slice(0, column - 1).join('').length };
}

/** By path: without a byte order mark, and with `\n` for every line ending. */
export type Texts = ReadonlyMap<string, string>;

export const notSourceReason = 'it is binary, a link or larger than 1 MiB';

export function sourceText(bytes: Uint8Array): string | undefined {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return buffer.length > largestSource || isBinary(buffer) ? undefined : new TextFile(buffer).text;
}

/** The files as they are now. Those that are missing, binary, links or too large are left out. */
export async function readTexts(checkout: Checkout, paths: Iterable<string>): Promise<Texts> {
  const texts = new Map<string, string>();
  for (const { path, bytes } of await readSources(checkout, [...new Set(paths)])) {
    const text = bytes && sourceText(bytes);
    if (text !== undefined) texts.set(path, text);
  }
  return texts;
}
