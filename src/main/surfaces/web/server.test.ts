import { once } from 'node:events';
import { get } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { startTenon } from '../../../../e2e/support/tenon.ts';
import { startWebServer } from './server.ts';

async function setUp() {
  const { engine } = await startTenon();
  const server = await startWebServer(engine, 0);
  onTestFinished(server.close);
  const { port, search: token } = new URL(server.url);
  const page = async (path, headers = {}) =>
    (await once(get({ host: '127.0.0.1', port, path, headers }), 'response'))[0].resume();
  const socket = (query, headers = {}) => {
    const opening = new WebSocket(`ws://127.0.0.1:${port}/rpc${query}`, { headers });
    return once(opening, 'open').then(() => opening);
  };
  return { engine, port, token, page, socket };
}

test('the page and the engine both need the token, our Host and our Origin', async () => {
  const { token, page, socket } = await setUp();
  const refused = [
    ['', {}, 401],
    ['?token=guess', {}, 401],
    [token, { origin: 'http://elsewhere.example' }, 403],
    [token, { origin: 'null' }, 403],
    [token, { host: 'elsewhere.example' }, 403],
  ];
  for (const [query, headers, status] of refused) {
    expect((await page(`/${query}`, headers)).statusCode).toBe(status);
    await expect(socket(query, headers)).rejects.toThrow('401');
  }
  expect((await page(`/${token}`)).headers['content-security-policy']).toContain("frame-ancestors 'none'");
});

test("the cookie opens the page's own files and nothing else", async () => {
  const { token, page, socket } = await setUp();
  const [cookie] = (await page(`/${token}`)).headers['set-cookie'][0].split(';');
  expect((await page('/', { cookie })).statusCode).toBe(200);
  for (const path of ['/../../package.json', '/..%2f..%2fpackage.json', '/%00', '/%'])
    expect((await page(path, { cookie })).statusCode).toBe(404);
  await expect(socket('', { cookie })).rejects.toThrow('401');
});

test('a bad request is answered, and nonsense closes only its own socket', async () => {
  const { token, socket } = await setUp();
  const [good, bad] = await Promise.all([socket(token), socket(token)]);
  bad.send('not JSON');
  expect((await once(bad, 'close'))[0]).toBe(1007);
  good.send(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'sessions/open', params: { session: 7 } }));
  expect(JSON.parse((await once(good, 'message'))[0]).error.message).toBe('Session must be text, not 7.');
});

test('a port that is taken is named', async () => {
  const { engine, port } = await setUp();
  await expect(startWebServer(engine, Number(port))).rejects.toThrow(`Port ${port} is in use`);
});
