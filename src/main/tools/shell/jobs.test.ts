import { describe, expect, test } from 'vitest';
import { freePort, serve } from '../../../../e2e/support/loopback.ts';
import { needs } from '../../../../e2e/support/needs.ts';
import { writeFiles } from '../../../../e2e/support/project.ts';
import { beating, heartbeat, isStill, startShell } from '../../../../e2e/support/shell.ts';

const background = true;
const files = {
  'server.mjs': `import { createServer } from 'node:http';
    createServer((_, response) => response.end('served')).listen(process.argv[2], '127.0.0.1', () => console.log('up'));`,
  'get.mjs': `console.log(await fetch('http://127.0.0.1:' + process.argv[2]).then((reply) => reply.text(), () => 'refused'));`,
};

describe.runIf(process.platform === 'linux' && needs('bwrap'))('a background job', () => {
  test('gives each piece of its output once, and then its exit code', async () => {
    const { run, call, root } = await startShell();
    let said = await run('echo one; until [ -e go ]; do sleep 0.02; done; echo two; exit 4', { background });
    expect(said).toMatch(/^Started job 1/);
    writeFiles(root, { go: '' });
    await expect.poll(async () => (said += (await call('job_output', { id: 1 })).text)).toContain('exit code 4');
    expect(said.match(/^(?:one|two)/gm)).toEqual(['one', 'two']);
    expect((await call('job_output', { id: '1' })).text).toBe('Job 1 ended with exit code 4.\nNo new output.');
    expect((await call('job_output', { id: '7' })).text).toMatch(/^Error: There is no job 7.\n1 \(exited\): echo one/);
  });

  test('can be waited for', async () => {
    const { run, call, root } = await startShell();
    await run('until [ -e go ]; do sleep 0.02; done; sleep 0.2; echo done', { background });
    expect((await call('job_output', { id: 1, wait_seconds: 0.05 })).text).toMatch(/^Job 1 is running/);
    writeFiles(root, { go: '' });
    expect((await call('job_output', { id: 1, wait_seconds: 60 })).text).toBe('Job 1 ended with exit code 0.\ndone');
  });

  test('that has ended is mentioned in the next request, once', async () => {
    const { run, root, client, workspace, model, turn } = await startShell({ script: ['One.', 'Two.'] });
    await run('echo up; until [ -e go ]; do sleep 0.02; done; echo port in use; exit 1', { background });
    await run('echo told already; exit 2', { background });
    writeFiles(root, { go: '' });
    await expect.poll(async () => (await client.request('shell/jobs', { workspace }))[0].state).toBe('exited');
    await turn('Go on');
    await turn('And again');
    const told = model.requests.map((request) => JSON.stringify(request.messages).match(/Background job[^"]*/g));
    expect(told).toEqual(Array(2).fill([expect.stringMatching(/job 1 .*exit code 1.*up\\nport in use/)]));
  });

  test('ends with its descendants when it is killed, and when the project closes', async () => {
    const { run, call, root, client, workspace, close } = await startShell();
    await run(`echo; setsid ${heartbeat('a')} & wait`, { background });
    await run(`echo; ${heartbeat('b')}`, { background });
    await beating(root, 'a', 'b');
    expect((await call('job_kill', { id: '1' })).text).toMatch(/^Job 1 was killed/);
    expect(await isStill(root, 'a')).toBe(true);
    expect((await client.request('shell/jobs', { workspace })).map(({ state }) => state)).toEqual([
      'killed',
      'running',
    ]);
    await close();
    expect(await isStill(root, 'b')).toBe(true);
  });

  async function startServer(network: boolean) {
    const [tenon, port] = await Promise.all([startShell({ files }), freePort()]);
    await tenon.run(`node server.mjs ${port}`, { background, network });
    await expect
      .poll(() => tenon.client.request('shell/jobOutput', { workspace: tenon.workspace, id: '1' }))
      .toBe('up');
    return { ...tenon, port, browse: async () => (await fetch(`http://127.0.0.1:${port}`)).text() };
  }

  test("after one approval serves the user's browser and the next command, which reaches nothing else", async () => {
    const other = await serve((_, response) => response.end('private'));
    const { run, port, browse, cards } = await startServer(true);
    expect(await browse()).toBe('served');
    expect(await run(`node get.mjs ${port}; node get.mjs ${other.port}`)).toBe('served\nrefused\nExit code 0');
    expect([cards.length, other.requests.length]).toEqual([1, 0]);
  });

  test('with no approval serves only the next command', async () => {
    const { run, port, browse, cards } = await startServer(false);
    await expect(browse()).rejects.toThrow();
    expect(await run(`node get.mjs ${port}`)).toBe('served\nExit code 0');
    expect(cards).toEqual([]);
  });
});
