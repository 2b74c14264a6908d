import type { CheckResult } from '../../shared/checks.ts';
import type { Diagnosis } from '../../shared/views.ts';
import type { FileState } from '../code/checks/file-state.ts';
import type { CheckTarget } from '../code/checks/job.ts';
import type { Approve, Run } from '../pipeline/run.ts';
import { diagnose } from '../pipeline/verify.ts';
import type { SinceBase } from './base.ts';
import { type ChangedFile, differs } from './changes.ts';

/** `requested`: the user has just asked for it. `passive`: the gate is off, so only the model's own runs count. */
export type RoundKind = 'gate' | 'requested' | 'passive';

/** What one checker is to look at. */
export interface CheckScope {
  run: Run;
  kind: RoundKind;
  /** Absent when nobody can be asked. */
  approve?: Approve;
  since: SinceBase;
  /** The files when the round began. */
  state: FileState;
  /** Every file that the session has touched since the base. */
  all: ChangedFile[];
  /** Those under the checker's `path`. */
  changes: ChangedFile[];
  /** Set when the scope is the workspace: the checker's `path`, or the whole project. */
  everything?: CheckTarget;
  /** Aborts at the checker's timeout, too. */
  signal: AbortSignal;
}

/** The errors that the changes brought in. Absent when no server covers any of the files. */
export async function newErrors({ run, all }: CheckScope): Promise<Diagnosis | undefined> {
  const changes = all.filter(differs).map(({ path, before = null, after = null }) => ({ path, before, after }));
  return (await diagnose(changes, 'written', run, true)).diagnosis;
}

export type CheckOutcome = Omit<CheckResult, 'checker' | 'blocking'>;

export const notRun = (summary: string): CheckOutcome => ({ state: 'not_run', summary, findings: [] });
export const skipped = (summary: string): CheckOutcome => ({ state: 'skipped', summary, findings: [] });
export const passed = (summary: string): CheckOutcome => ({ state: 'passed', summary, findings: [] });
