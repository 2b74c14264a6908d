import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

async function listen(handler?: RequestListener) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { server, port: (server.address() as AddressInfo).port };
}

/** An HTTP server on loopback, closed when the test ends. `requests` gathers what it was asked. */
export async function serve(handler: RequestListener) {
  const requests: Parameters<RequestListener>[0][] = [];
  const { server, port } = await listen((request, response) => {
    requests.push(request);
    handler(request, response);
  });
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${port}`, port, requests };
}
