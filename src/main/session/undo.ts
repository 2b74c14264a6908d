import type { Checkpoint, Restoration, RestoreAnswer } from '../../shared/changes.ts';
import { UsageError } from '../../shared/errors.ts';
import { isWrite } from '../../shared/events.ts';
import { type Direction, nextTurn, restoreWith, turnChanges } from '../../shared/undo.ts';
import { diffTexts, formatDiff, textsOf } from '../checkout/changes/diff.ts';
import { netChanges, type Reversion, reversion } from '../checkout/changes/net.ts';
import { type Restored, restore } from '../checkout/changes/restore.ts';
import { checkpointsOf } from '../checkout/checkpoints/checkpoints.ts';
import { isBinary } from '../checkout/files/encoding.ts';
import { applyChanges } from '../pipeline/apply.ts';
import type { Run } from '../pipeline/run.ts';
import { checkRewind } from './log.ts';
import type { Session } from './session.ts';
import { noteOf, reportOf } from './undo-messages.ts';

/** Holds the session, with all that its background jobs have changed on record. */
function withSessionLock<Result>(session: Session, work: (run: Run) => Promise<Result>): Promise<Result> {
  return session.exclusive(async (run) => {
    await checkpointsOf(run.checkout).catchUp();
    return work(run);
  });
}

function restoration(verb: Direction | 'rewind', run: Run, turn: number, restored: Restored): Restoration {
  const { checkpoint, ...found } = restored;
  return { ...found, done: checkpoint !== undefined, session: run.session, turn, text: reportOf(verb, restored) };
}

/** A redo takes back the undo, so it also brings back whatever that overwrote. */
export function undoOrRedo(session: Session, direction: Direction, turn: number, answer?: RestoreAnswer) {
  return withSessionLock(session, async (run) => {
    const { checkpoints, undo } = turnChanges(run.events).get(turn) ?? {};
    if (!checkpoints) throw new UsageError('That turn changed no files.');
    if (direction === 'undo' && undo) throw new UsageError('That turn is undone already.');
    if (direction === 'redo' && !undo) throw new UsageError('That turn is not undone.');
    const restored = await restore(run.checkout, undo ? [undo] : checkpoints, answer);
    if (restored.checkpoint) {
      run.record({ type: undo ? 'redone' : 'undone', turn, ...restored.checkpoint });
      run.record(noteOf(direction, run.events, turn, restored));
    }
    return restoration(direction, run, turn, restored);
  });
}

/** Takes the files and the conversation back to just before the user's message `to`. */
export function rewind(session: Session, to: number, answer?: RestoreAnswer) {
  return withSessionLock(session, async (run) => {
    checkRewind(run.events, to);
    const turn = run.events.findLast(({ seq, type }) => seq < to && type === 'turn_started')?.seq ?? 0;
    const later = run.events.filter(isWrite).filter(({ seq }) => seq > to);
    const isEarlier = (event: (typeof later)[number]) => 'turn' in event && event.turn < turn;
    const restored = await restore(
      run.checkout,
      later.filter((event) => !isEarlier(event)),
      answer,
    );
    if (!restored.checkpoint) return restoration('rewind', run, turn, restored);

    run.record({ type: 'reverted', ...restored.checkpoint });
    run.record({ type: 'rewound', to });
    // An earlier turn stays undone, but the note that said so has just been rewound.
    for (const [earlier, { undo }] of turnChanges(run.events)) {
      if (!undo || undo.seq < to) continue;
      const files = undo.files.map(({ path }) => path);
      run.record(noteOf('undo', run.events, earlier, { files, uncertain: [], conflicts: [], uncovered: [] }));
    }
    return restoration('rewind', run, turn, restored);
  });
}

function checkpointsIn({ events }: Pick<Run, 'events'>, turn?: number): Checkpoint[] {
  return turn === undefined ? events.filter(isWrite) : (turnChanges(events).get(turn)?.checkpoints ?? []);
}

export async function listChanges(session: Session, turn?: number) {
  await checkpointsOf(session.checkout).catchUp();
  return netChanges(session.checkout, checkpointsIn(session, turn));
}

export function revert(session: Session, turn: number | undefined, wanted: Reversion) {
  return withSessionLock(session, async (run) => {
    const { checkout } = run;
    const change = await reversion(checkout, checkpointsIn(run, turn), wanted);
    const { path, before, after } = change;
    await applyChanges([change], run);
    const isText = before && after && !isBinary(before) && !isBinary(after);
    const outcome = isText
      ? `:\n${formatDiff(diffTexts(...textsOf(before, after)))}`
      : after
        ? '.'
        : ', which is deleted.';
    const what = wanted.hunk === undefined ? path : `a hunk of ${path}`;
    const text = `Do not bring this back unless the user asks. The user reverted your change to ${what}${outcome}`;
    run.record({ type: 'note', title: `Reverted ${what}`, text });
  });
}

const choices = ['spare', 'uncertain', 'overwrite'];

/** `/undo` and `/redo` where there is no dialog to ask in. Returns Markdown. */
export async function undoSlashCommand(session: Session, direction: Direction, argument: string): Promise<string> {
  const words = argument.toLowerCase().match(/\w+/g) ?? [];
  const unknown = words.find((word) => !choices.includes(word));
  if (unknown) throw new UsageError(`/${direction} takes ${choices.join(', ')} or nothing, not "${unknown}".`);
  const next = nextTurn(session.events, direction);
  if (!next) return `There is nothing to ${direction} in this session.`;
  const choice = Object.fromEntries(words.map((word) => [word, true]));
  const { done, text } = await restoreWith(choice, (again) => undoOrRedo(session, direction, next.turn, again?.answer));
  const block = text.replace(/^/gm, '    ');
  const help = `\`/${direction} spare\` leaves alone the files that you may have changed. \`/${direction} uncertain\` also takes back those that may be yours, and \`/${direction} overwrite\` those in conflict.`;
  return done ? block : `${block}\n\n${help}`;
}
