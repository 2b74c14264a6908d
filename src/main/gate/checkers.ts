import type { Checker } from '../../shared/checks.ts';
import { count } from '../../shared/format.ts';
import type { Finding } from '../../shared/views.ts';
import { filesOf } from '../checkout/files/files.ts';
import { isSource } from '../code/checks/detect.ts';
import { listedFindings } from '../code/checks/report.ts';
import { isTestable } from '../code/checks/test-files.ts';
import { untested } from '../code/checks/untested.ts';
import { searchOf } from '../code/search/search.ts';
import { isWithin } from '../host/paths.ts';
import { baselineOf } from './baseline.ts';
import { compareWithBaseline } from './failures.ts';
import { askJudge } from './judge.ts';
import { type ProgramChecker, runPrograms } from './programs.ts';
import { type CheckOutcome, type CheckScope, newErrors, notRun, passed, skipped, storedText } from './scope.ts';

/** Tells whether a finding is on a line whose text the file did not have before the turn. */
function editedLines({ run, changes }: CheckScope): (finding: Finding) => boolean {
  const known = new Map<string, boolean[]>();
  function linesOf(path: string): boolean[] {
    const change = changes.find((each) => each.path === path);
    const [before, after] = [change?.before, change?.after].map((hash) => storedText(run, hash ?? null)?.split('\n'));
    const old = new Set(before);
    return after?.map((line) => !old.has(line)) ?? [];
  }
  return ({ file, line }) => {
    if (!known.has(file)) known.set(file, linesOf(file));
    return known.get(file)?.[line - 1] ?? false;
  };
}

function byPrograms(checker: ProgramChecker, nothingFound: string) {
  return async (scope: CheckScope): Promise<CheckOutcome> => {
    const { run, changes, everything } = scope;
    const ran = await runPrograms(checker, scope);
    if (ran.results.length + ran.refusals.length > 0)
      return compareWithBaseline(ran, await baselineOf(run, checker), editedLines(scope));
    const untested = checker === 'test' && (everything || changes.some(({ path }) => isSource(path)));
    return untested ? notRun(nothingFound) : skipped(nothingFound);
  };
}

function failing(findings: Finding[], summary: string): CheckOutcome {
  const total = findings.length > listedFindings && { total: findings.length };
  return { state: 'failed', summary, findings: findings.slice(0, listedFindings), ...total };
}

async function diagnostics({ run, changes, signal }: CheckScope): Promise<CheckOutcome> {
  const limit = await filesOf(run.checkout).resolve(run.settings.gate.diagnostics.path ?? '.');
  const late = new Promise<never>((_, reject) =>
    signal.addEventListener('abort', () => reject(new Error('The language server did not answer in time'))),
  );
  const diagnosis = await Promise.race([newErrors(run), late]);
  if (!diagnosis) {
    const summary = 'No language server covers the changed files';
    return changes.some(({ path, after }) => after && isSource(path)) ? notRun(summary) : skipped(summary);
  }
  if (diagnosis.state === 'unchecked') return notRun(diagnosis.reason);
  const errors = diagnosis.errors.filter(({ file }) => isWithin(file, limit.path));
  return errors.length > 0 ? failing(errors, count(errors.length, 'new error')) : passed('No new errors');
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

export const checkerOf: Record<Checker, (scope: CheckScope) => Promise<CheckOutcome>> = {
  test: byPrograms('test', 'No tests found'),
  lint: byPrograms('lint', 'No linter is set up for these files'),
  sast: byPrograms('sast', 'Nothing to scan'),
  diagnostics,
  testgen,
  judge: askJudge,
};
