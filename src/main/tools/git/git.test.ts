import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { needs } from '../../../../e2e/support/needs.ts';
import { type Files, git, makeProject, writeFiles } from '../../../../e2e/support/project.ts';
import { startShell, writePrograms } from '../../../../e2e/support/shell.ts';

async function startGit(files: Files = { 'a.txt': 'one\n' }, commit = true, settings = {}) {
  const tenon = await startShell({ location: makeProject(files, { commit, name: 'my café' }), settings });
  return {
    ...tenon,
    write: (more: Files) => writeFiles(tenon.root, more),
    said: async (tool: string, args = {}) => (await tenon.call(`git_${tool}`, args)).text,
    branch: () => tenon.client.request('shell/branch', { workspace: tenon.workspace }),
  };
}

/** `main` and `topic` have changed the same line, and `main` is checked out. */
async function diverged() {
  const tenon = await startGit();
  for (const [branch, text] of [
    ['--create=topic', 'theirs\n'],
    ['main', 'ours\n'],
  ] as const) {
    git(tenon.root, 'switch', branch);
    tenon.write({ 'a.txt': text });
    git(tenon.root, 'commit', '-am', text);
  }
  return tenon;
}

describe.runIf(process.platform === 'linux' && needs('bwrap', 'git'))('the git tools', () => {
  test('take a folder from no repository to a history with branches', async () => {
    const { said, write, branch } = await startGit({ 'a.txt': 'one\n', 'é b.txt': '' }, false);
    expect(await said('status')).toMatch(/^Error: .*git_init/);
    expect(await branch()).toBeNull();
    expect(await said('init', { branch: 'main' })).toMatch(/^Initialized empty Git repository in \/.*\/\.git\/$/);
    expect([await said('log'), await said('branch')]).toEqual(['No commits.', 'No branches yet.']);
    expect(await said('stage', { paths: ['a.txt'] })).toBe(
      'Branch: No commits yet on main\nStaged:\n  A a.txt\nUntracked:\n  é b.txt',
    );
    expect(await said('commit', { message: 'First' })).toMatch(/^\[main \(root-commit\) \w+\] First\n 1 file changed/);
    expect(await said('branch', { name: 'topic' })).toBe("Switched to a new branch 'topic'");
    expect(await branch()).toBe('topic');

    write({ 'a.txt': 'two\n' });
    expect(await said('diff')).toBe(
      'diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-one\n+two\n[Not in this diff: untracked é b.txt]',
    );
    expect(await said('diff', { staged: true })).toBe(
      'No changes.\n[Not in this diff: changes in 1 file that are not staged; untracked é b.txt]',
    );
    await said('commit', { message: 'Second', all: true });
    expect(await said('log', { limit: 1 })).toMatch(
      /^\w+ [\d-]+ Test: Second \(HEAD -> topic\)\n\[There are older commits/,
    );
    await said('branch', { name: 'main', action: 'switch' });
    expect(await said('branch', { name: 'topic', action: 'delete' })).toMatch(/^Error: .*not fully merged/);
    expect(await said('merge', { branch: 'topic' })).toContain('Fast-forward');
    expect(await said('branch', { name: 'topic', action: 'delete' })).toBe('Deleted branch topic.');
    expect(await said('branch')).toMatch(/^\* main \w+$/);
    expect(await said('commit', { message: 'Third' })).toMatch(/^Error: .*nothing added to commit/s);
  });

  test('give content as it is, and say what they do not show', async () => {
    const { said, write, root } = await startGit({ 'a.txt': 'one\n' });
    write({ 'a.txt': `${root}/bin  \n` });
    expect((await said('diff')).split('\n').at(-1)).toBe(`+${root}/bin  `);
    git(root, 'add', 'a.txt');
    expect(await said('diff')).toBe('No changes.\n[Not in this diff: staged changes in 1 file (use staged: true)]');
    expect(await said('diff', { path: 'b.txt' })).toBe('No changes: b.txt does not exist.');
    expect(await said('log', { path: 'b.txt' })).toBe('No commits: b.txt does not exist.');
    write(Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`new${index + 100}`, ''])));
    const [, saved] = /and 20 more\n\[Saved in (\S+)/.exec(await said('status'));
    expect(readFileSync(saved, 'utf8')).toContain('new219');
  });

  test('a merge lists its conflicts by file, and can be given up or finished', async () => {
    const { said, write, root } = await diverged();
    expect(await said('merge', { branch: 'topic' })).toMatch(
      /^Error: git merge stopped.\nConflicts:\n {2}a.txt \(both modified\)/,
    );
    await said('merge', { action: 'abort' });
    expect(await said('status')).toBe('Branch: main\nThe working tree is clean.');
    await said('merge', { branch: 'topic' });
    write({ 'a.txt': 'both\n' });
    await said('stage', { paths: ['.'] });
    await said('merge', { action: 'continue' });
    expect(git(root, 'log', '-1', '--format=%s')).toBe("Merge branch 'topic'\n");
  });

  test('so does a rebase', async () => {
    const { said, write, root, branch } = await diverged();
    expect(await said('rebase', { branch: 'topic' })).toMatch(
      /a.txt \(both modified\).*git_rebase with action "continue"/s,
    );
    expect(await branch()).toMatch(/^[\da-f]{7}$/);
    write({ 'a.txt': 'both\n' });
    await said('stage', { paths: ['a.txt'] });
    expect(await said('rebase', { action: 'continue' })).toContain('Successfully rebased');
    expect(git(root, 'log', '--format=%s')).toBe('ours\ntheirs\nStart\n');
  });

  test('arguments are text: never code, an option, a pattern or a way out of the project', async () => {
    const { said, root, exists, cards } = await startGit(
      { '*.txt': '', 'b.txt': '', '--all': '', '$(touch m)': '' },
      false,
    );
    git(root, 'init');
    await said('stage', { paths: ['*.txt', '--all', '$(touch m)'] });
    const message = '--amend $(touch m) `touch m`; "it\'s" > m\n\nBody';
    await said('commit', { message });
    expect(git(root, 'log', '--format=%B').trim()).toBe(message);
    expect(git(root, 'ls-files')).toBe('$(touch m)\n*.txt\n--all\n');
    expect(await said('diff', { ref: '--output=m' })).toMatch(/^Error: .*not the name of a branch/s);
    expect(await said('log', { path: '../other' })).toMatch(/^Error: .*outside/);
    expect([exists('m'), cards.length]).toEqual([false, 0]);
  });

  test.runIf(needs('git-lfs'))('a changed file of Git LFS can be listed and committed', async () => {
    const { said, write, root } = await startGit({ '.gitattributes': '*.bin filter=lfs -text\n', 'a.bin': 'one' });
    git(root, 'lfs', 'install', '--local');
    write({ 'a.bin': 'two' });
    expect(await said('status')).toBe('Branch: main\nNot staged:\n  M a.bin');
    expect(await said('commit', { message: 'Two', all: true })).toContain('1 file changed');
  });

  test('a diff leaves out files of secrets', async () => {
    const { said, write } = await startGit({ '.env': 'A=1\n' });
    write({ '.env': 'A=planted\n' });
    expect(await said('diff')).toBe('Changed, but left out as they may hold secrets: .env');
  });

  test.each(['sandboxed', 'unsafe'])('reading, %s, asks nobody and changes nothing', async (shell) => {
    const files = { 'a.txt': 'one\n', '.gitattributes': '*.txt diff=mine filter=mine\n' };
    const { root, write, tool, exists } = await startGit(files, true, { approval: 'manual', shell });
    writePrograms(root, { mark: 'touch marked; cat' });
    // Git cannot compare files without their filter, so that does run, but in the sandbox it cannot write.
    const filter = shell === 'sandboxed' ? ['filter.mine.clean'] : [];
    for (const key of ['core.fsmonitor', 'diff.external', 'diff.mine.textconv', ...filter]) {
      git(root, 'config', key, './mark');
    }
    write({ 'a.txt': 'two\n' });
    for (const name of ['status', 'diff', 'log', 'branch']) expect((await tool(`git_${name}`)).status).toBe('done');
    expect(exists('marked')).toBe(false);
    expect((await tool('git_commit', { message: 'x', all: true })).status).toBe('denied');
  });
});
