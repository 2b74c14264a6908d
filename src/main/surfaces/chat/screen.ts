import stringWidth from 'string-width';
import type { DrawnLines } from './draw/field.ts';
import { terminalSize } from './shell.ts';

const { stdout } = process;
const up = (rows: number) => (rows > 0 ? `\u001b[${rows}A` : '');
const eraseBelow = '\r\u001b[J';
/** The cursor is hidden meanwhile, and a terminal that can do so shows it all at once. */
const asOneUpdate = (text: string) => `\u001b[?2026h\u001b[?25l${text}\u001b[?25h\u001b[?2026l`;

/** When their window narrows, terminals wrap the long lines again. xterm alone cuts them. */
const rewraps = !process.env.XTERM_VERSION;

function rowsTakenBy(lines: string[]): number {
  const { columns } = terminalSize();
  return lines.reduce((rows, line) => rows + (rewraps ? Math.max(1, Math.ceil(stringWidth(line) / columns)) : 1), 0);
}

/**
 * Text that is printed once and then belongs to the terminal, and below it a frame that is drawn again and again. The
 * frame must fit the screen. Terminals disagree on where the cursor is after they have wrapped a line below it, so the
 * frame keeps its wide lines above the caret.
 */
export class Screen {
  private aboveCaret: string[] = [];
  private lastUpdate = '';
  private size = terminalSize();
  /** How many lines are printed, for as long as all are surely in sight and take a row each. */
  private inSight?: number = 0;

  /** Prints `fresh` in place of the frame, and then the new frame. */
  draw(fresh: string[], frame?: DrawnLines): void {
    const { lines = [], caret } = frame ?? {};
    const toCaret = caret ? `${up(lines.length - 1 - caret.y)}\u001b[${caret.x + 1}G` : '';
    const update = fresh.map((line) => `${line}\n`).join('') + lines.join('\n') + toCaret;
    if (fresh.length === 0 && update === this.lastUpdate) return;
    stdout.write(asOneUpdate(up(rowsTakenBy(this.aboveCaret)) + eraseBelow + update));
    this.aboveCaret = lines.slice(0, caret?.y);
    this.lastUpdate = update;
    if (this.inSight === undefined) return;
    this.inSight += fresh.length;
    const { rows, columns } = this.size;
    if (this.inSight + lines.length > rows || fresh.some((line) => stringWidth(line) > columns)) this.leaveAlone();
  }

  /** What is printed can no longer be counted, as after another program has had the terminal. */
  leaveAlone(): void {
    this.inSight = undefined;
  }

  resized(): void {
    const size = terminalSize();
    if (size.columns < this.size.columns || size.rows < this.size.rows) this.leaveAlone();
    this.size = size;
  }

  /** Erases all that is printed if none of it is out of sight, where it would stay. Says whether it did. */
  takeBack(): boolean {
    if (this.inSight === undefined) return false;
    this.restart(up(this.inSight + this.aboveCaret.length));
    return true;
  }

  /** Starts again at the top of an empty screen. With `keep`, what was there moves to the scrollback. */
  clear(keep: boolean): void {
    this.draw([]);
    this.restart(`${keep ? '\n'.repeat(terminalSize().rows - 1) : ''}\u001b[H`);
  }

  private restart(move: string) {
    stdout.write(move + eraseBelow);
    this.aboveCaret = [];
    this.lastUpdate = '';
    this.inSight = 0;
  }
}
