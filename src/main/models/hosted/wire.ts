import type * as pi from '@earendil-works/pi-ai';
import type { WireFormat } from '../../../shared/settings/models.ts';
import { Failure, failureFrom } from '../failure.ts';
import type { ModelRequest } from '../model.ts';
import { endpoint, type ModelServer, serverLabel } from '../server.ts';
import type { Exchange, Wire, WireOptions } from '../wire/wire.ts';
import { loadProvider } from './catalogue.ts';
import { contextEncoder } from './messages.ts';
import { HostedReply } from './reply.ts';
import { HostedRequest } from './request.ts';

type Model = pi.Model<pi.Api>;

/** Each format's name in the library, the vendor that defines it, and its path where that is always the same. */
const formats: Record<WireFormat, { api: pi.Api; catalogue: string; path?: string }> = {
  chat: { api: 'openai-completions', catalogue: 'openrouter' },
  responses: { api: 'openai-responses', catalogue: 'openai', path: 'responses' },
  anthropic: { api: 'anthropic-messages', catalogue: 'anthropic', path: 'messages' },
  gemini: { api: 'google-generative-ai', catalogue: 'google' },
  vertex: { api: 'google-vertex', catalogue: 'google-vertex' },
  bedrock: { api: 'bedrock-converse-stream', catalogue: 'amazon-bedrock' },
};

const usualOutput = 32_000;
const thinkingBudgets = { low: 2048, medium: 8192, high: 24_000 };
const unsigned = 'skip_thought_signature_validator';

/** A model that is not in the catalogue, or not at its vendor. It gets no feature that a gateway might refuse. */
function unlistedModel(
  server: ModelServer,
  api: pi.Api,
  provider: pi.Provider,
  { id, quirks, effort }: WireOptions,
): Model {
  const namesake = provider.getModels().find((model) => model.id === id);
  const compats: Record<string, Model['compat']> = {
    'anthropic-messages': {
      forceAdaptiveThinking: !quirks.thinkingBudget,
      supportsEagerToolInputStreaming: server.native,
      // Other models behind this format do not sign their thinking, and still want it back.
      allowEmptySignature: !server.native,
    },
    // Only a server that is told `strict: false` lets a tool have optional arguments.
    'openai-responses': { supportsStrictMode: true },
  };
  const ownAddress = server.native && (api === 'google-vertex' || api === 'bedrock-converse-stream');
  return {
    id,
    name: id,
    api,
    provider: server.native ? provider.id : 'custom',
    baseUrl: (ownAddress && provider.getModels()[0]?.baseUrl) || endpoint(server, '').href.replace(/\/(\?.*)?$/, ''),
    reasoning: namesake?.reasoning ?? (effort !== undefined || /^(o\d|gpt-[5-9]|gemini-[3-9])|codex/.test(id)),
    thinkingLevelMap: namesake?.thinkingLevelMap,
    input: ['text', 'image'],
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: 0,
    maxTokens: Math.min(usualOutput, namesake?.maxTokens ?? usualOutput),
    compat: compats[api],
  };
}

function adjusted(model: Model, { quirks, effort, maxOutputTokens }: WireOptions): Model {
  return {
    ...model,
    maxTokens: Math.min(maxOutputTokens ?? model.maxTokens, quirks.outputLimit ?? Number.POSITIVE_INFINITY),
    // The library switches thinking off when it is given no effort, unless the model is said to need it.
    ...((!effort || quirks.noEffort) && { thinkingLevelMap: { ...model.thinkingLevelMap, off: null } }),
    // The conversation is not stored at Anthropic, and a refusal is not handed to a model that the user did not choose.
    ...(model.api === 'anthropic-messages' && {
      compat: { ...model.compat, supportsMessageThreads: false, allowedFallbackModels: undefined },
    }),
  };
}

const capFields = ['max_tokens', 'max_completion_tokens', 'max_output_tokens', 'maxTokens'];

interface Payload {
  [field: string]: unknown;
  messages?: unknown;
  input?: unknown;
  reasoning?: object;
  contents?: { role?: string; parts?: { functionCall?: unknown; thoughtSignature?: string }[] }[];
}

/** What the library has no option for. The conversation goes last, so that each request extends the one before. */
function finished(payload: Payload, model: Model, { quirks, effort, maxOutputTokens }: WireOptions): object {
  for (const { parts = [] } of (quirks.signatures && payload.contents) || []) {
    const first = parts.find((part) => part.functionCall);
    if (first) first.thoughtSignature ??= unsigned;
  }
  const { messages, input, ...head } = payload;
  // The library asks for the longest reply that a model can give, which some vendors count against credit and rate limits.
  if (!maxOutputTokens && model.api !== 'anthropic-messages') for (const name of capFields) delete head[name];
  if (!effort || quirks.noEffort) delete head.reasoning;
  if (!input) return { ...head, messages };
  const summarises = model.reasoning && model.provider !== 'xai' && !quirks.noSummary && !quirks.noEffort;
  return {
    ...head,
    // Nothing is kept on the server, so reasoning has to come back encrypted, whether or not an effort is set.
    include: model.reasoning && quirks.reasoning !== 'never' ? ['reasoning.encrypted_content'] : undefined,
    reasoning:
      head.reasoning || summarises ? { ...head.reasoning, summary: summarises ? 'auto' : undefined } : undefined,
    input,
  };
}

/** Why a request failed that got no reply. Nothing, if its stream only broke off. */
function failureOf(
  { errorMessage = '', diagnostics }: pi.AssistantMessage,
  connection: HostedRequest,
  exchange: Exchange,
) {
  const { server } = exchange;
  const found = connection.streamFailure() ?? connection.error;
  if (found) return found;
  const aws = diagnostics?.find(({ type }) => type === 'bedrock_response_failure')?.details;
  if (Number(aws?.status) >= 300 || aws?.errorCode) {
    const byName = /Throttling/i.test(errorMessage) ? 429 : /Validation/i.test(errorMessage) ? 400 : 500;
    const status = Number(aws?.status) >= 300 ? Number(aws?.status) : byName;
    return failureFrom({ status, headers: {}, text: errorMessage }, server, exchange);
  }
  if (connection.started) return undefined;
  const code = /\bE(CONN[A-Z]+|NOTFOUND|[A-Z]+UNREACH|AI_AGAIN|TIMEDOUT|PIPE)\b|socket hang up/.exec(errorMessage)?.[0];
  if (code) return Object.assign(new Error(errorMessage), { code });
  return new Failure('unconfigured', `No request could be made to ${serverLabel(server)}: ${errorMessage}`);
}

/** A model that pi-ai calls: `listed` in the way that its vendor's catalogue says, any other in `format`. */
export async function hostedWire(
  server: ModelServer,
  format: WireFormat,
  listed: Model | undefined,
  options: WireOptions,
): Promise<Wire> {
  const { api, catalogue, path } = formats[format];
  const provider = await loadProvider(listed?.provider ?? catalogue);
  const model = adjusted(listed ?? unlistedModel(server, api, provider, options), options);
  const contextOf = contextEncoder(model, options);
  const effort = options.quirks.noEffort ? undefined : options.effort;

  function start(request: ModelRequest, more: pi.StreamOptions): pi.AssistantMessageEventStream {
    const common = {
      maxTokens: options.maxOutputTokens && model.maxTokens,
      maxRetries: 0,
      // Retries and the limit on silence are the caller's.
      timeoutMs: 86_400_000,
      cacheRetention: 'short' as const,
      sessionId: server.native ? request.session : undefined,
      identity: { userAgent: { custom: 'tenon' } },
      onPayload: (payload: unknown) => finished(payload as Payload, model, options),
      ...more,
    };
    const context = contextOf(request);
    if (effort)
      return provider.streamSimple(model, context, {
        ...common,
        reasoning: effort === 'none' ? undefined : effort,
        thinkingBudgets,
      });
    // Gemini shows its thoughts only when it is asked to.
    return provider.stream(model, context, {
      ...common,
      ...(!options.quirks.noEffort && { thinking: { enabled: true } }),
    });
  }

  return {
    path: model.api,
    async encode(request) {
      let body = '';
      const onPayload = (payload: unknown) => {
        body = JSON.stringify(finished(payload as Payload, model, options));
        throw new Error('Not to be sent');
      };
      await start(request, { apiKey: 'none', env: { AZURE_OPENAI_BASE_URL: server.baseUrl }, onPayload }).result();
      return body;
    },
    async send(request, exchange) {
      const connection = new HostedRequest(exchange, listed ? undefined : path);
      const reply = new HostedReply(exchange.listener);
      const onProviderStreamEvent = (event: unknown) => {
        exchange.heard();
        reply.addVendorEvent(event);
      };
      try {
        const events = start(request, { ...connection.options(), signal: exchange.signal, onProviderStreamEvent });
        for await (const event of events) reply.add(event);
        exchange.signal.throwIfAborted();
        const message = await events.result();
        const answer = reply.finish(message);
        const failure = answer ? undefined : failureOf(message, connection, exchange);
        if (failure) throw failure;
        return answer;
      } finally {
        connection.close();
      }
    },
  };
}
