import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runCli, startCli } from '../../../../e2e/support/cli.ts';
import { mockServer, startLanguages } from '../../../../e2e/support/languages.ts';
import { call, startModelServer, textOf } from '../../../../e2e/support/model-server.ts';
import { makeProject, testEnv } from '../../../../e2e/support/project.ts';

const files = { 'a.ts': 'export function total() {}\ntotal();\n' };
const symbols = ['lsp_symbols', { path: 'a.ts' }] as const;
const answered = /mocked.*lsp_used: true/s;

function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

describe('the life of a server', () => {
  test('five sub-agents share one, and it is gone after quitting though it ignores shutdown', async () => {
    const mock = mockServer('--stubborn');
    const { turn, close, results } = await startLanguages(files, {
      env: mock.env,
      script({ messages }) {
        const last = messages.at(-1);
        if (last.role === 'tool') return 'Done.';
        if (textOf(last).includes('Look.')) return call(...symbols);
        return { calls: Array(5).fill({ name: 'task', args: { prompt: 'Look.' } }) };
      },
    });
    await turn();
    expect(results().filter(({ text }) => answered.test(text))).toHaveLength(5);
    expect(mock.pids().map(isAlive)).toEqual([true]);
    await close();
    expect(mock.pids().map(isAlive)).toEqual([false]);
  });

  test('one that a killed Tenon left running is ended when Tenon starts again', async () => {
    const mock = mockServer('--stubborn');
    const model = await startModelServer([call(...symbols), { hold: true }]);
    onTestFinished(model.close);
    const place = { cwd: makeProject(files), env: testEnv({ ...model.env, ...mock.env }) };
    const first = startCli(['run', 'Go.'], place);
    await expect.poll(() => model.requests).toHaveLength(2);
    first.child.kill('SIGKILL');
    await first.done;
    expect(mock.pids().map(isAlive)).toEqual([true]);
    expect((await runCli(['tool', symbols[0], JSON.stringify(symbols[1])], place)).stdout).toMatch(answered);
    await expect.poll(() => mock.pids().map(isAlive)).toEqual([false, false]);
  });

  test('each root has its own, and an idle one stops', async () => {
    const mock = mockServer();
    const { text, status } = await startLanguages(
      { ...files, 'web/yarn.lock': '', 'web/a.ts': '', 'web/src/b.ts': '' },
      { env: mock.env },
    );
    for (const path of ['a.ts', 'web/a.ts', 'web/src/b.ts']) await text('lsp_symbols', { path });
    expect(await status('typescript')).toMatchObject({ state: 'running', roots: ['.', 'web'] });
    expect(mock.pids()).toHaveLength(2);

    mock.configure({ idleMinutes: 0.01 });
    await expect.poll(() => mock.pids().some(isAlive)).toBe(false);
    await text(...symbols);
    await expect.poll(() => mock.pids().map(isAlive)).toEqual([false, false, false]);
  });

  test('one that dies is started again', async () => {
    const mock = mockServer();
    const { text, status } = await startLanguages(files, { env: mock.env });
    await text(...symbols);
    process.kill(mock.pids()[0], 'SIGKILL');
    await expect
      .poll(() => status('typescript'))
      .toMatchObject({
        state: 'failed',
        problem: expect.stringMatching(/^node stopped \((SIGKILL|exit code 137)\)\.$/),
      });
    expect(await text(...symbols)).toMatch(answered);
  });

  test('one that keeps crashing is retried after a pause, and its last error is reported', async () => {
    const mock = mockServer('--crash');
    const { text, edit } = await startLanguages(files, { env: mock.env });
    expect((await edit('a.ts', 'total();', '')).text).toContain('stopped (exit code 3): Error: no licence file');
    await expect
      .poll(() => text(...symbols))
      .toMatch(/function total.*lsp_used: false \(syntax search; .*tried again in/s);
  });

  test('one that prints a banner is reported, not waited for', async () => {
    const { text } = await startLanguages(files, { env: mockServer('--banner').env });
    expect(await text(...symbols)).toContain('not the language server protocol');
  });

  test('what it refuses is not asked again until its version changes', async () => {
    const mock = mockServer();
    const refusals = () => mock.heard().filter(({ method }) => method === 'textDocument/references').length;
    async function askTwice() {
      const { text, close } = await startLanguages(files, { env: mock.env });
      for (const line of [1, 2]) {
        const result = await text('lsp_references', { path: 'a.ts', symbol: 'total', line });
        expect(result).toMatch(/a.ts:2:1: total.*\nlsp_used: false \(text search.*does not support/);
      }
      await close();
    }
    await askTwice();
    await askTwice();
    expect(refusals()).toBe(1);
    mock.configure({ command: [...mock.command, '--version=2'] });
    await askTwice();
    expect(refusals()).toBe(2);
  });
});
