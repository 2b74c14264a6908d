import { type Checker, defaultCheckers } from '../../shared/checks.ts';
import { count } from '../../shared/format.ts';
import type { Finding } from '../../shared/views.ts';
import { filesOf } from '../checkout/files/files.ts';
import { isSource } from '../code/checks/detect.ts';
import { listedFindings } from '../code/checks/report.ts';
import { isTestable } from '../code/checks/test-files.ts';
import { untested } from '../code/checks/untested.ts';
import { searchOf } from '../code/search/search.ts';
import { isWithin } from '../host/paths.ts';
import { askJudge } from './judge.ts';
import { observeFindings } from './observe-findings.ts';
import { observeTests } from './observe-tests.ts';
import { type CheckOutcome, type CheckScope, newErrors, notRun, passed, skipped } from './scope.ts';
import type { Facts } from './verdict/facts.ts';

function failing(findings: Finding[], summary: string): CheckOutcome {
  const total = findings.length > listedFindings && { total: findings.length };
  return { state: 'failed', summary, findings: findings.slice(0, listedFindings), ...total };
}

async function diagnostics(scope: CheckScope): Promise<CheckOutcome> {
  const { run, changes, signal } = scope;
  const limit = await filesOf(run.checkout).resolve(run.settings.gate.diagnostics.path ?? '.');
  const late = new Promise<never>((_, reject) =>
    signal.addEventListener('abort', () => reject(new Error('The language server did not answer in time'))),
  );
  const diagnosis = await Promise.race([newErrors(scope), late]);
  if (!diagnosis) {
    const summary = 'No language server covers the changed files';
    // The default set asks only for what the project has.
    const isAskedFor = run.settings.gate.checkers.join() !== defaultCheckers.join();
    return isAskedFor && changes.some(({ path, after }) => after && isSource(path))
      ? notRun(summary)
      : skipped(summary);
  }
  if (diagnosis.state === 'unchecked') return notRun(diagnosis.reason);
  const errors = diagnosis.errors.filter(({ file }) => isWithin(file, limit.path));
  if (errors.length > 0) return failing(errors, count(errors.length, 'new error'));
  return passed(diagnosis.missed ? `The language server found no new errors. ${diagnosis.missed}` : 'No new errors');
}

async function testgen({ run: { checkout }, changes, everything }: CheckScope): Promise<CheckOutcome> {
  const paths = everything
    ? (await searchOf(checkout).files()).filter((path) => isWithin(path, everything.path))
    : changes.filter(({ after }) => after).map(({ path }) => path);
  const testable = paths.filter(isTestable);
  if (testable.length === 0) return skipped('No Go, Python, JavaScript or TypeScript source to look at');
  const findings = (await untested(checkout, testable)).map(
    (file): Finding => ({
      file,
      line: 1,
      rule: 'no test',
      severity: 'error',
      message: 'No test covers this file. Write one.',
    }),
  );
  return findings.length > 0
    ? failing(findings, `${count(findings.length, 'file')} without a test`)
    : passed('Every file has a test');
}

/** For a checker that needs no run on the base. */
function direct(check: (scope: CheckScope) => Promise<CheckOutcome>) {
  return async (scope: CheckScope): Promise<Facts> => ({ kind: 'outcome', outcome: await check(scope) });
}

export const observerOf: Record<Checker, (scope: CheckScope) => Promise<Facts>> = {
  test: observeTests,
  lint: (scope) => observeFindings('lint', scope),
  sast: (scope) => observeFindings('sast', scope),
  diagnostics: direct(diagnostics),
  testgen: direct(testgen),
  judge: direct(askJudge),
};
