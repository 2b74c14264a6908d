import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';

// Loaded on the first file that is not UTF-8.
const load = createRequire(import.meta.url);
const iconv = (): typeof import('iconv-lite') => load('iconv-lite');
const chardet = (): typeof import('chardet') => load('chardet');

export interface Encoding {
  name: string;
  /** The length of the byte order mark. */
  bom: number;
  /** Other encodings that fit the bytes just as well. */
  alternatives?: string[];
}

const marks = Object.entries({ efbbbf: 'UTF-8', fffe0000: 'UTF-32LE', fffe: 'UTF-16LE', feff: 'UTF-16BE' });

/** A byte order mark, else valid UTF-8, else chardet's guess. */
export function encodingOf(bytes: Buffer): Encoding {
  const mark = marks.find(([hex]) => bytes.toString('hex', 0, 4).startsWith(hex));
  if (mark) return { name: mark[1], bom: mark[0].length / 2 };
  if (isUtf8(bytes)) return { name: 'UTF-8', bom: 0 };
  const start = Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - 1024);
  const guesses = chardet()
    .analyse(bytes.subarray(start, start + 16_384))
    .filter(({ name, confidence }) => confidence > 0 && iconv().encodingExists(name));
  const [name = 'windows-1252', ...alternatives] = guesses
    .filter(({ confidence }) => confidence === guesses[0]?.confidence)
    .map(({ name }) => (name === 'ISO-8859-1' ? 'windows-1252' : name));
  return { name, bom: 0, alternatives };
}

export function decodeAs(bytes: Buffer, name: string): string {
  return name === 'UTF-8' ? bytes.toString() : iconv().decode(bytes, name, { stripBOM: false });
}

export function encodeAs(text: string, name: string): Buffer {
  return name === 'UTF-8' ? Buffer.from(text) : iconv().encode(text, name);
}

/** A file's text, without its byte order mark and with its line endings as they are. */
export function decode(bytes: Buffer): string {
  const { name, bom } = encodingOf(bytes);
  return decodeAs(bytes.subarray(bom), name);
}

/** As git judges it, except that UTF-16 and UTF-32 with their marks are text. */
export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8000).includes(0) && !/^(fffe|feff)/.test(bytes.toString('hex', 0, 2));
}
