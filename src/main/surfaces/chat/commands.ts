import stringWidth from 'string-width';
import { dollars, moment, tokens } from '../../../shared/format.ts';
import { workModes } from '../../../shared/modes.ts';
import { isSshAddress } from '../../../shared/project.ts';
import type { SlashCommand } from '../../../shared/protocol/commands.ts';
import { sessionNamed } from '../cli/connect.ts';
import { readPictures } from '../pictures.ts';
import { clipboardPictures, pathsIn } from './attach.ts';
import type { TerminalChat } from './chat.ts';
import { drawMarkdown } from './draw/markdown.ts';
import { accent, inline, marked, spaced, wrap } from './draw/text.ts';
import type { MenuChoice } from './menu.ts';
import { switchModel } from './model-setup.ts';
import { runRestore } from './restore.ts';
import { workCommands } from './work-commands.ts';

const keys = [
  ['Enter', 'Send, or queue while a turn runs'],
  ['Ctrl+J, \\ Enter', 'A new line. So does Shift+Enter, in a terminal that tells it from Enter'],
  ['↑ ↓, Ctrl+R', 'Earlier messages, and a search of them'],
  ['Ctrl+G', 'Write the message in your editor'],
  ['Ctrl+V', "Attach the clipboard's image. A dropped file is attached too"],
  ['!', 'At the start: run a command, and let the model see its output'],
  ['@', 'Mention a file, or at the start a bot'],
  ['Shift+Tab', 'The next approval mode'],
  ['Ctrl+O', 'Show or fold the details'],
  ['Esc, Ctrl+C', 'Stop the turn'],
  ['Esc twice', 'Rewind to an earlier message'],
  ['Ctrl+C twice', 'Leave'],
] as const;

function drawHelp(commands: SlashCommand[], width: number): string[] {
  const named = commands.map(({ name, description }) => [`/${inline(name)}`, inline(description)] as const);
  const column = Math.max(...[...named, ...keys].map(([name]) => stringWidth(name))) + 2;
  const draw = ([name, text]: readonly [string, string]) =>
    column > width / 2
      ? wrap(`${accent(name)} ${text}`, width)
      : marked(accent(name) + ' '.repeat(column - stringWidth(name)), text, width);
  return spaced([named.flatMap(draw), keys.flatMap(draw)]);
}

/** What only the terminal itself can do for a command. */
export interface TerminalActions {
  /** Hands the terminal to a shell until that exits. `command` is run in it first, unless it is empty. */
  shell(command: string): Promise<void>;
  /** Replaces the message being typed. */
  draft(text: string): void;
  /** Takes a line as if the user had typed it. */
  enter(line: string): void;
  /** Moves the conversation out of sight. */
  clear(): void;
}

/** What is done first, as soon as the user can answer menus. */
export type Opening = (terminal: TerminalActions) => Promise<void>;

export interface Command extends SlashCommand {
  run(chat: TerminalChat, argument: string, terminal: TerminalActions): unknown;
}

function pick<Value>(chat: TerminalChat, title: string, choices: MenuChoice<Value>[], none: string) {
  if (choices.length === 0) throw new Error(none);
  return chat.pick(title, choices);
}

function requireIdle(chat: TerminalChat) {
  if (chat.busy) throw new Error('The turn is still running. Stop it first, or wait for it.');
}

const restoreCommand = (name: 'undo' | 'redo', description: string): Command => ({
  name,
  description,
  run: (chat) =>
    runRestore(chat, (choice) =>
      chat.client.request(`changes/${name}`, { workspace: chat.workspace, session: chat.session, ...choice }),
    ),
});

const own: Command[] = [
  {
    name: 'help',
    description: 'List the commands and keys',
    async run(chat) {
      const commands = await commandsOf(chat);
      chat.print(({ width }) => drawHelp(commands, width));
    },
  },
  {
    name: 'new',
    description: 'Start a new session',
    async run(chat) {
      requireIdle(chat);
      await chat.open();
      chat.say('A new session.');
    },
  },
  {
    name: 'clear',
    description: 'Start a new session on an empty screen',
    async run(chat, _, terminal) {
      requireIdle(chat);
      await chat.open();
      terminal.clear();
      chat.say('A new session. /resume goes back to an earlier one.');
    },
  },
  {
    name: 'resume',
    description: 'Continue another session of this project',
    async run(chat, argument) {
      requireIdle(chat);
      const named = argument && (await sessionNamed(chat.client, argument));
      if (named && named.workspace !== chat.workspace) throw new Error(`That session belongs to ${named.workspace}.`);
      if (named) return chat.open(named.id);
      const sessions = await chat.client.request('sessions/list', { workspace: chat.workspace });
      const choices = sessions
        .filter(({ id, empty }) => !empty && id !== chat.session)
        .map(({ id, title, updatedAt }) => ({ label: `${title} (${moment(updatedAt)})`, words: [id], value: id }));
      const session = await pick(chat, 'Which session?', choices, 'This project has no other session.');
      if (session) await chat.open(session);
    },
  },
  {
    name: 'worktree',
    description: 'Before its first message, move this session to a git worktree of its own',
    run: (chat) => chat.enterWorktree(),
  },
  {
    name: 'rename',
    description: 'Give this session a title',
    hint: 'title',
    async run(chat, title) {
      if (!title) throw new Error('Give the title: /rename TITLE');
      await chat.client.request('sessions/rename', { session: await chat.ensureSession(), title });
      chat.say(`This session is now "${title}".`);
    },
  },
  {
    name: 'image',
    description: "Attach images from this computer to your next message, or the clipboard's",
    hint: 'files',
    run: (chat, files) => chat.attach(files ? readPictures(pathsIn(files)) : clipboardPictures()),
  },
  { name: 'model', description: 'Switch the model of this session, or set up a provider', run: switchModel },
  {
    name: 'mode',
    description: 'Switch between build, plan and assess',
    async run(chat, argument) {
      const choices = workModes.map((value) => ({ label: value, value }));
      const mode =
        workModes.find((each) => each === argument.toLowerCase()) ?? (await pick(chat, 'Which mode?', choices, ''));
      if (mode) await chat.configure({ mode });
    },
  },
  {
    name: 'rehearse',
    description: 'Switch rehearsal on or off: see what a command changes first',
    async run(chat) {
      const rehearse = !chat.settings.rehearse;
      const state = rehearse ? await chat.client.request('shell/rehearsal', { workspace: chat.workspace }) : undefined;
      if (state?.available === false)
        throw new Error(`Rehearsal is not available here: ${state.reason}. ${state.remedy}`);
      await chat.configure({ rehearse });
    },
  },
  {
    name: 'build',
    description: 'Carry out the plan in build mode',
    async run(chat) {
      if (chat.transcript.turn.mode !== 'plan') throw new Error('There is no plan yet. Ask for one after /mode plan.');
      await chat.configure({ mode: 'build' });
      await chat.send('Carry out the plan.');
    },
  },
  {
    name: 'continue',
    description: 'Continue after a limit, a failure or a stop',
    run({ client, session }) {
      if (!session) throw new Error('There is nothing to continue yet.');
      return client.request('sessions/continue', { session });
    },
  },
  {
    name: 'retry',
    description: 'Ask a silent model again',
    run({ client, session, live }) {
      if (!session || !live.activity?.silentSince)
        throw new Error('No model is silent. Use /continue after a failure.');
      return client.request('sessions/retry', { session });
    },
  },
  {
    name: 'check',
    description: 'Run the checks on the latest changes',
    run: async (chat) => chat.client.request('checks/run', { session: await chat.ensureSession() }),
  },
  ...workCommands,
  restoreCommand('undo', 'Undo the last turn that changed files'),
  restoreCommand('redo', 'Bring back what was undone'),
  {
    name: 'rewind',
    description: 'Take the files and the conversation back to before one of your messages',
    async run(chat, _, terminal) {
      const said = chat.transcript.items.filter((item) => item.kind === 'user').reverse();
      const choices = said.map((value) => ({ label: value.text.slice(0, 200), value }));
      const message = await pick(chat, 'Back to before which message?', choices, 'You have sent no message yet.');
      if (!message) return;
      const about = { session: await chat.ensureSession(), to: message.seq };
      if (await runRestore(chat, (choice) => chat.client.request('changes/rewind', { ...about, ...choice })))
        terminal.draft(message.text);
    },
  },
  {
    name: 'usage',
    description: 'Show what this session has spent',
    run(chat) {
      const { input, cached, output, cost } = chat.transcript.usage;
      const price = cost === undefined ? 'The cost is not known.' : `That cost ${dollars(cost)}.`;
      chat.say(`${tokens(input)} tokens in, ${tokens(cached)} of them cached, and ${tokens(output)} out. ${price}`);
    },
  },
  {
    name: 'trust',
    description: "Trust the project's own settings",
    async run(chat) {
      const { files } = await chat.client.request('workspaces/setTrust', { workspace: chat.workspace, trusted: true });
      chat.say(`This project is trusted${files.length > 0 ? `, with ${files.join(', ')}` : ''}.`);
    },
  },
  {
    name: 'shell',
    description: 'Open a shell in the project until you exit it',
    run: (_, command, terminal) => terminal.shell(command),
  },
  {
    name: 'reconnect',
    description: 'Try the SSH connection again now',
    run: ({ client, workspace }) => client.request('ssh/reconnect', { workspace }),
  },
  { name: 'exit', description: 'Leave', run: (chat) => chat.emit('leave') },
];

/** The terminal's commands, and those of the engine that they do not hide. */
export async function commandsOf({ client, workspace }: TerminalChat): Promise<Command[]> {
  const listed = await client.request('commands/list', { workspace });
  const inEngine = (command: SlashCommand): Command => ({
    ...command,
    async run(chat, argument) {
      const session = await chat.ensureSession();
      const { markdown } = await client.request('commands/run', { session, name: command.name, argument });
      if (markdown) chat.print(({ width }) => drawMarkdown(markdown, width));
    },
  });
  const offered = own.filter(({ name }) => name !== 'reconnect' || isSshAddress(workspace));
  return [...offered, ...listed.filter(({ name }) => !own.some((command) => command.name === name)).map(inEngine)];
}

/** Other assistants' names for the same commands. */
const aliases = new Map(Object.entries({ quit: 'exit', cost: 'usage', bashes: 'jobs', ps: 'jobs' }));

export async function runChatCommand(
  chat: TerminalChat,
  typed: string,
  argument: string,
  terminal: TerminalActions,
): Promise<void> {
  const word = typed.toLowerCase();
  const named = (wanted?: string) => (command: Command) => command.name.toLowerCase() === wanted;
  const command =
    own.find(named(word)) ?? (await commandsOf(chat)).find(named(word)) ?? own.find(named(aliases.get(word)));
  if (!command) throw new Error(`There is no command /${typed}. /help lists them.`);
  await command.run(chat, argument, terminal);
}
