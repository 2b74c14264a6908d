import type { CheckResult } from '../../shared/checks.ts';
import type { CheckTarget } from '../code/checks/job.ts';
import type { Run } from '../pipeline/run.ts';
import type { ChangedFile } from './changes.ts';

/** What one checker is to look at. */
export interface Subject {
  run: Run;
  /** The turn's changes under the checker's `path`. */
  changes: ChangedFile[];
  /** Set when the scope is the workspace: the checker's `path`, or the whole project. */
  everything?: CheckTarget;
  /** The user has just asked for this round. */
  requested?: boolean;
  /** Aborts at the checker's timeout, too. */
  signal: AbortSignal;
}

export type Judgement = Omit<CheckResult, 'checker' | 'blocking'>;

export const notRun = (summary: string): Judgement => ({ state: 'not_run', summary, findings: [] });
export const skipped = (summary: string): Judgement => ({ state: 'skipped', summary, findings: [] });
export const passed = (summary: string): Judgement => ({ state: 'passed', summary, findings: [] });
