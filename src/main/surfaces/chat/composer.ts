import { count } from '../../../shared/format.ts';
import { limits } from '../../../shared/limits.ts';
import {
  type Completion,
  commandCompletions,
  commandIn,
  isSentence,
  pathCompletion,
  spellsOut,
  wordAtCaret,
} from '../../../shared/typing.ts';
import type { TerminalChat } from './chat.ts';
import { commandsOf, runChatCommand, type TerminalActions } from './commands.ts';
import { edited, fieldOf, onNextLine, replaced, type TextField } from './editor.ts';
import type { History } from './history.ts';
import type { Key } from './keys.ts';

/** Sends a message, or runs it if it is a slash command. */
export async function submit(chat: TerminalChat, text: string, terminal: TerminalActions): Promise<void> {
  if (text.length > limits.messageCharacters) {
    throw new Error(`A message holds at most ${count(limits.messageCharacters, 'character')}. Mention a file instead.`);
  }
  const command = commandIn(text);
  if (!command || (command.argument && isSentence(command, await commandsOf(chat)))) await chat.send(text);
  else await runChatCommand(chat, command.name, command.argument, terminal);
}

async function completionsFor(chat: TerminalChat, beforeCaret: string): Promise<Completion[]> {
  const { client, workspace } = chat;
  const { start, slash, query } = wordAtCaret(beforeCaret);
  if (slash !== undefined) {
    const commands = (await commandsOf(chat)).sort(
      (one, other) => Number(other.name === slash) - Number(one.name === slash),
    );
    return commandCompletions(commands, slash);
  }
  if (query === undefined) return [];
  const [paths, team] = await Promise.all([
    client.request('workspaces/complete', { workspace, session: chat.session, query }),
    start === 0 ? client.request('bots/list', { workspace }) : undefined,
  ]);
  const bots = (team?.bots ?? [])
    .filter(({ name }) => name.startsWith(query.toLowerCase()))
    .map(({ name, description }) => ({ insert: `@${name} `, label: `@${name}`, detail: description }));
  return [...bots, ...paths.map(pathCompletion)];
}

/** The message being typed, with its history and completions. */
export class TerminalComposer {
  field = fieldOf('');
  completions: Completion[] = [];
  selected = 0;
  /** The user has picked the selected completion with an arrow key. */
  private moved = false;
  /** The text that the completions were found for. They stay visible while the next ones load. */
  private completed?: TextField;

  constructor(
    private readonly chat: TerminalChat,
    private readonly history: History,
    private readonly terminal: TerminalActions,
  ) {}

  /** Replaces the text, and offers no completions for it. */
  set(text: string): void {
    this.field = fieldOf(text);
    this.completions = [];
  }

  press(key: Key): void {
    const { field, completions } = this;
    const completion = this.completed === field ? completions[this.selected] : undefined;
    const { start } = wordAtCaret(field.text.slice(0, field.caret));
    const meant = completion && (this.moved || spellsOut(completion, field.text.slice(start, field.caret)));
    if (key.name === 'up' || key.name === 'down') this.move(key.name === 'up' ? -1 : 1);
    else if (completion && (key.name === 'tab' || (key.name === 'return' && meant))) {
      const typedOut = field.text.slice(start) === completion.insert.trimEnd();
      this.field = replaced(field, completion.insert, start);
      this.completions = [];
      if (key.name === 'return' && (completion.whole || typedOut)) this.send();
    } else if (key.name !== 'return') this.type(edited(field, key));
    else if (field.text[field.caret - 1] === '\\') this.type(replaced(field, '\n', field.caret - 1));
    else this.send();
  }

  private type(field: TextField) {
    if (field === this.field) return;
    this.field = field;
    // Keys that arrive together ask only once.
    setImmediate(async () => {
      if (field !== this.field) return;
      const found = await completionsFor(this.chat, field.text.slice(0, field.caret)).catch(() => []);
      if (field !== this.field) return;
      Object.assign(this, { completions: found, completed: field, selected: 0, moved: false });
      this.chat.changed();
    });
  }

  private move(direction: -1 | 1) {
    const { chat, field, completions } = this;
    const queued = chat.live.queue.at(-1);
    const moved = onNextLine(field, direction);
    this.moved = true;
    if (completions.length > 0) this.selected = (this.selected + direction + completions.length) % completions.length;
    else if (queued && direction < 0 && !field.text) {
      void chat.act(async () => {
        await chat.client.request('sessions/editQueued', {
          session: await chat.ensureSession(),
          id: queued.id,
          text: null,
        });
        this.set(queued.text + this.field.text);
      });
    } else if (moved && !this.history.shows(field)) this.field = moved;
    else this.field = this.history.step(field, direction);
  }

  private send() {
    const text = this.field.text.trim();
    if (!text) return;
    this.set('');
    this.run(text);
  }

  /** Sends a line as if it had been typed here. */
  run(text: string): void {
    this.history.add(text);
    void this.chat.act(() =>
      submit(this.chat, text, this.terminal).catch((error) => {
        // A command is still in the history; a message may be too long for that.
        if (!commandIn(text) && !this.field.text) this.set(text);
        throw error;
      }),
    );
  }
}
