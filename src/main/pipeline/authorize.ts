import type { Revisions } from '../../shared/changes.ts';
import type { Proposal, Verdict } from '../../shared/proposal.ts';
import type { Decision } from '../../shared/session.ts';
import type { Diagnosis } from '../../shared/views.ts';
import { withBotRules } from '../policy/bots.ts';
import { fencedVerdict } from '../policy/fence.ts';
import { verdictOf } from '../policy/verdict.ts';
import { type Call, Closing, type Run } from './run.ts';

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

export async function judge(proposal: Proposal, call: Call, approval = call.run.settings.approval): Promise<Verdict> {
  const { run, tool, group, origin, bot } = call;
  // A rule that asks or denies still holds for a feature, and so does asking for the network or to leave the sandbox.
  const settings = { ...run.settings, approval: origin === 'preapproved' ? 'auto' : approval };
  const { checkout, permissions } = run;
  const verdict = await verdictFor(proposal, { tool, group }, { checkout, permissions, settings });
  const ruled = withBotRules(verdict, bot, { tool, group }, settings.mode);
  if (!call.askBecause || ruled.policy === 'deny') return ruled;
  const reason = ruled.policy === 'ask' ? `${ruled.reason} ${call.askBecause}` : call.askBecause;
  return { policy: 'ask', reason, remedy: 'change that hook' };
}

/**
 * Resolves once a change of the rules decides a call whose card waits. Another approval mode decides no card, because
 * the key that steps through the modes passes Auto.
 */
function watchRules(proposal: Proposal, call: Call) {
  const { approval } = call.run.settings;
  let stop = () => {};
  const ruled = new Promise<Decision>((resolve) => {
    stop = call.run.permissions.onChange(async () => {
      const verdict = await judge(proposal, call, approval).catch(() => undefined);
      if (verdict && verdict.policy !== 'ask') resolve({ approved: verdict.policy === 'allow' });
    });
  });
  return { ruled, stop };
}

const refusal = (why: string, verdict: Denied['verdict']) => new Denied(`${why.trim()} Do not retry it.`, verdict);

/**
 * Judges a proposal, and asks the user if it must. It resolves only if the proposal may go ahead, with what the user
 * changed in review. `preview` finds the errors that the card shows.
 */
export async function authorize(
  proposal: Proposal,
  call: Call,
  preview?: () => Promise<Diagnosis | undefined>,
): Promise<Revisions | undefined> {
  const { run, id, tool, origin, approve } = call;
  if (origin === 'conversation') run.record({ type: 'proposed', call: id, tool, proposal });
  const verdict = await judge(proposal, call);
  run.signal.throwIfAborted();
  if (verdict.policy === 'allow') return undefined;
  if (verdict.policy === 'deny') throw refusal(`Denied. ${verdict.reason}`, verdict);
  if (!approve) {
    const why = `this needs approval, and nobody is here to give it. ${verdict.reason} To allow it, ${verdict.remedy}.`;
    throw refusal(`Denied: ${why}`, verdict);
  }

  const card = { ...run.speaker, call: id, tool, proposal, reason: verdict.reason, grant: verdict.grant };
  const errors = preview?.().then((diagnosis) => ({ diagnosis }));
  const { ruled, stop } = watchRules(proposal, call);
  const decision = await approve(card, run.signal, errors, ruled)
    .catch((error) => {
      if (error instanceof Closing || !run.signal.aborted) throw error;
      throw refusal('Denied: the user stopped the turn, so this was not run.', verdict);
    })
    .finally(stop);

  // While the card waited, a rule or the work mode may have come to forbid the call.
  if (decision.approved) await run.checkout.config.refresh();
  const latest = await judge(proposal, call);
  const note = decision.approved ? undefined : decision.note?.trim();
  if (latest.policy === 'deny' && !note) throw refusal(`Denied. ${latest.reason}`, latest);
  if (!decision.approved)
    throw new Denied(`The user denied this call. Do not retry it.${note ? ` Their note: ${note}` : ''}`);
  const grant = (decision.wider && verdict.grant?.wider) || verdict.grant;
  if (decision.always && grant) run.permissions.grant(grant, decision.always);
  run.signal.throwIfAborted();
  return decision.revisions;
}
