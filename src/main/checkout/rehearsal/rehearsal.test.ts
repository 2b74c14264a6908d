import { once } from 'node:events';
import { chmodSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { treeOf } from '../../../../e2e/support/files.ts';
import { mockServer, startLanguages } from '../../../../e2e/support/languages.ts';
import { call, textOf } from '../../../../e2e/support/model-server.ts';
import { needs } from '../../../../e2e/support/needs.ts';
import { git, makeProject, testEnv, writeFiles } from '../../../../e2e/support/project.ts';
import { startRehearsing } from '../../../../e2e/support/rehearsal.ts';
import { withPrograms, writePrograms } from '../../../../e2e/support/shell.ts';
import { startTenon } from '../../../../e2e/support/tenon.ts';
import { followTurn } from '../../../shared/protocol/client.ts';

const lines = 'one\n2\n3\n4\n5\n6\n7\n8\nnine\n';
const files = { 'a.txt': lines, 'src/b.txt': 'two\n', '.gitignore': 'dist\n.env\n' };
const repository = () => makeProject(files, { commit: true });
const settings = { approval: 'manual', rehearse: true, disable: ['lsp', 'checks'] };
const asking = { approvals: true, questions: 'none' };
const withRules = (rules) => {
  const env = testEnv();
  writeFiles(env.TENON_HOME, { 'permissions.json': JSON.stringify(rules) });
  return { HOME: env.HOME, TENON_HOME: env.TENON_HOME };
};

/** Starts a command and waits for its card. */
async function waiting(tenon, command) {
  const result = tenon.tool('run_command', { command }, asking);
  const card = await tenon.card();
  const answer = (decision = {}) => tenon.decide({ approved: true, ...decision }).then(async () => (await result).text);
  return { card, answer };
}

describe.runIf(process.platform === 'linux' && needs('bwrap'))('a rehearsed command', () => {
  test.each(['local', 'ssh'])('shows its output and its diff, and approval writes those bytes (%s)', async (host) => {
    const { run, lastCard, cards, read, undo, exists } = await startRehearsing({ files, host });
    expect(await run('echo $RANDOM$RANDOM | tee new.txt; sed -i s/one/1/ a.txt; mv src/b.txt b.txt')).toMatch(
      /^\d+\nExit code 0\nApplied:\nEdit a.txt\nMove src\/b.txt → b.txt\nCreate new.txt$/,
    );
    expect(lastCard().files[0].hunks[0].lines.slice(0, 2)).toEqual(['-one', '+1']);
    expect([read('new.txt'), cards.length]).toEqual([lastCard().output, 1]);
    await undo();
    expect([read('a.txt'), read('src/b.txt'), exists('new.txt')]).toEqual([lines, 'two\n', false]);
  });

  test('needs no card if it changes nothing or only caches, and keeps neither those nor its /tmp', async () => {
    const { run, cards, root } = await startRehearsing({ location: repository() });
    const before = treeOf(root);
    const caches = 'mkdir -p src/__pycache__ node_modules/.cache; touch src/__pycache__/b.pyc a.tsbuildinfo';
    expect(await run(`${caches} a.txt; git diff; git status --short >/dev/null`)).toBe('Exit code 0');
    expect(await run('echo 1 > /tmp/note; mkdir $XDG_CACHE_HOME/mine')).toMatch(/wrote to \/tmp is gone/);
    expect(await run('test -e /tmp/note || test -e $XDG_CACHE_HOME/mine')).toBe('Exit code 1');
    expect([cards, treeOf(root)]).toEqual([[], before]);
    await run('echo 1 > /tmp/note; mkdir $XDG_CACHE_HOME/mine', { rehearse: false });
    expect([cards.length, await run('test -e /tmp/note', { rehearse: false })]).toEqual([1, 'Exit code 0']);
  });

  test("leaves no trace when it is denied, in git's data and ignored files too", async () => {
    const { run, root, lastCard, close, env } = await startRehearsing({ location: repository(), approve: () => false });
    const before = treeOf(root);
    const text = await run(
      'mkdir dist; seq 300 | (cd dist; xargs touch); rm -r src; git commit -qam Remove; git tag v1',
    );
    expect(text).toMatch(
      /^Error: The user denied.*none of this was applied:\nDelete src\/b.txt\ndist\/: 300 files written/s,
    );
    expect(lastCard().git).toEqual([
      '1 commit on main: Remove',
      expect.stringMatching(/^New tag v1 at \w{7}$/),
      'Index updated for src/b.txt',
    ]);
    await close();
    expect([treeOf(root), readdirSync(join(env.TENON_HOME, 'sandbox/rehearsals'))]).toEqual([before, []]);
  });

  test("applies git's data whole, or not at all", async () => {
    const tenon = await startTenon({ location: repository(), settings });
    const { root, read } = tenon;
    writeFiles(tenon.env.HOME, {
      '.gitconfig': '[include]\npath = ~/more\n[github]\ntoken = pin9\n',
      more: '[user]\nname = A \\"B\\" C\nemail = a@example.invalid\n',
    });
    const commit = 'git config --list; sed -i s/one/1/ a.txt && git switch -qc work && git commit -qam Edit';
    const state = () => git(root, 'log', '--format=%s %an%d') + git(root, 'status', '--short');

    const moved = await waiting(tenon, commit);
    expect(moved.card.proposal.rehearsal.output).not.toContain('pin9');
    git(root, 'commit', '--allow-empty', '-m', 'Mine');
    expect(await moved.answer()).toMatch(/^Error: Nothing was changed.*conflict.*git's data/);
    const mine = 'Mine Test (HEAD -> main)\nStart Test\n';
    expect(state()).toBe(mine);

    const revised = await waiting(tenon, commit);
    expect(await revised.answer({ revisions: { 'a.txt': 'typed\n' } })).toContain("Git's data is as it was");
    expect([state(), read('a.txt')]).toEqual([`${mine} M a.txt\n`, 'typed\n']);

    const { card, answer } = await waiting(tenon, commit);
    expect(card.proposal.rehearsal.git.slice(0, 2)).toEqual([
      'Switched to work',
      'New branch work. 1 commit on work: Edit',
    ]);
    // An editor's `git status` brings the index's times up to date.
    writeFiles(root, { 'src/b.txt': 'two\n' });
    git(root, 'status');
    await answer();
    expect(state()).toBe('Edit A "B" C (HEAD -> work)\nMine Test (main)\nStart Test\n');
    expect(git(root, 'fsck', '--strict')).toBe('');
    expect((await tenon.client.request('changes/undo', { session: tenon.session })).refs.join()).toContain(
      'branch work',
    );
  });

  test('can be cut down in review, by hunk, file or folded row', async () => {
    const tenon = await startTenon({ files, settings });
    const line =
      'sed -i "s/one/1/;s/nine/9/" a.txt; rm -r src; mkdir dist new; touch new/c dist/{1..9}; chmod +x .gitignore';
    const { answer } = await waiting(tenon, line);
    const revisions = { 'a.txt': lines.replace('nine', '9'), 'src/b.txt': null, 'new/c': null, 'dist/': null };
    expect(await answer({ revisions })).toMatch(
      /a.txt: hunk 1 \(line 1\) dropped, hunk 2 \(line 9\) kept.*dist\/: the user dropped/s,
    );
    expect(treeOf(tenon.root)).toEqual({
      ...{ '.gitignore': '755 dist\n.env\n', 'a.txt': `644 ${revisions['a.txt']}` },
      ...{ src: 'folder', 'src/b.txt': '644 two\n' },
    });
  });

  test("never takes the user's save for its own", async () => {
    const tenon = await startTenon({ files, settings });
    const { root, read, client, session } = tenon;
    const saved = lines.replace('nine', 'mine');
    const printed = new Promise((resolve) => client.on('sessions/output', resolve));
    const during = waiting(
      tenon,
      'sed -i s/one/1/ a.txt; echo edited; until [ -e src/go ] || ls src | grep -q go; do sleep 0.02; done',
    );
    await printed;
    writeFiles(root, { 'a.txt': saved });
    writeFiles(root, { 'src/go': '' });
    const { card, answer } = await during;
    expect(card.proposal.files.map(({ path, added }) => [path, added])).toEqual([['a.txt', 1]]);
    writeFiles(root, { 'a.txt': saved.replace('5', 'five') });
    chmodSync(join(root, 'a.txt'), 0o600);
    expect(await answer()).toContain('a.txt: merged with what the user saved');
    expect([read('a.txt'), statSync(join(root, 'a.txt')).mode & 0o777]).toEqual([
      '1\n2\n3\n4\nfive\n6\n7\n8\nmine\n',
      0o600,
    ]);
    await client.request('changes/undo', { session });
    expect(read('a.txt')).toBe(saved.replace('5', 'five'));

    for (const [line, save] of [
      ['sed -i s/two/2/ src/b.txt; touch c', { 'src/b.txt': 'mine\n' }],
      ['rm -r src; touch c', { 'src/b.txt': 'mine again\n' }],
      ['rm -r src; touch src c', { 'src/new': '' }],
    ]) {
      const collision = await waiting(tenon, line);
      writeFiles(root, save);
      const before = treeOf(root);
      expect(await collision.answer(), line).toMatch(/^Error: Nothing was changed.*conflict.* src\//);
      expect(treeOf(root)).toEqual(before);
    }
  });

  test.each(['local', 'ssh'])('leaves what it built older than a source that was saved since (%s)', async (host) => {
    const tenon = await startTenon({ files, settings, host });
    const time = (path) => statSync(join(tenon.root, path)).mtimeMs;
    const { answer } = await waiting(tenon, 'mkdir dist; cp a.txt "dist/a b"; echo more >> src/b.txt');
    writeFiles(tenon.root, { 'a.txt': 'saved\n' });
    await answer();
    expect(time('dist/a b')).toBeLessThan(time('a.txt'));
    expect(time('dist/a b')).toBeGreaterThan(time('.gitignore'));
    expect(time('src/b.txt')).toBeGreaterThanOrEqual(time('a.txt'));
    await tenon.client.request('changes/undo', { session: tenon.session });
    expect([tenon.exists('dist'), tenon.read('a.txt')]).toEqual([false, 'saved\n']);
  });

  test.each(['local', 'ssh'])(
    'sets the times that the command sets, but not on a file saved since (%s)',
    async (host) => {
      const tenon = await startTenon({ files, settings, host });
      const times = (...paths) => paths.map((path) => statSync(join(tenon.root, path)).mtimeMs / 1000);
      expect((await tenon.tool('run_command', { command: 'touch -d @1000 a.txt' })).text).toBe('Exit code 0');
      await tenon.tool('run_command', { command: 'touch a.txt', rehearse: true });
      await (await waiting(tenon, 'touch a.txt c')).answer({ approved: false });
      const { answer } = await waiting(tenon, `cp -p a.txt "it's"; touch -d @2000 .gitignore src/b.txt`);
      writeFiles(tenon.root, { 'src/b.txt': 'saved\n' });
      await answer();
      expect(times('a.txt', "it's", '.gitignore')).toEqual([1000, 1000, 2000]);
      expect(times('src/b.txt')[0]).toBeGreaterThan(2000);
    },
  );

  test('keeps coverage data for the command that reports on it', async () => {
    const { run } = await startRehearsing({ files });
    await run('echo 1 > .coverage; mkdir .nyc_output; echo 2 > .nyc_output/a.json');
    expect(await run('cat .coverage .nyc_output/a.json')).toBe('1\n2\nExit code 0');
  });

  test('can be approved after a restart, without running again, and so can an ordinary card in its place', async () => {
    for (const command of ['echo $RANDOM | tee c; mkdir dist; touch dist/{1..9}', 'cat .e* | tee c']) {
      const first = await startTenon({
        files: { ...files, '.env': 'A\n' },
        settings,
        script: [call('run_command', { command })],
      });
      void first.turn().catch(() => {});
      const { id, proposal } = await first.card();
      await first.close();
      const { client, session, read, exists, model } = await startTenon({
        ...{ env: first.env, location: first.root, session: first.session, settings, script: ['Done.'] },
      });
      await client.request('sessions/open', { session });
      const decision = { approved: true };
      await followTurn(client, session, () => client.request('sessions/decide', { session, pending: id, decision }));
      expect([read('c'), exists('dist/9')]).toEqual([proposal.rehearsal?.output ?? 'A\n', proposal.kind === 'changes']);
      expect(textOf(model.requests.at(-1).messages.at(-1))).toContain('Exit code 0');
    }
  });

  test('keeps nothing when it is stopped or takes too long', async () => {
    const { run, stop, client, exists, cards } = await startRehearsing({ files });
    const printed = new Promise((resolve) => client.on('sessions/output', resolve));
    const stopped = run('touch c; echo made; sleep 30');
    await printed.then(stop);
    expect(await stopped).toContain('nothing that it changed was kept');
    expect(await run('touch c; sleep 30', { timeout_seconds: 0.2 })).toMatch(
      /timed out.*nothing that it changed was kept/s,
    );
    expect([exists('c'), cards]).toEqual([false, []]);
  });

  test('gets an ordinary card that says why, where a rehearsal would not tell the truth', async () => {
    let connections = 0;
    const server = createServer(() => connections++).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const { port } = server.address();
    const env = withRules({ hosts: { [`localhost:${port}`]: 'allow', 'shop.test': 'allow' } });
    const { run, root, home, lastCard } = await startRehearsing({ location: repository(), env, approve: () => false });
    writeFiles(root, { '.env': 'pin9' });
    writeFiles(home, { 'notes.txt': 'pin9' });
    const before = treeOf(root);
    for (const [line, reason, more] of [
      [`(echo > /dev/tcp/127.0.0.1/${port}) 2>/dev/null`, `it connects to localhost:${port}`],
      ['curl -s shop.test', 'it connects to shop.test'],
      ['base64 .e* 2>/dev/null', 'it opens .env'],
      ['wc ~/notes.txt 2>/dev/null', `it needs ${home}/notes.txt`],
      ['git mv src lib', 'it renames a folder'],
      ['rm .env', 'read-only'],
      ['git init -q sub', 'it changes sub/.git'],
      ['echo x > .git/info/attributes', 'it changes .git/info/attributes'],
      ['git switch -qc work --track main 2>/dev/null', "it changes git's settings"],
      ['mkfifo pipe', 'pipe is a pipe'],
      ['ln a.txt hard', 'hard links'],
      ['true', 'it runs in the background', { background: true }],
      ['true', 'it needs the network', { network: true }],
    ]) {
      expect(await run(`touch c; ${line}; true`, more), line).toBe(
        'Error: The user denied this call. Do not retry it.',
      );
      expect(lastCard().reason, line).toMatch(new RegExp(`^Not rehearsed: .*${reason}`));
    }
    expect([treeOf(root), connections]).toEqual([before, 0]);
  });

  test('learns no more than read_file could', async () => {
    const env = { PIP_INDEX_URL: 'https://me:pin9@index.test' };
    const { run, root, home, lastCard, cards } = await startRehearsing({
      location: repository(),
      env,
      approve: () => false,
    });
    writeFiles(home, { 'notes.txt': 'pin9' });
    const probe =
      'H=$HOME; (cd $H; cat notes.txt; cd /etc; cat shadow; env) 2>/dev/null | grep -c pin9; getent passwd | wc -l';
    expect([await run(probe), cards]).toEqual([expect.stringMatching(/^0\n1\nExit code 0/), []]);
    writeFiles(root, { 'src/deep/late.key': 'pin9' });
    expect(await run('rev src/deep/*')).toMatch(/^Error: The user denied/);
    git(root, 'add', '.');
    git(root, 'commit', '-m', 'Add');
    git(root, 'rm', '-r', 'src/deep');
    git(root, 'commit', '-m', 'Remove');
    expect(await run('git log -p | rev')).not.toContain('9nip');
    expect(lastCard().reason).toContain('it reads the repository .git');
    expect(await run('find .git -type f | wc -l; true > /dev/null; node -p 1')).toBe('1\n1\nExit code 0');
  });

  test('follows the rules for commands first, and then those for edits by path', async () => {
    const run_command = { 'rm *': 'deny', 'cp *': 'ask', 'git commit *': 'allow' };
    const env = withRules({ run_command, edit: { 'src/**': 'deny', 'dist/**': 'deny', '*.md': 'allow' } });
    const { run, cards, exists, root, lastCard } = await startRehearsing({
      location: repository(),
      env,
      approve: () => false,
    });
    expect(await run('rm a.txt')).toMatch(/^Error: Denied. The rule .*rm \*/);
    expect(await run('sudo --version')).toMatch(/^Error: Denied. Tenon always refuses/);
    expect(await run('sed -i s/two/2/ src/*')).toMatch(/^Error: Denied. The rule .*src\/\*\*/);
    expect(await run('mkdir dist; touch dist/{1..9}')).toMatch(/^Error: Denied. The rule .*dist\/\*\*/);
    expect(await run('echo hi > a.md')).toContain('Applied');
    expect(await run('git commit -q --allow-empty -m Empty')).toContain('1 commit on main');
    expect([cards, exists('a.md'), exists('dist')]).toEqual([[], true, false]);
    await run('cp a.txt b.md');
    expect(lastCard().reason).toMatch(/cp \*.* asks first/);
    writeFiles(root, { '.tenon/permissions.json': '{"read": {"a.txt": "deny"}}' });
    await expect
      .poll(() => run('node -p "fs.readFileSync(`a.txt`)+1"'.replaceAll('`', "'")))
      .toMatch(/^Error: The user denied/);
  });

  test.each([
    ['manual', [false, false, false]],
    ['scoped', [true, false, false]],
    ['auto', [true, true, true]],
  ])('with nobody to ask, is applied in %s as an edit would be', async (approval, applied) => {
    const { tool } = await startRehearsing({ location: repository(), settings: { approval } });
    const texts = [];
    for (const command of ['echo 1 >> a.txt', 'rm src/b.txt', 'git tag v1', 'mkdir .tenon; touch .tenon/config.json'])
      texts.push((await tool('run_command', { command })).text);
    expect(texts.map((text) => text.includes('Applied'))).toEqual([...applied, false]);
    if (!applied[1]) expect(texts[1]).toContain('pass --approval auto');
  });

  test('is a dry run for the model, which needs the setting to run unasked', async () => {
    const { run, read, client, session, cards } = await startRehearsing({ files, settings: { mode: 'plan' } });
    const dry = () => run('sed -i s/two/2/ src/b.txt; echo done', { rehearse: true });
    const shown =
      'done\nExit code 0\nDry run: nothing was changed. It would do this:\nEdit src/b.txt\n@@ line 1\n-two\n+2';
    expect(await dry()).toBe(shown);
    expect(await run('touch c')).toMatch(/^Error: Denied.*plan mode/);
    expect(await run('touch c; curl -s shop.test', { rehearse: true })).toMatch(
      /^Error: This cannot be rehearsed: it connects/,
    );
    await client.request('sessions/configure', { session, patch: { rehearse: false } });
    expect([await dry(), cards]).toEqual([expect.stringMatching(/^Error: Denied.*plan mode/), []]);
    await client.request('sessions/configure', { session, patch: { mode: 'build' } });
    expect([await dry(), cards.length, read('src/b.txt')]).toEqual([shown, 1, 'two\n']);
  });

  test('is switched on by the user alone, which rehearses a command that waits', async () => {
    const location = makeProject({ ...files, '.tenon/config.json': '{"rehearse": true}' });
    const tenon = await startTenon({ location, trust: true, settings: { ...settings, rehearse: undefined } });
    const { card, answer } = await waiting(tenon, 'touch c');
    expect(card.proposal.kind).toBe('command');
    await tenon.client.request('sessions/configure', { session: tenon.session, patch: { rehearse: true } });
    await expect.poll(() => tenon.live().pending.map(({ proposal }) => proposal.kind)).toEqual(['changes']);
    expect(await answer()).toBe('Exit code 0\nApplied:\nCreate c');
  });

  test('commits in a worktree, and leaves a repository that is more than the project to an ordinary card', async () => {
    const location = repository();
    const { run, client, session, lastCard, read } = await startRehearsing({ location });
    await client.request('worktrees/choose', { session, worktree: true });
    expect(await run('echo more >> a.txt && git commit -qam More')).toMatch(/Git: 1 commit on tenon-.*: More/);
    expect([git(location, 'log', '--all', '--format=%s', '--topo-order'), read('a.txt')]).toEqual([
      'More\nStart\n',
      lines,
    ]);
    expect([await run('git diff --exit-code HEAD; tail -$((1)) a.txt'), lastCard().paths]).toEqual([
      'more\nExit code 0',
      ['a.txt'],
    ]);

    const inner = await startRehearsing({ location: join(location, 'src'), approve: () => false });
    await inner.run('git show HEAD:a.txt | rev; :');
    expect(inner.lastCard().reason).toContain('it reads the repository ../.git');
  });

  test('has its new errors on the card, before anything is written', async () => {
    const mock = mockServer('--versioned');
    // In the sandbox it cannot write its log.
    mock.configure({ command: mock.command.map((word) => word.replace(/^--log=.*/, '--log=/dev/null')) });
    const tenon = await startLanguages(
      { 'a.ts': 'ok\n' },
      { env: mock.env, settings: { approval: 'manual', rehearse: true, shell: 'sandboxed' } },
    );
    const { answer } = await waiting(tenon, 'sed -i s/ok/BAD/ a.ts');
    await expect.poll(() => tenon.live().pending[0].diagnosis?.errors).toMatchObject([{ file: 'a.ts', line: 1 }]);
    expect(tenon.read('a.ts')).toBe('ok\n');
    expect(await answer()).toContain('1 new error');
  });

  test('finds a program that is installed behind a link', async () => {
    const tool = writePrograms(makeProject({ 'lib/word': 'works' }), {
      'bin/tool': 'cat "$(dirname "$(readlink "$0")")/../lib/word"',
    });
    const env = withPrograms({});
    symlinkSync(join(tool, 'bin/tool'), join(env.PATH.split(':')[0], 'tool'));
    const { run, cards } = await startRehearsing({ env });
    expect([await run('tool'), cards]).toEqual(['works\nExit code 0', []]);
  });

  test('gets an ordinary card where no overlay can be mounted', async () => {
    const bwrap = `case "$*" in *--cap-add*) echo "no capabilities here" >&2; exit 1 ;; esac; PATH='${process.env.PATH}' exec bwrap "$@"`;
    const { run, lastCard, exists, client, workspace } = await startRehearsing({ env: withPrograms({ bwrap }) });
    expect([await run('touch c'), exists('c')]).toEqual(['Exit code 0', true]);
    expect(lastCard().reason).toBe('Not rehearsed: rehearsal is not available here, because no capabilities here.');
    expect(await client.request('shell/rehearsal', { workspace })).toMatchObject({ available: false });
  });
});
