import { fnv, keyOf, termsOf, wordsOf } from './terms.ts';

/** Keys come as signed integers, which the engine handles without allocating. */
export interface WordSink {
  term(key: number): void;
  /** The key of a whole word that a parenthesis follows. */
  call(key: number): void;
}

const inWord = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte > 127 || /\w/.test(String.fromCharCode(byte))),
);
const openParenthesis = 40;

/** Words recur all the time and stemming is slow. A slot holds a word's key, its number of terms, and their keys. */
const slotSize = 8;
const slots = 2 ** 16;
const recent = new Int32Array(slots * slotSize);

/** `wordsOf` and `termsOf` for indexing, where nearly all the time goes: a word seen lately costs no string. */
export function scanWords(text: string, sink: WordSink): void {
  const bytes = Buffer.from(`${text} `);
  for (let end = 0; end < bytes.length; end++) {
    const start = end;
    let key = fnv.offset;
    let bits = 0;
    for (let byte = bytes[end] ?? 0; inWord[byte]; byte = bytes[++end] ?? 0) {
      key = Math.imul(key ^ byte, fnv.prime);
      bits |= byte;
    }
    if (end - start < 2) continue;
    const slot = (key & (slots - 1)) * slotSize;
    if (recent[slot] !== key) learn(bytes.toString('utf8', start, end), key, slot, sink);
    else for (let term = recent[slot + 1] ?? 0; term > 0; term--) sink.term(recent[slot + 1 + term] ?? 0);
    if (bytes[end] === openParenthesis && bits < 128) sink.call(key);
  }
}

function learn(run: string, key: number, slot: number, sink: WordSink): void {
  const keys = wordsOf(run).flatMap(termsOf).map(keyOf);
  for (const term of keys) sink.term(term | 0);
  if (keys.length <= slotSize - 2) recent.set([key, keys.length, ...keys], slot);
}
