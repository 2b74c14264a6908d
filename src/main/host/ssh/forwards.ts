import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { Forward } from '../../../shared/protocol/ssh.ts';
import type { SshLink } from './link.ts';
import { connectTo } from './sockets.ts';

/** Ports of the other machine on this one's loopback. Tenon does the listening, so an address survives a dropped link. */
export class Forwards {
  private readonly servers = new Map<number, { server: Server; sockets: Set<Socket>; ready: Promise<unknown> }>();

  constructor(
    private readonly link: SshLink,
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
      const { server, sockets = [] } = this.servers.get(port) ?? {};
      server?.close();
      for (const socket of sockets) socket.destroy();
      if (this.servers.delete(port)) this.changed();
    }
  }

  /** On the same number where that is free, since a dev server often writes its port into its pages. */
  private listen(port: number) {
    const sockets = new Set<Socket>();
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      sockets.add(socket);
      socket.on('error', () => {}).once('close', () => sockets.delete(socket));
      this.carry(socket, port).catch(() => socket.destroy());
    });
    const listenOn = (local: number) => once(server.listen(local, '127.0.0.1'), 'listening');
    return { server, sockets, ready: listenOn(port).catch(() => listenOn(0)) };
  }

  private async carry(socket: Socket, port: number): Promise<void> {
    const remote = await connectTo(this.link, port);
    if (socket.destroyed) return void remote.destroy();
    remote.pipe(socket).pipe(remote);
    socket.once('close', () => remote.destroy());
    remote.once('close', () => socket.destroySoon());
  }
}

function forwardOf(port: number, server: Server): Forward {
  return { port, localPort: (server.address() as AddressInfo).port };
}
