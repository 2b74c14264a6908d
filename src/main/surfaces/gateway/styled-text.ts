import type { MarkedToken, Token, Tokens } from 'marked';
import { blocksOf, decodeEntities } from '../../../shared/markdown.ts';
import type { Piece } from './messenger.ts';

type Style = { type: 'bold' | 'italic' | 'strikethrough' | 'code' } | { type: 'pre'; language?: string };

/** Text in one style. Styles are kept apart from the text, so no character can be mistaken for markup. */
export interface StyledText {
  text: string;
  styles: Style[];
}

const plain = (text: string): StyledText[] => [{ text, styles: [] }];
const pre = (text: string, language?: string): StyledText[] => [{ text, styles: [{ type: 'pre', language }] }];

/** Not every service lets another style overlap code. */
function styled(type: 'bold' | 'italic' | 'strikethrough', runs: StyledText[]): StyledText[] {
  const taken = new Set(['code', 'pre', type]);
  return runs.map((run) =>
    run.styles.some((style) => taken.has(style.type)) ? run : { ...run, styles: [...run.styles, { type }] },
  );
}

function joined(groups: StyledText[][], separator: string): StyledText[] {
  return groups
    .filter(({ length }) => length > 0)
    .flatMap((runs, index) => (index > 0 ? [...plain(separator), ...runs] : runs));
}

function phrase(tokens: Token[] = [], indent = ''): StyledText[] {
  return (tokens as MarkedToken[]).flatMap((token) => runsOf(token, indent));
}

function blocks(tokens: Token[], separator: string, indent = ''): StyledText[] {
  return joined(
    (tokens as MarkedToken[]).map((token) => runsOf(token, indent)),
    separator,
  );
}

function list({ items, ordered, start }: Tokens.List, indent: string): StyledText[] {
  const drawn = items.map(({ tokens, task, checked }, index) => [
    ...plain(`${indent}${ordered ? `${Number(start) + index}.` : '•'} ${task ? (checked ? '☑ ' : '☐ ') : ''}`),
    ...blocks(tokens, '\n', `${indent}    `),
  ]);
  return joined(drawn, '\n');
}

function table({ header, rows }: Tokens.Table): StyledText[] {
  const cells = [header, ...rows].map((row) => row.map(({ tokens }) => textOf(phrase(tokens))));
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return pre(
    cells
      .map((row) =>
        row
          .map((cell, column) => cell.padEnd(widths[column] ?? 0))
          .join('  ')
          .trimEnd(),
      )
      .join('\n'),
  );
}

function runsOf(token: MarkedToken, indent: string): StyledText[] {
  switch (token.type) {
    case 'space':
    case 'def':
    case 'checkbox':
      return [];
    case 'heading':
    case 'strong':
      return styled('bold', phrase(token.tokens));
    case 'em':
      return styled('italic', phrase(token.tokens));
    case 'del':
      return styled('strikethrough', phrase(token.tokens));
    case 'codespan':
      return [{ text: token.text, styles: [{ type: 'code' }] }];
    case 'code':
      return pre(token.text, token.lang?.split(/\s/)[0]);
    case 'link':
    case 'image':
      // The address is always visible, so that a link cannot pretend to be another.
      return token.href.endsWith(token.text)
        ? plain(token.href)
        : [...phrase(token.tokens), ...plain(` (${token.href})`)];
    case 'blockquote':
      return [...plain('│ '), ...blocks(token.tokens, '\n│ ', indent)];
    case 'list':
      return list(token, indent);
    case 'table':
      return table(token);
    case 'hr':
      return plain('———');
    case 'br':
      return plain('\n');
    case 'paragraph':
    case 'text':
      return token.tokens ? phrase(token.tokens) : plain(decodeEntities(token.text));
    default:
      return plain(token.text.trimEnd());
  }
}

export function runsFor(pieces: Piece[]): StyledText[] {
  const drawn = pieces.map((piece) => {
    if (piece.kind === 'code') return pre(piece.text, piece.language);
    if (piece.kind === 'markdown') return blocks(blocksOf(piece.text), '\n\n');
    return piece.kind === 'title' ? styled('bold', plain(piece.text)) : plain(piece.text);
  });
  return joined(drawn, '\n\n');
}

export const textOf = (runs: StyledText[]) => runs.map(({ text }) => text).join('');

/** How much of `room` to take: up to a paragraph's, a line's or a word's end, and never half a character. */
function breakIn(room: string): number {
  const ends = ['\n\n', '\n', ' '].map((gap) => room.lastIndexOf(gap) + gap.length);
  return ends.find((end) => end > room.length / 2) ?? room.replace(/[\ud800-\udbff]$/, '').length;
}

function slice(runs: StyledText[], start: number, end: number): StyledText[] {
  let offset = 0;
  return runs.flatMap((run) => {
    const text = run.text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    offset += run.text.length;
    return text ? [{ ...run, text }] : [];
  });
}

/**
 * Cuts a text into messages of at most `most` UTF-16 units, and into shorter ones where `fits` refuses that.
 * A style that spans a break continues in the next message.
 */
export function split(given: StyledText[], most: number, fits: (message: StyledText[]) => boolean): StyledText[][] {
  // The services refuse half of a surrogate pair.
  const runs = given.map((run) => ({ ...run, text: run.text.toWellFormed() }));
  const whole = textOf(runs);
  const messages: StyledText[][] = [];
  for (let start = 0, room = most; start < whole.length; ) {
    const end = start + room >= whole.length ? whole.length : start + breakIn(whole.slice(start, start + room));
    const message = slice(runs, start, start + whole.slice(start, end).trimEnd().length);
    if (fits(message)) {
      if (message.length > 0) messages.push(message);
      [start, room] = [end, most];
    } else room = Math.floor((end - start) * 0.8);
  }
  return messages;
}
