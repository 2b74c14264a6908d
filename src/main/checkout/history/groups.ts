import type { TurnState } from '../../../shared/changes.ts';
import { describeLoss, type Entry, type EntrySource, isRef, isWork } from '../../../shared/history.ts';
import { isFolderRevision, isInPlace, type Revision, type Revisions } from './revisions.ts';
import { sameVersion } from './versions.ts';

/** Entries that are taken back as one: a turn's, or all that it took to undo a turn. */
export interface Group {
  key: string;
  source?: EntrySource;
  entries: Entry[];
  revisions: Revision[];
}

const turnKey = ({ session, turn }: Pick<EntrySource, 'session' | 'turn'>) => `${session} ${turn}`;

function grouped(known: Revisions, keyOf: (entry: Entry) => string | undefined): Map<string, Group> {
  const groups = new Map<string, Group>();
  for (const entry of known.entries) {
    const key = entry.passes ? undefined : keyOf(entry);
    if (key && !groups.get(key)?.entries.push(entry))
      groups.set(key, { key, source: entry.source, entries: [entry], revisions: [] });
  }
  for (const revision of known.all)
    groups.get((revision.entries[0] && keyOf(revision.entries[0])) ?? '')?.revisions.push(revision);
  return groups;
}

/** The turns that changed something, in the order of their first edit or command that did. A merge is undone as a turn of its own. */
export function turnsOf(known: Revisions): Group[] {
  const keyOf = (entry: Entry) => {
    if (entry.kind === 'merge') return entry.id;
    return isWork(entry) && entry.source ? turnKey(entry.source) : undefined;
  };
  const startOf = ({ entries: [first] }: Group) => first?.began ?? first?.id ?? '';
  return [...grouped(known, keyOf).values()].sort((a, b) => (startOf(a) < startOf(b) ? -1 : 1));
}

/** What redo can take back, the latest last. An undo that took several tries, as after a kill, is one. */
export function undosOf(known: Revisions): Group[] {
  const groups = grouped(known, ({ id, kind, source }) => {
    if (source && (kind === 'undo' || kind === 'rewind')) return `${kind} ${turnKey(source)} ${source.message}`;
    return kind === 'undo' || kind === 'revert' || kind === 'restore' ? id : undefined;
  });
  const open = [...groups.values()].map((group) => ({ ...group, revisions: group.revisions.filter(canBeTakenBack) }));
  const latest = ({ revisions }: Group) => revisions.at(-1)?.entries[0]?.id ?? '';
  return open.filter(({ revisions }) => revisions.length > 0).sort((a, b) => (latest(a) < latest(b) ? -1 : 1));
}

/** One that wrote nothing, as the file was right already, still has its mark on an earlier revision to reverse. */
export function canBeTakenBack(revision: Revision): boolean {
  return (
    isInPlace(revision) ||
    (revision.progress.length > 0 && !revision.movedBy && sameVersion(revision.before, revision.after))
  );
}

export function uncoveredIn({ entries, revisions }: Pick<Group, 'entries' | 'revisions'>): string[] {
  const lost = revisions.filter(({ lost }) => lost).map(describeLoss);
  return [...new Set([...lost, ...entries.flatMap(({ uncovered }) => uncovered ?? [])])];
}

/** Whether the user has chosen to pass over it since anything last happened to it. */
export function isPassed({ key, entries, revisions }: Group, known: Revisions): boolean {
  const pass = known.entries.findLast(({ passes }) => passes === key)?.id;
  return (
    pass !== undefined && entries.every(({ id }) => id < pass) && revisions.every(({ movedBy = '' }) => movedBy < pass)
  );
}

/** A turn that has nothing to take back but a loss is still the next one, until the user has been told of that. */
export function awaitsUndo(turn: Group): boolean {
  const isUntold = uncoveredIn(turn).length > 0 && !turn.revisions.some(({ movedBy }) => movedBy);
  return isUntold || turn.revisions.some(isInPlace);
}

export function stateOf(turn: Group): TurnState {
  const { revisions } = turn;
  const inPlace = revisions.filter(isInPlace);
  const canRedo = revisions.some(({ left, after }) => !sameVersion(left, after));
  const isWhole = inPlace.length === 0 && !revisions.some(({ lost }) => lost);
  const moved = new Set(inPlace.map(({ origin }) => origin?.path));
  const files = inPlace.filter(
    (one) => !isRef(one) && !isFolderRevision(one) && !(moved.has(one.path) && !one.left.hash),
  );
  return {
    turn: turn.source?.turn ?? 0,
    state: !canRedo ? 'in place' : isWhole ? 'undone' : 'partly undone',
    files: new Set(files.map(({ path }) => path)).size,
    canUndo: inPlace.length > 0,
    canRedo,
    uncovered: uncoveredIn(turn),
  };
}
