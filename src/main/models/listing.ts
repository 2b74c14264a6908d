import { z } from 'zod';
import { parseJson } from '../../shared/json.ts';
import type { ListedModel } from '../../shared/protocol/models.ts';
import type { HomeAndEnv } from '../config/config.ts';
import { isLoopback } from '../network/proxy.ts';
import { disconnected, Failure, failureFrom } from './failure.ts';
import { readText, send } from './http.ts';
import type { ModelProfile } from './model.ts';
import { apiKeyOf, endpoint, headersFor, type ModelServer, serverLabel, signInFor } from './server.ts';
import { signInPlace } from './tokens.ts';

export interface QueryOptions {
  seconds: number;
  background?: boolean;
}

async function get(
  url: URL,
  server: ModelServer,
  config: HomeAndEnv,
  { seconds, background }: QueryOptions,
): Promise<unknown> {
  const credential = (await signInFor(server, config)) ?? { key: await apiKeyOf(server, config) };
  const signal = AbortSignal.timeout(seconds * 1000);
  try {
    const response = await send(url, {
      headers: headersFor(server, credential.key),
      env: config.env,
      signal,
      background,
    });
    const text = await readText(response);
    if (response.status >= 300) throw failureFrom({ ...response, text }, server, credential);
    return parseJson(text);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw signal.aborted
      ? new Failure('unreachable', `${serverLabel(server)} did not answer in ${seconds} seconds.`)
      : disconnected(error, server);
  }
}

const size = z.number().int().positive().optional().catch(undefined);
const entries = z.array(
  z.object({
    id: z.string(),
    max_model_len: size,
    context_length: size,
    context_window: size,
    max_context_length: size,
    max_input_tokens: size,
  }),
);
const geminiList = z
  .object({ models: z.array(z.object({ name: z.string(), inputTokenLimit: size })) })
  .transform(
    ({ models }): z.output<typeof entries> =>
      models.map((each) => ({ id: each.name, context_window: each.inputTokenLimit })),
  );
const modelList = z.union([
  z.object({ data: entries.nullable() }).transform((list) => list.data ?? []),
  entries,
  geminiList,
]);
const cannotChat = /embed|rerank|whisper|(^|-)tts|dall-e|gpt-image|imagen|moderation|transcribe|realtime|^sora|^veo-/i;

async function askForModels(server: ModelServer, config: HomeAndEnv, query: QueryOptions): Promise<ListedModel[]> {
  const url = endpoint(server, 'models');
  if (server.api === 'anthropic') url.searchParams.set('limit', '1000');
  if (server.api === 'gemini') url.searchParams.set('pageSize', '1000');
  const { data } = modelList.safeParse(await get(url, server, config, query));
  if (!data)
    throw new Failure('rejected', `${server.baseUrl} does not list models as a model server does. Check the address.`);
  return data
    .filter(({ id }) => !cannotChat.test(id))
    .map((model) => ({
      id: server.vendor?.name === 'gemini' || server.api === 'gemini' ? model.id.replace(/^models\//, '') : model.id,
      contextWindow:
        model.max_model_len ??
        model.context_length ??
        model.context_window ??
        model.max_context_length ??
        model.max_input_tokens,
    }));
}

/** False where there is no list of the models that can be called: at the three clouds, and with a ChatGPT plan. */
export function listsItsModels(server: ModelServer, config: HomeAndEnv): boolean {
  if (server.api === 'bedrock' || server.api === 'vertex') return false;
  return (
    !(server.catalogue === 'azure' && server.native) &&
    !(server.catalogue === 'openai' && !server.key && signInPlace(server, config))
  );
}

/** A server's models, with what its vendor's catalogue knows of each. */
export async function listModels(
  server: ModelServer,
  config: HomeAndEnv,
  query: QueryOptions = { seconds: 10 },
): Promise<ListedModel[]> {
  const listed = listsItsModels(server, config) ? await askForModels(server, config, query) : undefined;
  if (!server.catalogue) return listed ?? [];
  const known = await (await import('./hosted/catalogue.ts')).describeModels(server.catalogue);
  return (listed ?? known).map(({ id, contextWindow }) => {
    const facts = known.find((model) => model.id === id);
    return { ...facts, id, contextWindow: contextWindow ?? facts?.contextWindow };
  });
}

/** None for a server that answers, but has no such list. */
export async function listedIds(server: ModelServer, config: HomeAndEnv): Promise<string[]> {
  try {
    return (await listModels(server, config)).map(({ id }) => id);
  } catch (error) {
    if (error instanceof Failure && error.kind === 'rejected') return [];
    throw error;
  }
}

const ollama = z.object({ models: z.array(z.object({ name: z.string(), context_length: size })) });
const llamaCpp = z.object({
  n_ctx: size,
  default_generation_settings: z.object({ n_ctx: size }).optional(),
  chat_template_caps: z.object({ supports_tools: z.boolean().optional() }).optional(),
});
const instance = z.object({ id: z.string().optional(), config: z.object({ context_length: size }) });
const lmStudio = z.object({
  models: z.array(z.object({ key: z.string().optional(), loaded_instances: z.array(instance) })),
});

/** The programs that people run themselves, each with its own page about what it has loaded. */
const programs: { name: string; path: string; read(page: unknown, id: string): Identity | undefined }[] = [
  {
    name: 'ollama',
    path: 'api/ps',
    read(page, id) {
      const loaded = ollama.safeParse(page).data?.models;
      return loaded && { window: loaded.find(({ name }) => name === id || name === `${id}:latest`)?.context_length };
    },
  },
  {
    name: 'llamacpp',
    path: 'props',
    read(page) {
      const props = llamaCpp.safeParse(page).data;
      const window = props?.default_generation_settings?.n_ctx ?? props?.n_ctx;
      return window ? { window, dropsTools: props?.chat_template_caps?.supports_tools === false } : undefined;
    },
  },
  {
    name: 'lmstudio',
    path: 'api/v1/models',
    read(page, id) {
      const loaded = lmStudio
        .safeParse(page)
        .data?.models.flatMap(({ key, loaded_instances }) => loaded_instances.map((each) => ({ key, ...each })));
      return loaded && { window: loaded.find((each) => each.id === id || each.key === id)?.config.context_length };
    },
  },
];

export interface Identity {
  /** The name of its preset. */
  program?: string;
  /** The context size that the model is loaded with. */
  window?: number;
  /** It leaves a request's tools out of the prompt, with no error. */
  dropsTools?: boolean;
}

export async function identify(
  server: ModelServer,
  id: string,
  config: HomeAndEnv,
  query: QueryOptions,
): Promise<Identity> {
  const root = server.baseUrl.replace(/(\/v1)?(\?.*)?$/, '/');
  const likely = (name: string) => Number(name === server.vendor?.name);
  for (const { name, path, read } of programs.toSorted((a, b) => likely(b.name) - likely(a.name))) {
    const found = read(await get(new URL(path, root), server, config, query).catch(() => undefined), id);
    if (found) return { program: name, ...found };
  }
  return {};
}

/** Below this many parameters, a model calls tools only with help. */
const smallModel = 4e9;

/** By a size in its name, such as `qwen3:1.7b` or `SmolLM2-135M`. */
export function isSmallByName(name: string): boolean {
  const [, amount, unit] = /(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])/i.exec(name) ?? [];
  return Number(amount) * (unit?.toLowerCase() === 'b' ? 1e9 : 1e6) < smallModel;
}

const ownedModels = z.object({
  data: z.array(
    z.object({ id: z.string(), owned_by: z.string().optional(), meta: z.object({ n_params: size }).nullish() }),
  ),
});
/** What llama.cpp, Ollama, LM Studio and vLLM put in `owned_by`. */
const localOwners = ['llamacpp', 'library', 'organization_owner', 'vllm'];

function profileFrom(page: unknown, server: ModelServer, id: string): ModelProfile {
  const models = ownedModels.safeParse(page).data?.data ?? [];
  // llama.cpp answers with its one model, whatever name is asked for.
  const listed = models.length === 1 ? models[0] : models.find((model) => model.id === id);
  const local =
    localOwners.includes(listed?.owned_by ?? '') || programs.some(({ name }) => name === server.vendor?.name);
  const parameters = listed?.meta?.n_params;
  return { local, small: local && (parameters ? parameters < smallModel : isSmallByName(id)) };
}

/** A server can be restarted with another model at any time. */
const profileMs = 60_000;

/** Follows what kind of model a server has. It asks only a server on this computer, whose answer comes at once. */
export function profiler(server: ModelServer, id: string, config: HomeAndEnv): () => Promise<ModelProfile> {
  if (server.api !== 'chat' || server.catalogue) return async () => ({ local: false, small: false });
  let page: unknown;
  let asked: { at: number; done: Promise<void> } | undefined;
  async function ask() {
    try {
      page = await get(endpoint(server, 'models'), server, config, { seconds: 1 });
    } catch (error) {
      // It has not been started yet, or is still loading its model.
      if (error instanceof Failure && error.details.retry) asked = undefined;
    }
  }
  return async () => {
    const isDue = !asked || Date.now() - asked.at > profileMs;
    if (isDue && isLoopback(new URL(server.baseUrl))) asked = { at: Date.now(), done: ask() };
    await asked?.done;
    return profileFrom(page, server, id);
  };
}
