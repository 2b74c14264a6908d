import type { Grant, Proposal, Verdict } from '../../shared/proposal.ts';
import type { Policy } from '../../shared/protocol/permissions.ts';
import type { Settings } from '../../shared/settings/index.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { fencedVerdict } from '../policy/fence.ts';
import type { Caller } from '../policy/table.ts';
import { usualDecision, verdictOf } from '../policy/verdict.ts';
import { permissionsOf } from '../project/permissions.ts';
import type { Run } from './run.ts';

type Judged = Pick<Run, 'checkout' | 'session' | 'settings'>;

export function judge({ proposal, ...caller }: Caller & { proposal: Proposal }, run: Judged): Promise<Verdict> {
  const { checkout, session, settings } = run;
  const { fence } = checkout.config;
  const situation = {
    approval: settings.approval,
    mode: settings.mode,
    rules: permissionsOf(checkout).rules(session),
    root: checkout.root.replaceAll('\\', '/'),
    home: checkout.host.machine.home,
  };
  return fence ? fencedVerdict(fence, caller, proposal, situation) : verdictOf(caller, proposal, situation);
}

/** Carries out a card's "always allow". */
export function grant(granted: Grant, scope: 'session' | 'project', { checkout, session }: Judged): void {
  permissionsOf(checkout).grant(granted, scope, session);
}

/** How a tool's usual call would fare, for listings. */
export function toolPolicy(caller: Caller, checkout: Checkout, { approval, mode }: Settings): Policy {
  return usualDecision(caller, { approval, mode, rules: permissionsOf(checkout).rules() }).policy;
}
