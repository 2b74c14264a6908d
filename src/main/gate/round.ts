import { type Checker, type CheckResult, checkers, checkVerdictOf, maxSendBacks } from '../../shared/checks.ts';
import { messageOf } from '../../shared/errors.ts';
import type { EventBody } from '../../shared/events.ts';
import { filesOf } from '../checkout/files/files.ts';
import { listFindings } from '../code/checks/report.ts';
import { isWithin } from '../host/paths.ts';
import type { Run } from '../pipeline/run.ts';
import { checkerOf } from './checkers.ts';
import { type CheckOutcome, changedFiles, notRun, skipped } from './scope.ts';

async function outcomeOf(checker: Checker, run: Run, requested: boolean): Promise<CheckOutcome> {
  const { scope, path, timeout } = run.settings.gate[checker];
  const limit = await filesOf(run.checkout).resolve(path ?? '.');
  if (!limit.stat) return notRun(`${limit.path} does not exist. Set gate.${checker}.path to a file or folder.`);
  const all = changedFiles(run);
  const changes = all.filter((change) => isWithin(change.path, limit.path));
  const whole = scope === 'workspace' || (requested && all.length === 0);
  if (!whole && changes.length === 0) return skipped(`Nothing changed${path ? ` under ${limit.path}` : ''}`);
  const everything = whole ? { path: limit.path, isFolder: limit.stat.kind === 'folder' } : undefined;
  const signal = AbortSignal.any([run.signal, AbortSignal.timeout(Math.ceil(timeout * 1000))]);
  return checkerOf[checker]({ run, changes, everything, signal, requested });
}

/** Runs the chosen checkers side by side, then the judge, and records the results. */
export async function runRound(run: Run, { requested = false } = {}) {
  const { gate } = run.settings;
  const chosen = checkers.filter((checker) => gate.checkers.includes(checker));
  const results: CheckResult[] = [];
  const running = new Set<Checker>();

  function show() {
    run.checkout.notify('checks/progress', { session: run.session, running: [...running], results: [...results] });
    run.busy(running.size > 0 ? { text: `Checking: ${[...running].join(', ')}` } : undefined);
  }

  function finish(checker: Checker, outcome: CheckOutcome) {
    results.push({ checker, blocking: gate[checker].mode === 'block', ...outcome });
    running.delete(checker);
  }

  async function check(checker: Checker) {
    running.add(checker);
    show();
    finish(checker, await outcomeOf(checker, run, requested).catch((error) => notRun(messageOf(error))));
    show();
  }

  await Promise.all(chosen.filter((checker) => checker !== 'judge').map(check));
  if (chosen.includes('judge') && !run.signal.aborted) {
    const green = results.every(({ blocking, state }) => !blocking || state === 'passed' || state === 'skipped');
    if (green) await check('judge');
    else finish('judge', skipped('Runs only when the other checkers are green'));
  }
  run.signal.throwIfAborted();
  results.sort((a, b) => checkers.indexOf(a.checker) - checkers.indexOf(b.checker));
  const verdict = checkVerdictOf(results);
  run.record({ type: 'checked', results, verdict });
  return { results, verdict };
}

const findingsCharacters = 18_000;

const blockers = (results: CheckResult[]) => results.filter(({ blocking, state }) => blocking && state === 'failed');

export function sendBack(results: CheckResult[], attempt: number): EventBody {
  const failed = blockers(results);
  const sections = failed.map(({ checker, summary, findings, total, tail }) => {
    const rows = listFindings(findings, total, findingsCharacters / failed.length);
    return [`${checker}: ${summary}`, ...rows, ...(tail ? ['End of the output:', tail] : [])].join('\n');
  });
  const text = [
    `The project's checks failed after your changes (${attempt} of ${maxSendBacks}), so the turn is not done.`,
    ...sections,
    'Fix the cause. Do not weaken or remove a check to get past it. The checks run again when you finish.',
  ].join('\n\n');
  return { type: 'note', title: `Failures sent back, ${attempt} of ${maxSendBacks}`, text };
}

export function stillRed(results: CheckResult[]): EventBody {
  const names = blockers(results).map(({ checker }) => checker);
  const text = `The turn is still red (${names.join(', ')}) after the failures went back ${maxSendBacks} times.`;
  return { type: 'notice', level: 'error', text };
}
