import { isUtf8 } from 'node:buffer';
import { lineEdits, splitLines } from '../../../shared/line-diff.ts';
import { decodeAs, type Encoding, encodeAs, encodingOf } from './encoding.ts';

/** Replaces a span of `TextFile.text`. */
export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

export function withLineFeeds(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

/** A file as plain text. Edits are spliced into its bytes, so every other byte stays as it is. */
export class TextFile {
  /** Without a byte order mark, and with `\n` for every line ending. */
  readonly text: string;
  private readonly raw: string;

  constructor(
    readonly bytes: Buffer,
    readonly encoding: Encoding = encodingOf(bytes),
  ) {
    this.raw = decodeAs(bytes.subarray(this.encoding.bom), this.encoding.name);
    this.text = withLineFeeds(this.raw);
  }

  /** The bytes for a whole new text. What stays the same keeps its bytes. */
  rewrite(text: string): Buffer {
    const unmarked = this.encoding.bom ? text.replace(/^\uFEFF/, '') : text;
    if (!this.text) return Buffer.concat([this.bytes, this.encode(unmarked)]);
    return this.splice([{ start: 0, end: this.text.length, text: withLineFeeds(unmarked) }]);
  }

  /** `edits` are in order, do not overlap, and end their lines with `\n`. */
  splice(edits: TextEdit[]): Buffer {
    const { name, bom } = this.encoding;
    // Valid UTF-8 encodes back to the same bytes. Then only line endings need care, and no bytes need counting.
    const isLossless = name === 'UTF-8' && isUtf8(this.bytes);
    const rawEdits = isLossless && this.raw === this.text ? edits : this.rawEdits(edits, isLossless);
    const edited = applyEdits(this.raw, rawEdits);
    if (isLossless) return Buffer.concat([this.bytes.subarray(0, bom), this.encode(edited)]);

    const byteOffset = this.byteOffsets();
    const parts: Buffer[] = [];
    let kept = 0;
    for (const { start, end, text } of rawEdits) {
      parts.push(this.bytes.subarray(kept, byteOffset(start)), this.encode(text));
      kept = byteOffset(end);
    }
    const bytes = Buffer.concat([...parts, this.bytes.subarray(kept)]);
    if (decodeAs(bytes.subarray(bom), name) !== edited) {
      throw new Error(`The lines to change hold bytes that are not valid ${name}, so they cannot be edited safely.`);
    }
    return bytes;
  }

  /** The same edits of `raw`, with the file's own line endings. */
  private rawEdits(edits: TextEdit[], isLossless: boolean): TextEdit[] {
    const rawOffset = this.rawOffsets();
    const endingNear = this.endings();
    const rawEdits: TextEdit[] = [];
    for (const edit of edits) {
      // What is cut off keeps its bytes. In a lossless file, only a line ending could come out differently.
      const isExact = isLossless && !this.spansLines(edit);
      for (const { start, end, text } of isExact ? [edit] : this.narrow(edit)) {
        const from = rawOffset(start);
        rawEdits.push({
          start: from,
          end: rawOffset(end),
          text: isExact ? text : text.replaceAll('\n', endingNear(from)),
        });
      }
    }
    return rawEdits;
  }

  private spansLines({ start, end, text }: TextEdit): boolean {
    return text.includes('\n') || this.text.slice(start, end).includes('\n');
  }

  /** Cuts an edit down to the characters that really change. */
  private narrow({ start, end, text }: TextEdit): TextEdit[] {
    const replaced = this.text.slice(start, end);
    if (!this.spansLines({ start, end, text })) return replaced === text ? [] : [difference(start, replaced, text)];
    const [old, next] = [splitLines(replaced), splitLines(text)];
    let [line, offset] = [0, start];
    return lineEdits(old, next).map((edit) => {
      for (; line < edit.from; line++) offset += old[line]?.length ?? 0;
      return difference(offset, old.slice(edit.from, edit.to).join(''), next.slice(edit.start, edit.end).join(''));
    });
  }

  /** Maps rising offsets in `text` to `raw`, where a CRLF is one longer. */
  private rawOffsets(): (offset: number) => number {
    let passed = 0;
    let next = this.raw.indexOf('\r\n');
    return (offset) => {
      for (; next >= 0 && next - passed < offset; passed++) next = this.raw.indexOf('\r\n', next + 2);
      return offset + passed;
    };
  }

  /** The ending of the line at each rising offset in `raw`, or for an unended last line that of the one before. */
  private endings(): (offset: number) => string {
    const pattern = /\r\n?|\n/g;
    let found = { index: -1, ending: '\n' };
    return (offset) => {
      if (offset <= found.index) return found.ending;
      pattern.lastIndex = offset;
      const after = pattern.exec(this.raw);
      const last = after ? 0 : Math.max(this.raw.lastIndexOf('\n'), this.raw.lastIndexOf('\r'));
      const ending = after?.[0] ?? /\r\n$|[\r\n]$/.exec(this.raw.slice(Math.max(0, last - 1), last + 1))?.[0];
      found = { index: after?.index ?? Infinity, ending: ending ?? '\n' };
      return found.ending;
    };
  }

  /** Maps rising offsets in `raw` to bytes. */
  private byteOffsets(): (offset: number) => number {
    const { name, bom } = this.encoding;
    const damaged = this.raw.includes('\uFFFD') && !/^UTF-(16|32)/.test(name);
    let [character, byte] = [0, bom];
    return (offset) => {
      // Undecodable bytes have no known length, so count whole lines in the bytes themselves.
      for (let end = damaged ? this.raw.indexOf('\n', character) : -1; end >= 0 && end < offset; ) {
        [character, byte] = [end + 1, this.bytes.indexOf(0x0a, byte) + 1];
        end = this.raw.indexOf('\n', character);
      }
      const passed = this.raw.slice(character, offset);
      for (const piece of damaged ? passed.split(/(\uFFFD)/) : [passed]) {
        const encoded = encodeAs(piece, name);
        const undecodable = piece === '\uFFFD' && !encoded.equals(this.bytes.subarray(byte, byte + encoded.length));
        byte += undecodable ? 1 : encoded.length;
      }
      character = offset;
      return byte;
    };
  }

  private encode(text: string): Buffer {
    const { name, alternatives = [] } = this.encoding;
    if (name === 'UTF-8' && text.isWellFormed()) return Buffer.from(text);
    const holds = (encoding: string, part: string) => decodeAs(encodeAs(part, encoding), encoding) === part;
    const unfit = holds(name, text) ? undefined : [...new Set(text)].find((character) => !holds(name, character));
    const lost = unfit ?? (this.encoding.alternatives && text.includes('\uFFFD') ? '\uFFFD' : undefined);
    if (lost) {
      const code = lost.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
      throw new Error(`The file is in ${name}, which cannot hold "${lost}" (U+${code}). Write it as an escape.`);
    }
    const bytes = encodeAs(text, name);
    const alternative = alternatives.find((other) => holds(other, text) && !encodeAs(text, other).equals(bytes));
    if (alternative) {
      throw new Error(
        `The file's encoding is uncertain (${name} or ${alternative}), so only ASCII can be added to it.`,
      );
    }
    return bytes;
  }
}

/** Another version of `file`. Two guesses at one legacy encoding may differ, so the first is used for both. */
export function versionOf(file: TextFile, bytes: Buffer): TextFile {
  const own = encodingOf(bytes);
  return new TextFile(bytes, own.alternatives && file.encoding.alternatives ? file.encoding : own);
}

function applyEdits(text: string, edits: TextEdit[]): string {
  const changed = edits.map((edit, index) => text.slice(edits[index - 1]?.end ?? 0, edit.start) + edit.text);
  return changed.join('') + text.slice(edits.at(-1)?.end ?? 0);
}

const isSecondHalf = (text: string, index: number) => (text.charCodeAt(index) & 0xfc00) === 0xdc00;

/** Leaves out what `old` and `next` start and end with, without cutting a surrogate pair in two. */
function difference(offset: number, old: string, next: string): TextEdit {
  const shorter = Math.min(old.length, next.length);
  let head = 0;
  while (head < shorter && old[head] === next[head]) head++;
  if (isSecondHalf(old, head)) head--;
  let tail = 0;
  while (tail < shorter - head && old[old.length - 1 - tail] === next[next.length - 1 - tail]) tail++;
  if (isSecondHalf(old, old.length - tail)) tail--;
  return { start: offset + head, end: offset + old.length - tail, text: next.slice(head, next.length - tail) };
}
