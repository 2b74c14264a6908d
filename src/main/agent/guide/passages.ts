import { lineEdits } from '../../../shared/line-diff.ts';

export interface FileLines {
  path: string;
  lines: string[];
}

/** Lines `from` up to `to` of a file, counting from 0. */
export interface CodePassage {
  file: FileLines;
  from: number;
  to: number;
  /** How much of a report's wording it shares. 0 is nothing. */
  score: number;
}

const commentOrBlank = /^\s*(?:\/\/|\/\*|\*\/?(?:\s|$)|#(?:\s|$)|$)/;
const commonWords = new Set(
  'a an and are as assert at be bug but by can code deep do does equal file fix for from have i in is it its js lib not of on or please py return returns should strict that the this to ts what when why with you'.split(
    ' ',
  ),
);

/** `fromByteArray` and `2rd` are several words each. A plural counts as its singular. */
function wordsOf(text: string): Set<string> {
  const words = text.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\d+/gu) ?? [];
  const lower = words.map((word) => word.toLowerCase()).filter((word) => !commonWords.has(word));
  return new Set(lower.map((word) => word.replace(/(?<=...)s$/, '')));
}

/** The first `most` passages of `size` lines of code: those that share the rarest words with a report, then the others. */
export function rankPassages(report: string, files: FileLines[], size: number, most: number): CodePassage[] {
  const wanted = wordsOf(report);
  const code = files.map((file) => ({
    file,
    rows: file.lines.flatMap((line, index) =>
      commentOrBlank.test(line) ? [] : { index, words: [...wordsOf(line)].filter((word) => wanted.has(word)) },
    ),
  }));
  const uses = new Map<string, number>();
  for (const word of code.flatMap(({ rows }) => rows.flatMap(({ words }) => words)))
    uses.set(word, (uses.get(word) ?? 0) + 1);
  const weight = (words: string[]) => [...new Set(words)].reduce((sum, word) => sum + (uses.get(word) ?? 1) ** -0.5, 0);

  const candidates = code.flatMap(({ file, rows }) =>
    rows.map((row, at) => {
      // What a name stands for usually comes after it.
      const start = Math.max(0, Math.min(at - 3, rows.length - size));
      const passage = rows.slice(start, start + size);
      const score = row.words.length > 0 ? weight(row.words) + weight(passage.flatMap(({ words }) => words)) : 0;
      return { file, from: passage[0]?.index ?? 0, to: (passage.at(-1)?.index ?? 0) + 1, line: row.index, score };
    }),
  );
  const chosen: CodePassage[] = [];
  for (const { line, ...next } of candidates.sort((a, b) => b.score - a.score)) {
    if (!chosen.some(({ file, from, to }) => file === next.file && from <= line && line < to)) chosen.push(next);
    if (chosen.length === most) break;
  }
  return chosen;
}

/** A line's code and the comment after it. A comment mark inside a string, or of another language, is code. */
function splitComment(line: string, path: string): [code: string, comment: string] {
  const mark = /\.(py|rb|sh|bash|pl|r|exs?|jl)$/i.test(path) ? '#' : '//';
  const tokens = line.matchAll(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|\s+(#|\/\/) /g);
  const at = [...tokens].find((token) => token[1] === mark)?.index ?? line.length;
  return [line.slice(0, at), line.slice(at)];
}

/** Code without what a model changes when it copies it: spacing, the kind of quotes and a last semicolon. */
const essence = (code: string) => code.replace(/\s+|;\s*$/g, '').replaceAll('"', "'");
const indentOf = (line = '') => /^\s*/.exec(line)?.[0] ?? '';

function similarity(one: string, other: string): number {
  const [a = [], b = []] = [one, other].map((line) => essence(line).match(/\w+|\S/g) ?? []);
  const differing = lineEdits(a, b).reduce((sum, { from, to, start, end }) => sum + to - from + end - start, 0);
  return 1 - differing / (a.length + b.length || 1);
}

/** Lines `from` up to `to` of a file become `lines`. */
export interface Correction {
  from: number;
  to: number;
  lines: string[];
}

/**
 * The separate changes in a model's rewrite of a passage. A model often starts or stops at another line than the passage
 * does, so at either end only a line that resembles one of the passage counts.
 */
export function correctionsIn(rewrite: string, { file, from, to }: CodePassage): Correction[] {
  const old = file.lines.slice(from, to).flatMap((text, step) => {
    const [line, comment] = splitComment(text, file.path);
    return commentOrBlank.test(text) ? [] : { line, comment, index: from + step };
  });
  // A model's own comments, such as "Fixed", are left out.
  const next = rewrite
    .split('\n')
    .filter((line) => !commentOrBlank.test(line) && line.trim() !== '...')
    .map((line) => splitComment(line, file.path)[0]);
  const corrections = lineEdits(
    old.map(({ line }) => essence(line)),
    next.map(essence),
  ).flatMap((edit): Correction[] => {
    const [removed, added] = [old.slice(edit.from, edit.to), next.slice(edit.start, edit.end)];
    const atEnd = edit.from === 0 || edit.to === old.length;
    if (!atEnd && removed.length !== added.length) {
      const first = old[edit.from] ?? { line: '', index: to };
      const shift = (line: string) =>
        indentOf(first.line) + line.slice(Math.min(indentOf(added[0]).length, indentOf(line).length));
      return [{ from: first.index, to: (removed.at(-1)?.index ?? first.index - 1) + 1, lines: added.map(shift) }];
    }
    return added.flatMap((line, step) => {
      const nearest =
        removed.length === added.length
          ? removed[step]
          : removed.toSorted((a, b) => similarity(b.line, line) - similarity(a.line, line))[0];
      if (!nearest || (removed.length !== added.length && similarity(nearest.line, line) < 0.5)) return [];
      return {
        from: nearest.index,
        to: nearest.index + 1,
        lines: [indentOf(nearest.line) + line.trim() + nearest.comment],
      };
    });
  });
  return corrections.filter((one, index) => one.from >= (corrections[index - 1]?.to ?? 0));
}

export function corrected(lines: string[], corrections: Correction[]): string[] {
  return corrections.reduceRight(
    (result, { from, to, lines: next }) => result.toSpliced(from, to - from, ...next),
    lines,
  );
}

/** What `edit_file` needs to turn one text into another: the lines that differ, with enough around them to be unique. */
export function replacementFor(old: string[], next: string[]): { old_string: string; new_string: string } {
  const edits = lineEdits(old, next);
  const [head, tail] = [edits[0]?.from ?? 0, old.length - (edits.at(-1)?.to ?? 0)];
  const text = old.join('\n');
  for (let around = 0; ; around++) {
    const part = (lines: string[]) => lines.slice(Math.max(0, head - around), lines.length - tail + around).join('\n');
    const unique = part(old) && part(next) && text.indexOf(part(old)) === text.lastIndexOf(part(old));
    if (unique || around > old.length) return { old_string: part(old), new_string: part(next) };
  }
}
