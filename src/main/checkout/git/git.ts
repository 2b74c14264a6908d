import { posix } from 'node:path';
import type { GitHead } from '../../../shared/git.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Process } from '../../host/processes.ts';
import type { Checkout } from '../checkout.ts';
import { type Followed, follow } from '../shell/follow.ts';
import { shellOf } from '../shell/shell.ts';
import { decodeName, type GitEntry, parseStatus, statusArguments } from './porcelain.ts';
import { withoutOwnFilters } from './programs.ts';
import { findRepository } from './repository.ts';

export interface GitContext {
  readonly checkout: Checkout;
  readonly settings: Settings;
  readonly signal: AbortSignal;
  /** The top of the working tree, to run git there instead of in the project's folder. */
  readonly top?: string;
  /** More variables for git, and the paths that they name. */
  readonly env?: Record<string, string>;
  readonly readable?: string[];
  /** What git reads on stdin. */
  readonly input?: string;
  /** Git runs in the sandbox or not at all. */
  readonly onlyConfined?: boolean;
}

const onlyReading = [
  ...['core.fsmonitor=false', 'core.quotePath=false', 'log.showSignature=false', 'color.ui=false'],
  'diff.submodule=short',
];

/** Reading needs no approval, so it starts no program that git's settings name, except the filters that it needs. */
async function startReading(context: GitContext, [verb = '', ...args]: string[]): Promise<Process> {
  const { checkout, settings, top, env, readable, onlyConfined, input } = context;
  const shell = shellOf(checkout);
  const { trusted } = checkout.config;
  const finding = findGit(checkout);
  const [program, { temporary }, filtersOff] = await Promise.all([
    finding,
    shell.sandbox.folders(),
    trusted ? [] : withoutOwnFilters(checkout, finding),
  ]);
  const overrides = [
    ...onlyReading,
    // Git LFS stores each changed file that it is asked to compare, and the repository is read-only here.
    `lfs.storage=${temporary}/lfs`,
    ...filtersOff,
  ];
  // Looking into a submodule would start its filters.
  const options = !trusted && ['status', 'diff'].includes(verb) ? ['--ignore-submodules=dirty'] : [];
  const process = await shell.spawn({
    program,
    args: ['--no-optional-locks', ...overrides.flatMap((setting) => ['-c', setting]), verb, ...options, ...args],
    cwd: top,
    readable,
    // A partial clone fetches what it lacks, with whatever program its settings name.
    env: { ...env, LC_ALL: 'C', ...(!trusted && { GIT_ALLOW_PROTOCOL: 'none' }) },
    readOnly: true,
    orUnconfined: true,
    onlyConfined,
    settings,
    stdin: input !== undefined,
  });
  process.stdin?.on('error', () => {}).end(input);
  return process;
}

function requireSuccess({ code, output, timedOut }: Followed, signal: AbortSignal): void {
  signal.throwIfAborted();
  if (code === 0) return;
  if (/not a git repository/i.test(output))
    throw new Error('The project is not a git repository. git_init makes it one.');
  throw new Error(timedOut ? 'git took too long.' : output.trim());
}

/** Runs a git command that changes nothing, in the sandbox where there is one, and returns what it printed. */
export async function readGit(context: GitContext, args: string[]): Promise<string> {
  const { signal } = context;
  const result = await follow(await startReading(context, args), { signal, stdoutBytes: 4 * 2 ** 20 });
  requireSuccess(result, signal);
  return result.stdout;
}

/** As `readGit`, but the output is exact and whole. It rejects once there is more than `maxBytes`. */
export async function readGitBytes(context: GitContext, args: string[], maxBytes = 256 * 2 ** 20): Promise<Buffer> {
  const process = await startReading(context, args);
  const full = new AbortController();
  const signal = AbortSignal.any([context.signal, full.signal]);
  const chunks: Buffer[] = [];
  let size = 0;
  process.stdout.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size <= maxBytes) chunks.push(chunk);
    else full.abort(new Error(`It is larger than ${maxBytes / 2 ** 20} MiB.`));
  });
  requireSuccess(await follow(process, { signal }), signal);
  return Buffer.concat(chunks);
}

/** The project's folder as git names it: empty at the top of the repository. */
export function prefixOf({ root }: Pick<Checkout, 'root'>, top = root): string {
  return root.slice(top.length + 1).replaceAll('\\', '/');
}

/** Turns one of git's raw names into a path from the project. */
export function fromProject(prefix: string, raw: string): string {
  const path = decodeName(raw);
  return prefix ? posix.relative(`/${prefix}`, `/${path}`) || '.' : path;
}

/** The status in the words of the tools. */
export async function readStatus(context: GitContext, paths = ['.']): Promise<GitStatus> {
  const { checkout } = context;
  const [printed, repository] = await Promise.all([
    readGitBytes(context, [...statusArguments, '--', ...paths]),
    findRepository(checkout.host, checkout.root),
  ]);
  const { conflicts, staged, unstaged, ...head } = parseStatus(printed);
  const name = (raw: string) => fromProject(prefixOf(checkout, repository?.top), raw);
  const line = ({ letter, from, path }: GitEntry) => `${letter} ${from ? `${name(from)} -> ` : ''}${name(path)}`;
  return {
    branch: describeHead(head),
    conflicts: conflicts.map(({ path, conflict }) => `${name(path)} (${conflict})`),
    staged: staged.map(line),
    unstaged: unstaged.filter(({ kind }) => kind !== 'untracked').map(line),
    untracked: unstaged.filter(({ kind }) => kind === 'untracked').map(({ path }) => name(path)),
  };
}

function describeHead({ branch, commit, upstream, distance }: GitHead): string {
  if (!branch) return 'HEAD (no branch)';
  const counts = Object.entries(distance ?? {}).flatMap(([side, commits]) => (commits ? `${side} ${commits}` : []));
  const state = distance ? counts.join(', ') : 'gone';
  const tracking = upstream ? `...${upstream}${state && ` [${state}]`}` : '';
  return `${commit ? '' : 'No commits yet on '}${branch}${tracking}`;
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
