import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../src/main/config/paths.ts';
import { loadOutputSchema } from '../src/main/surfaces/cli/output-schema.ts';
import { createTenon } from '../src/main/surfaces/library/index.ts';
import { call, startModelServer, textOf } from './support/model-server.ts';
import { makeProject, testEnv } from './support/project.ts';

const files = { '.agents/commands/rev.md': 'Review $ARGUMENTS closely.' };
const write = call('write_file', { path: 'w.txt', content: 'model\n' });
const cut = (text) => ({ text, finish: 'length' });

async function setUp(script = []) {
  const model = await startModelServer(script);
  onTestFinished(model.close);
  const [cwd, env] = [makeProject(files), testEnv(model.env)];
  const definition = `tenon() { "${process.execPath}" "${packagePath('bin/tenon.js')}" "$@"; }; `;
  /** Runs a line in a real shell, whose own standard input stays open and idle. */
  const sh = (line) =>
    new Promise((resolve) =>
      execFile('sh', ['-c', definition + line], { cwd, env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      ),
    );
  async function library() {
    const tenon = await createTenon({ env, workspace: cwd });
    onTestFinished(tenon.close);
    return tenon;
  }
  return { model, cwd, sh, library, sent: (at = -1) => textOf(model.requests.at(at).messages.at(-1)) };
}

test('piped input goes with the prompt or a command, and an idle input holds nothing up', async () => {
  const { sh, sent } = await setUp();
  const { stdout } = await sh('(sleep 1; echo LOG) | tenon run "/Rev a.txt" --output json');
  expect(sent()).toMatch(/Review a.txt closely\..*LOG/s);
  const prefix = JSON.parse(stdout).session.slice(0, 5).toUpperCase();
  expect(await sh(`tenon run "/tmp is full" --session ${prefix}`)).toEqual({ code: 0, stdout: 'Done.\n', stderr: '' });
  expect(sent()).toBe('/tmp is full');
  expect(await sh('tenon run /rve')).toMatchObject({ code: 2, stderr: expect.stringContaining('no command /rve') });
});

test('the result lists what was denied, and output that is lost is a failure', async () => {
  const { sh } = await setUp([write]);
  const { stdout, stderr } = await sh('tenon run go --output json');
  expect(JSON.parse(stdout).denied).toEqual([
    { tool: 'write_file', subject: 'w.txt', reason: expect.stringContaining('--approval') },
  ]);
  expect(stderr).toContain('1 call was denied: write_file.');
  const failed = (cause) => ({ code: 1, stderr: expect.stringContaining(cause) });
  if (existsSync('/dev/full')) expect(await sh('tenon run hi >/dev/full')).toMatchObject(failed('ENOSPC'));
  expect(await sh('ulimit -f 1; tenon schema >schema.json')).toMatchObject(failed('EFBIG'));
  expect(await sh('unset TENON_MODEL TENON_BASE_URL; tenon doctor')).toMatchObject(failed('No model is set up'));
});

test('a reply is corrected until it matches the output schema, or the run fails', async () => {
  const { sh, sent } = await setUp(['{"n": "one"}', 'Here:\n```json\n{"n": 1}\n```']);
  const run = `tenon run count --output json --output-schema '{"properties":{"n":{"type":"integer"}}}'`;
  expect(JSON.parse((await sh(run)).stdout)).toMatchObject({ text: '{"n":1}', structured_output: { n: 1 }, steps: 2 });
  expect([sent(0), sent(1)]).toEqual([expect.stringContaining('"integer"'), expect.stringContaining('/n must be')]);
  expect(await sh(run)).toMatchObject({ code: 1, stdout: expect.stringMatching(/"failed".*is not JSON/) });
  for (const source of ['gone.json', '{"type": "text"}'])
    expect(() => loadOutputSchema(source)).toThrow('needs a JSON');
  const { read } = loadOutputSchema('{"format": "date"}');
  expect([read('"2026-02-28"').problem, read('"soon"').problem]).toEqual([undefined, expect.stringContaining('date')]);
});

test('a cut or empty reply is completed, and one that stays so is a failure', async () => {
  const { model, library } = await setUp([{ text: 'Looking.', ...call('ls') }, '', cut('It is em'), 'pty.']);
  const tenon = await library();
  const pieces = [];
  const result = await tenon.run('What is here?', { onText: (piece) => pieces.push(piece) });
  expect([result.status, result.text, pieces.join('')]).toEqual(['done', 'It is empty.', 'Looking.\n\nIt is empty.']);
  model.push(cut('a'), cut('b'), cut('c'), '', ' ', '');
  expect(await tenon.run('Why?')).toMatchObject({
    status: 'failed',
    text: 'abc',
    message: expect.stringContaining('cut off'),
  });
  expect(await tenon.run('Why?')).toMatchObject({ status: 'failed', message: expect.stringContaining('empty') });
  expect(model.refused).toEqual([]);
});

test('a revision is matched to its file however the path is spelled, or nothing is written', async () => {
  const { model, cwd, library, sent } = await setUp();
  const tenon = await library();
  const revise = (decision, step = write) => {
    model.push(step);
    return tenon.run('/rev w.txt', { onApproval: () => ({ approved: true, ...decision }) });
  };
  await expect(revise({ revisions: { 'x.txt': 'mine\n' } })).rejects.toThrow('x.txt, but the call changes w.txt');
  await expect(revise({ revision: { 'w.txt': 'mine\n' } })).rejects.toThrow('revision');
  expect(sent()).toContain('Review w.txt closely.');
  await revise({ revisions: { [join(cwd, 'w.txt')]: null } });
  expect(existsSync(join(cwd, 'w.txt'))).toBe(false);
  await revise({ revisions: { './w.txt': 'mine\n' } });
  const remove = call('delete_file', { path: 'w.txt' });
  await expect(revise({ revisions: { 'w.txt': 'kept\n' } }, remove)).rejects.toThrow('deletes w.txt');
  expect(readFileSync(join(cwd, 'w.txt'), 'utf8')).toBe('mine\n');
});
