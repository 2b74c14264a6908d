import { lineEdits } from '../../../../shared/line-diff.ts';
import { indentOf, type Span, type Strategy } from './match.ts';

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
