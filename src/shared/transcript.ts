import type { Attachment } from './drafts.ts';
import type { EventOf, SessionEvent, TurnEnd } from './events.ts';
import { addUsage, type ImageRef, noUsage, type Usage } from './messages.ts';
import type { WorkMode } from './modes.ts';
import type { Proposal } from './proposal.ts';
import type { Todo } from './views.ts';

interface Placed {
  /** Stays the same while the item grows. */
  key: string;
  /** The event that began it. */
  seq: number;
  bot?: string;
}

export interface UserItem extends Placed {
  kind: 'user';
  turn: number;
  text: string;
  /** What attachments, mentions and commands added for the model. */
  context?: string;
  attachments?: Attachment[];
  /** The files and folders that went with it. */
  mentions?: string[];
  images: ImageRef[];
}

export interface AssistantItem extends Placed {
  kind: 'assistant';
  text: string;
  reasoning: string;
  streaming: boolean;
  /** Absent until it is complete. */
  reply?: EventOf<'reply'>;
}

export interface CallItem extends Placed {
  kind: 'call';
  id: string;
  tool: string;
  arguments: string;
  /** The model's reply that made the call. Absent for one that the user or a snippet made. */
  reply?: EventOf<'reply'>;
  /** Absent until the call is prepared, and for good if that failed. After a review, it is what was written. */
  proposal?: Proposal;
  result?: EventOf<'result'>;
  /** The transcript of a sub-agent, or the calls that a snippet made. */
  children: Item[];
}

export interface TurnEndItem extends Placed, TurnEnd {
  kind: 'turn_end';
  turn: number;
  mode: WorkMode;
}

export type Item =
  | UserItem
  | AssistantItem
  | CallItem
  | TurnEndItem
  | (Placed & { kind: 'note'; title: string; text: string })
  | (Placed & { kind: 'notice'; level: EventOf<'notice'>['level']; text: string })
  | (Placed & { kind: 'summary'; text: string; through: number })
  | (Placed & { kind: 'checks' } & Pick<EventOf<'checked'>, 'results' | 'verdict' | 'evidence'>);

/**
 * The one reading of a session's log. The window, the terminal, exports, search and the model's messages all come from
 * it. An item that has not changed stays the same object.
 */
export interface Transcript {
  items: Item[];
  /** What shapes the model's messages and is not shown, for every thread. */
  hidden: EventOf<'environment' | 'pruned'>[];
  /** The last event folded in. */
  seq: number;
  turn: { id: number; mode: WorkMode };
  /** All that the session has spent, sub-agents included. */
  usage: Usage;
  /** How full the model's context was at its last reply. */
  context: { tokens: number; window?: number };
  todos: Todo[];
  /** How it was before the latest rewind, for as long as that can be taken back. */
  beforeRewind?: Pick<Transcript, 'items' | 'hidden' | 'todos' | 'beforeRewind'>;
}

export const emptyTranscript: Transcript = {
  items: [],
  hidden: [],
  seq: 0,
  turn: { id: 0, mode: 'build' },
  usage: noUsage,
  context: { tokens: 0 },
  todos: [],
};

/** Folds in the events that are new, and leaves `transcript` as it was. */
export function applyEvents(transcript: Transcript, events: readonly SessionEvent[]): Transcript {
  const next = { ...transcript, items: [...transcript.items] };
  for (const event of events) {
    if (event.seq <= next.seq) continue;
    next.seq = event.seq;
    const { items, hidden, todos, beforeRewind } = next;
    if (event.type === 'turn_started') next.beforeRewind = undefined;
    if (event.type === 'rewound') next.beforeRewind = { items: [...items], hidden, todos, beforeRewind };
    if (event.type === 'unwound' && beforeRewind) Object.assign(next, beforeRewind, { items: [...beforeRewind.items] });
    if (event.type === 'reply' || event.type === 'spent') next.usage = addUsage(next.usage, event.usage);
    if (event.type === 'environment' || event.type === 'pruned') next.hidden = [...next.hidden, event];
    if (event.thread) applyInThread(next.items, event, next.turn);
    else {
      applyToItems(next.items, event, next.turn);
      applyToTotals(next, event);
    }
  }
  return next.seq === transcript.seq ? transcript : next;
}

function applyToTotals(transcript: Transcript, event: SessionEvent) {
  if (event.type === 'turn_started') transcript.turn = { id: event.seq, mode: event.mode };
  if (event.type === 'reply' && event.usage.input > 0) {
    transcript.context = { tokens: event.usage.input + event.usage.output, window: event.window };
  }
  if (event.type === 'compacted')
    transcript.context = { ...transcript.context, tokens: Math.ceil(event.summary.length / 4) };
  if (event.type === 'result' && event.view?.kind === 'todos') transcript.todos = event.view.todos;
  if (event.type === 'rewound') {
    transcript.hidden = transcript.hidden.filter(({ seq }) => seq < event.to);
    const views = transcript.items.map((item) => (item.kind === 'call' ? item.result?.view : undefined));
    transcript.todos = views.findLast((view) => view?.kind === 'todos')?.todos ?? [];
  }
}

function holds(item: Item, call: string | undefined): item is CallItem {
  return item.kind === 'call' && (item.id === call || item.children.some((child) => holds(child, call)));
}

/** The items of the main conversation, or of the sub-agent that the call `thread` started. */
export function threadItems(items: Item[], thread: string | undefined): Item[] {
  return thread === undefined ? items : (findCall(items, thread)?.children ?? []);
}

/** At any depth. */
export function findCall(items: Item[], id: string): CallItem | undefined {
  const holder = items.findLast((item) => holds(item, id));
  return holder && holder.id !== id ? findCall(holder.children, id) : holder;
}

function applyInThread(items: Item[], event: SessionEvent, turn: Transcript['turn']) {
  const index = items.findLastIndex((item) => holds(item, event.thread));
  const parent = items[index];
  if (parent?.kind !== 'call') return;
  const children = [...parent.children];
  if (parent.id === event.thread) applyToItems(children, event, turn);
  else applyInThread(children, event, turn);
  items[index] = { ...parent, children };
}

/** The reply being streamed. Only a notice or a note can have come after it. */
function streamingIndex(items: Item[]): number {
  const index = items.findLastIndex((item) => item.kind !== 'notice' && item.kind !== 'note');
  const item = items[index];
  return item?.kind === 'assistant' && item.streaming ? index : -1;
}

function writtenBy({ view }: EventOf<'result'>): Pick<CallItem, 'proposal'> {
  if (view?.kind === 'command' && view.written) return { proposal: view.written };
  return view?.kind === 'edit' && view.written?.length ? { proposal: { kind: 'changes', files: view.written } } : {};
}

function applyToItems(items: Item[], event: SessionEvent, turn: Transcript['turn']) {
  const placed = { key: String(event.seq), seq: event.seq, bot: event.bot };
  const open = streamingIndex(items);
  const draft = items[open] as AssistantItem | undefined;
  const putReply = (text: string, reasoning: string, streaming: boolean, reply?: EventOf<'reply'>) => {
    items[draft ? open : items.length] = { ...(draft ?? placed), kind: 'assistant', text, reasoning, streaming, reply };
  };

  switch (event.type) {
    case 'user':
      items.push({
        ...placed,
        kind: 'user',
        turn: turn.id,
        text: event.text,
        context: event.context,
        attachments: event.attachments,
        mentions: event.mentions,
        images: event.images ?? [],
      });
      break;
    case 'streamed':
      putReply((draft?.text ?? '') + event.text, (draft?.reasoning ?? '') + event.reasoning, true);
      break;
    case 'discarded':
      if (draft) items.splice(open, 1);
      break;
    case 'reply':
      if (event.text.trim() || event.reasoning) putReply(event.text, event.reasoning ?? '', false, event);
      else if (draft) items.splice(open, 1);
      for (const { id, name, arguments: args } of event.calls) {
        items.push({
          ...placed,
          key: `${event.seq}:${id}`,
          kind: 'call',
          id,
          tool: name,
          arguments: args,
          reply: event,
          children: [],
        });
      }
      break;
    case 'proposed':
    case 'result': {
      const index = items.findLastIndex((item) => item.kind === 'call' && item.id === event.call);
      const call = items[index] ?? { ...placed, kind: 'call', id: event.call, arguments: '', children: [] };
      const news = event.type === 'result' ? { result: event, ...writtenBy(event) } : { proposal: event.proposal };
      items[index < 0 ? items.length : index] = { ...(call as CallItem), tool: event.tool, ...news };
      break;
    }
    case 'job_ended': {
      const index = items.findLastIndex((item) => item.kind === 'call' && item.id === event.call);
      const call = items[index];
      if (call?.kind !== 'call' || call.result?.view?.kind !== 'command') break;
      const { output, exitCode, killed } = event;
      const view = { ...call.result.view, output, exitCode, jobEnd: killed ? 'killed' : 'exited' } as const;
      items[index] = { ...call, result: { ...call.result, view } };
      break;
    }
    case 'note':
      items.push({ ...placed, kind: 'note', title: event.title, text: event.text });
      break;
    case 'notice':
      items.push({ ...placed, kind: 'notice', level: event.level, text: event.text });
      break;
    case 'compacted': {
      const edited = items.findLastIndex((item) => item.kind === 'summary' && item.through === event.through);
      const summary = { kind: 'summary', text: event.summary, through: event.through } as const;
      items[edited < 0 ? items.length : edited] = { ...(items[edited] ?? placed), ...summary };
      break;
    }
    case 'checked':
      items.push({
        ...placed,
        kind: 'checks',
        results: event.results,
        verdict: event.verdict,
        evidence: event.evidence,
      });
      break;
    case 'rewound':
      while ((items.at(-1)?.seq ?? -1) >= event.to) items.pop();
      break;
    case 'turn_ended':
      if (draft) putReply(draft.text, draft.reasoning, false);
      items.push({ ...event, ...placed, kind: 'turn_end', turn: turn.id, mode: turn.mode });
      break;
  }
}
