import type { Hit } from '../../../host/search.ts';
import { chunksOf, isProse } from './chunks.ts';
import { keyOf, queryTerms, wordsOf } from './terms.ts';
import { scanWords } from './words.ts';

/** A chunk that answers a query. `line` and `text` are those of its most telling line. */
export interface Passage extends Hit {
  symbol?: string;
  /** The query's words that the chunk or its path has. */
  matched: string[];
  firstLine: number;
  lines: string[];
}

const longestLine = 200;

export function passageOf(path: string, lines: string[], chunk: number, query: string): Passage {
  const { start, end, symbol } = chunksOf(lines, isProse(path))[chunk - 1] ?? { start: 0, end: 1 };
  const wanted = queryTerms(query);
  const matchesIn = (text: string) => {
    const present = new Set<number>();
    scanWords(text, { term: (key) => present.add(key >>> 0), call() {} });
    return wanted.filter(({ term }) => present.has(keyOf(term)));
  };
  const body = lines.slice(start, end);
  const scores = body.map((line) => matchesIn(line).length);
  const best = scores.indexOf(Math.max(...scores));
  const shown = body.map((line) => (line.length > longestLine ? `${line.slice(0, longestLine)}…` : line));
  const words = matchesIn([path, ...body].join('\n')).flatMap(({ word }) => word.split(' '));
  return {
    path,
    line: start + best + 1,
    text: shown[best]?.trim() ?? '',
    symbol,
    matched: [...new Set(wordsOf(query))].filter((word) => words.includes(word)),
    firstLine: start + 1,
    lines: shown,
  };
}
