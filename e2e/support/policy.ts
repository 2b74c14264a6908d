import { combine } from '../../src/main/policy/rules.ts';
import { parseRules } from '../../src/main/policy/rules-file.ts';
import type { Caller } from '../../src/main/policy/table.ts';
import { type Situation, verdictOf } from '../../src/main/policy/verdict.ts';
import type { CommandProposal, Proposal } from '../../src/shared/proposal.ts';

export interface PolicyOptions extends Partial<Omit<Situation, 'rules'>> {
  /** A string is the file's text. */
  user?: object | string;
  project?: object | string;
  trusted?: boolean;
}

/** The policy alone, on plain data. Nothing given to it is ever run. Approval is `manual` unless set. */
export function policyOf({ user = {}, project = {}, trusted = true, ...rest }: PolicyOptions = {}) {
  const text = (file: object | string) => (typeof file === 'string' ? file : JSON.stringify(file));
  const folders = { root: '/home/ada/shop', home: '/home/ada' };
  const rules = combine(
    [
      parseRules(text(user), 'user', 'permissions.json', folders),
      parseRules(text(project), 'project', '.tenon/permissions.json', folders),
    ],
    trusted,
  );
  const situation: Situation = {
    approval: 'manual',
    mode: 'build',
    ...folders,
    rules,
    ...rest,
  };
  const judge = (caller: Caller, proposal: Proposal) => verdictOf(caller, proposal, situation);
  const verdict = (line: string, more: Partial<CommandProposal> = {}) =>
    judge({ tool: 'run_command', group: 'shell' }, { kind: 'command', line, folder: '.', shell: 'sandboxed', ...more });
  return {
    rules,
    judge,
    verdict,
    of: async (line: string, more?: Partial<CommandProposal>) => (await verdict(line, more)).policy,
  };
}
