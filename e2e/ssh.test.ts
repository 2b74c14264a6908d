import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawn } from 'node-pty';
import { describe, expect, it, onTestFinished } from 'vitest';
import { packagePath } from '../src/main/config/paths.ts';
import { startTime } from '../src/main/host/local/process-table.ts';
import { bugFix } from './support/bug-fix.ts';
import { runCli, startCli } from './support/cli.ts';
import { startModelServer } from './support/model-server.ts';
import { makeProject, tempFolder, testEnv } from './support/project.ts';
import { hasSshd, type SshdOptions, startSshd } from './support/sshd.ts';

async function serving(root: string, options?: SshdOptions, env = {}) {
  const server = await startSshd(options);
  onTestFinished(server.close);
  const here = { cwd: tempFolder(), env: testEnv({ ...server.env, ...env, TENON_WORKSPACE: server.address(root) }) };
  return { server, here };
}

describe.runIf(hasSshd())('the command line over SSH', () => {
  it('fixes a real bug, in the sandbox there', async () => {
    const { root, script, expectFixed } = bugFix();
    const model = await startModelServer(script);
    onTestFinished(model.close);
    const { server, here } = await serving(root, {}, model.env);
    const ran = await runCli(['run', 'Fix the test.', '--approval=auto', '--shell=sandboxed', '--output=json'], here);
    expect(JSON.parse(ran.stdout)).toMatchObject({ status: 'done', changed_files: ['index.js'] });
    expectFixed(model);
    expect([server.relay.connections, existsSync(join(server.home, '.tenon', 'sandbox'))]).toEqual([1, true]);
  });

  it('refuses an unknown host without a terminal, and asks about it and for the passphrase at one', async () => {
    const { here } = await serving(makeProject({ a: 'far away' }), { known: false, passphrase: 'open sesame' });
    const args = ['tool', 'read_file', '{"path":"a"}'];
    expect(await runCli(args, { ...here, input: 'yes\n' })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('The host key of box is not known'),
    });

    const terminal = spawn(process.execPath, [packagePath('bin/tenon.js'), ...args], { ...here, cols: 200 });
    const exited = new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode)));
    let shown = '';
    terminal.onData((text) => {
      shown += text;
    });
    await expect.poll(() => shown).toMatch(/SHA256:.*Trust this host\?/s);
    terminal.write('yes\r');
    await expect.poll(() => shown).toContain('Enter passphrase');
    terminal.write('open sesame\r');
    await expect.poll(() => shown).toContain('far away');
    expect(await exited).toBe(0);
    expect(shown).not.toContain('sesame');
  });

  it('leaves no remote process behind when Tenon is killed', async () => {
    const root = makeProject({ pid: '' });
    const { here } = await serving(root);
    const command = JSON.stringify({ command: 'echo $$ > pid; exec sleep 300' });
    const { child } = startCli(['tool', 'run_command', command, '--approval=auto', '--shell=unsafe'], here);
    const pid = () => Number(readFileSync(join(root, 'pid'), 'utf8'));
    await expect.poll(pid).toBeGreaterThan(0);
    child.kill('SIGKILL');
    await expect.poll(() => startTime(pid())).toBeUndefined();
  });

  it('has a section in the doctor', async () => {
    const { stdout } = await runCli(['doctor'], (await serving(makeProject())).here);
    expect(stdout).toMatch(/^SSH\n {2}✓ Connection: box \(\w+\), \d+ ms a round trip\n.*Search/);
  });
});
