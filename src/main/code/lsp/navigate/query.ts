import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../../shared/errors.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { Deadline } from '../../../concurrency/timing.ts';
import type { LanguageServer } from '../client/server.ts';
import { serversOf } from '../servers.ts';
import type { Supervisor } from '../supervisor.ts';

const startSeconds = 120;
const installingMs = 4000;
const answerSeconds = 30;
const indexingMs = 15_000;

/** The server and the time limit of one query. */
export interface QueryContext {
  server: LanguageServer;
  signal: AbortSignal;
  /** The query sets this if its answer may be incomplete. */
  warning?: string;
}

export interface QueryResult<Value> {
  value: Value;
  /** The end of a result, which says where it came from and what it may lack. */
  source: string;
}

/** The name fits several symbols. The fallback cannot help, so the caller must be more exact. */
export class Ambiguous extends Error {}

/** Waits for a server to start, but only briefly for one that is being installed. The installation continues. */
async function waitForServer(supervisor: Supervisor, outer: AbortSignal): Promise<LanguageServer> {
  const server = supervisor.server();
  const giveUp = new AbortController();
  const timer = setInterval(() => {
    if (!supervisor.installing || performance.now() - supervisor.since < installingMs) return;
    giveUp.abort(new Error('the language server is still being installed, so ask again in a minute'));
  }, 200);
  const signal = AbortSignal.any([outer, giveUp.signal]);
  const deadline = new Deadline(startSeconds, 'the language server has not started yet', signal);
  return deadline.within(server).finally(() => clearInterval(timer));
}

/** Opens a file in its server and runs a query. Rejects with the reason if there is no answer. */
export async function askServer<Value>(
  checkout: Checkout,
  path: string,
  outer: AbortSignal,
  query: (context: QueryContext) => Promise<Value>,
): Promise<QueryResult<Value>> {
  const [group] = await serversOf(checkout).group([path]);
  if (!group) throw new Error(`no language server is known for ${path}; lsp.yaml can add one`);
  const { supervisor } = group;
  const fresh = !supervisor.running;
  const server = await waitForServer(supervisor, outer);
  const { value, warning } = await server.use(outer, async () => {
    const { signal } = new Deadline(answerSeconds, `${server.name} did not answer within ${answerSeconds} s`, outer);
    await server.until(() => server.state.ready, signal);
    await server.documents.show([path]);
    const waitUntil = Math.max(supervisor.since + indexingMs, performance.now() + 1000);
    await server.until(() => !server.state.busy || performance.now() > waitUntil, signal);
    const context: QueryContext = { server, signal };
    const answer = await query(context);
    // A server that has only just started may answer with nothing before it has read the file.
    const tooEarly = fresh && Array.isArray(answer) && answer.length === 0;
    const value = tooEarly ? await delay(500).then(() => query(context)) : answer;
    return { value, warning: context.warning };
  });
  const source = `lsp_used: true (${server.name}${server.state.busy ? ', which is still indexing' : ''})`;
  return { value, source: warning ? `${warning}\n${source}` : source };
}

export const withoutServer = (error: unknown, method?: string) =>
  `lsp_used: false (${method ? `${method}; ` : ''}${messageOf(error).replace(/\.$/, '')})`;

/** The server's answer, or if that fails or is empty, the fallback's. `method` says how that was found. */
export async function withTextSearchFallback<Item>(
  asked: Promise<QueryResult<Item[]>>,
  signal: AbortSignal,
  fallback: () => Promise<{ items: Item[]; method: string }>,
): Promise<QueryResult<Item[]>> {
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
export function withoutFallback<Value>(asked: Promise<Value>, instead: string): Promise<Value> {
  return asked.catch((error) => {
    if (error instanceof Ambiguous) throw error;
    throw new Error(`${messageOf(error).replace(/\.$/, '')}. ${instead}\nlsp_used: false`);
  });
}
