import { posix } from 'node:path';
import { parseJson } from '../../../../shared/json.ts';
import { folderOf, packageJsonOf } from '../folders.ts';
import { isTestFile } from '../test-files.ts';
import { wholeTestScript } from '../test-script.ts';
import { declaredTests, syntaxOf } from './declared-tests.ts';
import { type Moves, movesAmong, withResolvedImports } from './moves.ts';
import { type TestChange, testChangesIn } from './test-changes.ts';

/** A file at the base and now. `null` is no file, and `undefined` one that is binary or too large to read. */
export interface TextVersions {
  path: string;
  before: string | null | undefined;
  after: string | null | undefined;
}

/** What a set of changes did to the tests themselves, as far as the files show it. */
export interface TestEdits {
  tests: TestChange[];
  /** The files in which the test command or its settings changed. */
  settings: string[];
  /** Every changed file that belongs to the tests as a whole: their code, data and snapshots. */
  testFiles: string[];
  /** The test files that have moved. Only a run on the base shows whether their tests still run. */
  moved: Moves;
}

/** What is known about the files beyond their names and texts. */
interface Known {
  /** Those that a test script names, such as `check.js` in `node check.js`. */
  scripted?: ReadonlySet<string>;
  /** Those in which a runner found tests. */
  reported?: ReadonlySet<string>;
  /** Those that only tests read. */
  data?: ReadonlySet<string>;
  /** Without it, a test file that has moved counts as removed. */
  followsMoves?: boolean;
}

const expectedData =
  /(^|\/)(tests?|specs?|__tests__|test[-_]?(data|files|cases|utils?|helpers?|support)|(__)?(fixtures|snapshots|mocks)(__)?|golden)\/|\.(snap|golden|(approved|expected|fixtures?)\.\w+)$/;
const otherTestCode =
  /(^|\/)conftest\.py$|(_spec|_test|Tests?)\.(rb|exs|java|kt|cs|php|swift|c|cc|cpp|sh)$|(^|\/)((jest|vitest)[.-]setup|setupTests|test[-_.]?([uU]tils?|[hH]elpers?|[sS]etup))\.\w+$/;
const testCodeEnding = /\.(rb|exs|java|kt|cs|php|swift|c|cc|cpp|sh|bats)$/;
const settingsFile =
  /(^|\/)((jest|vitest|ava|karma)\.(config|conf|workspace)\.\w+|\.mocharc(\.\w+)?|\.?pytest\.(ini|toml)|\.cargo\/config(\.toml)?|(bin|script)\/test)$/;

const section = (text: string, heading: RegExp) =>
  text
    .split(/^(?=\[[\w.:[])/m)
    .filter((part) => heading.test(part))
    .join('');

/** The part of a file that decides which tests run and how. Nothing for a file that has no such part. */
function settingsIn(path: string, text: string): string | undefined {
  const name = posix.basename(path);
  if (settingsFile.test(path)) return text;
  if (/^(pyproject\.toml|setup\.cfg|tox\.ini)$/.test(name)) return section(text, /^\[(tool[.:])?pytest/);
  if (name === 'Cargo.toml')
    return text.match(/^\s*(test|doctest|autotests|harness|default-members)\s*=.*/gm)?.join() ?? '';
  if (/^vite\.config\./.test(name)) return /\btest\s*:.*/s.exec(text)?.[0] ?? '';
  if (name !== 'package.json') return undefined;
  const { jest, mocha, ava } = Object(parseJson(text));
  const script = wholeTestScript(folderOf({ 'package.json': text }));
  return [script, ...[jest, mocha, ava].map((each) => JSON.stringify(each))].join('');
}

/** New entries of a snapshot file belong to new tests. */
function keepsSnapshots(before: string, after: string): boolean {
  const entries = (text: string) => text.split(/^(?=exports\[)/m).map((entry) => entry.trim());
  const kept = new Set(entries(after));
  return entries(before).every((entry) => kept.has(entry));
}

function dataChanges({ path: file, before, after }: TextVersions): TestChange[] {
  const kept =
    before === null ||
    /\.md$/.test(file) ||
    (before && after && file.endsWith('.snap') && keepsSnapshots(before, after));
  return kept ? [] : [{ change: after === null ? 'removed' : 'changed', file, title: '', line: 1 }];
}

export function belongsToTests(path: string): boolean {
  return isTestFile(path) || otherTestCode.test(path) || expectedData.test(path);
}

/** Python's doctests, each with its expected output. */
const examplesIn = (text: string) =>
  (text.match(/>>> .*(\r?\n(?![ \t]*(>>> |"""|'''|```|\r?$)).*)*/gm) ?? []).map((each) =>
    each.replace(/\s+/g, ' ').trim(),
  );

/** The changes to the tests in a file whose name does not say that it has any. */
function changesAmongSource(
  path: string,
  before: string | null,
  after: string | null,
  isReported: boolean,
): TestChange[] {
  const text = before ?? after ?? '';
  if (path.endsWith('.rs') || text.includes('import.meta.vitest')) return testChangesIn(path, before, after, true);
  // Node's runner does not say in which file a test that passed is.
  const isRun = isReported || /(from |require\()['"]node:test['"]/.test(text);
  if (!isRun) return [];
  if (declaredTests(path, text).length > 0) return testChangesIn(path, before, after);
  const kept = new Set(examplesIn(after ?? ''));
  const isKept = examplesIn(before ?? '').every((example) => kept.has(example));
  return isKept ? [] : [{ change: 'changed', file: path, title: '', line: 1 }];
}

export function testEditsOf(files: TextVersions[], known: Known = {}): TestEdits {
  const moves = movesAmong(files);
  const moved = new Map([...moves].filter((paths) => known.followsMoves && paths.every(isTestFile)));
  const origins = new Map(files.flatMap((file) => (moved.has(file.path) ? [[moved.get(file.path), file]] : [])));
  const edits: TestEdits = { tests: [], settings: [], testFiles: [], moved };
  for (const file of files) {
    const { path, before, after } = file;
    const [old, next] = [before, after].map((text) => settingsIn(path, text ?? '')?.replace(/\s+/g, ''));
    const isData = expectedData.test(path) || known.data?.has(path);
    const isCode =
      isTestFile(path) ||
      otherTestCode.test(path) ||
      known.scripted?.has(path) ||
      (isData && (syntaxOf(path) || testCodeEnding.test(path)));
    const readable = before !== undefined && after !== undefined;
    if (old !== undefined && !isData) {
      // A package that gets its first test script takes nothing away.
      if (old !== next && (old || !path.endsWith('package.json'))) edits.settings.push(path);
    } else if (isCode && readable) {
      edits.testFiles.push(path);
      const origin = origins.get(path) ?? file;
      const earlier = origin.before ? withResolvedImports(origin.path, origin.before, moves) : before;
      if (!moved.has(path))
        edits.tests.push(...testChangesIn(path, earlier, after && withResolvedImports(path, after)));
    } else if (isCode || isData) {
      edits.testFiles.push(path);
      edits.tests.push(...dataChanges(file));
    } else if (readable)
      edits.tests.push(...changesAmongSource(path, before, after, known.reported?.has(path) ?? false));
  }
  return edits;
}

const lintSettingsFile =
  /(^|\/)(eslint\.config\.\w+|\.eslint(rc|ignore)(\.\w+)?|\.?biome\.jsonc?|\.?ruff\.toml|\.golangci\.\w+|\.?clippy\.toml|tsconfig[\w.-]*\.json|\.?mypy\.ini|pyrightconfig\.json|\.semgrep\w*(\.ya?ml)?)$/;

function lintSettingsIn(path: string, text: string): string {
  if (lintSettingsFile.test(path)) return text;
  if (/(^|\/)(pyproject|Cargo)\.toml$/.test(path))
    return section(text, /^\[(tool\.(ruff|mypy|pyright)|(workspace\.)?lints)/);
  if (posix.basename(path) !== 'package.json') return '';
  const { scripts } = packageJsonOf(folderOf({ 'package.json': text }));
  return JSON.stringify(Object.entries(scripts).filter(([name]) => /lint|type|tsc/.test(name)));
}

/** The files in which a linter's or a type check's command or settings changed. */
export function lintSettingsEdits(files: TextVersions[]): string[] {
  return files
    .filter(({ path, before, after }) => lintSettingsIn(path, before ?? '') !== lintSettingsIn(path, after ?? ''))
    .map(({ path }) => path);
}
