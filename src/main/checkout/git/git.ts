import { posix } from 'node:path';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Checkout } from '../checkout.ts';
import { follow } from '../shell/follow.ts';
import { shellOf } from '../shell/shell.ts';
import { findRepository } from './repository.ts';

interface GitContext {
  readonly checkout: Checkout;
  readonly settings: Settings;
  readonly signal: AbortSignal;
}

/** Reading needs no approval, so it starts no program that git's settings name, except the filters it needs. */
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

export async function readStatus(context: GitContext, paths = ['.']): Promise<GitStatus> {
  const { host, root } = context.checkout;
  const [printed, repository] = await Promise.all([
    readGit(context, [...statusArguments, '--', ...paths]),
    findRepository(host, root),
  ]);
  const prefix = root.slice((repository?.top ?? root).length + 1).replaceAll('\\', '/');
  return parseStatus(printed, (path) => (prefix ? posix.relative(`/${prefix}`, `/${path}`) || '.' : path));
}

/** The user's git, never one that the project's Python environment brings. */
export async function findGit({ host }: Pick<Checkout, 'host'>): Promise<string> {
  const [git] = await host.which(['git']);
  if (!git) throw new Error('git is not installed, or not on the PATH.');
  return git;
}

export interface GitStatus {
  /** Such as `main...origin/main [ahead 1]`. */
  branch: string;
  conflicts: string[];
  staged: string[];
  unstaged: string[];
  untracked: string[];
}

const statusArguments = ['status', '--porcelain=v1', '--branch', '-z'];

const conflictKinds = new Map([
  ['UU', 'both modified'],
  ['AA', 'both added'],
  ['DD', 'both deleted'],
  ['AU', 'added by us'],
  ['UA', 'added by them'],
  ['DU', 'deleted by us'],
  ['UD', 'deleted by them'],
]);

/** Git names files from the top of the repository; `relative` turns that into a path from the project. */
function parseStatus(printed: string, relative: (path: string) => string): GitStatus {
  const status: GitStatus = { branch: '', conflicts: [], staged: [], unstaged: [], untracked: [] };
  const records = printed.split('\0').values();
  for (const record of records) {
    const [code, rest] = [record.slice(0, 2), record.slice(3)];
    if (code === '##') status.branch = rest;
    if (code === '##' || !rest) continue;
    const path = relative(rest);
    const origin = /[RC]/.test(code) ? `${relative(records.next().value ?? '')} -> ` : '';
    const conflict = conflictKinds.get(code);
    if (conflict) status.conflicts.push(`${path} (${conflict})`);
    else if (code === '??') status.untracked.push(path);
    else {
      if (code[0] !== ' ') status.staged.push(`${code[0]} ${origin}${path}`);
      if (code[1] !== ' ') status.unstaged.push(`${code[1]} ${path}`);
    }
  }
  return status;
}

const listedFiles = 100;

export function section(title: string, lines: string[], listed = listedFiles): string[] {
  const more = lines.length > listed ? [`… and ${lines.length - listed} more`] : [];
  return lines.length > 0 ? [`${title}:`, ...[...lines.slice(0, listed), ...more].map((line) => `  ${line}`)] : [];
}

export function describeStatus({ branch, conflicts, staged, unstaged, untracked }: GitStatus, listed?: number): string {
  const changes = [
    ...section('Conflicts', conflicts, listed),
    ...section('Staged', staged, listed),
    ...section('Not staged', unstaged, listed),
    ...section('Untracked', untracked, listed),
  ];
  return [`Branch: ${branch}`, ...(changes.length > 0 ? changes : ['The working tree is clean.'])].join('\n');
}
