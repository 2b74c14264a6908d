import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { messageOf } from '../../../../shared/errors.ts';
import { Memo } from '../../../concurrency/memo.ts';
import type { SharedSocket } from '../../../host/processes.ts';
import { type AuthorizeHost, type HostRequest, nameOfDestination } from '../../../network/destination.ts';
import type { HostProxy } from '../../../network/host-proxy.ts';
import { connectTo, joinStreams, loopbackAddresses } from '../../../network/streams.ts';
import type { Checkout } from '../../checkout.ts';
import { openLinks } from '../job-links.ts';
import { failedConnection, type Obstacle, refusedConnection } from './diagnosis.ts';
import { JobChannel } from './job-channel.ts';

type Dial = () => Promise<Duplex>;

/** The ports in `/proc/net/tcp` and `tcp6` that answer on the loopback. */
function listeningPorts(table: string): number[] {
  const rows = table.matchAll(/^ *\d+: (?:0+|0100007F|0{24}01000000|0{16}FFFF00000100007F):(\w{4}) \S+ 0A /gm);
  return [...rows].map(([, port = '']) => Number.parseInt(port, 16));
}

/**
 * The way out of a checkout's sandboxes, each of which has a network of its own: one Unix socket, to which
 * `resources/sandbox-init.pl` connects. It sends its command's token and one of these requests, and gets `yes` or `no`.
 *
 * - `proxy`: the connection goes on as one to the HTTP proxy.
 * - `may PORT`: whether that port outside the sandbox may be reached. `ports` gets all that could be asked for.
 * - `port PORT`: the connection goes on as one to that port.
 * - `job`, `visit ID`: see `JobChannel`.
 */
export class Relay {
  private readonly commands = new Map<string, Connections>();
  private readonly listening = new Memo(() => this.listen());
  private listener?: { server: Server; path: string; shared?: SharedSocket };
  /** A warm-up can outlast the checkout, and must leave no socket behind. */
  private isOver = false;

  constructor(private readonly checkout: Checkout) {
    checkout.onClose(() => {
      this.isOver = true;
      return this.close();
    });
  }

  /** The socket's path on the host. Absent if the SSH server forwards no sockets. */
  async socket(): Promise<string | undefined> {
    if (this.isOver) return undefined;
    // Something may have cleaned the temporary folder.
    if (this.listener && !existsSync(this.listener.path)) await this.close();
    const { path, shared } = await this.listening.get();
    return shared ? shared.path() : path;
  }

  add(options: ConnectionOptions): Connections {
    const connections = new Connections(this.checkout, this, options);
    this.commands.set(connections.token, connections);
    connections.closed.addEventListener('abort', () => this.commands.delete(connections.token));
    return connections;
  }

  /** A job's port, by its own number or by that of its link. The checkout's commands need no grant for these. */
  async dialJob(port: number): Promise<Dial | undefined> {
    const jobs = this.jobs();
    const ports = await Promise.all(jobs.map((job) => job.list()));
    const owner = jobs.find((_, index) => ports[index]?.includes(port));
    if (owner) return () => owner.connect(port);
    const link = openLinks.get(port);
    const linked = jobs.find((job) => job === link?.source);
    return link && linked && (() => linked.connect(link.port));
  }

  async dialHost(port: number): Promise<Dial | undefined> {
    const { sockets } = this.checkout.host;
    if (!(await this.hostPorts()).includes(port)) return undefined;
    return () => (sockets ? sockets.connectTo(port) : connectTo(loopbackAddresses, port));
  }

  async allPorts(): Promise<number[]> {
    return [...new Set((await Promise.all([this.hostPorts(), ...this.jobs().map((job) => job.list())])).flat())];
  }

  /** Without the links of other checkouts' jobs, which a command must not mistake for its own server. */
  private async hostPorts(): Promise<number[]> {
    const { host } = this.checkout;
    const tables = await Promise.all([host.socketTable('tcp'), host.socketTable('tcp6')]);
    return tables.flatMap(listeningPorts).filter((port) => host.remote || !openLinks.has(port));
  }

  private jobs(): JobChannel[] {
    return [...this.commands.values()].flatMap(({ job }) => job ?? []);
  }

  private async listen() {
    // A socket's path holds about a hundred bytes. Sandboxes have a /tmp of their own, and so do not see this one.
    const path = join(mkdtempSync(join(process.platform === 'win32' ? tmpdir() : '/tmp', 'tenon-relay-')), 'socket');
    const server = createServer({ allowHalfOpen: true }, (socket) => this.admit(socket));
    server.maxConnections = 2048;
    await once(server.listen(path).unref(), 'listening');
    this.listener = { server, path, shared: this.checkout.host.sockets?.share(path) };
    return this.listener;
  }

  private admit(socket: Socket): void {
    const hangUp = () => socket.destroy();
    socket.on('error', hangUp).once('end', hangUp);
    socket.once('data', (line: Buffer) => {
      const [token = '', request = '', argument] = line.toString('latin1', 0, 100).trim().split(' ');
      const command = this.commands.get(token);
      if (!command) return hangUp();
      command.serve(socket.off('end', hangUp), request, Number(argument)).catch(() => socket.end('no\n'));
    });
  }

  private async close(): Promise<void> {
    const { listener } = this;
    this.listener = undefined;
    this.listening.forget();
    if (!listener) return;
    listener.server.close();
    rmSync(dirname(listener.path), { recursive: true, force: true });
    await listener.shared?.close();
  }
}

export interface ConnectionOptions {
  /** Without it, every host is refused. */
  authorizeHost?: AuthorizeHost;
  /** The command line, which a card shows. */
  line: string;
  background?: boolean;
  /** The ports of the checkout's jobs are judged like any other. */
  asksForJobs?: boolean;
}

const refuseAll: AuthorizeHost = () => Promise.reject(new Error('This program runs with no network.'));

/** What one command reaches outside its sandbox, and what it was refused. */
export class Connections {
  readonly token = randomBytes(16).toString('hex');
  readonly job?: JobChannel;
  /** By destination. */
  readonly obstacles = new Map<string, Obstacle>();
  private waitListener?: (answer: Promise<unknown>) => void;
  private readonly closing = new AbortController();
  readonly closed = this.closing.signal;
  private readonly sockets = new Set<Socket>();
  private readonly proxy = new Memo(() => this.startProxy());

  constructor(
    private readonly checkout: Checkout,
    private readonly relay: Relay,
    private readonly options: ConnectionOptions,
  ) {
    if (options.background) this.job = new JobChannel();
  }

  /** The listener is called whenever the command has to wait for the user. */
  onWait(listener: (answer: Promise<unknown>) => void): void {
    this.waitListener = listener;
  }

  /** For a sandbox that shares this computer's loopback: the proxy's port there. */
  async listen(): Promise<number> {
    return (await this.proxy.get()).listen();
  }

  async serve(socket: Socket, request: string, argument: number): Promise<void> {
    this.sockets.add(socket);
    socket.once('close', () => this.sockets.delete(socket));
    if (request === 'job' && this.job) return this.job.attach(socket);
    if (request === 'visit' && this.job) return this.job.arrive(argument, socket);
    if (request === 'ports') return void socket.end(`${(await this.relay.allPorts()).join(' ')}\n`);
    if (request === 'proxy') (await this.proxy.get()).accept(socket);
    else {
      const dial = await this.dialPort(argument);
      if (request === 'may') return void socket.end('yes\n');
      joinStreams(socket, await dial());
    }
    socket.write('yes\n');
  }

  close(): void {
    this.closing.abort();
    for (const socket of this.sockets) socket.destroy();
  }

  private async startProxy(): Promise<HostProxy> {
    const { HostProxy } = await import('../../../network/host-proxy.ts');
    const sharesLoopback = this.checkout.host.machine.platform !== 'linux';
    const proxy = new HostProxy({
      env: this.checkout.config.env,
      authorize: async (request) =>
        void (await (request.host === 'localhost' && !sharesLoopback
          ? this.dialPort(request.port, request.resolvedFrom)
          : this.authorize(request))),
      connectLocal: sharesLoopback ? undefined : async (port) => (await this.dialPort(port))(),
      onFailure: (message) => this.obstacles.set(message, failedConnection(message)),
    });
    this.closed.addEventListener('abort', () => proxy.close());
    return proxy;
  }

  /** Nobody is asked about a port on which nothing listens, as when a script waits for its own server. */
  private async dialPort(port: number, resolvedFrom?: string): Promise<Dial> {
    const toJob = await this.relay.dialJob(port);
    const dial = toJob ?? (await this.relay.dialHost(port));
    if (!dial) throw new Error(`Nothing listens on port ${port}.`);
    if (!toJob || this.options.asksForJobs) await this.authorize({ host: 'localhost', port, resolvedFrom });
    return dial;
  }

  private async authorize(request: HostRequest): Promise<void> {
    const { authorizeHost = refuseAll, line } = this.options;
    const key = nameOfDestination(request);
    try {
      await authorizeHost(
        { ...request, by: line },
        { signal: this.closed, onWait: (answer) => this.waitListener?.(answer) },
      );
      this.obstacles.delete(key);
    } catch (error) {
      this.obstacles.set(key, refusedConnection(request, this.closed.aborted ? undefined : messageOf(error)));
      throw error;
    }
  }
}
