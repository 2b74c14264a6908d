import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { TerminalChat } from './chat.ts';
import type { Opening, TerminalActions } from './commands.ts';
import { TerminalComposer } from './composer.ts';
import { drawFrame, type FrameState } from './draw/frame.ts';
import { spinner } from './draw/status.ts';
import { editText } from './external-editor.ts';
import { History } from './history.ts';
import { Keyboard } from './keyboard.ts';
import { keyDecoder } from './keys.ts';
import { Screen } from './screen.ts';
import { runShell, terminalSize } from './shell.ts';

const { stdin, stdout } = process;
const codes = { pasteOn: '\u001b[?2004h', pasteOff: '\u001b[?2004l', bell: '\u0007' };
const frameInterval = 25;
const resizePause = 80;
const entriesRedrawn = 200;

/** The chat on a real terminal. */
class Terminal implements TerminalActions {
  private readonly state: FrameState;
  private readonly screen = new Screen();
  private readonly decode = keyDecoder((key) => this.state.keyboard.press(key));
  private take = this.decode;
  /** The entries of the scrollback from `first` up to `printed` are on the screen, or above it. */
  private first = 0;
  private printed = 0;
  private readonly timers: Partial<Record<'frame' | 'spin' | 'resize', NodeJS.Timeout>> = {};
  private drawnAt = 0;
  /** False while another program has the terminal. */
  private showing = false;
  private left = false;

  constructor(
    private readonly chat: TerminalChat,
    history: History,
  ) {
    const composer = new TerminalComposer(chat, history, this);
    const actions = { redraw: () => this.redraw(), suspend: () => this.suspend() };
    this.state = { chat, composer, keyboard: new Keyboard(chat, composer, actions) };
    chat.editText = (name, text) => this.handOver(() => editText(name, text));
  }

  async run(opening: Opening): Promise<void> {
    const { chat } = this;
    const input = (text: string) => this.take(text);
    const resize = () => this.resized();
    const leave = () => chat.emit('leave');
    stdin.setRawMode(true).setEncoding('utf8').on('data', input).on('end', leave).on('error', leave).resume();
    stdout.on('resize', resize).on('error', leave);
    chat.on('change', () => this.drawSoon()).on('attention', () => stdout.write(codes.bell));
    this.show();
    void chat.act(() => opening(this));
    try {
      await once(chat, 'leave');
    } finally {
      this.left = true;
      this.hide();
      stdout.off('resize', resize);
      stdin.off('data', input).setRawMode(false).pause();
    }
  }

  draft(text: string): void {
    this.state.composer.set(text);
  }

  enter(line: string): void {
    this.state.composer.run(line);
  }

  clear(): void {
    this.draw();
    this.screen.clear(true);
    this.first = this.printed;
  }

  async shell(command: string): Promise<void> {
    this.chat.say('A shell in the project, outside the sandbox. Exit it to come back.');
    this.hide();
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
      this.show();
      this.redraw(true);
    }
  }

  /** Lets a program of this computer read the keys until `work` is over. */
  private async handOver<Result>(work: () => Promise<Result>): Promise<Result> {
    this.hide();
    stdin.setRawMode(false).pause();
    try {
      return await work();
    } finally {
      stdin.setRawMode(true).resume();
      this.show();
    }
  }

  private suspend(): Promise<void> {
    return this.handOver(() => {
      // The whole job stops, as it would if the terminal had sent the signal. The timer ends after `fg`.
      process.kill(0, 'SIGTSTP');
      return delay(50);
    });
  }

  private draw(withFrame = true) {
    const { chat } = this;
    const { columns, rows } = terminalSize();
    const { entries } = chat.scrollback;
    const fresh = entries.slice(this.printed).flatMap((entry) => {
      const lines = entry(chat.drawOptions(columns));
      return lines.length > 0 ? [...lines, ''] : [];
    });
    this.printed = entries.length;
    this.screen.draw(fresh, withFrame ? drawFrame(this.state, columns, Math.max(1, rows - 2)) : undefined);
    this.drawnAt = performance.now();
  }

  private show() {
    if (this.left) return;
    this.showing = true;
    stdout.write(codes.pasteOn);
    this.drawSoon();
  }

  private hide() {
    if (this.showing) this.draw(false);
    this.showing = false;
    this.stopTimers();
    this.screen.leaveAlone();
    stdout.write(codes.pasteOff);
  }

  private stopTimers() {
    for (const timer of Object.values(this.timers)) clearTimeout(timer);
    this.timers.frame = this.timers.resize = undefined;
  }

  private drawSoon() {
    const { chat, timers } = this;
    if (!this.showing || timers.resize) return;
    const pause = Math.max(0, this.drawnAt + frameInterval - performance.now());
    timers.frame ??= setTimeout(() => {
      this.stopTimers();
      this.draw();
      const moving = (chat.busy && chat.menus.length === 0) || chat.progress.size > 0;
      if (moving) timers.spin = setTimeout(() => this.drawSoon(), spinner.interval);
    }, pause);
  }

  /** A conversation that is partly out of sight is left to the terminal, as printing it again would repeat that part. */
  private resized() {
    this.screen.resized();
    if (!this.showing) return;
    this.stopTimers();
    this.timers.resize = setTimeout(() => {
      this.stopTimers();
      if (this.screen.takeBack()) this.printed = this.first;
      this.drawSoon();
    }, resizePause);
  }

  /** Prints the conversation again, on an empty screen. With `keep`, what was there moves to the scrollback. */
  private redraw(keep = false) {
    this.screen.clear(keep);
    this.first = Math.max(this.first, this.printed - entriesRedrawn);
    this.printed = this.first;
    this.drawSoon();
  }
}

export async function terminalChat(chat: TerminalChat, opening: Opening): Promise<void> {
  await new Terminal(chat, await History.open(chat.client, chat.workspace)).run(opening);
}
