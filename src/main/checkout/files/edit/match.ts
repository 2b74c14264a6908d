import { numbered } from '../excerpt.ts';

export type Strategy = 'exact' | 'lines trimmed' | 'whitespace collapsed' | 'indentation shifted' | 'anchors';

/** Lines `from` up to `to` of the file, counting from 0. */
export interface Span {
  from: number;
  to: number;
}

/** No caller can use more candidates than this, and looking for more could take long. */
export const maxCandidates = 20;

const lookAlikes: [RegExp, string][] = [
  [/[\u2018-\u201B\u2032]/g, "'"],
  [/[\u201C-\u201F\u2033]/g, '"'],
  [/[\u2010-\u2015\u2212]/g, '-'],
  [/[\u200B\uFEFF]/g, ''],
];

export function indentOf(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}

/** A line without its indentation, with runs of whitespace collapsed and look-alike characters folded. */
function fold(line: string): string {
  const plain = /[^\t -~]/.test(line) ? lookAlikes.reduce((text, [from, to]) => text.replace(from, to), line) : line;
  return plain.trim().replace(/\s{2,}|[^\S ]/g, ' ');
}

const words = (line: string) => (line.match(/[\p{L}\p{N}_$]+|\S/gu) ?? []).map((word) => `${word} `).join('');

/** Finds runs of whole lines, trying looser strategies in turn. No strategy accepts a different word. */
export class LineFinder {
  private foldedLines?: string[];

  /** Lines carry no ending here. */
  constructor(readonly lines: string[]) {}

  get folded(): string[] {
    this.foldedLines ??= this.lines.map(fold);
    return this.foldedLines;
  }

  /** The candidates from line `start` on, by the first strategy that has any. */
  find(wanted: string[], start = 0, exactOnly = false): { strategy: Strategy; spans: Span[] } | undefined {
    const { lines } = this;
    const folded = wanted.map(fold);
    const runs = (same: (line: number, index: number) => boolean) => () => this.runs(wanted.length, start, same);
    const sameWords = (line: number, index: number) => this.folded[line] === folded[index];
    const sameIndent = (line: number, index: number) =>
      !folded[index] || indentOf(lines[line] ?? '') === indentOf(wanted[index] ?? '');
    const strategies: [Strategy, () => Span[]][] = [
      ['exact', runs((line, index) => lines[line] === wanted[index])],
      ['lines trimmed', runs((line, index) => lines[line]?.trimEnd() === wanted[index]?.trimEnd())],
      ['whitespace collapsed', runs((line, index) => sameWords(line, index) && sameIndent(line, index))],
      ['indentation shifted', runs(sameWords)],
      ['anchors', () => this.anchored(folded.filter(Boolean), start)],
    ];
    for (const [strategy, search] of strategies.slice(0, exactOnly ? 1 : undefined)) {
      const spans = search();
      if (spans.length > 0) return { strategy, spans };
    }
  }

  private runs(length: number, start: number, same: (line: number, index: number) => boolean): Span[] {
    const spans: Span[] = [];
    // Trying first the line that last differed keeps a file of repeated lines from costing length × length.
    let lastDiffered = 0;
    for (let from = start; from + length <= this.lines.length && spans.length < maxCandidates; from++) {
      if (!same(from + lastDiffered, lastDiffered)) continue;
      let index = 0;
      while (index < length && same(from + index, index)) index++;
      if (index === length) spans.push({ from, to: from + length });
      else lastDiffered = index;
    }
    return spans;
  }

  /** The same first and last line around the same words, however those are wrapped and spaced out. */
  private anchored(wanted: string[], start: number): Span[] {
    const { folded } = this;
    if (wanted.length < 2 || !folded.includes(wanted[0] ?? '', start)) return [];
    const lineWords = folded.map(words);
    const [firstAt, lastAt] = [new Map<number, number>(), new Map<number, number>()];
    let offset = 0;
    for (const [line, text] of lineWords.entries()) {
      if (line >= start && folded[line] === wanted[0]) firstAt.set(offset, line);
      offset += text.length;
      if (folded[line] === wanted.at(-1)) lastAt.set(offset, line);
    }
    const [all, needle] = [lineWords.join(''), wanted.map(words).join('')];
    const spans: Span[] = [];
    for (const [at, from] of firstAt) {
      const last = lastAt.get(at + needle.length);
      if (last !== undefined && all.slice(at, at + needle.length) === needle) spans.push({ from, to: last + 1 });
      if (spans.length === maxCandidates) break;
    }
    return spans;
  }
}

const shownLines = 30;

/** "lines 3, 9 and 12", from indexes that count from 0. */
export function listLines(lines: number[]): string {
  const numbers = [...new Set(lines.slice(0, maxCandidates))].map((line) => line + 1);
  const last = lines.length >= maxCandidates ? 'maybe more' : numbers.pop();
  return numbers.length > 0 ? `lines ${numbers.join(', ')} and ${last}` : `line ${last}`;
}

/** The first few of `places`, so that the next try can tell them apart without another read. */
export function withLineAbove(lines: string[], places: number[]): string {
  const shown = [...new Set(places)].slice(0, 4).map((place) => Math.max(0, place - 1));
  return shown.map((from) => numbered(lines.slice(from, from + 2), from + 1, 300)).join('\n--\n');
}

/** The real lines that are most like `wanted`, so that the next try can be copied from them. */
export function nearestLines(finder: LineFinder, wanted: string[]): string {
  const folded = wanted.map(fold);
  const start = bySharedLines(finder.folded, folded) ?? bySharedWords(finder.folded, folded);
  if (start === undefined) return 'Nothing like it is there. Read the file again.';
  const from = Math.max(0, start - 1);
  const lines = finder.lines.slice(from, from + Math.min(wanted.length + 3, shownLines));
  return `The nearest lines are:\n${numbered(lines, from + 1, 300)}`;
}

/** Each line that both have votes for where the block starts; a rare line counts for more. */
function bySharedLines(lines: string[], wanted: string[]): number | undefined {
  const offsets = new Map(wanted.map((line, index) => [line, index]));
  const times = new Map<string, number>();
  for (const line of lines) if (/\w/.test(line) && offsets.has(line)) times.set(line, (times.get(line) ?? 0) + 1);
  const votes = new Map<number, number>();
  for (const [index, line] of lines.entries()) {
    const seen = times.get(line);
    if (!seen) continue;
    const start = index - (offsets.get(line) ?? 0);
    votes.set(start, (votes.get(start) ?? 0) + 1 / seen);
  }
  return winner(votes);
}

function bySharedWords(lines: string[], wanted: string[]): number | undefined {
  const wordsOf = (line: string) => line.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  const offset = wanted.findIndex((line) => wordsOf(line).length > 0);
  const words = new Set(wordsOf(wanted[offset] ?? ''));
  const votes = new Map<number, number>();
  for (const [index, line] of lines.entries()) {
    const own = wordsOf(line);
    const shared = own.filter((word) => words.has(word)).length;
    if (shared > 0) votes.set(index - offset, shared / (own.length + words.size));
  }
  return winner(votes);
}

function winner(votes: Map<number, number>): number | undefined {
  let best: [number, number] | undefined;
  for (const vote of votes) if (!best || vote[1] > best[1]) best = vote;
  return best?.[0];
}
