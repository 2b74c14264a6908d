/**
 * Search on a real tree: Go's own sources (`go env GOROOT`). Needs a fresh build.
 *
 * - grep: the tool against bare ripgrep, spawned from this process, alternating; medians of 31.
 * - Index: the first query on an empty data folder, with the process's peak memory; then medians of warm queries,
 *   each with its refresh. Growth is the time for each megabyte on the whole tree, over that on one folder of it.
 * - Blocking: the longest delay of the main thread's event loop during all index and syntax work.
 */
import { execFile, execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { makeProject, testEnv } from '../e2e/support/project.ts';
import type { Checkout } from '../src/main/checkout/checkout.ts';
import { codeIndexOf } from '../src/main/code/search/ranked/code-index.ts';
import { searchOf } from '../src/main/code/search/search.ts';
import { findStructure } from '../src/main/code/search/syntax/syntax.ts';
import { UserLayers } from '../src/main/config/user.ts';
import { locateProject, Project } from '../src/main/project/project.ts';
import { Blobs } from '../src/main/store/blobs.ts';
import { grep } from '../src/main/tools/search/grep.ts';
import type { ToolContext } from '../src/main/tools/tool.ts';
import { median, timed } from './measure.ts';

const questions = [
  "where is the HTTP client's redirect policy checked",
  'where is a duration string like 1h30m parsed',
  'where does the scheduler steal work from other processors',
  "where is a certificate's hostname verified",
  "where is the database connection pool's idle limit enforced",
  'where are quoted fields of a CSV record read',
  'where are struct field tags parsed for JSON options like omitempty',
];
const user = new UserLayers({ env: testEnv() });
const open = async (path: string) =>
  (await Project.open(await locateProject(path, user), { user, blobs: new Blobs(user.home), notify() {} })).main;
const ask = (checkout: Checkout, query: string) => codeIndexOf(checkout).search(query, { expand: true, limit: 10 });

async function raceGrep(name: string, checkout: Checkout, pattern: string) {
  const [bare, ours]: [number[], number[]] = [[], []];
  for (let round = 0; round < 31; round++) {
    bare.push(await timed(() => promisify(execFile)(rgPath, ['-n', pattern, '.'], { cwd: checkout.root })));
    ours.push(
      await timed(async () => {
        const prepared = await grep.prepare({ pattern }, { checkout, searchable: (_: string) => true } as ToolContext);
        return 'apply' in prepared && prepared.apply();
      }),
    );
  }
  const target = (median(bare) * 1.2 + 5).toFixed(1);
  console.log(
    `grep, ${name}: ${median(ours).toFixed(1)} ms; bare ripgrep ${median(bare).toFixed(1)} ms (target ${target} ms)`,
  );
}

async function megabytesIn(checkout: Checkout) {
  const sizes = (await searchOf(checkout).files()).map((path) => statSync(join(checkout.root, path)).size);
  return sizes.filter((size) => size <= 2 ** 20).reduce((a, b) => a + b) / 1e6;
}

async function measureIndex(go: Checkout, part: Checkout) {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const first = await timed(() => ask(go, 'start'));
  const peak = process.resourceUsage().maxRSS / 1024;
  const warm = [];
  for (const question of questions) warm.push(await timed(() => ask(go, question)));
  const structural = await timed(() => findStructure(go, 'context.WithTimeout($$$)', { limit: 100 }));
  delay.disable();
  const { indexed } = (await ask(go, 'start')).coverage;
  const [size, partSize] = [await megabytesIn(go), await megabytesIn(part)];
  const growth = first / size / ((await timed(() => ask(part, 'start'))) / partSize);
  console.log(
    `first index, ${indexed} files, ${size.toFixed(0)} MB: ${(first / 1000).toFixed(1)} s (target 20 s for 10,000)`,
  );
  console.log(`peak memory: ${peak.toFixed(0)} MB (target 500 MB)`);
  console.log(`growth from ${partSize.toFixed(0)} MB: ${growth.toFixed(2)} (1 is linear)`);
  console.log(`warm query with refresh: ${median(warm).toFixed(0)} ms (target 150 ms)`);
  console.log(`ast_grep_search: ${structural.toFixed(0)} ms`);
  console.log(`main thread blocked: ${(delay.max / 1e6).toFixed(0)} ms at most (target 50 ms)`);
}

const goRoot = join(execFileSync('go', ['env', 'GOROOT'], { encoding: 'utf8' }).trim(), 'src');
const [go, goPart] = [await open(goRoot), await open(join(goRoot, 'cmd'))];

const files = Array.from({ length: 2000 }, (_, n) => [
  `src/m${n % 40}/f${n}.ts`,
  `export const value${n} = ${n};\n`.repeat(20),
]);
await raceGrep('2,000 files in git', await open(makeProject(Object.fromEntries(files), { commit: true })), 'value1234');
await raceGrep("Go's sources", go, 'ErrUnexpectedEOF');
await measureIndex(go, goPart);
process.exit();
