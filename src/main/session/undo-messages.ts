import type { EventBody, SessionEvent } from '../../shared/events.ts';
import { count } from '../../shared/format.ts';
import type { Direction } from '../../shared/undo.ts';
import { formatDiff } from '../checkout/changes/diff.ts';
import type { Restored } from '../checkout/changes/restore.ts';
import { fewOf } from '../checkout/checkpoints/versions.ts';
import { titleFrom } from './log.ts';

const past = { undo: 'Undid', redo: 'Redid', rewind: 'Rewound' };

function section(heading: string, items: string[]): string[] {
  return items.length > 0 ? [heading, ...fewOf(items).map((item) => `  ${item.replaceAll('\n', '\n    ')}`)] : [];
}

function leftAlone({ uncertain, conflicts, uncovered }: Restored): string[] {
  const spared = new Set([...uncertain, ...conflicts.map(({ diff }) => diff.path)]);
  return [...section('Spared:', [...spared]), ...section('Not covered, so not taken back:', uncovered)];
}

/** For a terminal or a chat. */
export function reportOf(verb: keyof typeof past, restored: Restored): string {
  const { checkpoint, files, uncertain, conflicts, uncovered } = restored;
  if (checkpoint) {
    const written = section(`${past[verb]} the changes to ${count(files.length, 'file')}:`, files);
    return [...(files.length > 0 ? written : ['No file had to be written.']), ...leftAlone(restored)].join('\n');
  }
  const shown = conflicts.map(({ reason, diff }) => `${diff.path}: ${reason}\n${formatDiff(diff)}`.trim());
  return [
    'Nothing has been written yet.',
    ...section('Can be taken back safely:', files),
    ...section('Changed while a long command or a background job ran, perhaps by you:', uncertain),
    ...section('In conflict with later work. Overwriting would do this:', shown),
    ...section('Not covered:', uncovered),
  ].join('\n');
}

/** Tells the model. */
export function noteOf(
  direction: Direction,
  events: readonly SessionEvent[],
  turn: number,
  restored: Restored,
): EventBody {
  const opening = events.find(({ seq, type }) => seq > turn && (type === 'user' || type === 'turn_ended'));
  const which = opening?.type === 'user' ? `the turn that began "${titleFrom(opening.text)}"` : 'an earlier turn';
  const { files } = restored;
  const lead =
    direction === 'undo'
      ? `The user undid the file changes of ${which}. Do not make them again unless the user asks.`
      : `The user redid the file changes of ${which}, so they are in place again.`;
  const text = [lead, ...section('Read these again before you edit them:', files), ...leftAlone(restored)].join('\n');
  return { type: 'note', title: `${past[direction]} the changes to ${count(files.length, 'file')}`, text };
}
