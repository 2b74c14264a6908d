import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { needs } from '../../../../../e2e/support/needs.ts';
import { git, makeProject } from '../../../../../e2e/support/project.ts';
import { startShell } from '../../../../../e2e/support/shell.ts';
import { withTracking } from './git-tracking.ts';

describe("of a command's changes to git's settings", () => {
  const before = '[remote "origin"]\n\turl = a\n[branch "main"]\n\tremote = origin\n\tdescription = Mine\n';
  const topic = '[branch "topic"]\n\tremote = origin\n\tmerge = refs/heads/topic\n';
  const merge = (after, current = before) => withTracking({ before, after, current }, (name) => name !== 'theirs');

  test("a branch's upstream and its new name are kept, beside what the user has set meanwhile", () => {
    const current = `${before}[user]\n\tname = Ada`;
    expect(merge(before + topic, current)).toEqual({ text: `${current}\n${topic}`, isWhole: true });
    const renamed = before.replace('"main"', '"trunk"');
    expect(merge(renamed)).toEqual({ text: renamed, isWhole: true });
  });

  test.each([
    '[core]\n\tfsmonitor = run\n',
    '[branch "a"] [core] fsmonitor = run\n',
    '[branch "a"]\n\tmerge = refs/heads/a\r[core]fsmonitor=run\n',
    '[branch "a"]\n\tremote = https://other.test/a\n',
    '[remote "new"]\n\turl = b\n[branch "a"]\n\tremote = new\n',
    '[branch "a"]\n\tmergeOptions = -s run\n',
    '[branch "theirs"]\n\tremote = origin\n',
  ])('%j is not', (added) => expect(merge(before + topic + added)).toEqual({ text: before + topic, isWhole: false }));
});

describe.runIf(process.platform === 'linux' && needs('bwrap', 'perl'))('git in the sandbox', () => {
  test.each(['local', 'ssh'])("keeps a branch's upstream, and no other setting (%s)", async (host) => {
    const location = makeProject({ '.gitignore': 'origin.git\n', 'web/a': '' }, { commit: true, name: 'my café' });
    for (const name of ['one', 'twö']) git(location, 'branch', name);
    git(location, 'clone', '--bare', '.', 'origin.git');
    git(location, 'branch', '-D', 'one', 'twö');
    git(location, 'remote', 'add', 'origin', join(location, 'origin.git'));
    git(location, 'fetch');
    const { run, call, read, env } = await startShell({ location, host });
    const [settings, { ino }] = [read('.git/config'), statSync(join(location, '.git/config'))];
    const upstreams = () => git(location, 'for-each-ref', '--format=%(refname:short) %(upstream:short)', 'refs/heads');

    expect(await run('git -C web switch -q one && git pull')).toBe('Already up to date.\nExit code 0');
    expect((await call('git_branch', { name: 'twö', action: 'switch' })).text).not.toContain('error');
    expect(await run('git switch -qc new && git push -qu origin new', { network: true })).toBe('Exit code 0');
    expect(await run('git branch -m one uno')).toBe('Exit code 0');
    expect(upstreams()).toBe('main \nnew origin/new\ntwö origin/twö\nuno origin/one\n');

    expect(await run('git switch -q main; git branch -qD uno twö new; git config core.fsmonitor run')).toMatch(
      /switched off .* \.git\/config/,
    );
    expect([read('.git/config'), statSync(join(location, '.git/config')).ino]).toEqual([settings, ino]);
    if (host === 'local') expect(readdirSync(join(env.TENON_HOME, 'sandbox/files')).join()).not.toContain('settings');
  });
});
