import {
  chmodSync,
  existsSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addRemote, makeRepository, standIn, writeScript } from '../../../e2e/support/git.ts';
import { textOf } from '../../../e2e/support/model-server.ts';
import { git, makeProject, tempFolder, writeFiles } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';

async function open(location, options = {}) {
  const tenon = await startTenon({ location, ...options });
  const { client, workspace, session } = tenon;
  const ask = (verb, params = {}) => client.request(`git/${verb}`, { workspace, session, ...params });
  const names = ({ files }) => files.map(({ kind, from, path }) => `${kind} ${from ? `${from}>` : ''}${path}`);
  return {
    ...{ ...tenon, ask, names },
    list: async (area) => names((await ask('status'))[area]),
    files: (verb, ...paths) => ask(verb, { selection: paths[0] ? { paths } : { all: true } }),
    async hunk(verb, path, hunk) {
      const { version } = await ask('diff', { path, of: verb === 'unstage' ? 'staged' : 'unstaged' });
      return ask(verb, { selection: { path, hunk, version } });
    },
    commit: async (message) => ask('commit', { message, version: (await ask('status')).version }),
    undo: ({ entry }) => client.request('history/undo', { workspace, session, entry }),
  };
}

const subjects = (root) => git(root, 'log', '--format=%s').trim().split('\n');

describe('staging and committing', () => {
  test('a folder becomes a repository and gets its first commit, once git knows who commits', async () => {
    const root = makeProject({ 'a.txt': 'one\n', 'b.txt': 'two\n' });
    const { ask, list, files, commit, names } = await open(root);
    expect(await ask('status')).toBeNull();
    await ask('init');
    git(root, 'config', 'user.useConfigOnly', 'true');
    expect((await ask('status')).commit).toBeUndefined();
    expect(await ask('commits', { limit: 5 })).toEqual([]);
    await expect(ask('push')).rejects.toThrow('no commit to push');
    await ask('switch', { branch: 'first', create: true });
    await files('stage');
    await files('unstage', 'b.txt');
    expect(await list('staged')).toEqual(['added a.txt']);
    expect(names(await ask('compare', { against: 'HEAD' }))).toEqual(['added a.txt', 'untracked b.txt']);

    expect(await commit('Start')).toEqual({ needsIdentity: true });
    await ask('setIdentity', { name: '-Test "T"', email: 'test@example.invalid' });
    await commit('-Start $(x)\r\n\r\n#12 is fixed');
    expect(git(root, 'log', '--format=%ae%d%n%B')).toBe(
      'test@example.invalid (HEAD -> first)\n-Start $(x)\n\n#12 is fixed\n\n',
    );
  });

  test('odd names, renames, links, modes and a folder in the place of a file are staged and unstaged', async () => {
    const odd = ['-n', 'a*', ':(top)x', 'a b\n"é".txt', '~/x'];
    const root = makeRepository({ 'old.txt': 'same\n'.repeat(9), ab: '', swap: 'file\n', run: 'x\n' });
    git(root, 'mv', 'old.txt', 'new.txt');
    rmSync(join(root, 'swap'));
    writeFiles(root, { ...Object.fromEntries(odd.map((name) => [name, name])), ab: 'changed', 'swap/inner': 'x' });
    symlinkSync('/etc/hostname', join(root, 'link'));
    chmodSync(join(root, 'run'), 0o755);
    if (process.platform === 'linux') writeFileSync(Buffer.from(`${root}/caf\xe9`, 'latin1'), 'x');
    const { ask, list, files } = await open(root);

    for (const path of odd) expect(await ask('diff', { path, of: 'unstaged' })).toMatchObject({ modified: path });
    expect(await ask('diff', { path: 'link', of: 'unstaged' })).toMatchObject({ modified: '/etc/hostname' });
    expect((await ask('diff', { path: 'run', of: 'unstaged' })).note).toContain('now executable');
    await files('stage', 'a*');
    expect(await list('staged')).toEqual(['added a*', 'renamed old.txt>new.txt']);
    const renamed = await ask('diff', { path: 'new.txt', from: 'old.txt', of: 'staged' });
    expect(renamed).toMatchObject({ original: 'same\n'.repeat(9), modified: 'same\n'.repeat(9) });
    await files('stage');
    expect(await list('unstaged')).toEqual([]);
    await files('unstage');
    expect(git(root, 'diff', '--cached', '--name-only')).toBe('');
    expect(await list('unstaged')).toEqual(expect.arrayContaining(['deleted old.txt', 'untracked new.txt']));
  });

  test.each([
    ['LF', '\n', '\n', 'false'],
    ['CRLF', '\r\n', '\r\n', 'false'],
    ['converted CRLF', '\r\n', '\n', 'true'],
  ])('single hunks of a %s file are staged, unstaged and discarded', async (_, onDisk, stored, autocrlf) => {
    const root = makeRepository();
    git(root, 'config', 'core.autocrlf', autocrlf);
    const text = (letters, ending) => `\uFEFF${[...letters].join(ending)}`;
    writeFiles(root, { f: text('abcde', onDisk) });
    git(root, 'add', '.');
    git(root, 'commit', '-m', 'Add');
    writeFiles(root, { f: text('AbCdEF', onDisk) });
    const { ask, hunk, read, undo } = await open(root);

    const { version } = await ask('diff', { path: 'f', of: 'unstaged' });
    await hunk('stage', 'f', 2);
    await expect(ask('stage', { selection: { path: 'f', hunk: 0, version } })).rejects.toThrow('has changed since');
    await hunk('stage', 'f', 0);
    expect(git(root, 'show', ':f')).toBe(text('AbcdEF', stored));
    await hunk('unstage', 'f', 0);
    expect(git(root, 'show', ':f')).toBe(text('abcdEF', stored));
    const discarded = await hunk('discard', 'f', 1);
    expect(read('f')).toBe(text('AbcdEF', onDisk));
    await undo(discarded);
    expect(read('f')).toBe(text('AbCdEF', onDisk));
  });

  test('a new secret file is staged only by its name', async () => {
    const root = makeRepository({ 'test.env': 'A=1\n' });
    writeFiles(root, { 'test.env': 'A=2\n', 'web/.env': 'KEY=1\n', '.env.example': 'KEY=\n' });
    const { files, list } = await open(root);
    expect([await files('stage'), await list('unstaged')]).toEqual([['web/.env'], ['untracked web/.env']]);
    expect([await files('stage', 'web/.env'), await list('unstaged')]).toEqual([[], []]);
  });

  test('a hunk goes through the filter of its file, so that no plain text reaches the index', async () => {
    const root = makeRepository({ '.gitattributes': 'f filter=code\n' });
    for (const way of ['clean', 'smudge']) git(root, 'config', `filter.code.${way}`, 'tr a-z n-za-m');
    writeFiles(root, { f: 'a\nb\nc\n' });
    git(root, 'add', '.');
    writeFiles(root, { f: 'd\nb\ne\n' });
    await (await open(root, { trust: true })).hunk('stage', 'f', 0);
    expect(git(root, 'show', ':f')).toBe('q\no\np\n');
  });

  test('files that are discarded together each get their own line endings, whatever their names', async () => {
    const stored = { 'é 1.bat': 'a\nb\n', empty: '', 'two.bat': 'c\n', ' odd': 'd', last: 'e\n\n' };
    const root = makeRepository({ ...stored, '.gitattributes': '*.bat eol=crlf\n' });
    writeFiles(root, Object.fromEntries(Object.keys(stored).map((path) => [path, 'changed'])));
    const { files, read } = await open(root);
    await files('discard');
    expect(Object.keys(stored).map(read)).toEqual(['a\r\nb\r\n', '', 'c\r\n', 'd', 'e\n\n']);
  });

  test('discarding puts back what is staged, and undo brings back every kind of file', async () => {
    const root = makeRepository({
      a: 'one\n',
      '.env': 'A=1\n',
      gone: 'kept\n',
      'picture.png': Buffer.from([0, 1]),
      run: 'x\n',
    });
    writeFiles(root, { a: 'staged\n' });
    git(root, 'add', 'a');
    writeFiles(root, { a: 'later\n', '.env': 'A=2\n', 'new/file': 'only copy', 'picture.png': Buffer.from([0, 2]) });
    rmSync(join(root, 'gone'));
    chmodSync(join(root, 'run'), 0o700);
    symlinkSync('a', join(root, 'link'));
    const { ask, list, files, read, undo } = await open(root);
    const before = await list('unstaged');
    expect(before).toContain('modified .env');
    expect((await ask('diff', { path: 'picture.png', of: 'unstaged' })).reason).toContain('binary');

    const discarded = await files('discard');
    expect(await list('unstaged')).toEqual([]);
    expect([read('a'), statSync(join(root, 'run')).mode & 0o777]).toEqual(['staged\n', 0o600]);
    await undo(discarded);
    expect(await list('unstaged')).toEqual(before);
    expect([read('a'), read('new/file'), readlinkSync(join(root, 'link'))]).toEqual(['later\n', 'only copy', 'a']);

    writeFiles(root, { huge: Buffer.alloc(33 * 2 ** 20, 'x') });
    expect((await ask('diff', { path: 'huge', of: 'unstaged' })).reason).toContain('larger than 4 MiB');
    await expect(files('discard')).rejects.toThrow('huge cannot be discarded here, so nothing was');
    expect(read('a')).toBe('later\n');
  });

  test.each(['local', 'ssh'])(
    'a subfolder lists its own changes and all that a commit would take (%s)',
    async (host) => {
      const root = makeRepository({ 'web/a': '1\n2\n3\n', 'api/staged': '', 'api/other': '' });
      writeFiles(root, { 'web/a': 'x\n2\ny\n', 'web/new': '', 'api/staged': 'x', 'api/other': 'x' });
      git(root, 'add', 'api/staged');
      const { ask, list, files, hunk, commit, names } = await open(join(root, 'web'), { host });
      expect(await list('unstaged')).toEqual(['modified a', 'untracked new']);
      expect(await list('staged')).toEqual(['modified ../api/staged']);
      expect(names(await ask('compare', { against: 'HEAD' }))).toEqual(['modified a', 'untracked new']);
      await expect(files('discard', '../api/other')).rejects.toThrow('no longer there');
      await files('unstage', '../api/staged');
      await hunk('discard', 'a', 0);
      await files('stage');
      await commit('Web');
      expect(git(root, 'status', '--short')).toBe(' M api/other\n M api/staged\n');
      expect(git(root, 'show', 'HEAD:web/a')).toBe('1\n2\ny\n');
    },
  );

  test('a commit takes only what the user saw, reports a failing hook, and can be cancelled', async () => {
    const root = makeRepository({ a: '', b: '' });
    writeFiles(root, { a: 'x', b: 'x' });
    const { ask, files, commit, exists } = await open(root, { trust: true });
    await files('stage', 'a');
    const { version } = await ask('status');
    git(root, 'add', 'b');
    await expect(ask('commit', { message: 'A', version })).rejects.toThrow('have changed since they were shown');
    writeScript(root, '.git/hooks/pre-commit', 'echo "a:1 is wrong"; exit 1');
    await expect(commit('A')).rejects.toThrow('a:1 is wrong');

    writeScript(root, '.git/hooks/pre-commit', 'touch started; sleep 600');
    const cancelled = expect(commit('A')).rejects.toThrow('Cancelled');
    await expect.poll(() => exists('started')).toBe(true);
    await ask('cancel');
    await cancelled;
    rmSync(join(root, '.git/hooks/pre-commit'));
    await commit('Both');
    expect(subjects(root)).toEqual(['Both', 'Start']);
  });

  test('a merge is committed only once its conflict markers are gone', async () => {
    const root = makeRepository({ a: 'base\n' });
    for (const branch of ['theirs', 'ours']) {
      git(root, 'switch', '-c', branch, 'main');
      writeFiles(root, { a: `${branch}\n` });
      git(root, 'commit', '-am', branch);
    }
    expect(() => git(root, 'merge', 'theirs')).toThrow();
    const { ask, files, commit } = await open(root);
    expect(await ask('status')).toMatchObject({
      operation: 'merge',
      preparedMessage: "Merge branch 'theirs' into ours",
      conflicts: { files: [{ path: 'a', conflict: 'both modified' }] },
    });
    expect(await ask('diff', { path: 'a', of: 'conflicts' })).toMatchObject({ original: 'ours\n', byHunk: false });
    await expect(commit('Merge')).rejects.toThrow('Resolve the conflicts in 1 file');
    await expect(files('stage', 'a')).rejects.toThrow('a:1 still has a conflict marker');
    writeFiles(root, { a: 'ours\n' });
    await files('stage', 'a');
    await commit('Merge');
    expect(git(root, 'log', '-1', '--format=%p').split(' ')).toHaveLength(2);
  });

  test('a message is drafted from the staged diff alone, without secrets, and a long file leaves room for the rest', async () => {
    const root = makeRepository({ a: 'one\n' });
    writeFiles(root, {
      '.env': 'API_KEY=hunter2hunter2xyz\n',
      long: 'line\n'.repeat(50_000),
      z: 'last hunter2hunter2xyz\n',
    });
    git(root, 'add', '.');
    writeFiles(root, { a: 'not staged\n' });
    const { ask, model, events } = await open(root, { script: ['```text\nAdd z\n```'] });
    expect(await ask('draftMessage')).toBe('Add z');
    const asked = textOf(model.requests[0].messages.at(-1));
    expect(asked).toMatch(/Start\n.*more lines not shown.*\+last/s);
    expect(asked).not.toMatch(/hunter2|not staged/);
    expect(asked.length).toBeLessThan(62_000);
    await expect.poll(() => events.at(-1)?.type).toBe('spent');
  });
});

test.each(['unsafe', undefined])(
  'an untrusted repository starts no program until it is trusted (shell: %s)',
  async (shell) => {
    const root = makeRepository({ a: 'one\n', '.gitattributes': 'a filter=mine diff=mine\n' });
    const mark = join(tempFolder(), 'ran');
    writeFiles(root, {
      a: 'two\n',
      '.git/more': `[filter "mine"]\nclean = "touch ${mark}; echo filtered"\nrequired = true\n`,
    });
    git(root, 'config', 'include.path', 'more');
    for (const key of ['core.fsmonitor', 'diff.mine.textconv', 'filter.mine.smudge'])
      git(root, 'config', key, `touch ${mark}; cat`);
    writeScript(root, '.git/hooks/post-index-change', `touch ${mark}`);
    const { ask, files, client, workspace } = await open(root, { settings: { shell } });

    const { untrustedPrograms, unstaged } = await ask('status');
    expect(untrustedPrograms).toEqual(expect.arrayContaining(['the post-index-change hook', 'filter.mine.clean']));
    expect(unstaged.total).toBe(1);
    expect(await ask('diff', { path: 'a', of: { against: 'HEAD' } })).toMatchObject({
      original: 'one\n',
      modified: 'two\n',
    });
    for (const action of [() => files('stage'), () => files('discard'), () => ask('push')])
      await expect(action()).rejects.toThrow('Trust the project first');
    expect(existsSync(mark)).toBe(false);

    git(root, 'config', '--unset', 'core.fsmonitor');
    await client.request('workspaces/setTrust', { workspace, trusted: true });
    await files('stage');
    expect(git(root, 'show', ':a')).toBe('filtered\n');
  },
);

describe('branches', () => {
  test('switching loses no change, no ignored file and no commit, and waits for a running turn', async () => {
    const root = makeRepository({ a: 'one\n', '.gitignore': 'local\n' });
    const { ask, read, names, client, session, stop, model } = await open(root, { script: [{ hold: true }] });
    await expect(ask('switch', { branch: 'a..b', create: true })).rejects.toThrow('not a valid branch name');
    await expect(ask('switch', { branch: '--detach' })).rejects.toThrow('does not start with a dash');
    await ask('switch', { branch: 'work', create: true });
    writeFiles(root, { a: 'two\n', local: 'theirs' });
    git(root, 'add', '-f', '.');
    git(root, 'commit', '-m', 'Work');
    writeFiles(root, { a: 'three\n' });
    expect((await ask('branches')).base).toBe('main');
    expect(names(await ask('compare', { against: 'main' }))).toEqual(['modified a', 'added local']);
    expect(await ask('diff', { path: 'a', of: { against: 'main' } })).toMatchObject({
      original: 'one\n',
      modified: 'three\n',
    });
    await expect(ask('switch', { branch: 'main' })).rejects.toThrow('would be overwritten');
    git(root, 'switch', '--force', '--detach', 'main');
    writeFiles(root, { local: 'mine' });
    await expect(ask('switch', { branch: 'work' })).rejects.toThrow('would be overwritten');
    expect(read('local')).toBe('mine');

    git(root, 'commit', '--allow-empty', '-m', 'Loose');
    expect((await ask('status')).branch).toBeUndefined();
    await expect(ask('push')).rejects.toThrow('on no branch');
    await expect(ask('switch', { branch: 'main' })).rejects.toThrow('would be lost');
    await client.request('sessions/send', { session, text: 'Wait' });
    await expect.poll(() => model.requests.length).toBe(1);
    await ask('switch', { branch: 'saved', create: true });
    await expect(ask('switch', { branch: 'main' })).rejects.toThrow('"Wait" is working in these files');
    await stop();
    await ask('switch', { branch: 'main' });
    expect((await ask('status')).branch).toBe('main');
  });

  test('a push goes to the branch of the same name and is never forced; a pull request pushes first', async () => {
    const root = makeRepository();
    const gh = standIn('gh', 'echo "https://example.invalid/pull/1$GH_TOKEN"');
    const { ask } = await open(root, { env: { ...gh.env, GH_TOKEN: '7' } });
    await expect(ask('push')).rejects.toThrow('no remote');
    const remote = addRemote(root);
    expect(await ask('push')).toBe('origin/main');
    const request = { title: '--web', body: 'Why\n', base: 'origin/main', draft: true };
    await expect(ask('openPullRequest', request)).rejects.toThrow('This is main itself');

    git(root, 'switch', '-c', 'work', '--track', 'origin/main');
    git(root, 'commit', '--allow-empty', '-m', 'Work', '-m', 'Why');
    expect(await ask('branches')).toMatchObject({ base: 'origin/main', pullRequests: true });
    expect(await ask('commits', { notIn: 'origin/main', limit: 9 })).toMatchObject([{ subject: 'Work', body: 'Why' }]);
    expect(await ask('openPullRequest', request)).toBe('https://example.invalid/pull/17');
    expect(readFileSync(gh.log, 'utf8')).toBe('pr\ncreate\n--title=--web\n--base=main\n--body-file=-\n--draft\nWhy\n');
    expect(subjects(remote)).toEqual(['Start']);
    expect(await ask('status')).toMatchObject({ upstream: 'origin/work', distance: { ahead: 0, behind: 0 } });

    git(root, 'commit', '--amend', '--allow-empty', '-m', 'Rewritten');
    await expect(ask('push')).rejects.toThrow('origin/work has commits that this branch lacks');
    git(root, 'switch', 'main');
    git(root, 'branch', '-D', 'work');
    await ask('switch', { branch: 'origin/work' });
    expect([(await ask('status')).branch, ...subjects(root)]).toEqual(['work', 'Work', 'Start']);
  });
});
