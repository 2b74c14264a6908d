import { once } from 'node:events';
import { createServer } from 'node:net';

/** Each test worker has ports of its own, below those that the system hands out to whoever asks for any port. */
const worker = Number(process.env.VITEST_POOL_ID ?? process.env.TEST_PARALLEL_INDEX ?? 0);
const share = 1000;
const first = 20_000 + (worker % 10) * share;
let last = Math.floor(Math.random() * share);

/** For a program that must be told its port before it listens. */
export async function freePort(): Promise<number> {
  last = (last + 1) % share;
  const port = first + last;
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await once(server.close(), 'close');
  return port;
}
