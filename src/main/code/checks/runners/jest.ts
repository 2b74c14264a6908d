import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { type Folder, has, nodeProgram, packageJsonOf, pathArgument } from '../folders.ts';
import { type Framework, type Invocation, sources, type TestOptions } from '../job.ts';
import type { OutputReader } from '../output/reader.ts';
import { appendLine, type SourcePlace, type Tally, type TestCase } from '../output/tally.ts';
import { scriptWithArguments, stopsAtFailure, wholeTestScript } from '../test-script.ts';
import { loadErrorOf, placeInFrame, readStack } from './js-stack.ts';

/** A failure as jest or vitest prints it for people. One without a `test` is a file that did not load. */
export interface PrintedFailure {
  file: string;
  test?: string;
  message: string;
  place?: SourcePlace;
}

const keptFailures = 5000;
const fileHeading = /^ ?FAIL +(?:\|[^|]*\| +)?(.+?\.\w+)(?::\d+:\d+)?(?: > (.*)|( \[ .* \])| \([\d.]+ m?s\))?$/;
const testHeading = /^ {2}● (?!Console$)(.*)/;
const countsLine = /^(?:Tests:| +Tests) +(.*)/;
const afterMessage = /^\s*(>? ?\d+ *\||at |❯ |⎯|File: )/;
const counted = { passed: 'passed', failed: 'failed', skipped: 'skipped', todo: 'skipped' } as const;

/** Collects what the default reporters print. There is no JSON report when Tenon did not write the command line. */
class PrintedReport {
  readonly failures: PrintedFailure[] = [];
  private counts?: string;
  private file = '';
  private current?: PrintedFailure & { complete?: boolean };
  /** jest prints every failure again at the end of a long run. */
  private repeating = false;

  constructor(private readonly tally: Tally) {}

  line(text: string): void {
    if (text.length > 2000) return;
    const [, file, vitestTest, unloaded] = fileHeading.exec(text) ?? [];
    const jestTest = testHeading.exec(text)?.[1];
    this.counts = countsLine.exec(text)?.[1] ?? this.counts;
    this.repeating ||= text === 'Summary of all failing tests';
    if (file) [this.file, this.current] = [file, undefined];
    if (vitestTest || unloaded) this.begin(vitestTest);
    else if (jestTest) this.begin(jestTest === 'Test suite failed to run' ? undefined : jestTest.replaceAll('›', '>'));
    else if (this.current) {
      this.current.complete ||= afterMessage.test(text);
      if (/^\s*(at|❯) /.test(text)) this.current.place ??= placeInFrame(text.replace(/❯ (\S+ )?/, 'at '), this.tally);
      if (!this.current.complete && text) this.current.message = appendLine(this.current.message, text.trim());
    }
  }

  /** Adds the counts of the closing line. */
  count(): void {
    for (const [, amount, word] of this.counts?.matchAll(/(\d+) (passed|failed|skipped|todo)/g) ?? []) {
      this.tally.count(counted[word as keyof typeof counted], Number(amount));
    }
  }

  private begin(test: string | undefined): void {
    this.current = { file: this.file, test, message: '' };
    if (!this.repeating && this.failures.length < keptFailures) this.failures.push(this.current);
  }
}

const assertion = z.object({
  ancestorTitles: z.array(z.string()).default([]),
  title: z.string(),
  status: z.string(),
  failureMessages: z.array(z.string()).nullish(),
  location: z.object({ line: z.number() }).nullish(),
});

const babelPlace = /Error: (.+?\.\w+): .*\((\d+):\d+\)$/m;
const namedPlace = /(?<![^\s:[])([^\s:[]+\.\w+):(\d+):\d+/;
const emptyFile = /must contain at least one test|No test suite found/;

/** Why a file did not load, without jest's heading, advice and excerpt of the code. */
function addLoadFailure({ file, message: text, place: printedPlace }: PrintedFailure, tally: Tally) {
  const { message, place } = readStack(text.replace(/^[\s\S]*?\n\s*Details:\n/, ''), tally);
  const lines = message.split('\n').filter((line) => line.trim() && !/^\s*(●|>?\s*\d*\s*[|│])/.test(line));
  const start = message.slice(0, 2000);
  const named = babelPlace.exec(start) ?? namedPlace.exec(start);
  const excerptLine = /^\s*> (\d+) \|/m.exec(start)?.[1];
  const at = (named && tally.place(named[1], named[2])) ?? place ?? printedPlace ?? tally.place(file, excerptLine);
  tally.addLoadError(loadErrorOf(text), at, lines.map((line) => line.trim()).join('\n'));
}

/** Reads the JSON report that jest and vitest share, where a file's name comes after its tests; or else their text. */
function readReport(tally: Tally): OutputReader {
  const printed = new PrintedReport(tally);
  const unloaded: PrintedFailure[] = [];
  let reported = false;
  let unplaced: { name: string; line?: number; message: string }[] = [];
  let cases: { name: string; line?: number; outcome: TestCase['outcome'] }[] = [];
  let explained = false;
  let fileMessage = '';

  function readAssertion(value: unknown) {
    const test = assertion.safeParse(value).data;
    const outcome = test?.status === 'passed' || test?.status === 'failed' ? test.status : 'skipped';
    tally.count(outcome);
    if (!test) return;
    const name = [...test.ancestorTitles, test.title].filter(Boolean).join(' > ');
    cases.push({ name, line: test.location?.line, outcome });
    if (outcome !== 'failed') return;
    const { message, place } = readStack(stripVTControlCharacters(test.failureMessages?.[0] ?? ''), tally);
    explained = true;
    if (place) tally.add(place, name, message);
    else unplaced.push({ name, line: test.location?.line, message: message.slice(0, 1000) });
  }

  function finishFile(file: string) {
    for (const { name, line, message } of unplaced) tally.add(tally.place(file, line), name, message);
    if (!explained && fileMessage) unloaded.push({ file, message: stripVTControlCharacters(fileMessage) });
    const path = tally.file(file);
    for (const { name, line, outcome } of cases) tally.addCase(name, path ?? file, outcome, { file: path, line });
    [cases, unplaced, explained, fileMessage] = [[], [], false, ''];
  }

  /** vitest's report has no stack for a file that did not load, but its text has. */
  function withPrintedPlace(failure: PrintedFailure): PrintedFailure {
    const same = printed.failures.find(({ file, test }) => !test && failure.file.endsWith(file));
    return { ...failure, place: same?.place };
  }

  return {
    line(text) {
      if (/^No test(s| files) found/.test(text)) tally.count('passed', 0);
      tally.cutShort ||= /^\s*(Errors +\d+ errors?|Test Suites: .*\d+ of \d+ total)$/.test(text);
      printed.line(text);
      return false;
    },
    json: {
      opens: /\{"num(Failed|Total)TestSuites":/,
      paths: ['$.numTotalTests', ...['assertionResults.*', 'message', 'name'].map((key) => `$.testResults.*.${key}`)],
      part(value, key) {
        reported = true;
        if (key === 'assertionResults') readAssertion(value);
        else if (key === 'message') fileMessage = String(value).slice(0, 20_000);
        else if (key === 'name') finishFile(String(value));
        else tally.count('passed', 0);
      },
    },
    end() {
      if (!reported) printed.count();
      for (const failure of reported ? unloaded.map(withPrintedPlace) : printed.failures) {
        const { file, test, message, place } = failure;
        if (test) tally.add(place ?? tally.place(file), test, message);
        else if (!emptyFile.test(message)) addLoadFailure(failure, tally);
      }
    },
  };
}

const commands = { jest: /\bjest\b(?![.-])|\breact-scripts test\b/, vitest: /\bvitest\b(?![.-])/ };
type Runner = keyof typeof commands;

/** The test script decides; without one that names a runner, its settings or the dependency do. */
function uses(folder: Folder, name: Runner): boolean {
  const { dependsOn, configures } = packageJsonOf(folder);
  const script = wholeTestScript(folder);
  if (/\b(jest|vitest|react-scripts)\b|--test\b/.test(script)) return commands[name].test(script);
  return has(folder, new RegExp(`^${name}\\.config\\.\\w+$`)) || configures(name) || dependsOn(name);
}

/** A test script that does more than start the runner is run whole. For some of the tests, only if the runner ends it. */
function usesScript(folder: Folder, name: Runner, { targets }: TestOptions): boolean {
  const script = wholeTestScript(folder);
  const part = targets.length > 0 ? (script.split(/&&|;/).at(-1) ?? '') : script;
  return commands[name].test(part) && !/^\w+( run)?$/.test(script);
}

function throughScript(folder: Folder, name: Runner, args: string[]): Invocation {
  return {
    argv: scriptWithArguments(folder, commands[name], args),
    stopsAtFailure: stopsAtFailure(folder, commands[name]),
  };
}

export const jest: Framework = {
  name: 'jest',
  install: "Install the project's dependencies, or: npm install -D jest",
  sources: sources.script,
  command: commands.jest,
  noTestsCode: 1,
  usedIn: (folder) => uses(folder, 'jest'),
  invoke(folder, options) {
    const { targets, related, config } = options;
    const paths = targets.map(({ path }) => pathArgument(folder, path));
    const args = [
      ...['--json', '--testLocationInResults', '--watchAll=false'],
      ...(config ? [`--config=${pathArgument(folder, config)}`] : []),
      ...(related ? ['--findRelatedTests', ...paths] : paths.map((path) => path.replace(/[^\w/ .-]/g, '\\$&'))),
    ];
    if (usesScript(folder, 'jest', options)) return throughScript(folder, 'jest', args);
    return { argv: [nodeProgram(folder, 'jest'), ...args] };
  },
  read: readReport,
};

export const vitest: Framework = {
  name: 'vitest',
  install: "Install the project's dependencies, or: npm install -D vitest",
  sources: sources.script,
  command: commands.vitest,
  noTestsCode: 1,
  usedIn: (folder) => uses(folder, 'vitest'),
  invoke(folder, options) {
    const { targets, related, config } = options;
    const script = usesScript(folder, 'vitest', options);
    const args = [
      // Errors outside any test are only in the default report.
      ...['--run', '--reporter=json', '--reporter=dot', '--includeTaskLocation'],
      ...(config ? [`--config=${pathArgument(folder, config)}`] : []),
      ...(script && related ? [] : targets.map(({ path }) => pathArgument(folder, path))),
    ];
    if (script) return throughScript(folder, 'vitest', args);
    return { argv: [nodeProgram(folder, 'vitest'), ...(related ? ['related'] : []), ...args] };
  },
  read: readReport,
};
