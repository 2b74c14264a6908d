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

/** `grep` runs in the C locale, where every pattern is one of bytes. Only `grep -P` can name a byte. */
const forBytes = (perl: string) => ({ perl, ignoreCase: false });

/** A pattern of ripgrep's for `grep -P` and, if it can be said that way, for `grep -E`. `$` also matches before a CR. */
export function forGrep(pattern: string): { perl: string; extended?: string; ignoreCase: boolean } {
  if (/[\n\0]/.test(pattern)) throw new Error('A pattern matches within one line, so it cannot hold a line break.');
  if (pattern.startsWith('(?-u)')) return forBytes(pattern.slice(5));
  const ignoreCase = pattern.startsWith('(?i)');
  const parts = (pattern.slice(ignoreCase ? 4 : 0).match(pieces) ?? []).map((one) => (one === '$' ? '\r?$' : one));
  const extended = parts.map(extendedPiece);
  return {
    perl: `${ignoreCase ? '(?i)' : ''}${parts.join('')}`,
    extended: extended.includes(undefined) ? undefined : extended.join(''),
    ignoreCase,
  };
}
