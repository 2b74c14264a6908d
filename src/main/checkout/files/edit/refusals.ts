import { numbered } from '../excerpt.ts';
import { fold, type LineFinder, maxCandidates } from './match.ts';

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
