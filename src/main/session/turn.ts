import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../../shared/errors.ts';
import { type CallResult, withoutRewound } from '../../shared/events.ts';
import type { Audience, QueuedMessage } from '../../shared/session.ts';
import { turnTotals } from '../../shared/turns.ts';
import type { Agent, Ending } from '../agent/agent.ts';
import { recordEnvironment, tellOfEndedJobs } from '../agent/context/environment.ts';
import { compactAll } from '../agent/context/fit.ts';
import { expandMentions } from '../agent/context/mentions.ts';
import { runLoop } from '../agent/loop.ts';
import { addressee, Team } from '../agent/team.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { updateBase } from '../gate/base.ts';
import { checksAtEnd, createGate } from '../gate/gate.ts';
import { ModelError } from '../models/model.ts';
import { promptHooks, sessionStartHooks, stopHooks } from '../pipeline/hooks/turn-hooks.ts';
import { readyMasker } from '../pipeline/masking.ts';
import { runCall } from '../pipeline/pipeline.ts';
import { Closing, type Run } from '../pipeline/run.ts';
import { runsLater, runsLaterNotice } from './runs-later.ts';
import type { Session } from './session.ts';

const offers = {
  unconfigured: 'set_up_model',
  auth: 'set_up_model',
  moved: 'switch_model',
  quota: 'switch_model',
  overflow: 'switch_model',
  unreachable: 'continue',
  rejected: 'continue',
  declined: undefined,
} as const;

function failure(error: unknown, { signal }: Run): Ending {
  if (signal.reason instanceof Closing) return { status: 'interrupted', offer: 'continue' };
  if (signal.aborted) return { status: 'stopped' };
  return {
    status: 'failed',
    message: messageOf(error),
    offer: error instanceof ModelError ? offers[error.kind] : 'continue',
  };
}

async function requireFolder({ host, root }: Pick<Checkout, 'host' | 'root'>): Promise<void> {
  const [found] = await host.read([{ path: root, length: 0 }]);
  if (found?.stat?.kind === 'folder') return;
  throw new Error(`The project folder ${root} is no longer there. Put it back, or point Tenon at its new place.`);
}

/** Wraps `work` in a turn's first and last events. */
function inTurn(session: Session, audience: Audience, work: (run: Run) => Promise<Ending>): Promise<Ending> {
  return session.exclusive(async (run) => {
    const { worktree } = session;
    const attempt = async () => {
      await Promise.all([requireFolder(run.checkout), run.checkout.config.refresh()]);
      await Promise.all([run.extensions.ready(), updateBase(run)]);
      return work(run);
    };
    run.record({ type: 'turn_started', mode: run.settings.mode });
    const working = worktree
      ? import('./worktree-turn.ts').then(({ inWorktree }) => inWorktree(session, worktree, { run, audience }, attempt))
      : attempt();
    const { text, ...ending } = await working.catch((error) => failure(error, run));
    const later = await runsLater(run.events, run.checkout);
    if (later[0]) run.record({ type: 'notice', level: 'warning', text: runsLaterNotice(later) });
    const totals = turnTotals(run.events);
    const checks = await checksAtEnd(run, totals.changedFiles.length > 0);
    if (ending.status !== 'done') session.queue.flowing = false;
    run.record({
      type: 'turn_ended',
      ...ending,
      ...totals,
      ...(later[0] && { runsLater: later.map(({ path }) => path) }),
      ...checks,
    });
    return ending;
  });
}

/** The next waiting message, unless it is for another bot, and so for a turn of its own. */
async function nextFor(session: Session, { bot }: Agent): Promise<QueuedMessage | undefined> {
  const [message] = session.queue.ready;
  // One whose bot is gone gets a turn of its own too, which says so.
  const other = message && (await addressee(message.text, session.checkout).catch(() => ({ name: '' })));
  return other && other.name !== bot?.name ? undefined : message;
}

function attachedTexts({ context, attachments = [] }: QueuedMessage): string[] {
  return [...(context ? [context] : []), ...attachments.map(({ label, text }) => `${label}:\n${text}`)];
}

const maskedMessage =
  'Your message holds a secret value, so the model got a mask that names it. Programs still load the real one from its file.';

/** Moves the waiting messages into the log, and says whether there were any. `blocked` is why hooks kept some back. */
async function deliver(session: Session, agent: Agent): Promise<{ delivered: boolean; blocked: string[] }> {
  const { run } = agent;
  let delivered = false;
  const blocked: string[] = [];
  for (let message = await nextFor(session, agent); message; message = await nextFor(session, agent)) {
    // Piped input and pasted text are attachments, and a hook that looks for secrets must see them.
    const prompt = [message.text, ...(message.attachments ?? []).map(({ text }) => text)].join('\n\n');
    const hooked = await promptHooks(prompt, agent);
    if (hooked.block) {
      session.queue.hold(message.id);
      blocked.push(hooked.block);
      continue;
    }
    const mentions = await expandMentions(message, agent);
    const whole = [message.text, ...attachedTexts(message), ...mentions.texts].join('\n');
    const masked = (await readyMasker(run, whole)).text(message.text);
    // The user may have edited or removed it meanwhile.
    const { id, text, attachments } = message;
    const [next] = session.queue.ready;
    if (next?.id !== id || next.text !== text) continue;
    const context = [...attachedTexts(message), ...mentions.texts].join('\n\n') || undefined;
    const images = mentions.images[0] ? [...(message.images ?? []), ...mentions.images] : message.images;
    const paths = mentions.paths[0] ? mentions.paths : undefined;
    session.log.store.together(() => {
      session.queue.edit(id, null);
      run.record({ type: 'user', text: masked, context, attachments, mentions: paths, images, ...mentions.files });
    });
    const warnings = [...mentions.problems, ...(masked === text ? [] : [maskedMessage])];
    for (const text of warnings) run.record({ type: 'notice', level: 'warning', text });
    if (hooked.context) run.record({ type: 'note', title: 'A hook added context', text: hooked.context });
    delivered = true;
  }
  return { delivered, blocked };
}

async function converse(session: Session, run: Run, audience: Audience): Promise<Ending> {
  const previous = withoutRewound(run.events).filter(
    (event) => !event.thread && ['user', 'reply', 'result', 'note'].includes(event.type),
  );
  const { ready } = session.queue;
  const lastBot = previous.findLast((event) => event.type === 'user')?.bot;
  const opening = ready[0] ? ready.map(({ text }) => text) : lastBot ? [`@${lastBot}`] : [];
  const addressed = await Promise.all(opening.map((text) => addressee(text, session.checkout)));
  const agent = new Team(session, run, audience).lead(addressed.find(Boolean));
  // The environment waits for git, and the tools are made ready meanwhile.
  await Promise.all([recordEnvironment(run), readyMasker(run), setImmediate().then(() => agent.toolbox.advertised())]);
  await sessionStartHooks(session, agent);
  const { delivered, blocked } = await deliver(session, agent);
  if (!delivered && blocked[0]) return { status: 'failed', message: blocked.join('\n') };
  const warn = (text: string) => run.record({ type: 'notice', level: 'warning', text });
  blocked.forEach(warn);
  if (!delivered && previous.at(-1)?.type === 'reply')
    run.record({ type: 'note', title: 'Asked to go on', text: 'Go on.' });

  const gate = createGate(run, agent.approve);
  const hooksSendBack = stopHooks(agent);
  const ending = await runLoop(agent, {
    async beforeStep() {
      tellOfEndedJobs(run);
      await sessionStartHooks(session, agent);
      const next = await deliver(session, agent);
      next.blocked.forEach(warn);
      if (next.delivered) gate.reset();
    },
    async shouldContinue() {
      if ((await nextFor(session, agent)) || (await gate.sendsBack())) return true;
      const checked = run.events.length;
      if (await hooksSendBack()) return true;
      // A hook such as a formatter may have changed what the gate has just checked.
      const changed = run.events.slice(checked).some(({ type }) => type === 'changed');
      return (changed && (await gate.sendsBack())) || Boolean(await nextFor(session, agent));
    },
  });
  if (agent.bot?.name === 'reviewer' && ending.text) {
    const { storeFindings } = await import('./findings.ts');
    await storeFindings(session.log.store.drafts, session.id, run.checkout, ending.text);
  }
  return ending;
}

function reportUnsaved({ checkout }: Session, error: unknown) {
  const text = `The session could not be saved: ${messageOf(error)}. All that was shown is kept; fix this, then go on.`;
  checkout.notify('workspaces/notice', { workspace: checkout.id, level: 'error', text });
}

/**
 * Starts a turn on the waiting messages, or continues if there are none. Throws at once if the session is held.
 * `resume` carries out the answer to a restored card. Without it, the conversation goes on past those cards.
 */
export function startTurn(session: Session, audience: Audience, resume?: (run: Run) => Promise<void>): void {
  const { stored } = session.cards;
  const turn = inTurn(session, audience, async (run) => {
    await resume?.(run);
    run.signal.throwIfAborted();
    if (resume && stored.restored.length > 0) return { status: 'done' };
    stored.removeLeftOver();
    return converse(session, run, audience);
  });
  session.queue.flowing = true;
  turn.then(() => stored.restored[0] ?? sendReady(session, audience)).catch((error) => reportUnsaved(session, error));
}

/** Starts a turn on the messages that had to wait, if nothing keeps them waiting any more. */
export function sendReady(session: Session, audience: Audience): void {
  if (session.status === 'idle' && session.queue.flowing && session.queue.ready[0]) startTurn(session, audience);
}

/** Starts a turn on the message, or queues it behind the running work. Says whether it was queued. */
export async function sendMessage(session: Session, message: QueuedMessage, audience: Audience): Promise<boolean> {
  // A message for a bot that cannot be used is refused now, while the user still has it in hand.
  await addressee(message.text, session.checkout);
  if (session.worktree?.row.planned) {
    const { createAttempts, messageFor } = await import('./attempts.ts');
    const others = await createAttempts(session, session.worktree);
    const messages = await Promise.all(others.map((each) => messageFor(each, message)));
    await Promise.all(
      [session, ...others].map((each, at) =>
        sendMessage(each, { ...(messages[at - 1] ?? message), id: randomUUID() }, audience),
      ),
    );
    return false;
  }
  if (session.status === 'stopping') await session.stop();
  const queued = session.status !== 'idle';
  session.log.store.together(() => {
    session.queue.add(message, !session.queue.flowing || !queued);
    if (!queued) startTurn(session, audience);
  });
  session.queue.flowing = true;
  // The work may be no turn, such as a compaction or an undo, and then takes no messages itself.
  if (queued)
    session
      .workEnded()
      .then(() => sendReady(session, audience))
      .catch((error) => reportUnsaved(session, error));
  return queued;
}

/** A message that is sent while a question waits is its answer. Says whether it was taken as one. */
export function answerWith(session: Session, message: QueuedMessage): boolean {
  const question = session.cards.pending.find((card) => card.kind === 'question');
  if (!question || message.images?.length) return false;
  session.cards.answer(question, [message.text, ...attachedTexts(message)].join('\n\n').trim());
  return true;
}

/** A turn of one call that the user makes, not the model. `said` is how the transcript shows the request. */
export function callTurn(
  session: Session,
  name: string,
  json: string,
  audience: Audience,
  said?: string,
): Promise<CallResult> {
  let result: CallResult | undefined;
  return inTurn(session, audience, async (run) => {
    if (said) run.record({ type: 'user', text: said });
    result = await runCall({ id: randomUUID(), name, arguments: json }, new Team(session, run, audience).lead());
    if (said) run.record({ type: 'note', title: 'Result', text: `That has been carried out. ${result.text}` });
    return { status: run.signal.aborted ? 'stopped' : 'done' };
  }).then(({ message }) => result ?? Promise.reject(new Error(message ?? 'Stopped.')));
}

/** Summarises the whole conversation because the user asked. Being stopped is no failure. */
export function compactSession(session: Session, hint?: string): Promise<void> {
  return session.exclusive((run) =>
    compactAll(run, session.learnedWindows.get(run.settings.model), hint).catch((error) => {
      if (!run.signal.aborted) throw error;
    }),
  );
}
