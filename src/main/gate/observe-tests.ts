import { posix } from 'node:path';
import { reviewEvents } from '../../shared/evidence.ts';
import type { Checkout } from '../checkout/checkout.ts';
import type { Overlay } from '../checkout/copy/scratch-copy.ts';
import { filesOf } from '../checkout/files/files.ts';
import { dependentsOf } from '../code/checks/dependents.ts';
import { isSource } from '../code/checks/detect.ts';
import { fileStatesOf, stateKey } from '../code/checks/file-state.ts';
import { folderReader } from '../code/checks/folders.ts';
import type { CheckJob } from '../code/checks/job.ts';
import { testJobs } from '../code/checks/plan.ts';
import { type CheckRun, type RecentRun, runsOf } from '../code/checks/runs.ts';
import { accountsForAll, testsDeclaredFor } from '../code/checks/test-code/survey.ts';
import { type TestEdits, testEditsOf } from '../code/checks/test-code/test-edits.ts';
import { isTestFile } from '../code/checks/test-files.ts';
import { testLineOf } from '../code/checks/test-lines.ts';
import { wholeTestScript } from '../code/checks/test-script.ts';
import { isWithin } from '../host/paths.ts';
import { type ChangedFile, differs, doubtAboutBase, overlayOf, textsOf } from './changes.ts';
import { Programs, Refused, runEach } from './programs.ts';
import { type CheckScope, notRun, skipped } from './scope.ts';
import { didNotFinish, type Facts, isFailure, type TestFacts } from './verdict/facts.ts';
import { compareTests } from './verdict/tests.ts';

type Plan = (checkout: Checkout) => Promise<CheckJob[]>;

/** The same choice of tests can be made in the checkout and in a copy of the base. */
async function planFor({ run, changes, everything }: CheckScope): Promise<Plan> {
  const { submode, config: named, path: limit } = run.settings.gate.test;
  const config = named && (await filesOf(run.checkout).resolve(named)).path;
  if (everything) return (checkout) => testJobs(checkout, { targets: [everything], nested: true, config });
  const paths = changes.map(({ path }) => path);
  const dependents = await dependentsOf(run.checkout, paths, run.signal);
  const targets = [
    ...paths.map((path) => ({ path, isFolder: false })),
    ...dependents.flatMap(({ path }) =>
      isWithin(path, posix.normalize(limit ?? '.')) ? { path, isFolder: true } : [],
    ),
  ];
  return (checkout) => {
    const deleted = new Set(
      changes.filter((file) => !(checkout.original ? file.before : file.after)).map(({ path }) => path),
    );
    return testJobs(checkout, { targets, config, deleted, changed: submode === 'changed' ? 'related' : 'suites' });
  };
}

async function editsOf({ run, all }: CheckScope, jobs: CheckJob[]): Promise<TestEdits> {
  const reader = folderReader(run.checkout);
  const scripted = jobs.map(async ({ folder }) => {
    const script = wholeTestScript(await reader.folder(folder));
    const files = script.match(/(?<=(^|[&;|(] ?)(node|tsx|sh|bash|python3?) (-\S+ )*)[\w./-]+\.\w+/g) ?? [];
    return files.filter((file) => !/build|generate/.test(file)).map((file) => posix.join(folder, file));
  });
  return testEditsOf(all.filter(differs).map(textsOf), new Set((await Promise.all(scripted)).flat()));
}

function seenFailures({ since: { rounds, steps } }: CheckScope, edits: TestEdits): TestFacts['seen'] {
  const seen = rounds.flatMap(({ failing = [], seq }) => {
    const later = new Set(steps.filter((step) => step.seq > seq).map(({ path }) => path));
    const isSetUpAnew = edits.settings.some((path) => later.has(path));
    return failing.map((failure) => ({ ...failure, touched: isSetUpAnew || later.has(failure.file ?? '') }));
  });
  return [...new Map(seen.map((failure) => [failure.id, failure])).values()];
}

/** This turn's runs of a job on the files as they are, and which of them can stand for a new one. */
function earlierRuns(
  { run }: CheckScope,
  state: string,
  job: CheckJob,
): { usable?: RecentRun; comparable: CheckRun[] } {
  const turn = run.events.filter(({ seq }) => seq >= run.turn);
  // Another command may have installed or started what a failed run lacked.
  const otherCommand = turn.findLast(
    (event) =>
      event.type === 'proposed' &&
      event.proposal.kind === 'command' &&
      !event.proposal.purpose &&
      !testLineOf(event.proposal.line),
  );
  const same = runsOf(run.checkout).recent.filter(
    ({ session, state: theirs, at, run: { folder, line } }) =>
      session === run.session &&
      theirs === state &&
      at >= (turn[0]?.at ?? Infinity) &&
      folder === job.folder &&
      (line === job.line || job.spellings?.includes(line)),
  );
  const comparable = same.filter(({ at }) => at >= (otherCommand?.at ?? 0));
  const last = same.at(-1);
  const isUsable =
    last &&
    !didNotFinish(last.run) &&
    (last.run.status === 'passed' || (last.run.line === job.line && comparable.includes(last)));
  return {
    usable: isUsable ? last : undefined,
    comparable: comparable.map((each) => ({ ...each.run, name: job.name })),
  };
}

/** The base's code with today's tests. Rust keeps a module's tests at the end of its file. */
function proofOverlay(files: ChangedFile[], edits: TestEdits): Overlay | undefined {
  const withTests = new Set([...edits.testFiles, ...edits.settings]);
  const code = files.filter((file) => differs(file) && !withTests.has(file.path));
  const overlay = new Map(overlayOf(code));
  for (const { path, before, after } of code
    .filter(({ path }) => edits.tests.some(({ file }) => file === path))
    .map(textsOf)) {
    const [[oldCode], [newCode, ...tests]] = [
      (before ?? '').split(/(?=#\[cfg\(test\)\])/),
      (after ?? '').split(/(?=#\[cfg\(test\)\])/),
    ];
    if (tests.length === 0 || !before) continue;
    if (oldCode?.trim() === newCode?.trim()) overlay.delete(path);
    else overlay.set(path, { bytes: Buffer.from([oldCode, ...tests].join('\n')) });
  }
  return [...overlay.keys()].some((path) => !/\.md$/.test(path)) ? overlay : undefined;
}

/** Finds out what the verdict needs to know about the tests, and no more. */
class TestObserver {
  private readonly programs: Programs;

  constructor(
    private readonly scope: CheckScope,
    private readonly plan: Plan,
    private readonly jobs: CheckJob[],
    private readonly edits: TestEdits,
  ) {
    this.programs = new Programs('test', scope);
  }

  async observe(): Promise<TestFacts> {
    const { scope, jobs, edits } = this;
    const { run, state, kind } = scope;
    const key = stateKey(state);
    const [repeats, byModel]: [CheckRun[], CheckRun[]] = [[], []];
    const reuseOrRun = async (job: CheckJob) => {
      const { usable, comparable } = earlierRuns(scope, key, job);
      repeats.push(...comparable.slice(0, usable ? -1 : undefined));
      // Go's plain output does not say whether any test ran.
      const saysEnough =
        usable && (usable.run.counts || job.name === 'script' || usable.run.line === job.line || kind === 'passive');
      if (!saysEnough && kind === 'passive') throw new Refused();
      if (!saysEnough) return this.run(job, key);
      const reused = { ...usable.run, name: job.name, summary: usable.run.summary.replace(usable.run.name, job.name) };
      if (usable.byModel) byModel.push(reused);
      return reused;
    };
    const [ran, declared] = await Promise.all([runEach(jobs, reuseOrRun), testsDeclaredFor(run.checkout, state, jobs)]);
    const facts: TestFacts = {
      kind: 'tests',
      ...ran,
      repeats,
      byModel,
      edits,
      declared: declared.flatMap((each) => each ?? []),
      seen: seenFailures(scope, edits),
    };
    if (ran.refusals.length > 0 && ran.now.length === 0) return facts;

    const isWhole =
      ran.now.length === jobs.length &&
      ran.now.every(
        (each, index) =>
          !isFailure(each) && (didNotFinish(each) ? !each.failures[0] : accountsForAll(each, declared[index])),
      );
    const isEdited = edits.settings.length > 0 || edits.tests.some(({ change }) => reviewEvents.includes(change));
    await this.addBase(facts, !isWhole || isEdited);
    if (kind === 'passive') return facts;
    await this.confirmFailures(facts, key);
    await this.addProof(facts);
    return facts;
  }

  private async run(job: CheckJob, stateBefore: string, isRepeat = false): Promise<CheckRun> {
    const { checkout, session } = this.scope.run;
    const run = await this.programs.run(job, { isRepeat });
    const state = stateKey(await fileStatesOf(checkout).now());
    await runsOf(checkout).add({ run, session, state, byModel: false }, stateBefore);
    return run;
  }

  private get mayUseCopy(): boolean {
    return this.scope.kind !== 'passive' && this.scope.run.settings.gate.baseline > 0;
  }

  /** A result that is already known is always shown. The base is run only if `needed`. */
  private async addBase(facts: TestFacts, needed: boolean): Promise<void> {
    const { scope, jobs, edits, programs } = this;
    const changes = scope.all.filter(differs);
    if (changes.length === 0) return void Object.assign(facts, { base: facts.now });
    if (scope.run.settings.gate.baseline === 0) return;
    const overlay = overlayOf(changes);
    // Only such a change can take away a whole run.
    const planFiles = [...edits.settings, ...changes.filter(({ after }) => after === null).map(({ path }) => path)];
    const known = planFiles.length === 0 || !needed ? await programs.known(overlay, jobs) : undefined;
    const isRelevant = ({ folder }: CheckJob) =>
      jobs.some((job) => job.folder === folder) || planFiles.some((path) => isWithin(path, folder));
    const plan: Plan = async (copy) => (await this.plan(copy)).filter(isRelevant);
    if (!known && needed && this.mayUseCopy)
      scope.run.busy({ text: 'Running the tests on the files from before the change' });
    const base = known ?? (needed && this.mayUseCopy ? await programs.runInCopy(overlay, plan) : undefined);
    Object.assign(
      facts,
      base && 'problem' in base ? { baseProblem: base.problem } : { base, baseDoubt: doubtAboutBase(changes) },
    );
  }

  /** A failure that is seen for the first time gets one more run, as it may be chance. */
  private async confirmFailures(facts: TestFacts, key: string): Promise<void> {
    if (!facts.base || facts.base === facts.now) return;
    const { outcome, failing = [] } = compareTests(facts);
    const isNew = (folder: string) =>
      failing.some(
        ({ id, folder: theirs, name }) =>
          theirs === folder &&
          !facts.seen.some((seen) => seen.id === id) &&
          !outcome.older?.some(({ rule }) => rule === name),
      );
    for (const job of outcome.state === 'failed' ? this.jobs : []) {
      const isJob = ({ folder, name }: CheckRun) => folder === job.folder && name === job.name;
      if (facts.now.find(isJob)?.status !== 'failed' || facts.repeats.some(isJob) || !isNew(job.folder)) continue;
      facts.repeats.push(await this.run(job, key, true));
    }
  }

  private async addProof(facts: TestFacts): Promise<void> {
    const { scope, edits, programs } = this;
    const written = edits.tests
      .filter(({ change }) => change !== 'removed' && change !== 'skipped')
      .map(({ file }) => file);
    const files = [...new Set([...written, ...edits.testFiles.filter(isTestFile)])].filter((path) =>
      scope.state.has(path),
    );
    const overlay = files.length > 0 && this.mayUseCopy ? proofOverlay(scope.all, edits) : undefined;
    if (!overlay || facts.now.some(didNotFinish) || compareTests(facts).outcome.state === 'failed') return;
    const whole = this.jobs.filter(({ folder }) => files.some((path) => isWithin(path, folder)));
    // A script may build first, and Cargo picks tests by target, not by file.
    const canNarrow =
      files.every(isTestFile) &&
      !scope.run.settings.gate.test.config &&
      whole.every(({ line }) => !/^(npm|cargo|bin\/|script\/)/.test(line));
    const targets = files.map((path) => ({ path, isFolder: false }));
    const plan: Plan = async (copy) =>
      canNarrow
        ? testJobs(copy, { targets })
        : (await this.plan(copy)).filter(({ folder }) => whole.some((job) => job.folder === folder));
    scope.run.busy({ text: 'Running the new tests without the change' });
    const proof = await programs.runInCopy(overlay, plan);
    if (!('problem' in proof)) facts.proof = proof;
  }
}

export async function observeTests(scope: CheckScope): Promise<Facts> {
  const plan = await planFor(scope);
  const jobs = await plan(scope.run.checkout);
  const edits = await editsOf(scope, jobs);
  if (jobs.length + edits.tests.length + edits.settings.length + seenFailures(scope, edits).length > 0) {
    return new TestObserver(scope, plan, jobs, edits).observe();
  }
  const isUntested = scope.everything || scope.changes.some(({ path }) => isSource(path));
  return { kind: 'outcome', outcome: (isUntested ? notRun : skipped)('No tests found') };
}
