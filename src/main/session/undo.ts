import type { Restoration } from '../../shared/changes.ts';
import { UsageError } from '../../shared/errors.ts';
import { lastRewind, withoutRewound } from '../../shared/events.ts';
import { checkpointOf, type Intent } from '../../shared/history.ts';
import { choicesFor, type Direction, type RestoreChoice, restoreWith } from '../../shared/undo.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { sameTurn } from '../checkout/history/attribution.ts';
import {
  awaitsUndo,
  type Group,
  isPassed,
  stateOf,
  turnsOf,
  uncoveredIn,
  undosOf,
} from '../checkout/history/groups.ts';
import { historyOf } from '../checkout/history/history.ts';
import { type Restored, reapplying, restore, type Selection, selectGroup } from '../checkout/history/restore.ts';
import { isInPlace, Revisions } from '../checkout/history/revisions.ts';
import type { Run } from '../pipeline/run.ts';
import type { Worktree } from '../project/worktree.ts';
import type { Store } from '../store/store.ts';
import { completeHistory, revisionsIn, revisionsSince, turnsIn } from './changes.ts';
import { checkRewind } from './log.ts';
import type { Session } from './session.ts';
import { noteOf, openingOf, restorationOf, type Verb, withStillMerged } from './undo-messages.ts';

/** Where to look for what to undo or redo: in one turn, in a session or in the whole checkout. */
export interface Scope {
  checkout: Checkout;
  store: Store;
  session?: Session;
  turn?: number;
  /** Absent for a session that has been deleted or lost. Its turns can be undone all the same. */
  findSession(id: string): Promise<Session | undefined>;
}

export const scopeOf = (session: Session, turn?: number): Scope => ({
  ...{ checkout: session.checkout, store: session.log.store, session, turn },
  findSession: async () => session,
});

function knownIn(checkout: Checkout, session: Session | undefined): Revisions {
  const entries = historyOf(checkout).entries();
  return session ? revisionsSince(session, entries) : new Revisions(entries);
}

async function revisionsOf({ checkout, store, session }: Scope): Promise<Revisions> {
  const history = await completeHistory(checkout, store);
  return history.exclusively(async () => knownIn(checkout, session));
}

const nothingTo = (direction: Direction, { session }: Scope) =>
  new Error(`There is nothing to ${direction} in this ${session ? 'session' : 'project'}.`);

function requireFiles({ session }: Scope): void {
  if (session?.worktree?.row.state === 'removed')
    throw new UsageError(
      "This session's worktree has been removed. A merge from it is undone in the project's history.",
    );
}

const sessionOf = async (scope: Scope, { source }: Group) =>
  scope.session ?? (source && scope.findSession(source.session));

function held<Result>(session: Session | undefined, work: (run?: Run) => Promise<Result>): Promise<Result> {
  return session ? session.exclusive(work) : work();
}

/** The group as it is in `known`, which is read anew once the history is locked. */
const again = (groups: Group[], group: Group) =>
  groups.find(({ key }) => key === group.key) ?? { ...group, revisions: [] };

function aboutTurn(checkout: Checkout, session: Session | undefined, turn: Group | undefined) {
  const now = turn && again(turnsOf(knownIn(checkout, session)), turn);
  return { session: session?.id, turn: turn?.source?.turn, state: now && stateOf(now).state };
}

function intentOf(kind: Direction, session: Session | undefined, { source, entries }: Group): Intent {
  const opening = session && source && openingOf(session.events, source.turn);
  const title = `${kind === 'undo' ? 'Undid' : 'Redid'} ${opening ? `"${opening}"` : entries[0]?.kind === 'merge' ? 'a merge' : 'a turn'}`;
  return { kind, title, source: source && { session: source.session, turn: source.turn, message: 0 } };
}

function recordWrites(direction: Direction, run: Run | undefined, turn: number, restored: Restored): void {
  if (!run || !restored.entry || restored.entry.passes) return;
  run.record({ type: direction === 'undo' ? 'undone' : 'redone', turn, ...checkpointOf(restored.entry) });
  run.record(noteOf(direction, openingOf(run.events, turn), restored));
}

/**
 * Counts a worktree's unmerged files again after `work`, even if that fails.
 * The same plan tells which of the files that were taken back a merge has left changed in the project.
 */
export async function withRecount(verb: Verb, worktree: Worktree | undefined, work: Promise<Restoration>) {
  await Promise.allSettled([work]);
  const plan = await worktree?.refresh();
  const result = await work;
  if (!plan || !result.entry || verb === 'redo') return result;
  const written = new Set(result.files);
  const stillMerged = plan.files.flatMap(({ path, source, standing }) =>
    written.has(source) && standing.some(({ into }) => into === 'project') ? path : [],
  );
  return withStillMerged(result, stillMerged);
}

/** Orders the checkouts of a project by what an undo or a redo would take back in each. Empty if there is nothing. */
async function nextIn(scope: Scope, direction: Direction): Promise<string> {
  const known = await revisionsOf(scope);
  const groups = direction === 'undo' ? turnsOf(known).filter(awaitsUndo) : undosOf(known);
  const next = groups.findLast((group) => !isPassed(group, known));
  return (direction === 'undo' ? next?.entries.at(-1) : next?.revisions.at(-1)?.entries[0])?.id ?? '';
}

/** The project's own folder, unless what is to be taken back next was done in one of its `worktrees`. */
export async function latestScope(direction: Direction, project: Scope, worktrees: Checkout[]): Promise<Scope> {
  if (worktrees.length === 0) return project;
  let latest = { scope: project, next: await nextIn(project, direction) };
  for (const checkout of worktrees) {
    const scope = { ...project, checkout };
    const next = await nextIn(scope, direction);
    if (next > latest.next) latest = { scope, next };
  }
  return latest.scope;
}

export async function undo(scope: Scope, choice: RestoreChoice): Promise<Restoration> {
  const { checkout } = scope;
  requireFiles(scope);
  const known = await revisionsOf(scope);
  const turns = scope.session ? turnsIn(scope.session, known, scope.turn) : turnsOf(known);
  const turn = turns.findLast((group) => awaitsUndo(group) && (scope.turn !== undefined || !isPassed(group, known)));
  if (!turn && scope.turn === undefined) throw nothingTo('undo', scope);
  if (!turn) throw new UsageError(turns.length > 0 ? 'That turn is undone already.' : 'That turn changed no files.');

  const session = await sessionOf(scope, turn);
  return held(session, async (run) => {
    const intent = intentOf('undo', session, turn);
    const restored = await restore(checkout, (now) => selectGroup(again(turnsOf(now), turn), intent), choice);
    recordWrites('undo', run, turn.source?.turn ?? 0, restored);
    return restorationOf('undo', restored, aboutTurn(checkout, session, turn));
  });
}

function tookBack(undone: Group, turn: Group): boolean {
  // The undo of a turn may also have marked older turns, whose changes it brought back.
  if (kindOf(undone) === 'undo' && undone.source) return sameTurn(undone, turn);
  const own = new Set(turn.entries.map(({ id }) => id));
  return undone.revisions.some(({ progress }) => progress.some(({ entry }) => own.has(entry)));
}

const kindOf = ({ entries }: Group) => entries[0]?.kind;

/** A redo takes back an undo, a revert, a rewind or a restore, so it also brings back whatever that overwrote. */
export async function redo(scope: Scope, choice: RestoreChoice): Promise<Restoration> {
  const { checkout } = scope;
  const known = await revisionsOf(scope);
  const turns = scope.session ? turnsIn(scope.session, known, scope.turn) : turnsOf(known);
  const isWanted = (group: Group) => {
    const isOfTurns = () => turns.some((turn) => tookBack(group, turn));
    // A rewind or a restore took back more than this turn.
    if (scope.turn !== undefined) return (kindOf(group) === 'undo' || kindOf(group) === 'revert') && isOfTurns();
    return !isPassed(group, known) && (!scope.session || group.source?.session === scope.session.id || isOfTurns());
  };
  const undone = undosOf(known).findLast(isWanted);
  const rewind = scope.turn === undefined && scope.session ? lastRewind(scope.session.events) : undefined;
  const isOnlyTalk =
    rewind && (!undone || (kindOf(undone) !== 'rewind' && (undone.entries.at(-1)?.at ?? 0) < rewind.at));
  if (scope.session && isOnlyTalk) return redoConversation(scope.session, rewind.seq);

  const turn = scope.turn === undefined ? undone && turns.findLast((each) => tookBack(undone, each)) : turns[0];
  const subject = undone ?? (turn && stateOf(turn).canRedo ? turn : undefined);
  if (!subject) throw scope.turn === undefined ? nothingTo('redo', scope) : new UsageError('That turn is not undone.');
  requireFiles(scope);
  const session = await sessionOf(scope, subject);
  return held(session, async (run) => {
    const isTurnUndo = subject.source && (subject === turn || kindOf(subject) === 'undo');
    const intent = {
      ...intentOf('redo', session, subject),
      ...(!isTurnUndo && { title: `Took back: ${subject.entries[0]?.title}` }),
    };
    const select = (now: Revisions): Selection =>
      undone
        ? selectGroup(again(undosOf(now), undone), intent)
        : { intent, revisions: reapplying(again(turnsOf(now), subject)), uncovered: [] };
    const restored = await restore(checkout, select, choice);
    const last = run && kindOf(subject) === 'rewind' ? lastRewind(run.events) : undefined;
    if (restored.done && !choice.skip && last?.to === subject.source?.message && last)
      run?.record({ type: 'unwound', rewind: last.seq });
    recordWrites('redo', run, turn?.source?.turn ?? 0, restored);
    return restorationOf('redo', restored, aboutTurn(checkout, session, turn));
  });
}

function redoConversation(session: Session, rewind: number): Promise<Restoration> {
  return session.exclusive(async (run) => {
    run.record({ type: 'unwound', rewind });
    const nothing = { files: [], uncertain: [], conflicts: [], uncovered: [], refs: [] };
    return { ...nothing, done: true, session: session.id, text: 'Brought back the conversation.' };
  });
}

/** Takes the files and the conversation back to just before the user's message `to`. */
export function rewind(session: Session, to: number, choice: RestoreChoice): Promise<Restoration> {
  return session.exclusive(async (run) => {
    checkRewind(run.events, to);
    await completeHistory(run.checkout, session.log.store);
    const turn = run.events.findLast(({ seq, type }) => seq < to && type === 'turn_started')?.seq ?? 0;
    const select = (known: Revisions): Selection => {
      const turns = session.worktree?.row.state === 'removed' ? [] : turnsIn(session, known);
      const isLater = ({ source }: Pick<Intent, 'source'>) =>
        (source?.turn ?? 0) >= turn && (source?.message ?? 0) >= to;
      const revisions = revisionsIn(turns, known).filter(({ entries }) => entries.some(isLater));
      const uncovered = uncoveredIn({ revisions, entries: turns.flatMap(({ entries }) => entries.filter(isLater)) });
      const title = `Rewound to before "${openingOf(run.events, to - 1)}"`;
      return {
        intent: { kind: 'rewind', title, source: { session: session.id, turn, message: to } },
        revisions: revisions.filter(isInPlace),
        uncovered,
      };
    };
    const restored = await restore(run.checkout, select, choice);
    if (restored.done) {
      // What the user took back of earlier turns stays so, but the notes that told the model are about to be rewound.
      const later = withoutRewound(run.events).filter(({ seq }) => seq > to);
      const isAboutEarlier = (event?: (typeof later)[number]) =>
        event?.type === 'reverted' || ((event?.type === 'undone' || event?.type === 'redone') && event.turn < turn);
      const notes = later.flatMap((event, at) => (event.type === 'note' && isAboutEarlier(later[at - 1]) ? event : []));
      if (restored.entry) run.record({ type: 'reverted', ...checkpointOf(restored.entry) });
      run.record({ type: 'rewound', to });
      for (const { title, text } of notes) run.record({ type: 'note', title, text });
    }
    return restorationOf('rewind', restored, { session: session.id, turn });
  });
}

const words = ['spare', 'uncertain', 'overwrite', 'refs', 'skip'];

/** `/undo` and `/redo` where there is no dialog to ask in. Returns Markdown. */
export async function undoSlashCommand(session: Session, direction: Direction, argument: string): Promise<string> {
  const given = argument.toLowerCase().match(/\w+/g) ?? [];
  const unknown = given.find((word) => !words.includes(word));
  if (unknown) throw new UsageError(`/${direction} takes ${words.join(', ')} or nothing, not "${unknown}".`);
  const choice = Object.fromEntries(given.map((word) => [word, true]));
  const work = restoreWith(choice, (chosen) => ({ undo, redo })[direction](scopeOf(session), chosen));
  const result = await withRecount(direction, session.worktree, work);
  const help = choicesFor(result).map(([word, effect]) => `- \`/${direction} ${word}\` ${effect}.`);
  return [result.text.replace(/^/gm, '    '), help.join('\n')].filter(Boolean).join('\n\n');
}
