import { describe, expect, test } from 'vitest';
import { call as modelCall } from '../../../../../e2e/support/model-server.ts';
import { needs } from '../../../../../e2e/support/needs.ts';
import { git, makeProject, writeFiles } from '../../../../../e2e/support/project.ts';
import { startShell } from '../../../../../e2e/support/shell.ts';

const secret = 'pin9';

async function start(deny, files, options = {}) {
  const tenon = await startShell({ location: makeProject(files, { commit: true }), ...options });
  writeFiles(tenon.env.TENON_HOME, { 'permissions.json': JSON.stringify({ permissions: { deny } }) });
  return tenon;
}

describe.runIf(process.platform === 'linux' && needs('bwrap'))('what a rule denies reading', () => {
  const files = { 'private/a.txt': secret, 'show.sh': 'cat private/a.txt\n' };

  test.each(['local', 'ssh'])('is locked for a script, a job and a dry run (%s)', async (host) => {
    const { run } = await start(['Read(private/**)'], files, { host });
    expect(await run('sh show.sh')).toMatch(/Permission denied\nExit code 1\nA rule denies reading a.txt/);
    expect(await run('sh show.sh', { background: true })).toContain('Permission denied');
    expect(await run('sh show.sh', { rehearse: true })).toMatch(/^Error: This cannot be rehearsed/);
    expect(await run('ln private/a.txt b; mv private c; cat b c/a.txt')).not.toContain(secret);
  });

  test("can still be loaded by a program if it is an .env that Claude Code's settings deny", async () => {
    const deny = ['Read(.env)', 'Read(private/**)'];
    const own = { '.env': 'PORT=3000\n', '.claude/settings.json': JSON.stringify({ permissions: { deny } }) };
    const { run } = await start([], { ...files, ...own, 'serve.sh': '. ./.env; echo port $PORT\n' });
    expect(await run('sh serve.sh')).toContain('port 3000');
    expect(await run('cat .env')).not.toContain('3000');
    expect(await run('sh show.sh')).not.toContain(secret);
  });

  test('is locked for a check, whether the model or the gate runs it', async () => {
    const { call, turn, events } = await start(
      ['Read(private/**)'],
      { ...files, 'package.json': '{"scripts": {"test": "sh show.sh"}}' },
      {
        settings: { disable: ['lsp'], gate: { enabled: true, checkers: ['test'] } },
        script: [modelCall('write_file', { path: 'a.js', content: '' }), 'Done.'],
      },
    );
    expect((await call('test_run')).text).toContain('A rule denies reading a.txt');
    expect((await turn()).end.verdict).toBe('unchecked');
    expect(JSON.stringify(events)).not.toContain(secret);
  });

  test('is locked by folder where it is much, and hidden outside the project', async () => {
    const many = Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`data/${index}.csv`, secret]));
    const { run, home, root } = await start(['Read(data/**)', 'Read(~/notes/**)'], {
      ...many,
      'show.sh': 'chmod 755 data; cat data/1.csv ~/notes/a.txt',
    });
    writeFiles(home, { 'notes/a.txt': secret });
    expect(await run('sh show.sh')).toMatch(/Permission denied.*No such file/s);
    await run('touch b; git add -A; git commit -qam More');
    expect(git(root, 'show', '--name-status', '--format=')).toBe('A\tb\n');
  });

  test('stays open to git, and to a build if it is output or a lock file', async () => {
    const { run, root } = await start(['Read(private/**)', 'Read(dist/**)', 'Read(yarn.lock)'], {
      ...files,
      'dist/a.js': '',
      'yarn.lock': '',
    });
    expect(await run('echo 1 > dist/a.js && echo 1 > yarn.lock')).toBe('Exit code 0');
    expect(await run('git status --short')).toBe(' M dist/a.js\n M yarn.lock\nExit code 0');
    expect(await run('sh -c true; touch b; git add -A')).toContain('a line that holds only git commands');
    expect(await run(`git add -A && git commit -qm "$(cat <<'END'\nBuild\nEND\n)" 2>&1 | tail -3`)).toMatch(
      /^Exit code 0/,
    );
    expect(git(root, 'status', '--short')).toBe('');
    writeFiles(root, { 'private/new.txt': secret });
    expect(await run('git add private/new.txt; git diff --cached')).not.toContain(secret);
  });
});
