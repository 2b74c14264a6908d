import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../../shared/errors.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { Deadline } from '../../../concurrency/timing.ts';
import type { Server } from '../client/server.ts';
import type { Keeper } from '../keeper.ts';
import { serversOf } from '../servers.ts';

const arrivalSeconds = 120;
const installingMs = 4000;
const answerSeconds = 30;
const indexingMs = 15_000;

/** A server, for the length of one question. */
export interface Asking {
  server: Server;
  signal: AbortSignal;
}

export interface Answer<Value> {
  value: Value;
  /** The last line of a result, which says where it came from. */
  source: string;
}

/** The caller must say more, whoever answers. */
export class Ambiguous extends Error {}

/** Waits for a server to start, but only briefly for one that is being installed. That work goes on. */
async function arrival(keeper: Keeper, outer: AbortSignal): Promise<Server> {
  const server = keeper.server();
  const impatience = new AbortController();
  const timer = setInterval(() => {
    if (!keeper.installing || performance.now() - keeper.since < installingMs) return;
    impatience.abort(new Error('the language server is still being installed, so ask again in a minute'));
  }, 200);
  const signal = AbortSignal.any([outer, impatience.signal]);
  const deadline = new Deadline(arrivalSeconds, 'the language server has not started yet', signal);
  return deadline.within(server).finally(() => clearInterval(timer));
}

/** Puts a question to the server of a file, which is open by then. Rejects with the reason if there is no answer. */
export async function askServer<Value>(
  checkout: Checkout,
  path: string,
  outer: AbortSignal,
  question: (asking: Asking) => Promise<Value>,
): Promise<Answer<Value>> {
  const [group] = await serversOf(checkout).group([path]);
  if (!group) throw new Error(`no language server is known for ${path}; lsp.yaml can add one`);
  const { keeper } = group;
  const fresh = !keeper.running;
  const server = await arrival(keeper, outer);
  const value = await server.use(outer, async () => {
    const { signal } = new Deadline(answerSeconds, `${server.name} did not answer within ${answerSeconds} s`, outer);
    await server.until(() => server.signs.ready, signal);
    await server.documents.show([path]);
    const patientUntil = Math.max(keeper.since + indexingMs, performance.now() + 1000);
    await server.until(() => !server.signs.busy || performance.now() > patientUntil, signal);
    const answer = await question({ server, signal });
    // A server that has only just started may answer with nothing before it has read the file.
    const hasty = fresh && Array.isArray(answer) && answer.length === 0;
    return hasty ? delay(500).then(() => question({ server, signal })) : answer;
  });
  return { value, source: `lsp_used: true (${server.name}${server.signs.busy ? ', which is still indexing' : ''})` };
}

export const withoutServer = (error: unknown, method?: string) =>
  `lsp_used: false (${method ? `${method}; ` : ''}${messageOf(error).replace(/\.$/, '')})`;

/** The server's answer, or if that fails or is empty, the fallback's. `method` says how that was found. */
export async function orElse<Item>(
  asked: Promise<Answer<Item[]>>,
  signal: AbortSignal,
  fallback: () => Promise<{ items: Item[]; method: string }>,
): Promise<Answer<Item[]>> {
  const [outcome] = await Promise.allSettled([asked]);
  const answer = outcome.status === 'fulfilled' ? outcome.value : undefined;
  if (answer?.value.length) return answer;
  signal.throwIfAborted();
  if (outcome.status === 'rejected' && outcome.reason instanceof Ambiguous) throw outcome.reason;
  const { items, method } = await fallback();
  if (answer && items.length === 0) return answer;
  const reason = outcome.status === 'rejected' ? outcome.reason : 'the language server found nothing';
  return { value: items, source: withoutServer(reason, method) };
}

/** For a question that only a server can answer. `instead` says what else to try. */
export function orFail<Value>(asked: Promise<Value>, instead: string): Promise<Value> {
  return asked.catch((error) => {
    if (error instanceof Ambiguous) throw error;
    throw new Error(`${messageOf(error).replace(/\.$/, '')}. ${instead}\nlsp_used: false`);
  });
}
