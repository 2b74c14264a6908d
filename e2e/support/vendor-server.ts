import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { openModel } from '../../src/main/models/open.ts';
import { settingsSchema } from '../../src/shared/settings/index.ts';
import { tempFolder } from './project.ts';

export interface Seen {
  path: string;
  headers: IncomingHttpHeaders;
  raw: string;
  body: ReturnType<typeof JSON.parse>;
  at: number;
}

/** An array is a stream of events. Returning nothing means that the response was written by hand. */
type Answer = unknown[] | { status?: number; json: unknown; headers?: Record<string, string> } | undefined;
export type Handler = (request: Seen, response: ServerResponse, number: number) => Answer | Promise<Answer>;

/** An event with a `type` is sent under that name, as Anthropic and OpenAI's Responses do. */
export const frame = (events: unknown[]) =>
  events
    .map((event) => (typeof event === 'string' ? event : JSON.stringify(event)))
    .map(
      (data) =>
        `${data.replace(/^(?:\{"type":"([\w.]+)")?.*/s, (_, type) => (type ? `event: ${type}\n` : ''))}data: ${data}\n\n`,
    )
    .join('');
export const delta = (content: object) => ({ choices: [{ index: 0, delta: content }] });
export const end = (reason = 'stop', usage?: object) => [
  { choices: [{ delta: {}, finish_reason: reason }], usage },
  '[DONE]',
];
export const says = (content: string, usage?: object) => [delta({ content }), ...end('stop', usage)];
export const refusal = (message: string, status = 400, more = {}) => ({
  status,
  json: { error: { message, ...more } },
});

export async function seenIn(request: IncomingMessage): Promise<Seen> {
  const raw = Buffer.concat(await request.toArray().catch(() => [])).toString();
  const body = raw.startsWith('{') && JSON.parse(raw);
  return { path: request.url ?? '', headers: request.headers, raw, body, at: performance.now() };
}

export function respond(response: ServerResponse, answer: Answer) {
  if (Array.isArray(answer)) response.writeHead(200, { 'content-type': 'text/event-stream' }).end(frame(answer));
  else if (answer) {
    response.writeHead(answer.status ?? 200, { 'content-type': 'application/json', ...answer.headers });
    response.end(JSON.stringify(answer.json));
  }
}

/**
 * A server on loopback whose every byte a test decides. `pages` answer GET requests, which are otherwise 404.
 * A page is JSON, or a function that gives the whole answer.
 */
export async function startVendor(handler: Handler, pages: Record<string, unknown> = {}) {
  const requests: Seen[] = [];
  const gets: Seen[] = [];
  const sockets = new Set();
  const server = createServer(async (request, response) => {
    const seen = await seenIn(request);
    const page = pages[seen.path];
    const got = typeof page === 'function' ? page() : page ? { json: page } : { status: 404, json: {} };
    if (seen.raw) sockets.add(request.socket);
    else gets.push(seen);
    respond(response, seen.raw ? await handler(seen, response, requests.push(seen)) : got);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, requests, gets, sockets, close };
}

export const readFile = {
  name: 'read_file',
  description: 'Reads',
  parameters: { type: 'object', properties: { path: { type: 'string' } } },
};

/** A conversation with the model that `settings` choose. A new one with the same `home` and `messages` is a restart. */
export async function converse(settings: object, { env = {}, home = tempFolder(), messages = [] as object[] } = {}) {
  const model = await openModel(settingsSchema.parse({ model: 'm', ...settings }), { home, env });
  const history = JSON.parse(JSON.stringify(messages));
  const heard = { text: '', reasoning: '', notices: [] as string[], waits: [] as unknown[], spent: [] as unknown[] };
  const listener = {
    text: (more: string) => Object.assign(heard, { text: heard.text + more }),
    reasoning: (more: string) => Object.assign(heard, { reasoning: heard.reasoning + more }),
    discard: () => Object.assign(heard, { text: '', reasoning: '' }),
    notice: ({ text }: { text: string }) => heard.notices.push(text),
    spent: (usage: unknown) => heard.spent.push(usage),
    waiting: (activity?: unknown) => heard.waits.push(activity),
  };
  /** Adds the user's text, if any, then the reply and a result for each of its calls. */
  async function step(
    text?: string,
    { signal = new AbortController().signal, tools = [readFile], session = 'one' } = {},
  ) {
    if (text) history.push({ role: 'user', text });
    const reply = await model.complete(
      { system: 'Be brief.', messages: [...history], tools, signal, session },
      listener,
    );
    history.push({ role: 'assistant', ...reply });
    for (const { id } of reply.calls) history.push({ role: 'tool', call: id, text: 'contents', failed: false });
    return reply;
  }
  return { model, home, messages: history, heard, step };
}
