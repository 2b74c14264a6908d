import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from './support/cli.ts';
import { call, startModelServer } from './support/model-server.ts';
import { makeProject, testEnv, writeFiles } from './support/project.ts';
import { startTenon } from './support/tenon.ts';

async function setUp(script = []) {
  const model = await startModelServer(script);
  onTestFinished(model.close);
  const [cwd, env] = [makeProject(), testEnv(model.env)];
  const tenon = (line: string, input = '') => runCli(line.split(' '), { cwd, env, input });
  const offered = () => model.requests.at(-1).tools.map((tool) => tool.function.name);
  return { model, cwd, env, tenon, offered };
}

const write = call('write_file', { path: 'a.txt', content: 'a' });

test('the flags of a session hold when it is resumed, until others are given', async () => {
  const { model, tenon, offered, cwd, env } = await setUp(['Planned.', write, 'Refused.', write]);
  await tenon('chat --mode plan --no-shell --model m2 --max-cost 2 --checks lint', 'Plan.\n');
  await tenon('run go --continue --approval auto');
  expect([model.requests.at(-1).model, model.results()[0]]).toEqual(['m2', expect.stringContaining('plan mode')]);
  await tenon('run go --continue --mode build --no-web');
  expect(existsSync(join(cwd, 'a.txt'))).toBe(true);
  expect(offered()).not.toContain('run_command');
  const { client, workspace, session: unused } = await startTenon({ env, location: cwd });
  const { id: session } = (await client.request('sessions/list', { workspace })).find(({ id }) => id !== unused);
  const { settings } = await client.request('settings/get', { session });
  expect(settings).toMatchObject({ maxCost: 2, gate: { enabled: true, checkers: ['lint'] } });
  await tenon('run go');
  expect([model.requests.at(-1).model, offered().includes('run_command')]).toEqual(['scripted', true]);
});

test('at a card, an unclear answer is asked again and commands work', async () => {
  const { model, tenon, cwd } = await setUp([write, 'Written.', call('delete_file', { path: 'a.txt' })]);
  const { stdout } = await tenon('chat', 'Go.\nyes please\n7\n/usage\n/mode\nbuild\ny\nDelete.\n/exit\n');
  expect(stdout).toMatch(/"yes please" is none of the choices.*"7" is none.*tokens in.*Which mode.*Written\./s);
  expect([readFileSync(join(cwd, 'a.txt'), 'utf8'), model.requests.length]).toEqual(['a', 3]);
});

test('doctor adds no recent project, and a wrong setting does not block undo', async () => {
  const { tenon, env, cwd } = await setUp();
  const { client, workspace } = await startTenon({ env });
  await tenon('doctor');
  expect((await client.request('workspaces/recent', {})).map(({ id }) => id)).toEqual([workspace]);
  await tenon('tool write_file {"path":"a.txt","content":"a"} --approval auto');
  writeFiles(env.TENON_HOME, { 'config.json': '{"maxSteps": "many"}' });
  expect(await tenon('undo')).toMatchObject({ code: 0, stderr: expect.stringContaining('maxSteps must be a number') });
  expect(existsSync(join(cwd, 'a.txt'))).toBe(false);
});
