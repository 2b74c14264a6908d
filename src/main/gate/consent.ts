import type { CommandProposal, Verdict } from '../../shared/proposal.ts';
import { judge } from '../pipeline/judge.ts';
import type { Run } from '../pipeline/run.ts';

/**
 * Judges a command that the user has agreed to by switching a feature on, as the `auto` mode would.
 * A rule that asks or denies still holds, and so does asking for the network or to leave the sandbox.
 */
export function judgeUnasked(tool: string, proposal: CommandProposal, run: Run): Promise<Verdict> {
  const { checkout, session, settings } = run;
  return judge({ tool, group: 'checks', proposal }, { checkout, session, settings: { ...settings, approval: 'auto' } });
}
