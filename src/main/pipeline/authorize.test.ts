import { expect, test } from 'vitest';
import { call } from '../../../e2e/support/model-server.ts';
import { writeFiles } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { followTurn } from '../../shared/protocol/client.ts';

const write = (path) => call('write_file', { path, content: 'new' });

async function waiting(script = [write('a.txt')]) {
  const tenon = await startTenon({ settings: { approval: 'manual' }, script });
  const turn = tenon.turn();
  const { id } = await tenon.card();
  const decide = (decision) =>
    tenon.client.request('sessions/decide', { session: tenon.session, pending: id, decision });
  return { ...tenon, turn, decide };
}

test('a deny rule that is added while a card waits takes the card away', async () => {
  const { client, workspace, turn, model, exists } = await waiting();
  await client.request('permissions/set', { workspace, layer: 'user', key: 'edit', policy: 'deny' });
  await turn;
  expect(model.results()[0]).toContain('The rule "edit" in your permissions.json denies it');
  expect(exists('a.txt')).toBe(false);
});

test('Approve yields to a deny rule that was saved a moment before', async () => {
  const { env, decide, turn, model, exists } = await waiting();
  writeFiles(env.TENON_HOME, { 'permissions.json': '{"edit": "deny"}' });
  await decide({ approved: true });
  await turn;
  expect([exists('a.txt'), model.results()[0]]).toEqual([false, expect.stringContaining('denies it')]);
});

test('passing through Auto answers no card, and Approve yields to plan mode', async () => {
  const { client, session, workspace, decide, turn, model, exists } = await waiting();
  await client.request('sessions/configure', { session, patch: { approval: 'auto' } });
  await client.request('permissions/set', { workspace, layer: 'user', key: 'web', policy: 'ask' });
  await client.request('sessions/configure', { session, patch: { mode: 'plan' } });
  await decide({ approved: true });
  await turn;
  expect([exists('a.txt'), model.results()[0]]).toEqual([false, expect.stringContaining('not allowed in plan mode')]);
});

test.for(['project', 'session'])(
  '"always in this %s" clears the cards that it covers, and no others',
  async (always) => {
    const { client, workspace, decide, turn, exists } = await waiting([write('a.txt'), write('b.txt')]);
    const { id: session } = await client.request('sessions/create', { workspace });
    const other = followTurn(client, session, () => client.request('sessions/send', { session, text: 'Go.' }));
    const cards = async () => (await client.request('sessions/open', { session })).live.pending;
    await expect.poll(cards).toHaveLength(1);
    await decide({ approved: true, always });
    await turn;
    if (always === 'session') {
      expect(await cards()).toHaveLength(1);
      await client.request('sessions/stop', { session });
    }
    await other;
    expect([exists('a.txt'), exists('b.txt')]).toEqual([true, always === 'project']);
  },
);
