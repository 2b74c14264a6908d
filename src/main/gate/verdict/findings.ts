import { count } from '../../../shared/format.ts';
import type { Finding } from '../../../shared/views.ts';
import { listedFindings } from '../../code/checks/report.ts';
import type { CheckRun } from '../../code/checks/runs.ts';
import type { CheckOutcome } from '../scope.ts';
import { type Comparison, didNotFinish, isFailure, type LintFacts, labelOf, sameJob } from './facts.ts';

/** Lines move, and addresses and timings differ from run to run. */
function identity({ file, rule, message }: Finding): string {
  return [file, rule, message.replace(/0x[\da-f]+|\d+(\.\d+)? ?m?s\b|\bline \d+|:\d+:\d+/gi, '')].join('\0');
}

/** Each finding of the base accounts for one finding now. Among equals, those on new lines are the new ones. */
function splitByAge(findings: Finding[], base: Finding[], newLines: ReadonlySet<string>) {
  const left = new Map<string, number>();
  for (const key of base.map(identity)) left.set(key, (left.get(key) ?? 0) + 1);
  const isOnNewLine = ({ file, line }: Finding) => Number(newLines.has(`${file}:${line}`));
  const older = new Set<Finding>();
  for (const finding of findings.toSorted((a, b) => isOnNewLine(a) - isOnNewLine(b))) {
    const key = identity(finding);
    const unaccounted = left.get(key) ?? 0;
    if (unaccounted > 0) older.add(finding);
    left.set(key, unaccounted - 1);
  }
  return { older: findings.filter((each) => older.has(each)), fresh: findings.filter((each) => !older.has(each)) };
}

/** The failure of a run that named none. */
export function wholeRunFailure({ name, tail, summary }: CheckRun): Finding {
  return { file: '', line: 0, rule: name, severity: 'error', message: tail.slice(-500) || summary };
}

export interface Tallied {
  fresh: Finding[];
  older: Finding[];
  unknown: string[];
  /** Something was changed that the user should see. */
  review: boolean;
  /** For the summary, after the runs' own. */
  remarks: string[];
}

export function outcomeOf({ now, refusals }: Pick<LintFacts, 'now' | 'refusals'>, tallied: Tallied): CheckOutcome {
  const { fresh, older, unknown, review, remarks } = tallied;
  const doubtful = now.every(({ status }) => status === 'missing') ? 'not_run' : 'unknown';
  const state = fresh.length > 0 ? 'failed' : unknown.length > 0 ? doubtful : review ? 'review' : 'passed';
  const unexplained = state === 'failed' && !fresh.some(({ file }) => file);
  const tail = unexplained ? now.flatMap((run) => (isFailure(run) ? run.tail.slice(-3000) : [])).join('\n') : '';
  return {
    state,
    summary: [...now.map(({ summary }) => summary), ...refusals, ...remarks].join('; ') || (unknown[0] ?? ''),
    findings: fresh.slice(0, listedFindings),
    ...(fresh.length > listedFindings && { total: fresh.length }),
    ...(older.length > 0 && { older: older.slice(0, listedFindings) }),
    ...(tail && { tail }),
  };
}

/** Linters, type checks and scans: what they report now and did not at the base. */
export function compareFindings(facts: LintFacts): Comparison {
  const { now, refusals, base, baseProblem, baseDoubt, newLines, settings } = facts;
  const found: Tallied = { fresh: [], older: [], unknown: [...refusals], review: settings.length > 0, remarks: [] };
  for (const run of now) {
    const before = base?.find(sameJob(run));
    const { fresh, older } = splitByAge(run.failures, before?.failures ?? [], newLines);
    found.fresh.push(...fresh);
    found.older.push(...older);
    const failedBefore = before && isFailure(before);
    const isAnonymous = isFailure(run) && (run.failures.length === 0 || run.unlisted > (before?.unlisted ?? 0));
    if (didNotFinish(run)) found.unknown.push(run.summary);
    else if (isAnonymous && !failedBefore && !run.blocked) found.fresh.push(wholeRunFailure(run));
    else if (isAnonymous)
      found.unknown.push(run.blocked ?? `${labelOf(run)} failed before too, and does not say where`);
    else if (older.length > 0 && run.cutShort) found.unknown.push(`${labelOf(run)} stops at an older failure`);
    else if (older.length > 0 && baseDoubt && before?.inCopy) {
      found.unknown.push(`The findings of ${labelOf(run)} may be new: ${baseDoubt}`);
    }
  }
  if (baseProblem) found.unknown.push(`The files from before the change could not be checked: ${baseProblem}`);
  if (found.older.length > 0) found.remarks.push(`${count(found.older.length, 'finding')} from before`);
  return { outcome: outcomeOf(facts, found), settings, unknown: found.unknown };
}
