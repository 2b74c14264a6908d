import { stripVTControlCharacters } from 'node:util';
import type { LineRange } from '../../../../shared/events.ts';
import { count } from '../../../../shared/format.ts';
import { limits } from '../../../../shared/limits.ts';
import { isRecord } from '../../../config/jsonc.ts';
import { numbered } from '../excerpt.ts';
import { joined, type Notebook } from './notebook.ts';

const budget = limits.resultCharacters - 2000;
const longestOutput = 3000;
const mostImages = 4;

interface Picture {
  mediaType: string;
  base64: string;
}

/** One output of a cell as text. A picture in it is added to `images`. */
function outputText(output: Record<string, unknown>, images: Picture[]): string {
  if (output.output_type === 'stream') return joined(output.text);
  if (output.output_type === 'error') {
    return [output.traceback ?? []].flat().join('\n') || `${output.ename}: ${output.evalue}`;
  }
  const data = isRecord(output.data) ? output.data : {};
  const mediaType = ['image/png', 'image/jpeg', 'image/gif'].find((type) => type in data);
  if (mediaType && images.length === mostImages) return '[A picture. Read from this cell on to see it.]';
  if (mediaType) return `[Image ${images.push({ mediaType, base64: joined(data[mediaType]) })}]`;
  const text = data['text/markdown'] ?? data['text/plain'] ?? data['text/html'];
  return text === undefined ? `[${Object.keys(data).join(', ')}]` : joined(text);
}

function outputsOf(cell: Record<string, unknown>, images: Picture[]): string[] {
  const outputs = [cell.outputs].flat().filter(isRecord);
  const texts = outputs.map((output) => outputText(output, images).replace(/\n$/, ''));
  const whole = stripVTControlCharacters(texts.join('\n'));
  if (!whole) return [];
  const gap = `\n[${count(whole.length - longestOutput, 'character')} left out. byte_offset reads the file's JSON.]\n`;
  const text =
    whole.length > longestOutput + 200
      ? whole.slice(0, longestOutput / 2) + gap + whole.slice(-longestOutput / 2)
      : whole;
  return [`Output:\n${text.toWellFormed().replace(/^/gm, '> ')}`];
}

/** The lines of the JSON that are not part of a cell which is still to be read. */
function linesKnown(notebook: Notebook, shown: Set<number>): LineRange[] {
  const { text } = notebook.file;
  let [line, next] = [1, text.indexOf('\n')];
  const lineAt = (offset: number) => {
    for (; next >= 0 && next < offset; next = text.indexOf('\n', next + 1)) line++;
    return line;
  };
  const ranges: LineRange[] = [];
  let from = 1;
  for (const [index, { offset, length }] of (notebook.locate().children ?? []).entries()) {
    if (shown.has(index)) continue;
    ranges.push([from, lineAt(offset) - 1]);
    from = lineAt(offset + length) + 1;
  }
  ranges.push([from, lineAt(text.length)]);
  return ranges.filter(([first, last]) => first <= last);
}

/** The numbered lines of the cells from `offset` on, with each cell's outputs after it, and then how to go on. */
export function notebookExcerpt(notebook: Notebook, offset: number, limit: number) {
  const parts: string[] = [];
  const images: Picture[] = [];
  const shown = new Set<number>();
  let [number, next, room] = [0, offset, budget];
  const add = (text: string) => {
    room -= text.length + 1;
    parts.push(text);
  };
  for (const [index, cell] of notebook.cells.entries()) {
    for (const line of notebook.textOf(cell).split('\n')) {
      if (++number !== next || next - offset === limit) continue;
      const text = numbered([line], number, budget / 2);
      // Room is kept for the outputs, which follow their cell's last line.
      if (text.length > room - 2 * longestOutput) continue;
      add(text);
      next++;
    }
    if (next !== number + 1 || number < offset) continue;
    shown.add(index);
    outputsOf(cell.json, images).forEach(add);
  }
  if (offset > Math.max(number, 1)) throw new Error(`its cells have only ${count(number, 'line')}`);
  if (next <= number) parts.push(`(Lines ${offset}-${next - 1} of ${number}. Continue with offset=${next}.)`);
  parts.push(
    `(Edit the numbered lines as text. A line "${notebook.mark} [code]" or "${notebook.mark} [markdown]" starts a new cell.)`,
  );
  const lines = shown.size < notebook.cells.length ? linesKnown(notebook, shown) : undefined;
  return { text: parts.join('\n'), images, lines };
}
