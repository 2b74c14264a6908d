import { cpSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../src/main/config/paths.ts';
import { apiKeyOf, resolveModel } from '../src/main/models/server.ts';
import { checkoutKey } from '../src/main/project/project.ts';
import { migrations } from '../src/main/store/migrations.ts';
import { followTurn } from '../src/shared/protocol/client.ts';
import { imagesIn } from './support/documents.ts';
import { textOf } from './support/model-server.ts';
import { makeProject, tempFolder, writeFiles } from './support/project.ts';
import { startTenon } from './support/tenon.ts';

/** A folder for each schema version, with one turn that edited `price.txt` and ran `rm old.txt` in `/projects/shop`. */
const fixtures = packagePath('e2e/fixtures/databases');
const versions = readdirSync(fixtures);

test('each version of the schema has a fixture', () => {
  expect(versions).toHaveLength(migrations.length);
});

test.for(versions)('what version %s stored can be searched, undone, redone and continued', async (version) => {
  const home = tempFolder();
  cpSync(`${fixtures}/${version}`, home, { recursive: true });
  const { client, workspace, read, exists, model } = await startTenon({
    env: { TENON_HOME: home },
    files: { 'price.txt': 'tax=25\n' },
  });
  await client.request('workspaces/relocate', { workspace: '/projects/shop', location: workspace });
  const [hit] = await client.request('sessions/search', { query: 'now 25' });
  const session = hit.session.id;
  expect(hit.session.title).toBe('Raise the tax');

  await client.request('changes/undo', { session });
  expect([read('price.txt'), read('old.txt')]).toEqual(['tax=20\n', 'obsolete\n']);
  await client.request('changes/redo', { session });
  expect([read('price.txt'), exists('old.txt')]).toEqual(['tax=25\n', false]);

  await client.request('sessions/send', { session, text: 'Go on' });
  await expect.poll(() => model.requests).toHaveLength(1);
  expect(model.requests[0].messages.map(textOf)).toEqual(
    expect.arrayContaining(['Raise the tax', 'The tax is now 25.']),
  );
  expect(model.refused).toEqual([]);
});

describe('a whole TENON_HOME that 0.1.0 wrote', () => {
  const fixture = packagePath('e2e/fixtures/home-0.1.0');
  const stored = (name: string) => readFileSync(`${fixture}/${name}`, 'utf8');

  /** Trust and grants are filed under the project's path, which was `/tmp/shop`. */
  async function open() {
    const home = tempFolder();
    const location = makeProject({
      'price.txt': 'tax=25\n',
      '.tenon/config.json': '{"maxSteps": 77}\n',
      '.tenon/permissions.json': '{"run_command": {"make *": "allow"}}\n',
    });
    cpSync(fixture, home, { recursive: true });
    writeFiles(home, { 'trust.json': stored('trust.json').replace('/tmp/shop', location) });
    renameSync(`${home}/projects/${checkoutKey('/tmp/shop')}`, `${home}/projects/${checkoutKey(location)}`);
    const tenon = await startTenon({ env: { TENON_HOME: home }, location, settings: { approval: undefined } });
    await tenon.client.request('workspaces/relocate', { workspace: '/tmp/shop', location });
    return tenon;
  }

  test('keeps its settings, trust, rules, grants, bots and keys', async () => {
    const { client, engine, workspace } = await open();
    const { settings, problems } = await client.request('settings/get', { workspace });
    expect(problems).toEqual([]);
    expect(settings).toMatchObject({ ...JSON.parse(stored('config.json')), model: 'scripted', maxSteps: 77 });
    expect((await client.request('workspaces/trust', { workspace })).state).toBe('trusted');

    const permissions = await client.request('permissions/list', { workspace, mode: 'build' });
    expect(permissions.problems).toEqual([]);
    expect(permissions.rules.filter(({ layer, inactive }) => layer !== 'bundled' && !inactive)).toHaveLength(8);
    const policyOf = async (command) =>
      (await client.request('permissions/try', { workspace, mode: 'build', command })).policy;
    const policies = await Promise.all(['npm test', 'make all', 'unlink a', 'git push', 'npm publish'].map(policyOf));
    expect(policies).toEqual(['allow', 'allow', 'allow', 'deny', 'ask']);

    expect((await client.request('bots/list', { workspace })).bots).toContainEqual(
      expect.objectContaining({
        name: 'auditor',
        instructions: 'Check every price.',
        tools: { edit: { build: 'deny' } },
      }),
    );
    for (const name of ['work', 'anthropic', 'gemini', 'azure', 'bedrock']) {
      const { server } = resolveModel(`${name}:some-model`, settings, {});
      expect(await apiKeyOf(server, { home: engine.home, env: {} })).toBe(`example-${name}`);
    }
  });

  test('keeps its sessions, with their pictures, drafts, summaries and undone turns', async () => {
    const { client, workspace, model, read, exists } = await open();
    const sessions = await client.request('sessions/list', { workspace });
    const [session, fork] = ['Tax work', 'Summed up'].map((name) => sessions.find(({ title }) => title === name).id);
    expect((await client.request('settings/get', { workspace, session })).settings.maxCost).toBe(3);
    expect(await client.request('drafts/list', { owner: session })).toMatchObject([{ value: 'Half a sentence' }]);

    await client.request('changes/redo', { session });
    expect(read('note.txt')).toBe('A note\n');
    await client.request('changes/undo', { session });
    await client.request('changes/undo', { session });
    expect([exists('note.txt'), read('price.txt'), read('old.txt')]).toEqual([false, 'tax=20\n', 'obsolete\n']);

    const next = async (id: string) => {
      await followTurn(client, id, () => client.request('sessions/send', { session: id, text: 'Go on' }));
      return model.requests.at(-1).messages.map(textOf).join('\n');
    };
    expect(await next(session)).toMatch(/answered: 25.*revised this change.*Keep that file.*The note is there/s);
    expect(imagesIn(model.requests.at(-1))).toHaveLength(1);
    expect(await next(fork)).toContain('The tax was raised to 25.');
    expect([model.requests.length, model.refused]).toEqual([2, []]);
  });
});
