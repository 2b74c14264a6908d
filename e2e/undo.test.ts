import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, renameSync, truncateSync, watch } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../src/main/config/paths.ts';
import { runCli, startCli } from './support/cli.ts';
import { treeOf } from './support/files.ts';
import { call, startModelServer } from './support/model-server.ts';
import { needs } from './support/needs.ts';
import { git, makeProject, testEnv, writeFiles } from './support/project.ts';

const editing = (path: string) => [
  call('read_file', { path }),
  call('edit_file', { path, old_string: '1', new_string: '2' }),
];

async function setUp(cwd: string, script) {
  const model = await startModelServer(script);
  onTestFinished(model.close);
  const options = { cwd, env: testEnv({ ...model.env, TENON_APPROVAL_MODE: 'auto', TENON_TOOLS_DISABLE: 'lsp' }) };
  return { options, tenon: (...args: string[]) => runCli(args, options) };
}

test('tenon undo asks about a conflict, and tenon redo takes the undo back', async () => {
  const root = makeProject({ a: '1\n' });
  const { tenon } = await setUp(root, editing('a'));
  await tenon('run', 'Edit');
  writeFiles(root, { a: 'mine\n' });
  expect(await tenon('undo')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/a: The same lines.*-mine\s+\+1/s),
    stderr: expect.stringContaining('--overwrite'),
  });
  expect(await tenon('undo', '--overwrite')).toMatchObject({ code: 0, stdout: 'Undid the changes to 1 file:\n  a\n' });
  expect(readFileSync(join(root, 'a'), 'utf8')).toBe('1\n');
  expect(JSON.parse((await tenon('redo', '--output', 'json')).stdout)).toMatchObject({ done: true, files: ['a'] });
  expect(readFileSync(join(root, 'a'), 'utf8')).toBe('mine\n');
  expect(await tenon('redo')).toMatchObject({ code: 1, stderr: 'tenon: There is nothing to redo in this project.\n' });
});

test('a loss is named in text and JSON, the history is listed, and a moved project goes on', async () => {
  const root = makeProject({ a: '1\n', big: '' });
  truncateSync(join(root, 'big'), 9e6);
  const { tenon, options } = await setUp(root, [
    ...editing('a'),
    call('run_command', { command: 'rm big; touch "$(printf "b\\033[2J")"' }),
  ]);
  const run = await tenon('run', 'Work', '--output', 'json');
  const { session, uncovered } = JSON.parse(run.stdout);
  expect([uncovered, run.stderr]).toEqual([
    ['big (too large to keep)'],
    expect.stringContaining('Cannot be undone: big'),
  ]);
  const { stdout } = await tenon('history');
  expect(stdout).toMatch(/command +Run rm big.*Cannot be taken back: big.*edit +Edit a\n +Work · a\n$/s);
  expect(stdout).not.toContain('\x1b');

  renameSync(root, `${root}-moved`);
  const there = (...args: string[]) => runCli(args, { ...options, cwd: `${root}-moved` });
  expect(await there('undo', '--session', session)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--workspace .'),
  });
  expect(await there('undo', '--session', session, '--workspace', '.', '--spare')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Undid.* {2}a\n/s),
  });
  expect((await there('history', 'restore', stdout.match(/(\w+) .* edit /)[1], 'a')).code).toBe(0);
  expect(readFileSync(join(`${root}-moved`, 'a'), 'utf8')).toBe('2\n');
});

test('after a kill in the middle of a patch, a command or an undo, undo and redo are whole', async () => {
  const names = Array.from({ length: 300 }, (_, index) => `f${index}`);
  const root = makeProject(Object.fromEntries(names.map((name) => [name, 'old\n'])));
  const patch = names.map((name) => `*** Delete File: ${name}\n*** Add File: new-${name}\n+new`).join('\n');
  const script = [call('apply_patch', { patch }), call('run_command', { command: 'rm f1*; touch ready; sleep 30' })];
  const { tenon, options } = await setUp(root, script);
  const before = treeOf(root);
  async function killed(args: string[], atFile: RegExp) {
    const { child, done } = startCli(args, options);
    const watcher = watch(root, (_, name) => atFile.test(String(name)) && child.kill('SIGKILL'));
    await done.finally(() => watcher.close());
    expect(child.signalCode).toBe('SIGKILL');
  }

  await killed(['run', 'Patch'], /^f\d+$/);
  await tenon('undo');
  expect(treeOf(root)).toEqual(before);

  await killed(['run', 'Remove'], /^ready$/);
  const after = treeOf(root);
  expect((await tenon('run', 'Go on', '--continue', '--output', 'stream-json')).stdout).toMatch(/"changed".*"f100"/);
  expect((await tenon('undo')).stdout).toContain('perhaps by you');
  await killed(['undo', '--uncertain'], /^f\d+$/);
  await tenon('undo', '--uncertain');
  expect(treeOf(root)).toEqual(before);
  await tenon('redo');
  expect([treeOf(root), readdirSync(root).length]).toEqual([after, 190]);
});

test('a kill during a checkpoint touches neither repository, and the edit before it can be undone', async () => {
  const filler = Array.from({ length: 2000 }, (_, index) => [`lib/many/${index}`, `${index}`]);
  const root = makeProject({ 'lib/x': '1\n', ...Object.fromEntries(filler) });
  git(root, 'init');
  git(root, 'init', 'lib');
  const repositories = () => ['.git', 'lib/.git'].map((path) => treeOf(join(root, path)));
  const before = repositories();
  const { tenon, options } = await setUp(root, [...editing('lib/x'), call('run_command', { command: 'sleep 5' })]);

  const run = startCli(['run', 'Edit', '--output', 'stream-json'], options);
  await run.printing(/"kind":"command"/);
  run.child.kill('SIGKILL');
  await run.done;
  expect([readFileSync(join(root, 'lib/x'), 'utf8'), repositories()]).toEqual(['2\n', before]);
  expect((await tenon('undo')).code).toBe(0);
  expect([readFileSync(join(root, 'lib/x'), 'utf8'), repositories()]).toEqual(['1\n', before]);
});

describe.runIf(needs('bwrap'))('on a disk that takes no more', () => {
  async function inside(mount: string[], root: string, story: string) {
    const env = testEnv({ NODE: process.execPath, TENON: packagePath('bin/tenon.js'), TENON_APPROVAL_MODE: 'auto' });
    const script = `cd "${root}"; tool() { "$NODE" "$TENON" tool "$@" 2>&1; }; ${story}`;
    return (await promisify(execFile)('bwrap', ['--dev-bind', '/', '/', ...mount, 'sh', '-c', script], { env })).stdout;
  }

  test('a read-only project can be read, and a write names the cause', async () => {
    const root = makeProject({ a: 'one\n' });
    const story = `tool read_file '{"path":"a"}'; tool write_file '{"path":"b/c","content":""}'; true`;
    expect(await inside(['--ro-bind', root, root], root, story)).toMatch(
      /1\|one\nError: Cannot write b\/c: .*read-only file system/,
    );
    expect(existsSync(join(root, 'b'))).toBe(false);
  });

  test('a full disk in mid-patch loses nothing and leaves nothing', async () => {
    const root = makeProject();
    const patch = `*** Update File: a\\n-one\\n+two\\n*** Add File: z/big\\n+${'x'.repeat(100_000)}`;
    const story = `echo one > a; ln a b; tool read_file '{"path":"a"}'; tool apply_patch '{"patch":"${patch}"}'; ls -A; cat a`;
    expect(await inside(['--size', '65536', '--tmpfs', root], root, story)).toMatch(
      /Error: Cannot write z\/big: the disk is full\. Nothing was changed\.\na\nb\none\n$/,
    );
  });
});
