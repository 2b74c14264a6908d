import { stemmer } from 'stemmer';

const ideographs = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}`;
const letter = String.raw`(?:(?![${ideographs}])[\p{L}\p{N}\p{M}_])`;
const anyWord = new RegExp(String.raw`(?:(?=\p{L})[${ideographs}])+|${letter}+`, 'gu');
const isIdeographic = new RegExp(`^[${ideographs}]`, 'u');
/** `parseHTTPHeader2` is `parse`, `HTTP` and `Header2`. */
const parts = /\p{Lu}+s?(?!\p{Ll})\p{N}*|\p{Lu}?[^\p{Lu}_]+/gu;
const longestWord = 64;

const stopWords = new Set(
  `a an and are as at be by can code do does done for from get gets how i in into is it its of on or that the their
  them there this to we what when where which who why with implemented defined handled`.split(/\s+/),
);

/** Identifiers, and runs of Chinese, Japanese or Korean. */
export function wordsOf(text: string): string[] {
  return /^\w+$/.test(text) ? [text] : (text.normalize('NFC').match(anyWord) ?? []);
}

/** An identifier gives its parts and itself as a whole. Scripts without spaces give overlapping pairs. */
export function termsOf(word: string): string[] {
  if (isIdeographic.test(word)) {
    const characters = [...word];
    return characters.length === 1 ? characters : characters.slice(1).map((next, index) => characters[index] + next);
  }
  if (word.length > longestWord) return [];
  const pieces = word.match(parts) ?? [];
  const all = pieces.length > 1 ? [...pieces, pieces.join('')] : pieces;
  return all.filter((piece) => piece.length > 1).map((piece) => stemmer(piece));
}

const fnv = { offset: 0x811c9dc5 | 0, prime: 0x01000193 };

/** FNV-1a. The index holds these and no text. */
export function termHash(term: string): number {
  let hash = fnv.offset;
  for (let index = 0; index < term.length; index++) hash = Math.imul(hash ^ term.charCodeAt(index), fnv.prime);
  return hash >>> 0;
}

export interface QueryTerm {
  term: string;
  /** As the query spells it. */
  word: string;
}

/** "rate limit" also looks for `rateLimit` and `rate_limit`. */
export function queryTerms(query: string): QueryTerm[] {
  const all = wordsOf(query);
  const isKeyword = (word: string) => !stopWords.has(word.toLowerCase());
  const words = all.some(isKeyword) ? all.filter(isKeyword) : all;
  const single = words.flatMap((word) => termsOf(word).map((term) => ({ term, word })));
  const joined = words.slice(1).flatMap((next, index) => {
    const term = stemmer(`${words[index]}${next}`.replaceAll('_', ''));
    return isIdeographic.test(next) ? [] : [{ term, word: `${words[index]} ${next}` }];
  });
  return [...new Map([...joined, ...single].map((entry) => [entry.term, entry])).values()];
}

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

/** `wordsOf` and `termsOf` for indexing, where nearly all the time goes: a recent word allocates no string. */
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
  const keys = wordsOf(run).flatMap(termsOf).map(termHash);
  for (const term of keys) sink.term(term | 0);
  if (keys.length <= slotSize - 2) recent.set([key, keys.length, ...keys], slot);
}
