import { randomUUID } from 'node:crypto';
import { UsageError } from '../../shared/errors.ts';
import { commandRequests, type SlashCommand } from '../../shared/protocol/commands.ts';
import { portNumber } from '../../shared/protocol/ssh.ts';
import type { Audience } from '../../shared/session.ts';
import { prompt } from '../agent/context/system.ts';
import { Toolbox } from '../agent/toolbox.ts';
import { linkOf } from '../checkout/checkout.ts';
import { debugLogPath } from '../config/debug-log.ts';
import { accept } from '../gate/base.ts';
import type { Project } from '../project/project.ts';
import type { Session } from '../session/session.ts';
import { callTurn, compactSession, sendMessage } from '../session/turn.ts';
import { subject } from './subject.ts';

interface Command extends SlashCommand {
  /** Returns Markdown for the user, if it has anything to say. */
  run(session: Session, argument: string, audience: Audience): Promise<string | undefined>;
}

async function toolTable(session: Session, audience: Audience): Promise<string> {
  await session.project.extensions.ready();
  const toolbox = new Toolbox(session.run(0, new AbortController().signal), session.addedTools, audience);
  const rows = (await toolbox.policies()).map(
    ({ tool, group, policy }) => `| \`${tool.name}\` | ${group} | ${policy} |`,
  );
  const { mode, approval } = session.settings;
  return [`In ${mode} mode with ${approval} approval:`, '', '| Tool | Group | Policy |', '|---|---|---|', ...rows].join(
    '\n',
  );
}

const builtIn: Command[] = [
  {
    name: 'compact',
    description: 'Replace the conversation so far with a summary',
    hint: 'what to keep',
    run: async (session, hint) => void (await compactSession(session, hint)),
  },
  ...(['undo', 'redo'] as const).map(
    (name): Command => ({
      name,
      description: name === 'undo' ? "Take back the last turn's changes to files" : 'Bring back what was undone last',
      hint: 'spare, uncertain, overwrite, refs or skip',
      run: async (session, argument) => (await import('../session/undo.ts')).undoSlashCommand(session, name, argument),
    }),
  ),
  {
    name: 'merge',
    description: "Merge this session's worktree into the project",
    hint: 'resolve',
    run: async (...given) => (await import('../session/merge.ts')).mergeSlashCommand(...given),
  },
  {
    name: 'accept',
    description: 'Accept the changed tests that the last checks showed',
    run: (session) => session.exclusive(async (run) => void accept(run)),
  },
  {
    name: 'init',
    description: 'Have a sub-agent read the project and propose an AGENTS.md',
    async run(session, _, audience) {
      callTurn(session, 'task', JSON.stringify({ prompt: prompt('init') }), audience, '/init').catch(() => {});
      return undefined;
    },
  },
  {
    name: 'tools',
    description: 'List the tools with their policies',
    run: (session, _, audience) => toolTable(session, audience),
  },
  {
    name: 'reload',
    description: 'Reload plugins, skills, commands, hooks and MCP servers',
    run: ({ project, checkoutOnDisk }) => project.extensions.in(checkoutOnDisk).reload(),
  },
  {
    name: 'import',
    description: 'Copy MCP servers and permission rules from Claude Code, Cursor and Codex',
    hint: 'all, servers or rules',
    run: async ({ project }, argument) =>
      (await import('../extensions/import.ts')).importCommand(project.main, argument),
  },
  {
    name: 'debug',
    description: "Switch this session's debug log on or off",
    async run(session) {
      session.configure({ debug: !session.settings.debug });
      const path = debugLogPath(session.checkout.config.home, session.id);
      return session.settings.debug ? `The debug log is on: \`${path}\`` : 'The debug log is off.';
    },
  },
];

const forward: Command = {
  name: 'forward',
  description: 'Reach a server on the SSH machine from this computer',
  hint: 'port',
  async run({ checkout }, argument) {
    const port = portNumber.safeParse(Number(argument)).data;
    if (!port) throw new UsageError('Give the port that the server listens on, such as /forward 3000.');
    const { localPort } = await linkOf(checkout).forward(port);
    return `Port ${port} there is now at <http://127.0.0.1:${localPort}>`;
  },
};

async function rootFor(session: Session, command: string): Promise<string> {
  return (await import('../session/worktree-turn.ts')).rootForCommand(session, command);
}

async function commandsBySource({ extensions, main }: Pick<Project, 'extensions' | 'main'>) {
  await extensions.ready();
  const own = main.host.link ? [...builtIn, forward] : builtIn;
  return { own, added: extensions.commands().filter(({ name }) => !own.some((command) => command.name === name)) };
}

async function commandsOf(project: Pick<Project, 'extensions' | 'main'>): Promise<Command[]> {
  const { own, added } = await commandsBySource(project);
  return [
    ...own,
    ...added.map(
      (command): Command => ({
        ...command,
        async run(session, argument, audience) {
          const { prompt: context, markdown } = await command.run(argument, () =>
            rootFor(session, `${command.name} ${argument}`),
          );
          if (context)
            await sendMessage(
              session,
              { id: randomUUID(), text: `/${command.name} ${argument}`.trim(), context },
              audience,
            );
          return markdown;
        },
      }),
    ),
  ];
}

export default subject(commandRequests, {
  'commands/list': async ({ workspace }, engine) =>
    (await commandsOf(await engine.project(workspace))).map(({ name, description, hint }) => ({
      name,
      description,
      hint,
    })),

  'commands/expand': async ({ workspace, session, name, argument }, engine) => {
    const project = await engine.project(workspace);
    const { added } = await commandsBySource(project);
    const root = async () =>
      session ? rootFor(await engine.session(session), `${name} ${argument}`) : project.main.root;
    return added.find((each) => each.name.toLowerCase() === name.toLowerCase())?.run(argument, root) ?? null;
  },

  'commands/run': async ({ session: id, name, argument, audience }, engine) => {
    const session = await engine.session(id);
    const { main, extensions } = session.project;
    const command = (await commandsOf({ main, extensions: extensions.in(session.checkoutOnDisk) })).find(
      (each) => each.name === name,
    );
    if (!command) throw new UsageError(`There is no command /${name}. /help lists them.`);
    return { markdown: await command.run(session, argument, audience) };
  },
});
