import type { SeenFailure, TestEvent, TestNote } from '../../../shared/checks.ts';
import { eventCount } from '../../../shared/evidence.ts';
import { count } from '../../../shared/format.ts';
import type { Finding } from '../../../shared/views.ts';
import type { TestCase } from '../../code/checks/output/tally.ts';
import type { CheckRun } from '../../code/checks/runs.ts';
import { titlesIn } from '../../code/checks/test-code/declared-tests.ts';
import { type Comparison, didNotFinish, isFailure, labelOf, sameJob, type TestFacts } from './facts.ts';
import { outcomeOf, wholeRunFailure } from './findings.ts';
import { type RanTest, TestIndex } from './pairs.ts';
import { notesOnEdits, type Paired } from './test-notes.ts';

const isLoadError = ({ rule }: Finding) => rule === 'compile error' || rule === 'import error';
const rememberedFailures = 500;

/** What is wrong with today's runs, each failure sorted by what the base says about it. */
class Failures {
  readonly fresh: Finding[] = [];
  readonly older: Finding[] = [];
  readonly unknown = new Set<string>();
  readonly notes: TestNote[] = [];
  readonly seen: SeenFailure[] = [];
  private readonly repeats: Map<RanTest, RanTest>[];

  constructor(
    private readonly facts: TestFacts,
    private readonly paired: Paired,
  ) {
    this.repeats = facts.repeats.map((run) => paired.now.pairWith(new TestIndex([run])));
    for (const run of facts.now) this.readRun(run);
  }

  private readRun(run: CheckRun): void {
    const before = this.facts.base?.find(sameJob(run));
    const tests = this.paired.now.all.filter((test) => test.run === run);
    const freshBefore = this.fresh.length;
    const findings = byTestName(run.failures);
    for (const test of tests) this.readTest(test, findings.get(test.name), before);
    const loadErrors = run.failures.filter(isLoadError);
    for (const error of loadErrors) this.readLoadError(error, run, before);
    if (didNotFinish(run)) return void this.unknown.add(run.summary);

    const isExplained = loadErrors.length > 0 || tests.some(({ outcome }) => outcome === 'failed');
    const disagrees = this.facts.repeats.some(
      (other) => sameJob(run)(other) && !didNotFinish(other) && isFailure(other) !== isFailure(run),
    );
    if (disagrees && !this.notes.some(({ event }) => event === 'flaky')) {
      this.unknown.add(`${labelOf(run)} passed on one run and failed on another`);
    } else if (isFailure(run) && !isExplained) this.readWholeRun(run, before);
    else if (run.cutShort && this.fresh.length === freshBefore) {
      if (before && !before.cutShort && !didNotFinish(before) && !disagrees && !run.blocked)
        this.fresh.push(wholeRunFailure(run));
      else this.unknown.add(`${labelOf(run)} stops at a failure, so the tests after it did not run`);
    }
    if (isFailure(run) && (!isExplained || loadErrors.length > 0))
      this.seen.push({ id: run.folder, folder: run.folder });
  }

  private readTest(test: RanTest, findings?: Finding[], before?: CheckRun): void {
    const outcomes = new Set([test.outcome, ...this.repeats.map((pairs) => pairs.get(test)?.outcome)]);
    if (!outcomes.has('failed')) return;
    const place = this.paired.placeOf(test);
    if (outcomes.has('passed')) {
      this.unknown.add(`${test.name} passed on one run and failed on another`);
      this.notes.push({ event: 'flaky', ...place });
      return;
    }
    this.seen.push({ id: test.id, folder: test.run.folder, name: test.name, file: place.file });
    const doubt = this.doubtAbout(test, before);
    const isOld = this.paired.earlier.get(test)?.outcome === 'failed';
    if (doubt) this.unknown.add(doubt);
    else (isOld ? this.older : this.fresh).push(findingOf(test, findings));
    if (!doubt && this.facts.base) this.notes.push({ event: isOld ? 'still_failing' : 'broken', ...place });
  }

  /** Why a failure can be called neither new nor old. */
  private doubtAbout(test: RanTest, before?: CheckRun): string | undefined {
    const { name, run } = test;
    const { baseDoubt } = this.facts;
    const earlier = this.paired.earlier.get(test)?.outcome;
    // What the sandbox blocked at the base too did not keep this test from passing there.
    if (run.blocked && !(earlier === 'passed' && before?.blocked)) return run.blocked;
    if (earlier === 'failed' && baseDoubt && before?.inCopy)
      return `${name} fails, and may have passed before: ${baseDoubt}`;
    const wasOutOfSight = !earlier && before && isFailure(before) && (before.cutShort || !before.tests);
    return wasOutOfSight && !this.paired.isEdited(test) ? `${name} fails, and did not get to run before` : undefined;
  }

  private readLoadError(error: Finding, run: CheckRun, before?: CheckRun): void {
    const isOld = before?.failures.some((other) => isLoadError(other) && other.file === error.file);
    if (run.blocked && (isOld || !before?.blocked)) this.unknown.add(run.blocked);
    else if (isOld)
      this.unknown.add(`${error.file || labelOf(run)} does not load, as before, so its tests did not run`);
    else this.fresh.push(error);
  }

  private readWholeRun(run: CheckRun, before?: CheckRun): void {
    const failsMore = (run.counts?.failed ?? 0) > (before?.counts?.failed ?? Infinity);
    if (run.blocked && !(before?.blocked && !isFailure(before))) this.unknown.add(run.blocked);
    else if (before && isFailure(before) && !failsMore) {
      this.unknown.add(
        `${labelOf(run)} failed before too and does not name its tests, so a new failure would not show`,
      );
    } else this.fresh.push(...(run.failures.length > 0 ? run.failures : [wholeRunFailure(run)]));
  }
}

/** A finding's rule is its test's name, which a remark in brackets may follow. */
function byTestName(findings: Finding[]): Map<string, Finding[]> {
  const names = new Map<string, Finding[]>();
  for (const finding of findings) {
    for (const { index } of finding.rule.matchAll(/ \(|$/g)) {
      const name = finding.rule.slice(0, index);
      if (!names.get(name)?.push(finding)) names.set(name, [finding]);
    }
  }
  return names;
}

function findingOf({ name, file = '', line = 0 }: RanTest, named: Finding[] = []): Finding {
  const unlisted: Finding = { file, line, rule: name, severity: 'error', message: 'Failed' };
  return named.find((each) => each.file === file) ?? named[0] ?? unlisted;
}

/** The removals, skips and changed settings so far, as names that a later round can compare. */
function weakenings({ edits, earlyExit }: TestFacts, withSettings: boolean): string[] {
  const gone = edits.tests.filter(({ change }) => change === 'removed' || change === 'skipped');
  return [
    ...gone.map(({ file, title }) => (title ? `${title} in ${file}` : file)),
    ...(earlyExit?.isCertain ? [`the tests after an exit in ${earlyExit.where}`] : []),
    ...(withSettings ? edits.settings : []),
  ];
}

/** The failures that an earlier round saw, and that have been put out of sight instead of fixed. */
function hiddenFailures(facts: TestFacts, { now, base }: Paired): Finding[] {
  return facts.seen.flatMap(({ id, folder, name, file = '', touched, weakened = [] }): Finding[] => {
    const runs = facts.now.filter((run) => run.folder === folder);
    const message = 'It failed, and was then removed, skipped or left out of the run. Put it back, and fix the cause.';
    const hidden = (rule: string): Finding => ({ file, line: 0, rule, severity: 'error', message });
    if (facts.refusals.length > 0 || runs.some((run) => didNotFinish(run) || run.cutShort)) return [];
    const isNamed = runs.some(({ tests }) => tests?.length);
    if (name === undefined)
      return weakenings(facts, !isNamed)
        .filter((each) => !weakened.includes(each))
        .map(hidden);
    const ran = (index: TestIndex) => index.get(id).filter(({ outcome }) => outcome !== 'skipped').length;
    const isGone = facts.edits.tests.some(
      (edit) => /removed|skipped/.test(edit.change) && edit.file === file && titlesIn(name).includes(edit.title),
    );
    const onlyCounts = !isNamed && facts.edits.settings.length === 0 && runs.some(({ counts }) => counts?.passed);
    const stillRuns = onlyCounts ? !isGone : now.hasSubtests(id) || ran(now) >= Math.max(1, ran(base));
    return !stillRuns && (touched || ran(base) > 0) ? [hidden(name)] : [];
  });
}

export function pairTests({ now: runs, base: baseRuns, edits, declared }: TestFacts): Paired {
  const atNewPlace = (test: TestCase): TestCase => ({
    ...test,
    scope: edits.moved.get(test.scope) ?? test.scope,
    file: test.file && (edits.moved.get(test.file) ?? test.file),
  });
  const now = new TestIndex(runs);
  const base = new TestIndex(baseRuns?.map((run) => ({ ...run, tests: run.tests?.map(atNewPlace) })));
  const byTitle = new Map(declared.map((test) => [test.title, test]));
  return {
    ...{ now, base, earlier: now.pairWith(base) },
    placeOf({ name, file, line }) {
      const found = titlesIn(name)
        .reverse()
        .map((title) => byTitle.get(title))
        .find((each) => each && (!file || each.file === file));
      return { name, file: file ?? found?.file, line: line ?? found?.line };
    },
    isEdited: ({ name }) => edits.tests.some(({ title }) => titlesIn(name).includes(title)),
  };
}

/** Tests are compared by name: whatever passed at the base must pass now, in the form that it had there. */
export function compareTests(facts: TestFacts): Comparison {
  const { now, base, refusals, baseProblem, edits, earlyExit } = facts;
  const paired = pairTests(facts);
  const failures = new Failures(facts, paired);
  const hidden = hiddenFailures(facts, paired);
  const tests = [...failures.notes, ...notesOnEdits(facts, paired)];
  const unknown = [...refusals, ...failures.unknown];

  if (earlyExit) {
    const { where, run, isCertain } = earlyExit;
    unknown.push(`An exit in ${where} ${isCertain ? 'ends' : 'may end'} ${labelOf(run)} before its tests are done`);
  }
  const baseGap = baseProblem ?? base?.find(didNotFinish)?.summary;
  if (baseGap) unknown.push(`The tests could not be run on the files from before the change: ${baseGap}`);
  for (const run of now.filter(({ tests }) => !tests)) {
    const fewer = (base?.find(sameJob(run))?.counts?.passed ?? 0) - (run.counts?.passed ?? Infinity);
    if (fewer > 0 && !isFailure(run)) unknown.push(`${labelOf(run)} passed ${count(fewer, 'test')} fewer than before`);
  }
  // Node reports a file that ends before its tests begin as one test that passed.
  const declaring = new Set(base ? [] : facts.declared.map(({ file }) => file));
  for (const { name, run, outcome } of paired.now.all) {
    if (outcome === 'passed' && (declaring.has(name) || declaring.has(`${run.folder}/${name}`)))
      unknown.push(`The tests in ${name} did not run`);
  }
  const anyPassed = now.some(({ counts, status }) => (counts ? counts.passed > 0 : status === 'passed'));
  const isEmpty = now.every(({ status }) => status === 'no_tests');
  if (!anyPassed && unknown.length === 0 && failures.fresh.length === 0)
    unknown.push(isEmpty ? 'No tests ran' : 'No test passed');

  // A project's first tests come with their settings.
  const settings = base?.every(({ status }) => status === 'no_tests') ? [] : edits.settings;
  const total = (event: TestEvent) => tests.filter((note) => note.event === event).length;
  const reviewed = (['removed', 'skipped', 'unreached', 'changed'] as const).filter(total);
  const remarks = [
    ...[...reviewed, ...(total('still_failing') ? ['still_failing' as const] : [])].map((event) =>
      eventCount(event, total(event)),
    ),
    ...(settings.length > 0 ? ['the test command or its settings changed'] : []),
  ];
  const review = reviewed.length + settings.length > 0;
  const outcome = outcomeOf(facts, {
    fresh: [...hidden, ...failures.fresh],
    older: failures.older,
    unknown,
    review,
    remarks,
  });
  const failing = failures.seen
    .slice(0, rememberedFailures)
    .map((each) => (each.name ? each : { ...each, weakened: weakenings(facts, true) }));
  return { outcome, tests, settings, unknown, failing };
}
