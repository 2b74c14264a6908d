import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { Forward } from '../../../shared/protocol/ssh.ts';
import type { Link } from './link.ts';

/** Ports of the other machine on this one's loopback. Tenon does the listening, so an address survives a dropped link. */
export class Forwards {
  private readonly servers = new Map<number, { server: Server; visitors: Set<Socket>; ready: Promise<unknown> }>();

  constructor(
    private readonly link: Link,
    private readonly changed: () => void,
  ) {}

  list(): Forward[] {
    return [...this.servers].flatMap(([port, { server }]) => (server.listening ? forwardOf(port, server) : []));
  }

  async open(port: number): Promise<Forward> {
    const forward = this.servers.get(port) ?? this.listen(port);
    this.servers.set(port, forward);
    await forward.ready;
    this.changed();
    return forwardOf(port, forward.server);
  }

  close(ports = [...this.servers.keys()]): void {
    for (const port of ports) {
      const { server, visitors = [] } = this.servers.get(port) ?? {};
      server?.close();
      for (const visitor of visitors) visitor.destroy();
      if (this.servers.delete(port)) this.changed();
    }
  }

  /** On the same number where that is free, since a dev server often writes its port into its pages. */
  private listen(port: number) {
    const visitors = new Set<Socket>();
    const server = createServer({ allowHalfOpen: true }, (visitor) => {
      visitors.add(visitor);
      visitor.on('error', () => {}).once('close', () => visitors.delete(visitor));
      this.carry(visitor, port).catch(() => visitor.destroy());
    });
    const listenOn = (local: number) => once(server.listen(local, '127.0.0.1'), 'listening');
    return { server, visitors, ready: listenOn(port).catch(() => listenOn(0)) };
  }

  private async carry(visitor: Socket, port: number): Promise<void> {
    const { client } = await this.link.connection();
    if (visitor.destroyed) return;
    const { child, stop } = client.start(client.arguments('shared', ['-W', `localhost:${port}`]));
    child.stderr.resume();
    child.stdout.pipe(visitor).pipe(child.stdin);
    visitor.once('close', stop);
    await once(child, 'close');
    visitor.destroySoon();
  }
}

function forwardOf(port: number, server: Server): Forward {
  return { port, localPort: (server.address() as AddressInfo).port };
}
