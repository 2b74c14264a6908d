import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, renameSync, watch } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../src/main/config/paths.ts';
import { runCli, startCli } from './support/cli.ts';
import { makeRepository } from './support/git.ts';
import { call, type Script, startModelServer } from './support/model-server.ts';
import { git, makeProject, testEnv, writeFiles } from './support/project.ts';

async function start(cwd: string, script?: Script) {
  const model = await startModelServer(script);
  onTestFinished(model.close);
  const env = testEnv({ ...model.env, TENON_APPROVAL_MODE: 'auto' });
  const tenon = (...args: string[]) => runCli(args, { cwd, env });
  const json = async (...args: string[]) => JSON.parse((await tenon(...args, '--output', 'json')).stdout);
  return { tenon, json, env, read: (path: string) => readFileSync(join(cwd, path), 'utf8') };
}

/** Writes the file that `contentFor` gives, once. */
const writing =
  (contentFor: (model: string) => string): Script =>
  ({ model, messages }) =>
    messages.at(-1)?.role === 'tool'
      ? `Done by ${model}.`
      : { calls: [{ name: 'write_file', args: { path: 'new.txt', content: contentFor(model) } }] };

test('run --worktree leaves the project alone until a merge, which a conflict stops and undo takes back', async () => {
  const root = makeRepository({ 'a.txt': 'a\n' });
  const { tenon, json, read } = await start(
    root,
    writing(() => 'model\n'),
  );
  const { worktree, branch, session } = await json('run', '--worktree', 'Add a file');
  expect([git(worktree, 'branch', '--show-current'), git(root, 'status', '--porcelain')]).toEqual([`${branch}\n`, '']);

  writeFiles(root, { 'new.txt': 'user\n' });
  expect(await tenon('merge')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('new.txt: Both have created it'),
  });
  expect(read('new.txt')).toBe('user\n');
  git(root, 'clean', '-f');
  expect((await json('merge', '--session', session)).changed_files).toEqual(['new.txt']);
  expect(read('new.txt')).toBe('model\n');
  await tenon('undo');
  expect(git(root, 'status', '--porcelain')).toBe('');
  expect((await tenon('worktrees', 'remove', '--session', session)).code).toBe(1);
  expect(await json('worktrees')).toMatchObject([{ path: worktree, branch, unmerged: 1 }]);
  await tenon('sessions', 'delete', session);
  expect((await tenon('merge')).stderr).toContain(`${branch} has 1 unmerged file: tenon worktrees open`);
});

test('run --attempts gives a result for each, best first, and merge takes the best', async () => {
  const root = makeRepository();
  const { tenon, json, read } = await start(
    root,
    writing((model) => (model === 'long' ? '1\n2\n3\n' : '1\n')),
  );
  const result = await json('run', '--attempts', '2', '--models', 'long, short', 'Add a file');
  expect(result.attempts).toMatchObject([
    {
      attempt: 2,
      status: 'done',
      text: 'Done by short.',
      changed_files: ['new.txt'],
      added: 1,
      session: result.session,
    },
    { attempt: 1, status: 'done', text: 'Done by long.', changed_files: ['new.txt'], added: 3 },
  ]);
  expect(git(root, 'status', '--porcelain')).toBe('');
  await tenon('merge');
  expect(read('new.txt')).toBe('1\n');
});

test('in an inner repository, a worktree or a renamed project, undo writes nothing and says where the work is', async () => {
  const root = makeRepository({ 'src/a.txt': 'a' });
  const { json, env } = await start(
    root,
    writing(() => 'model'),
  );
  const { session, worktree } = await json('run', '--worktree', 'Add a file');
  const undoIn = async (cwd) => (await runCli(['undo'], { cwd, env })).stderr;
  git(join(root, 'src'), 'init');
  expect(await undoIn(join(root, 'src'))).toContain(`inside the project ${root}.`);
  expect(await undoIn(join(worktree, 'src'))).toContain(`add --session ${session}`);
  renameSync(root, `${root}-renamed`);
  expect(await undoIn(`${root}-renamed`)).toContain(`add --session ${session} --workspace .`);
  expect(readFileSync(join(worktree, 'new.txt'), 'utf8')).toBe('model');
});

test('in a subfolder, undo and history act on the project, and a path starts in that folder', async () => {
  const root = makeRepository({ 'a.txt': 'top', 'src/a.txt': 'inner', 'own/a.txt': 'own' });
  const command = 'printf model | tee a.txt src/a.txt';
  const { tenon, json, read, env } = await start(root, [call('run_command', { command })]);
  const within = (folder, ...args) => runCli(args, { cwd: join(root, folder), env });
  const files = () => [read('a.txt'), read('src/a.txt')];
  await tenon('run', 'Change both');
  const [{ id }] = await json('history');

  expect(await within('src', 'undo')).toMatchObject({ code: 0, stderr: expect.stringContaining(`project ${root}:`) });
  expect(files()).toEqual(['top', 'inner']);
  await within('src', 'redo');
  expect((await within('src', 'history')).stdout).toContain(id);
  expect((await within('src', 'history', 'show', id, 'a.txt')).stdout).toContain('-inner');
  expect((await within('src', 'history', 'show', id, '.')).stdout).toMatch(/^(?!.*-top).*-inner/s);
  await within('src', 'history', 'restore', id, 'a.txt', '--before');
  expect(files()).toEqual(['model', 'inner']);

  // A subfolder that has been worked in is a project of its own.
  await within('own', 'run', 'Say something');
  expect((await within('own', 'undo')).stderr).toContain(`inside the project ${root}.`);
  await within('src', 'undo', '--workspace', '.');
  expect(files()).toEqual(['model', 'inner']);
});

test('Ctrl+C lets an undo finish, and leaves no half-written files', async () => {
  const names = Array.from({ length: 500 }, (_, at) => `${at}.txt`);
  const root = makeRepository(Object.fromEntries(names.map((name) => [`many/${name}`, 'old'])));
  const command = 'for file in many/*; do printf new > $file; done';
  const { tenon, read, env } = await start(root, [call('run_command', { command })]);
  await tenon('run', 'Change them all');
  const watcher = watch(join(root, 'many'));
  onTestFinished(() => watcher.close());
  const { child, done } = startCli(['undo', '--uncertain'], { cwd: root, env });
  await once(watcher, 'change');
  child.kill('SIGINT');
  await done;
  expect(readdirSync(join(root, 'many')).sort()).toEqual(names.sort());
  expect(new Set(names.map((name) => read(`many/${name}`)))).toEqual(new Set(['old']));
});

test('in a folder that has been removed, a command says so', () => {
  const script = 'mkdir gone && cd gone && rmdir ../gone && exec "$@" redo';
  const args = ['-c', script, 'sh', process.execPath, packagePath('bin/tenon.js')];
  const { stderr } = spawnSync('sh', args, { cwd: makeProject(), env: testEnv(), encoding: 'utf8' });
  expect(stderr).toContain('The current folder no longer exists');
});

test('a restore says how to take it back', async () => {
  const { tenon, json, read } = await start(
    makeRepository(),
    writing(() => 'model'),
  );
  await tenon('run', 'Add a file');
  const { stderr } = await tenon('history', 'restore', (await json('history'))[0].id, '--before');
  expect(() => read('new.txt')).toThrow();
  await tenon(...(/"tenon (.*)" takes this back/.exec(stderr)?.[1] ?? '').split(' '));
  expect(read('new.txt')).toBe('model');
});

test('a worktree that cannot be made, or a bad count of attempts, is a usage error', async () => {
  const { tenon } = await start(makeProject());
  const [noRepository, tooMany] = [
    await tenon('run', '--worktree', 'Go'),
    await tenon('run', '--attempts', '99', 'Go'),
  ];
  expect(noRepository).toMatchObject({ code: 2, stderr: expect.stringContaining('needs a git repository') });
  expect(tooMany).toMatchObject({ code: 2, stderr: expect.stringContaining('from 1 to 8') });
});
