import { type Checker, type CheckResult, checkers, maxSendBacks, type Round } from '../../shared/checks.ts';
import { messageOf } from '../../shared/errors.ts';
import type { EventBody, EventOf } from '../../shared/events.ts';
import { filesOf } from '../checkout/files/files.ts';
import { fileStatesOf, stateKey } from '../code/checks/file-state.ts';
import { savedMeanwhile } from '../code/checks/model-runs.ts';
import { listFindings } from '../code/checks/report.ts';
import { isWithin } from '../host/paths.ts';
import type { Approve, Run } from '../pipeline/run.ts';
import { waitForWorktree } from '../pipeline/worktree.ts';
import { sinceBase } from './base.ts';
import { differs } from './changes.ts';
import { observerOf } from './checkers.ts';
import { type CheckOutcome, type CheckScope, notRun, type RoundKind, skipped } from './scope.ts';
import { changesSinceBase } from './set-aside.ts';
import type { Facts, Observation } from './verdict/facts.ts';
import { compare, verdictOf } from './verdict/verdict.ts';

type RoundScope = Omit<CheckScope, 'changes' | 'everything' | 'signal'>;

const just = (outcome: CheckOutcome): Facts => ({ kind: 'outcome', outcome });

async function scopeOf(run: Run, kind: RoundKind): Promise<RoundScope> {
  await waitForWorktree(run);
  // Looking at the files records what the session's background jobs have changed, so it comes first.
  const state = await fileStatesOf(run.checkout).now(run.signal);
  const { files: all } = await changesSinceBase(run, sinceBase(run.events));
  return { run, kind, since: sinceBase(run.events), state, all };
}

async function factsOf(checker: Checker, round: RoundScope): Promise<Facts> {
  const { run, all } = round;
  const { scope, path, timeout } = run.settings.gate[checker];
  const limit = await filesOf(run.checkout).resolve(path ?? '.');
  if (!limit.stat) return just(notRun(`${limit.path} does not exist. Set gate.${checker}.path to a file or folder.`));
  const changes = all.filter((change) => isWithin(change.path, limit.path));
  const whole = scope === 'workspace' || all.length === 0;
  if (!whole && changes.length === 0) return just(skipped(`Nothing changed under ${limit.path}`));
  const everything = whole ? { path: limit.path, isFolder: limit.stat.kind === 'folder' } : undefined;
  const signal = AbortSignal.any([run.signal, AbortSignal.timeout(Math.ceil(timeout * 1000))]);
  return observerOf[checker]({ ...round, changes, everything, signal });
}

/** Runs the chosen checkers side by side, then the judge. */
async function observe(round: RoundScope): Promise<Observation[]> {
  const { run } = round;
  const { gate } = run.settings;
  const chosen = checkers.filter((checker) => gate.checkers.includes(checker));
  const results: CheckResult[] = [];
  const running = new Set<Checker>();

  function show() {
    run.checkout.notify('checks/progress', { session: run.session, running: [...running], results: [...results] });
    run.busy(running.size > 0 ? { text: `Checking: ${[...running].join(', ')}` } : undefined);
  }

  async function check(checker: Checker, instead?: Facts): Promise<Observation> {
    running.add(checker);
    show();
    const blocking = gate[checker].mode === 'block';
    const facts = instead ?? (await factsOf(checker, round).catch((error) => just(notRun(messageOf(error)))));
    results.push({ checker, blocking, ...compare(facts).outcome });
    running.delete(checker);
    show();
    return { checker, blocking, facts };
  }

  const observations = await Promise.all(
    chosen.filter((checker) => checker !== 'judge').map((checker) => check(checker)),
  );
  if (chosen.includes('judge') && !run.signal.aborted) {
    const clear = results.every(({ blocking, state }) => !blocking || ['passed', 'review', 'skipped'].includes(state));
    observations.push(
      await check('judge', clear ? undefined : just(skipped('Runs only when the other checkers pass'))),
    );
  }
  run.signal.throwIfAborted();
  return observations;
}

/** Checks the files as they are, and records the verdict. If a source is saved meanwhile, it starts again, once. */
export async function runRound(
  run: Run,
  kind: Exclude<RoundKind, 'passive'>,
  approve?: Approve,
  isSecondTry = false,
): Promise<Round> {
  const round = { ...(await scopeOf(run, kind)), approve };
  const observations = await observe(round);
  const after = await fileStatesOf(run.checkout).now(run.signal);
  const [saved] = savedMeanwhile(round.state, after);
  if (saved && !isSecondTry) return runRound(run, kind, approve, true);
  const { failing, ...decided } = verdictOf(observations, saved ? [`${saved} kept changing while the checks ran`] : []);
  run.record({ type: 'checked', ...decided, failing, state: stateKey(after) });
  return decided;
}

/** With the gate off nothing is run. But if the model has run all the tests since its last edit, that counts. */
export async function countModelRuns(run: Run): Promise<void> {
  const round = await scopeOf(run, 'passive');
  const facts = await factsOf('test', round).catch(() => undefined);
  if (facts?.kind !== 'tests' || facts.now.length === 0 || facts.refusals.length > 0) return;
  const { failing: _, ...decided } = verdictOf([{ checker: 'test', blocking: false, facts }]);
  run.record({ type: 'checked', ...decided, state: stateKey(round.state) });
}

export async function differsFromBase(run: Run): Promise<boolean> {
  return (await changesSinceBase(run, sinceBase(run.events))).files.some(differs);
}

/** Gives an earlier round's verdict again, without running anything, if the files are as that round left them. */
export async function repeatIfTrue(
  run: Run,
  { results, verdict, evidence, state }: EventOf<'checked'>,
): Promise<boolean> {
  if (state !== stateKey(await fileStatesOf(run.checkout).now(run.signal))) return false;
  run.record({ type: 'checked', results, verdict, evidence, state });
  return true;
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
