import type { CompletionUsage } from 'openai/resources/completions';
import { parseJson } from '../../../shared/json.ts';
import { noUsage, type ToolCall, type Usage } from '../../../shared/messages.ts';
import { StreamError, whyDeclined } from '../failure.ts';
import type { StreamListener } from '../model.ts';
import { ReplyText } from './reply-text.ts';
import type { WireReply } from './wire.ts';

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
  private readonly replyText: ReplyText;
  private readonly calls: OpenCall[] = [];
  private readonly replay: ChatReplay = {};
  private usage = noUsage;
  private cacheWritten?: number;
  private reason?: string;
  private refused = false;

  constructor(listener: StreamListener) {
    this.replyText = new ReplyText(listener);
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
      this.replyText.think(delta[field]);
    }
    for (const detail of delta.reasoning_details ?? []) {
      this.replay.details ??= [];
      addDetail(this.replay.details, detail);
      if (!this.replay.field) this.replyText.think(detail.text ?? detail.summary);
    }
    for (const { text, thinking } of Array.isArray(delta.content) ? delta.content : [{ text: delta.content ?? '' }]) {
      this.replyText.think(Array.isArray(thinking) ? thinking.map((part) => part.text ?? '').join('') : thinking);
      this.replyText.say(text);
    }
    this.replyText.say(delta.refusal);
    this.refused ||= Boolean(delta.refusal);
    for (const fragment of delta.tool_calls ?? []) addFragment(this.calls, fragment);
    if (delta.extra_content) addFragment(this.calls, { extra_content: delta.extra_content });
  }

  /** Nothing, if the stream ended before the reply did. `sawDone` is whether it ended with `[DONE]`. */
  finish(sawDone: boolean): WireReply<ChatReplay> | undefined {
    const calls = finishCalls(this.calls);
    const said = this.replyText.finish();
    if (!this.reason && !(sawDone && (said.text || calls.length > 0))) return undefined;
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

interface CallFragment {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown } | null;
  extra_content?: unknown;
}

interface OpenCall extends ToolCall {
  index?: number;
  /** Gemini's thought signature. */
  extra?: unknown;
}

/** The call that a fragment continues, if any. Neither `index` nor `id` can be relied on alone. */
function continued(calls: OpenCall[], { index, id, function: part }: CallFragment): OpenCall | undefined {
  const placed = calls.filter((call) => typeof index !== 'number' || call.index === index);
  const latest = placed.at(-1);
  if (!latest) return part?.name || part?.arguments ? undefined : calls.find((call) => call.id === id);
  const call = id ? placed.findLast((each) => each.id === id) : latest;
  // Under a new id, only a fragment that could not open a call goes on with the last.
  if (!call)
    return part?.name
      ? latest.id || latest.name
        ? undefined
        : latest
      : part?.arguments && latest.name && !isWhole(latest)
        ? latest
        : undefined;
  // Whole calls can share an index and an id, or have neither.
  const repeatsItself = id && part?.name === call.name && !part.arguments;
  return part?.name && !repeatsItself && isWhole(call) ? undefined : call;
}

function isWhole(call: OpenCall): boolean {
  return call.arguments.trimEnd().endsWith('}') && parseJson(call.arguments) !== undefined;
}

function addFragment(calls: OpenCall[], fragment: CallFragment): void {
  let call = continued(calls, fragment);
  if (!call) {
    call = { index: fragment.index ?? undefined, id: '', name: '', arguments: '' };
    calls.push(call);
  }
  const { name, arguments: more } = fragment.function ?? {};
  call.id ||= fragment.id ?? '';
  // A name comes in pieces from some servers, and again with every fragment from others.
  if (name && name !== call.name) call.name += name;
  if (more) call.arguments += typeof more === 'string' ? more : JSON.stringify(more);
  call.extra ??= fragment.extra_content ?? undefined;
}

/** Drops the fragments that never became a call; a signature that came alone goes to the call before it. */
function finishCalls(calls: OpenCall[]): OpenCall[] {
  const real = calls.filter((call) => call.name || call.arguments);
  for (const [index, stray] of calls.entries()) {
    if (real.includes(stray)) continue;
    const owner = calls.slice(0, index).findLast((call) => real.includes(call)) ?? real[0];
    if (owner) owner.extra ??= stray.extra;
  }
  return real;
}
