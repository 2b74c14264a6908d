import type { Revisions } from '../../shared/changes.ts';
import type { ToolGroupName } from '../../shared/modes.ts';
import type { Proposal } from '../../shared/proposal.ts';
import type { Diagnosis } from '../../shared/views.ts';
import type { Agent } from '../agent/agent.ts';
import { withBotRules } from '../policy/bots.ts';
import { grant, judge } from './judge.ts';

export interface CallIdentity {
  id: string;
  tool: string;
  group: ToolGroupName;
}

/** The call was not allowed, so none of it happened. */
export class Denied extends Error {}

/** Records a proposal, judges it and asks if need be. Resolves only if it may go ahead. */
export async function permit(
  proposal: Proposal,
  { id, tool, group }: CallIdentity,
  { run, session, audience, bot }: Agent,
  preview?: () => Promise<Diagnosis | undefined>,
): Promise<Revisions | undefined> {
  run.record({ type: 'proposed', call: id, tool, proposal });
  const verdict = withBotRules(await judge({ tool, group, proposal }, run), bot, { tool, group }, run.settings.mode);
  run.signal.throwIfAborted();
  if (verdict.policy === 'allow') return undefined;

  const refuse = (why: string) => new Denied(`${why.trim()} Do not retry it.`);
  if (verdict.policy === 'deny') throw refuse(`Denied. ${verdict.reason}`);
  if (!audience.approvals)
    throw refuse(
      `Denied: this needs approval, and nobody is here to give it. ${verdict.reason} To allow it, ${verdict.remedy}.`,
    );

  const card = { ...run.speaker, call: id, tool, proposal, reason: verdict.reason, grant: verdict.grant };
  const decision = await session.cards
    .approve(
      card,
      run.signal,
      preview?.().then((diagnosis) => ({ diagnosis })),
    )
    .catch(() => Promise.reject(refuse('Denied: the user stopped the turn, so this was not run.')));
  if (!decision.approved) {
    const note = decision.note?.trim();
    throw new Denied(`The user denied this call. Do not retry it.${note ? ` Their note: ${note}` : ''}`);
  }
  if (decision.always && verdict.grant) grant(verdict.grant, decision.always, run);
  return decision.revisions;
}
