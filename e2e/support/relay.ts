import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** The network between Tenon and a server on loopback. `delayMs` is added to each round trip. */
export async function startRelay(target: number, delayMs = 0) {
  const pairs = new Set<[near: Socket, far: Socket]>();
  const abandoned: Socket[] = [];
  const later = (action: () => void) => (delayMs ? setTimeout(action, delayMs / 2) : action());

  const server = createServer({ noDelay: true }, (near) => {
    if (relay.down) return void near.destroy();
    relay.connections++;
    const far = connect({ port: target, host: '127.0.0.1', noDelay: true });
    const pair: [Socket, Socket] = [near, far];
    pairs.add(pair);
    for (const [from, to] of [pair, [far, near]] as const) {
      from.on('error', () => {});
      from.on('close', () => later(() => pairs.delete(pair) && to.end()));
      from.on('data', (chunk) => {
        relay.onData?.(from === near ? 'up' : 'down', chunk.length);
        later(() => pairs.has(pair) && to.write(chunk));
      });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const relay = {
    port: (server.address() as AddressInfo).port,
    connections: 0,
    /** While set, every new connection is closed at once. */
    down: false,
    /** Called before a chunk is passed on, so a `drop` from here loses that chunk. */
    onData: undefined as ((direction: 'up' | 'down', bytes: number) => void) | undefined,
    /** With `unnoticed` the server is not told, as when a laptop changes networks. */
    drop({ unnoticed = false } = {}) {
      for (const [near, far] of pairs) {
        near.destroy();
        if (unnoticed) abandoned.push(far);
        else far.destroy();
      }
      pairs.clear();
    },
    close() {
      server.close();
      relay.drop();
      for (const socket of abandoned) socket.destroy();
    },
  };
  return relay;
}
