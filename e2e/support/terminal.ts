import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { expect, onTestFinished } from 'vitest';
import { packagePath } from '../../src/main/config/paths.ts';
import { type Script, startModelServer } from './model-server.ts';
import { type Files, makeProject, testEnv } from './project.ts';

export const keys = {
  enter: '\r',
  tab: '\t',
  shiftTab: '\u001b[Z',
  escape: '\u001b',
  up: '\u001b[A',
  down: '\u001b[B',
  left: '\u001b[D',
  backspace: '\u007f',
  ctrl: (letter: string) => String.fromCharCode(letter.charCodeAt(0) - 96),
  paste: (text: string) => `\u001b[200~${text}\u001b[201~`,
};

export interface ChatOptions {
  script?: Script;
  files?: Files;
  root?: string;
  /** In place of `chat`. */
  command?: string;
  args?: string[];
  env?: NodeJS.ProcessEnv;
  columns?: number;
  rows?: number;
  /** The model server runs, but Tenon is not told of it. */
  withoutModel?: boolean;
}

/** The built `tenon chat` on a real pseudo-terminal, with a terminal emulator to read its screen from. */
export async function startChat({ script, files, root = makeProject(files), args = [], ...options }: ChatOptions = {}) {
  const model = await startModelServer(script);
  const { NO_COLOR, FORCE_COLOR, ...inherited } = testEnv({ SHELL: '/bin/sh' });
  const env = { ...inherited, ...options.env, ...(!options.withoutModel && model.env) };
  const size = { cols: options.columns ?? 90, rows: options.rows ?? 30 };
  const terminal = new xterm.Terminal({ ...size, allowProposedApi: true, scrollback: 10_000 });
  const command = [packagePath('bin/tenon.js'), options.command ?? 'chat', ...args];
  const child = spawn(process.execPath, command, { ...size, name: 'xterm-256color', cwd: root, env });
  let raw = '';
  child.onData((data) => {
    raw += data;
    terminal.write(data);
  });
  const exited = new Promise<number>((resolve) => child.onExit(({ exitCode }) => resolve(exitCode)));
  onTestFinished(async () => {
    child.kill();
    await exited;
    model.close();
  });

  const lines = (from: number) => {
    const buffer = terminal.buffer.active;
    const line = (_: unknown, at: number) =>
      buffer
        .getLine(from + at)
        ?.translateToString(true)
        .trimEnd();
    return Array.from({ length: buffer.length - from }, line)
      .join('\n')
      .trimEnd();
  };
  const screen = () => lines(terminal.buffer.active.baseY);
  const press = (...input: string[]) => child.write(input.join(''));
  const sees = (shown: string | RegExp) => expect.poll(screen, { interval: 10 }).toMatch(shown);

  return {
    ...{ model, root, env, terminal, exited, screen, press, sees },
    /** The screen and all that has scrolled off it. */
    everything: () => lines(0),
    /** Every byte that was written to the terminal. */
    raw: () => raw,
    enter: (text: string) => press(text, keys.enter),
    /** Waits for the empty prompt, below `shown` if that is given. */
    async idle(shown = '') {
      const aboveThePrompt = () => /^(.*)› Message, @file/s.exec(screen())?.[1] ?? Promise.reject(new Error(screen()));
      await expect.poll(aboveThePrompt, { interval: 10 }).toContain(shown);
    },
    resize(columns: number, rows: number) {
      terminal.resize(columns, rows);
      child.resize(columns, rows);
    },
  };
}
