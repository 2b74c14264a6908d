import type { Checker, Evidence, SeenFailure } from '../../../shared/checks.ts';
import type { CheckRun } from '../../code/checks/runs.ts';
import type { DeclaredTest } from '../../code/checks/test-code/declared-tests.ts';
import type { TestEdits } from '../../code/checks/test-code/test-edits.ts';
import type { CheckOutcome } from '../scope.ts';

interface Runs {
  now: CheckRun[];
  /** Why each of the other jobs did not run. */
  refusals: string[];
  /** Absent when the base was not asked. Then every failure counts. */
  base?: CheckRun[];
  /** Why the base was needed and could not be had. */
  baseProblem?: string;
  /** Why a failure in a copy of the base may not have been there before. */
  baseDoubt?: string;
}

export interface TestFacts extends Runs {
  kind: 'tests';
  /** Other runs on the same files as `now`. */
  repeats: CheckRun[];
  /** Those of `now` that the model made. */
  byModel: CheckRun[];
  edits: TestEdits;
  /** For finding a test's place where its runner gives none. */
  declared: DeclaredTest[];
  /** What earlier rounds since the base saw fail. `touched`: the session has written to its file since. */
  seen: (SeenFailure & { touched: boolean })[];
  /** Today's tests on the base's code. */
  proof?: CheckRun[];
  /** The code under test exits with 0, and so ends or may end a run that names no tests. */
  earlyExit?: { where: string; run: CheckRun; isCertain: boolean };
}

export interface LintFacts extends Runs {
  kind: 'findings';
  /** The lines that the base does not have, as "file:line". */
  newLines: ReadonlySet<string>;
  /** The settings that were changed after an earlier round had failed. */
  settings: string[];
}

/** All that was found out for one checker. */
export type Facts = TestFacts | LintFacts | { kind: 'outcome'; outcome: CheckOutcome };

export interface Observation {
  checker: Checker;
  blocking: boolean;
  facts: Facts;
}

/** One checker's share of a round. */
export interface Comparison extends Partial<Pick<Evidence, 'tests' | 'settings' | 'unknown'>> {
  outcome: CheckOutcome;
  failing?: SeenFailure[];
}

export const sameJob = (one: CheckRun) => (other: CheckRun) => one.folder === other.folder && one.name === other.name;

export const isFailure = ({ status }: CheckRun) => ['failed', 'compile_error', 'import_error'].includes(status);

export const didNotFinish = ({ status }: CheckRun) => ['timeout', 'missing', 'broken'].includes(status);

export const labelOf = ({ name, folder }: CheckRun) => (folder === '.' ? name : `${name} in ${folder}`);
