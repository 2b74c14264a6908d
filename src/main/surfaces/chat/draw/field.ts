import stringWidth from 'string-width';
import { charactersOf, type TextField } from '../editor.ts';
import { accent, cut, paint, shown } from './text.ts';

export interface Caret {
  x: number;
  y: number;
}

/** Lines, and where the caret is in them. */
export interface DrawnLines {
  lines: string[];
  caret: Caret;
}

/** Breaks at spaces where it can. The caret is a character of no width, so it moves with its word. */
function layOut(before: string, after: string, width: number): DrawnLines {
  const caretMark = '';
  const rows: string[][] = [[]];
  let used = 0;
  for (const character of [...charactersOf(shown(before)), caretMark, ...charactersOf(shown(after))]) {
    const size = stringWidth(character);
    const row = rows.at(-1) ?? [];
    if (character === '\n' || used + size > width) {
      const carried = character === '\n' || !row.includes(' ') ? [] : row.splice(row.lastIndexOf(' ') + 1);
      rows.push(carried);
      used = stringWidth(carried.join(''));
    }
    if (character !== '\n') rows.at(-1)?.push(character);
    used += size;
  }
  const y = rows.findIndex((row) => row.includes(caretMark));
  const x = stringWidth(rows[y]?.slice(0, rows[y].indexOf(caretMark)).join('') ?? '');
  return { lines: rows.map((row) => row.join('')), caret: { x, y } };
}

/** At most `height` lines, around the caret. */
export function drawField({ text, caret }: TextField, placeholder: string, width: number, height: number): DrawnLines {
  const mark = accent.bold('› ');
  if (!text) return { lines: [mark + cut(paint.dim(placeholder), width - 2)], caret: { x: 2, y: 0 } };
  const reach = width * height;
  const all = layOut(text.slice(Math.max(0, caret - reach), caret), text.slice(caret, caret + reach), width - 3);
  const top = Math.max(0, Math.min(all.caret.y - Math.floor(height / 2), all.lines.length - height));
  const lines = all.lines.slice(top, top + height);
  const margin = (index: number) => {
    if (index === 0) return top > 0 ? paint.dim('↑ ') : mark;
    return index === height - 1 && top + height < all.lines.length ? paint.dim('↓ ') : '  ';
  };
  return {
    lines: lines.map((line, index) => margin(index) + line),
    caret: { x: all.caret.x + 2, y: all.caret.y - top },
  };
}
