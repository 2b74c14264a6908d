import { expect, test } from 'vitest';
import { mockServer } from '../../../e2e/support/languages.ts';
import { call } from '../../../e2e/support/model-server.ts';
import { writeFiles } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { historyOf } from '../checkout/history/history.ts';
import { sha256 } from '../store/hash.ts';

/** A reply that stays incomplete until `release` is called. */
function held(reply) {
  let release;
  const hold = new Promise((resolve) => {
    release = resolve;
  });
  return { reply: { ...reply, text: 'Now', hold }, release };
}

const historyIn = async ({ engine, workspace }) => historyOf(await engine.checkout(workspace));

/** Looking into the history would cut the warm-up off, so this asks the store. */
const hasStored = ({ engine }, text) => engine.blobs.keep(sha256(Buffer.from(text)));

test('the project is read while the reply streams, and a save after that is still not the command’s', async () => {
  const { reply, release } = held(call('run_command', { command: 'rm a.txt' }));
  const tenon = await startTenon({ files: { 'a.txt': 'first\n', 'b.txt': 'other\n' }, script: [reply] });
  const turn = tenon.turn();
  await expect.poll(() => hasStored(tenon, 'first\n')).toBe(true);
  expect(tenon.exists('a.txt')).toBe(true);
  writeFiles(tenon.root, { 'a.txt': 'saved later\n', 'b.txt': 'mine\n' });
  release();
  await turn;

  const [command] = (await historyIn(tenon)).entries().filter(({ kind }) => kind === 'command');
  expect(command.changes.map(({ path }) => path)).toEqual(['a.txt']);
  expect(String(tenon.engine.blobs.get(command.changes[0].before))).toBe('saved later\n');
});

test('a write does not wait for a warm-up', async () => {
  const tenon = await startTenon({ files: { 'a.txt': 'a\n' } });
  const history = await historyIn(tenon);
  const warming = history.warmUp(new AbortController().signal);
  const change = { path: 'b.txt', before: null, after: Buffer.from('b\n') };
  const writing = history.write({ kind: 'edit', title: 'Create b.txt' }, [change]);
  await expect(warming).rejects.toThrow(/abort/i);
  await writing;
  expect(tenon.read('b.txt')).toBe('b\n');
});

test('the scan for the checks lets a warm-up finish', async () => {
  const history = await historyIn(await startTenon({ files: { 'a.txt': 'a\n' } }));
  const [, versions] = await Promise.all([
    history.warmUp(new AbortController().signal),
    history.versions({ scan: true }),
  ]);
  expect(versions.map(({ path }) => path)).toContain('a.txt');
});

test('the language server has the file that was read before the reply that edits it is complete', async () => {
  const server = mockServer();
  const { reply, release } = held(call('edit_file', { path: 'a.ts', old_string: '1', new_string: '2' }));
  const script = [call('read_file', { path: 'a.ts' }), reply];
  const tenon = await startTenon({ files: { 'a.ts': 'const a = 1;\n' }, env: server.env, script });
  const turn = tenon.turn();
  await expect.poll(() => server.heard().map(({ method }) => method)).toContain('textDocument/didOpen');
  expect(tenon.read('a.ts')).toBe('const a = 1;\n');
  release();
  await turn;
  expect(tenon.results().at(-1).text).toContain('No new errors in a.ts');
  expect(server.pids()).toHaveLength(1);
});

test('in plan mode no server starts and no file is stored', async () => {
  const server = mockServer();
  const slow = () => ({ text: 'A plan', hold: new Promise((resolve) => setTimeout(resolve, 1000)) });
  const script = [call('read_file', { path: 'a.ts' }), slow];
  const files = { 'a.ts': 'const a = 1;\n' };
  const tenon = await startTenon({ files, env: server.env, script, settings: { mode: 'plan' } });
  await tenon.turn();
  expect(server.heard()).toEqual([]);
  expect(hasStored(tenon, files['a.ts'])).toBe(false);
});
