import { stripVTControlCharacters } from 'node:util';
import { count } from '../../../shared/format.ts';
import type { SavedFile } from '../saved-output.ts';

/** Keeps the start and the end of any amount of output in a fixed amount of memory. */
export class HeadAndTail {
  private readonly kept: Buffer;
  private length = 0;
  dropped = 0;

  constructor(
    private readonly headBytes = 8000,
    private readonly tailBytes = 16_000,
  ) {
    this.kept = Buffer.allocUnsafe(headBytes + tailBytes);
  }

  add(chunk: Buffer): void {
    const fitted = chunk.copy(this.kept, this.length);
    this.length += fitted;
    const excess = chunk.length - fitted;
    if (excess === 0) return;
    const shift = Math.min(excess, this.tailBytes);
    this.kept.copyWithin(this.headBytes, this.headBytes + shift);
    chunk.copy(this.kept, this.kept.length - shift, chunk.length - shift);
    this.dropped += excess;
  }

  /** `advice` is told the number of the first line that is not whole, and says how to get what was dropped. */
  text(advice?: (line: number) => string): string {
    if (this.dropped === 0) return this.kept.toString('utf8', 0, this.length);
    // Either cut may fall inside a character.
    const head = this.kept.toString('utf8', 0, this.headBytes).replace(/\uFFFD$/, '');
    const tail = this.kept.toString('utf8', this.headBytes).replace(/^\uFFFD+/, '');
    const more = advice ? `. ${advice(head.split('\n').length)}` : '';
    return `${head}\n[… ${count(this.dropped, 'byte')} dropped${more} …]\n${tail}`;
  }
}

const batchBytes = 65_536;
const [backspace, lineFeed, carriageReturn, escapeCode] = [0x08, 0x0a, 0x0d, 0x1b];

/**
 * What a command prints, as plain text. Redrawn lines collapse as they come, so that only real text counts
 * towards the cut. Once the middle has to be dropped, the whole goes to a file.
 */
export class CommandOutput {
  private readonly shown = new HeadAndTail();
  private waiting: Buffer[] = [];
  private waitingBytes = 0;
  /** All that has been taken, until there is a file for it. */
  private readonly unsaved: Buffer[] = [];
  private file?: SavedFile;

  constructor(private readonly createFile?: () => SavedFile) {}

  add(chunk: Buffer): void {
    // Once the file is full, more output is not worth cleaning up.
    if (this.file?.isFull && this.waitingBytes === 0) {
      this.shown.add(chunk);
      return;
    }
    this.waiting.push(chunk);
    this.waitingBytes += chunk.length;
    if (this.waitingBytes < batchBytes) return;
    const bytes = Buffer.concat(this.waiting);
    const linesEnd = bytes.lastIndexOf(lineFeed) + 1;
    // The unfinished line may be drawn again, so it is held back, in its latest state only.
    const lastDrawn = bytes.lastIndexOf(carriageReturn, -3);
    const rest = bytes.subarray(Math.max(linesEnd, lastDrawn));
    const waits = rest.length < batchBytes && !this.file?.isFull;
    this.take(bytes.subarray(0, linesEnd));
    if (!waits) this.take(rest);
    this.waiting = waits ? [rest] : [];
    this.waitingBytes = waits ? rest.length : 0;
  }

  /** To be called once nothing more is added. */
  text(): string {
    this.take(Buffer.concat(this.waiting.splice(0)));
    const { file } = this;
    return plainText(this.shown.text(file && ((line) => file.note(line))));
  }

  private take(bytes: Buffer): void {
    const drawn = [backspace, carriageReturn, escapeCode].some((code) => bytes.includes(code));
    const plain = drawn ? Buffer.from(plainText(bytes.toString())) : bytes;
    this.shown.add(plain);
    if (!this.createFile) return;
    this.unsaved.push(plain);
    if (this.shown.dropped === 0) return;
    this.file ??= this.createFile();
    this.file.add(Buffer.concat(this.unsaved.splice(0)));
  }
}

/** What a terminal would be left showing: no colour codes, and only the last state of a line that was redrawn. */
export function plainText(output: string): string {
  return stripVTControlCharacters(output.split('\x1b]').map(withoutTitle).join(''))
    .split('\n')
    .map((line) => applyBackspaces(line.split('\r').findLast(Boolean) ?? '').replace(/[^\P{Cc}\t]/gu, ''))
    .join('\n');
}

/** Every piece but the first starts with a command to the terminal, which a bell or an escape ends. */
function withoutTitle(piece: string, index: number): string {
  return index === 0 ? piece : piece.replace(/^\P{Cc}*(?:\p{Cc}\\?)?/u, '');
}

function applyBackspaces(line: string): string {
  return line.split('\b').reduce((shown, typed) => shown.slice(0, -1) + typed);
}
