import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer, request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, connect, isIP } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { codeOf, messageOf } from '../../shared/errors.ts';
import { isPrivateAddress, isStandInAddress } from './address.ts';
import { authorityOf, type Destination, destinationOf, type HostRequest, nameOfDestination } from './destination.ts';
import { rootCause, upstreamProxy } from './proxy.ts';
import { connectTo, joinStreams, loopbackAddresses } from './streams.ts';

export interface HostProxyOptions {
  /** Names the user's own proxy, if there is one. */
  env: NodeJS.ProcessEnv;
  /** Rejects to refuse a connection. */
  authorize(request: HostRequest): Promise<void>;
  /** Connects to a port of `localhost`, where that does not mean this computer's loopback. */
  connectLocal?(port: number): Promise<Duplex>;
  /** Told why a connection that was allowed could not be made. */
  onFailure?(message: string): void;
  lookup?(host: string): Promise<LookupAddress[]>;
}

/** An open connection: to the destination, or to the user's proxy, which then needs `headers`. */
interface Route {
  stream: Duplex;
  proxy?: { headers: Record<string, string> };
}

class ProxyError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const hopHeaders = /^(?:proxy-.*|connection|keep-alive|host)$/i;
/** Behind a proxy, a name server may never answer for a public name. */
const proxiedLookupMs = 2000;

/** An HTTP proxy that has each connection authorized. It connects only to the addresses that were checked. */
export class HostProxy {
  // A request may wait for the user for any time.
  private readonly server = createServer({ requestTimeout: 0 });
  private readonly clients = new Set<Duplex>();

  constructor(private readonly options: HostProxyOptions) {
    this.server.on('connection', (client) => {
      this.clients.add(client);
      client.on('error', () => {}).once('close', () => this.clients.delete(client));
    });
    this.server.on('connect', (request, client, head) => {
      this.tunnel(request, client, head).catch((error) => {
        const { status, message } = asProxyError(error);
        client.end(`HTTP/1.1 ${status} ${statusText(status)}\r\nConnection: close\r\n\r\n${message}\n`);
      });
    });
    this.server.on('request', (request, response) => {
      this.forward(request, response).catch((error) => {
        if (response.headersSent) return void response.destroy();
        const { status, message } = asProxyError(error);
        response.writeHead(status, statusText(status), { 'content-type': 'text/plain' }).end(`${message}\n`);
      });
    });
  }

  /** Serves a client that has connected in some other way. */
  accept(client: Duplex): void {
    this.server.emit('connection', client);
  }

  /** Returns its port on the loopback. */
  async listen(): Promise<number> {
    await once(this.server.listen(0, '127.0.0.1').unref(), 'listening');
    return (this.server.address() as AddressInfo).port;
  }

  close(): void {
    this.server.close();
    for (const client of this.clients) client.destroy();
  }

  private async tunnel(request: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const url = parseTarget(`https://${request.url}`);
    const destination = destinationOf(url);
    const { stream, proxy } = await this.route(url);
    if (proxy) await this.reporting(destination, connectThrough(stream, destination, proxy.headers));
    client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    stream.write(head);
    joinStreams(client, stream);
  }

  private async forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = parseTarget(request.url ?? '');
    if (url.protocol !== 'http:') throw new ProxyError(400, 'Use CONNECT for anything but an http address.');
    const { stream, proxy } = await this.route(url);
    if (response.destroyed) return void stream.destroy();
    const path = url.pathname + url.search;
    const outgoing = httpRequest({
      createConnection: () => stream,
      method: request.method,
      path: proxy ? url.origin + path : path,
      headers: { ...withoutHopHeaders(request), ...proxy?.headers, host: url.host },
    });
    response.once('close', () => stream.destroy());
    request.pipe(outgoing.on('error', () => {}));
    // A client that has left ends the request, which is no failure of the host's.
    const answered = once(outgoing, 'response').catch((error) => (response.destroyed ? [] : Promise.reject(error)));
    const [answer] = (await this.reporting(destinationOf(url), answered)) as IncomingMessage[];
    if (!answer) return;
    response.writeHead(answer.statusCode ?? 502, withoutHopHeaders(answer));
    pipeline(answer, response, () => {});
  }

  private async route(url: URL): Promise<Route> {
    const { env, connectLocal = (port) => connectTo(loopbackAddresses, port) } = this.options;
    const destination = destinationOf(url);
    const { host, port } = destination;
    // The name is looked up only after this, because a lookup already sends it out of this computer.
    await this.authorize(destination);
    if (host === 'localhost') return { stream: await this.reporting(destination, connectLocal(port)) };

    const proxy = upstreamProxy(url, env);
    const found = isIP(host) ? Promise.resolve([]) : (this.options.lookup?.(host) ?? lookup(host, { all: true }));
    const addresses = await (proxy
      ? Promise.race([found.catch(() => []), delay(proxiedLookupMs, [], { ref: false })])
      : this.reporting(destination, found));
    const inner = addresses.find(({ address }) => isPrivateAddress(address) && !isStandInAddress(address));
    if (inner) {
      const resolved = destinationOf(new URL(`http://${authorityOf({ host: inner.address, port })}`));
      await this.authorize({ ...resolved, resolvedFrom: host });
      if (resolved.host === 'localhost') return { stream: await this.reporting(destination, connectLocal(port)) };
    }
    if (proxy) return this.reporting(destination, connectToProxy(proxy));
    const checked = isIP(host) ? [{ address: host, family: isIP(host) }] : inner ? [inner] : addresses;
    return { stream: await this.reporting(destination, connectTo(checked, port)) };
  }

  private authorize(request: HostRequest): Promise<void> {
    return this.options.authorize(request).catch((error) => {
      throw new ProxyError(403, messageOf(error));
    });
  }

  private reporting<Result>(destination: Destination, work: Promise<Result>): Promise<Result> {
    return work.catch((error) => {
      const cause = codeOf(error) === 'ENOTFOUND' ? 'there is no such host' : messageOf(rootCause(error));
      const message = `${nameOfDestination(destination)} is allowed, but could not be reached: ${cause}.`;
      this.options.onFailure?.(message);
      throw new ProxyError(502, message);
    });
  }
}

function asProxyError(error: unknown): ProxyError {
  return error instanceof ProxyError ? error : new ProxyError(502, messageOf(error));
}

/** Many programs show the status line and nothing else. */
function statusText(status: number): string {
  return status === 403 ? 'Not allowed by Tenon' : status === 400 ? 'Bad Request' : 'Bad Gateway';
}

function parseTarget(text: string): URL {
  if (!URL.canParse(text)) throw new ProxyError(400, 'This is a proxy, and the request names no host.');
  return new URL(text);
}

function withoutHopHeaders({ headers }: IncomingMessage) {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !hopHeaders.test(name)));
}

async function connectToProxy(proxy: URL): Promise<Route> {
  const secure = proxy.protocol === 'https:';
  if (!secure && proxy.protocol !== 'http:') throw new Error(`your proxy is ${proxy.protocol}, and not an HTTP proxy`);
  const address = { host: proxy.hostname.replace(/^\[|\]$/g, ''), port: destinationOf(proxy).port };
  const stream = secure
    ? (await import('node:tls')).connect({ ...address, servername: isIP(address.host) ? undefined : address.host })
    : connect({ ...address, allowHalfOpen: true, autoSelectFamily: true });
  await once(stream, secure ? 'secureConnect' : 'connect').catch((error) => {
    throw new Error(`your proxy ${proxy.host} gave no answer (${messageOf(rootCause(error))})`);
  });
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  return { stream, proxy: { headers: proxy.username ? { 'proxy-authorization': `Basic ${login}` } : {} } };
}

/** Asks the user's proxy for a tunnel, which `stream` then is. */
async function connectThrough(stream: Duplex, destination: Destination, headers: Record<string, string>) {
  const path = authorityOf(destination);
  const options = { createConnection: () => stream, method: 'CONNECT', path, headers: { ...headers, host: path } };
  const [{ statusCode }, , head] = (await once(httpRequest(options).end(), 'connect')) as [
    IncomingMessage,
    Duplex,
    Buffer,
  ];
  if (statusCode === 200) return stream.unshift(head);
  stream.destroy();
  throw new Error(`your proxy answered ${statusCode}`);
}
