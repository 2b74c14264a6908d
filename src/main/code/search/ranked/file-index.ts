import { decode } from '../../../checkout/files/encoding.ts';
import { chunksOf, isProse } from './chunks.ts';
import { scanWords, termHash, type WordSink } from './terms.ts';

/** The call graph's edges are kept as terms: a chunk has one for each name that it calls, and one for its own. */
export const callOf = (symbol: number) => (symbol ^ 0x5bd1e995) >>> 0;
/** Next to the calls, so that one fetch from memory brings both. */
export const definitionOf = (symbol: number) => (callOf(symbol) ^ 1) >>> 0;

/** Counts one chunk's terms, in an open-addressed table with room for the most that a file can have. */
class TermCounter implements WordSink {
  terms = 0;
  private own = 0;
  private readonly table = new Int32Array(2 * 2 ** 21);
  private readonly used: number[] = [];

  begin(symbol: number): void {
    this.terms = 0;
    this.own = symbol | 0;
    if (symbol) this.add(definitionOf(symbol) | 0);
  }

  term(key: number): void {
    this.terms++;
    this.add(key);
  }

  call(key: number): void {
    if (key !== this.own) this.add(callOf(key) | 0);
  }

  drain(take: (key: number, count: number) => void): void {
    for (const slot of this.used) {
      take(this.table[slot] ?? 0, this.table[slot + 1] ?? 0);
      this.table[slot + 1] = 0;
    }
    this.used.length = 0;
  }

  private add(key: number): void {
    const { table } = this;
    // Small chunks keep to the start of the table, which stays in the processor's cache.
    let slot = (key & 0xfff) * 2;
    while (table[slot + 1] && table[slot] !== key) slot = (slot + 2 * ((key >>> 12) | 1)) & (table.length - 1);
    if (!table[slot + 1]) this.used.push(slot);
    table[slot] = key;
    table[slot + 1] = (table[slot + 1] ?? 0) + 1;
  }
}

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
const counter = new TermCounter();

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
    // The step doubles until the key is passed. Then it is a binary search.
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

export function decodeLines(bytes: Uint8Array | undefined): string[] {
  return decode(Buffer.from(bytes ?? [])).split(/\r?\n/);
}

export function indexFile(path: string, lines: string[]): FileIndex {
  const chunks = chunksOf(lines, isProse(path));
  const size = Math.min(chunks.length + 1, chunkNumbers);
  const [lengths, symbols] = [new Uint32Array(size), new Uint32Array(size)];
  const postings: number[] = [];
  const addChunk = (chunk: number, text: string, symbol?: string) => {
    const key = symbol ? termHash(symbol) : 0;
    counter.begin(key);
    scanWords(symbol ? `${text} ${`${symbol} `.repeat(nameWeight)}` : text, counter);
    lengths[chunk] = counter.terms;
    symbols[chunk] = key;
    counter.drain((term, count) => postings.push((term >>> 0) * perKey + chunk * counts + Math.min(count, counts - 1)));
  };
  addChunk(0, path.replace(/\.\w+$/, ''));
  for (const [index, { start, end, symbol }] of chunks.slice(0, size - 1).entries()) {
    // The last chunk that has a number includes all that follow.
    addChunk(index + 1, lines.slice(start, index + 2 < size ? end : undefined).join('\n'), symbol);
  }
  return { postings: new Float64Array(postings).sort(), lengths, symbols };
}
