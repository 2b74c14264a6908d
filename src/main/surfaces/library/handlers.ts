import type { SessionEvent } from '../../../shared/events.ts';
import { type Client, followTurn } from '../../../shared/protocol/client.ts';
import type { Audience, Pending } from '../../../shared/session.ts';
import type { Handlers, RunResult } from './index.ts';

/** Returns the text that each event adds. A reply repeats what was streamed of it, and may hold more. */
function newText(): (event: SessionEvent) => string {
  let streamed = '';
  return (event) => {
    if (event.thread) return '';
    const before = streamed;
    if (event.type === 'reply' || event.type === 'discarded') streamed = '';
    if (event.type === 'reply') return event.text.startsWith(before) ? event.text.slice(before.length) : '';
    if (event.type !== 'streamed') return '';
    streamed += event.text;
    return event.text;
  };
}

/** Runs one turn with a program's handlers as its user. They get copies, so they cannot alter the log. */
export async function runWithHandlers(
  client: Client,
  session: string,
  text: string,
  { onApproval, onQuestion, onText, onEvent }: Handlers,
  signal: AbortSignal,
): Promise<RunResult> {
  const audience: Audience = { approvals: Boolean(onApproval), questions: onQuestion ? 'wait' : 'none', program: true };
  const stop = () => void client.request('sessions/stop', { session }).catch(() => {});
  const thrown: unknown[] = [];
  const handed = new Set<string>();
  const textOf = newText();
  let over = false;

  async function guarded(handle: () => unknown) {
    try {
      await handle();
    } catch (error) {
      thrown.push(error);
      // By now the session may be running a later turn, which is not this handler's to stop.
      if (!over) stop();
    }
  }

  async function answer(card: Pending) {
    const where = { session, pending: card.id };
    if (card.kind === 'question') {
      const given = await onQuestion?.({ question: card.question, choices: [...card.choices] });
      return client.request('sessions/answer', { ...where, answer: given ?? null });
    }
    const given = await onApproval?.({
      tool: card.tool,
      proposal: structuredClone(card.proposal),
      reason: card.reason,
    });
    const decision = given && typeof given === 'object' ? given : { approved: given === true };
    return client.request('sessions/decide', { ...where, decision });
  }

  const stopListening = client.on('sessions/live', (change) => {
    if (change.session !== session) return;
    for (const card of change.live.pending) {
      if (!handed.has(card.id)) void guarded(() => answer(card));
      handed.add(card.id);
    }
  });

  async function start() {
    await client.request('sessions/send', { session, text, audience });
    if (signal.aborted) stop();
    else signal.addEventListener('abort', stop);
  }

  try {
    const turn = await followTurn(client, session, start, (event) => {
      const piece = textOf(event);
      if (onText && piece) void guarded(() => onText(piece));
      if (onEvent) void guarded(() => onEvent(structuredClone(event)));
    });
    if (thrown.length > 0 && !signal.aborted) throw thrown[0];
    const { status, message, steps, usage, changedFiles, uncovered, verdict, evidence } = turn.end;
    return { session, text: turn.text, status, message, steps, usage, changedFiles, uncovered, verdict, evidence };
  } finally {
    over = true;
    stopListening();
    signal.removeEventListener('abort', stop);
  }
}
