import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { codeOf } from '../../../shared/errors.ts';
import type { JobLink } from '../../../shared/protocol/shell.ts';
import { joinStreams } from '../../network/streams.ts';

/** The ports that a job listens on. */
export interface JobPorts {
  list(): Promise<number[]>;
  /** Absent where they are this computer's own, and need no link. */
  connect?(port: number): Promise<Duplex>;
}

/** The links of every checkout, by their port on this computer. */
export const openLinks = new Map<number, { source: JobPorts; port: number }>();

const maxLinks = 16;
/** A server usually listens soon after it starts. */
const polling = { earlyMs: 250, earlyRounds: 40, laterMs: 1500 };

/** Listens on both loopbacks, so that `localhost` cannot lead to another program. Port 0 takes any that is free. */
async function listenOnLoopback(port: number, accept: (socket: Socket) => void): Promise<Server[]> {
  const [v4, v6] = [createServer({ allowHalfOpen: true }, accept), createServer({ allowHalfOpen: true }, accept)];
  try {
    await once(v4.listen(port, '127.0.0.1').unref(), 'listening');
    await once(v6.listen(portOf(v4), '::1').unref(), 'listening').catch((error) => {
      if (codeOf(error) === 'EADDRINUSE') throw error;
    });
    return [v4, v6];
  } catch (error) {
    v4.close();
    if (port === 0) throw error;
    return listenOnLoopback(0, accept);
  }
}

const portOf = (server: Server) => (server.address() as AddressInfo).port;

/** Gives each port of a job an address on this computer: the same number if that is free, as pages often name it. */
export class JobLinks {
  private readonly open = new Map<number, { localPort: number; servers: Server[] }>();
  /** A server that restarts gets the same address again. */
  private readonly lastUsed = new Map<number, number>();
  private readonly sockets = new Set<Socket>();
  private updating: Promise<unknown> = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private closed = false;
  private expectations = 0;
  private onFirst = () => {};
  /** Resolves when there is a link. */
  readonly first = new Promise<void>((resolve) => (this.onFirst = resolve));

  constructor(
    private readonly source: JobPorts,
    private readonly changed: () => void,
  ) {
    this.poll(0);
  }

  get list(): JobLink[] {
    const links = [...this.open].map(([port, { localPort }]) => ({ port, url: `http://localhost:${localPort}/` }));
    return links.sort((a, b) => a.port - b.port);
  }

  /** Looks at the job's ports now. If that fails, the links stay as they are. */
  async update(): Promise<void> {
    this.updating = this.updating.then(async () => this.match(await this.source.list())).catch(() => {});
    await this.updating;
  }

  /** For when the job has printed something: a server says so as soon as it listens. */
  expect(): void {
    if (this.open.size === 0 && this.expectations++ < polling.earlyRounds) void this.update();
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.updating;
    await this.match([]);
    for (const socket of this.sockets) socket.destroy();
  }

  private poll(round: number): void {
    if (this.closed) return;
    const pauseMs = round < polling.earlyRounds ? polling.earlyMs : polling.laterMs;
    this.timer = setTimeout(() => this.update().then(() => this.poll(round + 1)), pauseMs).unref();
  }

  private async match(ports: number[]): Promise<void> {
    const wanted = this.closed ? [] : ports.filter((port) => port > 0 && port < 2 ** 16).slice(0, maxLinks);
    const gone = [...this.open].filter(([port]) => !wanted.includes(port));
    const added = wanted.filter((port) => !this.open.has(port));
    for (const [port, { localPort, servers }] of gone) {
      for (const server of servers) server.close();
      if (servers.length > 0) openLinks.delete(localPort);
      this.open.delete(port);
    }
    for (const port of added) this.open.set(port, await this.link(port));
    if (added.length > 0) this.onFirst();
    if (gone.length + added.length > 0) this.changed();
  }

  private async link(port: number) {
    const { source } = this;
    if (!source.connect) return { localPort: port, servers: [] };
    // The low ports are those of the system's own services.
    const servers = await listenOnLoopback(this.lastUsed.get(port) ?? (port < 1024 ? 0 : port), (socket) => {
      this.sockets.add(socket);
      socket.on('error', () => {}).once('close', () => this.sockets.delete(socket));
      source.connect?.(port).then(
        (stream) => joinStreams(socket, stream),
        () => socket.destroy(),
      );
    });
    const localPort = portOf(servers[0] as Server);
    this.lastUsed.set(port, localPort);
    openLinks.set(localPort, { source, port });
    return { localPort, servers };
  }
}
