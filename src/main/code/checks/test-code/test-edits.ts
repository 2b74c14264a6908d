import { posix } from 'node:path';
import { parseJson } from '../../../../shared/json.ts';
import { folderOf, packageJsonOf } from '../folders.ts';
import { isTestFile } from '../test-files.ts';
import { wholeTestScript } from '../test-script.ts';
import { syntaxOf } from './declared-tests.ts';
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
}

const expectedData =
  /(^|\/)(tests?|specs?|__tests__|testdata|(__)?(fixtures|snapshots|mocks)(__)?|golden)\/|\.(snap|golden|approved\.\w+)$/;
const otherTestCode =
  /(^|\/)conftest\.py$|(_spec|_test|Tests?)\.(rb|exs|java|kt|cs|php|swift|c|cc|cpp|sh)$|(^|\/)((jest|vitest)\.setup|setupTests)\.\w+$/;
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

/** `scripted` are the files that a test script names, such as `check.js` in `node check.js`. */
export function testEditsOf(files: TextVersions[], scripted: ReadonlySet<string> = new Set()): TestEdits {
  const edits: TestEdits = { tests: [], settings: [], testFiles: [] };
  for (const file of files) {
    const { path, before, after } = file;
    const [old, next] = [before, after].map((text) => settingsIn(path, text ?? '')?.replace(/\s+/g, ''));
    const isData = expectedData.test(path);
    const isCode =
      isTestFile(path) ||
      otherTestCode.test(path) ||
      scripted.has(path) ||
      (isData && (syntaxOf(path) || testCodeEnding.test(path)));
    const readable = before !== undefined && after !== undefined;
    if (old !== undefined && !isData) {
      // A package that gets its first test script takes nothing away.
      if (old !== next && (old || !path.endsWith('package.json'))) edits.settings.push(path);
    } else if (isCode || isData) {
      edits.testFiles.push(path);
      edits.tests.push(...(isCode && readable ? testChangesIn(path, before, after) : dataChanges(file)));
    } else if (path.endsWith('.rs') && readable) edits.tests.push(...testChangesIn(path, before, after, true));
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
