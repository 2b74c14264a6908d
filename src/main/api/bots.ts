import { UsageError } from '../../shared/errors.ts';
import { botRequests } from '../../shared/protocol/bots.ts';
import { deleteBot, loadBots, repairBot, saveBot } from '../extensions/bots.ts';
import { subject } from './subject.ts';

export default subject(botRequests, {
  async 'bots/list'({ workspace }, engine) {
    const { bots, broken } = await loadBots(
      (workspace === undefined ? engine : await engine.project(workspace)).config,
    );
    return { bots, broken, problems: broken.map(({ problem }) => problem) };
  },
  async 'bots/save'({ bot, isNew, workspace }, engine) {
    const project = workspace === undefined ? undefined : await engine.project(workspace);
    await project?.extensions.ready();
    const { bots, withheld } = await loadBots((project ?? engine).config);
    const before = bots.find(({ name }) => name === bot.name);
    if (isNew && (before || withheld.has(bot.name))) throw new UsageError(`There is a bot called ${bot.name} already.`);
    // A tool that it had before may be that of a plugin in another project.
    await saveBot(engine.home, bot, [
      ...(project?.extensions.pluginTools() ?? []),
      ...Object.keys(before?.tools ?? {}),
    ]);
  },
  'bots/repair': ({ name, text }, { home }) => repairBot(home, name, text),
  'bots/delete': ({ name }, { home }) => deleteBot(home, name),
});
