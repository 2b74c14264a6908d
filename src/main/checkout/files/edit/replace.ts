import { count } from '../../../../shared/format.ts';
import { lineEdits } from '../../../../shared/line-diff.ts';
import { type TextEdit, type TextFile, withLineFeeds } from '../text-file.ts';
import {
  indentOf,
  LineFinder,
  listLines,
  maxCandidates,
  nearestLines,
  type Span,
  type Strategy,
  withLineAbove,
} from './match.ts';

interface Replacement {
  old: string;
  next: string;
  all?: boolean;
  /** The file is not as the model last saw it, so only an exact, unique match will do. */
  stale?: boolean;
}

interface Replaced {
  edits: TextEdit[];
  strategy: Strategy;
  /** Of the first edit, counting from 1. */
  line: number;
}

/** What `read_file` puts before each line, and some models copy. */
const lineNumber = /^\d+\|/;

const withoutLineNumbers = (text: string) =>
  text
    .split('\n')
    .map((line) => line.replace(lineNumber, ''))
    .join('\n');

/** Finds the one place that `old` means, or throws what the model needs for its next try. */
export function replace({ text }: Pick<TextFile, 'text'>, replacement: Replacement): Replaced {
  const [old, next] = [withLineFeeds(replacement.old), withLineFeeds(replacement.next)];
  if (!old) throw new Error('The text to replace is empty. Use write_file for a whole file.');
  const all = replacement.all && !replacement.stale;
  const starts: number[] = [];
  for (let at = text.indexOf(old); at >= 0 && (all || starts.length < maxCandidates); ) {
    starts.push(at);
    at = text.indexOf(old, at + (all ? old.length : 1));
  }
  const [first] = starts;
  if (first === undefined && old.split('\n').every((line) => !line || lineNumber.test(line)) && old.trim()) {
    return replace({ text }, { ...replacement, old: withoutLineNumbers(old), next: withoutLineNumbers(next) });
  }
  if (first === undefined) return replaceLoosely(text, { ...replacement, old, next });
  if (starts.length > 1 && !all) {
    const lines = starts.map((start) => lineAt(text, start));
    const advice = `Add lines around it, or set replace_all. With the line above, each reads:\n${withLineAbove(linesOf(text), lines)}`;
    throw ambiguous(lines, replacement.stale ? 'Read it again.' : advice);
  }
  const edits = starts.map((start) => ({ start, end: start + old.length, text: next }));
  return { edits, strategy: 'exact', line: lineAt(text, first) + 1 };
}

function replaceLoosely(text: string, { old, next, stale }: Replacement): Replaced {
  const finder = new LineFinder(linesOf(text));
  const [wanted, written] = withoutBlankEdges(old.split('\n'), next.split('\n'));
  const found = stale || wanted.length === 0 ? undefined : finder.find(wanted);
  const [span, another] = found?.spans ?? [];
  if (!found || !span) throw new Error(`The text to replace was not found. ${nearestLines(finder, wanted)}`);
  if (another) {
    throw ambiguous(
      found.spans.map(({ from }) => from),
      `None is exact (${found.strategy}). Copy one exactly, with lines around it.`,
    );
  }
  const lines = restyle(finder.lines, span, found.strategy, wanted, written);
  const edit = lineEditor(text, finder.lines)(span, next ? lines : []);
  // A last line that had no ending gets none.
  if (edit.end === text.length && !text.endsWith('\n')) edit.text = edit.text.slice(0, -1);
  const strategy = found.strategy === 'exact' ? 'lines trimmed' : found.strategy;
  return { edits: [edit], strategy, line: span.from + 1 };
}

/** Blank lines around the old text do not help to find it. The new text loses as many as the old. */
export function withoutBlankEdges(old: string[], next: string[]): [string[], string[]] {
  const blanks = (lines: string[]) => {
    const first = lines.findIndex((line) => line.trim());
    return first < 0 ? lines.length : first;
  };
  const [head, tail] = [blanks(old), blanks(old.toReversed())];
  return [
    old.slice(head, old.length - tail),
    next.slice(Math.min(head, blanks(next)), next.length - Math.min(tail, blanks(next.toReversed()))),
  ];
}

export function linesOf(text: string): string[] {
  return text ? text.replace(/\n$/, '').split('\n') : [];
}

/** The whole lines that hold the first occurrence of `part`. None if it is not there. */
export function linesAround(text: string, part: string): string[] {
  const wanted = withLineFeeds(part).trim();
  const start = wanted ? text.indexOf(wanted) : -1;
  if (start < 0) return [];
  const end = text.indexOf('\n', start + wanted.length);
  return text.slice(text.lastIndexOf('\n', start) + 1, end < 0 ? undefined : end).split('\n');
}

/** Turns replacements of whole lines, from the top down, into edits of `text`. */
export function lineEditor(text: string, lines: string[]): (span: Span, next: string[]) => TextEdit {
  let [line, offset] = [0, 0];
  const startOf = (target: number) => {
    for (; line < target; line++) offset += (lines[line]?.length ?? 0) + 1;
    return Math.min(offset, text.length);
  };
  return ({ from, to }, next) => ({
    start: startOf(from),
    end: startOf(to),
    text: next.map((one) => `${one}\n`).join(''),
  });
}

function lineAt(text: string, offset: number): number {
  let line = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

function ambiguous(lines: number[], advice: string): Error {
  const places = lines.length >= maxCandidates ? 'many places' : count(lines.length, 'place');
  return new Error(`The text to replace matches ${places}, at ${listLines(lines)}. ${advice}`);
}

const tabWidth = 4;
const widthOf = (indent: string) => indent.replaceAll('\t', ' '.repeat(tabWidth)).length;
const hasText = (line: string) => line.trim() !== '';

/** How the model indented a line, and how the file does. */
interface Pair {
  given: string;
  real: string;
}

/**
 * The lines to put in place of a loose match. Those that the model only repeated stay as the file has them,
 * and new ones are indented in the file's own style.
 */
export function restyle(file: string[], span: Span, strategy: Strategy, old: string[], next: string[]): string[] {
  const real = file.slice(span.from, span.to);
  if (strategy === 'exact') return next;
  const pair = (given = '', line = '') => ({ given: indentOf(given), real: indentOf(line) });
  if (strategy === 'anchors') {
    const written = old.filter(hasText);
    const byText = new Map(real.map((line) => [line.trim(), line]));
    const pairs = written.filter((line) => byText.has(line.trim())).map((line) => pair(line, byText.get(line.trim())));
    const indent = indenter([pair(written[0], real[0]), ...pairs], file, [...old, ...next]);
    return next.map((line) => indent(line));
  }

  const pairs = old.map((line, index) => (hasText(line) ? pair(line, real[index]) : undefined));
  const indent = indenter(
    pairs.filter((known) => known !== undefined),
    file,
    [...old, ...next],
  );
  const edits = lineEdits(old, next);
  const changed = edits.flatMap(({ from, to, start, end }, index) => [
    ...real.slice(edits[index - 1]?.to ?? 0, from),
    ...next.slice(start, end).map((line, step) => indent(line, pairs[Math.min(from + step, to - 1)])),
  ]);
  return changed.concat(real.slice(edits.at(-1)?.to ?? 0));
}

function indenter(pairs: Pair[], file: string[], given: string[]): (line: string, neighbour?: Pair) => string {
  if (pairs.every((pair) => pair.given === pair.real)) return (line) => line;
  const known = [...new Map(pairs.toReversed().map((pair) => [pair.given, pair])).values()];
  const indented = pairs.map((pair) => pair.real).filter(Boolean);
  const sample = indented.length > 0 ? indented : file.filter((line) => /^\s+\S/.test(line));
  const tabs = sample.filter((line) => line.startsWith('\t')).length * 2 > sample.length;
  const givenStep = stepOf(given) ?? tabWidth;
  const realStep = tabs ? tabWidth : (stepOf(file) ?? givenStep);

  return (line, neighbour) => {
    if (!hasText(line)) return '';
    const width = widthOf(indentOf(line));
    const distance = (pair: Pair) => Math.abs(widthOf(pair.given) - width);
    const nearest = (neighbour ? [neighbour, ...known] : known).reduce((a, b) => (distance(b) < distance(a) ? b : a));
    const deeper = width - widthOf(nearest.given);
    if (deeper === 0) return nearest.real + line.trimStart();
    // What is left over after whole levels is alignment, and stays as spaces.
    const columns = Math.max(
      0,
      widthOf(nearest.real) + Math.trunc(deeper / givenStep) * realStep + (deeper % givenStep),
    );
    const indent = tabs ? '\t'.repeat(columns / tabWidth) + ' '.repeat(columns % tabWidth) : ' '.repeat(columns);
    return indent + line.trimStart();
  };
}

/** The commonest change of indentation from one line to the next. */
function stepOf(lines: string[]): number | undefined {
  const widths = lines.filter(hasText).map((line) => widthOf(indentOf(line)));
  const counts = new Map<number, number>();
  for (const [index, width] of widths.entries()) {
    const step = Math.abs(width - (widths[index - 1] ?? width));
    if (step > 1) counts.set(step, (counts.get(step) ?? 0) + 1);
  }
  return [...counts].sort(([a, timesA], [b, timesB]) => timesB - timesA || a - b)[0]?.[0];
}
