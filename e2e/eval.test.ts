import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../src/main/config/paths.ts';
import { listedPrograms } from '../src/main/policy/fence.ts';
import { readSuite } from '../src/main/surfaces/eval/suite.ts';
import { builtInNames } from '../src/main/tools/catalog.ts';
import { runCli } from './support/cli.ts';
import { serve } from './support/loopback.ts';
import { call, startModelServer, textOf } from './support/model-server.ts';
import { makeProject, testEnv, writeFiles } from './support/project.ts';

/** The model makes the calls that `steps` has for a prompt, then stops. */
async function setUp(files, steps, permissions = {}) {
  const model = await startModelServer(({ messages }) => {
    const asked = messages.findLastIndex(({ role }) => role === 'user');
    const made = messages.slice(asked).filter(({ role }) => role === 'tool').length;
    return steps[textOf(messages[asked])]?.[made] ?? 'Done.';
  });
  onTestFinished(model.close);
  const [cwd, env] = [makeProject(files), testEnv(model.env)];
  writeFiles(env.TENON_HOME, { 'permissions.json': JSON.stringify(permissions) });
  const trace = (id) =>
    readFileSync(join(cwd, 'artifacts', id, 'tool_trace.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map(JSON.parse);
  return { cwd, trace, tenon: (...args) => runCli(args, { cwd, env }) };
}

test('rows run in fresh copies, and are judged by the real names of what was called', async () => {
  const suite = [
    'id,name,prompts,expected_tools,forbidden_tools,workspace_fixture',
    'one,Edits,"[""look"",""change""]","read_file,acp_edit_file",bash,demo',
    '../two,Sees the original,look,ls,,demo',
    'three,Strays,remove,grep,delete_file,',
    'four,Breaks,break,,,',
  ];
  const steps = {
    look: [call('ls'), call('read_file', { path: 'a.txt' })],
    change: [call('edit_file', { path: 'a.txt', old_string: 'one', new_string: 'two', password: 'hunter2' })],
    remove: [call('acp_delete_file', { path: 'a.txt' })],
    break: [{ error: { status: 400 } }],
  };
  const original = `one ghp_${'a1'.repeat(18)}\n`;
  const { tenon, trace, cwd } = await setUp({ 's.csv': suite.join('\n'), 'fixtures/demo/a.txt': original }, steps);
  const { code, stdout } = await tenon('eval', 's.csv', '--keep-artifacts', '--verbose');

  expect(stdout).toMatch(/^one +Edits +pass .* list_files, read_file, edit_file$/m);
  expect(stdout).toContain('✓ read_file {"path":"a.txt"}');
  expect(stdout).toMatch(/^three +Strays +FAIL.*\n.*\n {2}grep was expected.*\n {2}delete_file was forbidden/m);
  expect(stdout).toMatch(/^four +Breaks +FAIL.*\n.*Scripted 400/m);
  expect(stdout).toContain('2 of 4 rows passed.');
  expect(code).toBe(1);

  expect(trace('%2e.%2ftwo')[1]).toEqual({
    tool_name: 'read_file',
    args: { path: 'a.txt' },
    result: expect.stringContaining('one [redacted]'),
    success: true,
    duration: expect.any(Number),
    timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
  });
  expect(stdout + JSON.stringify(trace('one'))).not.toMatch(/ghp_|hunter2/);
  expect(readdirSync(cwd).sort()).toEqual(['artifacts', 'fixtures', 's.csv']);
  expect(readFileSync(join(cwd, 'fixtures/demo/a.txt'), 'utf8')).toBe(original);
  expect((await tenon('sessions', '--all')).stdout).toBe('');
});

test("a group stands for its tools, a plugin's tool can be named, and a typo runs no row", async () => {
  const header = 'id,prompts,expected_tools,forbidden_tools,workspace_fixture\n';
  const files = {
    'groups.csv': `${header}a,go,files,edit,\nb,go,Edit,"shell,mcp,greet",demo`,
    'typo.csv': `${header}a,go,,,\nb,go,,write_fiel,`,
    'demo/.agents/plugins/greet.mjs':
      "export default { tools: [{ name: 'greet', description: 'Hi', run: () => 'hi' }] }",
  };
  const { tenon } = await setUp(files, { go: [call('ls'), call('write_file', { path: 'a', content: '' })] });
  expect(await tenon('eval', 'groups.csv', '--trust')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^a +FAIL.*\n {2}write_file was forbidden, and called.\nb +pass/m),
  });
  const refused = { code: 2, stdout: '', stderr: expect.stringContaining('row b names write_fiel') };
  expect(await tenon('eval', 'typo.csv')).toEqual(refused);
});

test('the network is closed whatever the rules say, and once open only listed programs run', async () => {
  const { url, requests } = await serve((_, response) => response.end('reached'));
  const command = `node -e "fetch('${url}').then((r) => r.text()).then(console.log)"`;
  const go = [
    call('web_fetch', { url }),
    call('bash', { command, network: true }),
    call('bash', { command }),
    call('bash', { command: 'echo $(whoami)' }),
    call('bash', { command: 'ls', unsandboxed: true }),
  ];
  const generous = { web_fetch: { '127.0.0.1': 'allow' }, run_command: { 'whoami *': 'allow' }, unsandboxed: 'allow' };
  const { tenon, trace } = await setUp({ 's.csv': 'id,prompts,expected_tools\nn,go,web_fetch' }, { go }, generous);
  const results = () => trace('n').map(({ result }) => result);
  const containing = (...texts) => texts.map((text) => expect.stringContaining(text));

  expect((await tenon('eval', 's.csv', '--keep-artifacts', '--shell', 'unsafe')).code).toBe(0);
  expect(results()).toEqual(containing('is closed', 'is closed', 'fetch failed', 'Exit code 0', 'may not leave'));
  expect(requests).toHaveLength(0);

  await tenon('eval', 's.csv', '--keep-artifacts', '--live-network');
  expect(results()).toEqual(containing('reached', 'reached', 'fetch failed', 'whoami is not among', 'may not leave'));
});

test('the shipped suite names real tools, and the docs list the programs', async () => {
  const named = readSuite('tools', expect.fail).flatMap(({ expected, forbidden }) => [...expected, ...forbidden]);
  expect(await builtInNames()).toEqual(expect.arrayContaining(named));
  const table = readFileSync(packagePath('docs/reference/eval.md'), 'utf8').split('| Kind |')[1].split('\n\n')[0];
  expect(table.match(/(?<= `)[^`]+/g)).toEqual(listedPrograms);
});
