import { decode } from '../../../checkout/files/encoding.ts';
import { chunksOf, isProse } from './chunks.ts';
import { Tally } from './tally.ts';
import { keyOf } from './terms.ts';
import { scanWords } from './words.ts';

/**
 * Each file has a small inverted index of its own, so a change to one file touches nothing else.
 * Chunk 0 stands for the file's path.
 */
export interface FileIndex {
  /** Sorted. Each packs a term's key, a chunk's number and how often the term is in it. */
  postings: Float64Array;
  /** For each chunk, how many terms it has. */
  lengths: Uint32Array;
  /** For each chunk, the key of the symbol that it defines, or 0. */
  symbols: Uint32Array;
}

const counts = 2 ** 7;
const chunkNumbers = 2 ** 13;
const perKey = counts * chunkNumbers;
/** A word in a symbol's name counts as this many more in its body. */
const nameWeight = 3;
const tally = new Tally();

export const chunkOf = (posting: number) => (posting >>> 7) & (chunkNumbers - 1);
export const countOf = (posting: number) => posting & (counts - 1);

/** The place of the first posting whose key is at least `key`. Keys are evenly spread, so the first guess is close. */
export function seek(postings: Float64Array, key: number): number {
  const wanted = key * perKey;
  let [low, high] = [0, postings.length];
  let at = Math.floor((key / 2 ** 32) * high);
  for (let stride = 8; low < high; stride *= 2) {
    const before = (postings[at] ?? 0) < wanted;
    if (before) low = at + 1;
    else high = at;
    // Ever longer strides until the key is passed, then halves.
    at += before ? stride : -stride;
    if (at < low || at >= high) at = (low + high) >>> 1;
  }
  return low;
}

/** Where the postings of `key` that begin at `start` end. */
export function endOf(postings: Float64Array, key: number, start: number): number {
  const beyond = (key + 1) * perKey;
  let end = start;
  while (end < postings.length && (postings[end] ?? 0) < beyond) end++;
  return end;
}

export function linesOf(bytes: Uint8Array | undefined): string[] {
  return decode(Buffer.from(bytes ?? [])).split(/\r?\n/);
}

export function indexFile(path: string, lines: string[]): FileIndex {
  const chunks = chunksOf(lines, isProse(path));
  const size = Math.min(chunks.length + 1, chunkNumbers);
  const [lengths, symbols] = [new Uint32Array(size), new Uint32Array(size)];
  const postings: number[] = [];
  const addChunk = (chunk: number, text: string, symbol?: string) => {
    const key = symbol ? keyOf(symbol) : 0;
    tally.begin(key);
    scanWords(symbol ? `${text} ${`${symbol} `.repeat(nameWeight)}` : text, tally);
    lengths[chunk] = tally.terms;
    symbols[chunk] = key;
    tally.drain((term, count) => postings.push((term >>> 0) * perKey + chunk * counts + Math.min(count, counts - 1)));
  };
  addChunk(0, path.replace(/\.\w+$/, ''));
  for (const [index, { start, end, symbol }] of chunks.slice(0, size - 1).entries()) {
    // The last chunk that has a number takes in all that follow.
    addChunk(index + 1, lines.slice(start, index + 2 < size ? end : undefined).join('\n'), symbol);
  }
  return { postings: new Float64Array(postings).sort(), lengths, symbols };
}
