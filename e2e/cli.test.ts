import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runCli, startCli } from './support/cli.ts';
import { call, startModelServer, textOf } from './support/model-server.ts';
import { brokenMinimist, makeProject, testEnv, writeFiles } from './support/project.ts';

async function setUp(script = [], cwd = makeProject({ 'a.txt': 'one\n' }), server = {}) {
  const model = await startModelServer(script, server);
  onTestFinished(model.close);
  const env = testEnv(model.env);
  const tenon = (args, more = {}) => runCli(args, { cwd, ...more, env: { ...env, ...more.env } });
  return { model, env, cwd, tenon };
}

const readA = call('read_file', { path: 'a.txt' });
const editA = call('edit_file', { path: 'a.txt', old_string: 'one', new_string: 'two' });

describe('tenon run', () => {
  test('fixes a published package and sees its tests pass', async () => {
    const { root, source, good, bad, testCommand } = brokenMinimist();
    const runTests = call('run_command', { command: testCommand });
    const edit = call('edit_file', { path: 'index.js', old_string: bad, new_string: good });
    const { model, tenon } = await setUp(
      [runTests, call('grep', { pattern: '0x\\[' }), call('read_file', { path: 'index.js' }), edit, runTests, 'Fixed.'],
      root,
    );
    const { code, stdout } = await tenon(['run', 'Fix the tests', '--approval', 'auto', '--output', 'json']);

    expect(JSON.parse(stdout)).toMatchObject({
      status: 'done',
      text: 'Fixed.',
      steps: 6,
      changed_files: ['index.js'],
      usage: { output: 120 },
    });
    expect(code).toBe(0);
    expect(readFileSync(join(root, 'index.js'), 'utf8')).toBe(source);
    expect(model.results()[0]).toMatch(/# fail +\d/);
    expect(model.results()[4]).toMatch(/# ok/);
    expect(model.results().slice(1, 4).join()).not.toContain(root);
  });

  test('prints only the answer, a call a line, or an event a line', async () => {
    const { tenon } = await setUp([readA, 'Answer.', readA, 'Answer.', readA, 'Answer.']);
    expect((await tenon(['run', 'hi'])).stdout).toBe('Answer.\n');
    expect((await tenon(['run', 'hi'], { env: { TENON_OUTPUT_MODE: ' Actions ' } })).stdout).toMatch(
      /^read_file .*a\.txt.* \[done\]\n$/,
    );
    const lines = (await tenon(['run', 'hi', '--output', 'stream-json'])).stdout.trim().split('\n');
    const types = lines.map((line) => JSON.parse(line).type).filter((type) => type !== 'streamed');
    expect(types).toEqual(['turn_started', 'user', 'reply', 'proposed', 'result', 'reply', 'turn_ended']);
  });

  test('with nobody to ask, denies an edit and names the flag, and withholds questions', async () => {
    const { model, cwd, tenon } = await setUp([readA, editA, call('clarify', { question: 'Which?' })]);
    const { stderr } = await tenon(['run', '-', '--approval', 'yolo'], { input: 'from stdin' });
    expect(stderr).toContain('"yolo" is not an approval mode');
    expect(textOf(model.requests[0].messages[1])).toBe('from stdin');
    expect(model.requests[0].tools.map((tool) => tool.function.name)).not.toContain('clarify');
    expect(model.results()[1]).toMatch(/^Error: .*--approval.*Do not retry/s);
    expect(model.results()[2]).toMatch(/no interactive channel.*best judgment/);
    expect(readFileSync(join(cwd, 'a.txt'), 'utf8')).toBe('one\n');
  });

  test('exits 3 at the step limit, and goes on from there with what it had read', async () => {
    const { model, cwd, tenon } = await setUp([readA, editA]);
    const first = await tenon(['run', 'go', '--max-steps', '1']);
    expect(first.code).toBe(3);
    expect(first.stderr).toContain('To continue: tenon run --session');
    expect((await tenon(['run', 'go on', '--continue', '--approval', 'SCOPED'])).code).toBe(0);
    expect(readFileSync(join(cwd, 'a.txt'), 'utf8')).toBe('two\n');
    expect(model.requests[1].messages.slice(0, 2)).toEqual(model.requests[0].messages);
  });

  test('exits 130 on an interrupt, with the command ended', async () => {
    const { cwd, env } = await setUp([call('run_command', { command: 'touch started; sleep 300' })]);
    const { child, done } = startCli(['run', 'go', '--approval', 'auto', '--output', 'json'], { cwd, env });
    await expect.poll(() => existsSync(join(cwd, 'started'))).toBe(true);
    child.kill('SIGINT');
    const { code, stdout } = await done;
    expect([code, JSON.parse(stdout).status]).toEqual([130, 'stopped']);
  });

  test('exits 1 on a wrong key and says so', async () => {
    const { tenon } = await setUp([], undefined, { key: 'right' });
    const { code, stdout, stderr } = await tenon(['run', 'hi'], { env: { TENON_API_KEY: 'wrong' } });
    expect([code, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(/key/);
  });

  test.for([
    [['run', 'hi', '--mode', 'wild'], /"wild" is not a value of mode; choose from build, plan, assess/],
    [['run', 'hi', '--disable', 'lsp,nothing'], /"nothing" is not a value of disable/],
    [['run', 'hi', '--max-steps', 'many'], /maxSteps/],
    [['run', 'hi', '--output', 'xml'], /"xml" is not an output format/],
    [['run', 'hi', '--workspace', 'gone'], /gone does not exist/],
    [['run', 'hi', '--session', 'nope'], /no session "nope"/],
    [['run', 'hi', '--continue'], /no session to continue/],
    [['run', 'hi', '--base-url', 'not a url'], /is not a server address/],
    [['sessions', 'delete', 'nope', '--output', 'xml'], /"xml" is not an output format/],
    [['run', ' '], /prompt is empty/],
    [['run', 'hi', '--frob'], /unknown option/],
    [['serve', 'a.txt'], /a\.txt is not a folder/],
    [['frobnicate'], /frobnicate does not exist/],
  ])('%j is a usage error', async ([args, message]) => {
    const { model, tenon } = await setUp();
    const { code, stderr } = await tenon(args);
    expect(stderr).toMatch(message);
    expect([code, model.requests.length]).toEqual([2, 0]);
  });

  test('reads stdin in the encoding that it comes in, and refuses too much of it', async () => {
    const { model, tenon } = await setUp();
    await tenon(['run', '-', '--workspace', ' . ', '--no-LSP'], { input: Buffer.from('\uFEFFcafé', 'utf16le') });
    expect(textOf(model.requests[0].messages.at(-1))).toBe('café');
    const refused = await tenon(['run', '-'], { input: Buffer.alloc(40 * 2 ** 20, 'x') });
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('more than 32 MiB') });
  });

  test('refuses a broken settings file by its line', async () => {
    const { env, tenon } = await setUp();
    writeFiles(env.TENON_HOME, { 'config.json': '{\n  "maxSteps": 3\n  "mode": "plan"\n}' });
    expect(await tenon(['run', 'hi'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('config.json, line 3'),
    });
  });

  test('leaves out disabled groups, and keeps secrets out of the debug log', async () => {
    const secret = `ghp_${'a1B2'.repeat(9)}`;
    const { model, env, tenon } = await setUp([call('run_command', { command: 'true' })]);
    const { stdout } = await tenon([
      'run',
      `use ${secret}`,
      '--no-shell',
      '--disable',
      'Edit',
      '--debug',
      '--output',
      'json',
    ]);
    expect(model.requests[0].tools.map((tool) => tool.function.name)).toEqual([
      'read_file',
      'list_files',
      'grep',
      'glob',
      'todo_write',
      'task',
      'tools_load',
    ]);
    expect(model.results()[0]).toMatch(/^Error: run_command is disabled/);
    const log = readFileSync(join(env.TENON_HOME, 'logs', `${JSON.parse(stdout).session}.jsonl`), 'utf8');
    expect(log).toContain('run_command');
    expect(log).not.toContain(secret);
  });

  test('five at once on an empty data folder all work', async () => {
    const { tenon } = await setUp();
    const runs = await Promise.all([1, 2, 3, 4, 5].map((n) => tenon(['run', `job ${n}`])));
    expect(runs.map(({ code, stderr }) => code || stderr)).toEqual(['', '', '', '', '']);
    expect(JSON.parse((await tenon(['sessions', '--output', 'json'])).stdout)).toHaveLength(5);
  });
});

test('tenon tool prints what a model would get, and remembers what was read', async () => {
  const { cwd, tenon } = await setUp();
  const edit = ['tool', 'acp_edit_file', JSON.stringify(editA.calls[0].args), '--approval', 'auto'];
  expect(await tenon(edit)).toMatchObject({ code: 1, stdout: expect.stringMatching(/^Error: .*read/i) });
  expect(await tenon(['tool', 'read_file', '{"path":"a.txt"}'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('one'),
  });
  expect((await tenon(edit)).code).toBe(0);
  expect(readFileSync(join(cwd, 'a.txt'), 'utf8')).toBe('two\n');
});

test('tenon sessions lists, searches, exports and deletes', async () => {
  const { tenon } = await setUp([readA, 'The quokka is fine.']);
  const { session } = JSON.parse((await tenon(['run', 'Look at the zoo\nplease', '--output', 'json'])).stdout);
  expect((await tenon(['sessions'])).stdout).toMatch(new RegExp(`^${session} .* Look at the zoo\n$`));
  expect((await tenon(['sessions', 'search', 'QUOKKA', 'is'])).stdout).toContain('The quokka is fine.');
  expect((await tenon(['sessions', 'show', session])).stdout).toMatch(/^# Look at the zoo.*\*\*read_file\*\*.*quokka/s);
  expect(JSON.parse((await tenon(['sessions', 'export', session, '--format', 'json'])).stdout).events.at(-1).type).toBe(
    'turn_ended',
  );
  expect((await tenon(['sessions', 'delete', session])).code).toBe(0);
  expect((await tenon(['sessions', 'search', 'quokka'])).stdout).toBe('');
});

test('tenon schema describes the settings file', async () => {
  const { tenon } = await setUp();
  const { properties, required } = JSON.parse((await tenon(['schema'])).stdout);
  expect(properties.approval).toMatchObject({ enum: ['manual', 'scoped', 'auto'], default: 'manual' });
  expect(properties.gate.properties.test.properties.mode.enum).toEqual(['block', 'report']);
  expect(required).toBeUndefined();
});

test('with no display, tenon says so and serves the browser interface', async () => {
  const { cwd, env } = await setUp();
  const { child, printing, printed, done } = startCli([], {
    cwd,
    env: { ...env, DISPLAY: '', WAYLAND_DISPLAY: '', ELECTRON_OVERRIDE_DIST_PATH: cwd },
  });
  const page = await fetch(await printing(/http\S+(?=\n)/));
  expect(await page.text()).toContain('<title>Tenon');
  child.kill();
  expect((await done).code).toBe(0);
  expect(printed.stderr).toContain('opens in the browser instead');
});

test('compiled code is kept for the next start, and a damaged or outdated copy does no harm', async () => {
  const [cwd, env] = [makeProject({ 'a.txt': 'hello\n' }), testEnv()];
  const read = () => runCli(['tool', 'read_file', '{"path": "a.txt"}'], { cwd, env });
  const folder = join(env.TENON_HOME, 'compiled');
  await read();
  const engine = join(
    folder,
    readdirSync(folder).find((name) => name.startsWith('engine-')),
  );
  const { mtimeMs } = statSync(engine);
  await read();
  expect(statSync(engine).mtimeMs).toBe(mtimeMs);

  writeFileSync(engine, readFileSync(engine).fill(7, 1000, 90_000));
  writeFileSync(join(folder, 'engine-earlier.cjs.1'), '');
  expect(await read()).toMatchObject({ code: 0, stdout: expect.stringContaining('hello') });
  expect(readdirSync(folder).filter((name) => name.startsWith('engine-'))).toEqual([basename(engine)]);
});
