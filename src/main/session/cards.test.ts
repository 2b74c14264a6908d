import { describe, expect, test } from 'vitest';
import { call, textOf } from '../../../e2e/support/model-server.ts';
import { writeFiles } from '../../../e2e/support/project.ts';
import { retypeInReview } from '../../../e2e/support/review.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { draftKeys } from '../../shared/drafts.ts';
import { followTurn } from '../../shared/protocol/client.ts';
import { applyEvents, emptyTranscript } from '../../shared/transcript.ts';

const files = { 'a.txt': 'one\ntwo\nthree\nfour\n' };
const edit = [
  call('read_file', { path: 'a.txt' }),
  call('edit_file', { path: 'a.txt', old_string: 'one', new_string: 'ONE' }),
];
const mine = 'uno\ntwo\nthree\nfour\n';
const settings = { approval: 'manual' };

async function waiting(script) {
  const tenon = await startTenon({ files, script, settings });
  const turn = tenon.turn();
  const card = await tenon.card();
  const { client, session } = tenon;
  const type = (value) => client.request('drafts/set', { owner: session, key: draftKeys.cardText(card.id), value });
  return { ...tenon, turn, card, type, retype: (text) => retypeInReview(client, session, card, text) };
}

const draftsOf = async ({ client }) =>
  Object.fromEntries((await client.request('drafts/list', {})).map(({ key, value }) => [key, value]));

/** Ends Tenon and starts it again. `answer` settles the card, and waits for the turn that this starts. */
async function restarted(first, options = {}) {
  await first.close();
  const tenon = await startTenon({
    env: first.env,
    location: first.root,
    session: first.session,
    settings,
    ...options,
  });
  const { client, session } = tenon;
  const { live, summary } = await client.request('sessions/open', { session });
  expect(summary.unanswered).toBe(true);
  expect([live.status, live.pending.map(({ id }) => id), tenon.model.requests]).toEqual(['idle', [first.card.id], []]);
  const answer = (name, params) =>
    followTurn(client, session, () => client.request(name, { session, pending: first.card.id, ...params }));
  return { ...tenon, answer, told: () => textOf(tenon.model.requests.at(-1).messages.at(-1)) };
}

describe('a review in progress', () => {
  test('is written by an approval from anywhere, and the row shows what was written', async () => {
    const tenon = await waiting(edit);
    await tenon.retype(mine);
    await tenon.decide({ approved: true });
    await tenon.turn;
    expect(tenon.read('a.txt')).toBe(mine);
    const row = applyEvents(emptyTranscript, tenon.events).items.findLast(({ kind }) => kind === 'call');
    expect(row.proposal.files[0].hunks[0].lines.slice(0, 2)).toEqual(['-one', '+uno']);
    expect(await draftsOf(tenon)).toEqual({});
  });

  test('is merged with another line that the user saves meanwhile', async () => {
    const tenon = await waiting(edit);
    await tenon.retype(mine);
    writeFiles(tenon.root, { 'a.txt': 'one\ntwo\nthree\nquatre\n' });
    await tenon.decide({ approved: true });
    await tenon.turn;
    expect(tenon.read('a.txt')).toBe('uno\ntwo\nthree\nquatre\n');
    await tenon.client.request('changes/undo', { session: tenon.session });
    expect(tenon.read('a.txt')).toBe('one\ntwo\nthree\nquatre\n');
  });

  test.for(['a save of the same line', 'Stop', 'a new deny rule'])('goes to the message box after %s', async (end) => {
    const tenon = await waiting(edit);
    const { client, workspace, root } = tenon;
    await tenon.retype(mine);
    await tenon.type('and keep the');
    writeFiles(root, { 'a.txt': 'eins\ntwo\nthree\nfour\n' });
    if (end === 'Stop') await tenon.stop();
    else if (end === 'a save of the same line') await tenon.decide({ approved: true });
    else await client.request('permissions/set', { workspace, layer: 'user', key: 'edit', policy: 'deny' });
    await tenon.turn;
    expect(tenon.read('a.txt')).toMatch(/^eins/);
    expect(await draftsOf(tenon)).toEqual({
      [draftKeys.messageText]: 'and keep the',
      [draftKeys.messageAttachments]: [{ label: 'Review of a.txt', text: expect.stringContaining('-ONE\n+uno') }],
    });
  });

  test('is not cut short by a rule that comes to allow the change', async () => {
    const tenon = await waiting(edit);
    await tenon.retype(mine);
    await tenon.client.request('permissions/set', {
      workspace: tenon.workspace,
      layer: 'user',
      key: 'edit',
      policy: 'allow',
    });
    await tenon.retype(mine.replace('uno', 'un'));
    await tenon.decide({ approved: true });
    await tenon.turn;
    expect(tenon.read('a.txt')).toMatch(/^un\n/);
  });
});

describe('after a restart', () => {
  test.for(['manual', 'auto'])('a review is still there, and is written in %s mode', async (approval) => {
    const first = await waiting(edit);
    await first.retype(mine);
    const tenon = await restarted(first, { settings: { approval } });
    writeFiles(tenon.root, { 'a.txt': `${files['a.txt']}five\n` });
    expect((await tenon.answer('sessions/decide', { decision: { approved: true } })).text).toBe('Done.');
    expect(tenon.read('a.txt')).toBe(`${mine}five\n`);
    expect(tenon.told()).toMatch(/now approved.*revised this change/s);
    expect([tenon.model.refused, tenon.live().pending, await draftsOf(tenon)]).toEqual([[], [], {}]);
  });

  test.for([true, false])('a command runs only if it is approved: %s', async (approved) => {
    const first = await waiting([call('run_command', { command: 'echo ran >> runs.txt' })]);
    if (!approved) await first.type('use make');
    const tenon = await restarted(first, { settings: { approval: approved ? 'manual' : 'auto' } });
    await tenon.answer('sessions/decide', { decision: { approved } });
    expect(tenon.exists('runs.txt') && tenon.read('runs.txt')).toBe(approved && 'ran\n');
    expect(tenon.told()).toContain(approved ? 'Exit code 0' : 'Their note: use make');
  });

  test('a deny rule that was added meanwhile holds', async () => {
    const first = await waiting(edit);
    await first.close();
    writeFiles(first.env.TENON_HOME, { 'permissions.json': '{"edit": "deny"}' });
    const tenon = await restarted(first);
    await tenon.answer('sessions/decide', { decision: { approved: true } });
    expect(tenon.read('a.txt')).toBe(files['a.txt']);
  });

  test('a question can be answered', async () => {
    const tenon = await restarted(await waiting([call('clarify', { question: 'Which port?' })]));
    await tenon.answer('sessions/answer', { answer: '8080' });
    expect(tenon.told()).toMatch(/Which port\?.*8080/);
  });

  test('a new message passes the card by, and gives back what was typed on it', async () => {
    const first = await waiting(edit);
    await first.type('no, the');
    const tenon = await restarted(first);
    await tenon.turn('Something else.');
    expect([tenon.live().pending, await draftsOf(tenon)]).toEqual([[], { [draftKeys.messageText]: 'no, the' }]);
  });
});

test('a waiting hand-off asks in the present tense, and shows its prompt', async () => {
  const tenon = await startTenon({ script: [call('hand_off', { bot: 'explorer', prompt: 'Find the parser.' })] });
  await tenon.client.request('permissions/set', {
    workspace: tenon.workspace,
    layer: 'user',
    key: 'hand_off',
    policy: 'ask',
  });
  void tenon.turn();
  expect((await tenon.card()).proposal).toMatchObject({ summary: 'Hand off to @explorer', detail: 'Find the parser.' });
});

test('a card says that it is being checked until the diagnosis arrives', async () => {
  const { engine, session } = await startTenon();
  const { cards } = await engine.session(session);
  const diagnosis = { state: 'checked', errors: [] };
  const card = { call: 'c', tool: 'edit_file', reason: '', proposal: { kind: 'changes', files: [] } };
  void cards.approve(card, new AbortController().signal, Promise.resolve({ diagnosis }));
  expect(cards.pending).toMatchObject([{ checking: true }]);
  await expect.poll(() => cards.pending).toMatchObject([{ diagnosis, checking: undefined }]);
});
