import { UsageError } from '../../../shared/errors.ts';
import type { Terminal, TerminalSize } from '../../host/processes.ts';
import { type Checkout, perCheckout } from '../checkout.ts';

const frameMs = 16;
const charactersPerFrame = 32_000;
const replayCharacters = 200_000;

/** The user's own terminal in a project. It lives in the engine, so a window that reloads finds it again. */
class UserTerminal {
  private terminal?: Promise<Terminal>;
  /** Nothing has been typed into the shell, so it is known to be at an empty prompt. */
  private untouched = false;
  /** A command that has the screen and the keys until it ends. `held` is what the shell shows when it is back. */
  private inFront?: { terminal: Promise<Terminal>; held: string };
  private size: TerminalSize = { columns: 80, rows: 24 };
  private replay = '';
  private waiting = '';
  private timer?: NodeJS.Timeout;

  constructor(private readonly checkout: Checkout) {
    checkout.onClose(() => this.close());
  }

  /** Starts the shell if none runs. Returns what it has shown so far; the rest comes as notifications. */
  async open(size: TerminalSize): Promise<string> {
    this.terminal ??= this.start(size);
    await this.resize(size);
    return this.replay;
  }

  async type(text: string): Promise<void> {
    this.untouched &&= text === '';
    (await (this.inFront?.terminal ?? this.terminal))?.write(text);
  }

  /** A shell that has been used may hold half a line or run a program, so the command then gets a shell of its own. */
  async run(command: string): Promise<void> {
    if (!this.terminal) throw new UsageError('The terminal is not open.');
    if (this.inFront) throw new UsageError('The last command is still running in the terminal. End it first.');
    if (this.untouched) return this.type(`${command}\r`);
    const { host, root } = this.checkout;
    const lastLine = (this.replay + this.waiting).slice(-2000).split('\n').at(-1);
    this.show(`\r\n› ${command.replaceAll('\n', '\r\n')}\r\n`);
    const front = {
      terminal: host.terminal(root, this.size, (text) => this.show(text), command),
      held: lastLine ?? '',
    };
    this.inFront = front;
    const back = () => {
      this.inFront = undefined;
      this.show(`\r\n${front.held}`);
    };
    void front.terminal.then(({ exited }) => exited).then(back, back);
    await front.terminal;
  }

  async resize(size: TerminalSize): Promise<void> {
    this.size = size;
    for (const terminal of await this.running()) terminal.resize(size);
  }

  async close(): Promise<void> {
    for (const terminal of await this.running()) {
      await terminal.kill();
      await terminal.exited;
    }
  }

  private async running(): Promise<Terminal[]> {
    return (await Promise.all([this.inFront?.terminal, this.terminal])).filter((terminal) => terminal !== undefined);
  }

  private async start(size: TerminalSize): Promise<Terminal> {
    const { host, root, id, worktree } = this.checkout;
    this.replay = '';
    this.untouched = true;
    const terminal = await host
      .terminal(root, size, (text) => {
        if (this.inFront) this.inFront.held = (this.inFront.held + text).slice(-replayCharacters);
        else this.show(text);
      })
      .catch((error) => {
        this.terminal = undefined;
        throw error;
      });
    void terminal.exited.then(({ code }) => {
      this.terminal = undefined;
      this.flush();
      this.checkout.notify('shell/terminalExited', { workspace: id, worktree: worktree?.id, code });
    });
    return terminal;
  }

  /** Fast output pauses the terminal, so that Ctrl+C still gets through. */
  private show(text: string): void {
    this.waiting += text;
    this.timer ??= setTimeout(() => this.flush(), frameMs);
    if (this.waiting.length > charactersPerFrame) this.pause(true);
  }

  private flush(): void {
    const text = this.waiting;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.waiting = '';
    this.replay = (this.replay + text).slice(-replayCharacters);
    const { id, worktree, notify } = this.checkout;
    if (text) notify('shell/terminalOutput', { workspace: id, worktree: worktree?.id, text });
    this.pause(false);
  }

  private pause(paused: boolean): void {
    for (const starting of [this.inFront?.terminal, this.terminal])
      starting?.then((terminal) => terminal.pause(paused)).catch(() => {});
  }
}

export const terminalOf = perCheckout((checkout) => new UserTerminal(checkout));
