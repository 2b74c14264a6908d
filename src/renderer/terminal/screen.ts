import { FitAddon } from '@xterm/addon-fit';
import { type ITheme, Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { messageOf } from '../../shared/errors.ts';
import { client, useConnection } from '../app/client.ts';
import { type CheckoutRef, checkoutId } from '../state/checkout.ts';
import { attempt } from '../state/toasts.ts';
import { pressed } from '../ui/keys.ts';
import { tokenColor, useTheme } from '../ui/theme.ts';
import { terminalKey, toggleTerminal } from './actions.ts';
import { placeLinks } from './links.ts';

export type TerminalState = { kind: 'starting' | 'running' } | { kind: 'ended'; why: string };

const colourTokens = {
  background: '--bg',
  foreground: '--text',
  cursor: '--text',
  cursorAccent: '--bg',
  selectionBackground: '--border-strong',
  ...{ red: '--danger', brightRed: '--danger', green: '--success', brightGreen: '--success' },
  ...{ yellow: '--warning', brightYellow: '--warning', blue: '--accent', brightBlue: '--accent' },
  ...{ magenta: '--syntax-keyword', brightMagenta: '--syntax-keyword' },
  ...{ cyan: '--syntax-type', brightCyan: '--syntax-type' },
} satisfies ITheme;

const theme = (): ITheme =>
  Object.fromEntries(Object.entries(colourTokens).map(([name, token]) => [name, tokenColor(token)]));

/** Draws a checkout's terminal in `element`. The shell itself lives in the engine, and keeps running after this closes. */
export class TerminalScreen {
  readonly terminal: Terminal;
  private readonly stops: (() => void)[];
  private phase: 'away' | 'replaying' | 'live' = 'away';
  private closed = false;

  constructor(
    element: HTMLElement,
    private readonly checkout: CheckoutRef,
    private readonly onState: (state: TerminalState) => void,
  ) {
    const terminal = new Terminal({
      fontFamily: getComputedStyle(element).getPropertyValue('--font-mono'),
      fontSize: 12,
      lineHeight: 1.25,
      scrollback: 5000,
      minimumContrastRatio: 4.5,
      theme: theme(),
    });
    this.terminal = terminal;
    const fit = new FitAddon();
    terminal.loadAddon(fit);
    terminal.open(element);
    terminal.registerLinkProvider({ provideLinks: (row, answer) => answer(placeLinks(terminal, row)) });
    terminal.attachCustomKeyEventHandler((event) => !this.takesKey(event));
    fit.fit();
    // During a replay, the terminal's replies to old escape sequences would be typed at the prompt.
    terminal.onData((text) => this.phase === 'live' && attempt(client.request('shell/type', { ...checkout, text })));
    terminal.onResize(() => attempt(client.request('shell/resizeTerminal', this.size)));

    const resizes = new ResizeObserver(() => element.clientWidth > 0 && fit.fit());
    resizes.observe(element);
    this.stops = [
      () => resizes.disconnect(),
      client.on('shell/terminalOutput', (output) => {
        if (checkoutId(output) === checkoutId(checkout) && this.phase !== 'away') terminal.write(output.text);
      }),
      client.on('shell/terminalExited', (exit) => {
        if (checkoutId(exit) === checkoutId(checkout))
          this.end(`The shell ended${exit.code ? ` with code ${exit.code}` : ''}.`);
      }),
      useConnection.subscribe(({ lost }) => lost || this.phase === 'away' || this.connect()),
      useTheme.subscribe(() => {
        terminal.options.theme = theme();
      }),
    ];
  }

  /** Joins the shell that runs, or starts one. */
  async connect(): Promise<void> {
    this.phase = 'away';
    this.onState({ kind: 'starting' });
    try {
      const shown = await client.request('shell/openTerminal', this.size);
      if (this.closed) return;
      this.phase = shown ? 'replaying' : 'live';
      this.terminal.reset();
      await new Promise<void>((resolve) => this.terminal.write(shown, resolve));
      this.phase = 'live';
      this.onState({ kind: 'running' });
    } catch (error) {
      this.end(`The shell could not start: ${messageOf(error)}`);
    }
  }

  close(): void {
    this.closed = true;
    for (const stop of this.stops) stop();
    this.terminal.dispose();
  }

  private get size() {
    return { ...this.checkout, columns: this.terminal.cols, rows: this.terminal.rows };
  }

  private end(why: string): void {
    this.phase = 'away';
    this.onState({ kind: 'ended', why });
  }

  /** Every other key is the shell's, Tab and Escape too. */
  private takesKey(event: KeyboardEvent): boolean {
    const copy = () => navigator.clipboard.writeText(this.terminal.getSelection());
    const action = pressed(event, terminalKey) ? toggleTerminal : pressed(event, 'Ctrl+Shift+C') ? copy : undefined;
    if (action && event.type === 'keydown') {
      event.preventDefault();
      void attempt(async () => action());
    }
    return action !== undefined;
  }
}
