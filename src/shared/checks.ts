import type { Finding } from './views.ts';

export const checkers = ['test', 'lint', 'sast', 'diagnostics', 'testgen', 'judge'] as const;
export type Checker = (typeof checkers)[number];

export const defaultCheckers: Checker[] = ['test', 'lint', 'diagnostics'];

export const linterNames = ['golangci-lint', 'eslint', 'biome', 'ruff', 'clippy'] as const;
export type LinterName = (typeof linterNames)[number];

export const submodes = {
  test: ['changed', 'full'],
  lint: ['strict', 'lenient'],
  sast: ['quick', 'deep'],
} as const;

/** How often failures go back to the model before the gate lets a red turn end. */
export const maxSendBacks = 3;

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

export interface CheckResult {
  checker: Checker;
  /**
   * `review` passes, but on tests or settings that were changed. `unknown` ran and could not tell, `not_run` could not
   * run, and `skipped` had nothing to check.
   */
  state: 'passed' | 'failed' | 'review' | 'unknown' | 'not_run' | 'skipped';
  blocking: boolean;
  summary: string;
  findings: Finding[];
  /** How many there are, if more than are listed. */
  total?: number;
  /** Failures that the base has too. They never block. */
  older?: Finding[];
  /** The end of the program's output, where the findings do not explain the failure. */
  tail?: string;
}

export type CheckVerdict = 'green' | 'red' | 'unchecked';

/** What became of a test since the base, the most serious first. `unreached` is still in its file, and did not run. */
export const testEvents = [
  'broken',
  'flaky',
  'removed',
  'skipped',
  'unreached',
  'changed',
  'still_failing',
  'fixed',
  'added',
  'extended',
] as const;
export type TestEvent = (typeof testEvents)[number];

export interface TestNote {
  event: TestEvent;
  /** A change that belongs to no one test, as to a snapshot, has its file's name. */
  name: string;
  file?: string;
  line?: number;
  /** For a new or changed test: how it does on the base's code, or that no run included it. */
  proof?: 'fails_before' | 'passes_before' | 'not_run';
}

export interface RunEvidence {
  checker: Checker;
  command: string;
  folder: string;
  summary: string;
  passed: boolean;
  /** At the base. Absent when the verdict did not need it, or the runner gives no counts. */
  before?: TestCounts;
  after?: TestCounts;
  /** The model ran it after its last edit. */
  byModel?: boolean;
  /** The end of what it printed. */
  output: string;
}

/** Why a verdict is what it is. */
export interface Evidence {
  /** One line, with the counts. */
  summary: string;
  runs: RunEvidence[];
  /** At most 50 of each kind. `totals` counts them all. */
  tests: TestNote[];
  totals: Partial<Record<TestEvent, number>>;
  /** The files in which a check's command or settings changed. */
  settings: string[];
  /** What is not known, and why. */
  unknown: string[];
}

/** A failure that a round saw. Without a `name` it is that of a whole run. */
export interface SeenFailure {
  id: string;
  folder: string;
  name?: string;
  file?: string;
  /** For a whole run: what had been removed, skipped or set up differently by then. */
  weakened?: string[];
}

export interface Round {
  results: CheckResult[];
  verdict: CheckVerdict;
  evidence: Evidence;
}

/** A round as the log keeps it. Those that version 0.1.0 stored have only `results` and `verdict`. */
export interface StoredRound extends Omit<Round, 'evidence'> {
  evidence?: Evidence;
  /** The key of the state of the files that it saw. */
  state?: string;
  failing?: SeenFailure[];
}
