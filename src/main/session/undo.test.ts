import { chmodSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { raw, startEditing, treeOf } from '../../../e2e/support/files.ts';
import { call, textOf } from '../../../e2e/support/model-server.ts';
import { makeProject } from '../../../e2e/support/project.ts';

const lines = (changed: Record<number, string> = {}) =>
  Array.from({ length: 20 }, (_, index) => `${changed[index + 1] ?? `line ${index + 1}`}\n`).join('');
const read = (path: string) => call('read_file', { path });
const edit = (path: string, line: number, next: string, old = `line ${line}`) =>
  call('edit_file', { path, old_string: `${old}\nline ${line + 1}\n`, new_string: `${next}\nline ${line + 1}\n` });
const waitFor = (name: string) => `until [ -e ${name} ]; do sleep 0.02; done`;

describe('undo', () => {
  test('spares what the user did since, tells the model, and can be redone after a restart', async () => {
    const tenon = await startEditing({ 'a.txt': lines(), 'old.txt': 'old\n', 'other.txt': '' });
    const timeOfOther = statSync(join(tenon.root, 'other.txt')).ctimeMs;
    await tenon.work(read('a.txt'), edit('a.txt', 1, 'agent'), 'rm old.txt');
    tenon.save({ 'mine.txt': 'mine\n', 'a.txt': lines({ 1: 'agent', 20: 'user' }) });
    const before = tenon.tree();

    expect(await tenon.undo()).toMatchObject({ done: true, files: ['a.txt', 'old.txt'], conflicts: [] });
    expect(['a.txt', 'old.txt', 'mine.txt'].map(tenon.read)).toEqual([lines({ 20: 'user' }), 'old\n', 'mine\n']);
    expect(statSync(join(tenon.root, 'other.txt')).ctimeMs).toBe(timeOfOther);
    await tenon.turn('And now?');
    expect(textOf(tenon.model.requests.at(-1).messages.at(-2))).toMatch(/user undid .*"Go\.".*a\.txt.*old\.txt/s);

    await tenon.close();
    const again = await startEditing({}, { env: tenon.env, location: tenon.workspace, session: tenon.session });
    await again.redo();
    expect(again.tree()).toEqual(before);
  });

  test('a file saved between two steps of a turn is not taken for the work of either', async () => {
    const tenon = await startEditing({ a: lines() });
    const saving = () => {
      tenon.save({ mine: 'x', a: lines({ 1: 'first', 2: 'user' }) });
      return call('run_command', { command: `sed 's/^line 3$/second/' a > b && mv b a` });
    };
    await tenon.work(`sed 's/^line 1$/first/' a > b && mv b a`, saving);
    const { files } = await tenon.client.request('changes/list', { session: tenon.session });
    expect(files).toMatchObject([{ path: 'a', added: 2, removed: 2 }]);
    await tenon.undo();
    expect([tenon.read('a'), tenon.read('mine')]).toEqual([lines({ 2: 'user' }), 'x']);
  });

  test('a conflict is shown first, then spared or overwritten, and redo brings overwritten work back', async () => {
    const tenon = await startEditing({ a: lines() });
    await tenon.work(read('a'), edit('a', 1, 'agent'), call('write_file', { path: 'new/b', content: 'b' }));
    const mine = lines({ 1: 'user', 9: 'user' });
    tenon.save({ a: mine });

    const question = await tenon.restore('undo');
    expect(question).toMatchObject({ done: false, files: ['new/b'], text: expect.stringMatching(/-user\n +\+line 1/) });
    expect(tenon.exists('new/b')).toBe(true);
    expect((await tenon.restore('undo', { spare: true })).text).toContain('Spared:\n  a');
    expect([tenon.read('a'), tenon.exists('new')]).toEqual([mine, false]);
    await tenon.redo();
    await tenon.restore('undo', { overwrite: true });
    expect(tenon.read('a')).toBe(lines({ 9: 'user' }));
    await tenon.redo();
    expect([tenon.read('a'), tenon.read('new/b')]).toEqual([mine, 'b']);
  });

  test('a file that was made and then worked on, deleted and made again, or edited and deleted, is a conflict', async () => {
    const tenon = await startEditing({ deleted: 'x', edited: 'x' });
    await tenon.work('echo 1 > made; rm deleted; echo 2 > edited');
    tenon.save({ made: '1\nmine\n', deleted: 'mine' });
    rmSync(join(tenon.root, 'edited'));
    const before = tenon.tree();
    expect((await tenon.undo()).conflicts).toHaveLength(3);
    expect(tenon.tree()).toEqual(before);
  });

  test('turns go back one by one or out of order, and forward again', async () => {
    const tenon = await startEditing({ a: lines() });
    const first = await tenon.work(read('a'), edit('a', 1, 'one'));
    await tenon.work(edit('a', 5, 'two'));
    await tenon.work('true');
    await tenon.undo(first);
    expect(tenon.read('a')).toBe(lines({ 5: 'two' }));
    await expect(tenon.undo(first)).rejects.toThrow('undone already');
    await tenon.undo();
    await expect(tenon.undo()).rejects.toThrow('nothing to undo');
    await tenon.redo();
    expect(tenon.read('a')).toBe(lines({ 5: 'two' }));
    const { markdown } = await tenon.client.request('commands/run', { session: tenon.session, name: 'redo' });
    expect([markdown, tenon.read('a')]).toEqual([expect.stringContaining('Redid'), lines({ 1: 'one', 5: 'two' })]);
  });

  test('undo then redo is the identity for any run of commands', async () => {
    const name = fc.constantFrom('a', 'b', 'd', 'd/x', 'd/e', 'd/e/y', '"ü n"', './-r');
    const command = fc
      .tuple(fc.nat(8), name, name)
      .map(
        ([kind, one, other]) =>
          [
            ...[
              `rm -rf ${one}`,
              `echo ${kind} >> ${one}`,
              `mkdir -p ${one}`,
              `mv ${one} ${other}`,
              `cp -R ${one} ${other}`,
            ],
            ...[`[ -f ${one} ] && chmod 755 ${one}`, `rm -rf ${one}; ln -s "$PWD"/${other} ${one}`],
            ...[`rm -rf ${one}; printf '\\0\\377' > ${one}`, `rm -rf ${one}; mkdir ${one}; : > ${one}/x`],
          ][kind],
      );
    const turns = fc.sample(fc.array(command, { minLength: 2, maxLength: 5 }), { seed: 13, numRuns: 25 });
    const tenon = await startEditing({ a: raw('caf\xE9\r\n'), b: 'b', 'd/x': 'x\n', 'd/e/y': 'y\n' });
    const start = tenon.tree();
    const states = [];
    for (const commands of turns) {
      const before = tenon.tree();
      const turn = await tenon.work(commands[0], commands.slice(1).join('; '));
      const after = tenon.tree();
      if (!tenon.events.some((event) => event.type === 'changed' && event.turn === turn)) continue;
      await tenon.undo(turn);
      expect(tenon.tree(), commands.join('; ')).toEqual(before);
      await tenon.redo(turn);
      expect(tenon.tree(), commands.join('; ')).toEqual(after);
      states.push(turn);
    }
    expect(states.length).toBeGreaterThan(20);
    for (const turn of states.reverse()) await tenon.undo(turn);
    expect(tenon.tree()).toEqual(start);
  });

  test('a mode that the user has set since stays, and nothing is written through a new symlink', async () => {
    const outside = makeProject();
    const tenon = await startEditing({ a: 'a\n', 'd/x': 'x' });
    await tenon.work('echo b >> a; rm d/x');
    chmodSync(join(tenon.root, 'a'), 0o600);
    rmSync(join(tenon.root, 'd'), { recursive: true });
    symlinkSync(outside, join(tenon.root, 'd'));
    expect((await tenon.undo()).uncovered).toEqual(['d/x (something else is in its place)']);
    expect([tenon.tree().a, treeOf(outside)]).toEqual(['600 a\n', {}]);
  });

  test('covers a command that was stopped', async () => {
    const tenon = await startEditing({ a: 'a' });
    const turn = tenon.work('rm a; sleep 60');
    await expect.poll(() => tenon.exists('a')).toBe(false);
    await tenon.stop();
    await turn;
    await tenon.undo();
    expect(tenon.read('a')).toBe('a');
  });
});

describe('what cannot be told', () => {
  test('after a long command it lists the files and asks', async () => {
    const tenon = await startEditing({ a: lines() });
    const turn = tenon.work(read('a'), edit('a', 1, 'agent'), `touch built; ${waitFor('mine')}`);
    await expect.poll(() => tenon.exists('built')).toBe(true);
    await setTimeout(2100);
    tenon.save({ mine: 'x' });
    await turn;
    expect(await tenon.restore('undo')).toMatchObject({ done: false, files: ['a'], uncertain: ['built', 'mine'] });
    await tenon.client.request('changes/undo', { session: tenon.session, answer: { uncertain: ['built'] } });
    expect([tenon.read('a'), Object.keys(tenon.tree())]).toEqual([lines(), ['a', 'mine']]);
  });

  test("a background job's later changes belong to its turn, and are asked about", async () => {
    const tenon = await startEditing();
    const job = `echo up; ${waitFor('go')}; touch late; sleep 60`;
    const first = await tenon.work(call('run_command', { command: job, background: true }));
    await tenon.work(call('write_file', { path: 'go', content: '' }));
    await expect.poll(() => tenon.exists('late')).toBe(true);
    expect(await tenon.restore('undo', {}, first)).toMatchObject({ done: false, uncertain: ['late'] });
    await tenon.undo(first);
    expect(Object.keys(tenon.tree())).toEqual(['go']);
  });

  test('what another session edits during a command is not that command', async () => {
    const tenon = await startEditing();
    const { client, workspace } = tenon;
    const turn = tenon.work(`touch started; ${waitFor('theirs')}`);
    await expect.poll(() => tenon.exists('started')).toBe(true);
    const { id: session } = await client.request('sessions/create', { workspace });
    await client.request('sessions/callTool', {
      session,
      name: 'write_file',
      arguments: '{"path":"theirs","content":""}',
    });
    await tenon.undo(await turn);
    expect(Object.keys(tenon.tree())).toEqual(['theirs']);
  });
});

test("Tenon's own folder is left out of a project that holds it", async () => {
  const root = makeProject({ a: 'a' });
  const env = { TENON_HOME: join(root, '.state') };
  const tenon = await startEditing({}, { location: root, env, host: 'local', settings: { shell: 'unsafe' } });
  await tenon.work('rm a');
  expect(await tenon.undo()).toMatchObject({ files: ['a'], uncovered: [] });
});

describe('the list of changes', () => {
  test('is net, by turn or session, and a hunk or a file of it can be reverted', async () => {
    const crlf = (text: string) => text.replaceAll('\n', '\r\n');
    const tenon = await startEditing({ a: crlf(lines()) });
    const { client, session } = tenon;
    const list = async (turn?: number) => (await client.request('changes/list', { session, turn })).files;
    const first = await tenon.work(read('a'), edit('a', 1, 'one'), edit('a', 9, 'nine'), 'touch scratch', 'rm scratch');
    await tenon.work('echo made > b');
    expect((await list(first)).map(({ path }) => path)).toEqual(['a']);
    const [a, b] = await list();

    await client.request('changes/revert', { session, path: 'a', after: a.after, hunk: 1 });
    expect(tenon.read('a')).toBe(crlf(lines({ 1: 'one' })));
    await expect(client.request('changes/revert', { session, path: 'a', after: a.after })).rejects.toThrow(
      'since it was shown',
    );
    await client.request('changes/revert', { session, path: 'b', after: b.after });
    expect(await list()).toMatchObject([{ path: 'a', added: 1, removed: 1 }]);

    await tenon.work(read('a'), edit('a', 1, 'again', 'one'));
    expect(await list(first)).toMatchObject([{ overtaken: true }]);
    await tenon.undo();
    await tenon.undo(first);
    expect([await list(), tenon.read('a')]).toEqual([[], crlf(lines())]);
  });
});

test('rewinding takes back every later turn, undone or not, and the model no longer hears of them', async () => {
  const tenon = await startEditing({ a: lines() });
  const { client, session } = tenon;
  await tenon.work(read('a'), edit('a', 1, 'one'));
  const second = await tenon.work(edit('a', 1, 'two', 'one'), call('write_file', { path: 'd/b', content: '' }));
  await tenon.work(edit('a', 1, 'three', 'two'));
  await tenon.undo();
  tenon.save({ a: lines({ 1: 'two', 20: 'user' }) });
  await expect(client.request('changes/rewind', { session, to: second })).rejects.toThrow('one of your messages');
  expect(await client.request('changes/rewind', { session, to: second + 1 })).toMatchObject({ done: true });
  expect([tenon.read('a'), tenon.exists('d')]).toEqual([lines({ 1: 'one', 20: 'user' }), false]);
  await tenon.turn('Next');
  expect(JSON.stringify(tenon.model.requests.at(-1).messages.slice(1))).not.toMatch(/two|three|undid/);
  await tenon.undo();
  expect(tenon.read('a')).toBe(lines({ 20: 'user' }));
});
