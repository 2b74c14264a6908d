import type { Proposal, Verdict } from '../../shared/proposal.ts';
import type { Fence } from '../config/launch.ts';
import { analyse, dialectOf } from './command/analyse.ts';
import { programOf } from './command/script.ts';
import { layered } from './rules.ts';
import type { Caller } from './table.ts';
import { type Situation, verdictOf } from './verdict.ts';

/** What may run while the network is open. docs/reference/eval.md lists the same. */
export const listedPrograms = [
  'git gh make',
  'python python3 pip pip3 pytest uv poetry ruff mypy black',
  'node npm npx pnpm yarn tsc eslint prettier jest vitest',
  'ls cat head tail wc grep rg find sort uniq cut tr sed diff tee mkdir touch cp mv rm chmod',
  'cd pwd echo printf test [ true false which date sleep basename dirname stat',
].flatMap((line) => line.split(' '));

async function denialReason(fence: Fence, proposal: Proposal): Promise<string | undefined> {
  const closed = 'The network is closed in this run; --live-network opens it.';
  if (proposal.kind === 'outside') return fence === 'closed' ? closed : undefined;
  if (proposal.kind !== 'command') return undefined;
  if (proposal.unsandboxed) return 'Commands may not leave the sandbox in this run.';
  if (fence === 'closed') return proposal.network || proposal.shell !== 'sandboxed' ? closed : undefined;
  // Tenon composed such a line itself.
  if (proposal.purpose) return undefined;

  const { parts, understood } = await analyse(proposal.line, dialectOf(proposal));
  if (!understood) return 'Tenon cannot tell all that this command line would run.';
  const programs = parts.flatMap(({ words, implied }) => (implied || words.length === 0 ? [] : programOf(words)));
  const other = programs.find((program) => !listedPrograms.includes(program.replace(/^(python3)\.\d+$/, '$1')));
  return other && `${other} is not among the programs that may run while the network is open.`;
}

/** The verdict in an unattended run. No rule overrides the fence, but a rule can be stricter. */
export async function fencedVerdict(
  fence: Fence,
  caller: Caller,
  proposal: Proposal,
  situation: Situation,
): Promise<Verdict> {
  const reason = await denialReason(fence, proposal);
  if (reason) return { policy: 'deny', reason };
  const opened = ['network', 'hosts'].map((key) => ({ key, policy: 'allow', layer: 'bundled' }) as const);
  const rules = layered([...opened, ...situation.rules.rules]);
  return verdictOf(caller, proposal, { ...situation, rules: { ...situation.rules, rules } });
}
