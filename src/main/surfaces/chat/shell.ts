import type { TerminalChat } from './chat.ts';

const { stdout } = process;

export function terminalSize() {
  return { columns: stdout.columns || 80, rows: stdout.rows || 24 };
}

/** Connects this terminal to the shell of the session's checkout, which over SSH is on the remote, until that exits. */
export async function runShell(
  { client, workspace, session }: TerminalChat,
  takeInput: (take: (text: string) => void) => void,
  command: string,
): Promise<void> {
  const listening: (() => void)[] = [];
  const quietly = (request: Promise<unknown>) => void request.catch(() => {});
  const resize = () => quietly(client.request('shell/resizeTerminal', { workspace, session, ...terminalSize() }));
  try {
    const exited = new Promise((resolve) => listening.push(client.on('shell/terminalExited', resolve)));
    listening.push(client.on('shell/terminalOutput', ({ text }) => stdout.write(text)));
    const opened = client.request('shell/openTerminal', { workspace, session, ...terminalSize() });
    takeInput((text) => quietly(opened.then(() => client.request('shell/type', { workspace, session, text }))));
    stdout.on('resize', resize);
    await opened;
    if (command) await client.request('shell/run', { workspace, session, command });
    await exited;
  } finally {
    stdout.off('resize', resize);
    for (const stop of listening) stop();
  }
}
