import { posix } from 'node:path';
import { type Folder, has, pathArgument } from '../folders.ts';
import { type Framework, sources, type TestOptions } from '../job.ts';
import type { OutputReader } from '../output/reader.ts';
import { appendLine, type SourcePlace, type Tally } from '../output/tally.ts';
import { testsNamedAfter } from '../test-files.ts';

const partHeading = /^=+ (.+) =+$/;
const failureHeading = /^_+ (.*[^_ ].*?) _+$/;
const frameLine = /^(\S.*?\.py):(\d+)(?::|$)/;
const syntaxErrorPlace = /^E\s+File "(.+)", line (\d+)$/;
const outcomeLine = /^(PASSED|XPASS|XFAIL|FAILED|ERROR|SUBFAILED.*?) (\S.*?\.\w+)::([^\s[]+(?:\[.*?\](?= - |$))?)/;
const countsLine = /^(?:=+ )?((?:\d+ [a-z ]+(?:, )?)+|no tests ran) in [\d.]+s\b/;

interface Failure {
  name: string;
  /** The test file could not be collected. */
  unloaded: boolean;
  place?: SourcePlace;
  message: string;
  /** What pytest said, where it shows no exception. */
  remark: string;
}

function readPytest(tally: Tally): OutputReader {
  let part = '';
  let failure: Failure | undefined;
  let captured = false;

  function finish() {
    if (!failure) return;
    const { name, unloaded, place, message, remark } = failure;
    failure = undefined;
    if (!unloaded) return tally.add(place, name, message || remark);
    const syntax = /^(Syntax|Indentation|Tab)Error: .*/m.exec(message);
    tally.addLoadError(syntax ? 'compile_error' : 'import_error', place, syntax?.[0] ?? (message || remark));
  }

  function begin(name: string, unloaded: boolean) {
    finish();
    captured = false;
    const place = unloaded ? tally.place(name.replace('ERROR collecting ', '')) : undefined;
    failure = { name: name.replace(/^ERROR at (\w+) of (.*)/, '$2 ($1)'), unloaded, place, message: '', remark: '' };
  }

  /** A failed test is reported at the first frame, where it stopped, and a load error at the last, its cause. */
  function readFailure(current: Failure, text: string) {
    const frame = frameLine.exec(text) ?? syntaxErrorPlace.exec(text);
    const place = frame ? tally.place(frame[1], frame[2]) : undefined;
    if (place && (current.unloaded || !current.place)) current.place = place;
    if (/^(During handling of|The above exception)/.test(text)) current.message = '';
    else if (text.startsWith('E ')) current.message = appendLine(current.message, text.replace(/^E {1,7}/, ''));
    else current.remark ||= text;
  }

  /** The summary names no skipped test, so one that is newly skipped is seen as missing. */
  function readOutcome(text: string) {
    const [, word, path, name] = outcomeLine.exec(text.slice(0, 2000)) ?? [];
    if (!word || !name) return;
    const outcome = word === 'XFAIL' ? 'skipped' : word.includes('PASS') ? 'passed' : 'failed';
    const file = tally.file(path ?? '');
    tally.addCase(name.replaceAll('::', '.'), file ?? '', outcome, { file });
  }

  function readCounts(counts: string) {
    tally.count('passed', 0);
    for (const [, amount, word = ''] of counts.matchAll(/(\d+) ([a-z]+)/g)) {
      if (/^x?passed$/.test(word)) tally.count('passed', Number(amount));
      else if (/^(failed|errors?)$/.test(word)) tally.count('failed', Number(amount));
      else if (/^(skipped|xfailed)$/.test(word)) tally.count('skipped', Number(amount));
    }
  }

  return {
    line(text) {
      const counts = text.length < 300 ? countsLine.exec(text)?.[1] : undefined;
      const newPart = partHeading.exec(text)?.[1];
      const heading = /^(FAILURES|ERRORS)$/.test(part) && text.length < 1000 && failureHeading.exec(text)?.[1];
      tally.cutShort ||= /^!+ .*(stopping after|Interrupt|Exit)/.test(text);
      if (!counts && !newPart && part === 'short test summary info') {
        readOutcome(text);
        return true;
      }
      if (counts || newPart) {
        finish();
        part = newPart ?? '';
        if (counts) readCounts(counts);
      } else if (heading) begin(heading, heading.startsWith('ERROR collecting '));
      else if (text.startsWith('ImportError while loading conftest')) begin('conftest.py', true);
      else if (/^-+ Captured /.test(text)) captured = true;
      else if (failure && !captured) readFailure(failure, text);
      return part === 'short test summary info';
    },
    end: finish,
  };
}

export function isPythonProject(folder: Folder): boolean {
  return has(folder, /^(pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|Pipfile|tox\.ini)$/);
}

function usedIn(folder: Folder): boolean {
  const declared = (['pyproject.toml', 'setup.cfg', 'tox.ini'] as const).some((name) =>
    folder.manifest(name).includes('pytest'),
  );
  const hasTests = has(folder, /(^|\/)(test_[^/]*|[^/]*_test|conftest)\.py$/);
  if (declared || has(folder, /^\.?pytest\.(ini|toml)$/)) return true;
  return isPythonProject(folder) ? hasTests || has(folder, /^tests?$/) : hasTests && !folder.parent;
}

const testFile = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;

/** With no settings to say otherwise, the tests in `app/tests` import the modules in `app`. */
async function foldersAboveTests(folder: Folder, { filesUnder }: TestOptions): Promise<string[]> {
  const tests = (await filesUnder(folder.path)).filter((path) => testFile.test(path));
  return [...new Set(tests.flatMap((path) => /^(.+?)\/tests?\//.exec(posix.relative(folder.path, path))?.[1] ?? []))];
}

export const pytest: Framework = {
  name: 'pytest',
  install: "Install it in the project's environment: pip install pytest",
  sources: sources.python,
  command: /\bpy\.?test\b/,
  noTestsCode: 5,
  discovery: { testFile, isRoot: isPythonProject },
  usedIn,
  async invoke(folder, options) {
    const { targets, related, config, env } = options;
    const ownPython = await options.ownPython();
    const inner = usedIn(folder) ? [] : await foldersAboveTests(folder, options);
    const importPath = ['.', ...inner, env.PYTHONPATH].filter(Boolean).join(':');
    const paths = related ? await testsNamedAfter(folder, options, sources.python) : targets.map(({ path }) => path);
    return {
      argv: [
        ...(ownPython ? ['python', '-m', 'pytest'] : ['pytest']),
        ...['--verbosity=-1', '--tb=short', '-rpfExX', '--disable-warnings', '--continue-on-collection-errors'],
        ...(config ? ['-c', pathArgument(folder, config)] : []),
        ...paths.map((path) => pathArgument(folder, path)),
      ],
      // Python compares cached bytecode by size and whole seconds, so after a quick edit it could run the old code.
      env: { PYTHONDONTWRITEBYTECODE: '1', ...((!ownPython || inner.length > 0) && { PYTHONPATH: importPath }) },
    };
  },
  read: readPytest,
};
