import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import { proxyFor } from '../network/proxy.ts';

export interface HttpRequest {
  headers?: Record<string, string>;
  /** JSON, which makes it a POST. */
  body?: string;
  signal: AbortSignal;
  env: NodeJS.ProcessEnv;
  /** The process may exit while this is under way. */
  background?: boolean;
}

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  body: Readable;
}

/**
 * One request, with redirects left to the caller so that no key follows one. It is made with `node:http`
 * because the first `fetch` of a process costs about four times the time and 14 MiB more.
 */
export async function send(url: URL, request: HttpRequest): Promise<HttpResponse> {
  const { body, signal } = request;
  const method = body === undefined ? 'GET' : 'POST';
  const headers = { 'user-agent': 'tenon', ...(body && { 'content-type': 'application/json' }), ...request.headers };

  const proxy = await proxyFor(url, request.env);
  if (proxy) {
    const target = { origin: url.origin, path: url.pathname + url.search };
    const response = await proxy.request({
      ...target,
      method,
      headers,
      body,
      signal,
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    return { status: response.statusCode, headers: response.headers, body: response.body };
  }

  signal.throwIfAborted();
  const transport = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');
  return new Promise((resolve, reject) => {
    const outgoing = transport.request(url, { method, headers }, (response) =>
      resolve({ status: response.statusCode ?? 0, headers: response.headers, body: response }),
    );
    // With Node's own `signal` option, an abort just as the response ends is an uncaught error of the socket.
    const abort = () => {
      reject(signal.reason);
      outgoing.destroy();
    };
    signal.addEventListener('abort', abort);
    outgoing.once('close', () => signal.removeEventListener('abort', abort));
    if (request.background) outgoing.on('socket', (socket) => socket.unref());
    outgoing.on('error', reject).end(body);
  });
}

const longestBody = 32 * 2 ** 20;

export async function readText({ body }: HttpResponse): Promise<string> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body) {
    length += chunk.length;
    if (length > longestBody) throw new Error('the answer is longer than 32 MiB');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export function isStream({ headers }: HttpResponse): boolean {
  return !/application\/json|text\/html/.test(headers['content-type'] ?? '');
}

/** A response that is read to its end leaves its connection for the next step. One that drags on is cut. */
export function release({ body }: HttpResponse): void {
  if (body.readableEnded || body.destroyed) return;
  const limit = setTimeout(() => body.destroy(), 200).unref();
  body
    .on('error', () => {})
    .on('close', () => clearTimeout(limit))
    .resume();
}
