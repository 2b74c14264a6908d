import { join } from 'node:path';
import { waitForLock } from '../../store/file-lock.ts';
import { branchFolderOf, type Checkout } from '../checkout.ts';
import { isSecretFile } from '../files/secret-files.ts';
import { findGit } from '../git/git.ts';
import { plainGit } from '../git/plain-git.ts';
import { withoutOwnFilters } from '../git/programs.ts';
import { findRepository } from '../git/repository.ts';
import { listWith, notIgnored } from './files.ts';

type Place = Pick<Checkout, 'host' | 'root'>;

export function commitOf(place: Place, name: string): Promise<string | undefined> {
  return plainGit(place, ['rev-parse', '-q', '--verify', `${name}^{commit}`]).then(
    (printed) => printed.trim(),
    () => undefined,
  );
}

/** A name that no branch has yet, from the first words of the request. */
export async function nameBranch(main: Place, worktree: string, request: string): Promise<string> {
  const words = request.slice(0, 200).normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const topic = (words.match(/[a-z\d]+/g) ?? ['work']).slice(0, 5).join('-').slice(0, 40).replace(/-$/, '');
  for (let number = 1; ; number++) {
    const name = `${branchFolderOf(worktree)}/${topic}${number > 1 ? `-${number}` : ''}`;
    if (!(await commitOf(main, `refs/heads/${name}`))) return name;
  }
}

/** Git fails when it meets another worktree that is half added or half removed. */
async function changeWorktrees(main: Checkout, args: string[]): Promise<string> {
  const lock = await waitForLock(join(main.dataFolder, 'worktrees.lock'));
  return plainGit(main, ['worktree', ...args]).finally(() => lock.close());
}

/** Adds a worktree that has no files yet. */
export async function addWorktree(main: Checkout, top: string, branch: string, start: string): Promise<void> {
  await changeWorktrees(main, ['add', '--quiet', '--no-checkout', '--no-track', '-b', branch, top, start]);
  const repository = await findRepository(main.host, top);
  if (!repository) throw new Error(`git made no worktree at ${top}.`);
  // The sandbox can make read-only only what exists. Git may have made these already.
  for (const path of [`${repository.gitFolder}/config.worktree`, `${repository.commonFolder}/packed-refs`])
    await main.host.write([{ path, bytes: Buffer.alloc(0), expected: null }]).catch(() => {});
}

/** After the project's folder has moved, the worktree's link to it leads nowhere. */
export async function repairWorktree(main: Checkout, top: string): Promise<void> {
  const isLinked = async () => (await findRepository(main.host, top))?.top === top;
  if (await isLinked()) return;
  await changeWorktrees(main, ['repair', top]).catch(() => {});
  if (await isLinked()) return;
  throw new Error(`The repository no longer knows the worktree ${top}. Copy what you need from there, then remove it.`);
}

/** Puts the commits that only a worktree's detached HEAD has on a branch: its own if that leads there. Returns the name. */
export async function keepDetachedCommits(main: Checkout, top: string, branch: string): Promise<string | undefined> {
  // The repository may be gone.
  const listed = await changeWorktrees(main, ['list', '--porcelain']).catch(() => '');
  const head = /^HEAD (\w+)\ndetached/.exec(listed.split(`worktree ${top}\n`)[1] ?? '')?.[1];
  const hasMore = async (commit: string, than: string) =>
    (await plainGit(main, ['rev-list', '-1', commit, '--not', than])) !== '';
  if (!head || !(await hasMore(head, '--glob=refs/*'))) return undefined;
  const tip = await commitOf(main, `refs/heads/${branch}`);
  const name = tip && (await hasMore(tip, head)) ? `${branch}-${head.slice(0, 7)}` : branch;
  await plainGit(main, ['update-ref', `refs/heads/${name}`, head]);
  return name;
}

/**
 * Has git forget a worktree whose folder is gone. Its branch is deleted only if it is still at `start`, and so has no
 * commit of its own. Says whether the branch stays.
 */
export async function forgetWorktree(main: Checkout, top: string, branch: string, start?: string): Promise<boolean> {
  // The user may have pruned it.
  await changeWorktrees(main, ['remove', '--force', '--force', top]).catch(() => {});
  const tip = await commitOf(main, `refs/heads/${branch}`);
  if (!tip || tip !== start) return tip !== undefined;
  return plainGit(main, ['branch', '-D', branch]).then(
    () => false,
    () => true,
  );
}

/** Runs a verb that reads the worktree's files, and so would start the filters of a project that is not trusted. */
export async function gitWithFiles(main: Checkout, top: string, args: string[], input?: string): Promise<string> {
  const place = { host: main.host, root: top };
  const settings = main.config.trusted ? [] : await withoutOwnFilters(place, await findGit(main));
  return plainGit(place, args, { settings, input, signal: AbortSignal.timeout(600_000) });
}

/** The index gets the commit's files, so what the user had not committed is uncommitted here too. */
export async function fillIndex(main: Checkout, top: string): Promise<void> {
  await gitWithFiles(main, top, ['reset', '--quiet']);
}

/** The files that a commit of everything would have. A protected file goes in only if it is tracked already. */
export async function committableFiles(place: Place): Promise<string[]> {
  const [tracked, others] = await Promise.all([listWith(place, ['--cached']), listWith(place, notIgnored)]);
  return [...tracked, ...others.filter((path) => !path.endsWith('/') && !isSecretFile(path))];
}

/** Commits the worktree's files to its own branch, whichever one is checked out there. */
export async function commitToBranch(main: Checkout, top: string, branch: string, message: string): Promise<void> {
  const place = { host: main.host, root: top };
  const git = async (...args: string[]) => (await plainGit(place, args)).trim();
  const tracked = new Set(await listWith(place, ['--cached']));
  const added = (await committableFiles(place)).filter((path) => !tracked.has(path));
  await gitWithFiles(main, top, ['add', '--update']);
  await gitWithFiles(main, top, ['update-index', '--add', '-z', '--stdin'], added.map((path) => `${path}\0`).join(''));
  const [tree, head, tip] = await Promise.all([
    gitWithFiles(main, top, ['write-tree']).then((printed) => printed.trim()),
    commitOf(place, 'HEAD'),
    commitOf(place, `refs/heads/${branch}`),
  ]);
  if (tip && head === tip && tree === (await git('rev-parse', `${tip}^{tree}`))) return;
  const parents = [...new Set([tip, head])].flatMap((parent) => (parent ? ['-p', parent] : []));
  const commit = await git('commit-tree', '--no-gpg-sign', ...parents, '-m', message, tree);
  await git('update-ref', `refs/heads/${branch}`, commit, tip ?? '');
}
