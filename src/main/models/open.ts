import { isLocal } from '../../shared/presets.ts';
import type { Settings } from '../../shared/settings/index.ts';
import { modelSettings } from '../../shared/settings/models.ts';
import type { HomeAndEnv } from '../config/config.ts';
import { listedIds } from './listing.ts';
import { type Model, ModelError } from './model.ts';
import { withFallback, withRetries } from './retry.ts';
import { ServedModel } from './served.ts';
import { type ModelServer, resolveModel } from './server.ts';

const opened = new WeakMap<NodeJS.ProcessEnv, Map<string, Promise<Model>>>();
const modelKeys = Object.keys(modelSettings) as (keyof typeof modelSettings)[];

/** The model that these settings choose. It is the same object for as long as they stay the same. */
export function openModel(settings: Settings, config: HomeAndEnv): Promise<Model> {
  const models = opened.get(config.env) ?? new Map<string, Promise<Model>>();
  opened.set(config.env, models);
  const { download, defaultModel } = settings;
  const key = JSON.stringify([config.home, download, defaultModel, ...modelKeys.map((name) => settings[name])]);
  let model = models.get(key);
  if (!model) {
    model = openWithFallback(settings, config);
    models.set(key, model);
    model.catch(() => models.delete(key));
  }
  return model;
}

/** Makes the next request read its key again. */
export function forgetModels({ env }: HomeAndEnv): void {
  opened.delete(env);
}

async function openWithFallback(settings: Settings, config: HomeAndEnv): Promise<Model> {
  const model = await openOne(settings.model ?? '', settings, config);
  const { fallbackModel } = settings;
  if (!fallbackModel || fallbackModel === settings.model) return model;
  const ownSize = { ...settings, model: fallbackModel, fallbackModel: undefined, contextWindow: undefined };
  return withFallback(model, fallbackModel, () => openModel(ownSize, config));
}

async function openOne(name: string, settings: Settings, config: HomeAndEnv): Promise<Model> {
  if (isLocal(name)) return new (await import('./local/local-model.ts')).LocalModel(name, settings, config);
  const located = resolveModel(name, settings, config.env);
  const id = located.id || (await onlyModel(located.server, config));
  return withRetries(await ServedModel.open(name || id, id, located.server, settings, config), settings.modelRetries);
}

/** A server that has one model needs no `model` setting. */
async function onlyModel(server: ModelServer, config: HomeAndEnv): Promise<string> {
  const ids = await listedIds(server, config);
  if (ids.length === 1 && ids[0]) return ids[0];
  const choices = ids.length > 0 ? ` It has ${ids.slice(0, 8).join(', ')}${ids.length > 8 ? ' and more' : ''}.` : '';
  throw new ModelError('unconfigured', `No model is chosen for ${server.baseUrl}. Choose one (--model).${choices}`);
}
