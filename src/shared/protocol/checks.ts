import type { Checker, CheckResult, Round } from '../checks.ts';
import type { Health } from '../status.ts';
import { inSession, inWorkspace, method } from './method.ts';

export const checkRequests = {
  /** Runs the chosen checkers once on the session's changes since the base, gate on or off. With none, on the whole project. */
  'checks/run': method(inSession).returns<Round>(),
  /** Makes the files that the last round saw the new base. Refused if the session has changed files since. */
  'checks/accept': method(inSession).returns<void>(),
  /** The test frameworks that the project uses. Nothing is started to find out. */
  'checks/frameworks': method(inWorkspace).returns<string[]>(),
  'checks/programs': method(inWorkspace).returns<Health[]>(),
};

export interface CheckNotifications {
  /** A round in progress. It is over when nothing is running. */
  'checks/progress': { session: string; running: Checker[]; results: CheckResult[] };
}
