import { type Checker, type CheckResult, checkers, verdictOf } from '../../shared/checks.ts';
import { messageOf } from '../../shared/errors.ts';
import { filesOf } from '../checkout/files/files.ts';
import { isWithin } from '../host/paths.ts';
import type { Run } from '../pipeline/run.ts';
import { changedFiles } from './changes.ts';
import { type Judgement, notRun, skipped } from './checker.ts';
import { checkerOf } from './checkers.ts';

async function judgementOf(checker: Checker, run: Run, requested: boolean): Promise<Judgement> {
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

  function finish(checker: Checker, judgement: Judgement) {
    results.push({ checker, blocking: gate[checker].mode === 'block', ...judgement });
    running.delete(checker);
  }

  async function check(checker: Checker) {
    running.add(checker);
    show();
    finish(checker, await judgementOf(checker, run, requested).catch((error) => notRun(messageOf(error))));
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
  const verdict = verdictOf(results);
  run.record({ type: 'checked', results, verdict });
  return { results, verdict };
}
