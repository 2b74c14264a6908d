import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { freePort } from '../../../../e2e/support/free-port.ts';
import { serve } from '../../../../e2e/support/loopback.ts';
import { needs } from '../../../../e2e/support/needs.ts';
import { writeFiles } from '../../../../e2e/support/project.ts';
import { beating, heartbeat, isStill, startShell } from '../../../../e2e/support/shell.ts';

const background = true;
const files = {
  'server.mjs': String.raw`import { createHash } from 'node:crypto';
    import { createServer } from 'node:http';
    const accept = (key) => createHash('sha1').update(key + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11').digest('base64');
    createServer((_, response) => response.end(process.cwd()))
      .on('upgrade', ({ headers }, socket) => socket.write(
        'HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ' +
        accept(headers['sec-websocket-key']) + '\r\n\r\n\x81\x02hi', 'latin1'))
      .listen(process.argv[2], 'localhost', () => console.log('http://localhost:' + process.argv[2]));`,
  'get.mjs': `for (const port of process.argv.slice(2))
    console.log(await fetch('http://127.0.0.1:' + port).then((reply) => reply.text(), () => 'refused'));`,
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

  async function startServer(port: number, { network = false, ...options } = {}) {
    const tenon = await startShell({ files, approve: ({ proposal }) => proposal.kind === 'command', ...options });
    const { client, workspace, run } = tenon;
    await run(`node server.mjs ${port}`, { background, network });
    const links = async () => (await client.request('shell/jobs', { workspace }))[0].links;
    await expect.poll(links).toHaveLength(1);
    const [{ url }] = await links();
    return { ...tenon, url, browse: async () => (await fetch(url)).text() };
  }

  test.each([
    ['with no grant', {}],
    ['over SSH', { host: 'ssh' }],
    ['with the whole network', { network: true }],
    ['with no sandbox', { settings: { shell: 'unsafe' } }],
  ])("serves the user's browser %s, WebSockets included, until it ends", async (_, options) => {
    const port = await freePort();
    const { url, browse, call, cards, root } = await startServer(port, options);
    // The tests' other machine is this one, where a job outside the sandbox's network takes the port from its link.
    const isTaken = process.env.TENON_TEST_HOST === 'ssh' && ('network' in options || 'settings' in options);
    expect([url === `http://localhost:${port}/`, await browse()]).toEqual([!isTaken, root]);
    const socket = new WebSocket(url);
    const [[greeting]] = await Promise.all([once(socket, 'message'), once(socket, 'open')]);
    expect([String(greeting), cards.length]).toEqual(['hi', 'network' in options ? 1 : 0]);
    expect((await call('job_output', { id: 1 })).text).toContain(`user's browser at ${url}`);
    await Promise.all([call('job_kill', { id: 1 }), once(socket, 'close')]);
    await expect(browse()).rejects.toThrow();
  });

  test('on the same port in two checkouts has a link in each, and serves the commands of its own', async () => {
    const [port, other] = [await freePort(), await serve((_, response) => response.end('private'))];
    const both = [await startServer(port, { host: 'local' }), await startServer(port, { host: 'local' })];
    for (const { browse, run, root, url, cards } of both) {
      expect(await browse()).toBe(root);
      expect(await run(`node get.mjs ${port} ${new URL(url).port}`)).toBe(`${root}\n${root}\nExit code 0`);
      expect(cards).toEqual([]);
    }
    const reached = await both[1].run(`node get.mjs ${other.port}`);
    expect([reached, other.requests]).toEqual([expect.stringMatching(/^refused\n.*user denied/s), []]);
    await both[1].call('job_kill', { id: 1 });
    expect(await both[1].run(`node get.mjs ${port}`)).toBe('refused\nExit code 0');
  });

  test('that a command tries to end, or that a second one is to replace, is named as still serving', async () => {
    const port = await freePort();
    const { run } = await startServer(port);
    expect(await run('kill %1')).toMatch(/job_kill. Still running: 1 \(node server/);
    expect(await run(`node server.mjs ${port}`, { background })).toContain(`localhost:${port} still leads to job 1`);
  });

  test('asks about a host after its call has ended, and the model hears of a denial once', async () => {
    const other = await serve((_, response) => response.end('private'));
    const { run, call, root, cards } = await startShell({ files, approve: () => false });
    await run(`echo; until [ -e go ]; do sleep 0.02; done; node get.mjs ${other.port}`, { background });
    writeFiles(root, { go: '' });
    await expect.poll(() => cards).toHaveLength(1);
    expect((await call('job_output', { id: 1, wait_seconds: 60 })).text).toMatch(/refused\n.*user denied/);
    expect((await call('job_output', { id: 1 })).text).not.toContain('denied');
  });
});
