import type { Checkout } from '../checkout/checkout.ts';
import { filesOf } from '../checkout/files/files.ts';
import { dependentsOf } from '../code/checks/dependents.ts';
import { isSource } from '../code/checks/detect.ts';
import type { CheckJob, CheckTarget } from '../code/checks/job.ts';
import { lintJobs, lintScriptJob } from '../code/checks/plan.ts';
import { semgrepJob } from '../code/checks/semgrep.ts';
import { lintSettingsEdits } from '../code/checks/test-code/test-edits.ts';
import { typeCheckJobs } from '../code/checks/type-check.ts';
import { differs, doubtAboutBase, overlayOf, textsOf } from './changes.ts';
import { Programs, runEach } from './programs.ts';
import { type CheckScope, skipped } from './scope.ts';
import { type Facts, isFailure, type LintFacts } from './verdict/facts.ts';

/** The changed files that exist in this version of the files. */
function targetsIn(checkout: Checkout, { changes, everything }: CheckScope): CheckTarget[] {
  if (everything) return [everything];
  return changes
    .filter((file) => (checkout.original ? file.before : file.after))
    .map(({ path }) => ({ path, isFolder: false }));
}

async function sastPlan(checkout: Checkout, scope: CheckScope): Promise<CheckJob[]> {
  const { settings } = scope.run;
  const { config, submode } = settings.gate.sast;
  const targets = targetsIn(checkout, scope);
  return targets.length > 0
    ? [await semgrepJob(checkout, { targets, config, deep: submode === 'deep' }, settings)]
    : [];
}

/** The linters that the project has set up and, unless the settings name some, its lint script and its type check. */
async function lintPlan(checkout: Checkout, scope: CheckScope): Promise<CheckJob[]> {
  const { run, changes, everything, state } = scope;
  const { config: named, linters, submode } = run.settings.gate.lint;
  const config = named && (await filesOf(checkout).resolve(named)).path;
  const [nested, strict] = [everything !== undefined, submode === 'strict'];
  const selection = { targets: targetsIn(checkout, scope), nested, config, linters, strict, onlySetUp: !config };
  const jobs = await lintJobs(checkout, selection, run.settings);
  if (linters.length > 0) return jobs;

  const code = changes.map(({ path }) => path).filter((path) => isSource(path) || /\.(jsonc?|toml)$/.test(path));
  const oneInEachFolder = new Map(code.map((path) => [path.replace(/[^/]*(?=\.)/g, ''), { path, isFolder: false }]));
  const touched = everything ? [everything] : code.map((path) => ({ path, isFolder: false }));
  const dependents = everything || code.length === 0 ? [] : await dependentsOf(checkout, code, state, run.signal);
  const [types, ...scripts] = await Promise.all([
    typeCheckJobs(checkout, [...touched, ...dependents.map(({ path }) => ({ path, isFolder: true }))], nested),
    ...(everything ? touched : [...oneInEachFolder.values()]).map((target) => lintScriptJob(checkout, target, jobs)),
  ]);
  const byFolder = new Map(
    scripts.flatMap((job) => (job ? [[job.folder, { ...job, strict, wanted: undefined }]] : [])),
  );
  return [...jobs, ...byFolder.values(), ...types];
}

function newLinesOf({ all }: CheckScope, files: Set<string>): Set<string> {
  const lines = all
    .filter(({ path }) => files.has(path))
    .map(textsOf)
    .flatMap(({ path, before, after }) => {
      const old = new Set(before?.split('\n'));
      return (after?.split('\n') ?? []).flatMap((line, index) => (old.has(line) ? [] : `${path}:${index + 1}`));
    });
  return new Set(lines);
}

export async function observeFindings(checker: 'lint' | 'sast', scope: CheckScope): Promise<Facts> {
  const { run, since, all } = scope;
  const plan = (checkout: Checkout) => (checker === 'lint' ? lintPlan : sastPlan)(checkout, scope);
  const jobs = await plan(run.checkout);
  const changes = all.filter(differs);
  const failed = since.rounds.find(({ results }) =>
    results.some((each) => each.checker === checker && each.state === 'failed'),
  );
  const later = new Set(since.steps.filter(({ seq }) => failed && seq > failed.seq).map(({ path }) => path));
  const settings = lintSettingsEdits(changes.filter(({ path }) => later.has(path)).map(textsOf));
  if (jobs.length + settings.length === 0) {
    return {
      kind: 'outcome',
      outcome: skipped(checker === 'lint' ? 'No linter is set up for these files' : 'Nothing to scan'),
    };
  }

  const programs = new Programs(checker, scope);
  const ran = await runEach(jobs, (job) => programs.run(job));
  const newLines = newLinesOf(scope, new Set(ran.now.flatMap(({ failures }) => failures.map(({ file }) => file))));
  const facts: LintFacts = { kind: 'findings', ...ran, newLines, settings };
  const failing = jobs.filter(({ name, folder }) =>
    ran.now.some((each) => each.name.startsWith(name) && each.folder === folder && isFailure(each)),
  );
  if (changes.length === 0) return { ...facts, base: ran.now };
  if (failing.length === 0 || run.settings.gate.baseline === 0) return facts;
  const overlay = overlayOf(changes);
  const sameAsFailing = async (copy: Checkout) =>
    (await plan(copy)).filter(({ name, folder }) => failing.some((job) => job.name === name && job.folder === folder));
  const base = (await programs.known(overlay, failing)) ?? (await programs.runInCopy(overlay, sameAsFailing));
  return {
    ...facts,
    ...('problem' in base ? { baseProblem: base.problem } : { base, baseDoubt: doubtAboutBase(changes) }),
  };
}
