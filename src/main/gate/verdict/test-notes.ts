import type { TestEvent, TestNote } from '../../../shared/checks.ts';
import { titlesIn } from '../../code/checks/test-code/declared-tests.ts';
import { didNotFinish, isFailure, type TestFacts } from './facts.ts';
import { type RanTest, TestIndex } from './pairs.ts';

export interface Paired {
  now: TestIndex;
  base: TestIndex;
  /** For a test of today's, the same one at the base. */
  earlier: Map<RanTest, RanTest>;
  placeOf(test: RanTest): Pick<TestNote, 'name' | 'file' | 'line'>;
  /** The session has written or changed it. */
  isEdited(test: RanTest): boolean;
}

function byTitle(tests: RanTest[]): (title: string, file: string) => RanTest[] {
  const index = new Map<string, RanTest[]>();
  for (const test of tests) {
    for (const title of new Set(titlesIn(test.name))) {
      const same = index.get(title);
      if (same) same.push(test);
      else index.set(title, [test]);
    }
  }
  return (title, file) => index.get(title)?.filter((test) => !test.file || test.file === file) ?? [];
}

/** How today's passing tests did on the base's code. One that did not load there did not pass. */
function proofOf({ proof = [] }: TestFacts, now: TestIndex): (tests: RanTest[]) => TestNote['proof'] {
  const partners = now.pairWith(new TestIndex(proof));
  const didNotLoad = ({ run }: RanTest) =>
    proof.some(({ folder, status }) => folder === run.folder && status.endsWith('_error'));
  return (tests) => {
    const passing = tests.filter(({ outcome }) => outcome === 'passed');
    const outcomes = passing.map((test) => partners.get(test)?.outcome ?? (didNotLoad(test) ? 'failed' : undefined));
    if (outcomes.includes('failed')) return 'fails_before';
    return outcomes.length > 0 && outcomes.every((outcome) => outcome === 'passed') ? 'passes_before' : undefined;
  };
}

/** Where a runner names no tests, its exit code speaks for them only if it passes, or just one was edited. */
function proofOfWholeRuns({ proof = [], now, edits }: TestFacts): TestNote['proof'] {
  if (proof.length === 0 || proof.some(didNotFinish) || now.some((run) => run.tests || isFailure(run)))
    return undefined;
  if (!proof.some(isFailure)) return 'passes_before';
  return edits.tests.length === 1 ? 'fails_before' : undefined;
}

/** The tests that were fixed, added, changed or are gone, from the files and from the two runs. */
export function notesOnEdits(facts: TestFacts, { now, base, earlier, placeOf }: Paired): TestNote[] {
  const [nowNamed, baseNamed, proof] = [byTitle(now.all), byTitle(base.all), proofOf(facts, now)];
  const allNamed = facts.now.length > 0 && facts.now.every((run) => run.tests && !run.cutShort && !didNotFinish(run));
  const told = new Set<RanTest>();
  const notes: TestNote[] = facts.edits.tests.map(({ change: event, title, file, line }) => {
    const [ran, ranBefore] = [nowNamed(title, file), baseNamed(title, file)];
    const isGone = event === 'removed' || event === 'skipped';
    for (const test of isGone ? ranBefore : ran) told.add(test);
    const [only, another] = isGone ? ranBefore : ran;
    const wasLeftOut = allNamed && /^[^$%]+$/.test(title) && ran.every(({ outcome }) => outcome === 'skipped');
    const shown = isGone ? undefined : wasLeftOut ? 'not_run' : (proof(ran) ?? proofOfWholeRuns(facts));
    return { event, name: (!another && only?.name) || title || file, file, line, ...(shown && { proof: shown }) };
  });
  const note = (event: TestEvent, test: RanTest, shown?: TestNote['proof']) =>
    notes.push({ event, ...placeOf(test), ...(shown && { proof: shown }) });

  const wasSeenWhole = ({ run }: RanTest) =>
    facts.base?.some((other) => other.folder === run.folder && other.tests && !other.cutShort);
  for (const test of now.all.filter(({ outcome }) => outcome === 'passed')) {
    const before = earlier.get(test);
    if (before?.outcome === 'failed' && !told.has(test)) note('fixed', test);
    else if (!before && wasSeenWhole(test) && !told.has(test) && !base.hasSubtests(test.id))
      note('added', test, proof([test]));
  }

  const later = new Map([...earlier].map(([test, before]) => [before, test]));
  // A run that was cut short, or gives only counts, is reported as that. It says nothing of single tests.
  const isBlind = ({ run }: RanTest) =>
    facts.refusals.length > 0 ||
    facts.now.some(
      (other) =>
        other.folder === run.folder &&
        (didNotFinish(other) || other.cutShort || (!other.tests && other.counts?.passed)),
    );
  for (const test of base.all) {
    const today = later.get(test);
    if (test.outcome === 'skipped' || told.has(test) || (today && today.outcome !== 'skipped')) continue;
    if (!isBlind(test) && !now.hasSubtests(test.id)) note(today ? 'skipped' : 'unreached', test);
  }
  return notes;
}
