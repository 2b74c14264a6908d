import { type SessionEvent, withoutRewound } from '../../../shared/events.ts';
import { matches } from '../../extensions/hooks/definitions.ts';
import { type HookCaller, haltOf, hooksAt, runHooks, said } from './run-hooks.ts';

/** For each session that is open, the last event when its `SessionStart` hooks ran. */
const started = new WeakMap<object, number>();

function sourceOf(events: readonly SessionEvent[], last: number | undefined): string | undefined {
  const kept = withoutRewound(events).filter(({ thread }) => !thread);
  if (last === undefined) return kept.some(({ type }) => type === 'user') ? 'resume' : 'startup';
  return kept.some(({ type, seq }) => type === 'compacted' && seq > last) ? 'compact' : undefined;
}

/** Runs them before a session's first message, its first after it is opened again, and after a summary. */
export async function sessionStartHooks(session: object, caller: HookCaller): Promise<void> {
  const { run } = caller;
  const hooks = hooksAt('SessionStart', run);
  const source = hooks.length > 0 && sourceOf(run.events, started.get(session));
  if (!source) return;
  const inputs = [{ source, model: run.settings.model }];
  const answers = await runHooks(
    hooks.filter((hook) => matches(hook, source)).map((hook) => ({ hook, inputs })),
    caller,
  );
  started.set(session, run.events.at(-1)?.seq ?? 0);
  const [failure, context] = [said(answers, 'block'), said(answers, 'context')];
  if (failure) run.record({ type: 'notice', level: 'warning', text: `A SessionStart hook failed: ${failure}` });
  if (context) run.record({ type: 'note', title: 'A hook added context', text: `From a hook:\n${context}` });
}

/** Why the message must not be sent, or else what the model gets with it. */
export async function promptHooks(prompt: string, caller: HookCaller): Promise<{ block?: string; context?: string }> {
  const { run } = caller;
  const requests = hooksAt('UserPromptSubmit', run).map((hook) => ({ hook, inputs: [{ prompt }] }));
  const answers = await runHooks(requests, caller);
  const [block, context] = [said(answers, 'block'), said(answers, 'context')];
  return {
    block: block ? `A hook blocked the message: ${block}` : haltOf(run),
    context: context ? `From a hook:\n${context}` : undefined,
  };
}

const mostSendBacks = 8;

/**
 * The hooks for when an agent has no more to do. The function says whether they have sent it back to work. It throws
 * if they keep objecting, as the work is then not done.
 */
export function stopHooks(caller: HookCaller): () => Promise<boolean> {
  const { run } = caller;
  const { thread, bot = 'general-purpose' } = run.speaker;
  let sentBack = 0;
  return async () => {
    const hooks = hooksAt(thread ? 'SubagentStop' : 'Stop', run).filter((hook) => !thread || matches(hook, bot));
    if (hooks.length === 0) return false;
    const reply = run.events.findLast((event) => event.type === 'reply' && event.thread === thread);
    const inputs = [
      { stop_hook_active: sentBack > 0, last_assistant_message: reply?.type === 'reply' ? reply.text : '' },
    ];
    const answers = await runHooks(
      hooks.map((hook) => ({ hook, inputs })),
      caller,
    );
    // The loop ends the turn at its next step.
    if (haltOf(run)) return true;
    const reason = [said(answers, 'block'), said(answers, 'context')].join('\n').trim();
    if (!reason) return false;
    if (++sentBack > mostSendBacks) {
      if (!said(answers, 'block')) return false;
      throw new Error(`A hook has sent the model back ${mostSendBacks} times, and still objects: ${reason}`);
    }
    run.record({
      type: 'note',
      title: 'A hook sent the model back',
      text: `A hook says that you are not done:\n${reason}`,
    });
    return true;
  };
}
