import type { Settings } from '../../shared/settings/index.ts';
import { type Checkout, perCheckout } from '../checkout/checkout.ts';
import { reportProblems } from '../checkout/problems.ts';
import type { ToolGroup } from '../tools/tool.ts';
import { firstOfEachName } from './agents-folder.ts';
import { announcerOf } from './announce.ts';
import { agentsPrompt } from './claude-agents.ts';
import { type Collection, emptyCollection, readCollection } from './collection.ts';
import type { Extensions } from './extensions.ts';
import { readHooks } from './hooks/definitions.ts';
import { mcpCommand } from './mcp/command.ts';
import { createMcpServers, type McpServers } from './mcp/servers.ts';
import { reloadReport } from './report.ts';
import { skillCommand, skillsPrompt, skillTool } from './skills.ts';

/** Changes when the project's `.agents` or `.claude` folder has to be read again. */
function folderVersion({ config }: Checkout): string {
  const files = [...config.projectFiles].filter(([path]) =>
    /^(\.\.\/)*\.(agents|claude)\/(plugins|skills|commands|agents)\//.test(path),
  );
  return files.length > 0 ? JSON.stringify([config.trusted, files]) : '';
}

function listing(names: string[]): string {
  const all = names.join(', ');
  return all.length > 200 ? `${all.slice(0, 200)}…` : all;
}

/** They are read from the project's own folder, and serve all of its checkouts. Each has its own MCP servers. */
export function createExtensions(checkout: Checkout): Extensions {
  let current: Collection = emptyCollection;
  let reading: Promise<void> | undefined;
  let version = '';
  let knownHooks = new WeakMap<Settings['hooks'], ReturnType<typeof readHooks>>();

  const unload = () => Promise.all(current.plugins.map((plugin) => plugin.close()));

  /** One reading follows another, so that each unloads what the last one loaded. */
  function read(): Promise<void> {
    version = folderVersion(checkout);
    reading = Promise.resolve(reading).then(async () => {
      await unload();
      current = await readCollection(checkout);
      knownHooks = new WeakMap();
      announcerOf(checkout).changed();
    });
    return reading;
  }

  function hooksFor(settings: Settings) {
    let found = knownHooks.get(settings.hooks);
    if (!found) {
      found = readHooks(checkout.config, current.claudeSettings, settings);
      knownHooks.set(settings.hooks, found);
      reportProblems(checkout, 'hooks', found.problems);
    }
    return found;
  }

  const stopListening = checkout.config.onChange(() => {
    knownHooks = new WeakMap();
    if (reading && folderVersion(checkout) !== version) void read();
  });
  checkout.onClose(async () => {
    stopListening();
    await reading;
    await unload();
  });

  const offeredSkills = () => current.skills.filter((skill) => !skill.userOnly);
  const pluginTools = () => firstOfEachName(current.plugins.flatMap((plugin) => plugin.tools));
  const skillTools = [skillTool(() => current.skills)];

  const extensionsIn = perCheckout((place) => withServers(createMcpServers(place)));

  const withServers = (servers: McpServers): Extensions => ({
    servers,
    in: extensionsIn,

    ready() {
      servers.startSoon();
      return reading ?? read();
    },

    groups() {
      const groups: ToolGroup[] = [];
      const [serverNames, toolNames] = [servers.enabled(), pluginTools().map((tool) => tool.name)];
      if (current.skills.length > 0) {
        groups.push({ name: 'skills', summary: 'load a skill', everyday: true, tools: async () => skillTools });
      }
      if (toolNames.length > 0) {
        groups.push({ name: 'plugins', summary: listing(toolNames), tools: async () => pluginTools() });
      }
      if (serverNames.length > 0) groups.push({ name: 'mcp', summary: listing(serverNames), tools: servers.tools });
      return groups;
    },

    pluginTools: () => pluginTools().map(({ name }) => name),

    aliases: () => new Map(current.plugins.flatMap((plugin) => plugin.aliases).reverse()),

    commands: () =>
      firstOfEachName([
        ...(servers.isEmpty() ? [] : [mcpCommand(servers)]),
        ...current.plugins.flatMap((plugin) => plugin.commands),
        ...current.commands,
        ...current.skills.filter((skill) => !skill.modelOnly).map(skillCommand),
      ]),

    prompt: () =>
      [skillsPrompt(offeredSkills()), agentsPrompt(current.agents.filter(({ trusted }) => trusted))]
        .filter(Boolean)
        .join('\n\n'),

    hooks: (settings) => hooksFor(settings).hooks,

    async beforeCall(call) {
      // During a reload the hooks are away, and no call may slip past them.
      await (reading ?? read());
      for (const plugin of current.plugins) await plugin.beforeCall(call);
    },

    async afterCall(call, outcome) {
      await reading;
      let result = outcome;
      for (const plugin of current.plugins) result = await plugin.afterCall(call, result);
      return result;
    },

    async status() {
      await this.ready();
      const { hooks, problems } = hooksFor(checkout.config.settings);
      const entry = ({ name, description, file }: Collection['skills' | 'commands' | 'agents'][number]) => ({
        name,
        description,
        file,
      });
      return {
        servers: servers.status(),
        plugins: current.plugins.map((plugin) => plugin.status()),
        skills: current.skills.map(entry),
        commands: current.commands.map(entry),
        agents: current.agents.map((agent) => ({ ...entry(agent), trusted: agent.trusted })),
        hooks: hooks.map(({ event, matcher, command, args = [], file, sandboxed, state, problem }) => ({
          ...{ event, matcher, file, sandboxed, state, problem },
          command: [command, ...args].join(' '),
        })),
        problems: [...servers.problems(), ...current.problems, ...problems],
      };
    },

    async reload() {
      await checkout.config.refresh();
      servers.retryFailed();
      await read();
      return reloadReport(await this.status());
    },
  });
  return extensionsIn(checkout);
}
