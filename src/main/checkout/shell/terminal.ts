import type { Terminal, TerminalSize } from '../../host/processes.ts';
import { type Checkout, perCheckout } from '../checkout.ts';

const frameMs = 16;
const charactersPerFrame = 32_000;
const replayCharacters = 200_000;

/** The user's own terminal in a project. It lives in the engine, so a window that reloads finds it again. */
class UserTerminal {
  private terminal?: Promise<Terminal>;
  private replay = '';
  private waiting = '';
  private timer?: NodeJS.Timeout;

  constructor(private readonly checkout: Checkout) {
    checkout.onClose(() => this.close());
  }

  /** Starts the shell if none runs. Returns what it has shown so far; the rest comes as notifications. */
  async open(size: TerminalSize): Promise<string> {
    this.terminal ??= this.start(size);
    (await this.terminal).resize(size);
    return this.replay;
  }

  async type(text: string): Promise<void> {
    (await this.terminal)?.write(text);
  }

  async resize(size: TerminalSize): Promise<void> {
    (await this.terminal)?.resize(size);
  }

  async close(): Promise<void> {
    const terminal = await this.terminal;
    await terminal?.kill();
    await terminal?.exited;
  }

  private async start(size: TerminalSize): Promise<Terminal> {
    const { host, root, id } = this.checkout;
    this.replay = '';
    const terminal = await host
      .terminal(root, size, (text) => this.show(text))
      .catch((error) => {
        this.terminal = undefined;
        throw error;
      });
    void terminal.exited.then(({ code }) => {
      this.terminal = undefined;
      this.flush();
      this.checkout.notify('shell/terminalExited', { workspace: id, code });
    });
    return terminal;
  }

  /** Fast output pauses the terminal, so that Ctrl+C still gets through. */
  private show(text: string): void {
    this.waiting += text;
    this.timer ??= setTimeout(() => this.flush(), frameMs);
    if (this.waiting.length > charactersPerFrame) void this.terminal?.then((terminal) => terminal.pause(true));
  }

  private flush(): void {
    const text = this.waiting;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.waiting = '';
    this.replay = (this.replay + text).slice(-replayCharacters);
    if (text) this.checkout.notify('shell/terminalOutput', { workspace: this.checkout.id, text });
    void this.terminal?.then((terminal) => terminal.pause(false));
  }
}

export const terminalOf = perCheckout((checkout) => new UserTerminal(checkout));
