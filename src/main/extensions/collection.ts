import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../shared/errors.ts';
import type { Bot } from '../../shared/protocol/bots.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { reportProblems } from '../checkout/problems.ts';
import { type AgentsFolder, agentsFoldersOf, firstOfEachName, userFolder } from './agents-folder.ts';
import { readClaudeAgents } from './claude-agents.ts';
import { readCommands, type TemplateCommand } from './commands.ts';
import type { LoadedPlugin } from './plugins/plugin.ts';
import { readSkills, type Skill } from './skills.ts';

/** What the user's and the project's `.agents` and `.claude` folders hold. */
export interface Collection {
  plugins: LoadedPlugin[];
  skills: Skill[];
  commands: TemplateCommand[];
  agents: (Bot & { file: string; trusted: boolean })[];
  /** The user's own settings of Claude Code. */
  claudeSettings: { file: string; text?: string };
  problems: string[];
}

export const emptyCollection: Collection = {
  plugins: [],
  skills: [],
  commands: [],
  agents: [],
  claudeSettings: { file: '' },
  problems: [],
};

/** Never rejects: what cannot be read is reported and skipped. */
export async function readCollection(checkout: Checkout): Promise<Collection> {
  const problems: string[] = [];
  async function gather<Named extends { name: string }>(
    read: (agentsFolder: AgentsFolder, problems: string[]) => Promise<Named[]>,
  ) {
    const found = agentsFoldersOf(checkout).map((agentsFolder) =>
      read(agentsFolder, problems).catch((error) => {
        problems.push(`${agentsFolder.label}: ${messageOf(error)}`);
        return [];
      }),
    );
    return firstOfEachName((await Promise.all(found)).flat());
  }

  const claude = userFolder(checkout.config, '.claude');
  const file = `${claude.label}/settings.json`;
  const [plugins, skills, commands, agents, text] = await Promise.all([
    gather((agentsFolder) => findPlugins(agentsFolder, checkout)).then((sources) => loadPlugins(sources, checkout)),
    gather(readSkills),
    gather(readCommands),
    gather(async (folder) =>
      (await readClaudeAgents(folder, problems)).map((bot) => ({ ...bot, trusted: folder.trusted })),
    ),
    claude.read('settings.json').catch((error) => void problems.push(`${file}: ${messageOf(error)}`)),
  ]);
  reportProblems(checkout, 'extensions', problems);
  return { plugins, skills, commands, agents, claudeSettings: { file, text }, problems };
}

async function loadPlugins(sources: PluginSource[], checkout: Checkout): Promise<LoadedPlugin[]> {
  if (sources.length === 0) return [];
  const { LoadedPlugin } = await import('./plugins/plugin.ts');
  const plugins = sources.map((source) => new LoadedPlugin(source, checkout));
  await Promise.all(plugins.map((plugin) => plugin.load()));
  return plugins;
}

export interface PluginSource {
  name: string;
  /** As the user would type it. */
  file: string;
  /** What to import. Absent while the project is not trusted. */
  url?: string;
}

const script = /\.[cm]?js$/;

/** A plugin is `plugins/NAME.js`, or `plugins/NAME/index.js` when it has several files. Claude Code's are of another kind. */
async function findPlugins(agentsFolder: AgentsFolder, checkout: Checkout): Promise<PluginSource[]> {
  const sources: PluginSource[] = [];
  for (const entry of agentsFolder.claude ? [] : await agentsFolder.list('plugins')) {
    const inside = script.test(entry) ? [] : await agentsFolder.list(`plugins/${entry}`);
    const index = inside.find((name) => name.replace(script, '') === 'index');
    if (!index && !script.test(entry)) continue;
    const path = index ? `plugins/${entry}/${index}` : `plugins/${entry}`;
    const url = agentsFolder.trusted ? await importUrl(agentsFolder, path, checkout) : undefined;
    sources.push({ name: entry.replace(script, ''), file: `${agentsFolder.label}/${path}`, url });
  }
  return sources;
}

async function importUrl(agentsFolder: AgentsFolder, path: string, { host, root }: Checkout): Promise<string> {
  if (agentsFolder.personal || !host.remote) return pathToFileURL(resolve(root, agentsFolder.path, path)).href;
  return `data:text/javascript;base64,${Buffer.from((await agentsFolder.read(path)) ?? '').toString('base64')}`;
}
