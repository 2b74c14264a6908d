import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../src/main/config/paths.ts';
import { createTenon } from '../src/main/surfaces/library/index.ts';
import { bugFix } from './support/bug-fix.ts';
import { call, startModelServer, textOf } from './support/model-server.ts';
import { needs } from './support/needs.ts';
import { makeProject, testEnv, writeFiles } from './support/project.ts';
import { startTour } from './support/tour.ts';

async function setUp(script, options = {}) {
  const model = await startModelServer(script);
  onTestFinished(model.close);
  const workspace = options.workspace ?? makeProject();
  const tenon = await createTenon({ env: testEnv(model.env), workspace, ...options });
  onTestFinished(tenon.close);
  return { model, tenon, workspace };
}

/** Makes one call, then says what came of it. */
const relaying =
  (step) =>
  ({ messages }) =>
    messages.at(-1).role === 'tool' ? textOf(messages.at(-1)) : step(textOf(messages.at(-1)));
const asking = relaying((question) => call('clarify', { question, choices: ['a', 'b'] }));
const writing = relaying((path) => call('write_file', { path, content: 'new\n' }));

/** A program outside the checkout, with Tenon's shipped files and run-time dependencies, but no Electron. */
function programWith(source) {
  const root = makeProject({ 'package.json': '{"type":"module"}', 'main.ts': source });
  const link = (name) => {
    mkdirSync(dirname(join(root, 'node_modules', name)), { recursive: true });
    symlinkSync(packagePath('node_modules', name), join(root, 'node_modules', name));
  };
  const { dependencies } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  for (const name of [...Object.keys(dependencies), '@types/node']) if (name !== 'electron') link(name);
  for (const path of ['package.json', 'bin', 'out/main', 'out/workers', 'out/node_modules', 'out/types', 'resources']) {
    cpSync(packagePath(path), join(root, 'node_modules/tenon', path), { recursive: true });
  }
  return root;
}

test.runIf(needs('bwrap'))('the build does a whole job with no library but its own dependencies', async () => {
  const tenon = join(programWith(''), 'node_modules/tenon/bin/tenon.js');
  const { cwd, env, expectDone } = await startTour();
  const running = promisify(execFile)(process.execPath, [tenon, 'run', 'Fix it'], { cwd, env });
  running.child.stdin.end();
  expect((await running).stdout).toBe('Fixed.\n');
  expectDone();
});

test('the example in the docs compiles strictly and runs', async () => {
  const root = programWith(/```ts\n(.*?)```/s.exec(readFileSync(packagePath('docs/reference/library.md'), 'utf8'))[1]);
  const node = (args, options) => promisify(execFile)(process.execPath, args, options);
  const strict = [
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    '--types',
    'node',
    '--skipLibCheck',
    'false',
  ];
  await node([packagePath('node_modules/typescript/bin/tsc'), ...strict, 'main.ts'], { cwd: root }).catch(
    ({ stdout }) => expect.fail(stdout),
  );

  const model = await startModelServer([
    call('ticket', { id: 7 }),
    call('clarify', { question: 'Which word?', choices: ['Hello', 'Hi'] }),
    call('write_file', { path: 'outside.txt', content: 'no' }),
    call('write_file', { path: 'src/greeting.txt', content: 'Hello\n' }),
    { text: ['Fixed ', 'the typo.'] },
  ]);
  onTestFinished(model.close);
  const cwd = makeProject();
  const { stdout } = await node([join(root, 'main.js')], { cwd, env: testEnv(model.env) });

  expect(stdout).toBe('Fixed the typo.\ndone: src/greeting.txt\n');
  expect(model.results().slice(0, 3)).toEqual([
    'Ticket 7: the greeting has a typo.',
    'The user answered: Hello',
    expect.stringContaining('denied'),
  ]);
  const advertised = model.requests[0].tools.map((tool) => tool.function.name);
  expect(advertised).toEqual(expect.arrayContaining(['ticket', 'grep']));
  expect(advertised).not.toContain('run_command');
});

test('fixes a published package, asking before each command and edit', async () => {
  const { root, script, expectFixed } = bugFix();
  const { model, tenon } = await setUp(script, { workspace: root });
  const asked = [];
  const result = await tenon.run('Fix the tests', { onApproval: ({ proposal }) => asked.push(proposal.kind) > 0 });

  expect(result).toMatchObject({ status: 'done', text: 'Fixed.', steps: 6, changedFiles: ['index.js'] });
  expect(asked).toEqual(['command', 'changes', 'command']);
  expectFixed(model);
});

test("a turn's handler beats the instance's, and turns that run at once keep to their own", async () => {
  const heard = [];
  let release;
  const allAsked = new Promise((resolve) => {
    release = resolve;
  });
  const handler = (name) => async (asked) => {
    if (heard.push(`${name} got ${asked.question}`) === 3) release();
    await allAsked;
    return name;
  };
  const { tenon } = await setUp(asking, { onQuestion: handler('instance') });
  const said = [];
  const results = await Promise.all([
    tenon.run('one', {
      onQuestion: handler('first'),
      onEvent: (event) => event.type === 'user' && said.push(event.text),
    }),
    tenon.run('two', { onQuestion: handler('second') }),
    tenon.run('three', { onQuestion: undefined }),
  ]);

  expect(heard.sort()).toEqual(['first got one', 'instance got three', 'second got two']);
  expect(results.map(({ text }) => text.split(': ')[1])).toEqual(['first', 'second', 'instance']);
  expect(said).toEqual(['one']);
  expect((await tenon.run('four', { session: results[0].session })).text).toBe('The user answered: instance');
});

test('text arrives while the reply is still being written, and each word once', async () => {
  let release;
  const hold = new Promise((resolve) => {
    release = resolve;
  });
  const { tenon } = await setUp([{ text: 'Looking. ', hold, ...call('list_files') }, 'Empty.']);
  const pieces = [];
  await tenon.run('Go', { onText: (text) => release(pieces.push(text)) });
  expect(pieces.join('')).toBe('Looking. \n\nEmpty.');
});

test('with no handlers, questions are left to judgment and changes are denied', async () => {
  expect((await (await setUp(asking)).tenon.run('Which?')).text).toContain('best judgment');
  expect((await (await setUp(writing)).tenon.run('a.txt')).text).toContain('nobody is here');
});

test('only an explicit yes approves, and a handler that throws stops the turn', async () => {
  const { tenon, workspace } = await setUp(writing);
  for (const answer of ['yes', 1, undefined, null, false, { approved: false, note: 'Not there' }]) {
    expect((await tenon.run('a.txt', { onApproval: () => answer })).text).toContain(answer?.note ?? 'denied');
  }
  await expect(tenon.run('a.txt', { onApproval: () => ({ approved: 'yes' }) })).rejects.toThrow('approved');
  await expect(tenon.run('a.txt', { onApproval: () => Promise.reject(new Error('Offline')) })).rejects.toThrow(
    'Offline',
  );
  expect(existsSync(join(workspace, 'a.txt'))).toBe(false);

  await tenon.run('a.txt', { onApproval: () => ({ approved: true, revisions: { 'a.txt': 'mine\n' } }) });
  expect(readFileSync(join(workspace, 'a.txt'), 'utf8')).toBe('mine\n');
});

test('a signal or closing stops a turn, even inside a tool that never returns', async () => {
  let entered = () => {};
  const hang = { name: 'hang', description: 'Waits', run: () => new Promise(() => entered()) };
  const { tenon } = await setUp(() => call('hang'), { approval: 'auto', tools: [hang] });
  const stop = new AbortController();
  entered = () => stop.abort();
  const { status, session } = await tenon.run('Go', { signal: stop.signal });
  expect(status).toBe('stopped');

  const inside = new Promise((resolve) => {
    entered = resolve;
  });
  const running = tenon.run('Again', { session });
  await inside;
  await expect(tenon.run('Too', { session })).rejects.toThrow('still running');
  await tenon.close();
  expect((await running).status).toBe('stopped');
  await expect(tenon.run('Late')).rejects.toThrow('has been closed');
});

test.each([
  [{ onAproval: () => true }, 'onAproval'],
  [{ toolGroups: ['file'] }, '"file" is not a value of toolGroups'],
  [{ settings: { maxSteps: 0 } }, 'maxSteps'],
  [{ tools: [{ name: 'bash', description: 'Mine', run() {} }] }, 'belongs to a built-in tool'],
  [{ tools: [{ name: 'a.b', description: 'Mine', run() {} }] }, 'letters, digits'],
  [{ workspace: '/no/such/folder' }, '/no/such/folder'],
])('refuses %o', async (options, cause) => {
  await expect(createTenon({ env: testEnv(), workspace: makeProject(), ...options })).rejects.toThrow(cause);
});

test('undo and redo take back a turn, and ask about a conflict', async () => {
  const { tenon, workspace } = await setUp(writing, { approval: 'auto' });
  const { session } = await tenon.run('a.txt');
  writeFiles(workspace, { 'a.txt': 'mine\n' });
  expect(await tenon.undo()).toMatchObject({ done: false, conflicts: [{ diff: { path: 'a.txt' } }] });
  expect(await tenon.undo({ session, overwrite: true })).toMatchObject({ done: true, state: 'undone' });
  expect(existsSync(join(workspace, 'a.txt'))).toBe(false);
  await tenon.redo();
  expect(readFileSync(join(workspace, 'a.txt'), 'utf8')).toBe('mine\n');
  await expect(tenon.undo({ overwirte: true })).rejects.toThrow('overwirte');
});
