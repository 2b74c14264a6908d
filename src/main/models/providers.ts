import { messageOf } from '../../shared/errors.ts';
import type { KeyPlace, ListedModel, ProviderView } from '../../shared/protocol/models.ts';
import type { Settings } from '../../shared/settings/index.ts';
import { savedKeyPlace } from '../config/secrets.ts';
import { listModels } from './listing.ts';
import { downloadedModels } from './local/catalogue.ts';
import { ServedModel } from './served.ts';
import { describeServer, hostOf, keyVariableOf, type Machine, type Server } from './server.ts';
import { signInPlace } from './tokens.ts';

const listKeeps = 5 * 60_000;
const lists = new Map<string, { at: number; models: ListedModel[] }>();

async function keptList(server: Server, machine: Machine, refresh: boolean): Promise<ListedModel[]> {
  const key = `${server.baseUrl} ${Boolean(signInPlace(server, machine))}`;
  const kept = lists.get(key);
  if (kept && !refresh && Date.now() - kept.at < listKeeps) return kept.models;
  const models = await listModels(server, machine, { seconds: 5 });
  lists.set(key, { at: Date.now(), models });
  return models;
}

export function keyPlace(server: Server, machine: Machine): KeyPlace | undefined {
  const name = keyVariableOf(server, machine.env);
  const saved =
    name === 'TENON_API_KEY' ? undefined : (signInPlace(server, machine) ?? savedKeyPlace(server.baseUrl, machine));
  return saved ?? (name ? { kind: 'variable', name } : undefined);
}

async function viewOf(name: string, provider: Settings['providers'][string], machine: Machine, refresh: boolean) {
  const view: ProviderView = { name, label: name, models: [] };
  try {
    const server = describeServer(name, provider, machine.env);
    const usualName = !name || name === server.vendor?.name;
    view.label = usualName ? (server.vendor?.label ?? hostOf(server)) : name;
    Object.assign(view, { baseUrl: server.baseUrl, api: server.api, key: keyPlace(server, machine) });
    if (signInPlace(server, machine)) view.account = server.vendor?.account;
    const listed = await keptList(server, machine, refresh);
    view.models = listed.map((model) => ({ ...model, value: name ? `${name}:${model.id}` : model.id }));
  } catch (error) {
    view.problem = messageOf(error);
  }
  return view;
}

/** Every server that is set up, and the built-in runtime if it has models. One that fails says why and hides no other. */
export async function listProviders(settings: Settings, machine: Machine, refresh = false): Promise<ProviderView[]> {
  const { baseUrl, api, providers } = settings;
  const configured = Object.entries({ ...(baseUrl && { '': { baseUrl, api } }), ...providers });
  const views = await Promise.all(configured.map(([name, provider]) => viewOf(name, provider, machine, refresh)));
  const local = downloadedModels(machine.home);
  return local.length > 0 ? [...views, { name: 'local', label: 'On this computer', models: local }] : views;
}

const ping = {
  name: 'ping',
  description: 'Checks the connection.',
  parameters: { type: 'object', properties: { word: { type: 'string' } } },
};

/** One real request, with no retries. */
export async function tryModel(server: Server, id: string, settings: Settings, machine: Machine) {
  const started = performance.now();
  const model = await ServedModel.open(
    id,
    id,
    server,
    { ...settings, maxOutputTokens: 1024, modelTimeout: 120 },
    machine,
  );
  const reply = await model.complete({
    system: '',
    messages: [{ role: 'user', text: 'Call the tool ping with the word "hello".' }],
    tools: [ping],
    signal: new AbortController().signal,
  });
  return { callsTools: reply.calls.length > 0, milliseconds: Math.round(performance.now() - started) };
}
