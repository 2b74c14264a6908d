export interface Split {
  words: string[];
  /** A shell would read the line as exactly these words: nothing in it expands. */
  literal: boolean;
}

const piece = /[ \t]+|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^ \t\n'"\\|&;<>()`]+)/sy;

/** Splits one program and its arguments by the shell's quoting rules. For other syntax, returns its first character. */
export function splitWords(line: string): Split | { operator: string } {
  const text = line.replace(/^[ \t\n]+|(?<![\\ \t\n])[ \t\n]+$/g, '');
  const words: string[] = [];
  let inWord = false;
  let literal = true;
  for (let at = 0; at < text.length; at = piece.lastIndex) {
    piece.lastIndex = at;
    const match = piece.exec(text);
    if (!match) return { operator: text.charAt(at) };
    const [, single, double, escaped, bare] = match;
    if (escaped === '\n') continue;
    const value = single ?? (double === undefined ? (escaped ?? bare) : unescapeQuoted(double));
    if (value !== undefined) words.push(`${inWord ? words.pop() : ''}${value}`);
    inWord = value !== undefined;
    if (/[$`]/.test(double ?? '') || /[$*?[{~#!]/.test(bare ?? '')) literal = false;
  }
  return { words, literal };
}

/** The text between double quotes, as the program gets it. */
export function unescapeQuoted(text: string): string {
  return text.replace(/\\(?:([$`"\\])|\n)/g, '$1');
}

/** A command line that a POSIX shell reads back as exactly these words. */
export function quoteWords(words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}
