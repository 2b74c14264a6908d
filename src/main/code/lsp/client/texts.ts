import type { Checkout } from '../../../checkout/checkout.ts';
import { isBinary } from '../../../checkout/files/encoding.ts';
import { TextFile } from '../../../checkout/files/text-file.ts';
import { largestSource, readSources } from '../../search/sources.ts';

/** By path: without a byte order mark, and with `\n` for every line ending. */
export type Texts = ReadonlyMap<string, string>;

export const unfit = 'it is binary, a link or larger than 1 MiB';

export function sourceText(bytes: Uint8Array): string | undefined {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return buffer.length > largestSource || isBinary(buffer) ? undefined : new TextFile(buffer).text;
}

/** The files as they are now. Those that are missing or `unfit` are left out. */
export async function readTexts(checkout: Checkout, paths: Iterable<string>): Promise<Texts> {
  const texts = new Map<string, string>();
  for (const { path, bytes } of await readSources(checkout, [...new Set(paths)])) {
    const text = bytes && sourceText(bytes);
    if (text !== undefined) texts.set(path, text);
  }
  return texts;
}
