import { posix } from 'node:path';
import { z } from 'zod';
import { type Folder, pathArgument } from '../folders.ts';
import { type CheckTarget, type Framework, sources } from '../job.ts';
import { jsonLine, type OutputReader } from '../output/reader.ts';
import { appendLine, type SourcePlace, type Tally } from '../output/tally.ts';

const testEvent = z.object({
  Action: z.string(),
  Package: z.string().default(''),
  Test: z.string().default(''),
  Output: z.string().default(''),
  FailedBuild: z.string().optional(),
});

const compilerLine = /^(?:vet: )?(\S.*?\.go):(\d+):(\d+): (.*)/;
const loggedLine = /^\s+(\S+\.go):(\d+):(?: (.*))?$/;
const stackFrame = /^\t(\/.+\.go):(\d+)(?: \+0x\w+)?$/;
const framingLine = /^\s*(=== |--- (PASS|FAIL|SKIP)|(PASS|FAIL|ok)(\s|$))/;
const importProblem = /no required module|is not in std|cannot find (module|package)|import cycle|missing go\.sum/;

/** What one test has printed. `t.Log` and `t.Error` look alike, so the last line that was logged counts. */
class TestLog {
  logged?: { name: string; line: string };
  frame?: SourcePlace;
  message = '';
  panicked = false;
  subtestFailed = false;

  add(line: string, tally: Tally) {
    if (this.panicked) {
      const frame = stackFrame.exec(line);
      if (frame) this.frame ??= tally.place(frame[1], frame[2]);
      return;
    }
    const [, name, number = '', text = ''] = loggedLine.exec(line) ?? [];
    this.panicked = /^(panic|fatal error): /.test(line);
    if (name) this.logged = { name, line: number };
    if ((name || this.panicked) && this.message.length > 250) this.message = '…';
    if (!framingLine.test(line)) this.message = appendLine(this.message, name ? text : line.trim());
  }
}

function readGo(tally: Tally, folder: Folder): OutputReader {
  const module = /^module\s+"?([^\s"]+)/m.exec(folder.manifest('go.mod'))?.[1] ?? '';
  const packages = new Map<string, { tests: Map<string, TestLog>; explained: boolean }>();
  /** Without `-json`, the package's name comes after its failures. */
  let plain: [string, TestLog][] = [];

  function report(importPath: string, test: string, log: TestLog) {
    const directory = posix.relative(`/${module}`, `/${importPath}`);
    const logged = log.logged && tally.place(posix.join(directory, log.logged.name), log.logged.line);
    if (test) tally.count('failed');
    tally.addCase(test || importPath, importPath, 'failed', logged ?? log.frame);
    tally.cutShort ||= log.panicked || !test;
    tally.add(log.frame ?? logged, test || importPath, log.message || 'Failed without a message');
  }

  function readBuild(line: string) {
    const [, file, number, column, message] = compilerLine.exec(line) ?? [];
    if (!message) return;
    const loadError = importProblem.test(message) ? 'import_error' : 'compile_error';
    tally.addLoadError(loadError, tally.place(file, number, column), message);
  }

  function readEvent({ Action, Package, Test, Output, FailedBuild }: z.output<typeof testEvent>) {
    const text = Output.trimEnd();
    if (!/^\s*(===|--- PASS)/.test(text)) tally.echo(text);
    if (Action === 'build-output') return readBuild(text);
    const state = packages.get(Package) ?? { tests: new Map<string, TestLog>(), explained: false };
    const log = state.tests.get(Test) ?? new TestLog();
    packages.set(Package, state);
    state.tests.set(Test, log);
    tally.count('passed', 0);
    if (Action === 'output') log.add(text, tally);
    if (Action !== 'pass' && Action !== 'skip' && Action !== 'fail') return;
    state.tests.delete(Test);
    if (!Test) {
      packages.delete(Package);
      if (Action !== 'fail' || FailedBuild) return;
      tally.cutShort ||= state.tests.size > 0;
      for (const [name, unfinished] of state.tests) report(Package, name, unfinished);
      if (!state.explained && state.tests.size === 0 && log.message) report(Package, '', log);
    } else if (Action === 'fail') {
      state.explained = true;
      const parent = state.tests.get(posix.dirname(Test));
      if (parent) parent.subtestFailed = true;
      if (log.message || !log.subtestFailed) report(Package, Test, log);
    } else {
      const outcome = Action === 'pass' ? 'passed' : 'skipped';
      tally.count(outcome);
      tally.addCase(Test, Package, outcome);
    }
  }

  function readPlain(line: string) {
    const test = /^\s*--- FAIL: (\S+)/.exec(line)?.[1];
    const importPath = /^FAIL\t(\S+)/.exec(line)?.[1];
    if (importPath) {
      for (const [name, log] of plain) if (log.message) report(importPath, name, log);
      plain = [];
    } else if (test && plain.length < 5000) plain.push([test, new TestLog()]);
    else if (!test) plain.at(-1)?.[1].add(line, tally);
  }

  return {
    line(text, stream) {
      const event = text.startsWith('{') ? testEvent.safeParse(jsonLine(text)).data : undefined;
      if (event) readEvent(event);
      else if (stream === 'stderr') readBuild(text);
      else readPlain(text);
      return event !== undefined;
    },
  };
}

/** Go's patterns for the packages that hold the targets. */
export function goPackages(folder: Folder, targets: CheckTarget[]): string[] {
  const patterns = targets.map(({ path, isFolder }) =>
    posix.join(pathArgument(folder, isFolder ? path : posix.dirname(path)), isFolder ? '...' : ''),
  );
  return patterns.length > 0 ? [...new Set(patterns)].map((each) => (each === '.' ? each : `./${each}`)) : ['./...'];
}

export const go: Framework = {
  name: 'go',
  install: 'Install Go from go.dev',
  sources: sources.go,
  command: /\bgo test\b/,
  usedIn: (folder) => folder.names.includes('go.mod'),
  invoke: (folder, { targets }) => ({ argv: ['go', 'test', '-json', ...goPackages(folder, targets)] }),
  read: readGo,
};
