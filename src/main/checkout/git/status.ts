import { posix } from 'node:path';
import {
  type GitFile,
  type GitFiles,
  type GitOperation,
  isOutsideProject,
  type RepositoryStatus,
} from '../../../shared/git.ts';
import { sha256 } from '../../store/hash.ts';
import { findGit, fromProject, type GitContext, prefixOf, readGit, readGitBytes } from './git.ts';
import {
  type GitEntries,
  type GitEntry,
  parseRawDiff,
  parseStatus,
  statusArguments,
  untrackedEntry,
} from './porcelain.ts';
import { repositoryPrograms } from './programs.ts';
import { findRepository, type Repository } from './repository.ts';

const listedFiles = 5000;

/** The repository around a checkout, in which git runs at the top. */
export type OpenRepository = GitContext & Repository & { prefix: string };

export async function openRepository(context: GitContext): Promise<OpenRepository | undefined> {
  const { checkout } = context;
  const repository = await findRepository(checkout.host, checkout.root);
  if (repository) return { ...context, ...repository, prefix: prefixOf(checkout, repository.top) };
  const [link] = await checkout.host.read([{ path: `${checkout.root}/.git`, length: 0, keepLink: true }]);
  if (link?.stat) throw new Error('Here .git is a link that Tenon does not follow. Use git in the terminal.');
  return undefined;
}

export async function requireRepository(context: GitContext): Promise<OpenRepository> {
  const repository = await openRepository(context);
  if (!repository) throw new Error('The project is not in a git repository.');
  return repository;
}

export function fileOf({ prefix }: OpenRepository, { path, from, kind, conflict }: GitEntry): GitFile {
  return { path: fromProject(prefix, path), from: from && fromProject(prefix, from), kind, conflict };
}

export function listFiles(repository: OpenRepository, entries: GitEntry[]): GitFiles {
  return { files: entries.slice(0, listedFiles).map((entry) => fileOf(repository, entry)), total: entries.length };
}

/** Paths from the project, spelled so that git never reads them as patterns. */
export function pathspecsOf({ prefix }: OpenRepository, paths: string[]): string[] {
  return paths.map((path) => `:(literal)${posix.join(prefix, path)}`);
}

/** What is staged or in conflict elsewhere in the repository is listed too, because a commit here includes it. */
export async function readEntries(repository: OpenRepository, paths: string[] = []): Promise<GitEntries> {
  const args = [...statusArguments, '--untracked-files=all', '--renames', '--', ...pathspecsOf(repository, paths)];
  const status = parseStatus(await readGitBytes(repository, args));
  if (!repository.prefix) return status;
  return { ...status, unstaged: status.unstaged.filter((entry) => !isOutsideProject(fileOf(repository, entry))) };
}

export function stagedVersion({ branch, commit, staged }: GitEntries): string {
  return sha256(Buffer.from(JSON.stringify([branch, commit, staged])));
}

/** A rebase comes first, because it also leaves the marks of the others. */
export const operationMarks: [name: string, GitOperation][] = [
  ['rebase-merge', 'rebase'],
  ['rebase-apply', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
];

async function readOperation({ checkout, gitFolder }: OpenRepository) {
  const names = ['MERGE_MSG', ...operationMarks.map(([name]) => name)];
  const [message, ...marks] = await checkout.host.read(
    names.map((name) => ({ path: `${gitFolder}/${name}`, length: 65_536, keepLink: true })),
  );
  const operation = operationMarks[marks.findIndex(({ stat }) => stat)]?.[1];
  const preparedMessage =
    operation &&
    message?.bytes
      ?.toString()
      .replace(/^#.*\n?/gm, '')
      .trim();
  return { operation, preparedMessage };
}

/** What the repository would start, as long as the user has not trusted the project. */
export async function untrustedPrograms(repository: OpenRepository): Promise<string[]> {
  const { checkout } = repository;
  return checkout.config.trusted ? [] : repositoryPrograms(checkout, repository, await findGit(checkout));
}

export async function repositoryStatus(repository: OpenRepository): Promise<RepositoryStatus> {
  const [entries, operation, programs] = await Promise.all([
    readEntries(repository),
    readOperation(repository),
    untrustedPrograms(repository),
  ]);
  return {
    ...entries,
    ...operation,
    conflicts: listFiles(repository, entries.conflicts),
    staged: listFiles(repository, entries.staged),
    unstaged: listFiles(repository, entries.unstaged),
    version: stagedVersion(entries),
    untrustedPrograms: programs,
  };
}

/** `HEAD`, or the commit where this branch left another. Before the first commit it is the empty tree. */
export async function startOf(repository: OpenRepository, against: string): Promise<string> {
  const found = await readGit(repository, ['merge-base', against, 'HEAD']).catch((error: Error) => {
    if (against === 'HEAD') return readGit(repository, ['hash-object', '-t', 'tree', '--stdin']);
    throw new Error(`This branch cannot be compared with ${against}. ${error.message || 'They share no commit.'}`);
  });
  return found.trim();
}

/** How the project's files differ from a commit, whether that is committed, staged or neither. */
export async function compareEntries(repository: OpenRepository, commit: string, paths = ['.']): Promise<GitEntry[]> {
  const pathspecs = ['--', ...pathspecsOf(repository, paths)];
  const [changed, others] = await Promise.all([
    readGitBytes(repository, ['diff', '--raw', '-z', '--no-abbrev', '--find-renames', commit, ...pathspecs]),
    readGitBytes(repository, ['ls-files', '--others', '--exclude-standard', '-z', ...pathspecs]),
  ]);
  const tracked = parseRawDiff(changed);
  const listed = new Set(tracked.map(({ path }) => path));
  const untracked = others.toString('latin1').split('\0');
  return [...tracked, ...untracked.filter((path) => path && !listed.has(path)).map(untrackedEntry)];
}
