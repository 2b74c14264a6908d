import { posix } from 'node:path';
import { capture } from '../../host/processes.ts';
import type { Checkout } from '../checkout.ts';

/** `git ls-files` in a folder of the project. Without git or a repository, nothing is tracked. */
export async function listTracked(
  { host, root }: Pick<Checkout, 'host' | 'root'>,
  folder: string,
  options: string[] = [],
): Promise<string[]> {
  // A repository's settings can name a program as its file monitor.
  const args = ['-c', 'core.fsmonitor=false', '-C', posix.join(root, folder), 'ls-files', '-z', ...options];
  try {
    const git = await host.spawn({ program: 'git', args, cwd: host.machine.home });
    return (await capture(git, AbortSignal.timeout(30_000))).stdout.split('\0').filter(Boolean);
  } catch {
    return [];
  }
}
