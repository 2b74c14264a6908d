import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../shared/errors.ts';
import type { LinkState } from '../../../shared/protocol/ssh.ts';
import type { OutputField } from './channel.ts';
import type { Login } from './client.ts';
import { SshConnection } from './connection.ts';
import { ConnectError, LinkLost } from './failures.ts';

const longestPauseMs = 15_000;
const triesForACall = 4;

/** The link to one machine. It outlives its connections: when one drops, it makes the next. */
export class SshLink {
  state: LinkState = { state: 'connecting' };
  readonly name: string;
  private newest?: SshConnection;
  private current?: Promise<SshConnection>;
  /** The prefix of the last connection that worked. */
  private earlier?: string;
  private timer?: NodeJS.Timeout;
  private failures = 0;
  private closed = false;

  constructor(
    private readonly login: Login,
    private readonly changed: () => void,
  ) {
    this.name = login.destination.name;
  }

  /** One try, or the one that is under way. */
  connect(): Promise<SshConnection> {
    if (this.closed) return Promise.reject(new Error(`The connection to ${this.name} has been closed.`));
    this.current ??= this.attempt();
    return this.current;
  }

  /** Retries for a few seconds. */
  async connection(): Promise<SshConnection> {
    const giveUp = performance.now() + 10_000;
    for (let tries = 1; ; tries++) {
      try {
        return await this.connect();
      } catch (error) {
        const givesUp = this.closed || this.state.state === 'down';
        if (givesUp || tries === triesForACall || performance.now() > giveUp) throw error;
        await delay(500 * tries);
      }
    }
  }

  /** For a script that changes nothing, and so may be sent again if the connection drops under it. */
  async query(script: string): Promise<OutputField[]> {
    const send = async () => (await this.connection()).files.run(script);
    return send().catch((error) => (error instanceof LinkLost ? send() : Promise.reject(error)));
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.newest?.close();
  }

  private async attempt(): Promise<SshConnection> {
    clearTimeout(this.timer);
    if (this.state.state !== 'reconnecting') this.change({ state: this.earlier ? 'reconnecting' : 'connecting' });
    const connection = new SshConnection(this.login);
    this.newest = connection;
    try {
      await connection.open(this.earlier);
    } catch (error) {
      this.failed(error);
      throw error;
    }
    this.earlier = connection.prefix;
    this.change({ state: 'connected' });
    const since = performance.now();
    void connection.closed.then(() => {
      // A connection that drops at once, again and again, is retried after longer and longer pauses.
      if (performance.now() - since > longestPauseMs) this.failures = 0;
      this.failed(new LinkLost(this.name));
    });
    return connection;
  }

  private failed(error: unknown): void {
    this.current = undefined;
    if (this.closed) return;
    const givesUp = !this.earlier || (error instanceof ConnectError && error.needsUser);
    this.change({ state: givesUp ? 'down' : 'reconnecting', problem: messageOf(error) });
    if (givesUp) return;
    const pauseMs = Math.min(250 * 2 ** this.failures++, longestPauseMs);
    this.timer = setTimeout(() => this.connect().catch(() => {}), pauseMs).unref();
  }

  private change(state: LinkState): void {
    this.state = state;
    this.changed();
  }
}

/** Makes something once for each connection, on first use. */
export function perConnection<Value>(link: SshLink, create: (connection: SshConnection) => Promise<Value>) {
  const values = new WeakMap<SshConnection, Promise<Value>>();
  return async (): Promise<Value> => {
    const connection = await link.connection();
    const value = values.get(connection) ?? create(connection);
    values.set(connection, value);
    return value;
  };
}
