import { posix } from 'node:path';
import type { Host } from '../../../host/host.ts';
import { findRepository } from '../../git/repository.ts';
import { type Wish, wishes } from './layout.ts';

/** What git runs, or reads to learn what to run, later on and outside the sandbox. */
const controls = ['config', 'config.worktree', 'hooks', 'commondir', 'gitdir'];

/** Git can write its objects, references and index, here and in submodules, but none of its controls. */
export async function gitWishes(host: Host, root: string, access: Wish['access']): Promise<Wish[]> {
  const repository = await findRepository(host, root);
  if (!repository) return [];
  const { top, gitFolder, commonFolder } = repository;
  const skip = ['objects', 'refs', 'logs', 'hooks', 'info', 'lfs', 'rr-cache'];
  const entries = await host.scan(commonFolder, { depth: 6, limit: 5000, skip });
  const inner = entries.filter(({ path }) => /^(?:modules|worktrees)\/.*\/HEAD$/.test(path));
  const folders = [commonFolder, gitFolder, ...inner.map(({ path }) => posix.join(commonFolder, path, '..'))];
  return [
    ...wishes('read', top, ['.', '.git']),
    // A folder that has a rule of its own cannot be renamed, and so cannot be swapped for a copy.
    ...wishes(access, commonFolder, folders),
    ...folders.flatMap((folder) => wishes('read', folder, controls)),
  ];
}
