import { gzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { freePort } from '../../../e2e/support/free-port.ts';
import { serve } from '../../../e2e/support/loopback.ts';
import { download, webLimits } from './download.ts';

// Only the check's resolver knows the name below, so a request arrives only if the checked address is used.
vi.mock('node:dns/promises', () => ({ lookup: async () => [{ address: '127.0.0.1', family: 4 }] }));

const get = (url, options = {}) =>
  download(new URL(url), { signal: new AbortController().signal, approve: async () => {}, ...options });

test('a name is checked by its address, and that address is the one connected to', async () => {
  const { port } = await serve((request, response) => response.end(request.headers.host));
  const approve = vi.fn(async () => {});
  const { bytes } = await get(`http://pinned.invalid:${port}/`, { approve });
  expect(approve).toHaveBeenCalledExactlyOnceWith(new URL(`http://pinned.invalid:${port}/`), true);
  expect(bytes.toString()).toBe(`pinned.invalid:${port}`);
});

test('a key does not follow a redirect to another origin', async () => {
  const other = await serve((_, response) => response.end());
  const first = await serve((_, response) => response.writeHead(302, { location: other.url }).end());
  await get(first.url, { headers: { 'x-key': 'secret' } });
  expect([first, other].map(({ requests }) => requests[0].headers['x-key'])).toEqual(['secret', undefined]);
});

test.each([
  ['a redirect loop', (response) => response.writeHead(301, { location: '/' }).end(), /more than 5 times/],
  ['a redirect to a file', (response) => response.writeHead(301, { location: 'file:///x' }).end(), /Only http/],
  ['an error status', (response) => response.writeHead(404).end(), /answered 404 Not Found/],
  ['a declared size', (response) => response.writeHead(200, { 'content-length': 9e9 }).write('x'), /5 MiB/],
  [
    'a small body that unpacks to a large one',
    (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(6e6))),
    /5 MiB/,
  ],
])('%s is an error', async (_, answer, message) => {
  const { url } = await serve((_request, response) => answer(response));
  await expect(get(url)).rejects.toThrow(message);
});

test('a body that never ends runs out of time, or is stopped', async () => {
  const stop = new AbortController();
  const { url } = await serve((request, response) => {
    response.write('x');
    if (request.url === '/stop') stop.abort(new Error('Stopped'));
  });
  await expect(get(url, { limits: { ...webLimits, seconds: 0.05 } })).rejects.toThrow('within 0.05 s');
  await expect(get(`${url}/stop`, { signal: stop.signal })).rejects.toThrow('Stopped');
});

test('a refused connection names its cause', async () => {
  await expect(get(`http://127.0.0.1:${await freePort()}`)).rejects.toThrow(/Could not fetch .*ECONNREFUSED/);
});
