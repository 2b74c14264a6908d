import { count } from '../../../shared/format.ts';
import { limits } from '../../../shared/limits.ts';
import type { QueuedMessage } from '../../../shared/session.ts';
import {
  type Completion,
  commandCompletions,
  commandIn,
  isSentence,
  pathCompletion,
  spellsOut,
  wordAtCaret,
} from '../../../shared/typing.ts';
import { pictureOf, readPictures } from '../pictures.ts';
import { clipboardPictures, droppedPictures } from './attach.ts';
import type { TerminalChat } from './chat.ts';
import { commandsOf, runChatCommand, type TerminalActions } from './commands.ts';
import { edited, fieldOf, onNextLine, replaced, type TextField } from './editor.ts';
import type { History } from './history.ts';
import type { Key } from './keys.ts';

/** `![` begins a picture in Markdown. */
const shellCommandIn = (text: string) => /^!(?![[!])\s*(\S.*)/s.exec(text)?.[1];

/** Sends a message, or runs it if it is a slash command or begins with `!`. */
export async function submit(chat: TerminalChat, text: string, terminal: TerminalActions): Promise<void> {
  if (text.length > limits.messageCharacters) {
    throw new Error(`A message holds at most ${count(limits.messageCharacters, 'character')}. Mention a file instead.`);
  }
  const [line, command] = [shellCommandIn(text), commandIn(text)];
  if (line) await chat.runTyped(line);
  else if (!command || (command.argument && isSentence(command, await commandsOf(chat)))) await chat.send(text);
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
    const { chat, field, completions } = this;
    const completion = this.completed === field ? completions[this.selected] : undefined;
    const { start } = wordAtCaret(field.text.slice(0, field.caret));
    const meant = completion && (this.moved || spellsOut(completion, field.text.slice(start, field.caret)));
    if (key.name === 'paste' && !/^(!|\/[\w:-]+\s)/.test(field.text)) this.attachDropped(key.text ?? '');
    if (key.name === 'ctrl+g') void chat.act(() => this.editOutside());
    else if (key.name === 'ctrl+v') void chat.act(() => chat.attach(clipboardPictures()));
    else if (key.name === 'backspace' && field.caret === 0) chat.pictures.pop();
    else if (key.name === 'up' || key.name === 'down') this.move(key.name === 'up' ? -1 : 1);
    else if (completion && (key.name === 'tab' || (key.name === 'return' && meant))) {
      const typedOut = field.text.slice(start) === completion.insert.trimEnd();
      this.field = replaced(field, completion.insert, start);
      this.completions = [];
      if (key.name === 'return' && (completion.whole || typedOut)) this.send();
    } else if (key.name !== 'return') this.type(edited(field, key));
    else if (field.text[field.caret - 1] === '\\') this.type(replaced(field, '\n', field.caret - 1));
    else this.send();
  }

  /** Puts an earlier message in place of the text, for the user to send or change. */
  async search(): Promise<void> {
    const choices = this.history.newestFirst.map((text) => ({ label: text, value: text }));
    const found = await this.chat.pick('Earlier messages', choices);
    if (found) this.set(found);
  }

  /** The path is typed as well, since the user may mean the file and not only what it shows. */
  private attachDropped(pasted: string) {
    const paths = droppedPictures(pasted);
    if (paths[0]) void this.chat.act(() => this.chat.attach(readPictures(paths)));
  }

  private async editOutside() {
    const text = await this.chat.editText?.('message.md', this.field.text);
    if (text !== undefined) this.set(text.trimEnd());
  }

  private async takeBack({ id, text, images = [] }: QueuedMessage) {
    const { chat } = this;
    const load = async (hash: string) => Buffer.from(await chat.client.request('sessions/image', { hash }), 'base64');
    await chat.client.request('sessions/editQueued', { session: await chat.ensureSession(), id, text: null });
    this.set(text + this.field.text);
    await chat.attach(Promise.all(images.map(({ hash }, at) => pictureOf(`Image ${at + 1}`, () => load(hash)))));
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
    else if (queued && direction < 0 && !field.text) void chat.act(() => this.takeBack(queued));
    else if (moved && !this.history.shows(field)) this.field = moved;
    else this.field = this.history.step(field, direction);
  }

  private send() {
    const text = this.field.text.trim();
    if (!text && !this.chat.pictures[0]) return;
    this.set('');
    this.run(text);
  }

  /** Sends a line as if it had been typed here. */
  run(text: string): void {
    if (text) this.history.add(text);
    void this.chat.act(() =>
      submit(this.chat, text, this.terminal).catch((error) => {
        // A command is still in the history; a message may be too long for that.
        if (!commandIn(text) && !this.field.text) this.set(text);
        throw error;
      }),
    );
  }
}
