import { once } from 'node:events';
import { type Instance, render, Static, Text, useCursor } from 'ink';
import type { TerminalChat } from './chat.ts';
import type { TerminalActions } from './commands.ts';
import { TerminalComposer } from './composer.ts';
import type { DrawnLines } from './draw/field.ts';
import { drawFrame, type FrameState } from './draw/frame.ts';
import { spinner } from './draw/status.ts';
import { History } from './history.ts';
import { Keyboard } from './keyboard.ts';
import { keyDecoder } from './keys.ts';
import type { ScrollbackEntry } from './scrollback.ts';
import { runShell, terminalSize } from './shell.ts';

/** `printed` only ever grows: Ink writes each of its texts once, above the frame that it keeps redrawing. */
function Screen({ printed, frame }: { printed: string[]; frame?: DrawnLines }) {
  useCursor().setCursorPosition(frame?.caret);
  return (
    <>
      <Static items={printed}>{(text, index) => <Text key={index}>{text}</Text>}</Static>
      {frame && <Text>{frame.lines.join('\n')}</Text>}
    </>
  );
}

const { stdin, stdout } = process;
const codes = { pasteOn: '\u001b[?2004h', pasteOff: '\u001b[?2004l', clear: '\u001b[H\u001b[J' };
const frameInterval = 25;
const resizePause = 80;
const entriesRedrawn = 200;

/** The chat on a real terminal. */
class Terminal implements TerminalActions {
  private readonly state: FrameState;
  private readonly decode = keyDecoder((key) => this.state.keyboard.press(key));
  private take = this.decode;
  private ink?: Instance;
  private printed: string[] = [];
  /** How many entries of the scrollback are printed. */
  private entries = 0;
  private width = terminalSize().columns;
  private readonly timers: Partial<Record<'frame' | 'spin' | 'resize', NodeJS.Timeout>> = {};
  private drawnAt = 0;
  private inShell = false;

  constructor(
    private readonly chat: TerminalChat,
    history: History,
  ) {
    const composer = new TerminalComposer(chat, history, this);
    this.state = { chat, composer, keyboard: new Keyboard(chat, composer, () => this.redraw('all')) };
  }

  async run(): Promise<void> {
    const { chat } = this;
    const input = (text: string) => this.take(text);
    const resize = () => this.resized();
    const leave = () => chat.emit('leave');
    stdin.setRawMode(true).setEncoding('utf8').on('data', input).on('end', leave).on('error', leave).resume();
    stdout.on('resize', resize).on('error', leave);
    chat.on('change', () => this.drawSoon());
    this.mount();
    try {
      await once(chat, 'leave');
    } finally {
      this.unmount();
      stdout.off('resize', resize);
      stdin.off('data', input).setRawMode(false).pause();
    }
  }

  draft(text: string): void {
    this.state.composer.set(text);
  }

  async shell(command: string): Promise<void> {
    this.chat.say('A shell in the project, outside the sandbox. Exit it to come back.');
    this.unmount();
    this.inShell = true;
    try {
      await runShell(
        this.chat,
        (take) => {
          this.take = take;
        },
        command,
      );
    } finally {
      this.take = this.decode;
      this.inShell = false;
      // What the shell showed scrolls out of sight, and is not lost.
      stdout.write('\n'.repeat(terminalSize().rows));
      this.redraw('all');
    }
  }

  private linesOf(entry: ScrollbackEntry): string[] {
    const lines = entry(this.chat.drawOptions(this.width));
    return lines.length > 0 ? [...lines, ''] : [];
  }

  private view(live = true) {
    const { entries } = this.chat.scrollback;
    const fresh = entries.slice(this.entries).flatMap((entry) => this.linesOf(entry));
    if (fresh.length > 0) this.printed = [...this.printed, fresh.join('\n')];
    this.entries = entries.length;
    // Ink wipes the terminal's whole scrollback for a frame that fills the screen.
    const frame = live ? drawFrame(this.state, this.width, Math.max(1, terminalSize().rows - 2)) : undefined;
    return <Screen printed={this.printed} frame={frame} />;
  }

  private mount() {
    stdout.write(codes.pasteOn);
    this.ink = render(this.view(), { exitOnCtrlC: false, maxFps: 120 });
    this.drawSoon();
  }

  private unmount(flush = true) {
    for (const timer of Object.values(this.timers)) clearTimeout(timer);
    this.timers.frame = undefined;
    if (flush) this.ink?.rerender(this.view(false));
    this.ink?.unmount();
    this.ink = undefined;
    this.printed = [];
    stdout.write(codes.pasteOff);
  }

  private drawSoon() {
    if (!this.ink) return;
    const pause = Math.max(0, this.drawnAt + frameInterval - performance.now());
    this.timers.frame ??= setTimeout(() => {
      const { chat, timers } = this;
      timers.frame = undefined;
      this.ink?.rerender(this.view());
      this.drawnAt = performance.now();
      clearTimeout(timers.spin);
      const moving = (chat.busy && chat.menus.length === 0) || chat.progress.size > 0;
      if (moving) timers.spin = setTimeout(() => this.drawSoon(), spinner.interval);
    }, pause);
  }

  /** Each terminal reflows its lines differently, so the whole screen is drawn again. */
  private resized() {
    if (this.inShell) return;
    this.unmount(false);
    this.timers.resize = setTimeout(() => this.redraw('screen'), resizePause);
  }

  /** Clears the screen and prints the conversation again. What has scrolled out of sight is left alone. */
  private redraw(extent: 'all' | 'screen') {
    this.unmount(false);
    const { columns, rows } = terminalSize();
    this.width = columns;
    const room = extent === 'all' ? Infinity : rows - drawFrame(this.state, columns, rows - 2).lines.length - 1;
    const lines: string[] = [];
    for (const entry of this.chat.scrollback.entries.slice(0, this.entries).slice(-entriesRedrawn).reverse()) {
      if (lines.length < room) lines.unshift(...this.linesOf(entry));
    }
    const again = lines.slice(Math.max(0, lines.length - room));
    stdout.write(codes.clear + again.map((line) => `${line}\n`).join(''));
    this.mount();
  }
}

export async function terminalChat(chat: TerminalChat): Promise<void> {
  await new Terminal(chat, await History.open(chat.client, chat.workspace)).run();
}
