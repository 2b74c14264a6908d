import type { CommandProposal } from '../../shared/proposal.ts';
import { filesOf } from '../checkout/files/files.ts';
import { execute, type JobResult, proposeJob } from '../code/checks/execute.ts';
import type { CheckJob } from '../code/checks/job.ts';
import { lintJobs, testJobs } from '../code/checks/plan.ts';
import { semgrepJob } from '../code/checks/semgrep.ts';
import { trackEffects } from '../pipeline/apply.ts';
import { judge } from '../pipeline/judge.ts';
import { gateCall } from './changes.ts';
import type { Subject } from './checker.ts';
import { judgeUnasked } from './consent.ts';

export const programCheckers = ['test', 'lint', 'sast'] as const;
export type ProgramChecker = (typeof programCheckers)[number];

export interface Ran {
  results: JobResult[];
  /** Why each of the other jobs did not run. */
  refusals: string[];
}

async function jobsFor(checker: ProgramChecker, { run, changes, everything }: Subject): Promise<CheckJob[]> {
  const { checkout, settings } = run;
  const { test, lint, sast } = settings.gate;
  const deleted = new Set(changes.filter(({ after }) => after === null).map(({ path }) => path));
  const touched = changes.map(({ path }) => ({ path, isFolder: false }));
  const existing = touched.filter(({ path }) => !deleted.has(path));
  const selection = { targets: everything ? [everything] : existing, nested: everything !== undefined };
  if (checker === 'sast') {
    if (selection.targets.length === 0) return [];
    return [await semgrepJob(checkout, { ...selection, config: sast.config, deep: sast.submode === 'deep' }, settings)];
  }
  const named = settings.gate[checker].config;
  const config = named && (await filesOf(checkout).resolve(named)).path;
  if (checker === 'lint') {
    return lintJobs(
      checkout,
      { ...selection, config, linters: lint.linters, strict: lint.submode === 'strict' },
      settings,
    );
  }
  if (everything) return testJobs(checkout, { ...selection, config });
  const changed = test.submode === 'changed' ? 'related' : 'suites';
  return testJobs(checkout, { targets: touched, config, deleted, changed });
}

/** Switching the gate on for all projects is no consent to run the code of one that the user has not trusted. */
async function refusal(checker: ProgramChecker, proposal: CommandProposal, { run, requested }: Subject) {
  const { config } = run.checkout;
  const tool = `${checker}_run`;
  const consent = requested || config.trusted || config.view().origins['gate.enabled'] !== 'user';
  const verdict = await (consent ? judgeUnasked(tool, proposal, run) : judge({ tool, group: 'checks', proposal }, run));
  if (verdict.policy === 'allow') return undefined;
  if (verdict.policy === 'deny') return verdict.reason;
  return consent ? `${verdict.reason} ${verdict.remedy}` : 'The project is not trusted. Trust it, or press Run checks.';
}

/** Runs a checker's programs one after another, within its timeout. */
export async function runPrograms(checker: ProgramChecker, subject: Subject): Promise<Ran> {
  const { run } = subject;
  const { checkout, settings, signal } = run;
  const deadline = Date.now() + settings.gate[checker].timeout * 1000;
  const ran: Ran = { results: [], refusals: [] };

  async function attempt(job: CheckJob): Promise<void> {
    const proposal = await proposeJob(checkout, job, settings);
    const refused = await refusal(checker, proposal, subject);
    if (refused && job.offline) return attempt(job.offline);
    if (refused) return void ran.refusals.push(`${job.name}: not run. ${refused}`);
    const start = async () => {
      const timeoutMs = Math.max(1, deadline - Date.now());
      const result = await execute(checkout, job, proposal, { signal, timeoutMs });
      if (result.status === 'broken' && job.offline) await attempt(job.offline);
      else ran.results.push(result);
      return { text: '' };
    };
    await (job.kind === 'test' ? trackEffects(proposal, gateCall, run, start) : start());
  }

  for (const job of await jobsFor(checker, subject)) await attempt(job);
  return ran;
}
