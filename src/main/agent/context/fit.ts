import { isWrite, withoutRewound } from '../../../shared/events.ts';
import { openModel } from '../../models/open.ts';
import type { Run } from '../../pipeline/run.ts';
import { conversation, type Entry, threadEvents } from './conversation.ts';
import { bytesPerToken, calibration, tokensOf } from './size.ts';
import { lastingFacts, summarise } from './summary.ts';

/** Shares of the window. Making room invalidates the server's cache, so it is done rarely and frees much. */
const share = { full: 0.85, roomy: 0.6, recent: 0.25, worthSummarising: 0.15 };
const stubCharacters = 200;

export interface Room {
  window: number;
  /** The tokens of the system prompt and the tools. */
  fixed: number;
  /** The server has just refused this conversation as too long. */
  refused?: boolean;
}

/** Where the latest whole steps that fit in `budget` begin. The last step is always among them. */
function recentStart(entries: Entry[], budget: number): number {
  let start = entries.length;
  let tokens = 0;
  for (let index = entries.length - 1; index >= 0; index--) {
    tokens += tokensOf(entries.slice(index, index + 1));
    if (entries[index - 1]?.step === entries[index]?.step) continue;
    if (tokens > budget && start < entries.length) break;
    start = index;
  }
  return start;
}

const resultsIn = (entries: Entry[]) => entries.filter(({ message }) => message.role === 'tool');

function prune(entries: Entry[], keep: number, run: Run): void {
  const long = resultsIn(entries).filter(
    ({ message }) => message.text.length > keep + 400 || ('images' in message && message.images),
  );
  if (long.length > 0) run.record({ type: 'pruned', through: Math.max(...long.map(({ seq }) => seq)), keep });
}

async function compact(entries: Entry[], window: number, run: Run, hint?: string): Promise<void> {
  const through = entries.at(-1)?.step;
  if (through === undefined) throw new Error('There is nothing to compact yet.');
  run.busy({ text: 'Summarising the conversation' });
  try {
    const { thread } = run.speaker;
    // Files that a sub-agent or a snippet changed are the main conversation's changes too.
    const events = withoutRewound(run.events).filter((event) => event.thread === thread || (!thread && isWrite(event)));
    const summary = [await summarise(entries, window, run, hint), lastingFacts(events, through, window)];
    run.record({ type: 'compacted', summary: summary.join('\n\n').trim(), through });
  } finally {
    run.busy();
  }
}

/** Summarises the whole conversation. `learnedWindow` is the context size that a refusal has shown, if any. */
export async function compactAll(run: Run, learnedWindow: number | undefined, hint?: string): Promise<void> {
  const { contextWindow } = await openModel(run.settings, run.checkout.config);
  await compact(conversation(run), learnedWindow ?? contextWindow, run, hint);
}

/**
 * The conversation, made to fit. When it is nearly full, old tool output goes first, then the
 * excess of the latest output, and only then is the older part replaced by a summary.
 */
export async function fittedConversation(run: Run, { window, fixed, refused }: Room): Promise<Entry[]> {
  const events = threadEvents(run.events, run.speaker.thread);
  let entries = conversation(run);
  const room = window / calibration(events, entries, fixed);
  const within = (part: number) => fixed + tokensOf(entries) <= room * part;
  if (!refused && within(share.full)) return entries;

  const whole = entries;
  const recent = recentStart(entries, room * share.recent);
  prune(entries.slice(0, recent), stubCharacters, run);
  entries = conversation(run);
  if (within(share.roomy)) return entries;

  const latest = entries.slice(recent);
  const each = (room * share.recent * bytesPerToken) / Math.max(1, resultsIn(latest).length);
  prune(latest, Math.max(stubCharacters, Math.floor(each)), run);
  entries = conversation(run);
  if (within(share.roomy)) return entries;

  const older = tokensOf(entries.slice(0, recent));
  if (older > room * share.worthSummarising || (refused && recent > 1))
    await compact(whole.slice(0, recent), room, run);
  return conversation(run);
}
