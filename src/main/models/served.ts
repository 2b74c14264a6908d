import type { Reply, Usage } from '../../shared/messages.ts';
import type { Settings } from '../../shared/settings/index.ts';
import type { Price } from '../../shared/settings/models.ts';
import type { HomeAndEnv } from '../config/config.ts';
import { isLoopback } from '../network/proxy.ts';
import { ContextSize, type Warning } from './context-size.ts';
import { disconnected, Failure } from './failure.ts';
import type { Published } from './hosted/catalogue.ts';
import { profiler } from './listing.ts';
import type { Model, ModelProfile, ModelRequest, StreamListener } from './model.ts';
import { acceptableTools, describeLosses, harmless, knownQuirks, type Quirks, workaroundsFor } from './quirks.ts';
import { apiKeyOf, type Credential, type ModelServer, serverLabel, signInFor } from './server.ts';
import { ServerCache } from './server-cache.ts';
import { chatWire } from './wire/chat.ts';
import { normaliseCalls } from './wire/names.ts';
import { withoutText, withRequiredCall } from './wire/required-call.ts';
import type { StoredReplay, Wire, WireReply } from './wire/wire.ts';
import { withWrittenCalls } from './wire/written-calls.ts';

const assumedWindow = 128_000;
const maxWorkarounds = 4;

/** A wire format, and the quirks that it was set up for. */
interface Dialect {
  quirks: Quirks;
  wire: Wire;
}

function fitted(request: ModelRequest, { quirks }: Dialect): ModelRequest {
  return { ...request, tools: acceptableTools(request.tools, quirks) };
}

/** What the server's quirks keep from the model. */
function leftOut(id: string, { tools, messages }: ModelRequest, quirks: Quirks): Warning[] {
  const { noImages, mostTools = tools.length } = quirks;
  const warnings: Warning[] = [];
  if (noImages && messages.some((message) => message.role !== 'assistant' && message.images?.length))
    warnings.push({ cause: 'images', text: `${id} cannot see images, so they are left out.` });
  if (tools.length > mostTools) {
    const text = `${id} takes ${mostTools} tools at most, so the last ${tools.length - mostTools} are left out. Switch off the MCP servers that you do not need.`;
    warnings.push({ cause: 'too many tools', text });
  }
  return warnings;
}

/** A model behind an HTTP server. When the server objects to the form of a request, it is sent again in another. */
export class ServedModel implements Model {
  private readonly cache: ServerCache;
  private readonly size: ContextSize;
  private readonly warned = new Set<string>();
  /** By session, so that what one conversation made the server refuse weakens no other. */
  private readonly dialects = new Map<string, Dialect>();
  private key?: Credential;
  readonly profile: () => Promise<ModelProfile>;

  static async open(name: string, id: string, server: ModelServer, settings: Settings, config: HomeAndEnv) {
    const { catalogue } = server;
    const published = catalogue ? await (await import('./hosted/catalogue.ts')).published(catalogue, id) : undefined;
    return new ServedModel(name, id, server, settings, config, published);
  }

  private constructor(
    private readonly name: string,
    private readonly id: string,
    private readonly server: ModelServer,
    private readonly settings: Settings,
    private readonly config: HomeAndEnv,
    private readonly published?: Published,
  ) {
    this.cache = new ServerCache(config.home, `${server.baseUrl} ${server.api} ${id}`);
    this.size = new ContextSize(server, id, config, this.cache);
    this.profile = profiler(server, id, config);
  }

  get contextWindow(): number {
    return this.settings.contextWindow ?? this.size.tokens ?? this.published?.model.contextWindow ?? assumedWindow;
  }

  async complete(request: ModelRequest, listener: StreamListener = {}): Promise<Reply> {
    const { answer, dialect } = await this.negotiate(request, request.mustCall ? withoutText(listener) : listener);
    if (answer.declined) {
      listener.spent?.(answer.usage);
      const advice = 'The reply was discarded, and none of its tool calls ran. Try again in other words.';
      throw new Failure('declined', `${answer.declined} ${advice}`);
    }
    const { text, reasoning, calls, finish, usage, replay } = withWrittenCalls(
      request.mustCall ? withRequiredCall(answer) : answer,
      request.tools,
    );
    const truncation = await this.size.checkTruncation(request, usage.input);
    for (const warning of [...leftOut(this.id, request, dialect.quirks), truncation]) {
      if (!warning || this.warned.has(`${request.session} ${warning.cause}`)) continue;
      this.warned.add(`${request.session} ${warning.cause}`);
      listener.notice?.({ level: 'warning', text: warning.text });
    }
    if (!this.settings.contextWindow) this.size.refresh();
    const kept: StoredReplay = { path: dialect.wire.path, id: this.id, data: replay };
    return {
      text,
      reasoning,
      calls: normaliseCalls(calls, request),
      finish,
      usage,
      model: this.name,
      replay: replay && Object.keys(replay).length > 0 ? kept : undefined,
    };
  }

  /** The user's price comes first, then what the server charged, then the list price, which a plan does not pay. */
  private priced({ usage, cacheWritten }: WireReply, { signedIn }: Credential): Usage {
    if (usage.input + usage.output === 0) return usage;
    const { prices } = this.settings;
    const own = prices[this.name] ?? prices[this.id];
    const listed = signedIn && this.published?.hasPlan ? undefined : this.published?.cost(usage, cacheWritten);
    const cost = own ? costAt(own, usage, cacheWritten) : (usage.cost ?? listed);
    return cost === undefined ? usage : { ...usage, cost };
  }

  /** Chat Completions is ours, unless the vendor's catalogue says how to call this model. All else is the library's. */
  private async dialectFor(quirks: Quirks): Promise<Dialect> {
    const { server } = this;
    const { reasoningEffort: effort, maxOutputTokens } = this.settings;
    const options = { id: this.id, quirks, effort, maxOutputTokens };
    const listed = server.native ? this.published?.model : undefined;
    const format = server.api === 'chat' && quirks.responses ? 'responses' : server.api;
    if (format === 'chat' && !listed) return { quirks, wire: chatWire(options) };
    return { quirks, wire: await (await import('./hosted/wire.ts')).hostedWire(server, format, listed, options) };
  }

  private async dialectOf({ session }: ModelRequest): Promise<Dialect> {
    const dialect =
      this.dialects.get(session ?? '') ??
      (await this.dialectFor({
        ...knownQuirks(this.server, this.id),
        ...(this.published?.model.input.includes('image') === false && { noImages: true }),
        ...this.cache.learned.quirks,
      }));
    if (session) this.dialects.set(session, dialect);
    return dialect;
  }

  private async negotiate(request: ModelRequest, listener: StreamListener) {
    let dialect = await this.dialectOf(request);
    let learned: Quirks | undefined;
    const refused: string[] = [];
    for (;;) {
      try {
        const answer = await this.send(dialect.wire, fitted(request, dialect), listener);
        if (learned) this.adopt(dialect, learned, request, listener);
        return { answer, dialect };
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        if (error.kind === 'auth') this.key = undefined;
        this.size.inferred = error.details.window ?? this.size.inferred;
        const workarounds = refused.length < maxWorkarounds ? workaroundsFor(error.details.said ?? '') : [];
        if (workarounds.length > 0) refused.push(await dialect.wire.encode(fitted(request, dialect)));
        const next = await this.firstChange(workarounds, dialect, request, refused);
        if (!next) throw error;
        listener.discard?.();
        dialect = next.dialect;
        learned = { ...learned, ...next.workaround };
      }
    }
  }

  /** The first workaround that gives a request which the server has not refused yet. */
  private async firstChange(workarounds: Quirks[], { quirks }: Dialect, request: ModelRequest, refused: string[]) {
    for (const workaround of workarounds) {
      const dialect = await this.dialectFor({ ...quirks, ...workaround });
      if (!refused.includes(await dialect.wire.encode(fitted(request, dialect)))) return { workaround, dialect };
    }
    return undefined;
  }

  /** A workaround is kept only once it has worked. */
  private adopt(dialect: Dialect, learned: Quirks, { session }: ModelRequest, listener: StreamListener): void {
    if (session) this.dialects.set(session, dialect);
    this.cache.learn({ quirks: { ...this.cache.learned.quirks, ...harmless(learned) } });
    const losses = describeLosses(learned);
    if (losses.length === 0) return;
    const text = `${serverLabel(this.server)} refused a request to ${this.id}. For the rest of this session, ${losses.join(', and ')}.`;
    listener.notice?.({ level: 'warning', text });
  }

  /** A token is read for each request, because it expires, and another process may have signed in or out. */
  private async credential(): Promise<Credential> {
    const signIn = await signInFor(this.server, this.config);
    if (signIn) return signIn;
    this.key ??= { key: await apiKeyOf(this.server, this.config) };
    return this.key;
  }

  private async send(wire: Wire, request: ModelRequest, listener: StreamListener): Promise<WireReply> {
    const { server, config } = this;
    const credential = await this.credential();
    request.signal.throwIfAborted();
    // A model on this computer can take minutes to load and to read a long prompt.
    const timeoutSeconds = this.settings.modelTimeout ?? (isLoopback(new URL(server.baseUrl)) ? 600 : 300);
    listener.asking?.(`${this.id} at ${serverLabel(server)}`);
    const controller = new AbortController();
    const abort = () => controller.abort();
    const silence = setTimeout(abort, timeoutSeconds * 1000);
    request.signal.addEventListener('abort', abort);
    try {
      const heard = () => {
        silence.refresh();
        listener.heard?.();
      };
      const exchange = { ...credential, server, env: config.env, signal: controller.signal, heard, listener };
      const answer = await wire.send(request, exchange);
      if (answer) return { ...answer, usage: this.priced(answer, credential) };
    } catch (error) {
      request.signal.throwIfAborted();
      if (error instanceof Failure) throw error;
      if (!controller.signal.aborted) throw disconnected(error, server);
      const message = `${serverLabel(server)} sent nothing for ${timeoutSeconds} seconds. If it is only slow, raise modelTimeout.`;
      throw new Failure('unreachable', message, { retry: { reason: 'The server went silent', most: 2 } });
    } finally {
      clearTimeout(silence);
      request.signal.removeEventListener('abort', abort);
    }
    if (await this.size.isFull(request)) throw new Failure('overflow', 'The conversation is too long for the model.');
    throw disconnected('the stream ended early', server);
  }
}

/** What Anthropic and OpenAI charge for writing to the cache, relative to other input. */
const usualWriteRate = 1.25;

/** `written` is the part of the input that went into the cache. */
function costAt(price: Price, usage: Usage, written = 0): number {
  const { input, output, cached = input, cacheWrite = input * usualWriteRate } = price;
  const fresh = Math.max(0, usage.input - usage.cached - written);
  return (fresh * input + usage.cached * cached + written * cacheWrite + usage.output * output) / 1e6;
}
