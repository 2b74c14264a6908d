import type { WorktreeRow } from '../../store/worktrees.ts';
import type { Checkout } from '../checkout.ts';
import { plainGit } from '../git/plain-git.ts';
import { type Content, contentOf, nothing } from '../history/contents.ts';
import { bytesOf, step } from '../history/step.ts';
import { commitOf } from './branch.ts';
import type { Sides } from './merge-base.ts';

const regularMode = /^100/;

/** The latest commit that both sides have, if it is newer than the one at which the worktree began. */
async function sharedCommit({ project, worktree }: Sides<Checkout>, start: string): Promise<string | undefined> {
  const head = await commitOf(worktree, 'HEAD');
  if (!head || head === start) return undefined;
  const shared = (await plainGit(project, ['merge-base', 'HEAD', head])).trim();
  await plainGit(project, ['merge-base', '--is-ancestor', start, shared]);
  return shared === start ? undefined : shared;
}

/** By path, the blobs before and after the commits that both sides have got since the start. */
async function sharedChanges(checkouts: Sides<Checkout>, start: string) {
  const shared = await sharedCommit(checkouts, start);
  const listed = shared
    ? await plainGit(checkouts.project, ['diff-tree', '-r', '-z', '--relative', start, shared])
    : '';
  const changes = new Map<string, (string | undefined)[]>();
  for (const [, oldMode = '', newMode = '', old, next, path = ''] of listed.matchAll(
    /:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g,
  ))
    changes.set(path, [regularMode.test(oldMode) ? old : undefined, regularMode.test(newMode) ? next : undefined]);
  return changes;
}

/**
 * After a rebase or a `git merge`, the worktree has commits of the user's, and those are not its work. The function that
 * this returns puts them into a file's merge base, if the worktree's file (`now`) really has their change.
 */
export async function readSharedCommits(checkouts: Sides<Checkout>, { start }: Pick<WorktreeRow, 'start'>) {
  const { project } = checkouts;
  // Git fails if the two have no such commit.
  const changes = start ? await sharedChanges(checkouts, start).catch(() => undefined) : undefined;
  const load = async (blob?: string) =>
    blob ? contentOf(Buffer.from(await plainGit(project, ['cat-file', 'blob', blob]))) : nothing;

  return async (path: string, base: Content, now: Content): Promise<Content> => {
    const blobs = changes?.get(path);
    if (!blobs) return base;
    const [from, to] = [await load(blobs[0]), await load(blobs[1])];
    const [inWorktree, inBase] = [now, base].map((content) => step(content, from, to, project.blobs, false));
    if (!inBase || inBase.conflict || inWorktree?.conflict || inWorktree?.content.hash !== now.hash) return base;
    const { hash, mode = now.mode } = inBase.content;
    if (hash === base.hash) return base;
    return hash ? { hash, mode, bytes: hash === to.hash ? to.bytes : bytesOf(inBase.content, project.blobs) } : nothing;
  };
}
