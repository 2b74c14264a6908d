import { posix } from 'node:path';
import type { Folder } from './folders.ts';
import type { TestOptions } from './job.ts';

const testFile =
  /_test\.go$|(^|\/)test_[^/]*\.py$|_test\.py$|(^|\/)tests\.py$|(^|[/._-])(test|spec)\.[cm]?[jt]sx?$|(^|\/)(__tests__|tests?)\/(.*\/)?[^/]*\.[cm]?[jt]sx?$/;

const supportFile =
  /(^|\/)(conftest|setup|manage|__init__|__main__)\.py$|\.(d|config|stories)\.[cm]?[jt]sx?$|(^|\/)(\.[^/]+|tests?|testdata|fixtures|__mocks__|migrations)(\/|$)/;
const generatedFile =
  /\.pb(\.\w+)?\.go$|_pb2(_grpc)?\.py$|[._](gen|generated|min)\.\w+$|(^|\/)(dist|build|vendor|node_modules|generated|__generated__)\//;

export const testableLanguages = [/\.go$/, /\.py$/, /\.[cm]?[jt]sx?$/];

export function isTestFile(path: string): boolean {
  return testFile.test(path);
}

export function isGenerated(path: string): boolean {
  return generatedFile.test(path);
}

/** Go, Python, JavaScript or TypeScript that should have a test, judging by its name. */
export function isTestable(path: string): boolean {
  const excluded = isTestFile(path) || supportFile.test(path) || generatedFile.test(path);
  return !excluded && testableLanguages.some((language) => language.test(path));
}

/** The name that a source and its tests share: `date` for `date.ts`, `date.spec.ts`, `test_date.py` and `date/index.ts`. */
export function subjectOf(path: string): string {
  const name = posix.parse(path).name.replace(/^test[_-]|[._-](test|spec)$/, '');
  return (name === 'index' || name === '__init__' ? posix.basename(posix.dirname(path)) : name).toLowerCase();
}

/** The tests named after the changed sources. Empty, which means all tests, if any source has none. */
export async function testsNamedAfter(folder: Folder, options: TestOptions, language: RegExp): Promise<string[]> {
  const tests = (await options.filesUnder(folder.path)).filter((path) => language.test(path) && isTestFile(path));
  const found = options.targets.map(({ path }) => tests.filter((test) => subjectOf(test) === subjectOf(path)));
  return found.every((each) => each.length > 0) ? [...new Set(found.flat())] : [];
}
