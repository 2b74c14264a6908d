/** A place in a file. Lines and columns count from 1. */
export interface Place {
  path: string;
  line?: number;
  column?: number;
}

/** A place that a text names, from one offset of that text up to another. */
export interface NamedPlace extends Place {
  line: number;
  start: number;
  end: number;
}

/** What follows the path: `:3:5` or `:3-9`, TypeScript's `(3,5)`, GitHub's `#L3` and Python's `", line 3`. */
const position = /:(\d{1,7})(?::(\d{1,5})|-\d+)?\b|\((\d{1,7}),(\d{1,5})\)|#L(\d{1,7})(?:-L?\d+)?|", line (\d{1,7})/g;

const longestPath = 400;
const pathCharacter = /[\p{L}\p{M}\p{N}_@.+~$%/\\:-]/u;
const closers: Record<string, string> = { '(': ')', '[': ']' };
const fileName = /(?:\.[a-z][\w+-]*|(?:^|[/\\])(?:Make|Docker|Gem|Rake|Just)file)$/i;
const hostName = /^[^/\\]*\.(?:com|org|net|io|dev|app|ai|co|edu|gov|local|localhost|internal|test|invalid|example)$/i;

/** Goes back from `end` over a path. Brackets count only in pairs, as in `app/(shop)/[id]/page.tsx`. */
function startOfPath(text: string, end: number): number {
  const open: string[] = [];
  let start = end;
  for (let at = end - 1; at >= Math.max(0, end - longestPath); at--) {
    const character = text.charAt(at);
    if (character === ')' || character === ']') open.push(character);
    else if (closers[character] ? open.pop() !== closers[character] : !pathCharacter.test(character)) break;
    if (open.length === 0) start = at;
  }
  return start;
}

function decoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** The path in a run of path characters, and how many of them come before it. A web address has none. */
function pathIn(run: string): { path: string; skipped: number } | undefined {
  const address = /file:\/\/(?:\/(?=[a-z]:))?(.*)/i.exec(run);
  if (address) return { path: decoded(address[1] ?? ''), skipped: address.index };
  if (run.includes('://')) return undefined;
  const drive = run.search(/\b[a-z]:[/\\][^:]*$/i);
  const skipped = drive < 0 ? run.lastIndexOf(':') + 1 : drive;
  return { path: run.slice(skipped), skipped };
}

/** The places in a reply, a diagnostic or a stack trace. Whether those files exist is not known here. */
export function findPlaces(text: string): NamedPlace[] {
  const places: NamedPlace[] = [];
  for (const { 0: whole, 1: a, 2: b, 3: c, 4: d, 5: e, 6: python, index } of text.matchAll(position)) {
    const start = python ? text.lastIndexOf('"', index - 1) + 1 : startOfPath(text, index);
    if (index - start > longestPath || start < (places.at(-1)?.end ?? 0)) continue;
    const run = text.slice(start, index);
    const found = python ? { path: run, skipped: 0 } : pathIn(run);
    if (!found || !fileName.test(found.path) || hostName.test(found.path) || run.includes('\n')) continue;
    // `Math.max(1,2)` is a call, while TypeScript puts a colon after its places.
    if (c && text.charAt(index + whole.length) !== ':') continue;
    const [line, column] = [Number(a ?? c ?? e ?? python), Number(b ?? d) || undefined];
    if (line > 0)
      places.push({ path: found.path, line, column, start: start + found.skipped, end: index + whole.length });
  }
  return places;
}

/** The place that is the whole text, such as a link's target. It need not have a line. */
export function asPlace(text: string): Place | undefined {
  const [place] = findPlaces(text);
  if (place) return place.start === 0 && place.end === text.length ? place : undefined;
  const found = startOfPath(text, text.length) === 0 ? pathIn(text) : undefined;
  return found?.skipped === 0 && fileName.test(text) && !hostName.test(text) ? { path: found.path } : undefined;
}

/** A link's target may be percent-encoded, and so hold spaces. */
export function linkedPlace(href: string): Place | undefined {
  const place = asPlace(href);
  return place && { ...place, path: href.startsWith('file:') ? place.path : decoded(place.path) };
}

/** `folder` is empty for a file at the top. */
export function splitPath(path: string): { folder: string; name: string } {
  const slash = path.lastIndexOf('/', path.length - 2);
  return { folder: path.slice(0, Math.max(slash, 0)), name: path.slice(slash + 1) };
}
