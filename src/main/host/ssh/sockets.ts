import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Duplex } from 'node:stream';
import type { SharedSocket } from '../processes.ts';
import { perConnection, type SshLink } from './link.ts';

/** A connection to a port on the other machine's loopback. If nothing listens there, it simply ends. */
export async function connectTo(link: SshLink, port: number): Promise<Duplex> {
  const { client } = await link.connection();
  const { child, stop } = client.start(client.arguments('shared', ['-W', `localhost:${port}`]));
  child.stderr.resume();
  return Duplex.from({ readable: child.stdout, writable: child.stdin })
    .on('error', () => {})
    .once('close', stop);
}

/** Has sshd listen on a socket that only the user can open, once for each connection. */
export function shareSocket(link: SshLink, local: string): SharedSocket {
  const made: Promise<string | undefined>[] = [];
  const path = perConnection(link, async ({ client }) => {
    if (process.platform === 'win32') return undefined;
    const remote = `/tmp/tenon-relay-${randomBytes(8).toString('hex')}`;
    const { child } = client.start(client.control(['-O', 'forward', '-R', `${remote}:${local}`]));
    child.stdout.resume();
    child.stderr.resume();
    const making = once(child, 'exit').then(([code]) => (code === 0 ? remote : undefined));
    made.push(making.catch(() => undefined));
    return making;
  });
  async function close() {
    if (link.state.state !== 'connected') return;
    const paths = (await Promise.all(made)).filter(Boolean);
    if (paths.length > 0) await link.query(`rm -f ${paths.join(' ')}`).catch(() => {});
  }
  return { path, close };
}
