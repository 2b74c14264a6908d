import type { Revisions } from '../../shared/changes.ts';
import type { Proposal, Verdict } from '../../shared/proposal.ts';
import type { Diagnosis } from '../../shared/views.ts';
import { withBotRules } from '../policy/bots.ts';
import { fencedVerdict } from '../policy/fence.ts';
import { verdictOf } from '../policy/verdict.ts';
import type { Call, Run } from './run.ts';

/** The call was not allowed, so none of it happened. `verdict` is absent if it was the user who said no. */
export class Denied extends Error {
  constructor(
    message: string,
    readonly verdict?: Exclude<Verdict, { policy: 'allow' }>,
  ) {
    super(message);
  }
}

/** What the rules and the modes say about a proposal. */
export function verdictFor(
  proposal: Proposal,
  caller: Pick<Call, 'tool' | 'group'>,
  { checkout, permissions, settings }: Pick<Run, 'checkout' | 'permissions' | 'settings'>,
): Promise<Verdict> {
  const { fence } = checkout.config;
  const situation = {
    approval: settings.approval,
    mode: settings.mode,
    rules: permissions.rules(),
    root: checkout.root.replaceAll('\\', '/'),
    home: checkout.host.machine.home,
  };
  return fence ? fencedVerdict(fence, caller, proposal, situation) : verdictOf(caller, proposal, situation);
}

/**
 * Judges a proposal, and asks the user if it must. It resolves only if the proposal may go ahead, with what the user
 * changed in review. `preview` finds the errors that the card shows.
 */
export async function authorize(
  proposal: Proposal,
  { run, id, tool, group, origin, bot, approve }: Call,
  preview?: () => Promise<Diagnosis | undefined>,
): Promise<Revisions | undefined> {
  if (origin === 'conversation') run.record({ type: 'proposed', call: id, tool, proposal });
  // A rule that asks or denies still holds for a feature, and so does asking for the network or to leave the sandbox.
  const settings = origin === 'preapproved' ? { ...run.settings, approval: 'auto' as const } : run.settings;
  const judged = await verdictFor(
    proposal,
    { tool, group },
    { checkout: run.checkout, permissions: run.permissions, settings },
  );
  const verdict = withBotRules(judged, bot, { tool, group }, settings.mode);
  run.signal.throwIfAborted();
  if (verdict.policy === 'allow') return undefined;

  const refuse = (why: string) => new Denied(`${why.trim()} Do not retry it.`, verdict);
  if (verdict.policy === 'deny') throw refuse(`Denied. ${verdict.reason}`);
  if (!approve) {
    throw refuse(
      `Denied: this needs approval, and nobody is here to give it. ${verdict.reason} To allow it, ${verdict.remedy}.`,
    );
  }

  const card = { ...run.speaker, call: id, tool, proposal, reason: verdict.reason, grant: verdict.grant };
  const errors = preview?.().then((diagnosis) => ({ diagnosis }));
  const decision = await approve(card, run.signal, errors).catch(() => {
    throw refuse('Denied: the user stopped the turn, so this was not run.');
  });
  if (!decision.approved) {
    const note = decision.note?.trim();
    throw new Denied(`The user denied this call. Do not retry it.${note ? ` Their note: ${note}` : ''}`);
  }
  if (decision.always && verdict.grant) run.permissions.grant(verdict.grant, decision.always);
  return decision.revisions;
}
