import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, statSync, truncateSync, utimesSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startEditing } from '../../../e2e/support/files.ts';
import { call } from '../../../e2e/support/model-server.ts';
import { git, makeProject } from '../../../e2e/support/project.ts';
import { nobody } from '../../../e2e/support/tenon.ts';
import { openSqlite } from '../store/sqlite.ts';

const lines = (changed: Record<number, string> = {}) =>
  Array.from({ length: 20 }, (_, index) => `${changed[index + 1] ?? `line ${index + 1}`}\n`).join('');
const read = (path: string) => call('read_file', { path });
const write = (path: string, content: string) => call('write_file', { path, content });
const waitFor = (name: string) => `while test ! -e ${name}; do sleep 0.02; done`;

async function start(...args: Parameters<typeof startEditing>) {
  const tenon = await startEditing(...args);
  const { client, session, workspace } = tenon;
  return {
    ...tenon,
    list: (turn?: number) => client.request('changes/list', { session, turn }),
    states: async () => (await client.request('changes/turns', { session })).map(({ state }) => state),
    history: async () => (await client.request('history/list', { workspace })).entries,
    revert: ({ path, after }, hunk?: number) => client.request('changes/revert', { session, path, after, hunk }),
    grow: (path: string) => truncateSync(join(tenon.root, path), 9e6),
    restart: async () => {
      await tenon.close();
      return () => start({}, { env: tenon.env, location: tenon.root, session });
    },
  };
}

function makeDatabase(path: string, value: string) {
  const database = openSqlite(path);
  database.exec(`CREATE TABLE IF NOT EXISTS t (v); INSERT INTO t VALUES ('${value}')`);
  database.close();
}

describe('what is covered', () => {
  test('ignored files come back, also a tracked one among build output, and caches cause no warning', async () => {
    const root = makeProject(
      { '.gitignore': '.env\n*.sqlite\ndist\n', '.env': 'KEY=1\n', 'dist/kept.js': 'kept\n' },
      { commit: true },
    );
    git(root, 'add', '-f', 'dist/kept.js');
    makeDatabase(join(root, 'dev.sqlite'), 'one');
    const tenon = await start({}, { location: root, settings: { shell: 'unsafe' } });
    const outsideGit = () => Object.entries(tenon.tree()).filter(([path]) => !/^\.(git|pytest_cache)(\/|$)/.test(path));
    const before = outsideGit();
    await tenon.work(
      'mv dev.sqlite dev.bak',
      'rm .env',
      'rm -r dist',
      'mkdir -p .pytest_cache/v; echo 1 > .pytest_cache/v/x; rm .pytest_cache/v/x',
    );
    expect(tenon.events.at(-1).uncovered).toBeUndefined();
    expect(await tenon.undo()).toMatchObject({ done: true, state: 'undone', uncovered: [] });
    expect(outsideGit()).toEqual(before);
  });

  test("folders' modes, empty folders and links come back", async () => {
    const tenon = await start({ 'private/x': 'x', 'open/y': 'y' });
    await tenon.work('mkdir empty; ln -s open link; chmod 700 private');
    await tenon.work('rm -r private empty link; chmod 500 open');
    await tenon.undo();
    const mode = (path: string) => statSync(join(tenon.root, path)).mode & 0o777;
    expect([mode('private'), mode('open'), tenon.tree().empty, tenon.tree().link]).toEqual([
      0o700,
      0o755,
      'folder',
      '-> open',
    ]);
  });

  test('a folder that was moved goes back with its repository and caches, and a renamed log is moved back', async () => {
    const files = { 'pkg/src/a': 'a', 'pkg/.git/HEAD': 'h', 'pkg/dist/b': 'b', 'pkg/x/node_modules/c': 'c' };
    const tenon = await start(
      { ...files, '.gitignore': 'dist\n*.log\n', 'run.log': 'only' },
      { settings: { shell: 'unsafe' } },
    );
    const before = tenon.tree();
    await tenon.work('mv pkg app', 'for f in *.log; do mv $f $f.txt; done');
    const after = tenon.tree();
    expect(await tenon.undo()).toMatchObject({ state: 'undone', uncovered: [] });
    expect(tenon.tree()).toEqual(before);
    await tenon.redo();
    expect(tenon.tree()).toEqual(after);

    await tenon.work('git init -q new; echo 1 > new/a');
    expect((await tenon.undo()).uncovered).toEqual(['new/.git/ (a repository is never removed)']);
  });

  test('hand-written files among build output come back, however they went, and what was built again stays', async () => {
    const built = Object.fromEntries(Array.from({ length: 25 }, (_, index) => [`build/${index}.js`, 'built']));
    const scripts = { 'clean.sh': 'rm -r build out', 'make.sh': 'mkdir -p out; echo $$ >> out/app.js' };
    const root = makeProject({ '.gitignore': 'build\nout\n', ...scripts }, { commit: true });
    const tenon = await start({}, { location: root, settings: { shell: 'unsafe' } });
    const own = ['build/ci/0.sh'];
    tenon.save({ ...built, [own[0]]: 'mine', 'out/app.js': 'old' });
    await tenon.work('sh make.sh');
    expect(await tenon.states()).toEqual([]);

    for (const command of ['sh clean.sh', 'rm -rf b*d out', 'git clean -fdx']) {
      await tenon.work(command, 'sh make.sh');
      const rebuilt = tenon.read('out/app.js');
      const { state, files, uncovered } = await tenon.restore('undo');
      expect([state, files.sort(), uncovered], command).toEqual(['undone', own, []]);
      expect([...own, 'out/app.js'].map(tenon.read)).toEqual([...own.map(() => 'mine'), rebuilt]);
      // The time of `build` does not show a file that is added further down.
      await tenon.work('sh make.sh');
      own.push(`build/ci/${own.length}.sh`);
      tenon.save({ [own.at(-1)]: 'mine' });
    }
  });

  test.each([
    'sed -i s/mine/new/ build/*.sh',
    'grep -rl mine build | xargs sed -i s/mine/new/',
    'find . -name "*.sh" -exec sed -i s/mine/new/ {} +',
    'perl -pi -e s/mine/new/ build/deploy.sh',
    'cd build && echo new > deploy.sh',
    `node -e "require('fs').writeFileSync('build/deploy.sh', 'new')"`,
    `node <<'END'\nrequire('fs').writeFileSync('build/deploy.sh', 'new')\nEND`,
  ])('a hand-written file among build output comes back after %j', async (command) => {
    const root = makeProject({ '.gitignore': 'build\n' }, { commit: true });
    const tenon = await start({}, { location: root, settings: { shell: 'unsafe' } });
    tenon.save({ 'build/deploy.sh': 'mine' });
    await tenon.work(command);
    expect(tenon.read('build/deploy.sh').trim()).toBe('new');
    expect([(await tenon.restore('undo')).state, tenon.read('build/deploy.sh')]).toEqual(['undone', 'mine']);
  });

  test('a build that follows an edit of named files is no change', async () => {
    const files = { '.gitignore': 'out\n', 'a.js': 'old', 'make.sh': 'cp a.js out/a.js' };
    const tenon = await start({}, { location: makeProject(files, { commit: true }), settings: { shell: 'unsafe' } });
    tenon.save({ 'out/a.js': 'old' });
    await tenon.work('sed -i "s/o.*/new/" a.js && sh make.sh');
    expect((await tenon.restore('undo')).files).toEqual(['a.js']);
  });

  test.each(['build', 'node_modules'])('%s is moved back if it was renamed', async (name) => {
    const files = { 'notes.md': 'mine', 'same.js.map': 'mine', 'a/empty.o': '', 'a/__pycache__/x': 'x', 'b/big': '' };
    const tenon = await start({ '.gitignore': 'build\n' });
    tenon.save(Object.fromEntries(Object.entries(files).map(([path, text]) => [`${name}/${path}`, text])));
    tenon.grow(`${name}/b/big`);
    const tree = () => Object.entries(tenon.tree()).map(([path, content]) => [path, content.slice(0, 20)]);
    const before = tree();
    await tenon.work(`mv ${name} old`);
    const after = tree();
    for (const _ of [1, 2]) {
      expect(await tenon.undo()).toMatchObject({ done: true, state: 'undone', uncovered: [] });
      expect(tree()).toEqual(before);
      await tenon.work('touch .gitignore');
      await tenon.redo();
      expect(tree()).toEqual(after);
    }
    expect((await tenon.history()).filter(({ kind }) => kind === 'outside')).toEqual([]);
  });

  test("a protected file's content is in no report and no note", async () => {
    const tenon = await start({ '.env': 'A=old-secret\n' }, { settings: { shell: 'unsafe' } });
    const turn = tenon.work(`sed 's/old/new/' .env > t; mv t .env`);
    await tenon.decide({ approved: true });
    await turn;
    tenon.save({ '.env': 'A=own-secret\n' });
    const { markdown } = await tenon.client.request('commands/run', { session: tenon.session, name: 'undo' });
    expect(markdown).toContain('.env: The same lines');
    tenon.save({ '.env': 'A=new-secret\n' });
    await tenon.revert((await tenon.list()).files[0]);
    expect(tenon.read('.env')).toBe('A=old-secret\n');
    expect(markdown + JSON.stringify(tenon.events)).not.toContain('-secret');
  });

  test('a database goes back whole with its journal, only when asked for, and not while it is open', async () => {
    const tenon = await start({ 'next-wal': 'later' });
    makeDatabase(join(tenon.root, 'app.db'), 'one');
    makeDatabase(join(tenon.root, 'next'), 'two');
    const before = tenon.bytes('app.db');
    await tenon.work('cp next app.db');
    expect(await tenon.undo()).toMatchObject({
      conflicts: [{ reason: expect.stringContaining('database') }],
      files: [],
    });
    tenon.save({ 'app.db-wal': 'a journal of the later database' });
    const holder = spawn('sh', ['-c', 'exec 3< app.db; echo; exec sleep 60'], { cwd: tenon.root });
    onTestFinished(() => void holder.kill());
    await once(holder.stdout, 'data');
    const asked = { uncertain: true, overwrite: true };
    expect((await tenon.restore('undo', asked)).uncovered).toEqual([expect.stringContaining('has this database open')]);
    expect(tenon.bytes('app.db')).toEqual(tenon.bytes('next'));
    holder.kill();
    await once(holder, 'exit');
    await tenon.restore('undo', asked);
    expect([tenon.bytes('app.db'), tenon.exists('app.db-wal')]).toEqual([before, false]);
    await tenon.restore('redo', asked);
    expect(tenon.read('app.db-wal')).toBe('a journal of the later database');
  });

  test('git refs that moved are named with their old commits, and put back only on request', async () => {
    const root = makeProject({ a: '1\n' }, { commit: true });
    for (const text of ['2\n', '3\n', 'stashed\n']) {
      writeFileSync(join(root, 'a'), text);
      git(root, ...(text === 'stashed\n' ? ['stash'] : ['commit', '-am', text]));
    }
    git(root, 'branch', 'side');
    const state = () => [git(root, 'for-each-ref'), git(root, 'stash', 'list'), git(root, 'status', '--short')];
    const [before, head, stash] = [state(), ...['HEAD', 'stash'].map((name) => git(root, 'rev-parse', name).trim())];
    const tenon = await start(
      {},
      { location: root, settings: { shell: 'unsafe' }, env: { EMAIL: 't@example.invalid' } },
    );
    await tenon.work('git stash drop', 'git reset --hard HEAD~2', 'git branch -D side');
    const moved = git(root, 'for-each-ref');

    const { text, state: turn } = await tenon.undo();
    for (const part of [`stash ${stash}`, `branch main: was ${head}`, `branch side: was ${head}, now deleted`])
      expect(text).toContain(part);
    expect([tenon.read('a'), git(root, 'for-each-ref'), turn]).toEqual(['3\n', moved, 'partly undone']);
    expect(await tenon.restore('undo', { refs: true })).toMatchObject({ state: 'undone' });
    expect(state()).toEqual(before);
    await tenon.restore('redo', { refs: true });
    expect([tenon.read('a'), git(root, 'for-each-ref')]).toEqual(['1\n', moved]);
  });
});

describe('git', () => {
  const startInRepository = () =>
    start(
      {},
      {
        location: makeProject({ a: '1\n' }, { commit: true }),
        settings: { shell: 'unsafe' },
        env: { EMAIL: 't@example.invalid' },
      },
    );

  test('a branch that is checked out is not deleted, and a merge that is left open is named', async () => {
    const tenon = await startInRepository();
    await tenon.work('git branch side');
    git(tenon.root, 'checkout', 'side');
    expect((await tenon.restore('undo', { refs: true })).uncovered).toEqual([expect.stringContaining('checked out')]);
    for (const [branch, text] of [
      ['side', '2\n'],
      ['main', '3\n'],
    ]) {
      git(tenon.root, 'checkout', branch);
      tenon.save({ a: text });
      git(tenon.root, 'commit', '-am', text);
    }
    await tenon.work('git -c user.name=T merge side');
    expect(await tenon.undo()).toMatchObject({ files: ['a'], uncovered: [expect.stringContaining('merge --abort')] });
  });

  test('what is undone is no longer staged, what the user staged stays, and redo stages it again', async () => {
    const names = ['moved', 'removed', 'edited', 'mine', 'mine-moved'];
    const top = makeProject(Object.fromEntries(names.map((name) => [`app/${name}`, `${name}\n`])), { commit: true });
    const tenon = await start({}, { location: join(top, 'app'), settings: { shell: 'unsafe' } });
    tenon.save({ mine: 'staged\n', 'mine-moved': 'staged too\n' });
    git(top, 'add', '.');
    const state = () => [git(top, 'ls-files', '-s'), git(top, 'status', '--short')];
    const before = state();
    await tenon.work(
      'git mv moved there; git mv mine-moved here; git rm -q removed',
      'for f in there edited new mine; do echo more >> $f; done',
      'git add there edited new',
    );
    const after = state();
    expect(after[1]).toContain('A  app/new');
    await tenon.undo();
    expect(state()).toEqual(before);
    await tenon.redo();
    expect(state()).toEqual(after);
  });

  test("the user's commit and saves beside a job do not come before a later turn's undo", async () => {
    const tenon = await startInRepository();
    const job = await tenon.work(call('run_command', { command: 'tail -f /dev/null | sort', background: true }));
    await tenon.work(read('a'), write('a', '2\n'));
    git(tenon.root, 'commit', '-am', 'Mine');
    tenon.save({ mine: 'mine\n' });
    expect(await tenon.restore('undo')).toMatchObject({ done: true, files: ['a'] });
    expect(await tenon.restore('undo', {}, job)).toMatchObject({ uncertain: ['mine'], refs: [] });
  });
});

describe('what cannot be kept', () => {
  test('is said before and after, and undo does not pass over that turn unasked', async () => {
    const tenon = await start({ big: '' });
    tenon.grow('big');
    await tenon.work(write('a', 'one'));
    await tenon.work('rm big');
    const uncovered = ['big (too large to keep)'];
    const said = tenon.events
      .filter(({ type }) => type === 'notice' || type === 'changed' || type === 'turn_ended')
      .slice(-3);
    expect(said).toMatchObject([{ text: expect.stringContaining(uncovered[0]) }, { uncovered }, { uncovered }]);
    for (const _ of [1, 2]) expect(await tenon.restore('undo')).toMatchObject({ done: false, uncovered });
    expect((await tenon.history())[0].uncovered).toEqual(uncovered);
    await tenon.restore('undo', { skip: true });
    expect(tenon.exists('a')).toBe(true);
    expect(await tenon.restore('undo')).toMatchObject({ done: true, files: ['a'] });
  });

  test('needs a word of its own where commands are approved', async () => {
    const tenon = await start({ 'data/big': '' }, { settings: { approval: 'manual' } });
    tenon.grow('data/big');
    const turn = tenon.work('rm -r data');
    await tenon.decide({ approved: true });
    expect((await tenon.card()).reason).toContain('data/big (too large to keep)');
    await tenon.decide({ approved: false });
    await turn;
    expect(tenon.exists('data/big')).toBe(true);
  });

  test('is foreseen for an edit in place and for a clean of ignored files', async () => {
    const tenon = await start({ big: '', '.gitignore': 'big\n' });
    tenon.grow('big');
    const commands = ['sed -i s/a/b/ big', 'git clean -fdx', 'sed s/a/b/ big', 'git clean -ndx', 'git clean -fx src'];
    await tenon.work(...commands.map((command) => `false && ${command}`));
    const warnings = tenon.events.filter(({ type, text }) => type === 'notice' && text.includes('destroys: big'));
    expect(warnings).toHaveLength(2);
  });

  test('what may be the only copy is not removed unasked', async () => {
    const tenon = await start({ big: '' });
    tenon.grow('big');
    await tenon.work('gzip big');
    expect((await tenon.undo()).conflicts).toMatchObject([{ reason: 'It may be the only copy of big.' }]);
    expect(tenon.exists('big.gz')).toBe(true);
  });

  test('with a store that is newer or full, a command asks first, and undo stops at it later', async () => {
    const first = await start({ a: 'a', b: 'b' });
    await first.work('echo 1 > made');
    const again = await first.restart();
    const setVersion = (version: number) => {
      const store = openSqlite(join(first.env.TENON_HOME, 'checkpoints.db'));
      store.pragma(`user_version = ${version}`);
      store.close();
    };
    setVersion(99);
    const tenon = await again();
    expect(await tenon.text('run_command', { command: 'rm a' })).toMatch(/Denied.*could not be undone.*newer Tenon/);
    expect(tenon.exists('a')).toBe(true);
    const turn = tenon.work('rm a');
    await tenon.decide({ approved: true });
    await turn;
    setVersion(2);
    expect(await tenon.restore('undo')).toMatchObject({
      done: false,
      uncovered: [expect.stringContaining('all that a command')],
    });

    tenon.engine.blobs.file.database.pragma('max_page_count = 1');
    tenon.save({ b: 'x'.repeat(500_000) });
    expect((await tenon.tool('run_command', { command: 'rm b' }, nobody)).text).toMatch(/Denied.*disk is full/);
    expect(tenon.exists('b')).toBe(true);
  });
});

describe('whose change it is', () => {
  test("another process's edits and commands during a command stay when that is undone", async () => {
    const one = await start({ shared: lines() });
    const two = await start({}, { env: one.env, location: one.root });
    const turn = one.work(`sed 's/^line 1$/one/' shared > t; mv t shared; touch started; ${waitFor('go')}`);
    await expect.poll(() => one.exists('started')).toBe(true);
    await two.edit('shared', 'line 9\n', 'two\n');
    await two.text('run_command', { command: 'touch theirs' });
    await two.text('write_file', { path: 'go', content: '' });
    await one.undo(await turn);
    expect([Object.keys(one.tree()), one.read('shared')]).toEqual([['go', 'shared', 'theirs'], lines({ 9: 'two' })]);
  });

  test('a save during a short command is asked about if the command cannot have made it, and else comes back with redo', async () => {
    const tenon = await start();
    for (const [command, name] of [
      ['true', 'mine'],
      ['uname', 'also'],
    ]) {
      const turn = tenon.work(`${command}; touch ${name}.started; ${waitFor(name)}`);
      await expect.poll(() => tenon.exists(`${name}.started`), { interval: 5 }).toBe(true);
      tenon.save({ [name]: 'saved' });
      await turn;
      if (name === 'mine') expect((await tenon.restore('undo')).uncertain).toContain('mine');
    }
    await tenon.undo();
    await tenon.redo();
    expect(tenon.read('also')).toBe('saved');
  });

  test('a file that the user is working on is asked about after any unknown program that does not name it', async () => {
    const tenon = await start({ 'open.txt': '1\n' });
    await tenon.work('touch first');
    tenon.save({ 'open.txt': '2\n' });
    const turn = tenon.work('uname; touch started; until grep -q 3 *.txt; do sleep 0.02; done');
    await expect.poll(() => tenon.exists('started'), { interval: 5 }).toBe(true);
    tenon.save({ 'open.txt': '3\n' });
    await turn;
    expect((await tenon.restore('undo', { spare: true })).uncertain).toContain('open.txt');
    expect(tenon.read('open.txt')).toBe('3\n');
  });

  test('a slow command that makes many files is marked once, and the question comes at undo', async () => {
    const tenon = await start();
    await tenon.work('for n in $(seq 20); do echo $n > f$n; done; sleep 2.1', write('README', 'Read me'));
    expect(tenon.events.filter(({ type, uncertain }) => type === 'notice' || uncertain)).toHaveLength(1);
    expect(tenon.events.at(-1).uncovered).toBeUndefined();
    const { done, files, uncertain, text } = await tenon.restore('undo');
    expect([done, files, uncertain.length, text.match(/perhaps/gi).length]).toEqual([false, ['README'], 20, 1]);
  });
});

describe('the state of a turn', () => {
  test('a hunk that was edited is spared, the others go, and it can be finished later', async () => {
    const tenon = await start({ a: lines() });
    await tenon.work(read('a'), write('a', lines({ 2: 'x', 10: 'y', 18: 'z' })));
    tenon.save({ a: lines({ 2: 'x', 10: 'mine', 18: 'z' }) });
    expect(await tenon.restore('undo', { spare: true })).toMatchObject({ state: 'partly undone', files: ['a'] });
    expect(tenon.read('a')).toBe(lines({ 10: 'mine' }));
    expect(await tenon.restore('undo', { overwrite: true })).toMatchObject({ state: 'undone' });
    await tenon.redo();
    expect([tenon.read('a'), await tenon.states()]).toEqual([lines({ 2: 'x', 10: 'mine', 18: 'z' }), ['in place']]);
  });

  test('a turn whose changes are away, as on another branch, is not called undone, and can be once they are back', async () => {
    const tenon = await start({ a: '0\n' });
    await tenon.work(read('a'), write('a', '1\n'));
    tenon.save({ a: '0\n' });
    expect(await tenon.restore('undo')).toMatchObject({
      done: false,
      uncovered: [expect.stringContaining('not there')],
    });
    tenon.save({ a: '1\n' });
    expect(await tenon.undo()).toMatchObject({ state: 'undone', files: ['a'] });
  });

  test('a file that it made and deleted counts once a restore or the undo of that entry has brought it back', async () => {
    const tenon = await start();
    const { client, workspace } = tenon;
    await tenon.work(write('b', 'b'), 'rm b');
    const [{ id: entry }] = await tenon.history();
    await client.request('history/restore', { workspace, entry, side: 'before' });
    expect([tenon.exists('b'), await tenon.states()]).toEqual([true, ['partly undone']]);
    await tenon.redo();
    expect([tenon.exists('b'), await tenon.states()]).toEqual([false, ['in place']]);
    await client.request('history/undo', { workspace, entry, answer: { uncertain: ['b'] } });
    expect(await tenon.undo()).toMatchObject({ files: ['b'], state: 'undone' });
  });

  test('it is in place again as far as the undo of a later turn has brought its changes back', async () => {
    const tenon = await start({ a: '0\n' });
    const first = await tenon.work(read('a'), write('a', '1\n'), write('b', 'b'));
    await tenon.work('rm b');
    await tenon.undo(first);
    await tenon.undo();
    expect([tenon.exists('b'), await tenon.states()]).toEqual([true, ['partly undone', 'undone']]);
    await tenon.redo(first);
    expect([tenon.read('a'), tenon.read('b'), await tenon.states()]).toEqual(['1\n', 'b', ['in place', 'undone']]);
    await tenon.undo(first);
    expect(tenon.tree()).toEqual({ a: '644 0\n' });
  });

  test('a redo that wrote nothing can be tried again, also in the wrong order', async () => {
    const tenon = await start({ a: '0\n' });
    const first = await tenon.work(read('a'), write('a', '1\n'));
    const second = await tenon.work(write('a', '2\n'));
    await tenon.undo();
    await tenon.undo();
    expect(await tenon.restore('redo', { spare: true }, second)).toMatchObject({ files: [], state: 'undone' });
    tenon.save({ a: 'mine\n' });
    expect((await tenon.restore('redo', { spare: true }, first)).text).toMatch(/^Nothing was written/);
    tenon.save({ a: '0\n' });
    await tenon.redo(first);
    await tenon.redo(second);
    expect([tenon.read('a'), await tenon.states()]).toEqual(['2\n', ['in place', 'in place']]);
  });

  test('a revert and a rewind can be redone, and a reverted hunk stays so through a rewind', async () => {
    const tenon = await start({ a: lines() });
    const { client, session } = tenon;
    await tenon.work(read('a'), write('a', lines({ 2: 'x', 18: 'z' })));
    await tenon.work('echo made > b');
    const third = await tenon.work(write('c', 'c'));
    const [a, b] = (await tenon.list()).files;
    await tenon.revert(b);
    await tenon.redo();
    await tenon.revert(a, 0);
    const to = tenon.events.find(({ type, seq }) => type === 'user' && seq > third).seq;
    await client.request('changes/rewind', { session, to });
    expect([tenon.read('a'), tenon.read('b'), tenon.exists('c')]).toEqual([lines({ 18: 'z' }), 'made\n', false]);
    expect(await tenon.states()).toEqual(['partly undone', 'in place', 'undone']);

    await tenon.redo();
    await tenon.turn('Next');
    expect([tenon.read('c'), tenon.read('a')]).toEqual(['c', lines({ 18: 'z' })]);
    expect(JSON.stringify(tenon.model.requests.at(-1).messages)).toContain('\\"path\\":\\"c\\"');
  });

  test('a move with an edit is one row, and later edits go back with the file', async () => {
    const tenon = await start({ a: lines() });
    const patch = '*** Begin Patch\n*** Update File: a\n*** Move to: d/b\n@@\n-line 2\n+two\n*** End Patch';
    await tenon.work(read('a'), call('apply_patch', { patch }));
    tenon.save({ 'd/b': lines({ 2: 'two', 15: 'mine' }) });
    const { files } = await tenon.list();
    expect(files).toMatchObject([{ path: 'd/b', movedFrom: 'a', added: 1, removed: 1 }]);
    await tenon.revert(files[0]);
    expect([Object.keys(tenon.tree()), tenon.read('a'), await tenon.states()]).toEqual([
      ['a'],
      lines({ 15: 'mine' }),
      ['undone'],
    ]);
  });

  test('every file of a large turn is listed, and a fork can undo it', async () => {
    const tenon = await start({ z: '1\n' });
    await tenon.work('for n in $(seq 400); do echo $n > f$n; done', read('z'), write('z', '2\n'));
    const { files, more } = await tenon.list();
    expect([files.length, more, files.at(-1).path, files.reduce((sum, { added }) => sum + added, 0)]).toEqual([
      401,
      0,
      'z',
      401,
    ]);
    const fork = await tenon.client.request('sessions/fork', { session: tenon.session });
    await tenon.client.request('changes/undo', {
      session: fork.id,
      answer: { uncertain: files.map(({ path }) => path) },
    });
    expect([tenon.read('z'), await tenon.states()]).toEqual(['1\n', ['undone']]);
  });
});

test('the history has every entry with its author, and restores one file or all as of then', async () => {
  const tenon = await start({ a: '0\n', b: '0\n' });
  const { client, workspace } = tenon;
  await tenon.work('echo 1 > a; echo 1 > b');
  tenon.save({ a: 'mine\n' });
  await tenon.work('rm b; echo 2 > c');
  tenon.save({ later: 'mine\n' });
  const now = tenon.tree();
  const entries = await tenon.history();
  expect(entries).toMatchObject([
    { kind: 'command', author: 'Go.', title: 'Run rm b; echo 2 > c', paths: ['c', 'b'] },
    { kind: 'outside', paths: ['a'] },
    { kind: 'command', fileCount: 2 },
  ]);
  const diff = await client.request('history/diff', { workspace, entry: entries[1].id, path: 'a' });
  expect(diff.hunks[0].lines).toEqual(['-1', '+mine']);

  await client.request('history/restore', { workspace, entry: entries[2].id, side: 'before', path: 'b' });
  expect([tenon.read('a'), tenon.read('b')]).toEqual(['mine\n', '0\n']);
  await client.request('history/restore', { workspace, entry: entries[2].id });
  expect([tenon.tree(), await tenon.states()]).toEqual([{ a: '644 1\n', b: '644 1\n' }, ['in place', 'undone']]);
  for (const _ of [1, 2]) await client.request('changes/redo', { workspace });
  expect([tenon.tree(), await tenon.states()]).toEqual([now, ['in place', 'in place']]);
});

test('a restore to an edit keeps what the user did before it, and names what no checkpoint saw', async () => {
  const tenon = await start({ a: '0\n', b: '0\n' });
  const { client, workspace } = tenon;
  const restoreBefore = async (title: string) => {
    const entry = (await tenon.history()).find((each) => each.title.endsWith(title)).id;
    return client.request('history/restore', { workspace, entry, side: 'before' });
  };
  await tenon.work(write('first', '1\n'));
  tenon.save({ a: 'unseen\n' });
  utimesSync(join(tenon.root, 'a'), new Date(), new Date(Date.now() + 50));
  expect((await restoreBefore(' first')).uncovered).toEqual(['a (changed before the first checkpoint)']);

  tenon.save({ b: 'a week of work\n', new: 'mine\n' });
  const before = tenon.tree();
  await tenon.work(write('second', '2\n'));
  tenon.save({ b: 'later\n' });
  await restoreBefore(' second');
  expect(tenon.tree()).toEqual(before);
});

describe('a damaged database', () => {
  function overwriteMiddle(path: string) {
    const file = openSync(path, 'r+');
    writeSync(file, Buffer.alloc(8 * 4096, 0xab), 0, 8 * 4096, Math.floor(statSync(path).size / 8192) * 4096);
    closeSync(file);
  }

  test('of sessions is set aside, what is readable is recovered, and undo and work go on', async () => {
    const first = await start({ a: '0\n' });
    await first.work('echo 1 > a');
    for (let turn = 0; turn < 12; turn++) await first.turn(`Message ${turn} ${'word '.repeat(3000)}`);
    const again = await first.restart();
    overwriteMiddle(join(first.env.TENON_HOME, 'sessions.db'));
    const tenon = await again();
    expect((await tenon.client.request('workspaces/startup', {})).damagedDatabase).toMatch(/sessions\.damaged/);
    expect(await tenon.client.request('workspaces/recover', {})).toMatchObject({ sessions: 1 });
    const { events } = await tenon.client.request('sessions/open', { session: tenon.session });
    expect(events.filter(({ type }) => type === 'user').length).toBeGreaterThan(8);
    await tenon.undo();
    expect([tenon.read('a'), (await tenon.turn()).end.status]).toEqual(['0\n', 'done']);
  });

  test('of checkpoints is asked about once, and keeps the turns that are readable', async () => {
    const files = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`f${index}`, `${index} `.repeat(900)]));
    const first = await start({ ...files, a: '0\n' });
    await first.work('echo 1 > a');
    const again = await first.restart();
    overwriteMiddle(join(first.env.TENON_HOME, 'checkpoints.db'));
    const tenon = await again();
    expect(await tenon.text('run_command', { command: 'rm f*' })).toMatch(/Denied.*damaged/);
    await tenon.work('rm f*');
    await tenon.undo();
    await tenon.undo();
    expect(Object.keys(tenon.tree())).toHaveLength(201);
    expect(tenon.read('a')).toBe('0\n');
  });
});
