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
export function fold(line: string): string {
  const plain = /[^\t -~]/.test(line) ? lookAlikes.reduce((text, [from, to]) => text.replace(from, to), line) : line;
  return plain.trim().replace(/\s{2,}|[^\S ]/g, ' ');
}

const words = (line: string) => (line.match(/[\p{L}\p{N}_$]+|\S/gu) ?? []).map((word) => `${word} `).join('');

/** Finds runs of whole lines, ever more loosely. No strategy forgives a different word. */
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
    const ladder: [Strategy, () => Span[]][] = [
      ['exact', runs((line, index) => lines[line] === wanted[index])],
      ['lines trimmed', runs((line, index) => lines[line]?.trimEnd() === wanted[index]?.trimEnd())],
      ['whitespace collapsed', runs((line, index) => sameWords(line, index) && sameIndent(line, index))],
      ['indentation shifted', runs(sameWords)],
      ['anchors', () => this.anchored(folded.filter(Boolean), start)],
    ];
    for (const [strategy, search] of ladder.slice(0, exactOnly ? 1 : undefined)) {
      const spans = search();
      if (spans.length > 0) return { strategy, spans };
    }
  }

  private runs(length: number, start: number, same: (line: number, index: number) => boolean): Span[] {
    const spans: Span[] = [];
    // Trying first the line that last differed keeps a file of repeated lines from costing length × length.
    let telling = 0;
    for (let from = start; from + length <= this.lines.length && spans.length < maxCandidates; from++) {
      if (!same(from + telling, telling)) continue;
      let index = 0;
      while (index < length && same(from + index, index)) index++;
      if (index === length) spans.push({ from, to: from + length });
      else telling = index;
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
