import { cpSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../src/main/config/paths.ts';
import { migrations } from '../src/main/store/migrations.ts';
import { textOf } from './support/model-server.ts';
import { tempFolder } from './support/project.ts';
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
