import { isProse } from './chunks.ts';
import { callOf, chunkOf, countOf, definitionOf, endOf, type FileIndex, seek } from './file-index.ts';
import { queryTerms, termHash } from './terms.ts';

export interface IndexedFile extends FileIndex {
  path: string;
  /** The sum of `lengths`. */
  length: number;
  role: 'code' | 'test' | 'other';
}

/** A file with its best chunk. */
export interface Ranked {
  file: IndexedFile;
  chunk: number;
  score: number;
}

interface Term {
  key: number;
  /** For each file, where the term's postings start, and how often the term is in it. */
  starts: Uint32Array;
  counts: Uint32Array;
  /** Its inverse document frequency among files, and among chunks. */
  fileIdf: number;
  chunkIdf: number;
}

/** What the whole file and its path add to the score of its best chunk. */
const fileWeight = 1.5;
const pathWeight = 1.5;
/** For a chunk that defines nothing, such as a file's opening comment. */
const namelessWeight = 0.7;
const centralityWeight = 0.015;
/** All files are scored whole, the best `shortlisted` by chunk, and the best `reranked` by their callers. */
const shortlisted = 300;
const reranked = 12;

const testPath = /(^|\/)(tests?|__tests__|spec|testdata|fixtures)\/|[._-](test|spec)s?\.\w+$|(^|\/)test_[^/]*$/;
const vendoredPath = /(^|\/)(vendor|third_party)\//;

const idf = (having: number, all: number) => Math.log(1 + (all - having + 0.5) / (having + 0.5));
const saturation = (k1: number) => (count: number, relativeLength: number) =>
  (count * (1 + k1)) / (count + k1 * (0.4 + 0.6 * relativeLength));
const [inFile, inChunk] = [saturation(2), saturation(1.2)];

export function indexedFile(path: string, { postings, lengths, symbols }: FileIndex): IndexedFile {
  const role = testPath.test(path) ? 'test' : isProse(path) || vendoredPath.test(path) ? 'other' : 'code';
  // A spread would give each file a shape of its own, and slow every loop over them.
  return { postings, lengths, symbols, path, role, length: lengths.reduce((sum, length) => sum + length, 0) };
}

/** BM25, best first. */
export function rank(files: IndexedFile[], query: string): Ranked[] {
  const length = files.reduce((sum, file) => sum + file.length, 0);
  const chunks = files.reduce((sum, file) => sum + file.lengths.length, 0);
  const terms = lookUp(
    queryTerms(query).map(({ term }) => termHash(term)),
    files,
    chunks,
  );
  // Whoever asks where something happens usually wants the code, not its tests, its manual or a library's copy.
  const priors = { code: 1, other: 0.75, test: /\b(tests?|specs?)\b/i.test(query) ? 1 : 0.6 };

  const wholes = files.map((file, at) => priors[file.role] * scoreWhole(file, at, terms, length / files.length));
  const least = Float64Array.from(wholes).sort().at(-shortlisted) ?? 0;
  return files
    .flatMap((file, at) => {
      const whole = wholes[at] ?? 0;
      if (whole === 0 || whole < least) return [];
      const { chunk, score } = bestChunk(file, terms, length / chunks);
      return [{ file, chunk, score: whole + priors[file.role] * score }];
    })
    .sort(bestFirst);
}

/** Raises the symbols that are often called outside tests. Definitions of the same name share its callers. */
export function favourCentral(files: IndexedFile[], ranked: Ranked[]): Ranked[] {
  const top = ranked
    .slice(0, reranked)
    .map((hit) => ({ hit, symbol: hit.file.symbols[hit.chunk], callers: 0, definitions: 0 }));
  for (const { postings } of files.filter(({ role }) => role === 'code')) {
    for (const entry of top) {
      if (!entry.symbol) continue;
      entry.callers += chunksWith(postings, callOf(entry.symbol));
      entry.definitions += chunksWith(postings, definitionOf(entry.symbol));
    }
  }
  const boost = (callers: number, definitions: number) =>
    1 + centralityWeight * Math.log2(1 + callers / Math.max(1, definitions));
  return top
    .map(({ hit, callers, definitions }) => ({ ...hit, score: hit.score * boost(callers, definitions) }))
    .sort(bestFirst);
}

/** File by file, because fetching a file's index from memory costs more than searching it. */
function lookUp(keys: number[], files: IndexedFile[], chunks: number): Term[] {
  const terms = keys.map((key) => ({
    key,
    starts: new Uint32Array(files.length),
    counts: new Uint32Array(files.length),
    inFiles: 0,
    inChunks: 0,
  }));
  for (const [at, { postings }] of files.entries()) {
    for (const term of terms) {
      const start = seek(postings, term.key);
      const end = endOf(postings, term.key, start);
      if (end === start) continue;
      let count = 0;
      for (let next = start; next < end; next++) count += countOf(postings[next] ?? 0);
      term.starts[at] = start;
      term.counts[at] = count;
      term.inFiles++;
      term.inChunks += end - start;
    }
  }
  return terms.map(({ key, starts, counts, inFiles, inChunks }) => ({
    key,
    starts,
    counts,
    fileIdf: idf(inFiles, files.length),
    chunkIdf: idf(inChunks, chunks),
  }));
}

function scoreWhole(file: IndexedFile, at: number, terms: Term[], averageLength: number): number {
  let score = 0;
  for (const { starts, counts, fileIdf } of terms) {
    const count = counts[at];
    if (!count) continue;
    const inPath = chunkOf(file.postings[starts[at] ?? 0] ?? 0) === 0;
    score += fileIdf * (fileWeight * inFile(count, file.length / averageLength) + (inPath ? pathWeight : 0));
  }
  return score;
}

function bestChunk({ postings, lengths, symbols }: IndexedFile, terms: Term[], averageLength: number) {
  const scores = new Float64Array(lengths.length);
  for (const { key, chunkIdf } of terms) {
    const start = seek(postings, key);
    for (const posting of postings.subarray(start, endOf(postings, key, start))) {
      const chunk = chunkOf(posting);
      scores[chunk] =
        (scores[chunk] ?? 0) +
        chunkIdf *
          (symbols[chunk] ? 1 : namelessWeight) *
          inChunk(countOf(posting), (lengths[chunk] ?? 0) / averageLength);
    }
  }
  const score = Math.max(...scores.subarray(1));
  return { chunk: scores.indexOf(score, 1), score };
}

function chunksWith(postings: Float64Array, key: number): number {
  const start = seek(postings, key);
  return endOf(postings, key, start) - start;
}

function bestFirst(a: Ranked, b: Ranked): number {
  return b.score - a.score || (a.file.path < b.file.path ? -1 : 1);
}
