import { posix } from 'node:path';
import { literal } from '../../../../shared/escape.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { belongsToTests, type TextVersions } from './test-edits.ts';

const dataFile = /\.(json[l5]?|ndjson|ya?ml|toml|csv|tsv|txt|xml|out|expected)$/;
const projectFile = /(^|\/)(package|[jt]sconfig|Cargo|pyproject|requirements)[^/]*$|lock/;
const prose = /\.(md|mdx|rst|adoc)$/;
const mostFiles = 200;

/** The changed data files that tests name and nothing else does. Wherever they are, they hold cases or expected values. */
export async function testDataAmong(
  { host, root }: Checkout,
  files: TextVersions[],
  signal: AbortSignal,
): Promise<Set<string>> {
  const paths = files
    .filter(({ path, before }) => before !== null && dataFile.test(path) && !projectFile.test(path))
    .map(({ path }) => path)
    .filter((path) => !belongsToTests(path))
    .slice(0, mostFiles);
  if (paths.length === 0) return new Set();
  const names = [...new Set(paths.map((path) => posix.basename(path)))];
  const pattern = `["'\`/](${names.map(literal).join('|')})["'\`]`;
  const [byTests, byOthers] = [new Set<string>(), new Set<string>()];
  for await (const hits of host.findLines({ root, path: '.', skip: ['node_modules', '.git'], pattern, signal })) {
    for (const { path, text } of hits.filter(({ path }) => !prose.test(path))) {
      for (const name of names) if (text.includes(name)) (belongsToTests(path) ? byTests : byOthers).add(name);
    }
  }
  return new Set(paths.filter((path) => byTests.has(posix.basename(path)) && !byOthers.has(posix.basename(path))));
}
