import type { CompletionUsage } from 'openai/resources/completions';
import { noUsage, type Usage } from '../../../shared/messages.ts';
import { StreamError, whyDeclined } from '../failure.ts';
import type { StreamListener } from '../model.ts';
import { addFragment, type CallFragment, finishCalls, type OpenCall } from './chat-calls.ts';
import { Speech } from './speech.ts';
import type { Answer } from './wire.ts';

export interface ChatReplay {
  /** The field that the reasoning came in. */
  field?: 'reasoning_content' | 'reasoning';
  /** OpenRouter's `reasoning_details`. */
  details?: Detail[];
  /** Each call's `extra_content`. */
  extras?: unknown[];
}

interface Detail {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
}

interface Part {
  text?: string;
  thinking?: Part[] | string;
}

interface Delta {
  content?: string | Part[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: CallFragment[] | null;
  extra_content?: unknown;
}

type WireUsage = Partial<CompletionUsage> & {
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  cache_creation_input_tokens?: number;
  prompt_tokens_details?: { cache_write_tokens?: number };
  cost?: number;
};

/** OpenAI's chunk, with what other servers add to it and leave out of it. */
interface Chunk {
  choices?: {
    delta?: Delta;
    message?: Delta;
    finish_reason?: string | null;
    native_finish_reason?: string;
    usage?: WireUsage;
    error?: unknown;
  }[];
  usage?: WireUsage | null;
  error?: unknown;
}

function usageOf(usage: WireUsage): Usage {
  const input = usage.prompt_tokens ?? 0;
  return {
    input,
    // xAI and Gemini count reasoning only in the total.
    output: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - input),
    cached: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? 0,
    ...(typeof usage.cost === 'number' && { cost: usage.cost }),
  };
}

/** A block's text is streamed in pieces and its signature last; it has to go back whole. */
function addDetail(details: Detail[], more: Detail): void {
  const last = details.at(-1);
  const field = more.type === 'reasoning.text' ? 'text' : more.type === 'reasoning.summary' ? 'summary' : undefined;
  if (!field || !last || last.type !== more.type || last.index !== more.index) {
    details.push({ ...more });
    return;
  }
  const text = (last[field] ?? '') + (more[field] ?? '');
  Object.assign(last, Object.fromEntries(Object.entries(more).filter(([, value]) => value)), { [field]: text });
}

export class ChatAssembly {
  private readonly speech: Speech;
  private readonly calls: OpenCall[] = [];
  private readonly replay: ChatReplay = {};
  private usage = noUsage;
  private cacheWritten?: number;
  private reason?: string;
  private refused = false;

  constructor(listener: StreamListener) {
    this.speech = new Speech(listener);
  }

  /** Throws a `StreamError` on a chunk that is an error. */
  add(chunk: Chunk): void {
    const choice = chunk.choices?.[0];
    if (chunk.error || choice?.error) throw new StreamError(chunk.error ?? choice?.error);
    if (choice?.finish_reason === 'error' && !whyDeclined(choice.native_finish_reason))
      throw new StreamError('The model stopped with an error');
    const usage = chunk.usage ?? choice?.usage;
    if (usage) {
      this.usage = usageOf(usage);
      this.cacheWritten = usage.prompt_tokens_details?.cache_write_tokens ?? usage.cache_creation_input_tokens;
    }
    // OpenRouter passes on the vendor's own reason beside its own.
    const native = choice?.native_finish_reason;
    this.reason = (whyDeclined(native) && native) || choice?.finish_reason || this.reason;
    // `message` is from a server that answers whole although it was asked to stream.
    this.addDelta(choice?.delta ?? choice?.message ?? {});
  }

  private addDelta(delta: Delta): void {
    const field = delta.reasoning_content ? 'reasoning_content' : delta.reasoning ? 'reasoning' : undefined;
    if (field) {
      this.replay.field ??= field;
      this.speech.think(delta[field]);
    }
    for (const detail of delta.reasoning_details ?? []) {
      this.replay.details ??= [];
      addDetail(this.replay.details, detail);
      if (!this.replay.field) this.speech.think(detail.text ?? detail.summary);
    }
    for (const { text, thinking } of Array.isArray(delta.content) ? delta.content : [{ text: delta.content ?? '' }]) {
      this.speech.think(Array.isArray(thinking) ? thinking.map((part) => part.text ?? '').join('') : thinking);
      this.speech.say(text);
    }
    this.speech.say(delta.refusal);
    this.refused ||= Boolean(delta.refusal);
    for (const fragment of delta.tool_calls ?? []) addFragment(this.calls, fragment);
    if (delta.extra_content) addFragment(this.calls, { extra_content: delta.extra_content });
  }

  /** Nothing, if the stream ended before the reply did. `sealed` is whether it ended with `[DONE]`. */
  finish(sealed: boolean): Answer<ChatReplay> | undefined {
    const calls = finishCalls(this.calls);
    const said = this.speech.finish();
    if (!this.reason && !(sealed && (said.text || calls.length > 0))) return undefined;
    const extras = calls.map((call) => call.extra);
    return {
      ...said,
      calls: calls.map((call) => ({ id: call.id, name: call.name, arguments: call.arguments })),
      finish: this.reason === 'length' || this.reason === 'model_length' ? 'length' : 'stop',
      usage: this.usage,
      cacheWritten: this.cacheWritten,
      declined: whyDeclined(this.refused && calls.length > 0 ? 'refusal' : this.reason),
      replay: { ...this.replay, ...(extras.some(Boolean) && { extras }) },
    };
  }
}
