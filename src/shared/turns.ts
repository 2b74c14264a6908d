import type { EventBody, SessionEvent, Speaker, TurnEnd } from './events.ts';
import { describeLoss, fewOf } from './history.ts';
import { addUsage, noUsage, type Usage } from './messages.ts';

export function usageOf(events: readonly SessionEvent[]): Usage {
  return events.reduce(
    (total, event) => (event.type === 'reply' || event.type === 'spent' ? addUsage(total, event.usage) : total),
    noUsage,
  );
}

export function latestTurn(events: readonly SessionEvent[]): readonly SessionEvent[] {
  const start = events.findLastIndex(({ type }) => type === 'turn_started');
  return start < 0 ? [] : events.slice(start);
}

/** The title of the note that asks the model for the rest of a reply. */
export const cutOffTitle = "The reply was cut off at the model's output limit";

/** The last thing that the model said in these events of one thread, with its earlier parts if it was cut off. */
export function lastAnswer(events: readonly SessionEvent[]): string {
  let [answer, begun] = ['', ''];
  let latest = '';
  for (const event of events) {
    if (event.type === 'note' && event.title === cutOffTitle) begun = latest;
    if (event.type !== 'reply') continue;
    [latest, begun] = [begun + event.text, ''];
    if (latest.trim()) answer = latest;
  }
  return answer;
}

/** What the latest turn has done so far. */
export function turnTotals(
  events: readonly SessionEvent[],
): Pick<TurnEnd, 'steps' | 'usage' | 'changedFiles' | 'uncovered'> {
  const turn = latestTurn(events);
  // An earlier turn's background job may go on changing files during this one.
  const checkpoints = turn.flatMap((event) => (event.type === 'changed' && event.turn === turn[0]?.seq ? event : []));
  const changed = new Set<string>();
  const uncovered = checkpoints.flatMap(({ files, uncovered = [] }) => {
    // Undo goes back to a file's first version in the turn, so it needs none of the later ones.
    const needless = files.filter(({ path, lost }) => lost && changed.has(path)).map(describeLoss);
    for (const { path } of files) changed.add(path);
    return uncovered.filter((text) => !needless.includes(text));
  });
  return {
    steps: turn.filter((event) => event.type === 'reply' && !event.thread).length,
    usage: usageOf(turn),
    changedFiles: [...changed],
    ...(uncovered.length > 0 && { uncovered: fewOf(uncovered) }),
  };
}

export const interruptedText = {
  started: 'Error: Interrupted. It may have taken effect in part; check before you repeat it.',
  waiting: 'Error: Not run, because the turn was interrupted first.',
};

/** The events that end a turn which a crash left open. None if it ended properly. */
export function closingEvents(events: readonly SessionEvent[]): (EventBody & Speaker)[] {
  const turn = latestTurn(events);
  if (turn.length === 0 || turn.some(({ type }) => type === 'turn_ended')) return [];

  const open = new Map<string, Speaker & { tool: string; text: string }>();
  for (const event of turn) {
    const speaker = { thread: event.thread, bot: event.bot };
    if (event.type === 'reply') {
      for (const { id, name } of event.calls) open.set(id, { ...speaker, tool: name, text: interruptedText.waiting });
    }
    if (event.type === 'proposed')
      open.set(event.call, { ...speaker, tool: event.tool, text: interruptedText.started });
    if (event.type === 'result') open.delete(event.call);
  }
  const totals = turnTotals(events);
  const verdict = totals.changedFiles.length > 0 ? 'unchecked' : undefined;
  return [
    ...[...open].map(
      ([call, rest]) => ({ type: 'result', call, status: 'interrupted', duration: 0, ...rest }) as const,
    ),
    { type: 'turn_ended', status: 'interrupted', offer: 'continue', verdict, ...totals },
  ];
}
