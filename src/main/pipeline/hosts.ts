import { type AuthorizeHost, hostProposal, nameOfDestination } from '../network/destination.ts';
import { authorize, verdictFor } from './authorize.ts';
import type { Approve, Call } from './run.ts';

/**
 * Judges the connections that one call makes while it runs. The rules decide first. What they leave open is asked one
 * host at a time, since one answer may settle the next, and the answer holds for the rest of the call.
 */
export function hostAuthorizer(call: Call): AuthorizeHost {
  const answers = new Map<string, Promise<unknown>>();
  let lastCard: Promise<unknown> = Promise.resolve();

  return async (request, { signal, onWait, rulesOnly } = {}) => {
    const proposal = hostProposal(request);
    const { policy } = await verdictFor(proposal, call, call.run);
    if (policy === 'allow') return;
    const show = rulesOnly ? undefined : call.approve;
    const approve: Approve | undefined =
      show && ((card, stopped, ...rest) => show(card, signal ? AbortSignal.any([stopped, signal]) : stopped, ...rest));
    // The call keeps its own row in the conversation, and a bot's rules for its tool have been applied already.
    const ask = () => authorize(proposal, { ...call, origin: 'internal', bot: undefined, approve });
    if (policy === 'deny' || !approve) return void (await ask());

    const name = nameOfDestination(request);
    let answer = answers.get(name);
    if (!answer) {
      answer = lastCard.then(ask);
      answers.set(name, answer);
      // A card that was taken away is no answer.
      lastCard = answer.catch(() => signal?.aborted && answers.delete(name));
    }
    onWait?.(answer);
    await answer;
  };
}
