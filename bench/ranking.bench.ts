/**
 * How well `code_search` ranks, on questions that other people wrote: the commit subjects of four public projects,
 * which are cloned once. Needs a fresh build.
 *
 * The project is searched as it was at a release. The questions are the subjects of the first 50 commits after it that
 * changed one to three of its source files, apart from tests. Any of those files is a right answer. A subject's prefix,
 * such as "fix(compiler):", is left out, as it often names the folder.
 *
 * Plain BM25 takes whole files and whole words, and drops the same stop words. It is scored twice: on all files, and
 * on only those that can be right answers, which a real search cannot know.
 */
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { testEnv } from '../e2e/support/project.ts';
import { toolsFolder } from '../scripts/set-up.js';
import { codeIndexOf } from '../src/main/code/search/ranked/code-index.ts';
import { queryTerms } from '../src/main/code/search/ranked/terms.ts';
import { searchOf } from '../src/main/code/search/search.ts';
import { UserLayers } from '../src/main/config/user.ts';
import { locateProject, Project } from '../src/main/project/project.ts';
import { Blobs } from '../src/main/store/blobs.ts';

const projects = [
  { name: 'pytest-dev/pytest', from: '8.3.0', to: '9.0.0' },
  { name: 'caddyserver/caddy', from: 'v2.9.0', to: 'v2.10.2' },
  { name: 'vuejs/core', from: 'v3.5.0', to: 'v3.5.13' },
  { name: 'tokio-rs/tokio', from: 'tokio-1.40.0', to: 'tokio-1.47.0' },
];
const questionsEach = 50;

const isSource = (path: string) =>
  /\.(py|go|ts|rs)$/.test(path) &&
  !/(^|\/)(tests?|testing|__tests__|docs?|examples|benches)\/|[._-](test|spec)\./.test(path);

function questionsOf({ name, from, to }: (typeof projects)[number]) {
  const root = join(toolsFolder, 'bench', name);
  if (!existsSync(root)) execFileSync('git', ['clone', '-q', '--no-checkout', `https://github.com/${name}`, root]);
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, encoding: 'utf8', maxBuffer: 2 ** 26 });
  git('checkout', '-q', from);
  const commits = git('log', '--reverse', '--no-merges', '--name-only', '--format=%x00%s', `${from}..${to}`);
  const questions = commits.split('\0').flatMap((commit) => {
    const [subject = '', ...changed] = commit.split('\n');
    const right = changed.filter((path) => isSource(path) && existsSync(join(root, path)));
    const question = subject.replace(/^\S+: | \(#\d+\)/g, '');
    return right.length >= 1 && right.length <= 3 ? [{ question, right }] : [];
  });
  return { root, questions: questions.slice(0, questionsEach) };
}

function plainBm25(root: string, paths: string[]): (question: string) => string[] {
  const files = paths.map((path) => {
    const words = readFileSync(join(root, path), 'latin1').toLowerCase().match(/\w+/g) ?? [];
    const counts = new Map<string, number>();
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    return { path, length: words.length, counts };
  });
  const average = files.reduce((sum, { length }) => sum + length, 0) / files.length;
  return (question) => {
    const scores = new Map<string, number>();
    for (const word of new Set(queryTerms(question).flatMap(({ word }) => word.toLowerCase().split(' ')))) {
      const having = files.filter(({ counts }) => counts.has(word));
      const idf = Math.log(1 + (files.length - having.length + 0.5) / (having.length + 0.5));
      for (const { path, length, counts } of having) {
        const count = counts.get(word) ?? 0;
        const score = (idf * count * 2.2) / (count + 1.2 * (0.25 + (0.75 * length) / average));
        scores.set(path, (scores.get(path) ?? 0) + score);
      }
    }
    return [...scores].sort(([, a], [, b]) => b - a).map(([path]) => path);
  };
}

const user = new UserLayers({ env: testEnv() });
const shared = { user, blobs: new Blobs(user.home), notify() {} };
const places: Record<string, number[]> = {};
for (const project of projects) {
  const { root, questions } = questionsOf(project);
  const checkout = (await Project.open(await locateProject(root, user), shared)).main;
  const paths = await searchOf(checkout).files();
  const ours = (expand: boolean) => async (question: string) =>
    (await codeIndexOf(checkout).search(question, { expand, limit: 10 })).passages.map(({ path }) => path);
  const methods = {
    code_search: ours(false),
    'code_search with expand': ours(true),
    'plain BM25': plainBm25(root, paths),
    'plain BM25 on source files only': plainBm25(root, paths.filter(isSource)),
  };
  for (const [method, rank] of Object.entries(methods)) {
    places[method] ??= [];
    for (const { question, right } of questions)
      places[method].push((await rank(question)).findIndex((path) => right.includes(path)) + 1 || Infinity);
  }
}
for (const [method, all] of Object.entries(places)) {
  const upTo = (worst: number) => all.filter((place) => place <= worst).length;
  console.log(
    `${method}: of ${all.length} questions, a right file is first for ${upTo(1)}, in the top 5 for ${upTo(5)}`,
  );
}
process.exit();
