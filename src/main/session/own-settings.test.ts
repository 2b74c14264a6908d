import { cpSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startModelServer } from '../../../e2e/support/model-server.ts';
import { makeProject, tempFolder, writeFiles } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { followTurn } from '../../shared/protocol/client.ts';
import { packagePath } from '../config/paths.ts';

const noFlags = { env: { TENON_BASE_URL: '', TENON_MODEL: '', TENON_API_KEY: '' }, settings: { approval: undefined } };

/** Two servers, and Tenon with only the settings that `settingsFor` gives. */
async function setUp(settingsFor, { home = tempFolder(), key = '' } = {}) {
  const [a, b] = await Promise.all([startModelServer([], { key }), startModelServer([], { key })]);
  for (const { close } of [a, b]) onTestFinished(close);
  writeFiles(home, { 'config.json': JSON.stringify(settingsFor(a.url, b.url)) });
  const tenon = await startTenon({ ...noFlags, env: { ...noFlags.env, TENON_HOME: home } });
  const { client, workspace } = tenon;
  return {
    ...{ ...tenon, a, b },
    sent: () => [a, b].map(({ requests }) => requests.length),
    update: (patch) => client.request('settings/update', { layer: 'user', patch }),
    choose: (patch, session = tenon.session) => client.request('sessions/configure', { session, patch }),
    create: async (place = workspace) => (await client.request('sessions/create', { workspace: place })).id,
    settingsOf: async (session) => (await client.request('settings/get', { session })).settings,
    say: async (session) =>
      (await followTurn(client, session, () => client.request('sessions/send', { session, text: 'Go.' }))).end,
  };
}

const both = (a, b) => ({ model: 'a:scripted', providers: { a: { baseUrl: a }, b: { baseUrl: b } } });

describe('modes', () => {
  test('a choice stays in its session', async () => {
    const { choose, create, settingsOf, session, engine } = await setUp(both);
    const other = await create();
    await choose({ approval: 'auto', mode: 'plan', model: 'b:scripted' });
    expect(await settingsOf(session)).toMatchObject({ approval: 'auto', mode: 'plan', model: 'b:scripted' });
    for (const settings of [await settingsOf(other), await settingsOf(await create()), engine.config.settings])
      expect(settings).toMatchObject({ approval: 'manual', mode: 'build', model: 'a:scripted' });
  });

  test('a new default is for new sessions, and never loosens an older one', async () => {
    const { turn, update, create, settingsOf, session } = await setUp((a, b) => ({ ...both(a, b), mode: 'plan' }));
    await turn();
    await update({ approval: 'auto', mode: 'build' });
    expect(await settingsOf(session)).toMatchObject({ approval: 'manual', mode: 'plan' });
    expect(await settingsOf(await create())).toMatchObject({ approval: 'auto', mode: 'build' });
  });

  test("a project's restriction holds for a session that began before it", async () => {
    const { turn, settingsOf, session, root } = await setUp((a, b) => ({ ...both(a, b), approval: 'auto' }));
    await turn();
    writeFiles(root, { '.tenon/config.json': '{"approval": "manual", "mode": "assess"}' });
    await turn();
    expect(await settingsOf(session)).toMatchObject({ approval: 'manual', mode: 'assess' });
  });
});

describe("a session's history", () => {
  test('stays with its provider when another becomes the default, also in a fork', async () => {
    const { turn, update, say, create, sent, client, session } = await setUp(both);
    await turn();
    await update({ model: 'b:scripted' });
    await turn();
    await say((await client.request('sessions/fork', { session })).id);
    expect(sent()).toEqual([3, 0]);
    await say(await create());
    expect(sent()).toEqual([3, 1]);
  });

  test('goes nowhere when its provider is removed, until a model is chosen', async () => {
    const { turn, update, choose, sent, client, session, b } = await setUp(both);
    await turn();
    await client.request('models/remove', { name: 'a' });
    const refused = { status: 'failed', offer: 'switch_model', message: expect.stringContaining('Nothing was sent') };
    expect((await turn()).end).toMatchObject(refused);
    await update({ providers: { a: { baseUrl: b.url } } });
    expect((await turn()).end).toMatchObject(refused);
    await expect(client.request('sessions/compact', { session })).rejects.toThrow('Nothing was sent');
    expect(sent()).toEqual([1, 0]);
    await choose({ model: 'b:scripted' });
    expect([(await turn()).end.status, sent()]).toEqual(['done', [1, 1]]);
  });

  test('does not follow the baseUrl setting', async () => {
    const { turn, update, sent, b } = await setUp((a) => ({ baseUrl: a }));
    await turn();
    await update({ baseUrl: b.url });
    expect([(await turn()).end.status, sent()]).toEqual(['failed', [1, 0]]);
  });

  test('stays with the only provider when a second is added', async () => {
    const { turn, update, sent, b } = await setUp((a) => ({ model: 'scripted', providers: { a: { baseUrl: a } } }));
    await turn();
    await update({ model: 'b:scripted', providers: { b: { baseUrl: b.url } } });
    expect([(await turn()).end.status, sent()]).toEqual(['done', [2, 0]]);
  });

  test('is not tied to a model that never answered', async () => {
    const { turn, update, sent, a } = await setUp(both);
    a.push({ error: { status: 404 } });
    await turn();
    await update({ model: 'b:scripted' });
    expect([(await turn()).end.status, sent()[1]]).toEqual(['done', 1]);
  });

  test('follows a provider whose address is edited, and so does its key if that is kept', async () => {
    const { turn, client, sent, a, b } = await setUp(() => ({ model: 'a:scripted' }), { key: 'right-key' });
    const save = (more) => client.request('models/save', { name: 'a', replace: true, ...more });
    await save({ baseUrl: a.url, key: 'right-key' });
    await turn();
    await expect(client.request('models/browse', { name: 'a', baseUrl: b.url })).rejects.toThrow(/key/);
    expect((await save({ baseUrl: b.url, keepKey: true })).key).toBeDefined();
    expect([(await turn()).end.status, sent()]).toEqual(['done', [1, 1]]);
    expect((await save({ baseUrl: a.url })).key).toBeUndefined();
  });

  test.for([
    ['goes on with its model', (a) => ({ model: 'other', baseUrl: a }), 'done', ['scripted']],
    [
      'is not sent to the provider that took its place',
      (a) => ({ model: 'a:other', providers: { a: { baseUrl: a } } }),
      'failed',
      [],
    ],
  ])('as 0.1.0 stored it, %s', async ([, settingsFor, status, models]) => {
    const home = tempFolder();
    cpSync(packagePath('e2e/fixtures/databases/1'), home, { recursive: true });
    const { client, say, a } = await setUp(settingsFor, { home });
    const [{ id }] = await client.request('sessions/list', { workspace: '/projects/shop' });
    await client.request('workspaces/relocate', { workspace: '/projects/shop', location: makeProject() });
    expect([(await say(id)).status, a.requests.map(({ model }) => model)]).toEqual([status, models]);
  });
});

test('a model that no server is set for is refused, and the picker has the prices of the settings', async () => {
  const price = { input: 1, output: 2 };
  const { choose, settingsOf, session, client } = await setUp((a, b) => ({
    ...both(a, b),
    prices: { 'b:scripted': price },
  }));
  await expect(choose({ model: 'nonsense' })).rejects.toThrow('No server is set for the model "nonsense"');
  expect((await settingsOf(session)).model).toBe('a:scripted');
  expect((await client.request('models/list', {})).map(({ models }) => models[0].price)).toEqual([undefined, price]);
});
