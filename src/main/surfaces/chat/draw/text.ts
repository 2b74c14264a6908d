import { WriteStream } from 'node:tty';
import { Chalk } from 'chalk';
import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import wrapAnsi, { type Options } from 'wrap-ansi';
import { revealed } from '../../../../shared/escape.ts';
import { count } from '../../../../shared/format.ts';
import type { Remark } from '../../../../shared/wording.ts';

/** Only the sixteen colours of the user's own theme. No information is given by colour alone. */
export const paint = new Chalk({ level: process.stdout instanceof WriteStream && process.stdout.hasColors() ? 1 : 0 });

export const accent = paint.blue;

const tones = { neutral: paint.dim, success: paint.green, warning: paint.yellow, danger: paint.red };

/** Makes control characters in outside text visible, so that the terminal cannot act on them. All such text passes here. */
export function shown(text: string): string {
  return revealed(text.replaceAll('\r\n', '\n')).replaceAll('\t', '    ');
}

/** The same for what must stay on one line, such as a path. */
export function inline(text: string): string {
  return shown(text).replaceAll('\n', '↵');
}

export function toned({ text, tone }: Remark): string {
  return tones[tone](shown(text));
}

export function dotted(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(paint.dim(' · '));
}

export function cut(line: string, width: number): string {
  if (width === Infinity) return line;
  // Measuring is slow, and styles do not take more room than this.
  return cliTruncate(line.slice(0, 20 * width + 200), Math.max(1, width));
}

/** Wrapping is slow, and most lines need none. No style spans two lines, since chalk ends it at each. */
function broken(text: string, width: number, options: Options): string[] {
  return text
    .split('\n')
    .flatMap((line) =>
      width === Infinity || stringWidth(line) <= width ? line : wrapAnsi(line, Math.max(2, width), options).split('\n'),
    );
}

export function wrap(text: string, width: number): string[] {
  return broken(text, width, { hard: true });
}

/** A word that is wider than the terminal, such as an address, is left for the terminal to wrap. It is then copied whole. */
export function flow(text: string, width: number): string[] {
  return broken(text, width, { hard: false });
}

/** Breaks lines only at the edge and keeps every space, as code needs. */
export function fold(text: string, width: number): string[] {
  return broken(text, width, { hard: true, trim: false, wordWrap: false });
}

/** What is drawn at a given width. */
export type Block = (width: number) => string[];

/** Draws `block` beside a mark. The lines after the first get `rest`, or are indented. */
export function marked(mark: string, block: Block | string, width: number, rest?: string): string[] {
  const margin = stringWidth(mark);
  const lines = typeof block === 'string' ? wrap(block, width - margin) : block(width - margin);
  return lines.map((line, index) => (index === 0 ? mark : (rest ?? ' '.repeat(margin))) + line);
}

export function barred(block: Block | string, width: number, colour = paint.dim): string[] {
  return marked(colour('│ '), block, width, colour('│ '));
}

export function head(lines: string[], most: number): string[] {
  if (lines.length <= most + 1) return lines;
  return [...lines.slice(0, most), paint.dim(`… ${count(lines.length - most, 'more line')}`)];
}

export function tail(lines: string[], most: number): string[] {
  if (lines.length <= most + 1) return lines;
  return [paint.dim(`… ${count(lines.length - most, 'earlier line')}`), ...lines.slice(-most)];
}

/** Joins the groups that are not empty, with an empty line between them. */
export function spaced(groups: string[][]): string[] {
  return groups.filter(({ length }) => length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}
