import { posix } from 'node:path';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Checkout } from '../checkout.ts';
import { follow } from '../shell/follow.ts';
import { shellOf } from '../shell/shell.ts';
import { findRepository } from './repository.ts';
import { parseStatus, type Status, statusArguments } from './status.ts';

export interface GitContext {
  readonly checkout: Checkout;
  readonly settings: Settings;
  readonly signal: AbortSignal;
}

/** Reading needs no approval, so it starts none of the programs that git's settings name, save the filters it needs. */
const onlyReading = [
  '--no-optional-locks',
  ...['core.fsmonitor=false', 'core.quotePath=false', 'log.showSignature=false', 'color.ui=false'].flatMap(
    (setting) => ['-c', setting],
  ),
];

/** Runs a git command that changes nothing, in the sandbox where there is one, and returns what it printed. */
export async function readGit({ checkout, settings, signal }: GitContext, args: string[]): Promise<string> {
  const shell = shellOf(checkout);
  const [program, { temporary }] = await Promise.all([findGit(checkout), shell.sandbox.folders()]);
  const process = await shell.spawn({
    program,
    // Git LFS stores each changed file that it is asked to compare, and the repository is read-only here.
    args: [...onlyReading, '-c', `lfs.storage=${temporary}/lfs`, ...args],
    env: { LC_ALL: 'C' },
    readOnly: true,
    orUnconfined: true,
    settings,
  });
  const { code, stdout, output, timedOut } = await follow(process, { signal, stdoutBytes: 4 * 2 ** 20 });
  signal.throwIfAborted();
  if (code === 0) return stdout;
  if (/not a git repository/i.test(output))
    throw new Error('The project is not a git repository. git_init makes it one.');
  throw new Error(timedOut ? 'git took too long.' : output.trim());
}

export async function readStatus(context: GitContext, paths = ['.']): Promise<Status> {
  const { host, root } = context.checkout;
  const [printed, repository] = await Promise.all([
    readGit(context, [...statusArguments, '--', ...paths]),
    findRepository(host, root),
  ]);
  const prefix = root.slice((repository?.top ?? root).length + 1).replaceAll('\\', '/');
  return parseStatus(printed, (path) => (prefix ? posix.relative(`/${prefix}`, `/${path}`) || '.' : path));
}

/** The user's git, never one that the project's Python environment brings. */
export async function findGit({ host }: Checkout): Promise<string> {
  const [git] = await host.which(['git']);
  if (!git) throw new Error('git is not installed, or not on the PATH.');
  return git;
}
