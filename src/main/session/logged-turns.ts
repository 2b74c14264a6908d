import { basename } from 'node:path';
import { isWrite, type SessionEvent, type WriteEvent, writeTypes } from '../../shared/events.ts';
import { count } from '../../shared/format.ts';
import { type Entry, folderHash, type PathChange } from '../../shared/history.ts';
import { type Checkout, perCheckout } from '../checkout/checkout.ts';
import { turnsOf, undosOf } from '../checkout/history/groups.ts';
import { historyOf } from '../checkout/history/history.ts';
import { idOf, type Revision, Revisions } from '../checkout/history/revisions.ts';
import { entryIdAt, moveHistory } from '../store/history-tables.ts';
import type { Store } from '../store/store.ts';

/** Tenon 0.1.0 named caches and commits as not covered, which is no reason to stop an undo. */
const gapsOf = ({ uncovered = [] }: WriteEvent) =>
  uncovered.filter((text) => !/\((ignored|version control)\)$/.test(text));

function changesOf({ files, folders, uncertain }: WriteEvent): PathChange[] {
  const changes = new Map<string, PathChange>(files.map((file) => [file.path, { ...file, uncertain }]));
  const at = (path: string) => changes.get(path) ?? { path, before: null, after: null };
  for (const path of folders?.made ?? []) changes.set(path, { ...at(path), after: folderHash });
  for (const path of folders?.removed ?? []) changes.set(path, { ...at(path), before: folderHash });
  return [...changes.values()];
}

/** Notes on each written path that these revisions of it went back, or with `after` forward again. */
function mark(changes: PathChange[], revisions: Revision[], side: 'before' | 'after'): void {
  for (const change of changes) {
    const moved = revisions.filter(({ path }) => path === change.path);
    const progress = moved.map((revision) => ({
      entry: idOf(revision) ?? '',
      from: revision.left,
      to: revision[side],
    }));
    change.progress = [...(change.progress ?? []), ...progress];
  }
}

function entryOf(
  event: WriteEvent,
  session: string,
  next: SessionEvent | undefined,
  known: Revisions,
): Omit<Entry, 'id'> {
  const changes = changesOf(event);
  const common = { at: event.at, changes };
  const files = count(event.files.length, 'file');
  if (event.type === 'changed') {
    const source = { session, turn: event.turn, message: event.seq, call: event.call };
    const title = changes.length > 0 ? `Change ${files}` : 'Run a command';
    return { ...common, kind: 'edit', title, source, uncovered: gapsOf(event) };
  }
  const own = turnsOf(known).filter(({ source }) => source?.session === session);
  if (event.type === 'reverted') {
    const to = next?.type === 'rewound' && next.seq === event.seq + 1 ? next.to : undefined;
    const isGone = ({ path, before, entries }: Revision) =>
      to
        ? (entries[0]?.source?.message ?? 0) > to
        : changes.some((change) => change.path === path && change.after === before.hash);
    mark(
      changes,
      own.flatMap(({ revisions }) => revisions.filter(isGone)),
      'before',
    );
    return {
      ...common,
      kind: to ? 'rewind' : 'revert',
      title: `Reverted ${files}`,
      source: { session, turn: 0, message: event.seq },
    };
  }
  const source = { session, turn: event.turn, message: 0 };
  const isOfTurn = (group: { source?: Entry['source'] }) =>
    group.source?.session === session && group.source.turn === event.turn;
  const revisions = own.find(isOfTurn)?.revisions ?? [];
  if (event.type === 'undone') {
    mark(changes, revisions.toReversed(), 'before');
    return { ...common, kind: 'undo', title: `Undid the changes to ${files}`, source };
  }
  mark(changes, undosOf(known).find(isOfTurn)?.revisions ?? [], 'before');
  mark(changes, revisions, 'after');
  return { ...common, kind: 'redo', title: `Redid the changes to ${files}`, source };
}

/** The last event that has been looked at. */
const cursorOf = perCheckout(() => ({ seen: 0 }));

/**
 * Copies into the history what only a session's log has: the turns of Tenon 0.1.0, and commands that ran while nothing
 * could be recorded. The ids come from the events' times, so a second copy adds nothing.
 */
export function importLoggedTurns(checkout: Checkout, store: Pick<Store, 'events'>): void {
  const cursor = cursorOf(checkout);
  const { found, last: seen } = store.events.withoutEntry(
    checkout.id,
    checkout.worktree?.id ?? null,
    [...writeTypes, 'rewound'],
    cursor.seen,
  );
  const nextOf = new Map(found.map(({ event }, at) => [event, found[at + 1]?.event]));
  const entries: Entry[] = [];
  const known = new Revisions(entries);
  const forked = new Set<string>();
  for (const { session, event } of found.toSorted((a, b) => a.event.at - b.event.at)) {
    const isWritten = isWrite(event) && (changesOf(event).length > 0 || gapsOf(event).length > 0);
    // A fork has copies of its session's events.
    if (!isWritten || forked.has(`${event.at} ${event.seq}`)) continue;
    forked.add(`${event.at} ${event.seq}`);
    const entry = {
      id: entryIdAt(event.at, entries.at(-1)?.id),
      ...entryOf(event, session, nextOf.get(event), known),
    };
    entries.push(entry);
    known.add(entry);
  }
  const { table } = historyOf(checkout);
  if (entries.length > 0) checkout.blobs.together(() => entries.map((entry) => table.insert(entry)));
  cursor.seen = seen;
}

/** For a project whose folder has moved here. Its sessions come too, so their logs are looked at again. */
export function takeOverHistory(checkout: Checkout, oldKey: string): void {
  moveHistory(checkout.blobs, oldKey, basename(checkout.dataFolder));
  cursorOf(checkout).seen = 0;
}
