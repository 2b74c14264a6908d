import { expect, test } from 'vitest';
import { startCalls } from '../../../../e2e/support/calls.ts';
import { freePort } from '../../../../e2e/support/free-port.ts';
import { serve } from '../../../../e2e/support/loopback.ts';
import { call } from '../../../../e2e/support/model-server.ts';
import { packagePath } from '../../config/paths.ts';

const fixture = (...args: string[]) => ({
  command: process.execPath,
  args: [packagePath('e2e/fixtures/mcp/server.mjs'), ...args],
});
const load = call('tools_load', { group: 'mcp' });

async function withServers(mcpServers: object, options: Parameters<typeof startCalls>[0] = {}) {
  const tenon = await startCalls({ ...options, settings: { mcpServers } });
  const server = async (wanted: string) => (await tenon.status()).servers.find(({ name }) => name === wanted);
  return { ...tenon, server };
}

function isAlive(pid: string) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

test('200 tools add under 1 KB to the first request, and every page of them can be loaded', async () => {
  const [bare, tenon] = await Promise.all([startCalls(), withServers({ many: fixture('many') }, { script: [load] })]);
  await expect.poll(() => tenon.server('many')).toMatchObject({ state: 'connected' });
  await Promise.all([bare.turn(), tenon.turn()]);
  const [without, withThem] = [bare, tenon].map(({ model }) => Buffer.byteLength(JSON.stringify(model.requests[0])));
  expect(withThem - without).toBeGreaterThan(0);
  expect(withThem - without).toBeLessThan(1024);
  expect(tenon.advertised().filter((name) => name.startsWith('mcp__many__'))).toHaveLength(200);
});

test("a server's tool never shadows a built-in one, and any name becomes one that a model server takes", async () => {
  const odd = ['a.b', 'a/b', 'x'.repeat(100), '検索'];
  const tenon = await withServers(
    { 'my server': fixture('plain', ...odd) },
    { files: { 'a.txt': 'real' }, script: [load] },
  );
  await tenon.turn();
  const names = tenon.advertised().filter((name) => name.startsWith('mcp__my_server__'));
  expect(new Set(names).size).toBe(11);
  for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
  const texts = [];
  for (const name of names.slice(-4)) texts.push((await tenon.call(name)).text);
  expect(texts).toEqual(odd.map((name) => `The server ran ${name}.`));
  expect((await tenon.call('read_file', { path: 'a.txt' })).text).toContain('real');
});

test('a changed list reaches the next request, an error is a failed call, and Stop cancels', async () => {
  const tenon = await withServers(
    { s: fixture('noisy') },
    { script: [load, call('mcp__s__grow'), call('mcp__s__fail')] },
  );
  expect((await tenon.turn()).end.status).toBe('done');
  expect([1, 2].map((at) => tenon.advertised(at).includes('mcp__s__grown'))).toEqual([false, true]);
  expect(tenon.model.results()[2]).toBe('Error: The disk is on fire.');

  const log = async () => (await tenon.server('s'))?.log.join('\n');
  const hanging = tenon.call('mcp__s__hang');
  await expect.poll(log).toContain('hanging');
  await tenon.stop();
  expect(await hanging).toMatchObject({ status: 'interrupted' });
  await expect.poll(log).toContain('cancelled');
});

test('a server that dies in a call fails only that call, comes back for the next, and ends with Tenon', async () => {
  const tenon = await withServers(
    { s: fixture() },
    { script: ['pid', 'exit', 'pid'].map((name) => call(`mcp__s__${name}`)) },
  );
  expect((await tenon.turn()).end.status).toBe('done');
  const [first, death, second] = tenon.model.results();
  expect(death).toContain('exited with code 3');
  expect([first, second].map(isAlive)).toEqual([false, true]);
  await tenon.close();
  await expect.poll(() => isAlive(second)).toBe(false);
});

test('dead, missing and nonsensical servers are reported with their cause, and the others work', async () => {
  const page = await serve((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Hello'));
  const broken = await serve((_, response) => response.writeHead(500).end('Down'));
  const tenon = await withServers(
    {
      good: fixture(),
      dead: fixture('dead'),
      nonsense: fixture('nonsense'),
      slow: { ...fixture('silent'), timeoutSeconds: 0.2 },
      missing: { command: 'no-such-program' },
      unset: { command: `\${NOT_SET}` },
      closed: { url: `http://127.0.0.1:${await freePort()}/mcp` },
      page: { url: page.url, headers: { 'X-Team': `\${TEAM:-web}` } },
      broken: { url: broken.url },
    },
    { script: [load, call('mcp__dead__pid'), call('mcp__good__pid')] },
  );
  expect((await tenon.turn()).end.status).toBe('done');
  expect(tenon.model.results()[1]).toMatch(/^Error: The MCP server dead is not available. It exited with code 2/);
  expect(tenon.model.results()[2]).toMatch(/^\d+$/);
  const { servers } = await tenon.status();
  expect(Object.fromEntries(servers.map(({ name, problem, state }) => [name, problem ?? state]))).toEqual({
    good: 'connected',
    dead: 'It exited with code 2.',
    nonsense: expect.stringContaining('tools'),
    slow: 'It did not answer within 0.2 s.',
    missing: expect.stringContaining('was not found'),
    unset: 'The environment variable NOT_SET is not set.',
    closed: expect.stringContaining('ECONNREFUSED'),
    page: expect.stringContaining('text/html'),
    broken: expect.stringContaining('HTTP 500'),
  });
  expect((await tenon.server('dead'))?.log.join('\n')).toContain('no database');
  expect(page.requests[0]?.headers['x-team']).toBe('web');
});

test('a silent server holds up only tools_load, which Stop ends, and no later message', async () => {
  const servers = { good: fixture(), silent: { ...fixture('silent'), timeoutSeconds: 3600 } };
  const tenon = await withServers(servers, { script: [call('mcp__good__pid'), load] });
  const waiting = tenon.turn();
  await expect.poll(() => tenon.events.some(({ type }) => type === 'tools_loaded')).toBe(true);
  await tenon.stop();
  expect((await waiting).end.status).toBe('stopped');
  expect((await tenon.turn()).end.status).toBe('done');
  expect(tenon.advertised()).toContain('mcp__good__pid');
  expect(await tenon.command('tools')).toContain('| `mcp__good__pid` | mcp | ask |');
  expect(await tenon.server('silent')).toMatchObject({ state: 'connecting' });
});

test("a project's .mcp.json starts nothing until it is trusted, and plan mode refuses its tools", async () => {
  const json = JSON.stringify({ mcpServers: { s: fixture(), bad: { args: 'x' } } }, null, 2);
  const tenon = await withServers({}, { files: { '.mcp.json': `\ufeff${json.replaceAll('\n', '\r\n')}` } });
  expect(await tenon.call('mcp__s__pid')).toMatchObject({ status: 'failed' });
  expect(await tenon.status()).toMatchObject({
    servers: [{ state: 'untrusted', log: [] }],
    problems: [expect.stringContaining('server bad')],
  });
  await tenon.trust(true);
  const { text: pid } = await tenon.call('mcp__s__pid');
  await tenon.client.request('sessions/configure', { session: tenon.session, patch: { mode: 'plan' } });
  expect(await tenon.call('mcp__s__write')).toMatchObject({ status: 'denied' });
  expect(isAlive(pid)).toBe(true);
  await tenon.trust(false);
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test('what a server or a snippet writes in the project is undone with its turn', async () => {
  const snippet = call('eval', { code: `(await import('node:fs')).writeFileSync('from-snippet.txt', '')` });
  const tenon = await withServers({ s: fixture() }, { script: [call('mcp__s__write'), snippet] });
  const written = ['from-server.txt', 'from-snippet.txt'];
  expect((await tenon.turn()).end.changedFiles).toEqual(written);
  await tenon.client.request('changes/undo', { session: tenon.session });
  expect(written.filter(tenon.exists)).toEqual([]);
});

test('structured content reaches the model when the text is only a summary of it', async () => {
  const tenon = await withServers({ shop: fixture('plain', 'report') });
  expect((await tenon.call('mcp__shop__report')).text).toBe('Found 1 order.\n{"orders":[{"id":4711}]}');
});
