import type { ChangeList, TurnState } from '../../shared/changes.ts';
import { checkpointOf, type Entry, fewOf } from '../../shared/history.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { type Group, stateOf, turnsOf, uncoveredIn } from '../checkout/history/groups.ts';
import { historyOf } from '../checkout/history/history.ts';
import { netChanges, type Reversion, revert as revertRow } from '../checkout/history/net.ts';
import { type Revision, Revisions } from '../checkout/history/revisions.ts';
import { entryIdAt } from '../store/history-tables.ts';
import type { Store } from '../store/store.ts';
import { importLoggedTurns } from './logged-turns.ts';
import type { Session } from './session.ts';
import { revertNote } from './undo-messages.ts';

/** The checkout's history, whole: with what a kill cut off, and with the turns that only a session's log has. */
export async function completeHistory(checkout: Checkout, store: Store, options?: { jobs: boolean }) {
  const history = historyOf(checkout);
  await history.catchUp(options);
  importLoggedTurns(checkout, store);
  return history;
}

const loggedEntries = (events: Session['events']) =>
  events.flatMap((event) => (event.type === 'changed' ? (event.entry ?? entryIdAt(event.at)) : []));

/** What is known from a session's first entry on. Earlier entries, which may be many, say nothing of its turns. */
export function revisionsSince({ id, events }: Pick<Session, 'id' | 'events'>, entries: readonly Entry[]): Revisions {
  const [firstLogged = '~'] = loggedEntries(events).sort();
  const first = entries.findIndex((entry) => entry.source?.session === id || entry.id >= firstLogged);
  return new Revisions(first < 0 ? [] : entries.slice(first));
}

/** A session's turns in the history, or just one. A fork also has those of the session that it was forked from. */
export function turnsIn({ id, events }: Pick<Session, 'id' | 'events'>, known: Revisions, turn?: number): Group[] {
  const logged = new Set(loggedEntries(events));
  const isOwn = ({ source, entries }: Group) => source?.session === id || entries.some((entry) => logged.has(entry.id));
  return turnsOf(known).filter((group) => (turn === undefined || group.source?.turn === turn) && isOwn(group));
}

/** In the order in which they were made, which is not that of the turns if a job ran on. */
export function revisionsIn(groups: Group[], known: Revisions): Revision[] {
  const own = new Set(groups.flatMap(({ revisions }) => revisions));
  return known.all.filter((revision) => own.has(revision));
}

async function revisionsOf(session: Session, jobs: boolean): Promise<Revisions> {
  return revisionsSince(session, (await completeHistory(session.checkout, session.log.store, { jobs })).entries());
}

export async function turnStates(session: Session): Promise<TurnState[]> {
  return turnsIn(session, await revisionsOf(session, false)).map(stateOf);
}

export async function listChanges(session: Session, turn?: number, limit = Infinity): Promise<ChangeList> {
  const known = await revisionsOf(session, true);
  const turns = turnsIn(session, known, turn);
  const files = await netChanges(session.checkout, revisionsIn(turns, known));
  return {
    files: files.slice(0, limit),
    more: Math.max(0, files.length - limit),
    uncovered: fewOf(turns.flatMap(uncoveredIn)),
  };
}

export function revert(session: Session, turn: number | undefined, wanted: Reversion) {
  return session.exclusive(async (run) => {
    const { checkout } = run;
    const { path, hunk } = wanted;
    await completeHistory(checkout, session.log.store);
    const what = hunk === undefined ? path : `a hunk of ${path}`;
    const intent = {
      kind: 'revert',
      title: `Reverted ${what}`,
      source: { session: session.id, turn: turn ?? 0, message: 0 },
    } as const;
    const entry = await revertRow(
      checkout,
      (known) => revisionsIn(turnsIn(session, known, turn), known),
      wanted,
      intent,
    );
    const checkpoint = checkpointOf(entry);
    const written = checkpoint.files.find((file) => file.path === path);
    const [before, after] = [written?.before, written?.after].map((hash) => (hash ? checkout.blobs.get(hash) : null));
    run.record({ type: 'reverted', ...checkpoint });
    run.record(revertNote(what, path, before, after));
    return { entry: entry.id };
  });
}
