import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { TerminalChat } from './chat.ts';
import type { Opening, TerminalActions } from './commands.ts';
import { submit } from './composer.ts';
import { drawMenu } from './draw/menu.ts';
import { terminalSize } from './shell.ts';

const withoutTerminal = (chat: TerminalChat): TerminalActions => ({
  shell: () => Promise.reject(new Error('/shell needs a terminal.')),
  enter: (line) => void chat.act(() => submitLine(chat, line)),
  draft() {},
  clear() {},
});

/** The reply to a message can arrive before the notification that its turn is running. The next line must wait for it. */
async function submitLine(chat: TerminalChat, line: string) {
  await submit(chat, line, withoutTerminal(chat));
  const sessions = await chat.client.request('sessions/list', { workspace: chat.workspace });
  const running = sessions.some(({ id, status }) => id === chat.session && status === 'running');
  if (running && !chat.busy) await once(chat, 'change');
}

/** The chat without a screen to draw on: each line of input is a message, or the answer to the menu that waits. */
export async function pipedChat(chat: TerminalChat, opening: Opening): Promise<void> {
  const terminal = withoutTerminal(chat);
  const { columns } = terminalSize();
  const write = (lines: string[]) => lines.length > 0 && process.stdout.write(`${lines.join('\n')}\n\n`);
  let printed = 0;
  const flush = () => {
    for (const entry of chat.scrollback.entries.slice(printed)) write(entry(chat.drawOptions(columns)));
    printed = chat.scrollback.entries.length;
  };
  chat.on('change', flush);
  flush();

  const input = createInterface({ input: process.stdin, crlfDelay: Infinity })[Symbol.asyncIterator]();
  let left = false;
  chat.once('leave', () => {
    left = true;
  });
  const runChat = async () => {
    void chat.act(() => opening(terminal));
    for (;;) {
      while (!chat.menus[0] && (chat.busy || chat.acting > 0)) await once(chat, 'change');
      const [menu] = chat.menus;
      if (menu && !left) write(drawMenu(menu, columns, Infinity));
      const { done, value } = await input.next();
      // What follows `/exit` must not answer the card that still waits.
      if (left || (!menu && done)) return;
      if (!menu) {
        if (value.trim()) terminal.enter(value.trim());
      } else if (done || !value.trim()) menu.settle();
      else {
        let running = false;
        menu.press({ name: 'text', text: value });
        menu.press({ name: 'return' }, (line) => {
          running = true;
          void chat.act(() =>
            submit(chat, line, terminal).finally(() => {
              running = false;
            }),
          );
        });
        if (menu.invalid) chat.say(`"${value.trim()}" is none of the choices.`, 'warning');
        // The command may open a menu of its own, which the next line answers.
        while (running && chat.menus[0] === menu) await once(chat, 'change');
      }
    }
  };
  await Promise.race([runChat(), once(chat, 'leave')]);
}
