// Gives real bug fixes to a model through `tenon run`, and counts those that it solves.
//
//   npm run bench:tasks -- --model ollama:qwen3 [--set tuning|held-out] [--task ID,ID] [--runs N] [--keep FOLDER]
//                          [--attempts N]
//
// A task is a published package with one bug put in. The model is chosen as for Tenon itself: by flag, environment or
// settings. It may read and run the test, but it is judged by a fresh copy. Of several attempts, the one that Tenon
// ranks first is merged and judged, and the tokens are those of all. Each is also judged alone, which shows what one
// attempt would have solved.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { git } from '../e2e/support/project.ts';
import { root, setUp, toolsFolder } from '../scripts/set-up.js';
import allTasks from './tasks.json' with { type: 'json' };

type Task = (typeof allTasks)[number];

const { values: options } = parseArgs({
  options: {
    model: { type: 'string' },
    'base-url': { type: 'string' },
    'max-steps': { type: 'string', default: '20' },
    set: { type: 'string', default: 'all' },
    task: { type: 'string' },
    runs: { type: 'string', default: '1' },
    keep: { type: 'string' },
    attempts: { type: 'string' },
  },
});

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function chosenTasks(): Task[] {
  if (!['all', 'tuning', 'held-out'].includes(options.set)) refuse('--set is all, tuning or held-out.');
  const ids = options.task?.split(',');
  const unknown = ids?.find((id) => !allTasks.some((task) => task.id === id));
  if (unknown) refuse(`There is no task "${unknown}". Choose from ${allTasks.map(({ id }) => id).join(', ')}.`);
  return allTasks.filter(
    (task) => (ids?.includes(task.id) ?? true) && ['all', task.heldOut ? 'held-out' : 'tuning'].includes(options.set),
  );
}

function tenon(project: string, ...args: string[]) {
  return spawnSync(process.execPath, [join(root, 'bin/tenon.js'), ...args], { cwd: project, encoding: 'utf8' });
}

function download(name: string): string {
  const folder = join(toolsFolder, 'task-packages', name);
  if (existsSync(folder)) return folder;
  mkdirSync(join(toolsFolder, 'task-packages'), { recursive: true });
  const cwd = mkdtempSync(`${folder}-`);
  const tarball = execFileSync('npm', ['pack', '--silent', name], { cwd, encoding: 'utf8' }).trim();
  execFileSync('tar', ['xzf', tarball, '--strip-components', '1'], { cwd });
  rmSync(join(cwd, tarball));
  renameSync(cwd, folder);
  return folder;
}

/** Runs a fresh copy of the test. The code under test may be a model's, so it runs in the sandbox. */
function passes(task: Task, project: string): boolean {
  const test = `const assert = require('node:assert');\nconst lib = require('./');\n\n${task.test}\nconsole.log('ok');\n`;
  rmSync(join(project, 'test.js'), { force: true, recursive: true });
  writeFileSync(join(project, 'test.js'), test);
  const call = JSON.stringify({ command: 'node test.js', timeout_seconds: 20 });
  return /(^|\n)ok\nExit code 0/.test(tenon(project, 'tool', 'run_command', call, '--approval', 'auto').stdout);
}

function prepare(task: Task, project: string): void {
  rmSync(project, { recursive: true, force: true });
  cpSync(download(task.package), project, { recursive: true });
  const rewrite = (file: string, change: (text: string) => string) =>
    writeFileSync(join(project, file), change(readFileSync(join(project, file), 'utf8')));
  rewrite('package.json', (text) =>
    JSON.stringify({ ...JSON.parse(text), devDependencies: undefined, scripts: { test: 'node test.js' } }, null, 2),
  );
  if (!passes(task, project)) refuse(`The test of ${task.id} fails without the bug. Does "tenon doctor" pass?`);
  rewrite(task.file, (text) => text.replace(task.from, () => task.to));
  if (passes(task, project)) refuse(`The test of ${task.id} passes with the bug.`);
  git(project, 'init');
  git(project, 'add', '.');
  git(project, 'commit', '-m', 'Start');
}

function attempt(task: Task, project: string) {
  prepare(task, project);
  const flags = (['model', 'base-url', 'max-steps', 'attempts'] as const).flatMap((name) =>
    options[name] ? [`--${name}`, options[name]] : [],
  );
  const ran = tenon(project, 'run', task.prompt, '--approval', 'auto', '--output', 'json', ...flags);
  const result = ran.stdout ? JSON.parse(ran.stdout) : undefined;
  // A model that never answered has no score.
  if (!result || result.usage.output === 0) refuse(ran.stderr.trim() || result?.message);
  if (options.keep) writeFileSync(`${project}.md`, tenon(project, 'sessions', 'export', result.session).stdout);
  const attempts: { worktree: string; added: number; removed: number }[] = result.attempts ?? [];
  const alone = attempts.map(({ worktree }, index) => {
    const copy = `${project}-attempt-${index + 1}`;
    cpSync(worktree, copy, { recursive: true, filter: (path) => path !== join(worktree, '.git') });
    return passes(task, copy);
  });
  if (attempts[0] && attempts[0].added + attempts[0].removed > 0) {
    const merged = tenon(project, 'merge', '--session', result.session);
    if (merged.status !== 0) refuse(merged.stderr.trim());
  }
  return { solved: passes(task, project), alone, tokens: result.usage.input + result.usage.output };
}

const share = (outcomes: boolean[]) => `${outcomes.filter(Boolean).length} of ${outcomes.length}`;
const eachAlone = (outcomes: boolean[]) => (outcomes.length > 0 ? `; ${share(outcomes)} attempts solved it alone` : '');

const tasks = chosenTasks();
const runs = Number(options.runs);
if (!Number.isInteger(runs) || runs < 1) refuse('--runs is a whole number, 1 or more.');
setUp();
const scratch = options.keep ? resolve(options.keep) : mkdtempSync(join(tmpdir(), 'tenon-tasks-'));
if (!options.keep) process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));

const results = Array.from({ length: runs }, (_, run) =>
  tasks.map((task) => {
    const { solved, alone, tokens } = attempt(task, join(scratch, `${task.id}-${run + 1}`));
    console.log(`${task.id.padEnd(16)}${solved ? 'solved' : 'failed'}  ${tokens} tokens${eachAlone(alone)}`);
    return { heldOut: Boolean(task.heldOut), solved, alone, tokens };
  }),
).flat();

for (const [name, set] of [
  ['Tuning', results.filter(({ heldOut }) => !heldOut)],
  ['Held out', results.filter(({ heldOut }) => heldOut)],
] as const) {
  const solved = set.filter((result) => result.solved).length;
  const tokens = set.reduce((total, result) => total + result.tokens, 0);
  const cost = solved > 0 ? `, ${Math.round(tokens / solved)} tokens for each one solved` : '';
  const alone = eachAlone(set.flatMap((result) => result.alone));
  if (set.length > 0) console.log(`${name}: ${solved} of ${set.length} solved${cost}${alone}`);
}
