import { posix } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { filesOf } from '../checkout/files/files.ts';
import { dependentsOf } from '../code/checks/dependents.ts';
import { isSource } from '../code/checks/detect.ts';
import { fileStatesOf } from '../code/checks/file-state.ts';
import { folderReader } from '../code/checks/folders.ts';
import type { CheckJob } from '../code/checks/job.ts';
import { testJobs } from '../code/checks/plan.ts';
import { type CheckRun, type RecentRun, runsOf } from '../code/checks/runs.ts';
import { testDataAmong } from '../code/checks/test-code/test-data.ts';
import { type TestEdits, testEditsOf } from '../code/checks/test-code/test-edits.ts';
import { testLineOf } from '../code/checks/test-lines.ts';
import { wholeTestScript } from '../code/checks/test-script.ts';
import { isWithin } from '../host/paths.ts';
import { differs, textsOf } from './changes.ts';
import type { CheckScope } from './scope.ts';
import { didNotFinish, type TestFacts } from './verdict/facts.ts';

export type Plan = (checkout: Checkout) => Promise<CheckJob[]>;

/** The same choice of tests can be made in the checkout and in a copy of the base. */
export async function planFor({ run, changes, everything, state }: CheckScope): Promise<Plan> {
  const { submode, config: named, path: limit } = run.settings.gate.test;
  const config = named && (await filesOf(run.checkout).resolve(named)).path;
  if (everything) return (checkout) => testJobs(checkout, { targets: [everything], nested: true, config });
  const paths = changes.map(({ path }) => path);
  const dependents = await dependentsOf(run.checkout, paths, state, run.signal);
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

/** A test script may also start the program itself, or build it. */
const notTestCode = /build|generate|^(\.\/)?(src|lib|dist|bin)\/|^(\.\/)?(index|main|cli|app|server)\./;

/** What the changes did to the tests. `runs` are today's, and `hasBase` says that they can be compared with the base's. */
export async function editsOf(
  { run, all }: CheckScope,
  jobs: CheckJob[],
  runs: CheckRun[],
  hasBase: boolean,
): Promise<TestEdits> {
  const reader = folderReader(run.checkout);
  const scripted = jobs.map(async ({ folder }) => {
    const script = wholeTestScript(await reader.folder(folder));
    const files = script.match(/(?<=(^|[&;|(] ?)(node|tsx|sh|bash|python3?) (-\S+ )*)[\w./-]+\.\w+/g) ?? [];
    return files.filter((file) => !notTestCode.test(file)).map((file) => posix.join(folder, file));
  });
  const files = all.filter(differs).map(textsOf);
  return testEditsOf(files, {
    scripted: new Set((await Promise.all(scripted)).flat()),
    reported: new Set(runs.flatMap(({ tests = [] }) => tests.flatMap(({ scope }) => scope || []))),
    data: await testDataAmong(run.checkout, files, run.signal),
    followsMoves: hasBase && runs.length > 0 && runs.every(({ tests }) => tests),
  });
}

/** Ignored build output has no history, so a copy of the base has today's, unless the test script builds it again. */
export async function doubtAboutBuild({ run, since, all }: CheckScope, jobs: CheckJob[]): Promise<string | undefined> {
  const known = new Set(all.map(({ path }) => path));
  const written = fileStatesOf(run.checkout).writtenAfter(since.steps[0]?.at ?? Infinity);
  const built = written.find((path) => /(^|\/)(dist|build|out)\//.test(path) && isSource(path) && !known.has(path));
  if (!built) return undefined;
  const reader = folderReader(run.checkout);
  const scripts = await Promise.all(jobs.map(async ({ folder }) => wholeTestScript(await reader.folder(folder))));
  return scripts.some((script) => /\b(tsc|tsup|babel|rollup|\w*build)\b/.test(script))
    ? undefined
    : `${built} was built from the new code`;
}

export function seenFailures({ since: { rounds, steps } }: CheckScope, edits: TestEdits): TestFacts['seen'] {
  const seen = rounds.flatMap(({ failing = [], seq }) => {
    const later = new Set(steps.filter((step) => step.seq > seq).map(({ path }) => path));
    const isSetUpAnew = edits.settings.some((path) => later.has(path));
    return failing.map((failure) => ({ ...failure, touched: isSetUpAnew || later.has(failure.file ?? '') }));
  });
  return [...new Map(seen.map((failure) => [failure.id, failure])).values()];
}

/** This turn's runs of a job on the files as they are, and which of them can stand for a new one. */
export function earlierRuns(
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
