import { workModes } from '../../../shared/modes.ts';
import type { SlashCommand } from '../../../shared/protocol/commands.ts';
import { type GatewayConversation, gatewayAudience } from './conversation.ts';
import { plain } from './pieces.ts';

interface Command extends SlashCommand {
  run(conversation: GatewayConversation, argument: string): Promise<unknown>;
}

export async function stopTurn(conversation: GatewayConversation): Promise<void> {
  const { client, session, outbox } = conversation;
  if (session && (await conversation.isRunning())) await client.request('sessions/stop', { session });
  else outbox.say('Nothing is running.');
}

async function help({ client, workspace, outbox }: GatewayConversation) {
  const listed = [...own, ...(await client.request('commands/list', { workspace }))];
  const commands = listed.filter(({ name }, index) => listed.findIndex((other) => other.name === name) === index);
  const lines = commands.map(({ name, description }) => `/${name}: ${description}`);
  outbox.say(['Tell me what to do in this project.', '', ...lines].join('\n'));
}

const own: Command[] = [
  { name: 'help', description: 'List the commands', run: help },
  { name: 'stop', description: 'Stop the turn', run: stopTurn },
  {
    name: 'continue',
    description: 'Continue after a limit, a failure or a stop',
    run: (conversation) => conversation.continueTurn(),
  },
  {
    name: 'new',
    description: 'Start a new session',
    async run(conversation) {
      if (await conversation.isRunning()) throw new Error('The turn is still running. /stop it first.');
      await conversation.newSession();
      conversation.outbox.say('A new session.');
    },
  },
  {
    name: 'mode',
    description: 'Switch between build, plan and assess',
    async run(conversation, mode) {
      if (!mode) {
        return conversation.offer(
          plain('Which mode?'),
          workModes.map((label) => ({ label, action: { kind: 'command', name: 'mode', argument: label } })),
        );
      }
      const session = await conversation.ensureSession();
      await conversation.client.request('sessions/configure', { session, patch: { mode } });
      conversation.outbox.say(`In ${mode} mode now.`);
    },
  },
];

export async function runGatewayCommand(
  conversation: GatewayConversation,
  name: string,
  argument = '',
): Promise<unknown> {
  // A chat app sends /start by itself when someone first opens the bot.
  const command = own.find((each) => each.name === name.toLowerCase().replace(/^start$/, 'help'));
  if (command) return command.run(conversation, argument);
  const session = await conversation.ensureSession();
  const { markdown } = await conversation.client.request('commands/run', {
    session,
    name,
    argument,
    audience: gatewayAudience,
  });
  return markdown && conversation.outbox.post([{ kind: 'markdown', text: markdown }]);
}
