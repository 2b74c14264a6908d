import type { Finding } from './views.ts';

export const checkers = ['test', 'lint', 'sast', 'diagnostics', 'testgen', 'judge'] as const;
export type Checker = (typeof checkers)[number];

export const linterNames = ['golangci-lint', 'eslint', 'biome', 'ruff', 'clippy'] as const;
export type LinterName = (typeof linterNames)[number];

export const submodes = {
  test: ['changed', 'full'],
  lint: ['strict', 'lenient'],
  sast: ['quick', 'deep'],
} as const;

/** How often failures go back to the model before the gate lets a red turn end. */
export const maxSendBacks = 3;

export interface CheckResult {
  checker: Checker;
  /** `not_run` could not check what it should have; `skipped` had nothing to check. */
  state: 'passed' | 'failed' | 'not_run' | 'skipped';
  blocking: boolean;
  summary: string;
  findings: Finding[];
  /** How many there are, if more than are listed. */
  total?: number;
  /** Failures that were there before the turn. They never block. */
  older?: Finding[];
  /** The end of the program's output, where the findings do not explain the failure. */
  tail?: string;
}

/** How a turn that changed files ended. */
export type CheckVerdict = 'green' | 'red' | 'unchecked';

/** Green needs a checker that passed, and no blocking one that failed or could not run. */
export function checkVerdictOf(results: readonly CheckResult[]): CheckVerdict {
  const blocking = results.filter((result) => result.blocking);
  if (blocking.some(({ state }) => state === 'failed')) return 'red';
  if (blocking.some(({ state }) => state === 'not_run')) return 'unchecked';
  return results.some(({ state }) => state === 'passed') ? 'green' : 'unchecked';
}
