import { setTimeout } from 'node:timers/promises';
import type { Reply } from '../../shared/messages.ts';
import { Failure } from './failure.ts';
import { type Model, ModelError, type ModelRequest, type StreamListener } from './model.ts';

function backoff(retry: number): number {
  return Math.min(500 * 2 ** retry, 30_000) * (0.75 + Math.random() / 4);
}

/** One try, whose partial text is taken back if it fails. What was said before Stop stays. */
async function attempt(model: Model, request: ModelRequest, listener: StreamListener): Promise<Reply> {
  let streamed = false;
  const passOn = (kind: 'text' | 'reasoning') => (more: string) => {
    streamed = true;
    listener[kind]?.(more);
  };
  try {
    return await model.complete(request, { ...listener, text: passOn('text'), reasoning: passOn('reasoning') });
  } catch (error) {
    request.signal.throwIfAborted();
    if (streamed) listener.discard?.();
    throw error;
  }
}

async function countDown(text: string, wait: number, signal: AbortSignal, listener: StreamListener): Promise<void> {
  listener.waiting?.({ text, until: Date.now() + wait });
  // A timer can fire a millisecond early, which a strict rate limit would count against us.
  await setTimeout(wait + 2, undefined, { signal }).catch(() => {});
  listener.waiting?.();
  signal.throwIfAborted();
}

export function withRetries(model: Model, retries: number): Model {
  return {
    get contextWindow() {
      return model.contextWindow;
    },
    profile: () => model.profile(),
    async complete(request, listener = {}) {
      for (let done = 0; ; done++) {
        try {
          return await attempt(model, request, listener);
        } catch (error) {
          const retry = error instanceof Failure ? error.details.retry : undefined;
          const most = Math.min(retries, retry?.most ?? retries);
          if (!retry || done >= most) throw error;
          await countDown(
            `${retry.reason}. Retry ${done + 1} of ${most}`,
            retry.after ?? backoff(done),
            request.signal,
            listener,
          );
        }
      }
    },
  };
}

const fallbackMs = 5 * 60_000;

/** The fallback stays for a while, so that each step does not wait out the first model's retries again. */
export function withFallback(model: Model, name: string, openFallback: () => Promise<Model>): Model {
  let fallback: { model: Model; until: number } | undefined;
  const current = () => (fallback && Date.now() < fallback.until ? fallback.model : model);
  return {
    get contextWindow() {
      return current().contextWindow;
    },
    profile: () => current().profile(),
    async complete(request, listener) {
      const tried = current();
      try {
        return await tried.complete(request, listener);
      } catch (error) {
        const unavailable = error instanceof ModelError && (error.kind === 'unreachable' || error.kind === 'quota');
        if (!unavailable) throw error;
        fallback = undefined;
        if (tried !== model) throw error;
        listener?.notice?.({ level: 'warning', text: `${name} takes over. ${error.message}` });
        fallback = { model: await openFallback(), until: Date.now() + fallbackMs };
        return this.complete(request, listener);
      }
    },
  };
}
