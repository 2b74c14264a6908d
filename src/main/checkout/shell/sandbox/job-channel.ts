import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { unlessAborted } from '../../../concurrency/timing.ts';
import type { JobPorts } from '../job-links.ts';

const answerMs = 5000;

/**
 * The ports inside a job's sandbox. Its first process keeps a connection to the relay open, on which it gets `ports`
 * or `visit ID PORT`. For a visit it connects to both ends, so Tenon never opens a path that a command could have changed.
 */
export class JobChannel implements JobPorts {
  private socket?: Socket;
  private ports: number[] = [];
  private listing?: { answered: Promise<void>; resolve(): void };
  private readonly visits = new Map<number, (socket: Socket) => void>();
  private visitCount = 0;

  attach(socket: Socket): void {
    if (this.socket) throw new Error('The job has its channel already.');
    this.socket = socket;
    const heard = (answer?: Buffer) => {
      this.ports = [...new Set(answer?.toString('latin1', 0, 1000).match(/\d+/g)?.map(Number))];
      this.listing?.resolve();
      this.listing = undefined;
    };
    socket.on('data', heard).once('end', () => socket.destroy());
    socket.once('close', () => heard());
  }

  /** A job that is too busy to answer keeps the ports that it had. */
  async list(): Promise<number[]> {
    if (!this.socket?.writable) return [];
    if (!this.listing) {
      let resolve = () => {};
      this.listing = { answered: new Promise((answered) => (resolve = answered)), resolve: () => resolve() };
      this.socket.write('ports\n');
    }
    await unlessAborted(this.listing.answered, AbortSignal.timeout(answerMs)).catch(() => {});
    return this.ports;
  }

  connect(port: number): Promise<Duplex> {
    const id = ++this.visitCount;
    const arrived = new Promise<Socket>((resolve) => this.visits.set(id, resolve));
    this.socket?.write(`visit ${id} ${port}\n`);
    return unlessAborted(arrived, AbortSignal.timeout(4 * answerMs)).finally(() => this.visits.delete(id));
  }

  arrive(id: number, socket: Socket): void {
    const waiting = this.visits.get(id);
    if (!waiting) throw new Error('Nobody waits for this connection.');
    socket.pause().write('yes\n');
    waiting(socket);
  }
}
