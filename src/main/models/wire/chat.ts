import { _iterSSEMessages } from 'openai/core/streaming';
import { parseJson } from '../../../shared/json.ts';
import { isRecord } from '../../config/jsonc.ts';
import { errorResponseOf, failureFrom, notAModelServer, StreamError } from '../failure.ts';
import { type HttpResponse, isStream, readText, release, send } from '../http.ts';
import { endpoint, headersFor, type ModelServer } from '../server.ts';
import { chatEncoder, chatPath } from './chat-request.ts';
import { ChatAssembly } from './chat-stream.ts';
import type { Exchange, Wire, WireOptions, WireReply } from './wire.ts';

async function readEvents(
  { body }: HttpResponse,
  assembly: ChatAssembly,
  heard: () => void,
): Promise<WireReply | undefined> {
  async function* chunks() {
    for await (const chunk of body.iterator({ destroyOnReturn: false })) {
      heard();
      yield chunk;
    }
  }
  // The decoder reads nothing of a response but `body`, and takes any async iterable of bytes there.
  const response = { body: chunks() } as unknown as Response;
  for await (const { event, data } of _iterSSEMessages(response, new AbortController())) {
    if (data.startsWith('[DONE]')) return assembly.finish(true);
    if (!data.trim()) continue;
    const parsed = parseJson(data);
    if (event === 'error') throw new StreamError(parsed ?? data);
    if (!isRecord(parsed)) throw new Error('an event is not valid JSON');
    assembly.add(parsed);
  }
  return assembly.finish(false);
}

async function readWhole(response: HttpResponse, assembly: ChatAssembly, server: ModelServer): Promise<WireReply> {
  const parsed = parseJson(await readText(response));
  if (isRecord(parsed)) assembly.add(parsed);
  const answer = assembly.finish(true);
  if (answer) return answer;
  throw notAModelServer(server);
}

async function post(body: string, exchange: Exchange): Promise<WireReply | undefined> {
  const { server, key, env, signal } = exchange;
  const response = await send(endpoint(server, chatPath), { headers: headersFor(server, key), body, env, signal });
  try {
    if (response.status >= 300) throw failureFrom({ ...response, text: await readText(response) }, server, exchange);
    const assembly = new ChatAssembly(exchange.listener);
    return await (isStream(response)
      ? readEvents(response, assembly, exchange.heard)
      : readWhole(response, assembly, server));
  } catch (error) {
    throw error instanceof StreamError ? failureFrom(errorResponseOf(error.body), server, exchange) : error;
  } finally {
    release(response);
  }
}

/** Chat Completions, as the servers that people run themselves speak it. */
export function chatWire(options: WireOptions): Wire {
  const encode = chatEncoder(options);
  return { path: chatPath, encode, send: (request, exchange) => post(encode(request), exchange) };
}
