import { existsSync, readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { call } from '../../../../e2e/support/model-server.ts';
import { needs } from '../../../../e2e/support/needs.ts';
import { makeProject } from '../../../../e2e/support/project.ts';
import { hasSshd, startSshd } from '../../../../e2e/support/sshd.ts';
import { nobody, startTenon } from '../../../../e2e/support/tenon.ts';

test.runIf(hasSshd() && needs('bwrap', 'perl'))('a command’s sandbox is set up while the reply streams', async () => {
  const server = await startSshd();
  onTestFinished(server.close);
  let release = () => {};
  const hold = new Promise<void>((resolve) => {
    release = resolve;
  });
  const tenon = await startTenon({
    location: server.address(makeProject({ 'a.txt': 'a\n' })),
    env: server.env,
    script: [{ ...call('run_command', { command: 'rm a.txt' }), text: 'Now', hold }],
  });
  const turn = tenon.turn('Go.', nobody);
  const placed = `${server.home}/.tenon/sandbox/files`;
  await expect.poll(() => existsSync(placed) && readdirSync(placed).join()).toMatch(/^init-\w+\.pl$/);
  expect(tenon.exists('a.txt')).toBe(true);
  release();
  await turn;
  expect(tenon.exists('a.txt')).toBe(false);
});
