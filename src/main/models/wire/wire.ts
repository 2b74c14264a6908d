import type { Reply } from '../../../shared/messages.ts';
import type { ReasoningEffort } from '../../../shared/settings/models.ts';
import type { Image, Message, ModelRequest, StreamListener } from '../model.ts';
import type { Quirks } from '../quirks.ts';
import type { Credential, ModelServer } from '../server.ts';

export interface WireOptions {
  id: string;
  quirks: Quirks;
  effort?: ReasoningEffort;
  maxOutputTokens?: number;
}

export type WireReply<Replay = unknown> = Omit<Reply, 'model' | 'replay'> & {
  replay?: Replay;
  /** The part of `usage.input` that was written to the cache, which has its own price. */
  cacheWritten?: number;
  /** Why the reply must not be used, such as a refusal. */
  declined?: string;
};

/** Where one request goes, and who waits for it. */
export interface Exchange extends Credential {
  server: ModelServer;
  env: NodeJS.ProcessEnv;
  /** Aborted by Stop, and when the server has been silent for too long. */
  signal: AbortSignal;
  /** To be called whenever the server sends something. */
  heard(): void;
  listener: StreamListener;
}

/** A wire format, as one model's server wants it. */
export interface Wire {
  /** What its replies' `replay` is stored under. */
  path: string;
  /** The request as it would be sent. Each extends the last byte for byte, as far as the format allows. */
  encode(request: ModelRequest): string | Promise<string>;
  /** Nothing, if the stream ended early without saying why. Rejects with a `Failure` or the connection's error. */
  send(request: ModelRequest, exchange: Exchange): Promise<WireReply | undefined>;
}

export type ModelMessage = Extract<Message, { role: 'assistant' }>;

/** What is stored with a reply. Signed and encrypted reasoning is only good for the model and format that made it. */
export interface StoredReplay {
  path: string;
  id: string;
  data: unknown;
}

export function ownReplay<Replay>(message: ModelMessage, path: string, { id }: WireOptions): Replay | undefined {
  const kept = message.replay as StoredReplay | undefined;
  return kept?.path === path && kept.id === id ? (kept.data as Replay) : undefined;
}

/** A message is encoded once, however many requests carry it. */
export function once<Encoded>(encode: (message: Message) => Encoded): (message: Message) => Encoded {
  const cache = new WeakMap<Message, Encoded>();
  return (message) => {
    const encoded = cache.get(message) ?? encode(message);
    cache.set(message, encoded);
    return encoded;
  };
}

/** Servers refuse half a surrogate pair, which cutting text can leave. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  return json.includes('\\ud')
    ? json.replace(/\\\\|\\ud[89a-f]../g, (found) => (found === '\\\\' ? found : '\ufffd'))
    : json;
}

/** `head` with one more field, last, whose items are JSON already. */
export function bodyWith(head: object, field: string, items: string[]): string {
  return `${toJson(head).slice(0, -1)},"${field}":[${items.join(',')}]}`;
}

/** A message's text and images, for a model that may not take images. */
export function contentOf(message: Exclude<Message, ModelMessage>, { noImages }: Quirks) {
  const images = message.images ?? [];
  return noImages && images.length > 0
    ? { text: `${message.text}\n[An image is left out, as this model cannot see images.]`, images: [] }
    : { text: message.text.trim() ? message.text : images.length > 0 ? '[image]' : '(empty)', images };
}

export function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}
