import { cpSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { packagePath } from '../config/paths.ts';
import { openSqlite } from '../store/sqlite.ts';
import { connect } from './server.ts';

test('a draft reaches other windows, outlasts a restart, and moves and is deleted with its owner', async () => {
  const first = await startTenon({ host: 'local' });
  const { session, workspace, root, env } = first;
  const heard = [];
  connect(first.engine).on('drafts/changed', (draft) => heard.push(draft));
  const drafts = [
    { owner: session, key: 'note', value: 'half a thought' },
    { owner: workspace, key: 'form', value: { name: 'é', on: false } },
  ];
  for (const draft of drafts) await first.client.request('drafts/set', draft);
  await expect.poll(() => heard).toEqual(drafts);
  await first.close();

  renameSync(root, `${root}-moved`);
  const { client, workspace: moved } = await startTenon({ env, location: `${root}-moved`, session, host: 'local' });
  expect(await client.request('drafts/list', {})).toEqual(drafts);
  await client.request('workspaces/relocate', { workspace, location: moved });
  await client.request('sessions/delete', { session });
  expect(await client.request('drafts/list', {})).toEqual([{ ...drafts[1], owner: moved }]);
  await client.request('drafts/set', { owner: moved, key: 'form', value: null });
  expect(await client.request('drafts/list', {})).toEqual([]);
});

test('a message that was half written in 0.1.0 is still there', async () => {
  const home = tempFolder();
  cpSync(packagePath('e2e/fixtures/databases/1'), home, { recursive: true });
  const attachments = [{ label: 'Terminal', text: 'ls' }];
  const old = openSqlite(join(home, 'sessions.db'));
  const remember = old.prepare('INSERT INTO remembered VALUES (?, ?)');
  remember.run('draft.text./projects/shop.v2', '"Lower the"');
  remember.run('draft.attachments.0123abcd', JSON.stringify(attachments));
  old.close();
  const { client } = await startTenon({ env: { TENON_HOME: home } });
  expect(await client.request('drafts/list', { owner: '/projects/shop.v2' })).toMatchObject([
    { key: 'message.text', value: 'Lower the' },
  ]);
  expect(await client.request('drafts/list', { owner: '0123abcd' })).toMatchObject([
    { key: 'message.attachments', value: attachments },
  ]);
});
