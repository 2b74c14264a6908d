import type { Hit } from '../../../host/search.ts';
import { queryTerms, scanWords, termHash, wordsOf } from './terms.ts';

/** Lines `start` up to but not including `end`, counted from 0. */
export interface CodeChunk {
  start: number;
  end: number;
  symbol?: string;
}

const longestChunk = 80;
const longestDefinition = 300;

const modifiers =
  'export|default|declare|public|private|protected|internal|static|abstract|final|sealed|open|override|data|async|unsafe|extern|local|typedef|pub(?:\\(\\w+\\))?';
const keywords =
  'def|defp|defmodule|class|func|fn|fun|function\\*?|type|interface|struct|enum|trait|impl|module|object|record|sub';
const byKeyword = new RegExp(
  `^\\s*(?:(?:${modifiers}) +)*(?:${keywords}) +(?:\\([^)]*\\) *)?(?:\\w+\\.)*([\\p{L}_$][\\p{L}\\d_$]*)`,
  'u',
);
const topLevelValue = /^(?:export +)?(?:const|let|var) +([\w$]+)/;
/** As in C, Java and the methods of JavaScript: no keyword, but only types before the name. */
const bySignature = /^[\w\s:<>[\],*&~]*?([\w$]+) ?\(/;
const notSignature =
  /^\s*(if|else|for|foreach|while|switch|select|catch|return|case|go|defer|match|try|using|new|await|func|function)\b/;
const preamble = /^\s*(\/\/|\/\*|\*|#|@|--|\[)/;

/**
 * Cuts a file where a symbol begins, so that each chunk is one symbol with the comment above it.
 * It matches single lines, which works for every language and is much faster than parsing.
 */
export function chunksOf(lines: string[], prose: boolean): CodeChunk[] {
  const chunks: CodeChunk[] = [];
  let current: Omit<CodeChunk, 'end'> = { start: 0 };
  let defined = -1;
  const cut = (start: number, symbol?: string) => {
    if (start > current.start) chunks.push({ ...current, end: start });
    current = { start, symbol };
  };
  for (const [index, line] of lines.entries()) {
    const symbol = prose ? undefined : symbolAt(line, lines[index + 1]);
    if (symbol) {
      let start = index;
      while (start > Math.max(current.start, defined + 1) && preamble.test(lines[start - 1] ?? '')) start--;
      cut(start, symbol);
      defined = index;
    } else if (prose && /^#+ /.test(line)) cut(index);
    else if (index - current.start >= longestChunk) cut(index);
  }
  cut(lines.length);
  return chunks;
}

export function isProse(path: string): boolean {
  return /\.(md|mdx|markdown|rst|txt|adoc|po)$/i.test(path);
}

function symbolAt(line: string, next: string | undefined): string | undefined {
  if (line.length > longestDefinition) return undefined;
  const named = (byKeyword.exec(line) ?? topLevelValue.exec(line))?.[1];
  if (named) return named;
  const opensBlock = (line.endsWith('{') && line.includes(')')) || (line.endsWith(')') && next?.trim() === '{');
  return opensBlock && !notSignature.test(line) && !/=>|function ?\(|func\(/.test(line)
    ? bySignature.exec(line)?.[1]
    : undefined;
}

/** A chunk that answers a query. `line` and `text` are those of its best matching line. */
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
    return wanted.filter(({ term }) => present.has(termHash(term)));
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
