import { posix } from 'node:path';
import { messageOf } from '../../../shared/errors.ts';
import type { CommandProposal } from '../../../shared/proposal.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import { Memo } from '../../concurrency/memo.ts';
import { type ProcessLaunch, withoutPasswords } from '../../host/processes.ts';
import type { AuthorizeHost } from '../../network/destination.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { isSecretFile } from '../files/secret-files.ts';
import { savedOutputsOf } from '../saved-output.ts';
import { secretsOf } from '../secrets/secrets.ts';
import { type CommandProcess, type Followed, type FollowOptions, follow } from './follow.ts';
import { findInterpreter, lineArguments, nonInteractiveEnv, throughOnePipe } from './interpreter.ts';
import type { JobPorts } from './job-links.ts';
import { activate, type PythonEnvironment, PythonFinder } from './python.ts';
import type { Obstacle } from './sandbox/diagnosis.ts';
import { explainUnavailable, switchedOffNote } from './sandbox/messages.ts';
import { type Confinement, Sandbox } from './sandbox/sandbox.ts';
import { splitWords } from './words.ts';

const maxLineBytes = 100_000;

export type CommandRequest = Pick<CommandProposal, 'line' | 'network' | 'unsandboxed' | 'background' | 'purpose'> & {
  folder?: string;
};

export interface StartOptions extends Omit<Confinement, 'network' | 'command' | 'onePipe'> {
  /** Judges its connections. Without this, every host is refused. */
  authorizeHost?: AuthorizeHost;
  /** The proposal's line as a program and its arguments. They are started directly, with no shell. */
  argv?: string[];
  /** `false` leaves the project's Python environment out. */
  python?: boolean;
}

export interface CommandResult extends Followed {
  obstacles: Obstacle[];
  /** For the model: the sandbox has switched something off. */
  note?: string;
}

export interface SpawnOptions extends Confinement, Pick<ProcessLaunch, 'program' | 'args' | 'stdin' | 'input'> {
  cwd?: string;
  /** Puts the project's Python environment on the PATH. */
  python?: boolean;
  /** Where the sandbox cannot start and the settings do not require it, run unconfined instead of rejecting. */
  orUnconfined?: boolean;
  /** Does not wait to learn whether the sandbox works. If it does not, the program fails to start. */
  onlyConfined?: boolean;
  /** The session's, where there is one. */
  settings?: Settings;
}

export interface Started {
  process: CommandProcess;
  /** Those of a job. Absent where it shares the host's network and nothing can list them. */
  ports?: JobPorts;
  /** To be called once it has ended. Returns a note for the model if something had to be switched off. */
  afterExit(): Promise<string | undefined>;
  /** What the sandbox has kept it from doing so far. */
  diagnose(output: string): Promise<Obstacle[]>;
}

/** Runs project code: commands that were proposed and allowed, and long-lived programs such as language servers. */
class Shell {
  readonly sandbox: Sandbox;
  private readonly pythons: PythonFinder;
  private readonly interpreter = new Memo(() => findInterpreter(this.checkout.host));
  private readonly learned = new Memo(() => this.learnLookups());
  private readonly warned = new Set<string>();

  constructor(private readonly checkout: Checkout) {
    this.sandbox = new Sandbox(checkout);
    this.pythons = new PythonFinder(checkout, (options) => this.spawn(options));
  }

  /** Finds out, side by side, all that a first command would find out one after the other. */
  async warmUp(): Promise<void> {
    await Promise.all([this.sandbox.state(), this.interpreter.get(), this.learned.get()]);
  }

  /** Says how the line would run. Rejects if it cannot run at all. */
  async propose(request: CommandRequest, settings = this.checkout.config.settings): Promise<CommandProposal> {
    const { line, folder = '.', network, unsandboxed, background, purpose } = request;
    if (line.includes('\0')) throw new Error('A command cannot hold a NUL character.');
    if (Buffer.byteLength(line) > maxLineBytes) {
      throw new Error(`A command holds at most ${maxLineBytes} bytes. Write it to a script, and run that.`);
    }
    const shell = settings.shell ?? 'sandboxed';
    if (shell === 'off') plainProgram(line);
    // What fails is met again below.
    if (shell === 'sandboxed') this.warmUp().catch(() => {});
    const powershell = shell !== 'off' && (await this.interpreter.get()).kind === 'powershell';
    const leaves = shell === 'sandboxed' && (!(await this.confines(settings)) || unsandboxed);
    return {
      ...{ kind: 'command', line, folder, shell },
      ...(powershell && { powershell }),
      ...(shell === 'sandboxed' && network && { network }),
      ...(leaves && { unsandboxed: true }),
      ...(background && { background }),
      ...(purpose && { purpose }),
    };
  }

  /** Runs a proposal that was allowed. On abort it resolves too, once no process is left. */
  async run(proposal: CommandProposal, options: StartOptions & FollowOptions): Promise<CommandResult> {
    const { process, afterExit, diagnose } = await this.start(proposal, options, !options.stdoutBytes);
    const result = await follow(process, { ...options, createFile: outputFileFor(this.checkout, proposal) });
    return { ...result, note: await afterExit(), obstacles: await diagnose(result.output) };
  }

  async start(proposal: CommandProposal, options: StartOptions, onePipe: boolean): Promise<Started> {
    const { host, root } = this.checkout;
    const { line, network, background } = proposal;
    const { restriction, authorizeHost } = options;
    if (proposal.readOnly && !restriction)
      throw new Error('A command that was allowed as read-only must run restricted.');
    if ((proposal.rehearsed || proposal.dryRun) && !(restriction?.overlay && isConfined(proposal)))
      throw new Error('A command that was allowed as a rehearsal must run on an overlay.');
    const interpreter = await this.interpreter.get();
    const [program = '', ...args] =
      options.argv ??
      (proposal.shell === 'off'
        ? plainProgram(proposal.line)
        : [interpreter.program, ...lineArguments(interpreter, proposal.line)]);
    const command = { line, background, authorizeHost };
    const readOnly = options.readOnly || proposal.readOnly;
    const { plain, confined } = await this.prepare(
      { program, args, cwd: posix.join(root, proposal.folder) },
      { python: !restriction, ...options, network, readOnly, command, onePipe },
      isConfined(proposal),
    );
    const { launch = plain, connections, secrets = [] } = confined ?? {};
    for (const secret of secrets) secretsOf(this.checkout).addValue(secret, "a registry's credential");
    const process = await host
      .spawn(onePipe && proposal.shell !== 'off' && !confined?.isOnePipe ? throughOnePipe(interpreter, launch) : launch)
      .catch((error) => {
        connections?.close();
        throw error;
      });
    // In the sandbox, whatever is left dies with the shell. Elsewhere it has to be looked for.
    const contained = confined && host.machine.platform === 'linux';
    const exited = process.exited.finally(() => {
      connections?.close();
      return contained ? undefined : process.kill();
    });
    return {
      process: { ...process, exited, contained, onWait: (listener) => connections?.onWait(listener) },
      ports: confined?.ports,
      afterExit: async () => switchedOffNote((await confined?.afterExit(await exited.catch(() => undefined))) ?? []),
      diagnose: async (output) => (await confined?.diagnose(output)) ?? [],
    };
  }

  /** Starts a program that needs no approval of its own, confined as the settings say. */
  async spawn(options: SpawnOptions): Promise<Started['process']> {
    const { host, root, config } = this.checkout;
    const { program, args, stdin, input, cwd = root, settings = config.settings } = options;
    const confines = options.onlyConfined || (await this.confines(settings));
    const { plain, confined } = await this.prepare({ program, args, stdin, input, cwd }, options, confines);
    if (confined) {
      const { connections } = confined;
      const process = await host.spawn(confined.launch).catch((error) => {
        connections?.close();
        throw error;
      });
      void process.exited
        .finally(() => connections?.close())
        .then(confined.afterExit)
        .then(switchedOffNote, messageOf)
        .then((note) => note && this.warnOnce(note));
      return connections ? { ...process, onWait: (listener) => connections.onWait(listener) } : process;
    }
    const state = settings.shell || options.orUnconfined ? undefined : await this.sandbox.state();
    if (state?.available === false) throw new Error(explainUnavailable(state));
    return host.spawn(plain);
  }

  /** Whether programs run in the sandbox. Rejects if the settings require it and it cannot start. */
  async confines(settings = this.checkout.config.settings): Promise<boolean> {
    if (settings.shell === 'unsafe' || settings.shell === 'off') return false;
    const state = await this.sandbox.state();
    if (state.available) return true;
    if (settings.shell) throw new Error(`${explainUnavailable(state)} Until then, commands are refused.`);
    this.warnOnce(`${explainUnavailable(state)} Until then, each command asks to run outside the sandbox.`);
    return false;
  }

  async python(): Promise<PythonEnvironment | undefined> {
    return this.checkout.config.settings.detectPython ? this.pythons.find() : undefined;
  }

  /** Gives a launch its environment and, if it `confines`, its sandbox. */
  private prepare(launch: ProcessLaunch, options: Confinement & { python?: boolean }, confines: boolean) {
    return this.sandbox.lookups.run(async () => {
      const { env, readable } = await this.environment(options);
      const plain = { ...launch, env };
      return { plain, confined: confines ? await this.sandbox.confine(plain, { ...options, readable }) : undefined };
    });
  }

  private learnLookups(): Promise<void> {
    return this.sandbox.lookups.learn(async () => {
      const [{ env }] = await Promise.all([this.environment({}), this.pythons.findInProject()]);
      await this.sandbox.layOutUnused({ program: 'true', args: [], cwd: this.checkout.root, env });
    });
  }

  private async environment(options: Pick<SpawnOptions, 'python' | 'env' | 'readable' | 'restriction'>) {
    const { host } = this.checkout;
    const [user, python, problem] = await Promise.all([
      host.environment(),
      options.python ? this.python() : undefined,
      host.loginProblem?.(),
    ]);
    if (problem) this.warnOnce(problem);
    // Beside NO_COLOR it would make every Node program print a warning.
    const { FORCE_COLOR: _, ...inherited } = python ? activate(python, user, host.machine.platform) : user;
    const env = {
      ...(options.restriction ? withoutPasswords(inherited) : inherited),
      ...nonInteractiveEnv,
      ...options.env,
    };
    return { env, readable: [...(options.readable ?? []), ...(python ? [python.folder] : [])] };
  }

  private warnOnce(text: string): void {
    if (this.warned.has(text)) return;
    this.warned.add(text);
    this.checkout.notify('workspaces/notice', { workspace: this.checkout.id, level: 'warning', text });
  }
}

/** Saved output is read with no card, so that of a command which names a secret file is not saved. */
export function outputFileFor(checkout: Checkout, { line }: CommandProposal): FollowOptions['createFile'] {
  return line.split(/[\s'"<>=;|&()*]+/).some(isSecretFile) ? undefined : () => savedOutputsOf(checkout).create();
}

/** What the model is told of the sandbox's part in a command's outcome. */
export function sandboxNotes({ note, obstacles }: Pick<CommandResult, 'note' | 'obstacles'>): string[] {
  return [...(note ? [note] : []), ...obstacles.map(({ text }) => text)];
}

export function isConfined({ shell, unsandboxed }: CommandProposal): boolean {
  return shell === 'sandboxed' && !unsandboxed;
}

function plainProgram(line: string): string[] {
  const split = splitWords(line);
  if ('words' in split) return split.words;
  const found = /['"\\]/.test(split.operator) ? 'an unclosed quote' : `the operator ${JSON.stringify(split.operator)}`;
  throw new Error(`The shell is off, so a command is one program with its arguments, and this has ${found}.`);
}

export const shellOf = perCheckout((checkout) => new Shell(checkout));
