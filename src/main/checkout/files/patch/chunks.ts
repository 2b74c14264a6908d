import { LineFinder, listLines, nearestLines, type Span, type Strategy } from '../edit/match.ts';
import { lineEditor, linesOf, restyle, withoutBlankEdges } from '../edit/replace.ts';
import type { TextEdit } from '../text-file.ts';
import type { PatchChunk } from './parse.ts';

interface Placed {
  name: string;
  span: Span;
  /** Later places that match equally well. */
  otherMatches: Span[];
  lines: string[];
  strategy: Strategy;
}

/** Turns a file's chunks into edits, or throws what the model needs for its next try. */
export function placeChunks(text: string, chunks: PatchChunk[], exactOnly: boolean) {
  const finder = new LineFinder(linesOf(text));
  const placed: Placed[] = [];
  for (const [index, chunk] of chunks.entries()) {
    if (chunk.old.length === 0) continue;
    placed.push(place(finder, chunk, `Hunk ${index + 1}`, placed.at(-1)?.span.to ?? 0, exactOnly));
  }
  // Each took its first fit, so there is another way to place them all only if one can move down by itself.
  for (const [index, { name, span, otherMatches }] of placed.entries()) {
    const open = otherMatches.filter(({ to }) => to <= (placed[index + 1]?.span.from ?? Infinity));
    if (open.length === 0) continue;
    const where = listLines([span, ...open].map(({ from }) => from));
    throw new Error(`${name} fits at ${where}. Give it more context, or a line above it as "@@ line".`);
  }

  const edit = lineEditor(text, finder.lines);
  const edits = placed.map(({ span, lines }) => edit(span, lines));
  const appended = chunks.flatMap(({ old, next }) => (old.length === 0 ? next : []));
  const end = finder.lines.length;
  if (appended.length > 0) edits.push(edit({ from: end, to: end }, appended));
  if (text && !text.endsWith('\n')) fixLastLineEnding(text, edits);
  const remarks = placed.flatMap(({ strategy }) => (strategy === 'exact' ? [] : `match: ${strategy}`));
  return { edits, remarks: appended.length > 0 ? [...remarks, 'lines without context went to the end'] : remarks };
}

/** A last line without an ending gets one only if it is changed, or if lines come after it. */
function fixLastLineEnding(text: string, edits: TextEdit[]): void {
  const [last, previous] = [edits.at(-1), edits.at(-2)];
  if (last?.end !== text.length) return;
  const unended = text.slice(text.lastIndexOf('\n') + 1);
  if (last.start === last.end && previous?.end !== text.length) last.text = `\n${last.text}`;
  else if (last.start < last.end && `\n${last.text}`.endsWith(`\n${unended}\n`)) last.text = last.text.slice(0, -1);
}

function place(finder: LineFinder, chunk: PatchChunk, name: string, after: number, exactOnly: boolean): Placed {
  let start = after;
  let laterAnchors: Span[] | undefined;
  for (const anchor of chunk.anchors) {
    const [first, ...others] = finder.find([anchor], start)?.spans ?? [];
    if (!first) throw new Error(`${name}: its "@@" line was not found. ${nearestLines(finder, [anchor])}`);
    start = first.to;
    if (laterAnchors?.length !== 0) laterAnchors = others;
  }

  let { old, next } = chunk;
  // A blank line of context at the end is often only the gap before the next hunk.
  const gap = old.toReversed().findIndex((line, index) => line !== '' || next.at(-1 - index) !== '');
  if (gap > 0) [old, next] = [old.slice(0, -gap), next.slice(0, -gap)];
  const tail = chunk.atEnd ? finder.lines.findLastIndex((line) => line.trim()) + 1 - old.length : 0;
  const search = (from: number) => finder.find(old, Math.max(from, tail), exactOnly);
  // The anchor may have been repeated as the first line of the hunk.
  const found = search(start) ?? (laterAnchors && search(start - 1));
  const [span, ...later] = found?.spans ?? [];
  if (!found || !span) {
    const above = start > 0 || tail > 0 ? finder.find(old, 0, exactOnly)?.spans[0] : undefined;
    const help = above
      ? `Its lines are at line ${above.from + 1}, but hunks go from the top down, each below its "@@" line.`
      : nearestLines(finder, old);
    throw new Error(`${name} was not found${chunk.atEnd ? ' at the end of the file' : ''}. ${help}`);
  }

  const { strategy } = found;
  if (strategy === 'anchors') [old, next] = withoutBlankEdges(old, next);
  const isOtherMatch = ({ from }: Span) =>
    laterAnchors?.some((other) => other.from > span.from && other.from <= from) ?? true;
  return {
    name,
    span,
    strategy,
    otherMatches: later.filter(isOtherMatch),
    lines: restyle(finder.lines, span, strategy, old, next),
  };
}
