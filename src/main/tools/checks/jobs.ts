import { z } from 'zod';
import type { CommandProposal } from '../../../shared/proposal.ts';
import type { Finding } from '../../../shared/views.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { savedOutputsOf } from '../../checkout/saved-output.ts';
import { execute, type JobResult, proposeJob } from '../../code/checks/execute.ts';
import type { CheckJob, CheckTarget } from '../../code/checks/job.ts';
import { keepingRun } from '../../code/checks/model-runs.ts';
import {
  isShortened,
  listedFindings,
  listFindings,
  rowOf,
  summariseResults,
  tailOf,
  worstFirst,
} from '../../code/checks/report.ts';
import type { Outcome, PreparedAction, ToolContext } from '../tool.ts';

const defaultSeconds = 600;

export const timeoutArgument = z.number().positive().max(86_400).optional();

export async function checkTargetOf(path: string | undefined, checkout: Checkout): Promise<CheckTarget> {
  const file = await filesOf(checkout).resolve(path || '.');
  if (!file.stat) throw new Error(`${file.path} does not exist.`);
  return { path: file.path, isFolder: file.stat.kind === 'folder' };
}

/** Tests that share a body fail at one place with one message. They get one row, with all their names. */
function mergeAlike(findings: Finding[]): Finding[] {
  const rows = new Map<string, Finding>();
  for (const finding of findings) {
    const key = rowOf({ ...finding, rule: '' });
    const earlier = rows.get(key);
    rows.set(key, earlier ? { ...earlier, message: `${earlier.message}\nAlso [${finding.rule}]` } : finding);
  }
  return [...rows.values()];
}

export function outcomeOf(results: JobResult[], checkout: Checkout): Outcome {
  const passed = results.every(({ status }) => status === 'passed');
  const summary = summariseResults(results);
  if (results.every(({ status }) => status === 'missing'))
    throw new Error(`${summary}\nIf the project uses something else, pass it as command.`);
  const all = worstFirst(results.flatMap(({ tally }) => tally.findings));
  const findings = all.slice(0, listedFindings);
  const total = results.reduce((sum, { tally: { totals } }) => sum + totals.error + totals.warning + totals.info, 0);
  const tail = tailOf(results);
  const merged = mergeAlike(findings);
  const rows = [summary, ...listFindings(merged, total - findings.length + merged.length)];
  if (all.length > findings.length)
    rows.push(`[The whole list: ${savedOutputsOf(checkout).save(all.map(rowOf).join('\n'))}]`);
  if (tail) rows.push('', 'End of the output:', tail);
  for (const result of results) {
    if (result.saveOutput && isShortened(result, tail)) rows.push(`[The whole output: ${result.saveOutput()}]`);
  }
  return { text: rows.join('\n'), view: { kind: 'findings', summary, passed, findings } };
}

/** The first job is the call's proposal. Each further one, as in a monorepo, is proposed just before it runs. */
export async function prepareJobs(first: CheckJob, more: CheckJob[], context: ToolContext, seconds = defaultSeconds) {
  const { checkout, settings, signal, authorizeHost } = context;
  const options = {
    signal,
    authorizeHost,
    readDenials: context.readDenials(),
    timeoutMs: seconds * 1000,
    onOutput: (text: string) => context.output(text),
  };

  async function run(job: CheckJob, allowed?: CommandProposal): Promise<JobResult> {
    const proposal = allowed ?? (await proposeJob(checkout, job, settings));
    if (!allowed) await context.propose(proposal);
    const start = () => execute(checkout, job, proposal, options);
    const result = await (job.kind === 'test' ? keepingRun(checkout, context.session, start) : start());
    return result.status === 'broken' && job.offline ? run(job.offline) : result;
  }

  const proposal = await proposeJob(checkout, first, settings);
  return {
    proposal,
    async apply() {
      const results = [await run(first, proposal)];
      for (const job of more) results.push(await run(job));
      return outcomeOf(results, checkout);
    },
  } satisfies PreparedAction;
}
