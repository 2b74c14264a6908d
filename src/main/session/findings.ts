import { randomUUID } from 'node:crypto';
import { draftKeys, type LineComment } from '../../shared/drafts.ts';
import { asPlace, findPlaces } from '../../shared/places.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { filesOf } from '../checkout/files/files.ts';
import { isSecretFile } from '../checkout/files/secret-files.ts';
import { quickOpenOf } from '../code/search/quick-open.ts';
import type { DraftTable } from '../store/drafts.ts';

const mostFindings = 100;
const author = 'reviewer';
const marker = /^(?:[-*+]|\d+[.)]|#{1,6})\s+/;
const onlyMarkup = /^[\s*_`[(]*$/;

interface ReviewFinding {
  path: string;
  line: number;
  text: string;
}

const startsWithPlace = (text: string) => onlyMarkup.test(text.slice(0, findPlaces(text)[0]?.start));

/** Rewrites places that are given in words as `path:line`, and a table's rows as list items. */
function inUsualForm(line: string): string {
  const joined = (words: string, path: string, number: string) =>
    asPlace(`${path}:${number}`) ? `${path}:${number}` : words;
  const text = line
    .replace(/(?<![^\s(*])`?([^\s`*|]{1,400}?)`?(?:\*\*)?,? (?:(?:at|on) )?lines? (\d+)(?:[-–]\d+)?/gi, joined)
    .replace(/\blines? (\d+)(?:[-–]\d+)? (?:of|in) `?([^\s`*|]{0,400}\w)`?/gi, (words, number, path) =>
      joined(words, path, number),
    );
  if (!text.startsWith('|')) return text;
  const cells = text.split(/(?<!\\)\|/).flatMap((cell) => cell.trim() || []);
  const [place] = cells.filter(startsWithPlace);
  return `- ${[place ?? [], cells.filter((cell) => cell !== place)].flat().join(' – ')}`;
}

/** The list items and headings of a reply, and the paragraphs that start with a place, each with what belongs to it. */
function pointsOf(reply: string): string[] {
  const points: string[][] = [];
  let current: string[] | undefined;
  let inCode = false;
  for (const written of reply.split('\n')) {
    const line: string = inCode ? written : inUsualForm(written);
    const [first = ''] = current ?? [];
    const underFinding = first.startsWith('#') && findPlaces(first).length > 0 && !line.startsWith('#');
    if (!inCode && /^\S/.test(line) && !line.startsWith('```') && !underFinding) {
      if (marker.test(line) || startsWithPlace(line)) {
        current = [];
        points.push(current);
      } else if (current?.at(-1) === '' && !first.startsWith('#')) current = undefined;
    }
    if (line.trimStart().startsWith('```')) inCode = !inCode;
    current?.push(line.trimEnd());
  }
  return points.map((lines) => lines.join('\n').replace(marker, '').trim());
}

/** The points that name a place. A place that opens its point is taken out of the text. */
export function readFindings(reply: string): ReviewFinding[] {
  return pointsOf(reply).flatMap((point) => {
    const [place] = findPlaces(point);
    if (!place) return [];
    const rest = point.slice(place.end).replace(/^[*_`]*(?:\]\([^)]*\))?[*_`)\]]*[\s:,.–—-]*/, '');
    const text = (startsWithPlace(point) && rest) || point;
    return { path: place.path, line: place.line, text: text.replace(/^ {2,3}/gm, '') };
  });
}

async function commentOf(checkout: Checkout, finding: ReviewFinding): Promise<LineComment[]> {
  const [path, other] = await quickOpenOf(checkout).locate(finding.path);
  if (!path || other) return [];
  const text = await filesOf(checkout)
    .readText(path)
    .catch(() => '');
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
  const line = Math.min(finding.line, lines.length);
  const quote = isSecretFile(path) ? '' : (lines[line - 1] ?? '').slice(0, 1000);
  return [{ id: randomUUID(), path, line, side: 'modified', quote, text: finding.text, author }];
}

function replaceFindings(
  drafts: DraftTable,
  session: string,
  gone: (old: LineComment) => boolean,
  added: LineComment[],
) {
  const stored = (drafts.get(session, draftKeys.comments) ?? []) as LineComment[];
  const comments = [...stored.filter((old) => old.author !== author || !gone(old)), ...added];
  drafts.set(session, draftKeys.comments, comments.length > 0 ? comments : null);
}

/** Turns the reviewer's reply into line comments. A finding in a file that does not exist stays in the reply alone. */
export async function storeFindings(drafts: DraftTable, session: string, checkout: Checkout, reply: string) {
  const findings = readFindings(reply).slice(0, mostFindings);
  const added = (await Promise.all(findings.map((finding) => commentOf(checkout, finding)))).flat();
  replaceFindings(
    drafts,
    session,
    (old) => added.some(({ path, line }) => old.path === path && old.line === line),
    added,
  );
}

/** A new review takes the place of the last. The user's own comments stay. */
export function clearFindings(drafts: DraftTable, session: string): void {
  replaceFindings(drafts, session, () => true, []);
}
