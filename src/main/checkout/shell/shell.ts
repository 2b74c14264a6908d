import { posix } from 'node:path';
import { messageOf } from '../../../shared/errors.ts';
import type { CommandProposal } from '../../../shared/proposal.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import { Memo } from '../../concurrency/memo.ts';
import type { Process, ProcessLaunch } from '../../host/processes.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { isSecretFile } from '../files/secret-files.ts';
import { savedOutputsOf } from '../saved-output.ts';
import { type Followed, type FollowOptions, follow } from './follow.ts';
import { findInterpreter, lineArguments, nonInteractiveEnv, throughOnePipe } from './interpreter.ts';
import { activate, type PythonEnvironment, PythonFinder } from './python.ts';
import { explainUnavailable, sandboxHint, switchedOffNote } from './sandbox/messages.ts';
import { type Confinement, Sandbox } from './sandbox/sandbox.ts';
import { splitWords } from './words.ts';

const maxLineBytes = 100_000;

export type CommandRequest = Pick<CommandProposal, 'line' | 'network' | 'unsandboxed' | 'background' | 'purpose'> & {
  folder?: string;
};

export interface StartOptions extends Omit<Confinement, 'network'> {
  /** The proposal's line as a program and its arguments. They are started directly, with no shell. */
  argv?: string[];
  /** `false` leaves the project's Python environment out. */
  python?: boolean;
}

export interface CommandResult extends Followed {
  /** For the model: the sandbox is the likely cause of a failure, or has switched something off. */
  hint?: string;
}

export interface SpawnOptions extends Confinement, Pick<ProcessLaunch, 'program' | 'args' | 'stdin'> {
  cwd?: string;
  /** Puts the project's Python environment on the PATH. */
  python?: boolean;
  /** Where the sandbox cannot start and the settings do not require it, run unconfined instead of rejecting. */
  orUnconfined?: boolean;
  /** The session's, where there is one. */
  settings?: Settings;
}

export interface Started {
  process: Process;
  /** To be called once it has ended. Returns a note for the model if something had to be switched off. */
  afterExit(): Promise<string | undefined>;
}

/** Runs project code: commands that were proposed and allowed, and long-lived programs such as language servers. */
class Shell {
  readonly sandbox: Sandbox;
  private readonly pythons: PythonFinder;
  private readonly interpreter = new Memo(() => findInterpreter(this.checkout.host));
  private backgroundJobs = 0;
  private readonly warned = new Set<string>();

  constructor(private readonly checkout: Checkout) {
    this.sandbox = new Sandbox(checkout);
    this.pythons = new PythonFinder(checkout, (options) => this.spawn(options));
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
    const { process, afterExit } = await this.start(proposal, options, !options.stdoutBytes);
    const result = await follow(process, { ...options, createFile: outputFileFor(this.checkout, proposal) });
    const failedInside = result.code !== 0 && isConfined(proposal);
    const hint = (await afterExit()) ?? (failedInside ? sandboxHint(result.output, proposal) : undefined);
    return { ...result, ...(hint && { hint }) };
  }

  async start(proposal: CommandProposal, options: StartOptions, onePipe: boolean): Promise<Started> {
    const { host, root } = this.checkout;
    const interpreter = await this.interpreter.get();
    const [program = '', ...args] =
      options.argv ??
      (proposal.shell === 'off'
        ? plainProgram(proposal.line)
        : [interpreter.program, ...lineArguments(interpreter, proposal.line)]);
    const { env, readable } = await this.environment({ python: true, ...options });
    const plain = { program, args, cwd: posix.join(root, proposal.folder), env };
    const { network, background } = proposal;
    const ports = { share: background, visit: !network && this.backgroundJobs > 0 };
    const confined = isConfined(proposal)
      ? await this.sandbox.confine(plain, { ...options, network, readable, ports })
      : undefined;
    const launch = confined?.launch ?? plain;
    const process = await host.spawn(
      onePipe && proposal.shell !== 'off' ? throughOnePipe(interpreter, launch) : launch,
    );
    // In the sandbox, whatever is left dies with the shell. Elsewhere it has to be looked for.
    const contained = confined && host.machine.platform === 'linux';
    const exited = process.exited.finally(() => (contained ? undefined : process.kill()));
    if (background && confined) this.countJob(exited);
    return {
      process: { ...process, exited },
      afterExit: async () => switchedOffNote((await confined?.afterExit()) ?? []),
    };
  }

  /** Starts a program that needs no approval of its own, confined as the settings say. */
  async spawn(options: SpawnOptions): Promise<Process> {
    const { host, root, config } = this.checkout;
    const { program, args, stdin, cwd = root, settings = config.settings } = options;
    const { env, readable } = await this.environment(options);
    const launch = { program, args, stdin, cwd, env };
    if (await this.confines(settings)) {
      const confined = await this.sandbox.confine(launch, { ...options, readable });
      const process = await host.spawn(confined.launch);
      void process.exited
        .then(confined.afterExit)
        .then(switchedOffNote, messageOf)
        .then((note) => note && this.warnOnce(note));
      return process;
    }
    const state = settings.shell || options.orUnconfined ? undefined : await this.sandbox.state();
    if (state?.available === false) throw new Error(explainUnavailable(state));
    return host.spawn(launch);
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

  private async environment(options: Pick<SpawnOptions, 'python' | 'env' | 'readable'>) {
    const { host } = this.checkout;
    const [user, python, problem] = await Promise.all([
      host.environment(),
      options.python ? this.python() : undefined,
      host.loginProblem?.(),
    ]);
    if (problem) this.warnOnce(problem);
    // Beside NO_COLOR it would make every Node program print a warning.
    const { FORCE_COLOR: _, ...inherited } = python ? activate(python, user, host.machine.platform) : user;
    const env = { ...inherited, ...nonInteractiveEnv, ...options.env };
    return { env, readable: [...(options.readable ?? []), ...(python ? [python.folder] : [])] };
  }

  private countJob(exited: Promise<unknown>): void {
    this.backgroundJobs++;
    void Promise.allSettled([exited]).then(() => this.backgroundJobs--);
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
