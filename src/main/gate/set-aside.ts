import { mergeHunks } from '../checkout/changes/merge.ts';
import { pace } from '../concurrency/timing.ts';
import type { Run } from '../pipeline/run.ts';
import { hashOrNull } from '../store/hash.ts';
import type { SinceBase } from './base.ts';
import { type ChangedFile, changedFiles } from './changes.ts';
import { byPath, type Step, storedBytes } from './history.ts';

/** Work that was thrown away never comes back, so only the latest is remembered. */
const mostSetAside = 1000;

function isInPlace(run: Run, { before, after }: Step, bytes: ChangedFile['after']): boolean {
  if (bytes === undefined) return false;
  const hash = hashOrNull(bytes);
  if (hash === after || hash === before) return hash === after;
  const [older, written] = [storedBytes(run, before), storedBytes(run, after)];
  const outcomes = (bytes && older && written && mergeHunks(written, older, bytes)?.outcomes) || [];
  return outcomes.includes('applied') && !outcomes.includes('already');
}

/** Joins the steps of one file that follow each other, except at a version to which the file has gone back. */
function joinSteps(steps: Step[], current: string | null): Step[] {
  const follows = (step: Step, at: number) => step.before === steps[at - 1]?.after;
  const starts = new Set([current, ...steps.flatMap((step, at) => (follows(step, at) ? [] : [step.before]))]);
  const joined: Step[] = [];
  for (const step of steps) {
    const first = (!starts.has(step.before) && joined.pop()) || step;
    joined.push({ ...first, after: step.after });
  }
  return joined.filter(({ before, after }) => before !== after);
}

const keyOf = ({ path, before, after }: Step) => `${path}\0${before}\0${after}`;

/**
 * The files that the session has touched since the base. A stash, a branch switch or an undo can take its work out of
 * them, and the base may then move on without it. That work is remembered, and is the session's again if it comes back.
 */
export async function changesSinceBase(run: Run, { steps, setAside }: SinceBase) {
  const [own, earlier] = [byPath(steps), byPath(setAside)];
  const files = await changedFiles(run, steps, [...earlier.keys()]);
  const [absent, returned] = [new Map<string, Step>(), [] as Step[]];
  const yieldIfDue = pace();
  for (const { path, before, after } of files) {
    await yieldIfDue();
    for (const step of earlier.get(path) ?? []) {
      if (isInPlace(run, step, before)) returned.push(step);
      else if (!isInPlace(run, step, after)) absent.set(keyOf(step), step);
    }
    for (const step of after === undefined ? [] : joinSteps(own.get(path) ?? [], hashOrNull(after))) {
      // A step that only led back to the base is no work. It would seem to have returned at once, and leave the base.
      if (!isInPlace(run, step, after) && !isInPlace(run, step, before)) absent.set(keyOf(step), step);
    }
  }
  const kept = [...absent.values()].sort((a, b) => a.seq - b.seq).slice(-mostSetAside);
  const known = new Set(setAside.map(keyOf));
  if (returned.length > 0 || kept.length !== known.size || kept.some((step) => !known.has(keyOf(step))))
    run.record({ type: 'set_aside', steps: kept, returned });
  const all = [...returned, ...steps];
  return { steps: all, files: returned[0] ? await changedFiles(run, all) : files.filter(({ path }) => own.has(path)) };
}
