import { count } from '../../shared/format.ts';
import type { Finding } from '../../shared/views.ts';
import { countedFindings, type JobResult } from '../code/checks/execute.ts';
import { listedFindings, summariseResults, tailOf, worstFirst } from '../code/checks/report.ts';
import type { ProgramRuns } from './programs.ts';
import type { CheckOutcome } from './scope.ts';

const counts = ({ severity }: Finding, { job }: JobResult) =>
  severity === 'error' || (severity === 'warning' && job.strict);

/** A run's failures. One that failed without naming any is a failure itself, known by the end of its output. */
export function failuresOf(result: JobResult): Finding[] {
  const { job, status, tally } = result;
  const named = tally.findings.filter((finding) => counts(finding, result));
  if (named.length > 0 || status !== 'failed') return named;
  return [
    {
      file: '',
      line: 0,
      rule: job.name,
      severity: 'error',
      message: tally.tail.slice(-500) || summariseResults([result]),
    },
  ];
}

/** Lines move, and addresses and timings differ from run to run. */
function identity({ file, rule, message }: Finding): string {
  return [file, rule, message.replace(/0x[\da-f]+|\d+(\.\d+)? ?m?s\b|\bline \d+|:\d+:\d+/gi, '')].join('\0');
}

/** Each failure of the baseline accounts for one failure now. Among equals, those on edited lines are the new ones. */
function splitByAge(failures: Finding[], baseline: Finding[], edited: (finding: Finding) => boolean) {
  const left = new Map<string, number>();
  for (const key of baseline.map(identity)) left.set(key, (left.get(key) ?? 0) + 1);
  const older = new Set<Finding>();
  for (const failure of failures.toSorted((a, b) => Number(edited(a)) - Number(edited(b)))) {
    const key = identity(failure);
    const unaccounted = left.get(key) ?? 0;
    if (unaccounted > 0) older.add(failure);
    left.set(key, unaccounted - 1);
  }
  return { older: failures.filter((each) => older.has(each)), fresh: failures.filter((each) => !older.has(each)) };
}

/** These say nothing about the code. An old compile or import error is one, as the tests behind it did not run. */
const inconclusive = ['missing', 'broken', 'no_tests', 'compile_error', 'import_error'];

export function compareWithBaseline(
  { results, refusals }: ProgramRuns,
  baseline: Finding[],
  edited: (finding: Finding) => boolean,
): CheckOutcome {
  const { fresh, older } = splitByAge(results.flatMap(failuresOf), baseline, edited);
  const unlisted = results.reduce(
    (sum, result) => sum + Math.max(0, countedFindings(result) - failuresOf(result).length),
    0,
  );
  const failed = fresh.length + unlisted > 0 || results.some(({ status }) => status === 'timeout');
  const incomplete = refusals.length > 0 || results.some(({ status }) => inconclusive.includes(status));
  const summary = [
    summariseResults(results),
    ...refusals,
    older.length > 0 && `${count(older.length, 'failure')} older than this turn`,
  ];
  const tail = fresh.some(({ file }) => file) || (!failed && !incomplete) ? '' : tailOf(results);
  return {
    state: failed ? 'failed' : incomplete ? 'not_run' : 'passed',
    summary: summary.filter(Boolean).join('; '),
    findings: worstFirst(fresh).slice(0, listedFindings),
    ...(fresh.length + unlisted > listedFindings && { total: fresh.length + unlisted }),
    ...(older.length > 0 && { older: older.slice(0, listedFindings) }),
    ...(tail && { tail }),
  };
}
