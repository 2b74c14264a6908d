import { describe, expect, test } from 'vitest';
import { needs } from '../../../../e2e/support/needs.ts';
import { tempFolder, writeFiles } from '../../../../e2e/support/project.ts';
import { startShell, writePrograms } from '../../../../e2e/support/shell.ts';
import { mergePaths } from './login-path.ts';

function fromLauncher(profile: string) {
  const HOME = writePrograms(tempFolder('home'), { 'tools/hello': 'echo hello there' });
  writeFiles(HOME, { '.profile': profile });
  const env = { HOME, PATH: '/usr/bin:/bin', SHELL: '/bin/bash', TERM: undefined, npm_execpath: undefined };
  return startShell({ env });
}

describe.runIf(needs('bash'))('started from a launcher', () => {
  test("Tenon finds what the user's profile puts on the PATH, whatever else it prints", async () => {
    const { run, engine, workspace, home, notices } = await fromLauncher(
      'printf "Welcome\\nPATH=/no"; PATH=$HOME/tools:$PATH',
    );
    expect(await run('hello')).toBe('hello there\nExit code 0');
    // Language servers and MCP servers are looked up and started through the same host.
    expect(await (await engine.checkout(workspace)).host.which(['hello'])).toEqual([`${home}/tools/hello`]);
    expect(notices).toEqual([]);
  });

  test('a slow profile is given up with a notice, and holds up nothing else', async () => {
    const { run, client, notices } = await fromLauncher('sleep 60');
    const command = run('echo ran');
    await client.request('workspaces/recent', {});
    expect(notices).toEqual([]);
    expect(await command).toBe('ran\nExit code 0');
    expect(notices).toEqual([expect.stringContaining('its profile took more than 5 s')]);
  });
});

test('what was added to the inherited PATH on purpose stays in front', () => {
  expect(mergePaths(['/usr/bin', '/opt/mine'], ['/home/a/bin', '/usr/bin'])).toEqual([
    '/opt/mine',
    '/home/a/bin',
    '/usr/bin',
  ]);
});
