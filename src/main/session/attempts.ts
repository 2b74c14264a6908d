import type { FileDiff } from '../../shared/changes.ts';
import { isWrite, type SessionEvent } from '../../shared/events.ts';
import type { QueuedMessage } from '../../shared/session.ts';
import { lastAnswer, latestTurn, usageOf } from '../../shared/turns.ts';
import { commandIn } from '../../shared/typing.ts';
import { type Attempt, ranked } from '../../shared/worktrees.ts';
import { describeChange } from '../checkout/changes/diff.ts';
import { sameVersion } from '../checkout/history/versions.ts';
import { changedFiles } from '../checkout/worktree/files.ts';
import { asFile, changeBetween } from '../checkout/worktree/merge.ts';
import { readUncommitted } from '../checkout/worktree/uncommitted.ts';
import type { Worktree } from '../project/worktree.ts';
import { worktreeSummary } from '../store/worktrees.ts';
import type { Session } from './session.ts';
import { rootForCommand } from './worktree-turn.ts';

/** Makes the session the first of its planned attempts, and returns the others, which have its settings. */
export async function createAttempts(session: Session, worktree: Worktree): Promise<Session[]> {
  const { store } = session.log;
  const { id: group, planned = [], workspace, place } = worktree.row;
  const ids = store.together(() =>
    planned.map((_, at) => {
      const id = at === 0 ? session.id : store.sessions.fork(session.id, 0).id;
      const own = at === 0 ? group : store.worktrees.create(workspace, place).id;
      store.sessions.setWorktree(id, own);
      store.worktrees.update(own, { planned: undefined, attempt: { group, number: at + 1 } });
      return id;
    }),
  );
  const attempts = await Promise.all(ids.map((id) => session.others.get(id)));
  for (const [at, attempt] of attempts.entries()) {
    const model = planned[at];
    // The ranking needs the gate's evidence, so it is on unless the user has switched it off.
    const gate = attempt.view.origins['gate.enabled'] ? undefined : { enabled: true };
    attempt.configure({ ...(model && { model }), ...(gate && { gate }) });
  }
  session.checkout.notify('settings/changed', { workspace });
  return attempts.slice(1);
}

/** The first attempt's message, for another. A command's text may name its folder, so it is expanded again. */
export async function messageFor(attempt: Session, message: QueuedMessage): Promise<QueuedMessage> {
  const typed = message.context ? commandIn(message.text) : undefined;
  const command = attempt.project.extensions
    .commands()
    .find(({ name }) => name.toLowerCase() === typed?.name.toLowerCase());
  const expanded = typed && (await command?.run(typed.argument, () => rootForCommand(attempt, message.text)));
  return { ...message, context: expanded?.prompt ?? message.context };
}

/** The last word of the checks, unless files have been written since. */
function checksOf(events: readonly SessionEvent[]): Pick<Attempt, 'verdict' | 'evidence'> {
  const last = events.findLast((event) => isWrite(event) || ('verdict' in event && event.verdict));
  return last && 'verdict' in last ? { verdict: last.verdict, evidence: last.evidence } : {};
}

function timeOf(events: readonly SessionEvent[]): number {
  let [total, started] = [0, 0];
  for (const { type, at } of events) {
    if (type === 'turn_started') started = at;
    if (type === 'turn_ended') total += at - started;
  }
  return total;
}

async function diffsOf({ row, project, checkout }: Worktree): Promise<FileDiff[]> {
  const changed = await changedFiles(project.main, row);
  const withoutLostWork = await readUncommitted(checkout, row, changed);
  return checkout.blobs.together(() =>
    changed.flatMap(({ path, start, now }) => {
      if (!start || !now) return [];
      const from = withoutLostWork({ path, start: asFile(start), now: asFile(now) }, asFile(start));
      return sameVersion(from, asFile(now)) ? [] : describeChange(changeBetween(path, from, now), [], checkout.blobs);
    }),
  );
}

async function attemptOf(session: Session, worktree: Worktree): Promise<Attempt> {
  if (session.status === 'idle') session.log.closeInterruptedTurn();
  const { events } = session;
  const files = (await worktree.exists()) ? await diffsOf(worktree) : [];
  const own = events.filter(({ thread }) => !thread);
  const { row } = worktree;
  return {
    session: session.id,
    number: row.attempt?.number ?? 1,
    worktree: worktreeSummary(row),
    model: session.settings.model || own.findLast((event) => event.type === 'reply')?.model,
    status: session.others.inWorktree(row.id).at(-1)?.status ?? session.status,
    end: latestTurn(events).find((event) => event.type === 'turn_ended'),
    text: lastAnswer(own),
    ...checksOf(events),
    files,
    usage: usageOf(events),
    milliseconds: timeOf(events),
  };
}

/** The attempts of which this session is one, best first. Each is told by the first session of its worktree. */
export async function listAttempts({ worktree, others, log }: Session): Promise<Attempt[]> {
  const group = worktree?.row.attempt?.group;
  const rows = group ? log.store.worktrees.attempts(group) : [];
  const firsts = rows.flatMap(({ id }) => others.inWorktree(id).at(-1) ?? []);
  const sessions = await Promise.all(firsts.map(({ id }) => others.get(id)));
  return ranked(await Promise.all(sessions.flatMap((each) => (each.worktree ? attemptOf(each, each.worktree) : []))));
}
