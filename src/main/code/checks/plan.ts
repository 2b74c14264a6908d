import { posix } from 'node:path';
import type { LinterName } from '../../../shared/checks.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { shellOf } from '../../checkout/shell/shell.ts';
import { quoteWords } from '../../checkout/shell/words.ts';
import { isWithin } from '../../host/paths.ts';
import { type Assignment, assign, nearestProject } from './detect.ts';
import { type Folder, surveyOf } from './folders.ts';
import type { Invocation, Job, Program, Target } from './job.ts';
import { biome } from './linters/biome.ts';
import { clippy } from './linters/clippy.ts';
import { eslint } from './linters/eslint.ts';
import { golangci } from './linters/golangci.ts';
import { ruff } from './linters/ruff.ts';
import { cargo } from './tests/cargo.ts';
import type { Framework } from './tests/framework.ts';
import { go } from './tests/go.ts';
import { jest, vitest } from './tests/jest.ts';
import { node } from './tests/node.ts';
import { pytest } from './tests/pytest.ts';
import { script } from './tests/scripts.ts';

export const frameworks = [go, pytest, cargo, vitest, jest, node];
export const linters = [golangci, eslint, biome, ruff, clippy];

export const wholeProject: Target[] = [{ path: '.', isFolder: true }];

/** A folder has at most one runner for a language, and its own script only if it has no runner that is known. */
export function frameworksIn(folder: Folder): Framework[] {
  const used = frameworks.filter((framework) => framework.usedIn(folder));
  const known = used.filter((each) => used.find(({ sources }) => sources === each.sources) === each);
  return known.length === 0 && script.usedIn(folder) ? [script] : known;
}

export const lintersIn = (folder: Folder) => linters.filter((linter) => linter.usedIn(folder));

export interface Selection {
  targets: Target[];
  /** Also the projects inside a target that is a project itself. */
  nested?: boolean;
  config?: string;
}

async function select<Kind extends Program>(
  checkout: Checkout,
  { targets, nested }: Selection,
  detect: (folder: Folder) => Kind[],
  named: Kind[],
): Promise<Assignment<Kind>[]> {
  const survey = surveyOf(checkout);
  if (named.length === 0) return assign(survey, targets, detect, nested);
  const each = named.map(async (program) => {
    const own = targets.filter(({ path, isFolder }) => isFolder || targets.length === 1 || program.sources.test(path));
    const found = await assign(survey, own, (folder) => (program.usedIn(folder) ? [program] : []), nested);
    if (found.length > 0 || !own[0]) return found;
    const folder = own.length === 1 ? await nearestProject(survey, own[0]) : await survey.folder('.');
    return [{ program, folder, targets: own.filter(({ path }) => path !== folder.path) }];
  });
  return (await Promise.all(each)).flat();
}

function jobOf(kind: Job['kind'], { program, folder }: Assignment<Program>, { argv, ...rest }: Invocation): Job {
  const { name, install } = program;
  const read: Job['read'] = (tally) => program.read(tally, folder);
  return { ...rest, kind, name, install, folder: folder.path, line: quoteWords(argv), read };
}

export interface TestSelection extends Selection {
  framework?: Framework;
  /** The targets are changed files: run the tests that bear on them, or with `suites` all of their projects'. */
  changed?: 'related' | 'suites';
  /** Changed files that are gone. What depended on them cannot be told, so their suites run whole. */
  deleted?: ReadonlySet<string>;
}

export async function testJobs(checkout: Checkout, selection: TestSelection): Promise<Job[]> {
  const { framework, changed, deleted, config } = selection;
  const [assignments, env] = await Promise.all([
    select(checkout, selection, frameworksIn, framework ? [framework] : []),
    checkout.host.environment(),
  ]);
  const ownPython = async () => (await shellOf(checkout).python()) !== undefined;
  const { filesUnder } = surveyOf(checkout);
  return Promise.all(
    assignments.map(async (assignment) => {
      const { program, folder } = assignment;
      const traceable = assignment.targets.every(({ path }) => program.sources.test(path) && !deleted?.has(path));
      const targets = !changed || (changed === 'related' && traceable) ? assignment.targets : [];
      const related = changed !== undefined && targets.length > 0;
      const invocation = await program.invoke(folder, { targets, related, config, filesUnder, ownPython, env });
      return { ...jobOf('test', assignment, invocation), noTestsCode: program.noTestsCode };
    }),
  );
}

/** What a confined program has stored is never run unconfined, so each kind of run has its own cache. */
export async function cacheFolder(checkout: Checkout, settings: Settings): Promise<string> {
  const shell = shellOf(checkout);
  if (await shell.confines(settings)) return (await shell.sandbox.folders()).cache;
  return posix.join(checkout.host.machine.tenonHome, 'cache');
}

export function within(targets: Target[]): (file: string) => boolean {
  const files = new Set(targets.map(({ path }) => path));
  const folders = targets.filter(({ isFolder }) => isFolder);
  return (file) => files.has(file) || folders.some(({ path }) => isWithin(file, path));
}

export interface LintSelection extends Selection {
  linters?: readonly LinterName[];
  strict: boolean;
}

export async function lintJobs(checkout: Checkout, selection: LintSelection, settings: Settings): Promise<Job[]> {
  const { config, strict } = selection;
  const named = linters.filter(({ name }) => selection.linters?.includes(name));
  const [assignments, cache] = await Promise.all([
    select(checkout, selection, lintersIn, named),
    cacheFolder(checkout, settings),
  ]);
  const jobs = assignments.flatMap((assignment) => {
    const { program, folder } = assignment;
    const targets = assignment.targets.filter(({ path, isFolder }) => isFolder || program.sources.test(path));
    if (targets.length === 0 && assignment.targets.length > 0) return [];
    return Promise.resolve(program.invoke(folder, { checkout, targets, config, cache })).then((invocation) => ({
      ...jobOf('lint', assignment, invocation),
      strict,
      ...(targets.length > 0 && { wanted: within(targets) }),
    }));
  });
  return Promise.all(jobs);
}
