import { settingsRequests } from '../../shared/protocol/settings.ts';
import type { Config } from '../config/config.ts';
import type { Engine } from '../engine/engine.ts';
import { subject } from './subject.ts';

async function configOf(workspace: string | undefined, engine: Pick<Engine, 'config' | 'project'>): Promise<Config> {
  return workspace === undefined ? engine.config : (await engine.project(workspace)).config;
}

export default subject(settingsRequests, {
  'settings/get': async ({ workspace, session }, engine) =>
    session === undefined ? (await configOf(workspace, engine)).view() : (await engine.session(session)).view,

  'settings/update': async ({ workspace, layer, patch }, engine) =>
    (await configOf(workspace, engine)).update(layer, patch),

  'settings/remember': ({ key, value }, { store }) => store.remember(key, value),

  'settings/recall': (_, { store }) => store.recall(),
});
