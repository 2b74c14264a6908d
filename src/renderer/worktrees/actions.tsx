import { count } from '../../shared/format.ts';
import { fewOf } from '../../shared/history.ts';
import { client } from '../app/client.ts';
import { openPane } from '../state/layout.ts';
import { newSession } from '../state/navigation.ts';
import { ensureSession } from '../state/session.ts';
import { toast } from '../state/toasts.ts';
import { FormDialog, showDialog } from '../ui/Dialog.tsx';

export const openMerge = () => openPane('merge');

export async function chooseWorktree(worktree: boolean, attempts?: (string | null)[]) {
  await client.request('worktrees/choose', { session: await ensureSession(), worktree, attempts });
}

export async function startInWorktree() {
  await newSession();
  await chooseWorktree(true);
}

export async function compareAttempts() {
  const [session, { Attempts }] = await Promise.all([ensureSession(), import('./Attempts.tsx')]);
  showDialog(<Attempts session={session} />);
}

/** Removes it at once if nothing would be lost, and otherwise asks. `keep` first commits its files to its branch. */
export async function removeWorktree(worktree: string, keep = false, onDone?: () => void) {
  const remove = async (discard: boolean) => {
    const result = await client.request('worktrees/remove', { worktree, keep, discard });
    if (result.done) toast(result.text);
    if (result.done) onDone?.();
    return result;
  };
  const { done, lost } = await remove(false);
  if (done) return;
  showDialog(
    <FormDialog title="Discard these changes?" verb="Discard and remove" danger submit={() => remove(true)}>
      <p className="muted">
        {keep ? 'They cannot go into a commit' : 'They have not been merged'}, and would be lost with the worktree.
      </p>
      <ul className="mono small">
        {fewOf(lost, 12).map((path) => (
          <li key={path}>{path}</li>
        ))}
      </ul>
    </FormDialog>,
  );
}

export function discardAttempts(worktrees: string[]) {
  async function submit() {
    for (const worktree of worktrees) await client.request('worktrees/remove', { worktree, discard: true });
  }
  showDialog(
    <FormDialog title={`Discard ${count(worktrees.length, 'other attempt')}?`} verb="Discard" danger submit={submit}>
      <p className="muted">Their worktrees are removed, with all that was not merged. The conversations stay.</p>
    </FormDialog>,
  );
}
