import { filesOf } from '../checkout/files/files.ts';
import { execute, type JobResult, proposeJob } from '../code/checks/execute.ts';
import type { CheckJob } from '../code/checks/job.ts';
import { lintJobs, testJobs } from '../code/checks/plan.ts';
import { semgrepJob } from '../code/checks/semgrep.ts';
import { Denied } from '../pipeline/authorize.ts';
import { runAction } from '../pipeline/pipeline.ts';
import type { CheckScope } from './scope.ts';
import { gateCall } from './scope.ts';

export const programCheckers = ['test', 'lint', 'sast'] as const;
export type ProgramChecker = (typeof programCheckers)[number];

export interface ProgramRuns {
  results: JobResult[];
  /** Why each of the other jobs did not run. */
  refusals: string[];
}

async function jobsFor(checker: ProgramChecker, { run, changes, everything }: CheckScope): Promise<CheckJob[]> {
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

/** Runs a checker's programs one after another, within its timeout. */
export async function runPrograms(checker: ProgramChecker, scope: CheckScope): Promise<ProgramRuns> {
  const { run } = scope;
  const { checkout, settings, signal } = run;
  const deadline = Date.now() + settings.gate[checker].timeout * 1000;
  const ran: ProgramRuns = { results: [], refusals: [] };

  // Switching the gate on for all projects is no consent to run the code of one that the user has not trusted.
  const { config } = checkout;
  const consent = scope.requested || config.trusted || config.view().origins['gate.enabled'] !== 'user';
  const call = {
    run,
    id: gateCall,
    tool: `${checker}_run`,
    group: 'checks',
    origin: consent ? 'preapproved' : 'internal',
  } as const;

  async function attempt(job: CheckJob): Promise<void> {
    const proposal = await proposeJob(checkout, job, settings);
    let result: JobResult | undefined;
    const apply = async () => {
      result = await execute(checkout, job, proposal, { signal, timeoutMs: Math.max(1, deadline - Date.now()) });
      return { text: '' };
    };
    const denied = await runAction({ proposal, apply }, call).then(
      () => undefined,
      (error) => (error instanceof Denied ? error.verdict : Promise.reject(error)),
    );
    if (job.offline && (denied || result?.status === 'broken')) return attempt(job.offline);
    if (result) ran.results.push(result);
    if (!denied) return;
    const untrusted = 'The project is not trusted. Trust it, or press Run checks.';
    const why = denied.policy === 'deny' ? denied.reason : consent ? `${denied.reason} ${denied.remedy}` : untrusted;
    ran.refusals.push(`${job.name}: not run. ${why}`);
  }

  for (const job of await jobsFor(checker, scope)) await attempt(job);
  return ran;
}
