import { posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { Process } from '../processes.ts';
import { longestLine, readRecords } from '../ripgrep.ts';
import type { Hit, LineQuery, SearchScope } from '../search.ts';
import { anyFolder, script } from './script.ts';

type Start = (root: string, script: string, args: string[]) => Promise<Process>;

/** The ignore files of a project. As in git, the nearest one with a rule for a path decides. */
class IgnoreFiles {
  private readonly byFolder = new Map<string, Ignore>();
  private readonly verdicts = new Map<string, boolean>();

  constructor(private readonly start: string) {}

  rulesOf(file: string): Ignore {
    const folder = file === '.git/info/exclude' ? '.' : posix.dirname(file);
    const rules = this.byFolder.get(folder) ?? ignore({ ignorecase: false, allowRelativePaths: true });
    this.byFolder.set(folder, rules);
    return rules;
  }

  /** What a search starts in is searched even if it is ignored. */
  ignores(path: string, slash = ''): boolean {
    if (path === this.start || path === '.') return false;
    const verdict = this.verdicts.get(path) ?? (this.ignores(posix.dirname(path), '/') || this.names(path, slash));
    if (slash) this.verdicts.set(path, verdict);
    return verdict;
  }

  private names(path: string, slash: string): boolean {
    for (let folder = path; folder !== '.'; ) {
      folder = posix.dirname(folder);
      const inside = folder === '.' ? path : path.slice(folder.length + 1);
      const rules = this.byFolder.get(folder);
      const { ignored, unignored } = rules?.test(inside + slash) ?? {};
      const inherited = ignored && inside.includes('/') && rules?.ignores(`${posix.dirname(inside)}/`);
      if ((ignored && !inherited) || unignored) return Boolean(ignored);
    }
    return false;
  }
}

/** Reads what `resources/ssh/grep.sh` prints. A file comes as line 0, ahead of its matches. */
async function* search(start: Start, scope: SearchScope, matching: string[]): AsyncIterable<Hit[]> {
  const from = scope.path === '.' ? '.' : `./${scope.path}`;
  const args = scope.files
    ? ['', '*', ...matching, ...scope.files.map((file) => `./${file}`)]
    : [from, scope.name ?? '*', ...matching, ...anyFolder(scope.skip)];
  const ignoreFiles = new IgnoreFiles(scope.path);
  let rules: Ignore | undefined;
  let path: string | undefined;
  const take = (record: string): Hit[] => {
    if (record.startsWith('R./') && record.endsWith('\0')) rules = ignoreFiles.rulesOf(record.slice(3, -1));
    else if (record.startsWith(':')) rules?.add(record.replace(/^:\uFEFF?|\r$/g, ''));
    else if (record.startsWith('./')) {
      path = !scope.unfiltered && ignoreFiles.ignores(record.slice(2)) ? undefined : record.slice(2);
      return path ? [{ path, line: 0, text: '' }] : [];
    }
    const [, line, mark, text = ''] = /^(\d+)([:-])(.*?)\r?$/s.exec(record) ?? [];
    const shown = text.length > longestLine ? `${text.slice(0, longestLine)} [... omitted end of long line]` : text;
    return path && line
      ? [{ path, line: Number(line), text: shown, ...(mark === '-' && { context: true as const }) }]
      : [];
  };
  for await (const records of readRecords(await start(scope.root, script('grep'), args), '\n', scope)) {
    yield records.flatMap(take);
  }
}

export async function* findFiles(start: Start, scope: SearchScope): AsyncIterable<string[]> {
  for await (const files of search(start, scope, ['', '', '', '', ''])) {
    yield files.flatMap(({ path, line }) => (line === 0 ? path : []));
  }
}

export async function* findLines(start: Start, query: LineQuery): AsyncIterable<Hit[]> {
  if (query.encoding) throw new Error('Only ripgrep can search other encodings.');
  const { perl, extended = '', ignoreCase, unit } = forGrep(query.pattern);
  const matching = [
    query.firstOnly ? '-m1' : query.context ? `-C${query.context}` : '',
    perl,
    extended,
    ignoreCase ? '-Ei' : '-E',
    unit,
  ];
  for await (const hits of search(start, query, matching)) yield hits.filter(({ line }) => line > 0);
}

const pieces = /\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?(?:P?<\w+>|[^)]?)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gsu;
const classes: Record<string, string> = { d: '0-9', w: '[:alnum:]_', s: '[:space:]', t: '\t', r: '\r' };

/** In a POSIX bracket a backslash is itself, and `]`, `^` and `-` are plain only in certain places. */
function bracket(piece: string): string | undefined {
  const [, negation, body = ''] = /^\[(\^?)(.*)\]$/s.exec(piece) ?? [];
  const placed = new Set<string>();
  let expressible = true;
  const rest = body.replace(/\\(.)|^-|-$/gs, (_, letter = '-') => {
    if (!']^-'.includes(letter)) {
      expressible &&= letter in classes || !/\w/.test(letter);
      return classes[letter] ?? letter;
    }
    placed.add(letter);
    return '';
  });
  const put = (letter: string) => (placed.has(letter) ? letter : '');
  return expressible ? `[${negation}${put(']')}${rest}${put('^')}${put('-')}]` : undefined;
}

function extendedPiece(piece: string): string | undefined {
  if (/^\[./s.test(piece)) return bracket(piece);
  if (piece.startsWith('(?')) return /^\(\?(?::|P?<\w+>)$/.test(piece) ? '(' : undefined;
  // Whether a line matches does not depend on laziness.
  if (/^[*+?{].*\?$/.test(piece)) return piece.slice(0, -1);
  const [, letter] = /^\\([a-z])$/i.exec(piece) ?? [];
  if (!letter || letter === 'b' || letter === 'B') return piece;
  const members = classes[letter.toLowerCase()];
  return members && `[${letter in classes ? '' : '^'}${members}]`;
}

/** Only `grep -P` can name a byte. */
const forBytes = (perl: string) => ({ perl, ignoreCase: false, unit: 'bytes' });

const beyondAscii = /\P{ASCII}/u;

/** A group of the character's forms, which is right also for a `grep` that sees only bytes. */
function spelledOut(character: string, ignoreCase: boolean): string[] {
  const forms = ignoreCase ? [character.toLowerCase(), character.toUpperCase()] : [];
  const single = [...new Set([character, ...forms])].filter((form) => [...form].length === 1);
  return ['(?:', single.join('|'), ')'];
}

/** A pattern of ripgrep's for `grep -P` and, if it can be said that way, for `grep -E`. `$` also matches before a CR. */
function forGrep(pattern: string): { perl: string; extended?: string; ignoreCase: boolean; unit: string } {
  if (/[\n\0]/.test(pattern)) throw new Error('A pattern matches within one line, so it cannot hold a line break.');
  if (pattern.startsWith('(?-u)')) return forBytes(pattern.slice(5));
  const ignoreCase = pattern.startsWith('(?i)');
  const written = pattern.slice(ignoreCase ? 4 : 0).match(pieces) ?? [];
  const parts = written.flatMap((one) =>
    one === '$' ? '\r?$' : /^\P{ASCII}$/u.test(one) ? spelledOut(one, ignoreCase) : one,
  );
  const needsCharacters = written.some((one) =>
    /^\\[bB]$/.test(one) ? beyondAscii.test(pattern) : one.startsWith('[') && beyondAscii.test(one),
  );
  const extended = parts.map(extendedPiece);
  return {
    perl: `${ignoreCase ? '(?i)' : ''}${parts.join('')}`,
    extended: extended.includes(undefined) ? undefined : extended.join(''),
    ignoreCase,
    unit: needsCharacters ? 'characters' : 'either',
  };
}
