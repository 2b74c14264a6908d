import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

/** A WebSocket server on loopback that speaks JSON with its newest client, closed when the test ends. */
export async function serveSocket(onConnection, onMessage) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => server.close());
  let newest = null;
  server.on('connection', (client) => {
    newest = client;
    client.on('message', (data) => onMessage(JSON.parse(String(data)), client));
    onConnection(client);
  });
  return {
    url: `ws://127.0.0.1:${server.address().port}`,
    send: (message) => newest.send(JSON.stringify(message)),
    connected: () => newest?.readyState === 1,
  };
}
