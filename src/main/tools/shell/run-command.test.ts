import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call } from '../../../../e2e/support/model-server.ts';
import { findProgram, needs } from '../../../../e2e/support/needs.ts';
import { git, makeProject, writeFiles } from '../../../../e2e/support/project.ts';
import { beating, heartbeat, isStill, startShell, withPrograms } from '../../../../e2e/support/shell.ts';

const linux = process.platform === 'linux' && needs('bwrap');

describe.runIf(linux).each(['sandboxed', 'unsafe'])('a command, %s,', (shell) => {
  const settings = { shell };

  test('gives both streams in order as plain text, with its exit code', async () => {
    const { run, root } = await startShell({ settings });
    const line = String.raw`echo a; echo b >&2; echo c > /dev/stderr; printf '1%%\r\033[32m100%%\033[0m é\n'; exit 3`;
    expect(await run(line)).toBe('a\nb\nc\n100% é\nExit code 3');
    expect(await run('no-such-program')).toMatch(/command not found\nExit code 127/);
    expect(await run('pwd')).toBe(`${root}\nExit code 0`);
  });

  test('says whose exit code it is after a pipe', async () => {
    const { run } = await startShell({ settings });
    expect(await run('false 2>&1 | tail -3')).toBe(
      'Exit code 0\nThat is the code of tail, not of the command before it.',
    );
    expect(await run('set -o pipefail; false | tail -3')).toBe('Exit code 1');
  });

  test('says that its folder and its variables do not last', async () => {
    const { run, root } = await startShell({ settings, files: { 'web/a': '' } });
    for (const line of ['cd web', 'cd web && ls', 'true; pushd "web"', 'cd']) {
      expect(await run(line), line).toContain("The next command starts in the project's root again.");
    }
    expect(await run('export A=1')).toContain('Each command has a new shell');
    for (const line of ['(cd web && true)', `cd ${root} && true`, 'export A=1; true', 'true cd web', 'A=1 true']) {
      expect(await run(line), line).toBe('Exit code 0');
    }
  });

  test('never waits for a pager, an editor or its input', async () => {
    const location = makeProject({}, { commit: true });
    const commit = 'commit refs/heads/long\ncommitter T <t@example.invalid> 0 +0000\ndata 2\nc\n\n';
    execFileSync('git', ['fast-import', '--quiet'], { cwd: location, input: commit.repeat(200) });
    git(location, 'config', 'core.pager', 'less');
    git(location, 'config', 'core.editor', 'vi');
    const { run } = await startShell({ location, settings });
    expect(await run('git --paginate log long')).toMatch(/^commit .*Exit code 0$/s);
    expect(await run('git commit --allow-empty')).toMatch(/empty commit message.*Exit code 1$/s);
    expect(await run('read x; echo got:$x; cat')).toBe('got:\nExit code 0');
    expect(await run('read x < /dev/tty')).toMatch(/Exit code 1$/);
  });

  test('returns when its shell exits, and leaves no child behind', async () => {
    const { run, root } = await startShell({ settings });
    const line = `${heartbeat('a')} & setsid ${heartbeat('b')} & until [ -e a -a -e b ]; do sleep 0.01; done; echo done`;
    expect(await run(line)).toMatch(/^done\n.*Exit code 0$/s);
    expect(await isStill(root, 'a', 'b')).toBe(true);
  });

  const stubborn = `echo begun; (setsid ${heartbeat('a')} &); ${heartbeat('b')} & wait`;
  const command = call('run_command', { command: stubborn });

  test.each([
    ['Stop', [command]],
    ["Stop of a sub-agent's turn", [call('task', { prompt: 'Wait.' }), command]],
    ['quitting', [command]],
  ])('ends with all its descendants on %s', async (how, script) => {
    const { turn, stop, close, root } = await startShell({ settings, script });
    const ended = turn();
    ended.catch(() => {});
    await beating(root, 'a', 'b');
    if (how === 'quitting') await close();
    else {
      void stop();
      expect((await ended).end.status).toBe('stopped');
    }
    expect(await isStill(root, 'a', 'b')).toBe(true);
  });

  test('gets a moment to clean up when it is stopped', async () => {
    const command = `trap 'sleep 0.02; rm lock; exit' TERM; : > lock; while :; do sleep 0.01; done`;
    const { turn, stop, root, exists } = await startShell({ settings, script: [call('run_command', { command })] });
    const ended = turn();
    await beating(root, 'lock');
    await Promise.all([stop(), ended]);
    expect(exists('lock')).toBe(false);
  });

  test('ends with all its descendants on a timeout, and keeps what it printed', async () => {
    const { run, root } = await startShell({ settings });
    expect(await run(stubborn, { timeout_seconds: 2 })).toMatch(/^Error: timed out after 2 s.*\nbegun/);
    expect(await isStill(root, 'a', 'b')).toBe(true);
  });
});

describe.runIf(linux)('a flood of output', () => {
  test('reaches the model, the window and the log as its start, its end and a count', async () => {
    const { run, client, events } = await startShell({ host: 'local' });
    const batches: number[] = [];
    client.on('sessions/output', ({ text }) => batches.push(text.length));
    const text = await run(String.raw`echo FIRST; head -c 700000000 /dev/zero | tr '\0' x; echo; echo LAST`);
    expect(text).toMatch(
      /^FIRST\nx+\n\[… 699,976,012 bytes dropped\. Saved in \S+ up to 16 MiB .* …\]\nx+\nLAST\nExit code 0$/,
    );
    expect(Math.max(...batches)).toBeLessThanOrEqual(16_000);
    expect(JSON.stringify(events).length).toBeLessThan(60_000);
  });

  test('does not keep Stop from working', async () => {
    const { turn, stop, client } = await startShell({ script: [call('run_command', { command: 'yes' })] });
    client.on('sessions/output', () => stop().catch(() => {}));
    expect((await turn()).end.status).toBe('stopped');
  });
});

describe.runIf(linux)('where the sandbox cannot start', () => {
  const bwrap = `[ -e "$HOME/fixed" ] && exec ${findProgram('bwrap')} "$@"\necho no user namespace >&2; exit 1`;

  test('that is explained once, each command asks, and edits still work', async () => {
    const { tool, run, exists, notices, cards, client, workspace, home } = await startShell({
      env: withPrograms({ bwrap }),
    });
    expect((await tool('run_command', { command: 'touch m' })).text).toMatch(/^Error: Denied.*--shell unsafe/);
    expect((await tool('git_init')).status).toBe('denied');
    expect([exists('m'), exists('.git')]).toEqual([false, false]);
    expect((await tool('write_file', { path: 'a', content: 'a' })).status).toBe('done');
    await run('touch m');
    expect([exists('m'), cards.length]).toEqual([true, 1]);
    expect(notices).toEqual([expect.stringMatching(/no user namespace.*AppArmor/)]);

    const doctor = async () =>
      (await client.request('workspaces/doctor', { workspace })).find(({ section }) => section === 'Commands')
        ?.lines[0];
    expect(await doctor()).toMatchObject({ state: 'broken', remedy: expect.stringContaining('user namespaces') });
    writeFiles(home, { fixed: '' });
    expect(await doctor()).toEqual({ name: 'Sandbox', state: 'ok', detail: 'bubblewrap' });
    expect((await tool('run_command', { command: 'touch ~/m' })).text).toContain('Read-only');
  });

  test('commands are refused if it was asked for by name', async () => {
    const { run, exists } = await startShell({ env: withPrograms({ bwrap }), settings: { shell: 'sandboxed' } });
    expect(await run('touch m')).toMatch(/^Error: The sandbox cannot start.*commands are refused/);
    expect(exists('m')).toBe(false);
  });
});

test('with the shell off, a command is one program, and an operator is refused', async () => {
  const { run, exists, cards, root } = await startShell({
    settings: { shell: 'off' },
    files: { 'a b': '#!/bin/sh\necho ran' },
  });
  chmodSync(join(root, 'a b'), 0o755);
  expect(await run(`echo 'a && b' * $HOME`)).toBe('a && b * $HOME\nExit code 0');
  expect(await run('"./a b"')).toBe('ran\nExit code 0');
  for (const line of ['ls && touch m', 'ls > m', 'ls\ntouch m', 'echo $(touch m)']) {
    expect(await run(line)).toMatch(/^Error: The shell is off.*operator/);
  }
  expect(await run('no-such-program')).toMatch(/^Error: no-such-program was not found/);
  expect([exists('m'), cards.length]).toEqual([false, 0]);
});

test('a command that cannot be run is refused with the cause', async () => {
  const { run } = await startShell();
  expect(await run(' ')).toMatch(/^Error: .*is empty/s);
  expect(await run('echo a\0b')).toMatch(/^Error: .*NUL/);
  expect(await run(`echo ${'a'.repeat(100_000)}`)).toMatch(/^Error: .*at most 100000 bytes/);
});
