import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serve } from '../../../../e2e/support/loopback.ts';
import { makeProject, writeFiles } from '../../../../e2e/support/project.ts';
import { startTenon } from '../../../../e2e/support/tenon.ts';
import { packagePath } from '../../config/paths.ts';

const fixture = packagePath('e2e/fixtures/mcp/server.mjs');
const address = (manner = 'plain') => `'${process.execPath}' '${fixture}' ${manner}`;
const user = { approvals: true, questions: 'none' };

async function setUp(options = {}) {
  const tenon = await startTenon({ settings: { approval: 'manual' }, ...options });
  const servers = async (workspace = tenon.workspace) =>
    (await tenon.client.request('extensions/status', { workspace })).servers;
  const isOff = async (workspace?: string) => (await servers(workspace))[0].state === 'disabled';
  return {
    ...tenon,
    servers,
    isOff,
    ask: (name, params) => tenon.client.request(`extensions/${name}`, { workspace: tenon.workspace, ...params }),
  };
}

test.for(['project', 'session'])('"always in this %s" does not pass to another server of that name', async (always) => {
  const { ask, tool, decide } = await setUp();
  await ask('add', { name: 'notes', address: address() });
  const asked = tool('mcp__notes__pid', {}, user);
  await decide({ approved: true, always });
  await asked;
  expect((await tool('mcp__notes__pid')).status).toBe('done');
  await ask('remove', { name: 'notes' });
  await ask('add', { name: 'notes', address: address('noisy') });
  expect((await tool('mcp__notes__pid')).status).toBe('denied');
});

test('a grant that 0.1.0 stored goes to the server that has the name, and to no later one', async () => {
  const first = await setUp();
  await first.ask('add', { name: 'notes', address: address() });
  writeFiles((await first.engine.checkout(first.workspace)).dataFolder, {
    'granted.json': '{"mcp__notes__pid": {"*": "allow"}}',
  });
  await first.close();
  const { ask, tool } = await setUp({ env: first.env, location: first.workspace });
  expect((await tool('mcp__notes__pid')).status).toBe('done');
  await ask('edit', { name: 'notes', address: address('noisy') });
  expect((await tool('mcp__notes__pid')).status).toBe('denied');
});

test("a switch reaches no other project's server, and goes with its server", async () => {
  const files = { '.mcp.json': '{"mcpServers": {"db": {"command": "db"}}}' };
  const { ask, isOff, client, engine, workspace, root } = await setUp({ files });
  const other = await client.request('workspaces/open', { location: makeProject(files) });
  await ask('enable', { server: 'db', enabled: false });
  expect([await isOff(), await isOff(other.id)]).toEqual([true, false]);

  const { config } = await engine.project(workspace);
  writeFiles(root, { '.mcp.json': '{"mcpServers": {}}' });
  await config.refresh();
  await expect.poll(() => config.userFiles.get('mcp-off.json')).not.toContain('"db"');
  await ask('add', { name: 'db', address: 'missing-program' });
  await ask('enable', { server: 'db', enabled: false });
  expect(await isOff()).toBe(true);
  await ask('remove', { name: 'db' });
  writeFiles(root, files);
  await config.refresh();
  expect([await isOff(), await isOff(other.id)]).toEqual([false, false]);
});

test('a key is saved apart from the settings and outlasts an edit, and ~ is the home folder', async () => {
  const { ask, servers, env, read } = await setUp();
  const script = `import('node:fs').then((fs) => fs.writeFileSync(process.argv[2], process.env.TOKEN + process.env.TEAM));`;
  writeFiles(env.HOME, { 'server.js': script });
  const form = { name: 'own', address: `TEAM=web '${process.execPath}' ~/server.js first`, key: 's3cret-$&' };
  await expect(ask('add', form)).rejects.toThrow('Name the variable');
  await ask('add', { ...form, keyField: 'TOKEN' });
  const [added] = await servers();
  await expect.poll(() => read('first')).toBe('s3cret-$&web');
  await ask('edit', { name: 'own', address: added.address.replace('first', 'second') });
  await expect.poll(() => read('second')).toBe('s3cret-$&web');

  const stored = (path) => readFileSync(join(env.TENON_HOME, path), 'utf8');
  expect(stored('config.json') + JSON.stringify(await servers())).not.toContain('s3cret');
  await ask('remove', { name: 'own' });
  expect(stored('secrets/keys.json')).not.toContain('s3cret');
});

test("a URL's key is sent as a bearer token", async () => {
  const sent = [];
  const { url } = await serve((request, response) => {
    sent.push(request.headers.authorization);
    response.writeHead(500).end();
  });
  const { ask, servers } = await setUp();
  await ask('add', { name: 'docs', address: url, key: 's3cret' });
  await servers();
  await expect.poll(() => sent).toContain('Bearer s3cret');
});
