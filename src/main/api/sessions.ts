import { randomUUID } from 'node:crypto';
import { UsageError } from '../../shared/errors.ts';
import { withoutRewound } from '../../shared/events.ts';
import { sessionRequests } from '../../shared/protocol/sessions.ts';
import { checkRewind, type SessionLog } from '../session/log.ts';
import { searchSessions } from '../session/search.ts';
import { subject } from './subject.ts';

/** The window lists and opens sessions at its start, and needs none of this for that. */
const turns = () => import('../session/turn.ts');
const answers = () => import('../session/answers.ts');

/** The user may have edited a summary after the place where the fork ends. */
function copySummaryEdit(source: SessionLog, fork: SessionLog) {
  const copied = fork.transcript.items.findLast((item) => item.kind === 'summary');
  const shown = source.transcript.items.find((item) => item.kind === 'summary' && item.key === copied?.key);
  if (shown?.kind !== 'summary' || shown.text === copied?.text) return;
  fork.claim();
  fork.record({ type: 'compacted', summary: shown.text, through: shown.through });
  fork.release();
}

export default subject(sessionRequests, {
  'sessions/list': ({ workspace }, { store, sessions, follower }) => {
    follower.start();
    return store.reading(() => store.sessions.list(workspace).map((row) => sessions.summary(row)));
  },

  'sessions/create': async ({ workspace }, engine) =>
    engine.sessions.announce(engine.store.sessions.create((await engine.checkout(workspace)).id).id),

  'sessions/open': ({ session }, { store, sessions, follower }) => {
    const summary = sessions.summary(store.sessions.get(session));
    const log = sessions.log(session);
    const live = sessions.live(log, summary.status);
    log.catchUp();
    follower.show(session, log.seq);
    return { summary, events: [...log.events], live, output: Object.fromEntries(log.publisher.output) };
  },

  'sessions/rename': ({ session, title }, { store, sessions }) => {
    store.sessions.rename(session, title);
    sessions.announce(session);
  },

  'sessions/delete': async ({ session }, { store, sessions, notify }) => {
    await sessions.close(({ id }) => id === session);
    const { worktree } = store.sessions.get(session);
    store.sessions.delete(session);
    notify('sessions/deleted', { session });
    if (!worktree || !store.worktrees.find(worktree)) return {};
    if (sessions.inWorktree(worktree)[0]) return { worktree };
    const { removeWorktree } = await import('../session/worktrees.ts');
    // One that cannot be looked at stays.
    const removal = await sessions
      .worktree(worktree)
      .then((found) => removeWorktree(found, sessions))
      .catch(() => undefined);
    return removal?.done ? {} : { worktree };
  },

  'sessions/fork': ({ session, before = Number.MAX_SAFE_INTEGER }, { store, sessions }) => {
    // A turn that has nothing left in it but its start would open as interrupted.
    const source = sessions.log(session);
    const last = source.events.findLast(({ seq }) => seq < before);
    const { id } = store.sessions.fork(session, last?.type === 'turn_started' ? last.seq : before);
    copySummaryEdit(source, sessions.log(id));
    return sessions.announce(id);
  },

  'sessions/search': ({ query, session }, { store, sessions }) => searchSessions(query, session, store, sessions),

  'sessions/export': async ({ session, format }, { store, sessions }) => {
    const { exportSession } = await import('../session/export.ts');
    return exportSession(sessions.summary(store.sessions.get(session)), store.events.after(session), format);
  },

  'sessions/configure': async ({ session: id, patch }, engine) => {
    const session = await engine.session(id);
    session.configure(patch);
    engine.notify('settings/changed', { workspace: session.checkout.id });
    return session.view;
  },

  'sessions/send': async ({ session, text, context, attachments, images, audience }, engine) => {
    if (!text.trim() && !context && !attachments?.length && !images?.length)
      throw new UsageError('The message is empty.');
    const [{ answerWith, sendMessage }, { fitImages, storeImages }, receiver] = await Promise.all([
      turns(),
      import('../pipeline/record.ts'),
      engine.session(session),
    ]);
    const fitted = images && (await fitImages(images));
    // Refused now, while the user still has the message in hand.
    if (fitted?.notes[0]) throw new UsageError(`${fitted.notes.join(' ')} Remove or replace it, then send again.`);
    const stored = storeImages(fitted?.images, receiver.log.images);
    const message = { id: randomUUID(), text, context, attachments: attachments?.[0] && attachments, images: stored };
    return { queued: !answerWith(receiver, message) && (await sendMessage(receiver, message, audience)) };
  },

  'sessions/continue': async ({ session, audience }, engine) =>
    (await turns()).startTurn(await engine.session(session), audience),

  'sessions/retry': ({ session }, { sessions }) => sessions.loaded(session)?.requests.retrySilent(),

  'sessions/stop': async ({ session }, { sessions }) => {
    await Promise.all([session, ...sessions.otherAttempts(session)].map((id) => sessions.loaded(id)?.stop()));
  },

  'sessions/decide': async ({ session, pending, decision, audience }, engine) =>
    (await answers()).decideCard(await engine.session(session), pending, decision, audience),

  'sessions/answer': async ({ session, pending, answer, audience }, engine) =>
    (await answers()).answerQuestion(await engine.session(session), pending, answer, audience),

  'sessions/editQueued': async ({ session: id, id: queued, text, audience }, engine) => {
    const [{ sendReady }, session] = await Promise.all([turns(), engine.session(id)]);
    session.queue.edit(queued, text);
    sendReady(session, audience);
  },

  'sessions/sendQueued': async ({ session: id, id: queued, audience }, engine) => {
    const [{ sendMessage }, session] = await Promise.all([turns(), engine.session(id)]);
    await sendMessage(session, session.queue.get(queued), audience);
  },

  'sessions/rewind': async ({ session, to }, engine) =>
    (await engine.session(session)).exclusive(async (run) => {
      checkRewind(run.events, to);
      run.record({ type: 'rewound', to });
    }),

  'sessions/compact': async ({ session, hint }, engine) =>
    (await turns()).compactSession(await engine.session(session), hint),

  'sessions/editSummary': async ({ session: id, summary }, engine) => {
    const session = await engine.session(id);
    const latest = withoutRewound(session.events).findLast((event) => event.type === 'compacted' && !event.thread);
    if (latest?.type !== 'compacted') throw new UsageError('This session has no summary yet.');
    session.record({ type: 'compacted', summary, through: latest.through });
  },

  'sessions/callTool': async ({ session, name, arguments: json, said, audience }, engine) =>
    (await turns()).callTurn(await engine.session(session), name, json, audience, said),

  'sessions/image': ({ hash }, { store }) => {
    const bytes = store.events.image(hash);
    if (!bytes) throw new Error('That image is no longer stored.');
    return bytes.toString('base64');
  },
});
