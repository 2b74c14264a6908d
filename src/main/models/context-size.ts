import type { HomeAndEnv } from '../config/config.ts';
import { type Identity, identify, listModels } from './listing.ts';
import type { ModelRequest } from './model.ts';
import type { ModelServer } from './server.ts';
import type { ServerCache } from './server-cache.ts';

const minute = 60_000;
const day = 24 * 60 * minute;

const remedies: Record<string, string> = {
  ollama: "Restart Ollama with OLLAMA_CONTEXT_LENGTH=32768 or more, or set num_ctx in the model's Modelfile.",
  llamacpp: 'Restart llama-server with --ctx-size 32768 or more.',
  lmstudio: 'Load the model in LM Studio with a Context Length of 32768 or more.',
};
const anyRemedy =
  'Raise its context size: OLLAMA_CONTEXT_LENGTH or num_ctx (Ollama), --ctx-size (llama.cpp), Context Length (LM Studio) or --max-model-len (vLLM).';

/** The user is told of each cause once. */
export interface Warning {
  cause: string;
  text: string;
}

/** About four characters make a token. Images and reasoning, which servers count in different ways, are left out. */
function estimateTokens({ system, messages, tools }: ModelRequest): number {
  let characters = system.length + JSON.stringify(tools).length;
  for (const message of messages) {
    characters += message.text.length;
    if (message.role === 'assistant') for (const call of message.calls) characters += call.arguments.length;
  }
  return Math.round(characters / 4);
}

/** A server that cuts a prompt to fit reports just about its window, which is nearly always a power of two. */
function windowNear(tokens: number): number | undefined {
  const power = 2 ** Math.ceil(Math.log2(tokens));
  return power >= 2048 && power - tokens <= 8 ? power : undefined;
}

/** Finds out how many tokens one model's server really takes, without ever holding up a request. */
export class ContextSize {
  private program?: string;
  private refreshing?: Promise<void>;
  private askedThoroughly = false;
  private dropsTools?: boolean;
  /** Inferred from an overflow or a cut prompt. It is not saved, as nothing would show that it has grown since. */
  inferred?: number;

  constructor(
    private readonly server: ModelServer,
    private readonly id: string,
    private readonly config: HomeAndEnv,
    private readonly cache: ServerCache,
  ) {
    this.program = server.vendor?.name;
  }

  get tokens(): number | undefined {
    return this.inferred ?? this.cache.learned.window;
  }

  private get hosted(): boolean {
    const { vendor, api } = this.server;
    return vendor?.keyVariables !== undefined || ['gemini', 'vertex', 'bedrock'].includes(api);
  }

  /** Asks in the background. Call it after a reply, because Ollama and LM Studio only report on a loaded model. */
  refresh(): void {
    // A program that the user runs can be restarted with another size at any time.
    const cacheMs = this.cache.learned.window && !this.hosted ? minute : day;
    if (Date.now() - (this.cache.learned.askedAt ?? 0) < cacheMs) return;
    this.refreshing ??= this.ask(false).finally(() => {
      this.refreshing = undefined;
    });
  }

  private async ask(thorough: boolean): Promise<void> {
    const query = { seconds: 3, background: !thorough };
    const listed = await listModels(this.server, this.config, query).catch(() => undefined);
    let found: Identity = { window: listed?.find(({ id }) => id === this.id)?.contextWindow };
    // A server that lists no models is none of the programs that have pages of their own.
    if (!found.window && !this.hosted && (listed || thorough))
      found = await identify(this.server, this.id, this.config, query);
    this.program = found.program ?? this.program;
    this.dropsTools = found.dropsTools;
    if (found.window && found.window !== this.cache.learned.window) this.inferred = undefined;
    this.cache.learn({ askedAt: Date.now(), window: found.window });
  }

  private async makeSure(): Promise<void> {
    if (!this.askedThoroughly) await this.ask(true);
    this.askedThoroughly = true;
  }

  /** LM Studio ends a stream with no error when the window is full. */
  async isFull(request: ModelRequest): Promise<boolean> {
    if (this.hosted) return false;
    await this.makeSure();
    return this.tokens !== undefined && estimateTokens(request) > this.tokens * 0.85;
  }

  /** Why the server counted far fewer tokens than it was sent, if the user can fix that. */
  async checkTruncation(request: ModelRequest, counted: number): Promise<Warning | undefined> {
    if (this.hosted || counted === 0) return undefined;
    const sent = estimateTokens(request);
    if (sent < 256 || (counted > sent * 0.7 && !windowNear(counted))) return undefined;
    await this.makeSure();
    if (this.dropsTools && request.tools.length > 0) {
      const text = `The chat template of ${this.id} has no place for tools, so the model cannot read or change anything. Choose a model that can call tools, or give llama-server a --chat-template-file.`;
      return { cause: 'no tools', text };
    }
    const window = this.tokens ?? (counted > sent * 0.7 ? undefined : windowNear(counted));
    if (!window || sent <= window || counted > window) return undefined;
    this.inferred = window;
    const [about, kept, size] = [sent, counted, window].map((tokens) => tokens.toLocaleString('en-US'));
    const cut = `The server cut the prompt from about ${about} tokens to ${kept}, because ${this.id} runs with a context of ${size}. The model may forget the task or stop using tools.`;
    return { cause: `window of ${window}`, text: `${cut} ${remedies[this.program ?? ''] ?? anyRemedy}` };
  }
}
