import type { FileRead } from '../../host/files.ts';
import type { Host } from '../../host/host.ts';
import { pathsOf } from '../../host/paths.ts';

export interface Repository {
  /** The top of the working tree: the project, or a folder above it. */
  top: string;
  /** Holds `HEAD` and the index. */
  gitFolder: string;
  /** Holds the objects, the settings and the hooks. It differs from `gitFolder` in a linked worktree. */
  commonFolder: string;
}

const stickyBit = 0o1000;

/**
 * Finds the repository around `root` without running git. Above the project, a `.git` does not count if it is
 * no repository, or lies in the home folder or in one that all users share, such as `/tmp`.
 */
export async function findRepository(host: Host, root: string): Promise<Repository | undefined> {
  const { dirname, join } = pathsOf(host.machine.platform);
  const tops = [root];
  for (let top = dirname(root); top !== host.machine.home && top !== dirname(top); top = dirname(top)) tops.push(top);
  const look = (name: string) => host.read(tops.map((top) => ({ path: join(top, name), length: 4096 })));
  const [folders, found, heads] = await Promise.all([look('.'), look('.git'), look('.git/HEAD')]);
  const counts = (at: number) => (found[at]?.bytes || heads[at]?.stat) && !((folders[at]?.stat?.mode ?? 0) & stickyBit);
  const index = found.findIndex(({ stat }, at) => stat && (at === 0 || counts(at)));
  const [top, dotGit] = [tops[index], found[index]];
  if (!top || !dotGit) return undefined;
  if (dotGit.bytes) return followLink(host, top, dotGit.bytes.toString());
  // A symlink could be a command's way of getting another repository opened for writing.
  const folder = join(top, '.git');
  return dotGit.realPath === folder ? { top, gitFolder: folder, commonFolder: folder } : undefined;
}

/** A `.git` file is trusted only if the folder that it names points back at it, as a worktree's or a submodule's does. */
async function followLink(host: Host, top: string, link: string): Promise<Repository | undefined> {
  const { basename, dirname, join, resolve } = pathsOf(host.machine.platform);
  const named = resolve(top, /^gitdir: (.+)/.exec(link)?.[1] ?? '.git');
  const [folder, backLink, config] = await host
    .read(['', 'gitdir', 'config'].map((name) => ({ path: join(named, name), length: 65_536 })))
    .catch(() => []);
  const gitFolder = folder?.realPath;
  if (!gitFolder || gitFolder === top) return undefined;
  if (backLink?.bytes && resolve(gitFolder, backLink.bytes.toString().trim()) === join(top, '.git')) {
    const linked = basename(dirname(gitFolder)) === 'worktrees' && dirname(gitFolder) !== top;
    return linked ? { top, gitFolder, commonFolder: dirname(dirname(gitFolder)) } : undefined;
  }
  const worktree = /^\s*worktree = (.+)/m.exec(config?.bytes?.toString() ?? '')?.[1];
  return worktree && resolve(gitFolder, worktree) === top ? { top, gitFolder, commonFolder: gitFolder } : undefined;
}

/** The `HEAD` file of the repository around `root`, if there is one. */
export async function readHead(host: Host, root: string): Promise<FileRead | undefined> {
  const { join } = pathsOf(host.machine.platform);
  const repository = await findRepository(host, root);
  if (!repository) return undefined;
  const [head] = await host.read([{ path: join(repository.gitFolder, 'HEAD'), length: 1024 }]);
  return head;
}

/** The branch that is checked out, or the start of the commit's id if there is none. */
export function branchIn(head?: FileRead): string | undefined {
  const text = head?.bytes?.toString().trim();
  return text?.startsWith('ref: ') ? text.replace(/^ref: (?:refs\/heads\/)?/, '') : text?.slice(0, 7);
}

export const currentBranch = async (host: Host, root: string) => branchIn(await readHead(host, root));
