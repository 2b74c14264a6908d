import type { Restoration } from '../../shared/changes.ts';
import { revealed } from '../../shared/escape.ts';
import type { EventBody, SessionEvent } from '../../shared/events.ts';
import { count } from '../../shared/format.ts';
import { fewOf } from '../../shared/history.ts';
import { stillMergedWarning } from '../../shared/undo.ts';
import { diffTexts, formatDiff, textsOf } from '../checkout/changes/diff.ts';
import { isBinary } from '../checkout/files/encoding.ts';
import { isSecretFile } from '../checkout/files/secret-files.ts';
import type { Restored } from '../checkout/history/restore.ts';
import { retention } from '../store/blobs.ts';
import { titleFrom } from './log.ts';

const past = { undo: 'Undid', redo: 'Redid', rewind: 'Rewound', restore: 'Took back' };

export type Verb = keyof typeof past;

type AboutTurn = Pick<Restoration, 'session' | 'turn' | 'state'>;

function section(heading: string, items: string[]): string[] {
  return items.length > 0
    ? [heading, ...fewOf(items).map((item) => `  ${revealed(item).replaceAll('\n', '\n    ')}`)]
    : [];
}

function leftAlone({ uncertain, conflicts, uncovered, refs }: Restored): string[] {
  return [
    ...section('Spared:', [...uncertain, ...conflicts.map(({ diff }) => diff.path)]),
    ...section('Cannot be taken back:', uncovered),
    ...section('Git refs that moved, and have not been put back:', refs),
  ];
}

function questionOf({ files, uncertain, conflicts, uncovered, refs }: Restored): string[] {
  // This text may go to a chat service, so it never shows what a protected file holds.
  const shown = conflicts.map(({ reason, diff }) =>
    `${diff.path}: ${reason}\n${isSecretFile(diff.path) ? '' : formatDiff(diff)}`.trim(),
  );
  return [
    'Nothing has been written yet.',
    ...section('Can be taken back safely:', files),
    ...section('Changed while a command ran, perhaps by you:', uncertain),
    ...section('Needs your word. Overwriting would do this:', shown),
    ...section('Cannot be taken back:', uncovered),
    ...section('Git refs that moved:', refs),
  ];
}

function reportOf(verb: Verb, restored: Restored, { state }: AboutTurn): string[] {
  const { files, entry, refsRestored, movedAside } = restored;
  const written = [
    ...section(`${past[verb]} the changes to ${count(files.length, 'file')}:`, files),
    ...section('Put back in git:', refsRestored),
  ];
  const nothing = entry?.passes
    ? `Passed over. The next ${verb} goes to the one before.`
    : entry
      ? 'No file had to be written.'
      : 'Nothing was written.';
  return [
    ...(written.length > 0 ? written : [nothing]),
    ...section(`Too large to copy, so moved here and kept for ${retention.days} days:`, movedAside),
    ...leftAlone(restored),
    ...(state === 'partly undone' ? ['The turn is partly undone.'] : []),
  ];
}

export function restorationOf(verb: Verb, restored: Restored, about: AboutTurn = {}): Restoration {
  const { done, entry, files, uncertain, conflicts, uncovered, refs } = restored;
  const text = (done ? reportOf(verb, restored, about) : questionOf(restored)).join('\n');
  return { done, ...about, entry: entry?.id, text, files, uncertain, conflicts, uncovered, refs };
}

export function withStillMerged(result: Restoration, stillMerged: string[]): Restoration {
  if (stillMerged.length === 0) return result;
  return {
    ...result,
    stillMerged,
    text: `${result.text}\n${stillMergedWarning(stillMerged.map((path) => revealed(path)))}`,
  };
}

/** The first words of a turn. */
export function openingOf(events: readonly SessionEvent[], turn: number): string | undefined {
  const opening = events.find(({ seq, type }) => seq > turn && (type === 'user' || type === 'turn_ended'));
  return opening?.type === 'user' ? titleFrom(opening.text) : undefined;
}

/** Tells the model. */
export function noteOf(direction: 'undo' | 'redo', opening: string | undefined, restored: Restored): EventBody {
  const which = opening ? `the turn that began "${opening}"` : 'an earlier turn';
  const { files } = restored;
  const lead =
    direction === 'undo'
      ? `The user undid the file changes of ${which}. Do not make them again unless the user asks.`
      : `The user redid the file changes of ${which}, so they are in place again.`;
  const text = [lead, ...section('Read these again before you edit them:', files), ...leftAlone(restored)].join('\n');
  return { type: 'note', title: `${past[direction]} the changes to ${count(files.length, 'file')}`, text };
}

export function revertNote(what: string, path: string, before?: Buffer | null, after?: Buffer | null): EventBody {
  const isShown = before && after && !isBinary(before) && !isBinary(after) && !isSecretFile(path);
  const outcome = isShown
    ? `:\n${formatDiff(diffTexts(...textsOf(before, after)))}`
    : after === null
      ? ', which is deleted.'
      : '.';
  const text = `Do not bring this back unless the user asks. The user reverted your change to ${what}${outcome}`;
  return { type: 'note', title: `Reverted ${what}`, text };
}
