import { reviewEvents } from '../../shared/evidence.ts';
import { isCode } from '../code/checks/detect.ts';
import { fileStatesOf, stateKey } from '../code/checks/file-state.ts';
import type { CheckJob } from '../code/checks/job.ts';
import { savedMeanwhile } from '../code/checks/model-runs.ts';
import { type CheckRun, runsOf } from '../code/checks/runs.ts';
import { accountsForAll, testsDeclaredFor } from '../code/checks/test-code/survey.ts';
import { isWithin } from '../host/paths.ts';
import { differs, doubtAboutBase, overlayOf } from './changes.ts';
import { findEarlyExits } from './early-exits.ts';
import { Programs, Refused, runEach } from './programs.ts';
import { proofFor } from './proof.ts';
import { type CheckScope, notRun, skipped } from './scope.ts';
import { doubtAboutBuild, earlierRuns, editsOf, type Plan, planFor, seenFailures } from './test-scope.ts';
import { didNotFinish, type Facts, isFailure, type TestFacts } from './verdict/facts.ts';
import { compareTests } from './verdict/tests.ts';

/** Finds out what the verdict needs to know about the tests, and no more. */
class TestObserver {
  private readonly programs: Programs;

  constructor(
    private readonly scope: CheckScope,
    private readonly plan: Plan,
    private readonly jobs: CheckJob[],
  ) {
    this.programs = new Programs('test', scope);
  }

  /** Nothing if there are no tests, and the session has taken none away. */
  async observe(): Promise<TestFacts | undefined> {
    const { scope, jobs } = this;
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
    const edits = await editsOf(scope, jobs, ran.now, this.mayUseCopy);
    const seen = seenFailures(scope, edits);
    if (jobs.length + edits.tests.length + edits.settings.length + seen.length === 0) return undefined;
    const facts: TestFacts = {
      kind: 'tests',
      ...ran,
      repeats,
      byModel,
      edits,
      declared: declared.flatMap((each) => each ?? []),
      seen,
    };
    if (ran.refusals.length > 0 && ran.now.length === 0) return facts;

    const isWhole =
      ran.now.length === jobs.length &&
      ran.now.every(
        (each, index) =>
          !isFailure(each) && (didNotFinish(each) ? !each.failures[0] : accountsForAll(each, declared[index])),
      );
    const isEdited =
      edits.settings.length + edits.moved.size > 0 || edits.tests.some(({ change }) => reviewEvents.includes(change));
    await this.addBase(facts, !isWhole || isEdited);
    await this.addEarlyExit(facts);
    if (kind === 'passive') return facts;
    await this.confirmFailures(facts, key);
    await this.addProof(facts);
    return facts;
  }

  private async run(job: CheckJob, stateBefore: string, isRepeat = false): Promise<CheckRun> {
    const { checkout, session } = this.scope.run;
    const run = await this.programs.run(job, { isRepeat });
    const after = await fileStatesOf(checkout).afterCommand();
    if (savedMeanwhile(this.scope.state, after).length > 0) return run;
    await runsOf(checkout).add({ run, session, state: stateKey(after), byModel: false }, stateBefore);
    return run;
  }

  private get mayUseCopy(): boolean {
    return this.scope.kind !== 'passive' && this.scope.run.settings.gate.baseline > 0;
  }

  /** A result that is already known is always shown. The base is run only if `needed`. */
  private async addBase(facts: TestFacts, needed: boolean): Promise<void> {
    const { scope, jobs, programs } = this;
    const changes = scope.all.filter(differs);
    if (changes.length === 0) return void Object.assign(facts, { base: facts.now });
    if (scope.run.settings.gate.baseline === 0) return;
    const overlay = overlayOf(changes);
    // Only such a change can take away a whole run.
    const planFiles = [
      ...facts.edits.settings,
      ...changes.filter(({ after }) => after === null).map(({ path }) => path),
    ];
    const known = planFiles.length === 0 || !needed ? await programs.known(overlay, jobs) : undefined;
    const isRelevant = ({ folder }: CheckJob) =>
      jobs.some((job) => job.folder === folder) || planFiles.some((path) => isWithin(path, folder));
    const plan: Plan = async (copy) => (await this.plan(copy)).filter(isRelevant);
    if (!known && needed && this.mayUseCopy)
      scope.run.busy({ text: 'Running the tests on the files from before the change' });
    const base = known ?? (needed && this.mayUseCopy ? await programs.runInCopy(overlay, plan) : undefined);
    if (!base) return;
    if ('problem' in base) facts.baseProblem = base.problem;
    else Object.assign(facts, { base, baseDoubt: doubtAboutBase(changes) ?? (await doubtAboutBuild(scope, jobs)) });
  }

  private async addEarlyExit(facts: TestFacts): Promise<void> {
    const changes = this.scope.all.filter(differs);
    facts.earlyExit = await findEarlyExits(facts, changes, async (runs, probe, onBase) => {
      if (!this.mayUseCopy) return undefined;
      const overlay = new Map([...(onBase ? overlayOf(changes) : []), ...probe]);
      const isWanted = (job: CheckJob) => runs.some(({ name, folder }) => name === job.name && folder === job.folder);
      const probed = await this.programs.runInCopy(overlay, async () => this.jobs.filter(isWanted));
      return 'problem' in probed ? undefined : probed;
    });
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
    const needed = this.mayUseCopy && proofFor(this.scope, facts.edits, this.jobs, this.plan);
    if (!needed || facts.now.some(didNotFinish) || compareTests(facts).outcome.state === 'failed') return;
    this.scope.run.busy({ text: 'Running the new tests without the change' });
    const proof = await this.programs.runInCopy(needed.overlay, needed.plan);
    if (!('problem' in proof)) facts.proof = proof;
  }
}

export async function observeTests(scope: CheckScope): Promise<Facts> {
  const plan = await planFor(scope);
  const jobs = await plan(scope.run.checkout);
  const facts = await new TestObserver(scope, plan, jobs).observe();
  if (facts) return facts;
  const isUntested = scope.everything || scope.changes.some(({ path }) => isCode(path));
  return { kind: 'outcome', outcome: (isUntested ? notRun : skipped)('No tests found') };
}
