import { constants } from 'node:os';
import { PassThrough, type Readable } from 'node:stream';
import { readLoginPath } from '../local/login-path.ts';
import { ptyTerminal } from '../local/terminal.ts';
import type { Exit, HostProcesses, Process, ProcessLaunch } from '../processes.ts';
import { withoutSecrets } from '../processes.ts';
import type { Launcher, SshConnection } from './connection.ts';
import { LinkLost } from './failures.ts';
import { perConnection, type SshLink } from './link.ts';
import { octal, printing, quote, script, words } from './script.ts';
import { connectTo, shareSocket } from './sockets.ts';

/** sshd hands this to the user's own shell, which may be fish or csh. They all read these quotes alike. */
function loginShellIn(folder: string, command?: string): string {
  const spelled = (text: string) => `"$(printf "${[...Buffer.from(text)].map(octal).join('')}")"`;
  const running = command === undefined ? '' : ` -i -c ${spelled(command)}`;
  return `exec /bin/sh -c 'cd ${spelled(folder)}; COLORTERM=truecolor exec "\${SHELL:-/bin/sh}" -l${running}'`;
}

export function sshProcesses(link: SshLink): HostProcesses {
  // The socket of a forwarded agent is new with each connection.
  const login = perConnection(link, async ({ env }) => {
    const visible = withoutSecrets({ SHELL: '/bin/sh', ...env });
    const { path, problem } = await readLoginPath(visible, (launch) => startProcess(link, launch));
    return { env: { ...visible, PATH: path }, problem };
  });
  const environment = async () => ({ ...(await login()).env });

  return {
    environment,
    wholeEnvironment: async () => (await link.connection()).env,
    loginProblem: async () => (await login()).problem,
    async which(programs) {
      const finding = programs.map((program) => `locate ${quote(program)} "$folders" && printf %s "$found"; mark`);
      const fields = await link.query([`folders=${quote((await environment()).PATH)}`, ...finding].join('\n'));
      return programs.map((_, at) => fields[at]?.bytes.toString() || undefined);
    },
    spawn: async (launch) => startProcess(link, { ...launch, env: launch.env ?? (await environment()) }),
    async terminal(cwd, size, onOutput, command) {
      const { client } = await link.connection();
      const args = client.arguments('any', ['-tt'], loginShellIn(cwd, command));
      return ptyTerminal({ program: 'ssh', args, cwd: client.folder, env: client.login.env }, size, onOutput);
    },
    sockets: { connectTo: (port) => connectTo(link, port), share: (path) => shareSocket(link, path) },
    socketTable: async (kind) => String((await link.query(`cat /proc/net/${kind}`))[0]?.bytes),
  };
}

/** The variables are set by the shell itself, because arguments can be seen by every user of that machine. */
function launchScript({ program, args, cwd, env = {}, stdin, input, absent }: ProcessLaunch): string {
  const variables = Object.entries(env).filter(([name]) => /^[a-z_]\w*$/i.test(name));
  const setting = variables.map(([name, value]) => `command export ${name}=${quote(value)}\n`).join('');
  const launch = `launch ${words([cwd, env.PATH ?? '', program, ...args])}`;
  const fed = input
    ? `{ ${printing(Buffer.from(input))}; } 2>/dev/null | ${launch}`
    : `${launch}${stdin ? '' : ' </dev/null'}`;
  const tests = absent?.map((path) => ` && [ ! -e ${quote(path)} ] && [ ! -L ${quote(path)} ]`);
  const functions = `set_environment() { :\n${setting}}\nstill_absent() { ${tests ? `:${tests.join('')}` : '! :'}; }`;
  return `${script('programs')}\n${functions}\n{ ${fed}; exit; }\n`;
}

/** A program on the other machine, in a session of its own. */
class RemoteProcess {
  readonly stdout = new PassThrough({ highWaterMark: 2 ** 16 });
  readonly stderr = new PassThrough({ highWaterMark: 2 ** 16 });
  /** Resolves with the first mark of `launch`, or with nothing if the session ends before it. */
  readonly started: Promise<string | undefined>;
  readonly exited: Promise<Exit>;
  private ending?: Promise<void>;

  constructor(
    private readonly link: SshLink,
    private readonly connection: SshConnection,
    private readonly launcher: Launcher,
    private readonly supervisor = false,
  ) {
    const { channel } = launcher;
    const stdout = this.pipe('stdout');
    const stderr = this.pipe('stderr');
    this.started = Promise.race([stdout.first, channel.closed.then(() => undefined)]);
    const reported = Promise.all([stdout.exit, stderr.exit]).then(([report]) => report);
    this.exited = Promise.race([reported, channel.closed]).then(async (report) => {
      if (report !== undefined) return this.exitOf(report);
      return (await this.started) === 'started' ? this.vanished() : { code: null };
    });
    void Promise.all([this.exited, channel.closed]).then(() => {
      this.stdout.end();
      this.stderr.end();
    });
    // A stray child can keep the session open, and a connection has only so many.
    const unread = [this.stdout, this.stderr].map((stream) => new Promise((done) => stream.once('close', done)));
    void Promise.all([this.exited, ...unread]).then(channel.stop);
  }

  kill(): Promise<void> {
    this.ending ??= this.end();
    return this.ending;
  }

  private async end(): Promise<void> {
    const { channel, variable } = this.launcher;
    channel.child.stdout.resume();
    channel.child.stderr.resume();
    // A new connection begins by ending all that the last one had started.
    await this.connection.control
      .run(`end_tree ${variable} ${quote(channel.leader)} ${this.supervisor ? 1 : ''}`)
      .catch(() => this.link.connection())
      .catch(() => {});
  }

  private pipe(name: 'stdout' | 'stderr') {
    const { channel } = this.launcher;
    const [source, sink] = [channel.child[name] as Readable, this[name]];
    const hear: { first?(text: string): void; exit?(report: string): void } = {};
    let isOver = false;
    channel[name] = {
      data: (bytes) => {
        if (!isOver && !sink.destroyed && !sink.write(bytes) && !this.ending) source.pause();
      },
      mark: (text) => {
        if (!text.startsWith('exit ')) return hear.first?.(text);
        // What follows is a stray child's output, unless sshd runs us inside a forced command, which may print too.
        isOver = 'SSH_ORIGINAL_COMMAND' in this.connection.env;
        hear.exit?.(text.slice(5));
      },
    };
    for (const event of ['drain', 'close']) sink.on(event, () => source.resume());
    return {
      first: new Promise<string>((resolve) => Object.assign(hear, { first: resolve })),
      exit: new Promise<string>((resolve) => Object.assign(hear, { exit: resolve })),
    };
  }

  /** A shell reports a signal as a code past 128, which a program may also choose itself. */
  private exitOf(report: string): Exit {
    const code = Number.parseInt(report, 10);
    if (!this.ending && report.endsWith('absent')) return { code, stillAbsent: true };
    const signal = (['SIGTERM', 'SIGKILL'] as const).find((name) => constants.signals[name] === code - 128);
    return this.ending && signal ? { code: null, signal } : { code };
  }

  private async vanished(): Promise<Exit> {
    try {
      await this.connection.control.run('');
      return { code: null, signal: 'SIGKILL' };
    } catch {
      const note =
        'It may have done part of its work, and was not run again. It is ended as soon as either side can do so.';
      this.stderr.write(`\nThe connection to ${this.link.name} was lost while this ran. ${note}\n`);
      return { code: null, signal: 'SIGHUP' };
    }
  }
}

export async function startProcess(link: SshLink, launch: ProcessLaunch): Promise<Process> {
  const text = launchScript(launch);
  const connection = await link.connection();
  const launcher = await connection.launcher();
  const process = new RemoteProcess(link, connection, launcher, launch.supervisor);
  const { stdin } = launcher.channel.child;
  stdin.write(text);
  // Input must wait for this, or the shell would read it ahead as part of its script.
  const outcome = await process.started;
  if (outcome === 'started') {
    const { stdout, stderr, exited } = process;
    return { stdin: launch.stdin ? stdin : null, stdout, stderr, exited, kill: () => process.kill() };
  }
  if (!outcome)
    throw new Error(`${new LinkLost(link.name).message} The command may have started, and was not run again.`);
  const missing = `${launch.program} was not found${launch.program.includes('/') ? '' : ' on the PATH'}`;
  const message = outcome === 'no-folder' ? 'The folder to run in is no longer there' : missing;
  throw Object.assign(new Error(message), { code: 'ENOENT' });
}
