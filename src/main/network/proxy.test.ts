import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startCalls } from '../../../e2e/support/calls.ts';
import { serve } from '../../../e2e/support/loopback.ts';
import { openTelegram } from '../surfaces/gateway/telegram/telegram.ts';
import { download } from './download.ts';

// As in many offices, only the proxy can look up an outside name.
vi.mock('node:dns/promises', () => ({
  async lookup(name) {
    if (!/^(direct\.invalid|127\.0\.0\.1)$/.test(name)) throw new Error('ENOTFOUND');
    return [{ address: '127.0.0.1', family: 4 }];
  },
}));

const get = (url, env, approve = async (_url, _isPrivate) => {}) =>
  download(new URL(url), { signal: new AbortController().signal, approve, env });

test('web_fetch goes through the proxy, also to a name that only the proxy knows', async () => {
  const proxy = await serve((request, response) => response.end(`Proxied ${request.url}`));
  const tenon = await startCalls({ env: { http_proxy: proxy.url } });
  expect((await tenon.call('web_fetch', { url: 'http://docs.invalid/a' })).text).toContain(
    'Proxied http://docs.invalid/a',
  );
});

test('HTTPS asks the proxy for a tunnel, with its password, which no error shows', async () => {
  const asked = [];
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    asked.push([url, headers['proxy-authorization']]);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const error = await get('https://docs.invalid/', {
    HTTPS_PROXY: `me:secret@127.0.0.1:${proxy.address().port}`,
  }).catch(String);
  expect(asked).toEqual([['docs.invalid:443', `Basic ${btoa('me:secret')}`]]);
  expect(error).toMatch(/Proxy response \(403\)/);
  expect(error).not.toContain('secret');
});

test('this computer and the hosts in NO_PROXY are reached directly', async () => {
  const [proxy, site] = [
    await serve((_, response) => response.end()),
    await serve((_, response) => response.end('direct')),
  ];
  const env = { ALL_PROXY: proxy.url, NO_PROXY: '.invalid' };
  for (const url of [site.url, `http://direct.invalid:${site.port}`])
    expect(String((await get(url, env)).bytes)).toBe('direct');
  await expect(get('http://unknown.invalid', env)).rejects.toThrow('unknown.invalid was not found');
  expect(proxy.requests).toEqual([]);
});

test("a name of the company's own network still counts as private", async () => {
  const proxy = await serve((_, response) => response.end());
  const approve = vi.fn(async () => {});
  for (const host of ['wiki', 'wiki.corp', 'docs.invalid'])
    await get(`http://${host}`, { HTTP_PROXY: proxy.url }, approve);
  expect(approve.mock.calls.map(([, isPrivate]) => isPrivate)).toEqual([true, true, false]);
});

test('an MCP server is reached through the proxy', async () => {
  const proxy = await serve(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    const result = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 's', version: '1' },
      },
      'tools/list': { tools: [{ name: 'where', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: request.url }] },
    }[method];
    if (!result) return response.writeHead(202).end();
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, result }));
  });
  const settings = { mcpServers: { s: { url: 'http://tools.invalid/mcp' } } };
  const tenon = await startCalls({ env: { http_proxy: proxy.url }, settings });
  expect((await tenon.call('mcp__s__where')).text).toBe('http://tools.invalid/mcp');
});

test('a chat bot signs in through the proxy', async () => {
  const proxy = await serve((_, response) => response.end(JSON.stringify({ ok: true, result: { username: 'bot' } })));
  vi.stubEnv('http_proxy', proxy.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  await openTelegram('1:a', 'http://chat.invalid');
  expect(proxy.requests.map(({ url }) => url)).toContain('http://chat.invalid/bot1:a/getMe');
});
