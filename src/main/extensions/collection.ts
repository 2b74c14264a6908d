import { messageOf } from '../../shared/errors.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { announcerOf } from './announce.ts';
import { readCommands, type TemplateCommand } from './commands.ts';
import type { LoadedPlugin } from './plugins/plugin.ts';
import { findPlugins, type PluginSource } from './plugins/sources.ts';
import { firstOfEachName, type Shelf, shelvesOf } from './shelves.ts';
import { readSkills, type Skill } from './skills.ts';

/** All that one reading of the shelves gave. */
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
  async function gather<Named extends { name: string }>(read: (shelf: Shelf, problems: string[]) => Promise<Named[]>) {
    const found = shelvesOf(checkout).map((shelf) =>
      read(shelf, problems).catch((error) => {
        problems.push(`${shelf.label}: ${messageOf(error)}`);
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
  for (const problem of problems) announcerOf(checkout).warn(problem);
  return { plugins, skills, commands, problems };
}

async function loadPlugins(sources: PluginSource[], checkout: Checkout): Promise<LoadedPlugin[]> {
  if (sources.length === 0) return [];
  const { LoadedPlugin } = await import('./plugins/plugin.ts');
  const plugins = sources.map((source) => new LoadedPlugin(source, checkout));
  await Promise.all(plugins.map((plugin) => plugin.load()));
  return plugins;
}
