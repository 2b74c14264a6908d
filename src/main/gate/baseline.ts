import type { Finding } from '../../shared/views.ts';
import { perCheckout } from '../checkout/checkout.ts';
import { filesOf } from '../checkout/files/files.ts';
import type { Run } from '../pipeline/run.ts';
import { failuresOf } from './failures.ts';
import { type ProgramChecker, programCheckers, runPrograms } from './programs.ts';
import { changedFiles, withOverrides } from './scope.ts';

type Baseline = Partial<Record<ProgramChecker, Finding[]>>;

const baselinesOf = perCheckout(() => ({
  /** The latest turn's, by session. */
  baselines: new Map<string, { turn: number; taken: Promise<Baseline> }>(),
  /** The timeout that each checker exceeded, so that the same wait is not repeated. */
  timedOutAfter: new Map<ProgramChecker, number>(),
}));

/**
 * What the session broke stays its own to fix, in whichever turn. So after a red result the earlier baseline
 * is kept, and the session's failures still count as new.
 */
function carriedOver({ events, turn }: Run, checker: ProgramChecker): Finding[] | undefined {
  const last = events
    .flatMap((event) => (event.type === 'checked' && event.seq < turn ? event.results : []))
    .findLast((result) => result.checker === checker && result.state !== 'skipped');
  return last?.state === 'failed' ? (last.older ?? []) : undefined;
}

async function measure(run: Run, checker: ProgramChecker): Promise<Finding[]> {
  const { timedOutAfter } = baselinesOf(run.checkout);
  const { baseline: seconds, [checker]: options } = run.settings.gate;
  if (seconds <= (timedOutAfter.get(checker) ?? 0)) return [];
  run.busy({ text: 'Seeing what fails already' });
  const gate = { ...run.settings.gate, [checker]: { ...options, timeout: Math.min(seconds, options.timeout) } };
  const limited = withOverrides(run, { settings: { ...run.settings, gate } });
  const { path, stat } = await filesOf(run.checkout).resolve(options.path ?? '.');
  const everything = { path, isFolder: stat?.kind === 'folder' };
  const { results } = await runPrograms(checker, { run: limited, changes: [], everything, signal: run.signal });
  if (results.some(({ status }) => status === 'timeout')) timedOutAfter.set(checker, seconds);
  return results.flatMap(failuresOf);
}

async function measureAll(run: Run): Promise<Baseline> {
  const chosen = programCheckers.filter((checker) => run.settings.gate.checkers.includes(checker));
  // Whatever goes wrong here goes wrong again at the end of the turn, where it is reported.
  const entries = chosen.map(async (checker) => [
    checker,
    carriedOver(run, checker) ?? (await measure(run, checker).catch(() => [])),
  ]);
  const baseline = Object.fromEntries(await Promise.all(entries));
  run.busy();
  return baseline;
}

/** Runs the checkers once, before the turn's first change. If the gate is switched on after that, it is too late. */
export async function takeBaseline(run: Run): Promise<void> {
  const { baselines } = baselinesOf(run.checkout);
  if (baselines.get(run.session)?.turn !== run.turn) {
    const taken = changedFiles(run).length > 0 ? Promise.resolve({}) : measureAll(run);
    baselines.set(run.session, { turn: run.turn, taken });
  }
  await baselines.get(run.session)?.taken;
  run.signal.throwIfAborted();
}

/** The failures that are known to be older than the turn. */
export async function baselineOf(run: Run, checker: ProgramChecker): Promise<Finding[]> {
  const known = baselinesOf(run.checkout).baselines.get(run.session);
  return (known?.turn === run.turn ? (await known.taken)[checker] : undefined) ?? [];
}
