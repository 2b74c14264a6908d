import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, textOf } from '../../../e2e/support/model-server.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { draftKeys } from '../../shared/drafts.ts';
import { followTurn } from '../../shared/protocol/client.ts';

const said = ({ model }) =>
  model.requests
    .at(-1)
    .messages.filter(({ role }) => role === 'user')
    .map(textOf);
const send = ({ client, session }, text, more = {}) => client.request('sessions/send', { session, text, ...more });
const queueOf = async ({ client, session }) => (await client.request('sessions/open', { session })).live.queue;

function gate() {
  let release = () => {};
  const hold = new Promise<void>((resolve) => {
    release = resolve;
  });
  return { hold, release };
}

async function busy(first, options = {}) {
  const tenon = await startTenon({ script: [first], ...options });
  await send(tenon, 'first');
  await expect.poll(() => tenon.model.requests).toHaveLength(1);
  return tenon;
}

test('a queued message and its attachments outlast a restart and a move of the project', async () => {
  const first = await busy({ hold: true }, { host: 'local' });
  const attachments = [{ label: 'Terminal', text: '$ make\nboom' }];
  await send(first, 'later', { attachments });
  await first.close();
  renameSync(first.root, `${first.root}-moved`);
  const tenon = await startTenon({
    env: first.env,
    session: first.session,
    location: `${first.root}-moved`,
    host: 'local',
  });
  const { client, session, workspace } = tenon;
  await client.request('workspaces/relocate', { workspace: first.workspace, location: workspace });

  const [{ id, ...queued }] = await queueOf(tenon);
  expect([queued, tenon.model.requests]).toEqual([{ text: 'later', attachments }, []]);
  await followTurn(client, session, () => client.request('sessions/sendQueued', { session, id }));
  expect(said(tenon).at(-1)).toBe('later\n\nTerminal:\n$ make\nboom');
  expect(tenon.events.find(({ type }) => type === 'user')).toMatchObject({ attachments });
  expect(await queueOf(tenon)).toEqual([]);
});

test('a message that is being edited waits, with those behind it, and goes with its new text', async () => {
  const { hold, release } = gate();
  const tenon = await busy({ text: 'Over.', hold });
  const { client, session } = tenon;
  for (const text of ['old', 'behind']) await send(tenon, text);
  const [{ id }] = await queueOf(tenon);
  await client.request('drafts/set', { owner: session, key: draftKeys.queuedText(id), value: 'ne' });
  release();
  await expect.poll(() => tenon.events.at(-1)?.type).toBe('turn_ended');
  expect(said(tenon)).toEqual(['first']);
  await followTurn(client, session, () => client.request('sessions/editQueued', { session, id, text: 'new' }));
  expect(said(tenon)).toEqual(['first', 'new', 'behind']);
  expect(await client.request('drafts/list', {})).toEqual([]);
});

test('a message that Stop left does not jump ahead of a newer one, and can still be sent', async () => {
  const tenon = await busy({ hold: true });
  const { client, session } = tenon;
  await send(tenon, 'older');
  await tenon.stop();
  await tenon.turn('newer');
  expect(said(tenon)).toEqual(['first', 'newer']);
  const [{ id }] = await queueOf(tenon);
  await followTurn(client, session, () => client.request('sessions/sendQueued', { session, id }));
  expect(said(tenon)).toEqual(['first', 'newer', 'older']);
});

test('a message that is sent during a compaction goes when that ends, and stopping one is no failure', async () => {
  const { hold, release } = gate();
  const tenon = await startTenon({ script: ['Hi.', { hold: true }, { text: 'A summary.', hold }] });
  const { client, session, model } = tenon;
  const compact = () => client.request('commands/run', { session, name: 'compact' });
  await tenon.turn();
  const stopped = compact();
  await expect.poll(() => model.requests).toHaveLength(2);
  await tenon.stop();
  await expect(stopped).resolves.toEqual({});

  const compacting = compact();
  await expect.poll(() => model.requests).toHaveLength(3);
  expect(await send(tenon, 'meanwhile')).toEqual({ queued: true });
  release();
  await compacting;
  await expect.poll(() => said(tenon).at(-1)).toBe('meanwhile');
});

test('a message that is sent while a question waits answers it', async () => {
  const tenon = await startTenon({ script: [call('clarify', { question: 'Which port?' })] });
  const turn = tenon.turn();
  await tenon.card();
  expect(await send(tenon, '8080')).toEqual({ queued: false });
  await turn;
  expect([tenon.model.results(), said(tenon)]).toEqual([['The user answered: 8080'], ['Go.']]);
});
