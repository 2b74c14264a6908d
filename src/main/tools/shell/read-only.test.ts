import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { needs } from '../../../../e2e/support/needs.ts';
import { git, makeProject, writeFiles } from '../../../../e2e/support/project.ts';
import { startShell } from '../../../../e2e/support/shell.ts';

/** Short, so that masking leaves it alone. */
const secret = 'pin9';

async function start({ settings = {}, ...options } = {}) {
  const location = makeProject({ 'a.txt': 'one\n', 'web/b.txt': 'two\n', '.gitignore': '*.env\n' }, { commit: true });
  writeFiles(location, { '.env': secret, 'web/deep/prod.env': secret });
  const all = { location, approve: () => false, settings: { approval: 'manual', ...settings }, ...options };
  const tenon = await startShell(all);
  writeFiles(tenon.home, { 'notes.txt': secret });
  return tenon;
}

describe.runIf(process.platform === 'linux' && needs('bwrap'))('a known read-only command', () => {
  test.each(['local', 'ssh'])('runs in Manual with no card (%s)', async (host) => {
    const { run, cards, root } = await start({ host });
    writeFiles(root, { 'a.txt': 'changed\n' });
    expect(await run('ls')).toBe('a.txt\nweb\nExit code 0');
    expect(await run('git status --short && cat web/b.txt')).toBe(' M a.txt\ntwo\nExit code 0');
    expect(await run('git diff')).toContain('+changed');
    expect(cards).toEqual([]);
  });

  test('has the project read-only in Auto too, unless it asks what can be written', async () => {
    const { run, root } = await start({ settings: { approval: 'auto' } });
    const mounts = `grep -F ' ${root} ' /proc/self/mounts`;
    expect(await run(mounts)).toMatch(/ ro,.*\nExit code 0$/);
    expect(await run(`touch b.txt; ${mounts}`)).toMatch(/ rw,.*\nExit code 0$/);
    expect(await run('test -w a.txt')).toBe('Exit code 0');
  });

  test('takes a word that only looks like a protected file or an outside path as text', async () => {
    const { run, cards } = await start();
    for (const line of [
      'grep -c process.env a.txt',
      'grep .env .gitignore',
      'git grep api.key',
      'cut -d / -f1 a.txt | tr / _',
    ])
      await run(line);
    expect(cards).toEqual([]);
  });

  test("follows the user's git settings to the files that they name, unless one holds a login", async () => {
    const { run, root, home } = await start();
    writeFiles(home, {
      'dotfiles/main': '[include]\n\tpath = dotfiles/git\n\tpath = ~/private\n',
      'dotfiles/git': '[core]\r\n\texcludesFile = "~/dotfiles/my ignores" # mine\r\n',
      'dotfiles/my ignores': '*.swp\n',
      private: '[github]\n\ttoken = abc\n[core]\n\tabbrev = 20\n',
    });
    symlinkSync('dotfiles/main', join(home, '.gitconfig'));
    writeFiles(root, { 'a.swp': '' });
    expect(await run('git status --short; git log --format=%h')).toMatch(/^\w{7}\nExit code 0$/);
  });

  test('runs in plan mode, where the model is offered the tool and no other command runs', async () => {
    const { run, turn, advertised, exists } = await start({
      settings: { mode: 'plan', approval: 'auto' },
      script: ['.'],
    });
    expect(await run('git blame a.txt')).toMatch(/Test .* one\nExit code 0$/);
    expect(await run('touch c')).toMatch(/^Error: Denied.*plan mode.*only read/);
    await turn();
    expect([advertised().includes('run_command'), exists('c')]).toEqual([true, false]);
  });

  test('asks if it names what read_file would ask for, and cannot reach that any other way', async () => {
    const { run, cards, root, home } = await start();
    symlinkSync(join(home, 'notes.txt'), join(root, 'web/notes'));
    symlinkSync('/etc/passwd', join(root, 'web/users'));
    symlinkSync('.env', join(root, 'plain'));
    const named = [
      'cat .env',
      'cat plain',
      'cat web/notes',
      'cat ~/notes.txt',
      'ls ..',
      'ls ~/*',
      'cd && ls',
      'wc </etc/passwd',
    ];
    for (const line of named) expect(await run(line), line).toMatch(/^Error: The user denied/);
    for (const line of ['grep -R "" . --exclude-dir=.git', 'cat .e* web/*', 'find . -name "*nv" | xargs cat']) {
      const text = await run(line);
      expect(text, line).toMatch(/Permission denied.*may hold secrets/s);
      expect(text, line).not.toMatch(new RegExp(`${secret}|root:x`));
    }
    expect(cards).toHaveLength(named.length);
  });

  test("gets no protected file from git's history either", async () => {
    const { run, root } = await start();
    git(root, 'add', '-f', '.env');
    git(root, 'commit', '-m', 'Add');
    expect(await run('git status --short')).toBe('Exit code 0');
    expect(await run('git show')).toMatch(/^Error: The user denied/);
    const [blob, commit] = git(root, 'rev-parse', 'HEAD:.env', 'HEAD').split('\n');
    git(root, 'rm', '--cached', '.env');
    git(root, 'commit', '-m', 'Remove');
    for (const line of ['git log -p', `git show ${commit}`]) {
      expect(await run(line), line).toMatch(new RegExp(`^(?!.*${secret}).*Binary files.*Exit code 0$`, 's'));
    }
    for (const line of [`git show ${blob}`, 'git show HEAD~:.env'])
      expect(await run(line), line).toMatch(/^Error: The user/);
  });

  test("changes nothing, even through a program that git's settings name", async () => {
    const { run, root, exists, cards } = await start();
    git(root, 'config', 'diff.external', 'touch made /tmp/made $XDG_CACHE_HOME/made; cat .env; true');
    writeFiles(root, { 'a.txt': 'changed\n' });
    const text = await run('git diff');
    expect([text.match(/Read-only file system/g)?.length, text.includes(secret), exists('made')]).toEqual([
      3,
      false,
      false,
    ]);
    expect(cards).toEqual([]);
  });

  test('asks like any other where there is no sandbox', async () => {
    const { run } = await start({ settings: { shell: 'unsafe' } });
    expect(await run('ls')).toMatch(/^Error: The user denied/);
  });
});
