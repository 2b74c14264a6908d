import { cpSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { connect } from '../src/main/api/server.ts';
import { draftKeys } from '../src/shared/drafts.ts';
import { call } from './support/model-server.ts';
import { tempFolder } from './support/project.ts';
import { retypeInReview } from './support/review.ts';
import { startTenon } from './support/tenon.ts';

const typing = ['write', 'send', 'send', 'editQueued', 'note', 'review', 'review'];
const answering = ['saveQueued', 'sendQueued', 'approve', 'approve', 'deny', 'stop', 'continue'];
const breaks = ['reload', 'restart', 'crash'];

/** A user whose every word is unique, and a model that keeps proposing files and asking questions. */
async function play(moves: [move: string, hasty: boolean][]) {
  let replies = 0;
  const script = () =>
    [
      call('write_file', { path: `${++replies}.txt`, content: 'proposed\n' }),
      call('clarify', { question: 'Which?' }),
      'Done.',
    ][[0, 0, 1, 0, 2][replies % 5]];
  const options = { script, settings: { approval: 'manual' }, host: 'local' };
  let tenon = await startTenon(options);
  let { client } = tenon;
  const { session, root } = tenon;
  const typed = new Set<string>();
  /** What each approved file must hold, if it is written at all. */
  const approved = new Map<string, string>();
  let words = 0;
  function word() {
    typed.add(`word${++words}.`);
    return `word${words}.`;
  }
  const set = (key, value) => client.request('drafts/set', { owner: session, key, value });

  async function look() {
    const { live, events } = await client.request('sessions/open', { session });
    const drafts = Object.fromEntries((await client.request('drafts/list', {})).map(({ key, value }) => [key, value]));
    return { live, events, drafts };
  }
  async function settled() {
    await expect.poll(async () => (await look()).live.status, { interval: 2 }).toMatch(/idle|waiting/);
    return look();
  }
  async function interrupt(how: string) {
    let { env } = tenon;
    if (how === 'crash') {
      // What is on disk at this moment is what a kill would leave.
      env = { ...env, TENON_HOME: tempFolder() };
      cpSync(tenon.env.TENON_HOME, env.TENON_HOME, {
        recursive: true,
        filter: (path) => !/^writers$|-shm$/.test(basename(path)),
      });
    }
    if (how !== 'reload') {
      await tenon.close();
      expect(tenon.model.refused).toEqual([]);
      tenon = await startTenon({ ...options, env, location: root, session });
    }
    client = connect(tenon.engine);
  }

  async function act(move: string, { live, drafts }) {
    const [card] = live.pending;
    const queued = live.queue.at(-1);
    const append = (key, start = '') => set(key, `${drafts[key] ?? start} ${word()}`);
    const review = card && Object.values(drafts[draftKeys.review(card.id)] ?? {})[0]?.draft.lines.join('');
    const about = { session, pending: card?.id };
    if (move === 'write') await append(draftKeys.messageText);
    if (move === 'send')
      await client.request('sessions/send', {
        session,
        text: word(),
        attachments: [{ label: 'Terminal', text: word() }],
      });
    if (move === 'stop') await client.request('sessions/stop', { session });
    if (move === 'continue' && live.status === 'idle') await client.request('sessions/continue', { session });
    if (queued) {
      const edit = drafts[draftKeys.queuedText(queued.id)];
      if (move === 'editQueued') await append(draftKeys.queuedText(queued.id), queued.text);
      if (move === 'saveQueued' && edit)
        await client.request('sessions/editQueued', { session, id: queued.id, text: edit });
      if (move === 'sendQueued' && !edit) await client.request('sessions/sendQueued', { session, id: queued.id });
    }
    if (card && move === 'note') await append(draftKeys.cardText(card.id));
    if (card?.kind === 'question' && answering.slice(2, 5).includes(move))
      await client.request('sessions/answer', {
        ...about,
        answer: (move === 'approve' && drafts[draftKeys.cardText(card.id)]) || 'A',
      });
    if (card?.kind !== 'approval') return;
    if (move === 'review') await retypeInReview(client, session, card, `${review ?? ''}${word()}\n`);
    if (move === 'approve') approved.set(card.proposal.files[0].path, review ?? 'proposed\n');
    // Denying a change gives up its review.
    if (move === 'deny') for (const line of review?.split('\n') ?? []) typed.delete(line);
    if (move === 'approve' || move === 'deny')
      await client.request('sessions/decide', { ...about, decision: { approved: move === 'approve' } });
  }

  function expectNothingLost({ live, events, drafts }) {
    const files = readdirSync(root).filter((name) => name.endsWith('.txt'));
    for (const name of files) expect(tenon.read(name), name).toBe(approved.get(name));
    // A draft counts only if the user can reach it: in the message box, or on a card or a queued message that is shown.
    const ids = ['message.', ...[...live.pending, ...live.queue].map(({ id }) => id)];
    const reachable = Object.entries(drafts).filter(([key]) => ids.some((id) => key.includes(id)));
    const everything = JSON.stringify([reachable, live.queue, events, files.map(tenon.read)]);
    expect([...typed].filter((each) => !everything.includes(each))).toEqual([]);
    const sent = events.filter(({ type }) => type === 'user').map(({ text }) => text);
    expect(sent).toEqual([...new Set(sent)]);
  }

  await act('send', await settled());
  for (const [move, hasty] of moves) {
    // A hasty break comes in the middle of whatever the last move set off.
    const before = breaks.includes(move) && hasty ? undefined : await settled();
    await (breaks.includes(move) ? interrupt(move) : act(move, before));
    if (!breaks.includes(move)) continue;
    const after = await settled();
    expectNothingLost(after);
    const kept = ({ live, drafts }) => [live.pending.map(({ id }) => id), live.queue, drafts];
    if (before) expect(kept(after)).toEqual(kept(before));
  }
  expectNothingLost(await settled());
  await tenon.close();
}

test('reloads, restarts and crashes at random points lose nothing that was typed or chosen', {
  timeout: 180_000,
}, async () => {
  const move = fc.tuple(fc.constantFrom(...typing, ...answering, ...breaks, 'crash'), fc.boolean());
  await fc.assert(fc.asyncProperty(fc.array(move, { minLength: 16, maxLength: 24 }), play), {
    seed: 17,
    numRuns: 24,
    unbiased: true,
    endOnFailure: true,
  });
});
