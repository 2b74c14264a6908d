import { count } from '../../../../shared/format.ts';
import { type TextEdit, type TextFile, withLineFeeds } from '../text-file.ts';
import { LineFinder, maxCandidates, type Span, type Strategy } from './match.ts';
import { listLines, nearestLines, withLineAbove } from './refusals.ts';
import { restyle } from './reindent.ts';

export interface Replacement {
  old: string;
  next: string;
  all?: boolean;
  /** The file is not as the model last saw it, so only an exact, unique match will do. */
  stale?: boolean;
}

export interface Replaced {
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

/** Blank lines around the old text say nothing of its place. The new text loses as many as the old. */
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

/** The whole lines in which `part` first stands. None if it is not there. */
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
