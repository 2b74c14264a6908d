import type { Usage } from '../../shared/messages.ts';
import type { Price } from '../../shared/settings/models.ts';

/** What Anthropic and OpenAI charge for writing to the cache, relative to other input. */
const usualWriteRate = 1.25;

/** `written` is the part of the input that went into the cache. */
export function costAt(price: Price, usage: Usage, written = 0): number {
  const { input, output, cached = input, cacheWrite = input * usualWriteRate } = price;
  const fresh = Math.max(0, usage.input - usage.cached - written);
  return (fresh * input + usage.cached * cached + written * cacheWrite + usage.output * output) / 1e6;
}
