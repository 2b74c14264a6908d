import type { Restoration, RestoreAnswer } from './changes.ts';
import { fewOf } from './history.ts';

export type Direction = 'undo' | 'redo';

/** What a request to take something back may add to what it names. */
export interface RestoreChoice {
  answer?: RestoreAnswer;
  /** Git refs are put back too. */
  refs?: boolean;
  /** Nothing is written, and the next undo or redo goes to the one before. */
  skip?: boolean;
}

/** How a terminal, a chat or a program answers for all the doubtful files at once. */
export interface Sweeping extends Omit<RestoreChoice, 'answer'> {
  /** Leave them alone, and take back the rest. */
  spare?: boolean;
  uncertain?: boolean;
  overwrite?: boolean;
}

/** Asks, and if that raises a question which `choice` answers, asks again with the answer. `first` is that question. */
export async function restoreWith(
  choice: Sweeping,
  ask: (choice: RestoreChoice, first?: Restoration) => Promise<Restoration>,
): Promise<Restoration> {
  const { refs, skip } = choice;
  const first = await ask({ refs, skip });
  if (first.done || !(choice.spare || choice.uncertain || choice.overwrite)) return first;
  const answer = {
    uncertain: choice.uncertain ? first.uncertain : [],
    overwrite: choice.overwrite ? first.conflicts.map(({ diff }) => diff.path) : [],
  };
  return ask({ refs, answer }, first);
}

/** Keeps an answer to the turn that was asked about, whatever other turns have done since. */
export function sameTurn(direction: Direction, first?: Restoration): { session?: string; turn?: number } {
  return direction === 'undo' && first?.session ? { session: first.session, turn: first.turn } : {};
}

export function stillMergedWarning(paths: string[]): string {
  return `The project still has the merged changes to ${fewOf(paths, 5).join(', ')}. Merge again to take them back there too.`;
}

/** What else can be said to a question or an offer, each as the word for it and what that does. */
export function choicesFor({
  done,
  uncertain,
  conflicts,
  refs,
}: Restoration): [word: keyof Sweeping, effect: string][] {
  const inDoubt = !done && uncertain.length + conflicts.length > 0;
  const choices: [unknown, keyof Sweeping, string][] = [
    [inDoubt, 'spare', 'leaves alone what is listed, and takes back the rest'],
    [!done && uncertain.length, 'uncertain', 'also takes back the changes that may be yours'],
    [!done && conflicts.length, 'overwrite', 'also overwrites what needs your word; redo brings it back'],
    [refs.length, 'refs', 'puts the git refs back'],
    [!done, 'skip', 'passes over this one, so that the next try goes to the one before'],
  ];
  return choices.filter(([applies]) => applies).map(([, word, effect]) => [word, effect]);
}
