import { waitInLine } from '../../concurrency/timing.ts';
import { capture } from '../../host/processes.ts';
import type { Checkout } from '../checkout.ts';

const startNothing = [
  ...['core.fsmonitor=false', 'core.hooksPath=/dev/null'],
  ...['log.showSignature=false', 'submodule.recurse=false'],
];

interface PlainOptions {
  settings?: string[];
  env?: Record<string, string>;
  input?: string;
  signal?: AbortSignal;
}

/** Tenon's own bookkeeping with git, outside the sandbox. It starts no hook. A verb that reads files still starts filters. */
export async function plainGit(
  { host, root }: Pick<Checkout, 'host' | 'root'>,
  args: string[],
  { settings = [], env, input, signal = AbortSignal.timeout(30_000) }: PlainOptions = {},
): Promise<string> {
  // A hook that starts Tenon sets these, and they would lead git to another working tree.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...inherited } = await host.environment();
  // Starting a process blocks this thread, and each of several worktrees starts a few at once.
  if (!host.remote) await waitInLine();
  const process = await host.spawn({
    program: 'git',
    args: [...[...startNothing, ...settings].flatMap((setting) => ['-c', setting]), '-C', root, ...args],
    cwd: host.machine.home,
    env: { ...inherited, ...env },
    stdin: input !== undefined,
  });
  process.stdin?.on('error', () => {}).end(input);
  const { code, stdout, stderr } = await capture(process, signal);
  signal.throwIfAborted();
  if (code !== 0) throw new Error(`git ${args[0]} failed: ${stderr.trim()}`);
  return stdout;
}
