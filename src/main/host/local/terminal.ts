import type { Exit, Terminal, TerminalSize } from '../processes.ts';
import { newMark, ProcessTree } from './process-tree.ts';

/** Runs a program on a pseudo-terminal of this computer. */
export async function ptyTerminal(
  { program, args, cwd, env }: { program: string; args: string[]; cwd: string; env?: NodeJS.ProcessEnv },
  size: TerminalSize,
  onOutput: (text: string) => void,
): Promise<Terminal> {
  const { spawn } = await import('node-pty');
  const pty = spawn(program, args, {
    name: 'xterm-256color',
    cols: size.columns,
    rows: size.rows,
    cwd,
    env: { ...env, COLORTERM: 'truecolor' },
  });
  // Nothing carries the mark, so what the user has detached on purpose, such as tmux, lives on.
  const tree = new ProcessTree(pty.pid, newMark());
  pty.onData(onOutput);
  const exited = new Promise<Exit>((resolve) =>
    pty.onExit(({ exitCode }) => {
      tree.leaderExited();
      resolve({ code: exitCode });
    }),
  );
  return {
    exited,
    write: (text) => pty.write(text),
    resize: ({ columns, rows }) => pty.resize(columns, rows),
    pause: (paused) => (paused ? pty.pause() : pty.resume()),
    kill() {
      const ended = tree.end();
      // An interactive shell ignores SIGTERM, but not a hang-up.
      pty.kill();
      return ended;
    },
  };
}
