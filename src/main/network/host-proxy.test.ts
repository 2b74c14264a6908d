import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../../e2e/support/free-port.ts';
import { serve } from '../../../e2e/support/loopback.ts';
import { authorityOf } from './destination.ts';
import { HostProxy } from './host-proxy.ts';

async function startProxy({ allowed = [], env = {}, names = {} }) {
  const [asked, lookedUp] = [[], []];
  const proxy = new HostProxy({
    env,
    async authorize(destination) {
      asked.push(authorityOf(destination));
      if (!allowed.includes(authorityOf(destination))) throw new Error('Not this one.');
    },
    async lookup(host) {
      lookedUp.push(host);
      if (!names[host]) throw Object.assign(new Error('not found'), { code: 'ENOTFOUND' });
      return [{ address: names[host], family: 4 }];
    },
  });
  const to = { host: '127.0.0.1', port: await proxy.listen(), agent: false };
  onTestFinished(() => proxy.close());
  return {
    asked,
    lookedUp,
    async get(path, more = {}, body = undefined) {
      const [answer] = await once(request({ ...to, path, ...more }).end(body), 'response');
      return `${answer.statusCode} ${await text(answer)}`.trim();
    },
    async tunnel(path) {
      const [answer, socket] = await once(request({ ...to, method: 'CONNECT', path }).end(), 'connect');
      if (answer.statusCode !== 200) return socket.destroy() && String(answer.statusCode);
      socket.write('GET / HTTP/1.0\r\n\r\n');
      return (await text(socket)).split('\r\n\r\n')[1];
    },
  };
}

test('requests and tunnels reach an allowed port under any spelling, and no other', async () => {
  const open = await serve(async (asked, response) => response.end(`${asked.headers.host}${await text(asked)}`));
  const closed = await serve((_, response) => response.end('private'));
  const { get, tunnel } = await startProxy({ allowed: [`localhost:${open.port}`] });
  const post = { method: 'POST', headers: { host: 'other.test', 'proxy-authorization': 'x' } };
  expect(await get(`${open.url}/a?b`, post, ' sent')).toBe(`200 127.0.0.1:${open.port} sent`);
  expect([open.requests[0].url, open.requests[0].headers['proxy-authorization']]).toEqual(['/a?b', undefined]);
  for (const host of ['LocalHost.', '127.1', '0x7f000001', '[::1]', '[::ffff:127.0.0.1]', 'a.localhost']) {
    expect(await tunnel(`${host}:${open.port}`), host).toBe('undefined');
    expect(await tunnel(`${host}:${closed.port}`), host).toBe('403');
  }
  expect(await get(closed.url)).toBe('403 Not this one.');
  expect([await get('/'), await tunnel('[')]).toEqual([expect.stringMatching(/^400 .*no host/), '400']);
  expect(closed.requests).toEqual([]);
});

test('a name is looked up only once it is allowed, and its private address must be allowed too', async () => {
  const { port, requests } = await serve((_, response) => response.end('private'));
  const allowed = [`shop.test:${port}`, 'gone.test:80'];
  const { get, asked, lookedUp } = await startProxy({ allowed, names: { 'shop.test': '127.0.0.1' } });
  expect(await get('http://secret.shop.test/')).toMatch(/^403/);
  expect(await get(`http://shop.test:${port}/`)).toMatch(/^403/);
  expect([asked.at(-1), lookedUp, requests]).toEqual([`localhost:${port}`, ['shop.test'], []]);
  allowed.push(`localhost:${port}`);
  expect(await get(`http://shop.test:${port}/`)).toBe('200 private');
  expect(await get('http://gone.test/')).toBe(
    '502 gone.test is allowed, but could not be reached: there is no such host.',
  );
});

test("the user's proxy is used with its password, except for what NO_PROXY names", async () => {
  const seen = [];
  const note = ({ url, headers }) => seen.push(`${url} ${atob(headers['proxy-authorization'].slice(6))}`);
  const theirs = createServer((asked, response) => note(asked) && response.end('proxied')).listen(0, '127.0.0.1');
  theirs.on('connect', (asked, socket) => {
    note(asked);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.once('data', () => socket.end('HTTP/1.0 200 OK\r\n\r\ntunnelled'));
  });
  await once(theirs, 'listening');
  onTestFinished(() => void theirs.close());
  const env = { ALL_PROXY: `ada:p%40ss@127.0.0.1:${theirs.address().port}`, no_proxy: 'x.test, .inner.test' };
  const allowed = ['shop.test:80', 'shop.test:443', 'a.inner.test:80'];
  const { get, tunnel } = await startProxy({ allowed, env });
  expect([await get('http://shop.test/a'), await tunnel('shop.test:443')]).toEqual(['200 proxied', 'tunnelled']);
  expect([await get('http://a.inner.test/'), await tunnel('other.test:443')]).toEqual([
    expect.stringContaining('no such host'),
    '403',
  ]);
  expect(seen).toEqual(['http://shop.test/a ada:p@ss', 'shop.test:443 ada:p@ss']);

  const down = await startProxy({ allowed, env: { http_proxy: `http://ada:pass@127.0.0.1:${await freePort()}` } });
  expect(await down.get('http://shop.test/')).toMatch(/^502 (?!.*pass).*your proxy .* gave no answer/);
});
