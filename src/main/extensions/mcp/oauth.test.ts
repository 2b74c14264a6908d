import { json, text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { startCalls } from '../../../../e2e/support/calls.ts';
import { freePort } from '../../../../e2e/support/free-port.ts';
import { serve } from '../../../../e2e/support/loopback.ts';

/** An MCP server that is its own authorization server. The test can expire its token and forget its session. */
async function guardedServer() {
  const state = { token: 0, session: 0, grants: [] };
  const { url } = await serve(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, url);
    const reply = (body, headers = {}) =>
      response.writeHead(200, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    if (pathname === '/register') return reply({ ...(await json(request)), client_id: 'tenon' });
    if (pathname === '/authorize') {
      const location = `${searchParams.get('redirect_uri')}?code=granted&state=${searchParams.get('state')}`;
      return response.writeHead(302, { location }).end();
    }
    if (pathname === '/token') {
      state.grants.push(new URLSearchParams(await text(request)).get('grant_type'));
      return reply({ access_token: `token-${state.token}`, token_type: 'Bearer', refresh_token: 'again' });
    }
    if (pathname !== '/mcp' || request.method !== 'POST')
      return response.writeHead(pathname === '/mcp' ? 405 : 404).end();
    if (request.headers.authorization !== `Bearer token-${state.token}`) return response.writeHead(401).end();

    const { id, method, params } = await json(request);
    const session = `session-${state.session}`;
    if (method !== 'initialize' && request.headers['mcp-session-id'] !== session) return response.writeHead(404).end();
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: 'guarded', version: '1' } },
      'tools/list': { tools: [{ name: 'whoami', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: session }] },
    }[method];
    return result
      ? reply({ jsonrpc: '2.0', id, result }, { 'mcp-session-id': session })
      : response.writeHead(202).end();
  });
  return Object.assign(state, { url: `${url}/mcp` });
}

test('a sign-in is asked for, kept, refreshed and given up', async () => {
  const server = await guardedServer();
  const callbackPort = await freePort();
  const mcpServers = { work: { url: server.url, oauth: { callbackPort } } };
  const tenon = await startCalls({ settings: { approval: 'auto', mcpServers }, env: { TENON_KEY_STORE: 'file' } });
  const state = async () => (await tenon.status()).servers[0].state;
  const whoami = async () => (await tenon.call('mcp__work__whoami')).text;
  await expect.poll(state).toBe('needs_sign_in');

  const page = /<(.*)>/.exec(await tenon.command('mcp', 'login work'))[1];
  expect((await fetch(`http://127.0.0.1:${callbackPort}/callback?code=other&state=wrong`)).status).toBe(400);
  expect(await (await fetch(page)).text()).toMatch(/^You are signed in/);
  await expect.poll(state).toBe('connected');

  expect(await tenon.command('mcp', 'restart work')).toContain('Connected: 1 tool');
  server.token++;
  expect(await whoami()).toBe('session-0');
  server.session++;
  expect(await whoami()).toBe('session-1');
  expect(server.grants).toEqual(['authorization_code', 'refresh_token']);
  expect(JSON.stringify([await tenon.status(), tenon.events])).not.toContain('token-');

  expect(await tenon.command('mcp', 'logout work')).toContain('Needs sign-in');
});
