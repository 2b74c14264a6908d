import type { SessionEvent } from '../../../shared/events.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { Audience, Pending } from '../../../shared/session.ts';
import { cutOffTitle } from '../../../shared/turns.ts';
import { type Prompt, runTurn } from '../prompt.ts';
import type { Handlers, RunResult } from './index.ts';
import { approval, checked } from './options.ts';

/** Returns the text that each event adds, with an empty line between two replies. */
function newText(): (event: SessionEvent) => string {
  let streamed = '';
  let ending = '';
  let apart = false;
  return (event) => {
    if (event.thread) return '';
    if (event.type === 'note' && event.title === cutOffTitle) apart = false;
    // A reply repeats what was streamed of it, and may hold more.
    const rest = event.type === 'reply' && event.text.startsWith(streamed) ? event.text.slice(streamed.length) : '';
    const piece = event.type === 'streamed' ? event.text : rest;
    const gap = piece && apart ? '\n\n'.slice(/\n*$/.exec(ending)?.[0].length) : '';
    streamed += piece;
    if (piece) [ending, apart] = [(ending + piece).slice(-2), false];
    if (event.type === 'reply' || event.type === 'discarded') [streamed, apart] = ['', ending !== ''];
    return gap + piece;
  };
}

/** Runs one turn with a program's handlers as its user. They get copies, so they cannot alter the log. */
export async function runWithHandlers(
  client: Client,
  session: string,
  prompt: Prompt,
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
    const decision = given && typeof given === 'object' ? checked(approval, given) : { approved: given === true };
    return client.request('sessions/decide', { ...where, decision });
  }

  const stopListening = client.on('sessions/live', (change) => {
    if (change.session !== session) return;
    for (const card of change.live.pending) {
      if (!handed.has(card.id)) void guarded(() => answer(card));
      handed.add(card.id);
    }
  });

  try {
    const { offer, ...result } = await runTurn(client, session, { ...prompt, audience }, signal, (event) => {
      const piece = textOf(event);
      if (onText && piece) void guarded(() => onText(piece));
      if (onEvent) void guarded(() => onEvent(structuredClone(event)));
    });
    if (thrown.length > 0 && !signal.aborted) throw thrown[0];
    return result;
  } finally {
    over = true;
    stopListening();
  }
}
