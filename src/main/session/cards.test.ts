import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { serve } from '../../../e2e/support/loopback.ts';
import { call, textOf } from '../../../e2e/support/model-server.ts';
import { needs } from '../../../e2e/support/needs.ts';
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

  describe('a card that was raised in the middle of a call', () => {
    /** A page on this computer that redirects to another port, which needs a card of its own. */
    async function redirected() {
      const target = await serve((_, response) => response.end('arrived'));
      const start = await serve((_, response) => response.writeHead(302, { location: target.url }).end());
      const fetchIt = call('web_fetch', { url: start.url });
      const first = await waiting([fetchIt]);
      await first.decide({ approved: true });
      await expect.poll(() => first.live().pending[0]?.proposal.detail).toBe(`${target.url}/`);
      return { first: { ...first, card: first.live().pending[0] }, fetchIt, start, target };
    }
    const approve = { decision: { approved: true } };

    test('comes back, and its approval is given once to the call that asks again', async () => {
      const { first, fetchIt, start, target } = await redirected();
      const tenon = await restarted(first, { script: [fetchIt, fetchIt] });
      const turn = tenon.answer('sessions/decide', approve);
      const shown = [];
      for (const approved of [true, true, false]) {
        await expect.poll(() => tenon.live().pending[0]?.id ?? first.card.id).not.toBe(first.card.id);
        shown.push((await tenon.card()).proposal.detail);
        await tenon.decide({ approved });
      }
      await turn;
      expect(shown).toEqual([start, start, target].map(({ url }) => `${url}/`));
      expect(target.requests).toHaveLength(1);
    });

    test('runs nothing by itself, and its approval ends with the turn', async () => {
      const { first, fetchIt, start, target } = await redirected();
      const tenon = await restarted(first, { script: ['No need.', fetchIt] });
      await tenon.answer('sessions/decide', approve);
      expect([start.requests.length, tenon.told()]).toEqual([1, expect.stringContaining('make it again')]);
      void tenon.turn();
      await tenon.decide({ approved: true });
      expect((await tenon.card()).proposal.detail).toBe(`${target.url}/`);
    });

    test.runIf(process.platform === 'linux' && needs('bwrap', 'perl', 'curl'))(
      'can allow a host for good',
      async () => {
        const { port, requests } = await serve((_, response) => response.end('arrived'));
        const connect = call('run_command', { command: `curl -s localhost:${port}` });
        const first = await waiting([connect]);
        await first.decide({ approved: true });
        await expect.poll(() => first.live().pending[0]?.proposal.service).toBe('host');
        const again = { script: [connect, connect], settings: { approval: 'auto' } };
        const tenon = await restarted({ ...first, card: first.live().pending[0] }, again);
        await tenon.answer('sessions/decide', { decision: { approved: true, always: 'session' } });
        expect(requests).toHaveLength(2);
      },
    );

    test("gives a question's answer to the script that asks again", async () => {
      const script = [call('eval', { code: 'console.log(await tools.clarify({ question: "Which port?" }))' })];
      const first = await waiting(script);
      await first.decide({ approved: true });
      await expect.poll(() => first.live().pending[0]?.kind).toBe('question');
      const tenon = await restarted({ ...first, card: first.live().pending[0] }, { script });
      const turn = tenon.answer('sessions/answer', { answer: '8080' });
      await expect.poll(() => tenon.live().pending[0]?.kind).toBe('approval');
      await tenon.decide({ approved: true });
      await turn;
      expect(tenon.model.results().at(-1)).toContain('8080');
    });
  });

  test('an approval does not cover a loss that the card did not show', async () => {
    const first = await waiting([call('run_command', { command: 'rm big.bin' })]);
    writeFiles(first.root, { 'big.bin': '' });
    truncateSync(join(first.root, 'big.bin'), 2 ** 30);
    const tenon = await restarted(first);
    void tenon.answer('sessions/decide', { decision: { approved: true } });
    await expect.poll(() => tenon.live().pending[0]?.reason).toMatch(/cannot bring back.*big\.bin/);
    expect(tenon.exists('big.bin')).toBe(true);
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
