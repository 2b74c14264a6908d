import { chmodSync, readlinkSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeRepository } from '../../../e2e/support/git.ts';
import { call } from '../../../e2e/support/model-server.ts';
import { git, writeFiles } from '../../../e2e/support/project.ts';
import { numbered, startWithWorktree } from '../../../e2e/support/worktrees.ts';
import { draftKeys } from '../../shared/drafts.ts';
import { choose, draftOf } from '../../shared/hunks.ts';
import { mergeReview } from '../../shared/worktrees.ts';

const files = { 'a.txt': numbered() };
const review = ({ client, tree }, value) =>
  client.request('drafts/set', { owner: tree.session, key: draftKeys.review(mergeReview), value });

test("merges every kind of change around the user's newer work, uncommitted, and one undo takes it all back", async () => {
  const start = {
    ...files,
    'gone/deep/x': 'x',
    'was-file': 'f',
    'was-folder/x': 'x',
    'run.sh': 'run',
    '.gitignore': '.env\n',
  };
  const uncommitted = { 'a.txt': numbered({ 6: 'before' }), 'mine.txt': 'mine', '.env': 'A=1' };
  const { tree, root, read, exists, client, workspace } = await startWithWorktree({ files: start, uncommitted });
  for (const path of ['gone', 'was-file', 'was-folder']) rmSync(join(tree.path, path), { recursive: true });
  tree.write({
    'a.txt': numbered({ 1: 'model', 6: 'before' }),
    'was-file/x': 'x',
    'was-folder': 'f',
    'new/b.bin': '\0\x01',
    '.env': 'A=2',
  });
  chmodSync(join(tree.path, 'run.sh'), 0o755);
  symlinkSync('a.txt', join(tree.path, 'link'));
  git(tree.path, 'commit', '-m', 'Part of it', 'a.txt');
  writeFiles(root, { 'a.txt': numbered({ 6: 'changed again', 12: 'after' }), 'mine.txt': 'newer' });
  const before = git(root, 'status', '--porcelain');

  expect(await tree.merge()).toMatchObject({ done: true, leftOut: ['.env (ignored by git)'] });
  expect(read('a.txt')).toBe(numbered({ 1: 'model', 6: 'changed again', 12: 'after' }));
  expect(['mine.txt', 'was-file/x', 'was-folder', 'new/b.bin', '.env'].map(read)).toEqual([
    'newer',
    'x',
    'f',
    '\0\x01',
    'A=1',
  ]);
  expect([exists('gone'), statSync(join(root, 'run.sh')).mode & 0o777, readlinkSync(join(root, 'link'))]).toEqual([
    false,
    0o755,
    'a.txt',
  ]);
  expect([git(root, 'log', '--format=%s'), git(root, 'diff', '--cached')]).toEqual(['Start\n', '']);
  expect((await tree.summary()).worktree).toMatchObject({ unmerged: 0, merged: true });

  expect((await client.request('changes/undo', { workspace })).done).toBe(true);
  expect([read('a.txt'), git(root, 'status', '--porcelain')]).toEqual([
    numbered({ 6: 'changed again', 12: 'after' }),
    before,
  ]);
  expect((await tree.summary()).worktree).toMatchObject({ unmerged: 9, merged: false });
});

test('a later merge brings only what is new, unless the earlier one was taken back', async () => {
  const { tree, root, read, client, workspace } = await startWithWorktree({ files });
  const merges = async (worktree, expected) => {
    tree.write({ 'a.txt': numbered(worktree) });
    expect((await tree.merge()).conflicts).toEqual([]);
    expect(read('a.txt')).toBe(numbered(expected));
  };
  await merges({ 1: 'first', 5: 'five' }, { 1: 'first', 5: 'five' });
  writeFiles(root, { 'a.txt': numbered({ 1: 'first', 5: 'polished' }) });
  await merges({ 1: 'second', 5: 'five' }, { 1: 'second', 5: 'polished' });
  expect((await tree.merge()).text).toBe('There is nothing to merge.');

  await client.request('changes/undo', { workspace });
  await merges({ 1: 'second', 5: 'five', 9: 'nine' }, { 1: 'second', 5: 'polished', 9: 'nine' });
  await client.request('changes/undo', { workspace });
  await client.request('changes/redo', { workspace });
  await merges({ 5: 'five', 9: 'NINE' }, { 5: 'polished', 9: 'NINE' });

  git(root, 'checkout', 'a.txt');
  expect((await tree.remove()).lost).toEqual(['a.txt']);
  await merges({ 5: 'five', 9: 'NINE' }, { 5: 'five', 9: 'NINE' });
  await merges({ 5: 'FIVE', 9: 'NINE' }, { 5: 'FIVE', 9: 'NINE' });
});

test("the project's undo and redo go through merges and the turns of worktrees in their order", async () => {
  const { tree, read, client, workspace } = await startWithWorktree({ files });
  const [first, second] = [numbered({ 1: 'one' }), numbered({ 1: 'one', 9: 'nine' })];
  await tree.run('sed -i 1cone a.txt');
  await tree.merge();
  await tree.run('sed -i 9cnine a.txt');
  const after = async (direction) => {
    const { text } = await client.request(`changes/${direction}`, { workspace });
    return [read('a.txt'), tree.read('a.txt'), text.includes(tree.path)];
  };
  expect(await after('undo')).toEqual([first, first, true]);
  expect(await after('undo')).toEqual([numbered(), first, false]);
  expect(await after('redo')).toEqual([first, first, false]);
  expect(await after('redo')).toEqual([first, second, true]);
});

test('a stored review outlasts newer changes; a dropped hunk stays dropped, and a dropped file stays unmerged', async () => {
  const tenon = await startWithWorktree({ files });
  const { tree, root, read, exists } = tenon;
  const proposed = numbered({ 1: 'kept', 6: 'dropped' });
  tree.write({ 'a.txt': proposed, 'b.txt': 'b' });
  const { version } = await tree.proposal();
  const draft = choose(draftOf(numbered(), proposed), 1, 'dropped');
  await review(tenon, { 'a.txt': { draft, edited: true }, 'b.txt': { dropped: true } });
  writeFiles(root, { 'a.txt': numbered({ 12: 'user' }) });

  await expect(tree.merge(version)).rejects.toThrow('changed since this was shown');
  await tree.merge((await tree.proposal()).version);
  expect([read('a.txt'), exists('b.txt')]).toEqual([numbered({ 1: 'kept', 12: 'user' }), false]);
  expect((await tree.proposal()).files.map(({ path }) => path)).toEqual(['b.txt']);
});

test('a conflict writes nothing until it is resolved in review', async () => {
  const tenon = await startWithWorktree({ files: { ...files, 'c.txt': 'c' } });
  const { tree, root, read, exists } = tenon;
  tree.write({ 'a.txt': numbered({ 1: 'one', 6: 'model' }), 'b.txt': 'b', 'c.txt': 'changed' });
  writeFiles(root, { 'a.txt': numbered({ 6: 'user' }) });
  rmSync(join(root, 'c.txt'));
  expect(await tree.merge()).toMatchObject({ done: false, conflicts: ['a.txt', 'c.txt'] });
  expect([read('a.txt'), exists('b.txt')]).toEqual([numbered({ 6: 'user' }), false]);
  expect((await tree.proposal()).files[0].conflict.lines).toEqual([6]);

  const draft = draftOf(read('a.txt'), numbered({ 1: 'one', 6: 'both' }));
  await review(tenon, { 'a.txt': { draft, edited: true, resolved: true }, 'c.txt': { resolved: true } });
  expect((await tree.merge()).done).toBe(true);
  expect(['a.txt', 'b.txt', 'c.txt'].map(read)).toEqual([numbered({ 1: 'one', 6: 'both' }), 'b', 'changed']);
  expect((await tree.proposal()).files).toEqual([]);
});

test('the model resolves a conflict in its worktree, and markers that it leaves are never merged', async () => {
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  const marked = '<<<<<<< project\nuser\n=======\nmodel\n>>>>>>> worktree';
  const edit = call('edit_file', { path: 'a.txt', old_string: marked, new_string: 'both' });
  const script = ['I cannot.', call('read_file', { path: 'a.txt' }), edit];
  const { tree, root, read, client } = await startWithWorktree({ files: { 'a.txt': crlf(numbered()) }, script });
  const { session } = tree;
  tree.write({ 'a.txt': crlf(numbered({ 1: 'one', 6: 'model' })) });
  writeFiles(root, { 'a.txt': crlf(numbered({ 6: 'user', 12: 'twelve' })) });
  const resolve = async (turns) => {
    await client.request('worktrees/resolve', { session });
    const count = async () =>
      (await client.request('sessions/open', { session })).events.filter(({ type }) => type === 'turn_ended').length;
    await expect.poll(count).toBe(turns);
  };

  await resolve(2);
  expect(tree.read('a.txt')).toBe(crlf(numbered({ 1: 'one', 6: marked, 12: 'twelve' })));
  expect((await tree.merge()).text).toContain('It still has conflict markers');
  await resolve(3);
  expect((await tree.merge()).done).toBe(true);
  expect(read('a.txt')).toBe(crlf(numbered({ 1: 'one', 6: 'both', 12: 'twelve' })));
});

test('a merge waits for a running session, and keeps to the rules that deny an edit', async () => {
  const rules = { '.tenon/permissions.json': JSON.stringify({ edit: { 'a.txt': 'deny' } }) };
  const { tree, client, model, read } = await startWithWorktree({
    files: { ...files, ...rules },
    script: { text: 'Hm', hold: true },
  });
  tree.write({ 'a.txt': 'changed' });
  const fork = await client.request('sessions/fork', { session: tree.session });
  await client.request('sessions/send', { session: fork.id, text: 'Go on' });
  await expect.poll(() => model.requests).toHaveLength(1);
  await expect(tree.merge()).rejects.toThrow('is still running in this worktree');
  await expect(tree.remove({ discard: true })).rejects.toThrow('is still running in this worktree');
  await client.request('sessions/stop', { session: fork.id });
  await expect(tree.merge()).rejects.toThrow('Nothing was merged');
  expect(read('a.txt')).toBe(numbered());
});

test("the user's commits that the worktree has taken in are not merged back", async () => {
  const { tree, root, read } = await startWithWorktree({ files: { ...files, 'b.txt': numbered(), 'c.txt': 'c' } });
  const commit = (place, changes) => {
    writeFiles(place, changes);
    git(place, 'add', '.');
    git(place, 'commit', '-m', 'More');
  };
  commit(tree.path, { 'a.txt': numbered({ 1: 'model' }) });
  commit(root, { 'a.txt': numbered({ 9: 'user' }), 'b.txt': numbered({ 9: 'user' }), 'new.txt': 'user' });
  git(tree.path, 'rebase', 'main');
  writeFiles(root, { 'a.txt': numbered({ 9: 'again' }), 'b.txt': numbered(), 'new.txt': 'again' });
  expect(await tree.merge()).toMatchObject({ done: true, files: ['a.txt'] });
  expect(read('a.txt')).toBe(numbered({ 1: 'model', 9: 'again' }));
  commit(root, {});
  expect((await tree.proposal()).files).toEqual([]);
});

test("a commit of the user's stays if only the worktree's branch has it, and not its files", async () => {
  const { tree, root, read } = await startWithWorktree({ files });
  writeFiles(root, { 'a.txt': numbered({ 5: 'user' }) });
  git(root, 'commit', '-am', 'More');
  git(tree.path, 'reset', '--soft', 'main');
  tree.write({ 'a.txt': numbered({ 1: 'model' }) });
  await tree.merge();
  expect(read('a.txt')).toBe(numbered({ 1: 'model', 5: 'user' }));
});

describe('a moved file', () => {
  test.each([{}, { 1: 'model' }])("takes the user's newer changes along from the worktree, with %o", async (edits) => {
    const { tree, root, read, exists, client, workspace } = await startWithWorktree({ files });
    rmSync(join(tree.path, 'a.txt'));
    tree.write({ 'lib/b.txt': numbered(edits), 'other.txt': 'other' });
    writeFiles(root, { 'a.txt': numbered({ 9: 'user' }) });
    expect((await tree.merge()).conflicts).toEqual([]);
    expect([exists('a.txt'), read('lib/b.txt')]).toEqual([false, numbered({ ...edits, 9: 'user' })]);
    expect((await tree.proposal()).files).toEqual([]);
    await client.request('changes/undo', { workspace });
    expect([read('a.txt'), exists('lib')]).toEqual([numbered({ 9: 'user' }), false]);
  });

  test('is a conflict that names its new place if both have changed the same lines', async () => {
    const { tree, root } = await startWithWorktree({ files });
    rmSync(join(tree.path, 'a.txt'));
    tree.write({ 'b.txt': numbered({ 9: 'm' }) });
    writeFiles(root, { 'a.txt': numbered({ 9: 'user' }) });
    expect(await tree.merge()).toMatchObject({ done: false, text: expect.stringContaining('moved to b.txt') });
  });

  test("gets the worktree's changes where the user has put it, in each merge that follows", async () => {
    const { tree, root, read, exists, client, workspace } = await startWithWorktree({ files });
    const first = { 1: 'a long line of the model, which makes it another file' };
    tree.write({ 'a.txt': numbered(first), 'new.txt': 'new' });
    renameSync(join(root, 'a.txt'), join(root, 'b.txt'));
    const { files: written, entry } = await tree.merge();
    expect([written, read('b.txt'), exists('a.txt')]).toEqual([['b.txt', 'new.txt'], numbered(first), false]);
    expect((await tree.proposal()).files).toEqual([]);

    await client.request('history/restore', { workspace, entry, side: 'before', path: 'b.txt' });
    writeFiles(root, { 'b.txt': numbered({ 9: 'u' }) });
    expect((await tree.remove()).lost).toEqual(['a.txt']);
    await tree.merge();
    tree.write({ 'a.txt': numbered({ ...first, 5: 'more' }) });
    await tree.merge();
    expect(read('b.txt')).toBe(numbered({ ...first, 5: 'more', 9: 'u' }));
  });

  test("has its conflict resolved by the model under the worktree's name", async () => {
    const { tree, root, read, client } = await startWithWorktree({ files });
    tree.write({ 'a.txt': numbered({ 6: 'model' }) });
    rmSync(join(root, 'a.txt'));
    writeFiles(root, { 'b.txt': numbered({ 6: 'u' }) });
    expect((await tree.merge()).conflicts).toEqual(['b.txt']);
    await client.request('worktrees/resolve', { session: tree.session });
    await expect.poll(async () => (await tree.summary()).status).toBe('idle');
    expect(tree.read('a.txt')).toContain('<<<<<<< project');
    tree.write({ 'a.txt': numbered({ 6: 'both' }) });
    expect([(await tree.merge()).done, read('b.txt')]).toEqual([true, numbered({ 6: 'both' })]);
  });
});

describe("the user's uncommitted work", () => {
  const committed = { ...files, 'b.txt': numbered(), 'gone.txt': 'gone', 'run.sh': 'run' };
  const uncommitted = { 'a.txt': numbered({ 6: 'mine' }), 'b.txt': numbered({ 3: 'mine' }), 'drafts/new.txt': 'mine' };

  test('stays when git discards it in the worktree, and the merge says so', async () => {
    const location = makeRepository(committed);
    rmSync(join(location, 'gone.txt'));
    chmodSync(join(location, 'run.sh'), 0o755);
    const { tree, root, read, exists } = await startWithWorktree({ location, uncommitted });
    expect(await tree.run('git reset --hard && git clean -fd && sed -i 7cmodel a.txt')).toContain('Exit code 0');
    expect((await tree.summary()).worktree.unmerged).toBe(1);

    const { text, files } = await tree.merge();
    expect([files, text]).toEqual([['a.txt'], expect.stringMatching(/Your uncommitted.*b\.txt.*new\.txt.*gone.*run/s)]);
    expect(['a.txt', 'b.txt', 'drafts/new.txt'].map(read)).toEqual([
      numbered({ 6: 'mine', 7: 'model' }),
      numbered({ 3: 'mine' }),
      'mine',
    ]);
    expect([exists('gone.txt'), statSync(join(root, 'run.sh')).mode & 0o777]).toEqual([false, 0o755]);
    expect([(await tree.merge()).files, (await tree.remove()).done]).toEqual([[], true]);
  });

  test('stays after a stash in a terminal, with CRLF in the folder, and also after an earlier merge', async () => {
    const crlf = (text) => text.replaceAll('\n', '\r\n');
    const start = { 'a.txt': numbered(), '.gitattributes': '*.txt eol=crlf\n' };
    const mine = { 'a.txt': crlf(numbered({ 6: 'mine' })), 'new.md': 'mine' };
    const { tree, read } = await startWithWorktree({ files: start, uncommitted: mine });
    git(tree.path, 'stash', '--include-untracked');
    expect((await tree.proposal()).spared).toEqual(['a.txt', 'new.md']);
    git(tree.path, 'stash', 'pop');
    tree.write({ 'a.txt': crlf(numbered({ 6: 'mine, improved' })), 'new.md': 'improved' });
    expect((await tree.merge()).files).toEqual(['a.txt', 'new.md']);

    git(tree.path, 'stash', '--include-untracked');
    tree.write({ 'a.txt': crlf(numbered({ 1: 'model' })) });
    await tree.merge();
    expect([read('a.txt'), read('new.md')]).toEqual([crlf(numbered({ 1: 'model', 6: 'mine, improved' })), 'improved']);
  });

  test('stays when the model moves the file after discarding it', async () => {
    const { tree, read } = await startWithWorktree({ files: committed, uncommitted });
    await tree.run('git checkout -- a.txt');
    await tree.run('mv a.txt moved.txt');
    expect([(await tree.merge()).done, read('moved.txt')]).toEqual([true, numbered({ 6: 'mine' })]);
  });

  test('is a conflict where the model rewrites those lines after discarding them', async () => {
    const { tree, read, client } = await startWithWorktree({ files: committed, uncommitted, script: ['No.'] });
    await tree.run('git checkout -- a.txt');
    await tree.run('sed -i 6cmodel a.txt; git restore b.txt; sed -i 3cmodel b.txt');
    expect((await tree.merge()).conflicts).toEqual(['a.txt', 'b.txt']);
    await client.request('worktrees/resolve', { session: tree.session });
    await expect.poll(async () => (await tree.summary()).status).toBe('idle');
    tree.write({ 'a.txt': numbered({ 6: 'both' }), 'b.txt': numbered({ 3: 'both' }) });
    expect([(await tree.merge()).done, read('a.txt')]).toEqual([true, numbered({ 6: 'both' })]);
  });

  test('goes where the model edits, moves or deletes it by name', async () => {
    const { tree, read, exists, client } = await startWithWorktree({
      files: committed,
      uncommitted: { ...uncommitted, 'old.txt': 'old' },
    });
    await tree.run('rm -r drafts; mv old* newer.txt');
    await tree.tool('read_file', { path: 'a.txt' });
    await tree.tool('edit_file', { path: 'a.txt', old_string: 'mine', new_string: '6' });
    for (const name of ['changes/undo', 'changes/redo']) await client.request(name, { session: tree.session });
    expect((await tree.proposal()).spared).toEqual([]);
    await tree.merge();
    expect([read('a.txt'), exists('drafts'), exists('old.txt'), read('newer.txt')]).toEqual([
      numbered(),
      false,
      false,
      'old',
    ]);
  });
});

test('a rewind acts in the worktree, and the next merge takes back what was merged of it', async () => {
  const write = (path) => [call('write_file', { path, content: path }), 'Written.'];
  const script = [...write('one'), ...write('two'), call('delete_file', { path: 'a.txt' }), 'Deleted.'];
  const { tree, client, exists } = await startWithWorktree({ files, script });
  const { session } = tree;
  const rewind = async (text) => {
    const { events } = await client.request('sessions/open', { session });
    return client.request('changes/rewind', { session, to: events.find((event) => event.text === text).seq });
  };
  for (const text of ['First', 'Second']) await tree.turn(text);
  await tree.merge();

  expect((await rewind('Second')).done).toBe(true);
  expect([tree.exists('one'), tree.exists('two'), exists('two')]).toEqual([true, false, true]);
  expect((await tree.summary()).worktree.unmerged).toBe(1);
  await tree.merge();
  expect([exists('one'), exists('two')]).toEqual([true, false]);

  await tree.turn('Third');
  await tree.remove({ discard: true });
  await expect(client.request('changes/undo', { session })).rejects.toThrow('has been removed');
  expect(await rewind('First')).toMatchObject({ done: true, files: [] });
  expect([tree.exists(), exists('one'), exists('a.txt')]).toEqual([false, true, true]);
});

test('an undo in the worktree says that the project keeps what was merged, and a second merge takes it back', async () => {
  const { tree, client, read } = await startWithWorktree({ files });
  const undo = () => client.request('changes/undo', { session: tree.session });
  await tree.run('sed -i 1cmodel a.txt');
  await tree.merge();
  await tree.tool('write_file', { path: 'later.txt', content: 'later' });
  expect(await undo()).not.toHaveProperty('stillMerged');
  expect(await undo()).toMatchObject({ stillMerged: ['a.txt'], text: expect.stringContaining('Merge again') });
  expect(read('a.txt')).toBe(numbered({ 1: 'model' }));
  await tree.merge();
  expect(read('a.txt')).toBe(numbered());
});

test('/undo and /redo in a worktree count its unmerged files again', async () => {
  const { tree, client } = await startWithWorktree({ files });
  const unmergedAfter = async (name: string) => {
    await client.request('commands/run', { session: tree.session, name, argument: '' });
    return (await tree.summary()).worktree.unmerged;
  };
  await tree.tool('write_file', { path: 'later.txt', content: 'later' });
  expect([await unmergedAfter('undo'), await unmergedAfter('redo')]).toEqual([0, 1]);
});
