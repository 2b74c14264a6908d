import { messageOf } from '../../shared/errors.ts';
import { hasModel, isLocal } from '../../shared/presets.ts';
import type { Health } from '../../shared/status.ts';
import type { Checkout } from '../checkout/checkout.ts';
import type { Config } from '../config/config.ts';
import { listedIds, listsItsModels } from './listing.ts';
import { planLocal } from './local/install.ts';
import { keyPlace } from './providers.ts';
import { resolveModel } from './server.ts';
import { signInPlace } from './tokens.ts';

type Finding = Omit<Health, 'name'>;

async function checkLocal(model: string, config: Config): Promise<Finding> {
  const { label, downloads } = await planLocal(model, config);
  if (downloads.length === 0) return { state: 'ok', detail: `${label}, on this computer` };
  return { state: 'missing', detail: `${label} is not installed yet`, remedy: 'It is downloaded on first use.' };
}

async function checkServed(model: string, config: Config): Promise<Finding> {
  const { server, id } = resolveModel(model, config.settings, config.env);
  const key = keyPlace(server, config);
  const source =
    key?.kind === 'variable' ? key.name : key?.kind === 'file' ? `${key.path}, unencrypted` : 'the keychain';
  const detail = `${id || 'The model'} at ${server.baseUrl} (${server.api}${key ? `; ${signInPlace(server, config) ? 'signed in, token' : 'key'} from ${source}` : ''})`;
  if (id && !listsItsModels(server, config))
    return { state: 'ok', detail: `${detail}; not tried, as the server has no list of models to ask for` };
  const ids = await listedIds(server, config);
  if (id && ids.length === 0) return { state: 'ok', detail: `${detail}; the server answers, but lists no models` };
  // A server with one model answers to any name, and lists leave out tags and dates that a request may.
  if (ids.length === 1 || (id && ids.some((each) => each.startsWith(id)))) return { state: 'ok', detail };
  const remedy = `Choose one (--model): ${ids.slice(0, 8).join(', ')}`;
  return {
    state: 'broken',
    detail: id ? `${detail} is not among the server's models` : `No model is chosen for ${server.baseUrl}`,
    remedy,
  };
}

async function check(name: string, model: string, config: Config): Promise<Health> {
  try {
    return { name, ...(await (isLocal(model) ? checkLocal : checkServed)(model, config)) };
  } catch (error) {
    return { name, state: 'broken', detail: messageOf(error) };
  }
}

export async function health({ config }: Pick<Checkout, 'config'>): Promise<Health[]> {
  const { model = '', fallbackModel } = config.settings;
  if (!hasModel(config.settings)) {
    const remedy = 'Choose one in Settings (--base-url and --model, or --model local).';
    return [{ name: 'Model', state: 'broken', detail: 'No model is set up', remedy }];
  }
  return Promise.all([
    check('Model', model, config),
    ...(fallbackModel ? [check('Fallback model', fallbackModel, config)] : []),
  ]);
}
