import stringWidth from 'string-width';
import { dollars, moment, tokens } from '../../../shared/format.ts';
import { meantModel } from '../../../shared/model-names.ts';
import { workModes } from '../../../shared/modes.ts';
import { isSshAddress } from '../../../shared/project.ts';
import type { SlashCommand } from '../../../shared/protocol/commands.ts';
import { fileAction } from '../../../shared/wording.ts';
import type { TerminalChat } from './chat.ts';
import { drawMarkdown } from './draw/markdown.ts';
import { drawTitle } from './draw/proposal.ts';
import { accent, inline, marked, paint, spaced, wrap } from './draw/text.ts';
import type { MenuChoice } from './menu.ts';
import { runRestore } from './restore.ts';

const keys = [
  ['Enter', 'Send, or queue while a turn runs'],
  ['Ctrl+J, \\ Enter', 'A new line'],
  ['↑ ↓', 'Earlier messages'],
  ['@', 'Mention a file, or at the start a bot'],
  ['Shift+Tab', 'The next approval mode'],
  ['Ctrl+O', 'Show or fold the details'],
  ['Esc, Ctrl+C', 'Stop the turn'],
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
}

interface Command extends SlashCommand {
  run(chat: TerminalChat, argument: string, terminal: TerminalActions): unknown;
}

function pick<Value>(chat: TerminalChat, title: string, choices: MenuChoice<Value>[], none: string) {
  if (choices.length === 0) throw new Error(none);
  return chat.ask({ title: () => [paint.bold(title)], choices });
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
    name: 'resume',
    description: 'Continue another session of this project',
    async run(chat) {
      requireIdle(chat);
      const sessions = await chat.client.request('sessions/list', { workspace: chat.workspace });
      const choices = sessions
        .filter(({ id, empty }) => !empty && id !== chat.session)
        .map(({ id, title, updatedAt }) => ({ label: `${title} (${moment(updatedAt)})`, words: [id], value: id }));
      const session = await pick(chat, 'Which session?', choices, 'This project has no other session.');
      if (session) await chat.open(session);
    },
  },
  {
    name: 'model',
    description: 'Switch the model of this session',
    async run(chat, argument) {
      const providers = await chat.client.request('models/list', { workspace: chat.workspace, session: chat.session });
      const choices = providers.flatMap(({ models }) => models.map(({ value }) => ({ label: value, value })));
      const model = argument || (await pick(chat, 'Which model?', choices, 'No model is listed. Name one: /model ID'));
      if (!model) return;
      const { value, warning } = meantModel(model, providers);
      await chat.configure({ model: value });
      if (warning) chat.say(warning, 'warning');
    },
  },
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
  {
    name: 'changes',
    description: 'List the files that this session has changed',
    async run(chat) {
      const { files, more } = await chat.client.request('changes/list', {
        session: await chat.ensureSession(),
        limit: 1000,
      });
      const lines = files.map((stat) => drawTitle({ verb: '', subject: fileAction(stat).subject, stat }));
      if (lines.length === 0) return chat.say('This session has changed nothing.');
      chat.print(({ width }) => wrap([...lines, ...(more > 0 ? [`and ${more} more`] : [])].join('\n'), width));
    },
  },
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

export async function runChatCommand(
  chat: TerminalChat,
  typed: string,
  argument: string,
  terminal: TerminalActions,
): Promise<void> {
  const named = ({ name }: Command) => name.toLowerCase() === typed.toLowerCase().replace(/^quit$/, 'exit');
  const command = own.find(named) ?? (await commandsOf(chat)).find(named);
  if (!command) throw new Error(`There is no command /${typed}. /help lists them.`);
  await command.run(chat, argument, terminal);
}
