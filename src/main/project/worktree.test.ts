import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeRepository, writeScript } from '../../../e2e/support/git.ts';
import { call, textOf } from '../../../e2e/support/model-server.ts';
import { available, findProgram } from '../../../e2e/support/needs.ts';
import { git, makeProject, tempFolder, writeFiles } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { addWorktree, inWorktree, startWithWorktree } from '../../../e2e/support/worktrees.ts';
import { packagePath } from '../config/paths.ts';

const files = { 'a.txt': 'one\n', 'old.txt': 'old\n', '.gitignore': 'node_modules/\n.env\ndata/\n' };
const hasSandbox = available('bubblewrap', findProgram('bwrap') !== undefined);

describe('a worktree', () => {
  test("starts from the user's files as they are, with their dependencies and the project's rules", async () => {
    const root = makeRepository({ ...files, 'lib/index.js': 'module.exports = "main";' });
    writeFiles(root, {
      ...{ 'a.txt': 'edited\r\n', 'new file.txt': 'new', '.env': 'KEY=1', 'node_modules/dep/index.js': 'dep' },
      ...{ '.venv/pyvenv.cfg': '', '.venv/lib/site-packages/app.pth': `${root}/src\n` },
      '.tenon/permissions.json': JSON.stringify({ run_command: { 'rm *': 'deny' } }),
    });
    symlinkSync(join(root, 'lib'), join(root, 'node_modules/own'));
    rmSync(join(root, 'old.txt'));
    for (const folder of ['uploads/small', 'lib/empty']) mkdirSync(join(root, folder), { recursive: true });
    const before = git(root, 'status', '--porcelain');
    const script = [
      call('run_command', { command: 'cat node_modules/dep/index.js; echo changed > node_modules/dep/index.js' }),
    ];
    const tenon = await startTenon({ location: root, script });
    await tenon.client.request('worktrees/choose', { session: tenon.session, worktree: true });
    const tree = await inWorktree(tenon, tenon.session);
    expect(tree.exists()).toBe(false);
    await tenon.turn('Fix the café’s menu, please, and quickly');

    expect(tenon.results()[0].text).toContain('dep');
    expect(tree.path.startsWith(root)).toBe(false);
    expect(git(tree.path, 'branch', '--show-current')).toBe(`tenon-${tree.id}/fix-the-cafe-s-menu\n`);
    expect(['a.txt', 'new file.txt', '.env'].map(tree.read)).toEqual(['edited\r\n', 'new', 'KEY=1']);
    expect(['uploads/small', 'lib/empty'].map(tree.exists)).toEqual([true, true]);
    expect(tree.read('.venv/lib/site-packages/app.pth')).toBe(`${tree.path}/src\n`);
    expect([git(tree.path, 'status', '--porcelain'), git(root, 'status', '--porcelain')]).toEqual([before, before]);
    tree.write({ 'lib/index.js': 'worktree' });
    expect([tree.read('node_modules/own/index.js'), tenon.read('node_modules/dep/index.js')]).toEqual([
      'worktree',
      'dep',
    ]);
    expect((await tree.tool('run_command', { command: 'rm a.txt' })).status).toBe('denied');
    expect((await tree.proposal()).files.map(({ path }) => path)).toEqual(['lib/index.js']);
    await expect(tenon.client.request('worktrees/choose', { session: tenon.session, worktree: false })).rejects.toThrow(
      'stays where it began',
    );
  });

  test.runIf(hasSandbox)('can commit to its branch, and change nothing else of the repository', async () => {
    const { tree, root, client, workspace, read } = await startWithWorktree({ files });
    git(root, 'branch', 'packed');
    git(root, 'pack-refs', '--all');
    git(root, 'branch', 'loose');
    const others = () => git(root, 'for-each-ref').replace(/.*tenon-.*\n/, '');
    const before = others();

    const commit = 'echo two > a.txt && git commit -qam Two && git revert --no-edit HEAD && git cherry-pick HEAD~1';
    expect(await tree.run(`${commit} && git status`)).not.toMatch(/error|fatal|in progress|currently/i);
    const attempts = [
      'branch -f loose',
      'branch -f packed',
      'branch -D packed',
      'update-ref refs/heads/main HEAD',
      'tag v1',
    ];
    const lines = [...attempts.map((words) => `git ${words}`), `echo x > ${root}/a.txt`, `echo x > ${root}/.git/HEAD`];
    await tree.run([...lines, `touch ${root}/.git/commondir`, 'git pack-refs --all'].join('; '));

    expect([others(), read('a.txt'), existsSync(join(root, '.git/commondir'))]).toEqual([before, 'one\n', false]);
    expect(git(root, 'log', '--format=%s', `${(await tree.summary()).worktree.branch}`)).toMatch(/^Two\nRevert/);
    expect((await client.request('history/list', { workspace })).entries).toEqual([]);
    const undone = await client.request('changes/undo', { session: tree.session });
    expect([tree.read('a.txt'), undone.refs]).toEqual(['one\n', [expect.stringContaining(`tenon-${tree.id}`)]]);
  });

  test.runIf(hasSandbox)('runs a server on the same port as another, each with a link of its own', async () => {
    const server = `require('http').createServer((_, r) => r.end(process.cwd())).listen(4123, () => console.log('up'));`;
    const tenon = await startWithWorktree({ files: { 'server.js': server } });
    const { client, workspace } = tenon;
    const trees = [tenon.tree, await addWorktree(tenon)];
    await Promise.all(trees.map(({ tool }) => tool('run_command', { command: 'node server.js', background: true })));
    for (const { session, path } of trees) {
      const link = async () => (await client.request('shell/jobs', { workspace, session }))[0].links[0]?.url;
      await expect.poll(link).toBeDefined();
      expect(await (await fetch(await link())).text()).toBe(path);
    }
    expect(await client.request('shell/jobs', { workspace })).toEqual([]);
  });

  test("runs a trusted project's set-up once, before any command and apart from the turn's changes", async () => {
    const config = JSON.stringify({ worktree: { setup: 'cat node_modules/dep | tee -a .env >> built.txt' } });
    const options = { files: { ...files, '.tenon/config.json': config }, uncommitted: { 'node_modules/dep': 'x' } };
    const { tree, client } = await startWithWorktree({ ...options, trust: true });
    expect(await tree.run('cat built.txt; echo')).toMatch(/^x\n/);
    expect(await client.request('changes/turns', { session: tree.session })).toEqual([]);
    expect((await startWithWorktree(options)).tree.exists('.env')).toBe(false);
  });

  test('has MCP servers of its own, and its ignored instructions in the first request', async () => {
    const mcpServers = { own: { command: process.execPath, args: [packagePath('e2e/fixtures/mcp/server.mjs')] } };
    const uncommitted = { '.claude/CLAUDE.md': 'Answer in rhyme.', '.claude/worktrees/other/big.txt': '' };
    const root = makeRepository({ '.gitignore': '.claude\n' });
    writeFiles(root, uncommitted);
    const script = [call('mcp__own__pid')];
    const tenon = await startTenon({ location: root, settings: { mcpServers }, script, host: 'local' });
    await tenon.client.request('worktrees/choose', { session: tenon.session, worktree: true });
    await tenon.turn();
    const tree = await inWorktree(tenon, tenon.session);
    expect([JSON.stringify(tenon.model.requests[0]), tree.exists('.claude/worktrees')]).toEqual([
      expect.stringContaining('in rhyme'),
      false,
    ]);
    const folder = `/proc/${/\d+/.exec(tenon.results()[0].text)}/cwd`;
    expect(readlinkSync(folder)).toBe(tree.path);
    await tree.remove();
    expect(existsSync(folder)).toBe(false);
  });

  test("is the folder of a plugin's command and of a skill, also before its first turn", async () => {
    const plugin = `import { readFileSync } from 'node:fs';
      const run = (_, { root }) => ({ markdown: root + readFileSync(root + '/node_modules/a') });
      export default { commands: [{ name: 'where', description: '', run }] };`;
    const skill = `Run \${CLAUDE_SKILL_DIR}/x in \${CLAUDE_PROJECT_DIR}.`;
    const location = makeRepository({ '.agents/plugins/where.mjs': plugin, '.claude/skills/own/SKILL.md': skill });
    writeFiles(location, { 'node_modules/a': '!' });
    const tenon = await startTenon({ location, trust: true, host: 'local' });
    const { client, session, workspace } = tenon;
    await client.request('worktrees/choose', { session, worktree: true });
    const { path, tool } = await inWorktree(tenon, session);
    expect(await client.request('commands/run', { session, name: 'where' })).toEqual({ markdown: `${path}!` });
    const expected = `Run ${path}/.claude/skills/own/x in ${path}.`;
    expect((await client.request('commands/expand', { workspace, session, name: 'own' })).prompt).toContain(expected);
    expect((await tool('skill', { name: 'own' })).text).toContain(expected);
  });

  test('copies many files with their modes and times', async () => {
    const many = Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`src/-${at} é.js`, `${at}`]));
    const root = makeRepository(many);
    writeScript(root, 'run', '');
    chmodSync(join(root, 'run'), 0o775);
    symlinkSync('run', join(root, 'link'));
    const { tree } = await startWithWorktree({ location: root });
    const [copy, original] = [tree.path, root].map((folder) => statSync(join(folder, 'run')));
    expect([copy.mode, copy.mtimeMs, readlinkSync(join(tree.path, 'link'))]).toEqual([
      original.mode,
      original.mtimeMs,
      'run',
    ]);
    tree.write({ 'src/-7 é.js': '8' });
    expect((await tree.merge()).files).toEqual(['src/-7 é.js']);
  });

  test("starts none of an untrusted repository's hooks or filters", async () => {
    const root = makeRepository({ ...files, '.gitattributes': '*.txt filter=own\n' });
    const mark = join(tempFolder(), 'ran');
    for (const hook of ['post-checkout', 'post-index-change', 'reference-transaction', 'pre-commit'])
      writeScript(root, `.git/hooks/${hook}`, `touch ${mark}`);
    git(root, 'config', 'filter.own.clean', `touch ${mark}; cat`);
    const { tree } = await startWithWorktree({ location: root });
    tree.write({ 'a.txt': 'two\n' });
    expect((await tree.remove({ keep: true })).done).toBe(true);
    expect(existsSync(mark)).toBe(false);
  });

  test('finishes its copy after a restart in the middle of it', async () => {
    const first = await startWithWorktree({ files, uncommitted: { 'node_modules/a': 'whole', 'node_modules/b': 'b' } });
    first.engine.store.worktrees.update(first.tree.id, { copied: false, setUp: false });
    first.tree.write({ 'node_modules/a': 'wh', 'a.txt': 'work\n' });
    rmSync(join(first.tree.path, 'node_modules/b'));
    await first.close();

    const second = await startTenon({ env: first.env, location: first.workspace, session: first.tree.session });
    expect((await second.tool('read_file', { path: 'node_modules/a' })).text).toContain('whole');
    expect(['node_modules/b', 'a.txt'].map(first.tree.read)).toEqual(['b', 'work\n']);
  });

  test('of a subfolder holds the whole repository and its submodules, and merges that folder', async () => {
    const top = makeRepository({ 'app/a.txt': 'one\n', 'shared.txt': 'shared\n', '.gitignore': 'node_modules\n' });
    git(top, '-c', 'protocol.file.allow=always', 'submodule', 'add', makeRepository({ 'b.txt': 'b\n' }), 'app/lib');
    git(top, 'commit', '-m', 'Add the library');
    writeFiles(top, { 'node_modules/dep/index.js': 'hoisted' });
    const { tree, read } = await startWithWorktree({ location: join(top, 'app') });
    expect((await tree.tool('read_file', { path: '../node_modules/dep/index.js' })).text).toContain('hoisted');
    expect([tree.read('lib/b.txt'), git(tree.path, 'status', '--porcelain')]).toEqual(['b\n', '']);

    tree.write({ 'a.txt': 'two\n', 'lib/b.txt': 'B\n', 'lib/c.txt': 'c\n', '../shared.txt': 'changed\n' });
    expect((await tree.remove({ keep: true })).lost).toEqual(['lib/b.txt', 'lib/c.txt']);
    expect((await tree.merge()).leftOut).toEqual(["../shared.txt (outside the project's folder)"]);
    expect(['a.txt', 'lib/b.txt', 'lib/c.txt', '../shared.txt'].map(read)).toEqual(['two\n', 'B\n', 'c\n', 'shared\n']);
    expect((await tree.remove()).lost).toEqual(['../shared.txt']);
  });

  test('is refused, with the reason, where there can be none', async () => {
    const [empty, ignoring] = [makeProject(), makeRepository({ '.gitignore': 'scratch/\n' })];
    git(empty, 'init');
    writeFiles(ignoring, { 'scratch/a.txt': '' });
    const { client } = await startTenon();
    const places = {
      'is not in one': makeProject(),
      'no commit yet': empty,
      'ignores this': join(ignoring, 'scratch'),
    };
    for (const [reason, location] of Object.entries(places)) {
      const { id: workspace } = await client.request('workspaces/open', { location });
      const { id: session } = await client.request('sessions/create', { workspace });
      await expect(client.request('worktrees/choose', { session, worktree: true })).rejects.toThrow(reason);
    }
  });

  test('follows a project that has moved', async () => {
    const { tree, client, workspace, root } = await startWithWorktree({ files, host: 'local' });
    tree.write({ 'a.txt': 'two\n' });
    renameSync(root, `${root}-moved`);
    await client.request('workspaces/relocate', { workspace, location: `${root}-moved` });
    expect((await tree.merge()).files).toEqual(['a.txt']);
  });
});

describe('clean-up', () => {
  test('never takes unmerged work with its sessions, and takes all of a merged worktree', async () => {
    const tenon = await startWithWorktree({ files, uncommitted: { '.env': 'A=1', 'node_modules/a': 'a' } });
    const { client, tree, root } = tenon;
    const fork = await client.request('sessions/fork', { session: tree.session });
    tree.write({ 'a.txt': 'two\n', 'node_modules/a': 'rebuilt' });
    for (const session of [tree.session, fork.id])
      expect(await client.request('sessions/delete', { session })).toEqual({ worktree: tree.id });
    expect(await client.request('worktrees/list', {})).toMatchObject([{ id: tree.id, session: undefined }]);
    expect(await client.request('worktrees/size', { worktree: tree.id })).toBeGreaterThan(20);

    const again = await inWorktree(tenon, (await client.request('worktrees/open', { worktree: tree.id })).id);
    await again.merge();
    again.write({ 'data/results.csv': '1,2' });
    expect(await again.remove()).toMatchObject({ done: false, lost: ['data'] });
    rmSync(join(tree.path, 'data'), { recursive: true });
    expect(await client.request('sessions/delete', { session: again.session })).toEqual({});
    expect([tenon.read('a.txt'), readdirSync(dirname(dirname(tree.path)))]).toEqual(['two\n', []]);
    expect([git(root, 'branch'), git(root, 'worktree', 'list').trim().split('\n').length]).toEqual(['* main\n', 1]);
  });

  test("asks before it takes the only copy of the user's uncommitted work", async () => {
    const uncommitted = { 'a.txt': 'one\nmine\n', 'old.txt': 'draft\n', 'new.txt': 'mine', 'later.txt': 'draft' };
    const { tree, root } = await startWithWorktree({ files, uncommitted });
    const { branch } = (await tree.summary()).worktree;
    git(root, 'checkout', 'a.txt');
    rmSync(join(root, 'new.txt'));
    writeFiles(root, { 'old.txt': 'improved\n', 'later.txt': 'improved' });
    const { done, lost } = await tree.remove();
    expect([done, lost.map((line) => line.split(' ')[0]).sort()]).toEqual([false, ['a.txt', 'new.txt']]);
    expect([(await tree.remove({ keep: true })).done, git(root, 'show', `${branch}:new.txt`)]).toEqual([true, 'mine']);
  });

  test('asks before it takes the only copy of an ignored file, but not of a dependency', async () => {
    const uncommitted = { '.env': 'A=1', 'data/given.csv': '1', 'node_modules/a': 'a' };
    const { tree, root } = await startWithWorktree({ files, uncommitted });
    await tree.run('true');
    git(root, 'clean', '-fdx');
    const { done, lost } = await tree.remove();
    expect([done, lost.map((line) => line.split(' ')[0]).sort()]).toEqual([false, ['.env', 'data']]);
  });

  test('takes an old file that was moved among the ignored ones for work', async () => {
    const { tree } = await startWithWorktree({ files, uncommitted: { 'data/given.csv': '1', '.env': 'A=1' } });
    expect((await tree.proposal()).leftOut).toEqual([]);
    renameSync(join(tree.path, 'old.txt'), join(tree.path, 'data/old.txt'));
    await tree.merge();
    expect(await tree.remove()).toMatchObject({ done: false, lost: ['data'] });
  });

  test('takes a file that was edited among dependencies or build output for work', async () => {
    const uncommitted = { 'node_modules/a': 'a', 'build/old.js': '' };
    const { tree, client } = await startWithWorktree({
      files: { '.gitignore': 'build/\n*.log\n', 'build.sh': 'echo built > build/old.js' },
      uncommitted,
    });
    await tree.run('echo work > build/notes.md; echo log > run.log; sh build.sh');
    for (const path of ['build/deploy.sh', 'node_modules/b']) await tree.tool('write_file', { path, content: 'work' });
    expect((await tree.merge()).leftOut).toEqual(
      ['build/notes.md', 'build/deploy.sh', 'node_modules/b'].map((path) => `${path} (ignored by git)`),
    );
    await client.request('changes/undo', { session: tree.session });
    expect((await tree.remove()).lost).toEqual(['build/notes.md', 'build/deploy.sh']);
  });

  test('keeps the work as a branch, without dependencies or keys, and lets the session go on', async () => {
    const uncommitted = { 'node_modules/a': 'a', '.env': 'A=1' };
    const { tree, root, model } = await startWithWorktree({ files: { 'a.txt': 'one\n', 'old.txt': '' }, uncommitted });
    const { branch } = (await tree.summary()).worktree;
    tree.write({ 'a.txt': 'two\n', 'b.txt': 'b' });
    rmSync(join(tree.path, 'old.txt'));
    expect((await tree.remove({ keep: true })).text).toContain(branch);
    expect([tree.exists(), git(root, 'ls-tree', '-r', '--name-only', branch)]).toEqual([false, 'a.txt\nb.txt\n']);
    await expect(tree.merge()).rejects.toThrow(`on the branch ${branch}`);

    expect((await tree.turn('Work')).end.status).toBe('done');
    expect(model.requests[0].messages.map(textOf).join()).toContain('changes that were not merged are not in it');
    expect([tree.read('a.txt'), tree.read('node_modules/a'), git(root, 'show', `${branch}:a.txt`)]).toEqual([
      'one\n',
      'a',
      'two\n',
    ]);
    expect((await tree.summary()).worktree.branch).toBe(`${branch}-2`);
  });

  test('puts the commits of a detached HEAD on a branch, also if the folder was deleted by hand', async () => {
    const tenon = await startWithWorktree({ files });
    const [first, second] = [tenon.tree, await addWorktree(tenon)];
    const commit = ({ path }, message) => git(path, 'commit', '--allow-empty', '-m', message);
    commit(second, 'On its branch');
    for (const tree of [first, second]) {
      git(tree.path, 'checkout', '--detach', 'main');
      commit(tree, `Detached in ${tree.id}`);
    }
    rmSync(second.path, { recursive: true });
    const subjects = async ({ remove }) =>
      (await remove()).text
        .match(/tenon-[\w/-]+/g)
        .map((name) => git(tenon.root, 'log', '-1', '--format=%s', name).trim());
    expect(await subjects(first)).toEqual([`Detached in ${first.id}`]);
    expect(await subjects(second)).toEqual(['On its branch', `Detached in ${second.id}`]);
  });

  test('of one that its repository has forgotten leaves its files until the user discards them', async () => {
    const { tree, root } = await startWithWorktree({ files });
    rmSync(join(root, '.git/worktrees'), { recursive: true });
    await expect(tree.merge()).rejects.toThrow('no longer knows the worktree');
    expect([(await tree.remove()).done, tree.exists('a.txt')]).toEqual([false, true]);
    expect([(await tree.remove({ discard: true })).done, tree.exists()]).toEqual([true, false]);
  });

  test('of one that was deleted by hand merges nothing, and the next turn has a new one', async () => {
    const { tree, read, client } = await startWithWorktree({ files });
    rmSync(tree.path, { recursive: true });
    expect(await client.request('worktrees/size', { worktree: tree.id })).toBe(0);
    await expect(tree.merge()).rejects.toThrow('has been deleted, so there is nothing to merge');
    expect(await tree.run('cat a.txt')).toContain('one');
    expect([(await tree.merge()).files, read('a.txt')]).toEqual([[], 'one\n']);
  });
});
