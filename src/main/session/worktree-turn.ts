import { messageOf } from '../../shared/errors.ts';
import type { Audience } from '../../shared/session.ts';
import { historyOf } from '../checkout/history/history.ts';
import { sandboxNotes, shellOf } from '../checkout/shell/shell.ts';
import { unlessAborted } from '../concurrency/timing.ts';
import { authorize, verdictFor } from '../pipeline/authorize.ts';
import { hostAuthorizer } from '../pipeline/hosts.ts';
import type { Call, Run } from '../pipeline/run.ts';
import { waitForWorktree } from '../pipeline/worktree.ts';
import type { Worktree } from '../project/worktree.ts';
import type { Session } from './session.ts';

const setUpLimitMs = 30 * 60_000;

/** What it writes is an entry of the history, and no part of the turn. Rejects with the reason if it fails. */
async function runSetUp(line: string, call: Call): Promise<void> {
  const { checkout, settings, signal } = call.run;
  const shell = shellOf(checkout);
  const proposal = await shell.propose({ line }, settings);
  // Naming it in trusted settings is its approval, also to write `.env`, but not to leave the sandbox or to break a rule.
  if (proposal.unsandboxed || (await verdictFor(proposal, call, call.run)).policy === 'deny')
    await authorize(proposal, call);
  const result = await historyOf(checkout).during({ kind: 'user', title: `Set up the worktree: ${line}` }, () =>
    shell.run(proposal, { signal, timeoutMs: setUpLimitMs, authorizeHost: hostAuthorizer(call) }),
  );
  signal.throwIfAborted();
  if (result.code === 0) return;
  const ending = result.timedOut ? 'It took too long.' : `It ended with code ${result.code}.`;
  throw new Error([ending, result.output.trim().slice(-2000), ...sandboxNotes(result)].join('\n').trim());
}

/** It never rejects. A set-up that was stopped runs again in the next turn, and one that failed does not. */
async function setUp(worktree: Worktree, call: Call): Promise<void> {
  const { run } = call;
  const { setup: line } = run.settings.worktree;
  try {
    await unlessAborted(Promise.resolve(worktree.copied()), run.signal);
    if (line) await runSetUp(line, call);
  } catch (error) {
    if (run.signal.aborted) return;
    run.record({ type: 'notice', level: 'warning', text: `The worktree's set-up failed. ${messageOf(error)}` });
  }
  if (worktree.row.copied) worktree.update({ setUp: true });
}

/** The branch is named after `request`. */
async function make(worktree: Worktree, run: Run, request: string): Promise<void> {
  if (worktree.row.state !== 'present') run.busy({ text: 'Making the worktree' });
  const before = await worktree.ensure(request, run.signal).finally(() => run.busy());
  if (!before) return;
  const now = `on the branch ${worktree.row.branch}.`;
  if (before.state === 'new')
    return void run.record({ type: 'notice', level: 'info', text: `Working in a worktree, ${now}` });
  const cause = before.state === 'removed' ? 'was removed' : 'was deleted outside Tenon';
  const kept = before.branch ? ` What was committed there is on the branch ${before.branch}.` : '';
  const fact = `This session's worktree ${cause}.${kept} A new one has been made from the project's files as they are now`;
  run.record({ type: 'notice', level: 'warning', text: `${fact}, ${now}` });
  run.record({ type: 'note', title: 'New worktree', text: `${fact}, so changes that were not merged are not in it.` });
}

/** The folder for a slash command. The session's worktree is made first, with its ignored files. */
export async function rootForCommand(session: Session, request: string): Promise<string> {
  const { worktree } = session;
  if (!worktree) return session.checkout.root;
  const { planned } = worktree.row;
  if (session.status === 'idle' && !(await worktree.exists()))
    await session.exclusive((run) => make(worktree, run, request));
  // A turn that has just begun may still be making it.
  else await worktree.locked(async () => {});
  // The attempts start with the first message, and this worktree is then the first one's.
  if (planned) worktree.update({ planned });
  await worktree.copied();
  return session.checkoutOnDisk.root;
}

/** Does a turn's `work` in the session's worktree. The model is asked while that is still being prepared. */
export async function inWorktree<Result>(
  session: Session,
  worktree: Worktree,
  { run, audience }: { run: Run; audience: Audience },
  work: () => Promise<Result>,
): Promise<Result> {
  await make(worktree, run, session.queue.ready[0]?.text ?? session.log.store.sessions.get(session.id).title);
  const approve = audience.approvals ? session.cards.approve : undefined;
  const call: Call = { run, id: 'set-up', tool: 'run_command', group: 'shell', origin: 'preapproved', approve };
  const isDue = !worktree.row.setUp && run.settings.mode === 'build';
  void worktree.copied();
  const settingUp = isDue ? worktree.prepare(() => setUp(worktree, call)) : undefined;
  try {
    return await work();
  } finally {
    // The user may go into the folder as soon as the turn is over.
    await waitForWorktree(run).catch(() => {});
    await settingUp;
    await worktree.refresh();
  }
}
