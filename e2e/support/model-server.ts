import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface WireMessage {
  role: string;
  content?: string | { type: string; text?: string }[] | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export interface WireRequest {
  model: string;
  messages: WireMessage[];
  tools?: { function: { name: string; description: string } }[];
}

export interface ScriptedReply {
  text?: string | string[];
  reasoning?: string;
  /** `args` that are a string are sent as they are, valid or not. */
  calls?: { name: string; args?: unknown; id?: string }[];
  finish?: string;
  usage?: Record<string, unknown>;
  /** Keeps the stream open after the text, until the promise settles or the client disconnects. */
  hold?: Promise<unknown> | true;
  /** Answers with this status and body instead. */
  error?: { status: number; body?: unknown; headers?: Record<string, string> };
}

/** A string is a reply of plain text. A function that returns nothing has written the response itself. */
export type Step =
  | string
  | ScriptedReply
  | ((request: WireRequest, response: ServerResponse) => Step | undefined | Promise<Step | undefined>);

/** Steps in order, then "Done." for ever; or one function that answers every request. */
export type Script = Step[] | Step;

export const call = (name: string, args: unknown = {}): ScriptedReply => ({ calls: [{ name, args }] });

export const textOf = ({ content }: WireMessage) =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');

/** Why a real server would reject this conversation, if it would. */
export function objection({ messages }: WireRequest) {
  let unanswered: string[] = [];
  for (const message of messages) {
    if (message.role === 'tool') {
      if (!unanswered.includes(message.tool_call_id ?? '')) return `result ${message.tool_call_id} answers no call`;
      unanswered = unanswered.filter((id) => id !== message.tool_call_id);
      continue;
    }
    if (unanswered.length > 0) break;
    const calls = message.tool_calls ?? [];
    if (message.role === 'assistant' && calls.length === 0 && !textOf(message).trim()) return 'empty assistant message';
    for (const { function: called } of calls) {
      if (!/^[\w-]{1,64}$/.test(called.name)) return `illegal tool name ${called.name}`;
      try {
        JSON.parse(called.arguments);
      } catch {
        return `the arguments of ${called.name} are not JSON`;
      }
    }
    unanswered = calls.map(({ id }) => id);
  }
  return unanswered.length > 0 ? `call ${unanswered[0]} has no result` : undefined;
}

async function stream(reply: ScriptedReply, response: ServerResponse, number: number, bytes: number) {
  if (reply.error) {
    const { status, body = { error: { message: `Scripted ${status}` } }, headers } = reply.error;
    return response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  }
  const send = (fields: object) => response.write(`data: ${JSON.stringify({ id: `chat_${number}`, ...fields })}\n\n`);
  const delta = (content: object, finish: string | null = null) =>
    send({ choices: [{ index: 0, delta: content, finish_reason: finish }] });
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  delta({ role: 'assistant' });
  if (reply.reasoning) delta({ reasoning_content: reply.reasoning });
  for (const content of [reply.text ?? []].flat()) delta({ content });
  if (reply.hold === true) return;
  await reply.hold;
  reply.calls?.forEach(({ name, args = {}, id }, index) => {
    const called = { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) };
    delta({ tool_calls: [{ index, id: id ?? `call_${number}_${index}`, type: 'function', function: called }] });
  });
  delta({}, reply.finish ?? (reply.calls ? 'tool_calls' : 'stop'));
  send({ choices: [], usage: reply.usage ?? { prompt_tokens: Math.ceil(bytes / 4), completion_tokens: 20 } });
  response.end('data: [DONE]\n\n');
}

/** A Chat Completions server on loopback that plays a script and refuses what real servers refuse. */
export async function startModelServer(
  script: Script = [],
  { key = '', models = [{ id: 'scripted' }] as object[] } = {},
) {
  const requests: WireRequest[] = [];
  const refused: string[] = [];
  const steps = Array.isArray(script) ? [...script] : [];

  const server = createServer(async (request, response) => {
    const raw = Buffer.concat(await request.toArray().catch(() => []));
    const fail = (status: number, message: string) =>
      stream({ error: { status, body: { error: { message } } } }, response, 0, 0);
    if (key && request.headers.authorization !== `Bearer ${key}`) return fail(401, 'Incorrect API key provided');
    if (request.url === '/v1/models') {
      return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ data: models }));
    }
    if (request.url !== '/v1/chat/completions' || !request.complete) return fail(404, 'Not found');

    const body: WireRequest = JSON.parse(raw.toString());
    const number = requests.push(body);
    const problem = objection(body);
    if (problem) {
      refused.push(problem);
      return fail(400, problem);
    }
    let step: Step | undefined = Array.isArray(script) ? (steps.shift() ?? 'Done.') : script;
    while (typeof step === 'function') step = await step(body, response);
    if (step !== undefined)
      await stream(typeof step === 'string' ? { text: step } : step, response, number, raw.length);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;

  return {
    url,
    env: { TENON_BASE_URL: url, TENON_MODEL: 'scripted', TENON_API_KEY: key || 'unused' },
    requests,
    refused,
    /** Adds steps to the script. */
    push: (...more: Step[]) => void steps.push(...more),
    /** The text of every tool result in the latest request. */
    results: () => (requests.at(-1)?.messages ?? []).filter(({ role }) => role === 'tool').map(textOf),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export type ModelServer = Awaited<ReturnType<typeof startModelServer>>;
