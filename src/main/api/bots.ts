import { botRequests } from '../../shared/protocol/bots.ts';
import { deleteBot, loadBots, saveBot } from '../extensions/bots.ts';
import { subject } from './subject.ts';

export default subject(botRequests, {
  async 'bots/list'({ workspace }, engine) {
    const { bots, problems } = await loadBots(
      (workspace === undefined ? engine : await engine.project(workspace)).config,
    );
    return { bots, problems };
  },
  'bots/save': ({ bot }, { home }) => saveBot(home, bot),
  'bots/delete': ({ name }, { home }) => deleteBot(home, name),
});
