import type { Key } from './keys.ts';

/** A text being typed. `caret` is an index into it, always between two characters as people count them. */
export interface TextField {
  text: string;
  caret: number;
}

export const fieldOf = (text: string): TextField => ({ text, caret: text.length });

const segmenter = new Intl.Segmenter();
export const charactersOf = (text: string) => Array.from(segmenter.segment(text), ({ segment }) => segment);

/** No character is longer than this, and no word needs to be. */
const near = 200;
const before = ({ text, caret }: TextField) => text.slice(Math.max(0, caret - near), caret);
const after = ({ text, caret }: TextField) => text.slice(caret, caret + near);

const left = (field: TextField) => field.caret - (charactersOf(before(field)).at(-1)?.length ?? 0);
const right = (field: TextField) => field.caret + (charactersOf(after(field))[0]?.length ?? 0);
const wordLeft = (field: TextField) => field.caret - (/\S*\s*$/u.exec(before(field))?.[0].length ?? 0);
const wordRight = (field: TextField) => field.caret + (/^\s*\S*/u.exec(after(field))?.[0].length ?? 0);
const lineStart = ({ text, caret }: TextField) => text.slice(0, caret).lastIndexOf('\n') + 1;
const lineEnd = ({ text, caret }: TextField) => `${text}\n`.indexOf('\n', caret);

type Motion = (field: TextField) => number;

const moves: [Motion, ...string[]][] = [
  [left, 'left', 'ctrl+b'],
  [right, 'right', 'ctrl+f'],
  [wordLeft, 'ctrl+left', 'alt+left', 'alt+b'],
  [wordRight, 'ctrl+right', 'alt+right', 'alt+f'],
  [lineStart, 'home', 'ctrl+a'],
  [lineEnd, 'end', 'ctrl+e'],
];

const deletions: [Motion, ...string[]][] = [
  [left, 'backspace'],
  [right, 'delete', 'ctrl+d'],
  [wordLeft, 'ctrl+w', 'alt+backspace'],
  [wordRight, 'alt+d', 'ctrl+delete'],
  [lineStart, 'ctrl+u'],
  [lineEnd, 'ctrl+k'],
];

/** Replaces the text between the caret and `to` with `inserted`. */
export function replaced({ text, caret }: TextField, inserted: string, to = caret): TextField {
  const start = text.slice(0, Math.min(caret, to)) + inserted;
  return { text: start + text.slice(Math.max(caret, to)), caret: start.length };
}

export function edited(field: TextField, { name, text }: Key): TextField {
  const bound = (table: typeof moves) => table.find((binding) => binding.includes(name))?.[0](field);
  const [moved, deleted] = [bound(moves), bound(deletions)];
  if (moved !== undefined) return { ...field, caret: moved };
  if (deleted !== undefined) return replaced(field, '', deleted);
  return text ? replaced(field, text) : field;
}

/** The same column on the line above or below. Nothing if there is no such line. */
export function onNextLine(field: TextField, direction: -1 | 1): TextField | undefined {
  const caret = direction < 0 ? lineStart(field) - 1 : lineEnd(field) + 1;
  if (caret < 0 || caret > field.text.length) return undefined;
  const there = { ...field, caret };
  const column = charactersOf(field.text.slice(lineStart(field), field.caret).slice(-near)).length;
  const line = field.text.slice(lineStart(there), lineEnd(there)).slice(0, near);
  return { ...field, caret: lineStart(there) + charactersOf(line).slice(0, column).join('').length };
}
