import type { Reply, Usage } from '../../shared/messages.ts';
import type { Activity } from '../../shared/session.ts';
import type { Notice, Progress } from '../../shared/status.ts';

export interface Image {
  mediaType: string;
  base64: string;
}

/** Every call of an assistant message is followed by exactly one result, and its arguments are valid JSON. */
export type Message =
  | { role: 'user'; text: string; images?: Image[] }
  | ({ role: 'assistant' } & Pick<Reply, 'text' | 'reasoning' | 'calls' | 'model' | 'replay'>)
  | { role: 'tool'; call: string; text: string; failed: boolean; images?: Image[] };

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  /** A message is the same object in every request that has it, so its wire form can be cached. */
  messages: Message[];
  tools: ToolSpec[];
  /** The reply must be one call of one of these. Only for a `local` model. */
  mustCall?: ToolSpec[];
  signal: AbortSignal;
  /** The session that it belongs to. A workaround that weakens requests reaches no other. Without it, none is kept. */
  session?: string;
}

export interface StreamListener {
  /** A request is going out to this model, which may be the fallback. */
  asking?(who: string): void;
  text?(more: string): void;
  reasoning?(more: string): void;
  /** The server sent something, which may be nothing to show, such as part of a call. */
  heard?(): void;
  /** What was streamed so far is void, because the request starts again. */
  discard?(): void;
  /** A countdown to a retry; called with nothing when it is over. */
  waiting?(activity?: Activity): void;
  /** What a request cost that ended without a reply. */
  spent?(usage: Usage): void;
  notice?(notice: Notice): void;
  progress?(progress: Progress): void;
}

export interface ModelProfile {
  /** It runs in the built-in runtime, or in a program such as llama.cpp or Ollama. */
  local: boolean;
  /** It has too few parameters to call tools without help. */
  small: boolean;
}

/** A model, with its retries and its fallback behind it. */
export interface Model {
  /** Tokens that fit, as far as is known now. It may be corrected after a reply. */
  readonly contextWindow: number;
  profile(): Promise<ModelProfile>;
  /** Rejects with a `ModelError`, or with the signal's reason. */
  complete(request: ModelRequest, listener?: StreamListener): Promise<Reply>;
}

/** Its message is written for the user: the cause, and the setting that fixes it. `declined` is final: no retry, no other model. */
export class ModelError extends Error {
  constructor(
    readonly kind: 'unconfigured' | 'moved' | 'unreachable' | 'auth' | 'quota' | 'overflow' | 'rejected' | 'declined',
    message: string,
  ) {
    super(message);
  }
}
