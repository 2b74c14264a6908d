import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../shared/errors.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { reportProblems } from '../checkout/problems.ts';
import { type AgentsFolder, agentsFoldersOf, firstOfEachName } from './agents-folder.ts';
import { readCommands, type TemplateCommand } from './commands.ts';
import type { LoadedPlugin } from './plugins/plugin.ts';
import { readSkills, type Skill } from './skills.ts';

/** The plugins, skills and commands in the user's and the project's `.agents` folders. */
export interface Collection {
  plugins: LoadedPlugin[];
  skills: Skill[];
  commands: TemplateCommand[];
  problems: string[];
}

export const emptyCollection: Collection = { plugins: [], skills: [], commands: [], problems: [] };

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

  const [plugins, skills, commands] = await Promise.all([
    gather(findPlugins).then((sources) => loadPlugins(sources, checkout)),
    gather(readSkills),
    gather(readCommands),
  ]);
  reportProblems(checkout, 'extensions', problems);
  return { plugins, skills, commands, problems };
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

/** A plugin is `plugins/NAME.js`, or `plugins/NAME/index.js` when it has several files. */
async function findPlugins(agentsFolder: AgentsFolder): Promise<PluginSource[]> {
  const sources: PluginSource[] = [];
  for (const entry of await agentsFolder.list('plugins')) {
    const inside = script.test(entry) ? [] : await agentsFolder.list(`plugins/${entry}`);
    const index = inside.find((name) => name.replace(script, '') === 'index');
    if (!index && !script.test(entry)) continue;
    const path = index ? `plugins/${entry}/${index}` : `plugins/${entry}`;
    const url = agentsFolder.trusted ? await importUrl(agentsFolder, path) : undefined;
    sources.push({ name: entry.replace(script, ''), file: `${agentsFolder.label}/${path}`, url });
  }
  return sources;
}

async function importUrl(agentsFolder: AgentsFolder, path: string): Promise<string> {
  if (agentsFolder.folder) return pathToFileURL(join(agentsFolder.folder, path)).href;
  return `data:text/javascript;base64,${Buffer.from((await agentsFolder.read(path)) ?? '').toString('base64')}`;
}
