import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';
import { codeOf, UsageError } from '../../../shared/errors.ts';
import type { Channel } from '../../../shared/protocol/connection.ts';
import { serve } from '../../api/server.ts';
import type { Engine } from '../../engine/engine.ts';
import { readAsset } from '../assets.ts';

function matches(given: string | null | undefined, secret: string): boolean {
  const bytes = Buffer.from(given ?? '');
  return bytes.length === secret.length && timingSafeEqual(bytes, Buffer.from(secret));
}

function channelOver(socket: WebSocket): Channel {
  return {
    send: (message) => socket.send(JSON.stringify(message)),
    listen(receive) {
      const onMessage = (data: Buffer) => {
        try {
          receive(JSON.parse(data.toString()));
        } catch {
          socket.close(1007, 'Messages are JSON-RPC.');
        }
      };
      socket.on('message', onMessage);
      return () => socket.off('message', onMessage);
    },
  };
}

/** Serves the window on loopback, to whoever has the token. */
export async function startWebServer(engine: Engine, wantedPort: number) {
  const token = randomBytes(24).toString('hex');
  // A browser sends cookies to every port of a host, so this one opens the page's files and never the engine.
  const pass = randomBytes(24).toString('hex');
  const server = createServer().listen(wantedPort, '127.0.0.1');
  await once(server, 'listening').catch((error) => {
    throw codeOf(error) === 'EADDRINUSE'
      ? new UsageError(`Port ${wantedPort} is in use. Choose another with --port.`)
      : error;
  });
  const { port } = server.address() as AddressInfo;
  const hosts = [`127.0.0.1:${port}`, `localhost:${port}`];

  function inspect({ url = '/', headers: { host = '', origin, cookie } }: IncomingMessage) {
    const { pathname, searchParams } = new URL(url.startsWith('/') ? `http://tenon${url}` : 'http://tenon');
    const ours = hosts.includes(host) && (origin === undefined || origin === `http://${host}`);
    const hasPass = matches(cookie?.match(`(?:^|; )tenon-${port}=(\\w+)`)?.[1], pass);
    return { pathname, ours, hasToken: matches(searchParams.get('token'), token), hasPass };
  }

  server.on('request', async (request, response) => {
    const { pathname, ours, hasToken, hasPass } = inspect(request);
    const refuse = (status: number, why: string) =>
      response.writeHead(status, { 'content-type': 'text/plain' }).end(`${why}\n`);
    if (!ours) return refuse(403, 'Tenon answers only its own page, on this computer.');
    if (!hasToken && !hasPass) return refuse(401, 'Open the whole address that Tenon printed, with its token.');
    const asset = await readAsset(pathname);
    if (!asset) return refuse(404, 'Not found.');
    const cookie = hasToken ? { 'set-cookie': `tenon-${port}=${pass}; Path=/; HttpOnly; SameSite=Strict` } : {};
    response.writeHead(200, { ...asset.headers, ...cookie }).end(asset.body);
  });

  const sockets = new WebSocketServer({
    server,
    path: '/rpc',
    verifyClient({ req }: { req: IncomingMessage }) {
      const { ours, hasToken } = inspect(req);
      return ours && hasToken;
    },
  });
  sockets.on('connection', (socket) => {
    socket.on('close', serve(engine, channelOver(socket))).on('error', () => socket.terminate());
  });

  return {
    url: `http://${hosts[0]}/?token=${token}`,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close();
      server.closeAllConnections();
    },
  };
}
