import { type Folder, has, pathArgument } from '../folders.ts';
import { type Framework, sources, type TestOptions } from '../job.ts';
import type { OutputReader } from '../output/reader.ts';
import { appendLine, type SourcePlace, type Tally } from '../output/tally.ts';
import { isTestFile, testsNamedAfter } from '../test-files.ts';
import { stopsAtFailure, wholeTestScript } from '../test-script.ts';
import { loadErrorOf, placeInFrame } from './js-stack.ts';

const resultLine = /^( *)(not )?ok \d+ - (.*)/;
const subtestLine = /^( *)# Subtest: (.*)/;
const countLine = /^[#ℹ] (pass|fail|cancelled|skipped|todo) (\d+)$/;
const counted = { pass: 'passed', fail: 'failed', cancelled: 'failed', skipped: 'skipped', todo: 'skipped' } as const;

const unescapeName = (name: string) => name.replace(/\\([\\#])/g, '$1');
const unquote = (value: string) => value.replace(/^(['"`])(.*)\1$/, '$2');

interface Failure {
  name: string;
  /** Where the keys of its YAML block start. */
  indent: number;
  key: string;
  fields: Map<string, string>;
  frame?: SourcePlace;
}

/** Reads the TAP that Node's runner writes: a YAML block after each result, and a file's own output as comments. */
export function readTap(tally: Tally): OutputReader {
  const parents: string[] = [];
  let failure: Failure | undefined;
  /** The depth of the last result. One that follows a deeper one is its suite's or its parent's. */
  let lastDepth = 0;
  let crash: { place?: SourcePlace; message?: string } = {};

  function finish({ name, fields, frame }: Failure) {
    const place = frame ?? placeInFrame(fields.get('location') ?? '', tally);
    if (fields.has('exitCode') && crash.message) {
      tally.addLoadError(loadErrorOf(crash.message), crash.place ?? place, crash.message);
    } else if (fields.get('failureType') !== 'subtestsFailed') {
      tally.add(place, name, fields.get('error') ?? 'Failed');
      tally.addCase(name, '', 'failed', placeInFrame(fields.get('location') ?? '', tally) ?? place);
      tally.cutShort ||= fields.has('exitCode');
    }
  }

  function readBlock(current: Failure, text: string) {
    const own = text.slice(current.indent);
    const [, key, value = ''] = /^(\w+):(?: (.*))?$/.exec(own) ?? [];
    if (own === '...') {
      finish(current);
      [failure, crash] = [undefined, {}];
    } else if (key) {
      current.key = key;
      if (current.fields.size < 50) current.fields.set(key, /^[|>]-?$/.test(value) ? '' : unquote(value));
    } else if (current.key === 'stack') current.frame ??= placeInFrame(own, tally);
    else if (current.key === 'error')
      current.fields.set('error', appendLine(current.fields.get('error') ?? '', own.slice(2)));
  }

  function readResult(text: string, depth: number, failed: boolean) {
    const [title = '', directive] = text.split(/ # (TODO|SKIP)/);
    const name = [...parents.slice(0, depth), unescapeName(title)].join(' > ');
    const hasChildren = lastDepth > depth;
    lastDepth = depth;
    if (failed && !directive) failure = { name, indent: depth * 4 + 2, key: '', fields: new Map() };
    else {
      crash = {};
      if (!hasChildren) tally.addCase(name, '', directive ? 'skipped' : 'passed');
    }
  }

  function readComment(text: string) {
    const thrownAt = /^((?:file:\/\/)?\/.+):(\d+)$/.exec(text);
    if (thrownAt) crash = { place: tally.place(thrownAt[1], thrownAt[2]) };
    else if (/^\w*Error\b[^:]*: /.test(text)) crash.message = text;
    else if (/^\s+at /.test(text)) crash.place ??= placeInFrame(text, tally);
  }

  return {
    line(text) {
      const [, indent = '', failed, name] = resultLine.exec(text) ?? [];
      const subtest = subtestLine.exec(text);
      const count = countLine.exec(text);
      if (failure) readBlock(failure, text);
      else if (subtest) parents.splice((subtest[1]?.length ?? 0) / 4, parents.length, unescapeName(subtest[2] ?? ''));
      else if (name !== undefined) readResult(name, indent.length / 4, Boolean(failed));
      else if (count) tally.count(counted[count[1] as keyof typeof counted], Number(count[2]));
      else if (text.startsWith('# ')) readComment(text.slice(2));
      return /^( {2}|# Subtest|ok \d|TAP version|1\.\.)/.test(text) && tally.tests === undefined && parents.length > 0;
    },
  };
}

/** Versions of Node disagree on what a folder means as an argument, so only files are passed. */
async function chosenFiles(folder: Folder, options: TestOptions): Promise<string[]> {
  if (options.related) return testsNamedAfter(folder, options, sources.script);
  const found = options.targets.map(async ({ path, isFolder }) => {
    const tests = isFolder
      ? (await options.filesUnder(path)).filter((file) => sources.script.test(file) && isTestFile(file))
      : [];
    return tests.length > 0 ? tests : [path];
  });
  return (await Promise.all(found)).flat();
}

const command = /\b(node|tsx)\b[^&;|]* --test\b/;

export const node: Framework = {
  name: 'node',
  install: 'Install Node.js from nodejs.org',
  sources: sources.script,
  command,
  discovery: { testFile: /[._-]test\.[cm]?js$/, isRoot: ({ names }) => names.includes('package.json') },
  usedIn(folder) {
    const script = wholeTestScript(folder);
    if (script) return command.test(script);
    const isRoot = folder.names.includes('package.json') || !folder.parent;
    return isRoot && has(folder, /[._-]test\.[cm]?js$|^test(\/.*)?\.[cm]?js$/);
  },
  async invoke(folder, options) {
    const testScript = wholeTestScript(folder);
    const files = await chosenFiles(folder, options);
    if (files.length === 0 && testScript.includes('--test') && testScript !== 'node --test') {
      const NODE_OPTIONS = `${options.env.NODE_OPTIONS ?? ''} --test-reporter=tap`.trim();
      const env = testScript.includes('--test-reporter') ? undefined : { NODE_OPTIONS };
      return { argv: ['npm', 'test', '--silent'], env, stopsAtFailure: stopsAtFailure(folder, command) };
    }
    const loaders = testScript
      .replace(/^tsx\b/, '--import tsx')
      .match(/--(import|require|loader)[= ]\S+|--experimental-\S+/g);
    const flags = loaders?.map((option) => option.replace(' ', '=')) ?? [];
    return {
      argv: ['node', '--test', '--test-reporter=tap', ...flags, ...files.map((file) => pathArgument(folder, file))],
    };
  },
  read: readTap,
};
