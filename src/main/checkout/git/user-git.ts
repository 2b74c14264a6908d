import { type Checkout, perCheckout } from '../checkout.ts';
import { follow } from '../shell/follow.ts';
import { nonInteractiveEnv } from '../shell/interpreter.ts';
import { findGit, type GitContext } from './git.ts';
import { type OpenRepository, requireRepository, untrustedPrograms } from './status.ts';

/** A hook may run a whole test suite, and the user can cancel it. */
const longestMs = 60 * 60_000;

/** The user's git actions in one checkout. They run one after another, because git locks its index. */
class Actions {
  private queue: Promise<unknown> = Promise.resolve();
  private cancelling = new AbortController();

  constructor(private readonly checkout: Checkout) {
    checkout.onClose(() => this.cancel());
  }

  /** Aborts when the user cancels. */
  get signal(): AbortSignal {
    return this.cancelling.signal;
  }

  run<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const { checkout, signal } = this;
    const done = this.queue
      .then(() => signal.throwIfAborted())
      .then(() => work(signal))
      .finally(() => checkout.notify('git/changed', { workspace: checkout.id }));
    this.queue = done.catch(() => {});
    return done;
  }

  async cancel(): Promise<void> {
    this.cancelling.abort(new Error('Cancelled.'));
    this.cancelling = new AbortController();
    await this.queue;
  }
}

export const gitActionsOf = perCheckout((checkout) => new Actions(checkout));

/** Runs one action of the user's, unless that would start a program of a project that is not trusted. */
export function changeRepository<Result>(
  context: GitContext,
  work: (repository: OpenRepository) => Promise<Result>,
): Promise<Result> {
  return gitActionsOf(context.checkout).run(async (signal) => {
    const repository = await requireRepository({ ...context, signal });
    const programs = await untrustedPrograms(repository);
    if (programs.length === 0) return work(repository);
    throw new Error(`This repository would start programs (${programs.join(', ')}). Trust the project first.`);
  });
}

interface ProgramOptions {
  input?: Buffer | string;
  /** Passes on the GitHub tokens that Tenon was started with, which no other program gets. */
  signedIn?: boolean;
}

const tokenVariables = ['GH_TOKEN', 'GITHUB_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];

/** Runs a program outside the sandbox, where it has the user's keys and network. Rejects with its output if it fails. */
export async function runAsUser(
  { checkout, signal, top }: GitContext,
  program: string,
  args: string[],
  { input, signedIn }: ProgramOptions = {},
): Promise<string> {
  const { host, root } = checkout;
  const whole = await host.wholeEnvironment();
  const tokens = (signedIn ? tokenVariables : []).flatMap((name) => {
    const value = whole[name];
    return value ? [[name, value]] : [];
  });
  const env = { ...(await host.environment()), ...nonInteractiveEnv, ...Object.fromEntries(tokens) };
  const process = await host.spawn({ program, args, cwd: top ?? root, env, stdin: input !== undefined });
  process.stdin?.end(input);
  const { code, stdout, output, timedOut } = await follow(process, {
    signal,
    timeoutMs: longestMs,
    stdoutBytes: 65_536,
  });
  if (code === 0) return stdout.trim();
  signal.throwIfAborted();
  if (timedOut) throw new Error('It was stopped after an hour.');
  const said = output.replace(/^hint:.*\n/gm, '').replace(/^(?:fatal|error): /, '');
  throw new Error(said.trim() || `It failed with code ${code} and no message, as a hook may do.`);
}

export async function runGit(context: GitContext, args: string[], options?: ProgramOptions): Promise<string> {
  // `untrustedPrograms` does not look into submodules, so git must not either.
  const guards = ['core.fsmonitor=false', 'submodule.recurse=false', 'push.recurseSubmodules=no'];
  const settings = context.checkout.config.trusted ? [] : guards.flatMap((setting) => ['-c', setting]);
  return runAsUser(context, await findGit(context.checkout), [...settings, ...args], options);
}
