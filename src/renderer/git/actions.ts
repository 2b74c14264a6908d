import { create } from 'zustand';
import { messageOf } from '../../shared/errors.ts';
import { count } from '../../shared/format.ts';
import type { GitSelection } from '../../shared/protocol/git.ts';
import { client } from '../app/client.ts';
import { showFindings } from '../review/findings.ts';
import { undoEntry } from '../review/restore.tsx';
import { type CheckoutRef, checkoutId, currentCheckout, useCheckout } from '../state/checkout.ts';
import { openPane } from '../state/layout.ts';
import { ensureSession } from '../state/session.ts';

/** How the user's last action ended. */
export interface Outcome {
  /** Absent for a success. */
  tone?: 'warning' | 'danger';
  title: string;
  /** What git or a hook printed. */
  output?: string;
  link?: string;
  undo?(): Promise<unknown>;
}

interface Progress {
  /** What is running, if that may take a while. */
  working?: string;
  outcome?: Outcome;
}

/** By checkout. It lasts while the pane is closed, as a hook or a push may. */
const useProgressStore = create<Record<string, Progress | undefined>>(() => ({}));

export function useProgress(): Progress {
  const owner = checkoutId(useCheckout());
  return useProgressStore((all) => all[owner]) ?? {};
}

function report(checkout: CheckoutRef, change: Progress) {
  const owner = checkoutId(checkout);
  useProgressStore.setState((all) => ({ [owner]: { ...all[owner], ...change } }));
}

export const dismissOutcome = () => report(currentCheckout(), { outcome: undefined });

export const showOutcome = (outcome: Outcome) => report(currentCheckout(), { outcome });

interface ActionWords {
  /** The title of a failure, such as "Not committed". */
  failed: string;
  working?: string;
}

/** Runs an action, and shows in the Git pane how it ended. */
export async function act(
  { failed, working }: ActionWords,
  work: (checkout: CheckoutRef) => Promise<Outcome | undefined>,
) {
  const checkout = currentCheckout();
  report(checkout, { outcome: undefined, ...(working && { working }) });
  const outcome = await work(checkout).catch(
    (error): Outcome => ({ tone: 'danger', title: failed, output: messageOf(error) }),
  );
  report(checkout, { outcome, ...(working && { working: undefined }) });
}

export function stage(selection: GitSelection) {
  return act({ failed: 'Not staged' }, async (checkout) => {
    const leftOut = await client.request('git/stage', { ...checkout, selection });
    if (leftOut.length === 0) return undefined;
    const output = `${leftOut.join(', ')} may hold secrets. To commit such a file, stage it from its own row.`;
    return { tone: 'warning', title: `Left out ${count(leftOut.length, 'new file')}`, output };
  });
}

export function unstage(selection: GitSelection) {
  return act(
    { failed: 'Not unstaged' },
    async (checkout) => void (await client.request('git/unstage', { ...checkout, selection })),
  );
}

export function discard(selection: GitSelection) {
  return act({ failed: 'Not discarded' }, async (checkout) => {
    const { entry, title } = await client.request('git/discard', { ...checkout, selection });
    return { title, undo: () => undoEntry(entry, () => report(checkout, { outcome: undefined })) };
  });
}

export function push() {
  return act({ failed: 'Not pushed', working: 'Pushing…' }, async (checkout) => ({
    title: `Pushed to ${await client.request('git/push', checkout)}`,
  }));
}

export function switchBranch(branch: string, create = false) {
  openPane('git');
  const words = { failed: create ? 'No branch was created' : `Not switched to ${branch}`, working: 'Switching…' };
  return act(words, async (checkout) => void (await client.request('git/switch', { ...checkout, branch, create })));
}

/** Without a branch to compare with, it reviews the uncommitted changes, or the branch if there are none. */
export async function startReview(chosen?: string) {
  const checkout = currentCheckout();
  const clean = !chosen && (await client.request('git/compare', { ...checkout, against: 'HEAD' })).total === 0;
  const base = clean ? (await client.request('git/branches', checkout)).base : undefined;
  if (clean && !base) throw new Error('There are no changes to review.');
  const [session, against] = [await ensureSession(), chosen ?? base ?? 'HEAD'];
  await client.request('git/review', { session, against });
  showFindings(session, against);
}
