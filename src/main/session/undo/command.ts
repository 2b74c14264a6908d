import { UsageError } from '../../../shared/errors.ts';
import { type Direction, nextTurn, restoreWith } from '../../../shared/undo.ts';
import type { Session } from '../session.ts';
import { undoOrRedo } from './undo.ts';

const choices = ['spare', 'uncertain', 'overwrite'];

/** `/undo` and `/redo` where there is no dialog to ask in. Returns Markdown. */
export async function undoCommand(session: Session, direction: Direction, argument: string): Promise<string> {
  const words = argument.toLowerCase().match(/\w+/g) ?? [];
  const unknown = words.find((word) => !choices.includes(word));
  if (unknown) throw new UsageError(`/${direction} takes ${choices.join(', ')} or nothing, not "${unknown}".`);
  const next = nextTurn(session.events, direction);
  if (!next) return `There is nothing to ${direction} in this session.`;
  const choice = Object.fromEntries(words.map((word) => [word, true]));
  const { done, text } = await restoreWith(choice, (again) => undoOrRedo(session, direction, next.turn, again?.answer));
  const block = text.replace(/^/gm, '    ');
  const help = `\`/${direction} spare\` leaves the doubtful files alone. \`/${direction} uncertain\` also takes back those that may be yours, and \`/${direction} overwrite\` those in conflict.`;
  return done ? block : `${block}\n\n${help}`;
}
