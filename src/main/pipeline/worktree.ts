import { posix } from 'node:path';
import type { ToolGroupName } from '../../shared/modes.ts';
import { unlessAborted } from '../concurrency/timing.ts';
import type { Run } from './run.ts';

/** These start no program of the project. An edit does: its language server and its formatter. */
const needNoDependencies: ToolGroupName[] = ['files', 'search', 'agent', 'clarify', 'web', 'skills'];

/** Waits until a new worktree has its ignored files and is set up. A `call` that needs none of that goes ahead. */
export async function waitForWorktree(run: Run, call?: { group: ToolGroupName; json: string }): Promise<void> {
  const { worktree } = run.checkout;
  const preparing = worktree?.preparing();
  if (!worktree || !preparing) return;
  const mayRead = (path: string) => call?.json.includes(posix.basename(path));
  if (call && needNoDependencies.includes(call.group) && !(await worktree.lateFiles()).some(mayRead)) return;
  run.busy({ text: 'Getting the worktree ready' });
  await unlessAborted(preparing, run.signal).finally(() => run.busy());
}
