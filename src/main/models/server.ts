import { UsageError } from '../../shared/errors.ts';
import { isLocal, type Preset, presetNamed, presets } from '../../shared/presets.ts';
import type { Settings } from '../../shared/settings/index.ts';
import type { WireFormat } from '../../shared/settings/models.ts';
import type { HomeAndEnv } from '../config/config.ts';
import { savedKey } from '../config/secrets.ts';
import { isLoopback } from '../network/proxy.ts';
import { ModelError } from './model.ts';
import { accessToken } from './tokens.ts';

export interface ModelServer {
  /** Its key in `providers`; empty for the `baseUrl` setting. */
  name: string;
  /** Without a trailing slash. Saved keys are filed under it. */
  baseUrl: string;
  api: WireFormat;
  vendor?: Preset;
  /** The vendor's catalogue of models, when this is the vendor's own address. */
  catalogue?: string;
  /** Each model is called in the way that the catalogue says, because the user chose no other. */
  native: boolean;
  headers?: Record<string, string>;
  /** The variables that may hold this address's key, the first that is set counting. */
  keyVariables: string[];
  /** A key that is being tried and is not saved. */
  key?: string;
}

/** Anthropic wants it with a key that belongs to a person or a service account, not to one workspace. */
export const workspaceHeader = 'anthropic-workspace-id';

type Provider = Settings['providers'][string];

/** An address as people type it: with or without its scheme, `/v1`, a trailing slash or the endpoint's own path. */
export function normalAddress(typed: string): string {
  const text = typed.trim();
  const scheme = /^(localhost|[\d.]+|\[.*\])(:\d+)?(\/|$)|^[^/]+:(?!443\b)\d+(\/|$)/i.test(text) ? 'http' : 'https';
  const url = URL.parse(text.includes('://') ? text : `${scheme}://${text}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UsageError(`"${text}" is not a server address. One looks like https://api.example.com/v1.`);
  }
  if (url.username || url.password) throw new UsageError('Give the key on its own, not inside the server address.');
  const path = url.pathname.replace(/\/+$/, '');
  // An address with `api-version` is of Azure's older API, which is not under `/v1`.
  if (isAzure(url) && !url.search && /^(\/openai)?$/.test(path)) return `${url.origin}/openai/v1`;
  return `${url.origin}${path ? path.replace(/\/(chat\/completions|responses|messages)$/, '') : '/v1'}${url.search}`;
}

/** `path` under the address, whose query (Azure's `api-version`) stays last. */
export function endpoint({ baseUrl, api }: ModelServer, path: string): URL {
  const url = new URL(baseUrl);
  // Keys are filed under the address of a vendor's Chat Completions, and these formats are one level above that.
  if (api === 'gemini') url.pathname = url.pathname.replace(/\/openai$/, '');
  if (api === 'bedrock') url.pathname = url.pathname.replace(/\/v1$/, '');
  url.pathname = url.pathname.replace(/\/?$/, `/${path}`);
  return url;
}

export function serverLabel({ baseUrl }: ModelServer): string {
  return new URL(baseUrl).host;
}

const presetOrigins = presets.map(({ baseUrl }) => URL.parse(baseUrl)?.origin);

function vendorAt(url: URL): Preset | undefined {
  if (isAzure(url)) return presetNamed('azure');
  const origin = isLoopback(url) ? `http://127.0.0.1:${url.port}` : url.origin;
  return presets.find(({ addresses }, index) => presetOrigins[index] === origin || addresses?.test(url.href));
}

/** A vendor's key goes to that vendor, or to the address that the environment pairs with it, and nowhere else. */
function keyVariablesFor(name: string, url: URL, provider: Provider, env: NodeJS.ProcessEnv): string[] {
  const paired = ['OPENAI', 'ANTHROPIC', 'AZURE_OPENAI'].filter(
    (vendor) => URL.parse(env[`${vendor}_BASE_URL`] ?? '')?.origin === url.origin,
  );
  return [
    ...(provider.keyVariable ? [provider.keyVariable] : []),
    ...(name ? [] : ['TENON_API_KEY']),
    ...(vendorAt(url)?.keyVariables ?? []),
    ...paired.map((vendor) => `${vendor}_API_KEY`),
  ];
}

function isAzure(url: URL): boolean {
  return /\.(openai|cognitiveservices|services\.ai)\.azure\.com$/.test(url.hostname);
}

export function presetAddress(name: string, env: NodeJS.ProcessEnv): string | undefined {
  if (name !== 'azure') return presetNamed(name)?.baseUrl;
  const resource = env.AZURE_OPENAI_RESOURCE_NAME?.trim();
  return env.AZURE_OPENAI_BASE_URL?.trim() || (resource && `https://${resource}.openai.azure.com`);
}

export function describeServer(name: string, provider: Provider, env: NodeJS.ProcessEnv): ModelServer {
  const address = provider.baseUrl || presetAddress(name, env);
  if (!address) throw new UsageError(`The provider "${name}" has no address. Set providers.${name}.baseUrl.`);
  const normal = normalAddress(address);
  const url = new URL(normal);
  const owner = vendorAt(url);
  const vendor = owner ?? presetNamed(name);
  const ownApi = vendor?.addresses?.test(normal) ?? true;
  const api = provider.api ?? (ownApi ? vendor?.api : undefined) ?? 'chat';
  const keyVariables = keyVariablesFor(name, url, provider, env);
  const forAnthropic = vendor?.name === 'anthropic' || keyVariables.includes('ANTHROPIC_API_KEY');
  const workspace = forAnthropic && env.ANTHROPIC_WORKSPACE_ID?.trim();
  return {
    name,
    baseUrl: normal,
    api,
    vendor,
    catalogue: owner?.catalogue,
    native: Boolean(owner?.catalogue) && ownApi && (!provider.api || provider.api === owner?.api),
    headers: workspace ? { [workspaceHeader]: workspace, ...provider.headers } : provider.headers,
    keyVariables,
  };
}

/** The provider of a model that is named alone, with no `baseUrl`: its vendor, or else the only one that is set up. */
function impliedProvider(model: string, { providers }: Settings): string | undefined {
  const [only, another] = Object.keys(providers);
  const [, prefix = ''] = /^([^:]+):./.exec(model) ?? [];
  if (!model || isLocal(model) || Object.hasOwn(providers, prefix) || presetNamed(prefix)) return undefined;
  return presets.find((preset) => preset.owns?.test(model))?.name ?? (another ? undefined : only);
}

/** The server that a value of the `model` setting means, and the id that it knows the model by. */
export function resolveModel(
  model: string,
  settings: Settings,
  env: NodeJS.ProcessEnv,
): { server: ModelServer; id: string } {
  const { baseUrl, api } = settings;
  const providers = new Map(Object.entries(settings.providers));
  const [, prefix = '', rest = ''] = /^([^:]+):(.+)$/.exec(model) ?? [];
  // `mistral:7b` is an id of Ollama's, so beside `baseUrl` only a provider that was set up counts as a prefix.
  const named = providers.get(prefix) ?? (!baseUrl && presetNamed(prefix) ? {} : undefined);
  if (named) return { server: describeServer(prefix, named, env), id: rest };
  if (baseUrl) return { server: describeServer('', { baseUrl, api }, env), id: model };

  const name = impliedProvider(model, settings);
  if (!name) {
    throw new ModelError(
      'unconfigured',
      model
        ? `No server is set for the model "${model}". Set one up (--base-url), or name a provider, as in ollama:${model}.`
        : 'No model is set up. Choose one in Settings (--base-url and --model, or --model local).',
    );
  }
  const server = describeServer(name, { api, ...providers.get(name) }, env);
  // TENON_API_KEY is the default model's. A fallback, a bot or a session's own model must not take it to another vendor.
  if ((impliedProvider(settings.defaultModel ?? '', settings) ?? name) !== name) return { server, id: model };
  return { server: { ...server, keyVariables: ['TENON_API_KEY', ...server.keyVariables] }, id: model };
}

export function keyVariableOf(server: ModelServer, env: NodeJS.ProcessEnv): string | undefined {
  return server.keyVariables.find((name) => env[name]?.trim());
}

/** `TENON_API_KEY` overrides a saved key, which overrides the variables that other programs use too. */
export async function apiKeyOf(server: ModelServer, config: HomeAndEnv): Promise<string | undefined> {
  const variable = keyVariableOf(server, config.env);
  const given = variable && config.env[variable];
  const found =
    server.key || (variable === 'TENON_API_KEY' ? given : ((await savedKey(server.baseUrl, config)) ?? given));
  return found ? cleanKey(found) : undefined;
}

export interface Credential {
  key?: string;
  /** The key is the token of an account. */
  signedIn?: boolean;
}

/** The token of the account that the user signed in to. Only a key given for this run overrides it. */
export async function signInFor(server: ModelServer, config: HomeAndEnv): Promise<Credential | undefined> {
  const overruled = server.key || keyVariableOf(server, config.env) === 'TENON_API_KEY';
  const key = !overruled && server.vendor?.account && (await accessToken(server, config));
  return key ? { key, signedIn: true } : undefined;
}

export function cleanKey(typed: string): string {
  const key = typed.trim();
  if (/[^ -~]/.test(key))
    throw new UsageError('The key has a line break or a character that no key has. Copy it again.');
  return key;
}

const keyHeaders: Partial<Record<WireFormat, string>> = {
  anthropic: 'x-api-key',
  gemini: 'x-goog-api-key',
  vertex: 'x-goog-api-key',
};

export function headersFor(server: ModelServer, key: string | undefined): Record<string, string> {
  const anthropic = server.api === 'anthropic';
  const keyHeader = keyHeaders[server.api] ?? (isAzure(new URL(server.baseUrl)) ? 'api-key' : undefined);
  return {
    ...(anthropic && { 'anthropic-version': '2023-06-01' }),
    ...(key && (keyHeader ? { [keyHeader]: key } : { authorization: `Bearer ${key}` })),
    ...server.headers,
  };
}
