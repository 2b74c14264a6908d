import type { LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';

export const loopbackAddresses: LookupAddress[] = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

/** Connects to the first of these addresses that answers, and looks up no name. */
export async function connectTo(addresses: LookupAddress[], port: number): Promise<Socket> {
  const socket = connect({
    ...{ host: 'localhost', port, allowHalfOpen: true, noDelay: true, autoSelectFamily: true },
    autoSelectFamilyAttemptTimeout: 2000,
    lookup: (_host, _options, found) => process.nextTick(found, null, addresses),
  });
  await once(socket, 'connect');
  return socket.on('error', () => {});
}

/** Copies each stream into the other. Either may finish sending and still receive. */
export function joinStreams(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    if (from.destroyed) to.destroy();
    // After an orderly end, `to` may still hold data that it has to send.
    from.on('error', () => {}).once('close', () => (from.readableEnded ? to.end(() => to.destroy()) : to.destroy()));
    from.pipe(to);
  }
}
