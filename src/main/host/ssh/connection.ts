import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { posix } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { abandonedAfterMs } from '../files.ts';
import type { Machine } from '../host.ts';
import { openChannel, RemoteShell, type ShellChannel } from './channel.ts';
import { type Login, type Role, SshClient } from './client.ts';
import { ConnectError, LinkLost } from './failures.ts';
import { script } from './script.ts';

const spareShells = 2;
const closeTimeoutMs = 6000;
const tools = 'awk cat chmod cut find grep head ln mkdir mv readlink rm sed stat tail tr xargs';

/** The system, the tools that are missing and each variable, with a NUL between them. */
const describeMachine = [
  'uname -s',
  `for tool in ${tools}; do command -v $tool >/dev/null || echo $tool; done`,
  'env -0 || env | tr "\\n" "\\000"',
].join('; printf "\\000"; ');

/** Marks the shell that writes. It does not contain the prefix, because `end_tree` must not kill a write. */
const writerVariable = (prefix: string) => prefix.replace('_SSH_', '_WRITER_');

/** A shell that waits to become one program. `variable` is in its environment, and so in that of all it starts. */
export interface Launcher {
  channel: ShellChannel;
  variable: string;
}

/** One SSH connection, from signing in until it drops. */
export class SshConnection {
  /** Starts the variable of every process that is started through it. */
  readonly prefix = `TENON_SSH_${randomBytes(8).toString('hex')}_`;
  readonly client: SshClient;
  readonly closed: Promise<unknown>;
  private readonly ending = new AbortController();
  private readonly spares: Promise<Launcher | undefined>[] = [];
  private launched = 0;
  /** Ends processes, and so never waits behind a large read. When its input ends, it ends them all. */
  control!: RemoteShell;
  /** Reads and writes. Its session takes two round trips to open. Until then `control` reads, and writes wait. */
  files!: RemoteShell;
  writer!: Promise<RemoteShell>;
  machine!: Machine;
  env!: Record<string, string>;

  constructor(login: Login) {
    this.client = new SshClient(login);
    setMaxListeners(0, this.ending.signal);
    this.closed = new Promise((resolve) => this.ending.signal.addEventListener('abort', resolve));
  }

  /** `earlier` is the prefix of a connection that dropped. The other side may not have noticed, and may still be writing. */
  async open(earlier?: string): Promise<void> {
    try {
      const library = [script('read'), script('write'), script('programs'), script('end')].join('\n');
      const setUp = `export LC_ALL=C; abandoned_after=${abandonedAfterMs / 1000}; cd /\n${library}`;
      const guard = `trap 'end_tree ${this.prefix} 2>/dev/null' EXIT; trap exit HUP PIPE TERM`;
      const { shell, greeting } = await this.shell('master', '/bin/sh', `${setUp}\n${guard}`, describeMachine);
      this.readMachine(greeting);
      if (earlier) await shell.run(`end_tree ${earlier}; await_writes ${writerVariable(earlier)}`);
      [this.control, this.files] = [shell, shell];
      this.writer = this.shell('any', `env ${writerVariable(this.prefix)}=1 /bin/sh`, setUp).then(
        (own) => (this.files = own.shell),
        () => shell,
      );
      this.openSpares();
    } catch (error) {
      this.drop();
      throw error;
    }
  }

  /** Opening a session takes round trips of its own, so a few are opened ahead. */
  async launcher(): Promise<Launcher> {
    const spare = this.spares.shift();
    this.openSpares();
    const ready = await spare;
    return ready?.channel.child.exitCode === null ? ready : this.openLauncher('any');
  }

  async close(): Promise<void> {
    const ended = this.control?.run(`end_tree ${this.prefix}`).catch(() => {});
    await Promise.race([ended, delay(closeTimeoutMs, undefined, { ref: false })]);
    this.drop();
  }

  private drop(): void {
    this.ending.abort(new LinkLost(this.client.name));
    this.client.close();
  }

  /** Nothing waits for `setUp`, because later scripts are in line behind it. */
  private async shell(role: Role, program: string, setUp: string, first?: string) {
    const channel = await openChannel(this.client, role, program, this.ending.signal, first);
    void channel.closed.then(() => this.drop());
    const shell = new RemoteShell(channel, this.client.name);
    shell.run(setUp).catch(() => {});
    return { shell, greeting: channel.greeting };
  }

  private readMachine(description: string): void {
    const [system = '', missing = '', ...variables] = description.split('\0');
    if (missing) throw new ConnectError(`${this.client.name} lacks ${missing.trim().replaceAll('\n', ', ')}.`, true);
    const pairs = variables.map((pair) => /^([^=]+)=(.*)$/s.exec(pair)?.slice(1) ?? []);
    this.env = Object.fromEntries(pairs.filter(([name]) => name && !/^(?:_|SHLVL|PWD|OLDPWD)$/.test(name)));
    const home = this.env.HOME ?? '/';
    const tenonHome = posix.resolve(home, this.env.TENON_HOME?.trim() || '.tenon');
    this.machine = { platform: system.trim().toLowerCase() as NodeJS.Platform, home, tenonHome };
  }

  private openSpares(): void {
    while (this.spares.length < spareShells) this.spares.push(this.openLauncher('shared').catch(() => undefined));
  }

  private async openLauncher(role: Role): Promise<Launcher> {
    const variable = `${this.prefix}${++this.launched}=`;
    return {
      variable,
      channel: await openChannel(this.client, role, `env -i ${variable}1 /bin/sh`, this.ending.signal),
    };
  }
}
