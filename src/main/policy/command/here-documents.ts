import { randomUUID } from 'node:crypto';
import type { Word } from './script.ts';

const operator = /<<(-?)[ \t]*(?:'([\w.-]+)'|"([\w.-]+)"|\\([\w.-]+)|([\w.][\w.-]*))(?=[ \t\n;&|<>)])/y;

/** Text that bash and this reader cannot cut differently. In anything richer, `<<` may be no redirect. */
const plainPiece = new RegExp(
  [
    /\\[\s\S]|'[^']*'/,
    /"(?:[^"\\`$]|\\[\s\S]|\$\w|\$\{\w+\})*"|\$(?:\w|\?|\{\w+\})/,
    /(?<=^|[ \t\n;&|])\((?!\()/,
    /<<<|<(?![<(])|[^\\'"`$([<#]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'y',
);

function matchAt(pattern: RegExp, text: string, index: number) {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** A body that could run a command, or join two lines, is left to the grammar. */
function inputOf(body: string, quoted: boolean): Word | undefined {
  if (quoted) return { text: body };
  if (/`|\$[([{]|\\\n/.test(body.replace(/\$\{\w+\}/g, ''))) return undefined;
  return { text: body.replace(/\\([\\$])/g, '$1'), dynamic: body.includes('$') };
}

/**
 * Replaces each here-document by a redirect from a made-up file, as far as the line is plain enough to be sure, and
 * gives the text of those files. The grammar misreads a here-document that is followed by `;` or `2>&1 |`, or whose
 * body starts with a backslash.
 */
export function withoutHereDocuments(line: string): { line: string; inputs: Map<string, Word> } | undefined {
  const inputs = new Map<string, Word>();
  const pieces: string[] = [];
  const open: { at: number; marker: string; quoted: boolean; indented: boolean }[] = [];
  let index = 0;
  while (index < line.length) {
    const opening = matchAt(operator, line, index);
    const piece = (opening ?? matchAt(plainPiece, line, index))?.[0];
    if (!piece) break;
    if (opening) {
      const marker = opening.slice(2).join('');
      open.push({ at: pieces.length, marker, quoted: opening[5] === undefined, indented: opening[1] === '-' });
    }
    pieces.push(piece);
    index += piece.length;
    if (piece !== '\n') continue;
    for (const { at, marker, quoted, indented } of open.splice(0)) {
      const rows = line.slice(index).split('\n');
      const texts = indented ? rows.map((row) => row.replace(/^\t+/, '')) : rows;
      const end = texts.indexOf(marker);
      const input = end < 0 ? undefined : inputOf(`${texts.slice(0, end).join('\n')}\n`, quoted);
      if (!input) return undefined;
      const name = `here-${randomUUID()}`;
      inputs.set(name, input);
      pieces[at] = `<${name}`;
      index += rows.slice(0, end + 1).join('\n').length + 1;
    }
  }
  return open.length > 0 || inputs.size === 0 ? undefined : { line: pieces.join('') + line.slice(index), inputs };
}
