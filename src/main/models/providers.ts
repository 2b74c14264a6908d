import { messageOf } from '../../shared/errors.ts';
import { count } from '../../shared/format.ts';
import { presetNamed, presets } from '../../shared/presets.ts';
import type { DiscoveredServer, KeyPlace, ListedModel, ProviderView } from '../../shared/protocol/models.ts';
import type { Settings } from '../../shared/settings/index.ts';
import type { HomeAndEnv } from '../config/config.ts';
import { savedKeyPlace } from '../config/secrets.ts';
import { identify, listModels } from './listing.ts';
import { downloadedModels } from './local/catalogue.ts';
import { ServedModel } from './served.ts';
import { describeServer, keyVariableOf, type ModelServer, presetAddress, serverLabel } from './server.ts';
import { signInPlace } from './tokens.ts';

const listCacheMs = 5 * 60_000;
const lists = new Map<string, { at: number; models: ListedModel[] }>();

async function cachedList(server: ModelServer, config: HomeAndEnv, refresh: boolean): Promise<ListedModel[]> {
  const key = `${server.baseUrl} ${Boolean(signInPlace(server, config))}`;
  const kept = lists.get(key);
  if (kept && !refresh && Date.now() - kept.at < listCacheMs) return kept.models;
  const models = await listModels(server, config, { seconds: 5 });
  lists.set(key, { at: Date.now(), models });
  return models;
}

export function keyPlace(server: ModelServer, config: HomeAndEnv): KeyPlace | undefined {
  const name = keyVariableOf(server, config.env);
  const saved =
    name === 'TENON_API_KEY' ? undefined : (signInPlace(server, config) ?? savedKeyPlace(server.baseUrl, config));
  return saved ?? (name ? { kind: 'variable', name } : undefined);
}

async function viewOf(name: string, provider: Settings['providers'][string], config: HomeAndEnv, refresh: boolean) {
  const view: ProviderView = { name, label: name, models: [] };
  try {
    const server = describeServer(name, provider, config.env);
    const usualName = !name || name === server.vendor?.name;
    view.label = usualName ? (server.vendor?.label ?? serverLabel(server)) : name;
    Object.assign(view, { baseUrl: server.baseUrl, api: server.api, key: keyPlace(server, config) });
    if (signInPlace(server, config)) view.account = server.vendor?.account;
    const listed = await cachedList(server, config, refresh);
    view.models = listed.map((model) => ({ ...model, value: name ? `${name}:${model.id}` : model.id }));
  } catch (error) {
    view.problem = messageOf(error);
  }
  return view;
}

/** Every server that is set up, and the built-in runtime if it has models. One that fails says why and hides no other. */
export async function listProviders(settings: Settings, config: HomeAndEnv, refresh = false): Promise<ProviderView[]> {
  const { baseUrl, api, providers } = settings;
  const configured = Object.entries({ ...(baseUrl && { '': { baseUrl, api } }), ...providers });
  const views = await Promise.all(configured.map(([name, provider]) => viewOf(name, provider, config, refresh)));
  for (const model of views.flatMap(({ models }) => models))
    model.price = settings.prices[model.value] ?? settings.prices[model.id] ?? model.price;
  const local = downloadedModels(config.home);
  return local.length > 0 ? [...views, { name: 'local', label: 'On this computer', models: local }] : views;
}

const ping = {
  name: 'ping',
  description: 'Checks the connection.',
  parameters: { type: 'object', properties: { word: { type: 'string' } } },
};

/** One real request, with no retries. */
export async function tryModel(server: ModelServer, id: string, settings: Settings, config: HomeAndEnv) {
  const started = performance.now();
  const model = await ServedModel.open(
    id,
    id,
    server,
    { ...settings, maxOutputTokens: 1024, modelTimeout: 120 },
    config,
  );
  const reply = await model.complete({
    system: '',
    messages: [{ role: 'user', text: 'Call the tool ping with the word "hello".' }],
    tools: [ping],
    signal: new AbortController().signal,
  });
  return { callsTools: reply.calls.length > 0, milliseconds: Math.round(performance.now() - started) };
}

const briefly = { seconds: 2 };

function keysIn(env: NodeJS.ProcessEnv): DiscoveredServer[] {
  return presets.flatMap(({ name, label, baseUrl, keyVariables }) => {
    const variable = keyVariables?.find((each) => env[each]?.trim());
    return variable
      ? [{ name, label, baseUrl: baseUrl || (presetAddress(name, env) ?? ''), detail: `${variable} is set` }]
      : [];
  });
}

async function serverAt(address: string, config: HomeAndEnv): Promise<DiscoveredServer> {
  // Whatever listens there is not trusted yet, and gets no key from the environment.
  const server = describeServer('found', { baseUrl: address }, {});
  const models = await listModels(server, config, briefly);
  const { program = '' } = await identify(server, '', config, briefly);
  const { name = '', label = 'Model server' } = presetNamed(program) ?? {};
  return { name, label, baseUrl: server.baseUrl, detail: `${count(models.length, 'model')} at ${serverLabel(server)}` };
}

/** The servers that run on this computer, and the vendors whose keys are in the environment. */
export async function discover(config: HomeAndEnv): Promise<DiscoveredServer[]> {
  const usual = presets.filter((preset) => !preset.keyVariables).map((preset) => preset.baseUrl);
  const addresses = config.env.TENON_DISCOVERY_URLS?.split(/[\s,]+/).filter(Boolean) ?? usual;
  const servers = await Promise.all(addresses.map((address) => serverAt(address, config).catch(() => [])));
  return [...servers.flat(), ...keysIn(config.env)];
}
