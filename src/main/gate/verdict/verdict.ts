import {
  type CheckResult,
  type CheckVerdict,
  type Evidence,
  type Round,
  type RunEvidence,
  type SeenFailure,
  testEvents,
} from '../../../shared/checks.ts';
import { eventCount, reviewEvents } from '../../../shared/evidence.ts';
import { count } from '../../../shared/format.ts';
import { listedFindings } from '../../code/checks/report.ts';
import { type Comparison, type Facts, type Observation, sameJob } from './facts.ts';
import { compareFindings } from './findings.ts';
import { compareTests } from './tests.ts';

export function compare(facts: Facts): Comparison {
  if (facts.kind === 'tests') return compareTests(facts);
  return facts.kind === 'findings' ? compareFindings(facts) : { outcome: facts.outcome };
}

function runsOf({ checker, facts }: Observation): RunEvidence[] {
  if (facts.kind === 'outcome') return [];
  return facts.now.map((run) => ({
    ...{ checker, command: run.line, folder: run.folder, summary: run.summary, passed: run.status === 'passed' },
    ...{ before: facts.base?.find(sameJob(run))?.counts, after: run.counts, output: run.tail.slice(-3000) },
    ...(facts.kind === 'tests' && facts.byModel.includes(run) && { byModel: true }),
  }));
}

/** Says what was seen, with counts. "Checks passed" is kept for a round in which nothing failed. */
function summaryOf(verdict: CheckVerdict, results: CheckResult[], evidence: Omit<Evidence, 'summary'>): string {
  const { runs, tests, totals, settings, unknown } = evidence;
  const counted = (events: typeof reviewEvents) =>
    events.flatMap((event) => (totals[event] ? eventCount(event, totals[event]) : []));
  const changes = [
    ...counted(reviewEvents),
    ...(settings.length > 0 ? [`settings changed in ${settings.join(', ')}`] : []),
  ];
  const names = tests.filter(({ event }) => event === 'still_failing').map(({ name }) => name);
  const olderFindings = results.reduce(
    (sum, { checker, older = [] }) => sum + (checker === 'test' ? 0 : older.length),
    0,
  );
  const older = [
    ...counted(['still_failing']).map(
      (text) => `${text} (${names.slice(0, 3).join(', ')}${names.length > 3 ? ', …' : ''})`,
    ),
    ...(olderFindings > 0 ? [`${count(olderFindings, 'finding')} from before`] : []),
  ];
  const failed = results.filter(({ state }) => state === 'failed');
  if (failed.length > 0) {
    const parts = failed.flatMap(({ checker, findings, total = findings.length }) =>
      checker === 'test' && totals.broken
        ? counted(['broken'])
        : checker === 'test'
          ? []
          : `${checker}: ${count(total, 'finding')}`,
    );
    const heading = verdict === 'red' ? 'Checks still failing' : 'Failures reported';
    return `${heading}: ${[...parts, ...changes].join('; ') || failed[0]?.summary}`;
  }
  const passed = runs.reduce((sum, { after }) => sum + (after?.passed ?? 0), 0);
  if (verdict === 'green' && older.length > 0)
    return [...older, ...(passed > 0 ? [count(passed, 'passed', 'passed')] : [])].join('; ');
  if (verdict === 'green') return passed > 0 ? `Checks passed: ${count(passed, 'test')}` : 'Checks passed';
  if (unknown.length === 0 && changes.length > 0)
    return [older.length > 0 ? 'No new failures' : 'Passes', ...changes, ...older].join('; ');
  const partly = passed > 0 || results.some(({ state }) => state === 'passed' || state === 'review');
  const details = [...older, ...changes, ...unknown.slice(0, 1)].join('; ');
  return `${partly ? 'Partly checked' : 'Not checked'}${details && `: ${details}`}`;
}

/**
 * The verdict, from nothing but what was observed. Red needs a blocking failure that the base does not have. Green needs
 * a checker that passed, and nothing that failed, is unknown or waits for the user's review.
 */
export function verdictOf(observations: Observation[], doubts: string[] = []): Round & { failing: SeenFailure[] } {
  const compared = observations.map(({ checker, blocking, facts }) => ({ checker, blocking, ...compare(facts) }));
  const results = compared.map(({ checker, blocking, outcome }): CheckResult => ({ checker, blocking, ...outcome }));
  const isClear = doubts.length === 0 && results.every(({ state }) => state === 'passed' || state === 'skipped');
  const isRed = results.some(({ blocking, state }) => blocking && state === 'failed');
  const verdict = isRed ? 'red' : isClear && results.some(({ state }) => state === 'passed') ? 'green' : 'unchecked';

  const notes = compared.flatMap(({ tests = [] }) => tests);
  const byEvent = testEvents.map((event) => ({ event, notes: notes.filter((note) => note.event === event) }));
  const reasons = compared.flatMap(
    ({ outcome: { state, summary }, unknown }) => unknown ?? (state === 'not_run' ? summary : []),
  );
  const nothing = results.every(({ state }) => state === 'skipped')
    ? results.slice(0, 1).map(({ summary }) => summary)
    : [];
  const evidence = {
    runs: observations.flatMap(runsOf),
    tests: byEvent.flatMap(({ notes }) => notes.slice(0, listedFindings)),
    totals: Object.fromEntries(
      byEvent.flatMap(({ event, notes }) => (notes.length > 0 ? [[event, notes.length]] : [])),
    ),
    settings: [...new Set(compared.flatMap(({ settings = [] }) => settings))],
    unknown: [...new Set([...doubts, ...reasons, ...nothing])].slice(0, listedFindings),
  };
  const failing = compared.flatMap(({ failing = [] }) => failing);
  return { results, verdict, evidence: { summary: summaryOf(verdict, results, evidence), ...evidence }, failing };
}
