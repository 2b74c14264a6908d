/**
 * Search on real trees: Go's own sources (`go env GOROOT`) and Django (fetched once with pip). Needs a fresh build.
 *
 * - grep: the tool against bare ripgrep, spawned from this process, alternating; medians of 31.
 * - Index: the first query on an empty data folder, with the process's peak memory; then medians of warm queries,
 *   each with its refresh. Growth is the time for each megabyte on the whole tree, over that on one folder of it.
 * - Blocking: the longest delay of the main thread's event loop during all index and syntax work.
 * - Ranking: search-questions.json. Plain BM25 takes whole files and whole words, with no stems or priors. The keyword
 *   grep orders files by how many of the question's words they contain, then by matches. Both drop the same question
 *   words. `--tune` scores the other half of the questions and lists the misses.
 */
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { makeProject, testEnv } from '../e2e/support/project.ts';
import type { Checkout } from '../src/main/checkout/checkout.ts';
import { codeIndexOf } from '../src/main/code/search/ranked/code-index.ts';
import { queryTerms } from '../src/main/code/search/ranked/terms.ts';
import { searchOf } from '../src/main/code/search/search.ts';
import { findStructure } from '../src/main/code/search/syntax/syntax.ts';
import { UserLayers } from '../src/main/config/user.ts';
import { locateProject, Project } from '../src/main/project/project.ts';
import { Blobs } from '../src/main/store/blobs.ts';
import { grep } from '../src/main/tools/search/grep.ts';
import type { ToolContext } from '../src/main/tools/tool.ts';
import { median, timed } from './measure.ts';
import questionSets from './search-questions.json' with { type: 'json' };

const half = process.argv.includes('--tune') ? 'tune' : 'report';
const user = new UserLayers({ env: testEnv() });
const open = async (path: string) =>
  (await Project.open(await locateProject(path, user), { user, blobs: new Blobs(user.home), notify() {} })).main;
const ask = (checkout: Checkout, query: string, expand = true) =>
  codeIndexOf(checkout).search(query, { expand, limit: 10 });

function django() {
  const folder = join(process.env.TOOLS ?? join(homedir(), '.cache', 'tenon-tools'), 'bench', 'django');
  if (!existsSync(folder))
    execFileSync('python3', [
      '-m',
      'pip',
      'install',
      '-q',
      '--no-deps',
      '--no-compile',
      '--target',
      folder,
      'django==5.2.*',
    ]);
  return folder;
}

async function raceGrep(name: string, checkout: Checkout, pattern: string) {
  const [bare, ours]: [number[], number[]] = [[], []];
  for (let round = 0; round < 31; round++) {
    bare.push(await timed(() => promisify(execFile)(rgPath, ['-n', pattern, '.'], { cwd: checkout.root })));
    ours.push(
      await timed(async () => {
        const prepared = await grep.prepare({ pattern }, { checkout } as ToolContext);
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
  for (const [, question = ''] of questionSets.tune) warm.push(await timed(() => ask(go, question)));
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

/** Each file's count of each word, for the two baselines. */
async function baselines(checkout: Checkout, questions: string[]) {
  const keywords = questions.map((question) => [
    ...new Set(queryTerms(question).flatMap(({ word }) => word.toLowerCase().split(' '))),
  ]);
  const wanted = new Set(keywords.flat());
  const files = (await searchOf(checkout).files()).map((path) => {
    const text = readFileSync(join(checkout.root, path), 'latin1').toLowerCase();
    const words = text.includes('\0') ? [] : (text.match(/\w+/g) ?? []);
    const whole = new Map<string, number>();
    for (const word of words) if (wanted.has(word)) whole.set(word, (whole.get(word) ?? 0) + 1);
    const anywhere = new Map([...wanted].map((word) => [word, words.length && text.split(word).length - 1]));
    return { path, length: words.length, whole, anywhere };
  });
  const average = files.reduce((sum, file) => sum + file.length, 0) / files.length;
  const having = new Map([...wanted].map((word) => [word, files.filter((file) => file.whole.has(word)).length]));
  const top = (words: string[], score: (file: (typeof files)[number], word: string) => number) =>
    files
      .map((file) => ({ path: file.path, score: words.reduce((sum, word) => sum + score(file, word), 0) }))
      .sort((a, b) => b.score - a.score)
      .map(({ path }) => path);
  return keywords.map((words) => ({
    'plain BM25': top(words, ({ whole, length }, word) => {
      const [count, among] = [whole.get(word) ?? 0, having.get(word) ?? 0];
      return (
        (Math.log(1 + (files.length - among + 0.5) / (among + 0.5)) * count * 2.2) /
        (count + 1.2 * (0.25 + (0.75 * length) / average))
      );
    }),
    'keyword grep': top(words, ({ anywhere }, word) => (anywhere.get(word) ? 1e6 + (anywhere.get(word) ?? 0) : 0)),
  }));
}

async function scoreRanking(trees: Record<string, Checkout>) {
  const places: Record<string, number[]> = {};
  for (const [name, checkout] of Object.entries(trees)) {
    const questions = questionSets[half].filter(([tree]) => tree === name);
    const others = await baselines(
      checkout,
      questions.map(([, question = '']) => question),
    );
    for (const [index, [, question = '', ...right]] of questions.entries()) {
      const paths = async (expand: boolean) => (await ask(checkout, question, expand)).passages.map(({ path }) => path);
      const rankings = {
        code_search: await paths(false),
        'code_search with expand': await paths(true),
        ...others[index],
      };
      for (const [method, ranking] of Object.entries(rankings)) {
        const place = ranking.findIndex((path) => right.includes(path)) + 1 || Number.POSITIVE_INFINITY;
        places[method] = [...(places[method] ?? []), place];
        if (half === 'tune' && method === 'code_search' && place > 1)
          console.log(`  ${place}: ${question}: ${ranking.slice(0, 3).join(' ')}`);
      }
    }
  }
  for (const [method, all] of Object.entries(places)) {
    const upTo = (worst: number) => `${all.filter((place) => place <= worst).length} of ${all.length}`;
    console.log(
      `${method}, ${half} half: right file in the top 5 for ${upTo(5)}, first for ${upTo(1)}${method.startsWith('code') ? ' (target 80% in the top 5)' : ''}`,
    );
  }
}

const goRoot = join(execFileSync('go', ['env', 'GOROOT'], { encoding: 'utf8' }).trim(), 'src');
const [go, goPart] = [await open(goRoot), await open(join(goRoot, 'cmd'))];

if (half === 'report') {
  const files = Array.from({ length: 2000 }, (_, n) => [
    `src/m${n % 40}/f${n}.ts`,
    `export const value${n} = ${n};\n`.repeat(20),
  ]);
  await raceGrep(
    '2,000 files in git',
    await open(makeProject(Object.fromEntries(files), { commit: true })),
    'value1234',
  );
  await raceGrep("Go's sources", go, 'ErrUnexpectedEOF');
  await measureIndex(go, goPart);
}
await scoreRanking({ go, django: await open(django()) });
process.exit();
