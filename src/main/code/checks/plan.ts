import { posix } from 'node:path';
import type { LinterName } from '../../../shared/checks.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { shellOf } from '../../checkout/shell/shell.ts';
import { quoteWords } from '../../checkout/shell/words.ts';
import { isWithin } from '../../host/paths.ts';
import { type Assignment, assign, byTestFiles, isSource, nearestPackage } from './detect.ts';
import { type Folder, type FolderReader, folderReader, packageJsonOf, upFrom } from './folders.ts';
import { type CheckJob, type CheckProgram, type CheckTarget, type Framework, type Invocation, sources } from './job.ts';
import { biome } from './linters/biome.ts';
import { clippy } from './linters/clippy.ts';
import { eslint } from './linters/eslint.ts';
import { golangci } from './linters/golangci.ts';
import { readPrinted } from './linters/printed.ts';
import { ruff } from './linters/ruff.ts';
import { cargo, cargoRoot } from './runners/cargo.ts';
import { go } from './runners/go.ts';
import { jest, vitest } from './runners/jest.ts';
import { node } from './runners/node.ts';
import { pytest } from './runners/pytest.ts';
import { scriptRunner, testScriptIn } from './runners/script.ts';
import { testLineOf } from './test-lines.ts';
import { isWorkspaceRoot, startsPackages, wholeTestScript } from './test-script.ts';

export const frameworks = [go, pytest, cargo, vitest, jest, node];
export const linters = [golangci, eslint, biome, ruff, clippy];

export const wholeProject: CheckTarget[] = [{ path: '.', isFolder: true }];

/** A folder has at most one runner for each language. Its test script is used only if it has no known runner. */
export function frameworksIn(folder: Folder): Framework[] {
  const used = frameworks.filter((framework) => framework.usedIn(folder));
  const known = used.filter((each) => used.find(({ sources }) => sources === each.sources) === each);
  return known.length === 0 && scriptRunner.usedIn(folder) ? [scriptRunner] : known;
}

/** As `frameworksIn`, but a test script that starts none of them has the last word on the JavaScript tests. */
function suitesIn(folder: Folder): Framework[] {
  const script = wholeTestScript(folder);
  const used = frameworksIn(folder);
  if (!script || used.some(({ command }) => command?.test(script))) return used;
  const others = used.filter((each) => each.sources !== sources.script && each !== scriptRunner);
  // The packages' own runners name their tests, which such a script would not.
  return startsPackages(folder) ? others : [...others, scriptRunner];
}

function spellingsOf({ name, command }: Framework, folder: Folder): string[] {
  const script = wholeTestScript(folder);
  const plain =
    { node: 'node --test', go: 'go test ./...', cargo: isWorkspaceRoot(folder) ? '' : 'cargo test' }[name] ?? name;
  const isScript = name === 'script' ? !testScriptIn(folder) : command?.test(script);
  return isScript ? ['npm test', testLineOf(script)?.line ?? ''] : [plain];
}

export const lintersIn = (folder: Folder) => linters.filter((linter) => linter.usedIn(folder));

export interface JobSelection {
  targets: CheckTarget[];
  /** Include the packages inside a target that is itself a package. */
  nested?: boolean;
  config?: string;
}

async function select<Kind extends CheckProgram>(
  checkout: Pick<Checkout, 'host' | 'root'>,
  { targets, nested }: JobSelection,
  detect: (folder: Folder) => Kind[],
  named: Kind[],
  otherwise?: (reader: FolderReader) => (target: CheckTarget) => Promise<Assignment<Kind>[]>,
): Promise<Assignment<Kind>[]> {
  const reader = folderReader(checkout);
  if (named.length === 0) return assign(reader, targets, detect, nested, otherwise?.(reader));
  const each = named.map(async (program) => {
    const own = targets.filter(({ path, isFolder }) => isFolder || targets.length === 1 || program.sources.test(path));
    const found = await assign(reader, own, (folder) => (program.usedIn(folder) ? [program] : []), nested);
    if (found.length > 0 || !own[0]) return found;
    const folder = own.length === 1 ? await nearestPackage(reader, own[0]) : await reader.folder('.');
    return [{ program, folder, targets: own.filter(({ path }) => path !== folder.path) }];
  });
  return (await Promise.all(each)).flat();
}

function jobOf(
  kind: CheckJob['kind'],
  { program, folder }: Assignment<CheckProgram>,
  { argv, ...rest }: Invocation,
): CheckJob {
  const { name, install } = program;
  const read: CheckJob['read'] = (tally) => program.read(tally, folder);
  return { ...rest, kind, name, install, folder: folder.path, line: quoteWords(argv), read };
}

export interface TestSelection extends JobSelection {
  framework?: Framework;
  /** The targets are changed files: run the tests related to them, or with `suites` all tests of their packages. */
  changed?: 'related' | 'suites';
  /** Changed files that were deleted. What depended on them is unknown, so all tests of their packages run. */
  deleted?: ReadonlySet<string>;
}

function isCoveredByWorkspace({ program, folder }: Assignment<Framework>, all: Assignment<Framework>[]): boolean {
  const root = program === cargo && cargoRoot(folder);
  return (
    root !== folder &&
    all.some((other) => other.program === cargo && other.folder === root && other.targets.length === 0)
  );
}

export async function testJobs(checkout: Checkout, selection: TestSelection): Promise<CheckJob[]> {
  const { framework, changed, deleted, config } = selection;
  const wholeSuites = changed === 'suites' || selection.targets.every(({ path }) => path === '.');
  const [assignments, env] = await Promise.all([
    select(checkout, selection, wholeSuites ? suitesIn : frameworksIn, framework ? [framework] : [], (reader) =>
      byTestFiles(reader, frameworks),
    ),
    checkout.host.environment(),
  ]);
  const ownPython = async () => (await shellOf(checkout).python()) !== undefined;
  const { filesUnder } = folderReader(checkout);
  return Promise.all(
    assignments
      .filter((each) => !isCoveredByWorkspace(each, assignments))
      .map(async (assignment) => {
        const { program, folder } = assignment;
        const traceable = assignment.targets.every(
          ({ path, isFolder }) => !isFolder && program.sources.test(path) && !deleted?.has(path),
        );
        const targets = !changed || (changed === 'related' && traceable) ? assignment.targets : [];
        const related = changed !== undefined && targets.length > 0;
        const invocation = await program.invoke(folder, { targets, related, config, filesUnder, ownPython, env });
        const spellings = targets.length === 0 && !config ? spellingsOf(program, folder) : undefined;
        return { ...jobOf('test', assignment, invocation), noTestsCode: program.noTestsCode, spellings };
      }),
  );
}

/** Code that a sandboxed program has cached must never run outside the sandbox, so the two have separate caches. */
export async function cacheFolder(checkout: Checkout, settings: Settings): Promise<string> {
  const shell = shellOf(checkout);
  if (await shell.confines(settings)) return (await shell.sandbox.folders()).cache;
  return posix.join(checkout.host.machine.tenonHome, 'cache');
}

export function isInTargets(targets: CheckTarget[]): (file: string) => boolean {
  const files = new Set(targets.map(({ path }) => path));
  const folders = targets.filter(({ isFolder }) => isFolder);
  return (file) => files.has(file) || folders.some(({ path }) => isWithin(file, path));
}

export interface LintSelection extends JobSelection {
  linters?: readonly LinterName[];
  strict: boolean;
  /** Leaves out a linter that suits the language but that the project has not set up. */
  onlySetUp?: boolean;
}

export async function lintJobs(checkout: Checkout, selection: LintSelection, settings: Settings): Promise<CheckJob[]> {
  const { config, strict } = selection;
  const named = linters.filter(({ name }) => selection.linters?.includes(name));
  const detect = (folder: Folder) =>
    lintersIn(folder).filter(({ setUpIn }) => !selection.onlySetUp || (setUpIn?.(folder) ?? true));
  const [assignments, cache] = await Promise.all([
    select(checkout, selection, detect, named),
    cacheFolder(checkout, settings),
  ]);
  const jobs = assignments.flatMap((assignment) => {
    const { program, folder } = assignment;
    const targets = assignment.targets.filter(({ path, isFolder }) => isFolder || program.sources.test(path));
    if (targets.length === 0 && assignment.targets.length > 0) return [];
    return Promise.resolve(program.invoke(folder, { checkout, targets, config, cache })).then((invocation) => ({
      ...jobOf('lint', assignment, invocation),
      strict,
      ...(targets.length > 0 && { wanted: isInTargets(targets) }),
    }));
  });
  return Promise.all(jobs);
}

/** The caller's own command line. The program that it names reads the output, or else the package's test runner. */
export async function commandJob(
  checkout: Pick<Checkout, 'host' | 'root'>,
  kind: CheckJob['kind'],
  line: string,
  target: CheckTarget,
  named?: CheckProgram,
): Promise<CheckJob> {
  const folder = await nearestPackage(folderReader(checkout), target);
  const programs: CheckProgram[] = kind === 'test' ? frameworks : linters;
  const recognised = named ?? programs.find(({ command }) => command?.test(line));
  const reader =
    recognised ??
    (kind === 'test'
      ? ((/^npm /.test(line) ? suitesIn(folder).at(-1) : undefined) ?? frameworksIn(folder)[0])
      : undefined);
  const noTestsCode = frameworks.find((each) => each === reader)?.noTestsCode;
  const read: CheckJob['read'] = (tally) => {
    const own = reader?.read(tally, folder) ?? {};
    if (kind === 'test') return own;
    const printed = readPrinted(tally);
    return { ...own, line: (text, stream) => own.line?.(text, stream) || void printed(text) };
  };
  return { kind, name: recognised?.name ?? 'command', folder: folder.path, line, given: true, noTestsCode, read };
}

/** The `lint` script of the nearest package that has one, unless it runs a linter that is among the `planned` jobs. */
export async function lintScriptJob(
  checkout: Pick<Checkout, 'host' | 'root'>,
  target: CheckTarget,
  planned: CheckJob[],
): Promise<CheckJob | undefined> {
  if (!target.isFolder && isSource(target.path) && !sources.script.test(target.path)) return undefined;
  const nearest = await nearestPackage(folderReader(checkout), target);
  const folder = upFrom(nearest).find((each) => packageJsonOf(each).lintScript);
  if (!folder) return undefined;
  const { lintScript } = packageJsonOf(folder);
  if (linters.some(({ name, command }) => command?.test(lintScript) && planned.some((job) => job.name === name))) {
    return undefined;
  }
  return {
    ...{ kind: 'lint', name: 'npm run lint', folder: folder.path, line: 'npm run --silent lint', script: true },
    stopsAtFailure: lintScript.includes('&&'),
    install: "Install the project's dependencies",
    ...(target.path !== folder.path && { wanted: isInTargets([target]) }),
    read(tally) {
      const printed = readPrinted(tally);
      return { line: (text) => void printed(text) };
    },
  };
}
