import type { LineRange } from '../../../shared/events.ts';
import { count } from '../../../shared/format.ts';
import { limits } from '../../../shared/limits.ts';
import { rangesOf } from './edit/known-files.ts';
import { decodeAs, type Encoding, encodeAs, encodingOf } from './encoding.ts';
import type { Files } from './files.ts';
import { withLineFeeds } from './text-file.ts';

/** Leaves room in a result for the lines around the text. */
const budget = limits.resultCharacters - 2000;
const longestLine = 2000;
const chunkBytes = 4 * 2 ** 20;

/** A file whose start has been read. That is the whole file, unless it is huge. */
export interface OpenFile {
  path: string;
  size: number;
  head: Buffer;
}

export interface Excerpt {
  text: string;
  /** The lines that are shown in full. Absent when that is the whole file. */
  lines?: LineRange[];
}

/** No tab or space follows the number, so the indentation that a model copies is the file's own. */
export function numbered(lines: string[], first: number, longest = longestLine): string {
  const shown = (line: string) =>
    line.length > longest ? `${line.slice(0, longest)}… [${count(line.length - longest, 'more character')}]` : line;
  return lines.map((line, index) => `${first + index}|${shown(line)}`).join('\n');
}

export function encodingOfHead({ head, size }: OpenFile): Encoding {
  return encodingOf(head.length < size ? head.subarray(0, head.lastIndexOf(0x0a) + 1 || undefined) : head);
}

/** Lines from `offset` on, as many as `limit` and a result allow, and then how to go on. */
export async function excerptByLine(
  files: Files,
  file: OpenFile,
  { offset, limit, signal }: { offset: number; limit: number; signal: AbortSignal },
): Promise<Excerpt> {
  const shown: string[] = [];
  const uncut: number[] = [];
  const notes: string[] = [];
  let [passed, room, full] = [0, budget, false];
  for await (const { text, position, encoding } of pieces(files, file)) {
    signal.throwIfAborted();
    const plain = withLineFeeds(text);
    const lines = plain.replace(/\n$/, '').split('\n');
    for (let index = Math.max(0, offset - 1 - passed); index < lines.length && !full; index++) {
      const line = numbered([lines[index] ?? ''], passed + index + 1);
      room -= line.length + 1;
      full = room < 0 || shown.length === limit;
      if (full) break;
      shown.push(line);
      if ((lines[index]?.length ?? 0) <= longestLine) uncut.push(passed + index + 1);
      if (notes.length === 0 && (lines[index]?.length ?? 0) > longestLine) {
        const before = text.slice(0, text.indexOf(lines[index] ?? '') + longestLine);
        notes.push(
          `Line ${passed + index + 1} goes on at byte_offset=${position + encodeAs(before, encoding).length}.`,
        );
      }
    }
    passed += lines.length;
    if (!full && !plain.endsWith('\n') && file.head.length === file.size) notes.push('No newline at the end.');
    if (full) break;
  }
  if (shown.length === 0)
    throw new Error(`${file.path} has only ${count(passed, 'line')}; offset ${offset} is past its end.`);
  const next = offset + shown.length;
  const total = file.head.length === file.size ? ` of ${passed}` : '';
  if (full) notes.push(`Lines ${offset}-${next - 1}${total}. Continue with offset=${next}.`);
  const text = [...shown, ...notes.map((note) => `(${note})`)].join('\n');
  return { text, lines: uncut.length === passed ? undefined : rangesOf(uncut) };
}

/** The file's text in runs of whole lines, so that one of any size is read in constant memory. */
async function* pieces(files: Files, file: OpenFile) {
  const { name, bom } = encodingOfHead(file);
  const newline = encodeAs('\n', name);
  let bytes = file.head.subarray(bom);
  for (let position = bom, midLine = false; bytes.length > 0; ) {
    const isLast = position + bytes.length >= file.size;
    const lastBreak = bytes.lastIndexOf(newline);
    const unbroken = lastBreak < 0 || lastBreak % newline.length !== 0;
    const end = isLast || unbroken ? bytes.length : lastBreak + newline.length;
    const text = decodeAs(bytes.subarray(0, end), name);
    // The rest of a line that is longer than a chunk has been counted with its start.
    const rest: string = midLine ? text.slice(text.indexOf('\n') + 1 || text.length) : text;
    if (rest) yield { text: rest, position, encoding: name };
    if (isLast) return;
    [position, midLine] = [position + end, !text.endsWith('\n')];
    bytes = (await files.read(file.path, { offset: position, length: chunkBytes })).bytes ?? Buffer.alloc(0);
  }
}

/** Bytes from `offset` on as text, widened or narrowed to whole characters. */
export async function excerptByByte(files: Files, file: OpenFile, offset: number, limit = budget): Promise<Excerpt> {
  if (offset >= file.size) {
    throw new Error(`${file.path} has only ${count(file.size, 'byte')}; byte_offset ${offset} is past its end.`);
  }
  const { name, bom } = encodingOfHead(file);
  const unit = encodeAs('\n', name).length;
  const from = Math.max(bom, offset - (offset % unit));
  const length = Math.ceil(Math.min(limit, budget) / unit) * unit;
  const { bytes = Buffer.alloc(0) } = await files.read(file.path, { offset: from, length: length + 3 });
  const inCharacter = (index: number) => name === 'UTF-8' && ((bytes[index] ?? 0) & 0xc0) === 0x80;
  let [start, end] = [0, Math.min(length, bytes.length)];
  while (inCharacter(start)) start++;
  while (inCharacter(end)) end++;
  const next = from + end;
  const more = next < file.size ? ` Continue with byte_offset=${next}.` : '';
  const text = `${decodeAs(bytes.subarray(start, end), name)}\n(Bytes ${from + start}-${next} of ${file.size}.${more})`;
  const linesBefore = (byte: number) => withLineFeeds(decodeAs(file.head.subarray(bom, byte), name)).split('\n').length;
  // A line counts once its end has been shown, so that one read in several ranges counts too.
  return { text, lines: [[linesBefore(from), linesBefore(next) - (more ? 1 : 0)]] };
}
