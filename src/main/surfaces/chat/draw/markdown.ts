import type { MarkedToken, Token, Tokens } from 'marked';
import stringWidth from 'string-width';
import { highlight } from '../../../../shared/highlighter.ts';
import { blocksOf, decodeEntities } from '../../../../shared/markdown.ts';
import { accent, barred, flow, fold, marked, paint, shown, spaced, wrap } from './text.ts';

const longestColoured = 20_000;

const colours = [
  [/comment|quote|meta/, paint.dim],
  [/keyword|selector-tag|hljs-name/, paint.magenta],
  [/string|regexp|addition/, paint.green],
  [/number|literal|symbol|bullet/, paint.yellow],
  [/type|built_in|class/, paint.cyan],
  [/title|section|attr/, paint.blue],
  [/deletion/, paint.red],
] as const;

export function drawCode(code: string, language: string | undefined, width: number): string[] {
  const text = shown(code);
  if (!language || paint.level === 0 || text.length > longestColoured) return fold(text, width);
  const spans = highlight(text, language.toLowerCase()).map(
    ({ text, className = '' }) => colours.find(([classes]) => classes.test(className))?.[1](text) ?? text,
  );
  return fold(spans.join(''), width);
}

const narrowestColumn = 8;
const unseen = new Set(['space', 'def', 'checkbox']);

function phrase(tokens: Token[] = []): string {
  return (tokens as MarkedToken[]).map(span).join('');
}

function span(token: MarkedToken): string {
  switch (token.type) {
    case 'strong':
      return paint.bold(phrase(token.tokens));
    case 'em':
      return paint.italic(phrase(token.tokens));
    case 'del':
      return paint.level > 0 ? paint.strikethrough(phrase(token.tokens)) : shown(token.raw);
    case 'codespan':
      return paint.level > 0 ? paint.cyan(shown(token.text)) : shown(token.raw);
    case 'link':
    case 'image': {
      const address = paint.underline(shown(token.href));
      return token.href.endsWith(token.text) ? address : `${phrase(token.tokens)} (${address})`;
    }
    case 'br':
      return '\n';
    case 'checkbox':
      return '';
    case 'text':
      return token.tokens ? phrase(token.tokens) : shown(decodeEntities(token.text));
    default:
      return shown('text' in token ? token.text : token.raw);
  }
}

function list({ items, ordered, start, loose }: Tokens.List, width: number): string[] {
  const drawn = items.map(({ tokens, task, checked }, index) => {
    const mark = `${ordered ? `${Number(start) + index}.` : '•'} ${task ? (checked ? '[x] ' : '[ ] ') : ''}`;
    return marked(paint.dim(mark), (inner) => (tokens.length > 0 ? blocks(tokens, inner, !loose) : ['']), width);
  });
  return loose ? spaced(drawn) : drawn.flat();
}

/** A table with no room for its columns becomes a list of records. */
function table({ header, rows }: Tokens.Table, width: number): string[] {
  const titles = header.map(({ tokens }) => paint.bold(phrase(tokens)));
  const cells = rows.map((row) => row.map(({ tokens }) => phrase(tokens)));
  const room = width - 2 * (titles.length - 1);
  const wanted = titles.map((title, at) =>
    Math.max(...[title, ...cells.map((row) => row[at] ?? '')].map((text) => stringWidth(text))),
  );
  const within = (most: number) => wanted.map((each) => Math.min(each, most));
  let most = room;
  while (most >= narrowestColumn && within(most).reduce((sum, each) => sum + each) > room) most--;
  if (most < narrowestColumn) {
    return spaced(cells.map((row) => row.flatMap((cell, at) => wrap(`${titles[at]}: ${cell}`, width))));
  }
  const widths = within(most);
  const drawRow = (row: string[]) => {
    const columns = widths.map((each, at) => wrap(row[at] ?? '', each));
    return Array.from({ length: Math.max(...columns.map(({ length }) => length)) }, (_, line) =>
      columns
        .map(({ [line]: text = '' }, at) => text + ' '.repeat(Math.max(0, (widths[at] ?? 0) - stringWidth(text))))
        .join('  '),
    );
  };
  return [...drawRow(titles), paint.dim(widths.map((each) => '─'.repeat(each)).join('  ')), ...cells.flatMap(drawRow)];
}

function block(token: MarkedToken, width: number): string[] {
  switch (token.type) {
    case 'heading': {
      const text = phrase(token.tokens);
      if (paint.level === 0) return wrap(`${'#'.repeat(token.depth)} ${text}`, width);
      return wrap(paint.bold(token.depth <= 2 ? accent(text) : text), width);
    }
    case 'code':
      // An indent, unlike a bar, does no harm when the code is copied. Nor does a line that the terminal wraps.
      return marked('  ', () => drawCode(token.text, token.lang?.split(/\s/)[0], Infinity), width);
    case 'blockquote':
      return barred((inner) => blocks(token.tokens, inner), width);
    case 'list':
      return list(token, width);
    case 'table':
      return table(token, width);
    case 'hr':
      return [paint.dim('─'.repeat(Math.min(width, 40)))];
    case 'paragraph':
    case 'text':
      return flow(token.tokens ? phrase(token.tokens) : shown(token.text), width);
    default:
      return fold(shown(token.raw.trimEnd()), width);
  }
}

function blocks(tokens: Token[], width: number, tight = false): string[] {
  // Past this depth of quotes or lists there is no room left for a margin.
  const drawn = (tokens as MarkedToken[])
    .filter(({ type }) => !unseen.has(type))
    .map((token) => (width < narrowestColumn ? fold(shown(token.raw.trimEnd()), width) : block(token, width)));
  return tight ? drawn.flat() : spaced(drawn);
}

export function drawMarkdown(text: string, width: number): string[] {
  return blocks(blocksOf(text), width);
}
