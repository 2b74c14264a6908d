import type { MessageEntity } from 'grammy/types';
import type { MarkedToken, Token, Tokens } from 'marked';
import { blocksOf, decodeEntities } from '../../../../shared/markdown.ts';
import type { Piece } from '../messenger.ts';

type Style = { type: 'bold' | 'italic' | 'strikethrough' | 'code' } | { type: 'pre'; language?: string };

/** Text in one style. Styles are sent apart from the text, so no character can be mistaken for markup. */
interface StyledText {
  text: string;
  styles: Style[];
}

const plain = (text: string): StyledText[] => [{ text, styles: [] }];
const pre = (text: string, language?: string): StyledText[] => [{ text, styles: [{ type: 'pre', language }] }];

/** Telegram lets no other style overlap code. */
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
  const cells = [header, ...rows].map((row) =>
    row.map(({ tokens }) =>
      phrase(tokens)
        .map(({ text }) => text)
        .join(''),
    ),
  );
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

/** Telegram's limits for one message. It counts in UTF-16 units, as JavaScript does. */
const most = { characters: 4096, entities: 100 };

interface TelegramMessage {
  text: string;
  entities: MessageEntity[];
}

function entitiesOf(runs: StyledText[]): MessageEntity[] {
  let offset = 0;
  return runs.flatMap(({ text: { length }, styles }) => {
    offset += length;
    return length > 0 ? styles.map((style) => ({ ...style, offset: offset - length, length })) : [];
  });
}

/** How much of `room` to take: up to a paragraph's, a line's or a word's end, and never half a character. */
function breakIn(room: string): number {
  const ends = ['\n\n', '\n', ' '].map((gap) => room.lastIndexOf(gap) + gap.length);
  return ends.find((end) => end > room.length / 2) ?? room.replace(/[\ud800-\udbff]$/, '').length;
}

/** Messages that Telegram accepts. A style that spans a break continues in the next message. */
export function split(runs: StyledText[]): TelegramMessage[] {
  // Telegram refuses half of a surrogate pair. Its replacement has the same length, so the offsets stay correct.
  const whole = runs.map(({ text }) => text.toWellFormed()).join('');
  let entities = entitiesOf(runs);
  const parts: TelegramMessage[] = [];
  for (let start = 0, end = 0; start < whole.length; start = end) {
    const limit = Math.min(start + most.characters, entities[most.entities]?.offset ?? Infinity);
    end = limit >= whole.length ? whole.length : start + breakIn(whole.slice(start, limit));
    const text = whole.slice(start, end).trimEnd();
    const within = entities.slice(0, most.entities).flatMap((entity) => {
      const offset = Math.max(0, entity.offset - start);
      const length = Math.min(entity.offset + entity.length - start, text.length) - offset;
      return length > 0 ? { ...entity, offset, length } : [];
    });
    if (text) parts.push({ text, entities: within });
    entities = entities.filter(({ offset, length }) => offset + length > end);
  }
  return parts;
}
