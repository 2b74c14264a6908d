import { type EventOf, type SessionEvent, withoutRewound } from '../../../shared/events.ts';
import { parseJson } from '../../../shared/json.ts';
import type { ImageRef, ToolCall } from '../../../shared/messages.ts';
import { isRecord } from '../../config/jsonc.ts';
import type { Image, Message } from '../../models/model.ts';
import { interruptedText } from '../../session/tally.ts';

/** A message with the event that it comes from. The results of a reply share its `step`. */
export interface Entry {
  message: Message;
  seq: number;
  step: number;
}

export type LoadImage = (hash: string) => Buffer | undefined;

/** An event yields the same message object until pruning changes it, so adapters can cache its wire form. */
const made = new WeakMap<object, { keep: number; message: Message }>();

function once(source: object, keep: number, make: () => Message): Message {
  const known = made.get(source);
  if (known?.keep === keep) return known.message;
  const message = make();
  made.set(source, { keep, message });
  return message;
}

export function threadEvents(events: readonly SessionEvent[], thread: string | undefined): SessionEvent[] {
  return withoutRewound(events).filter((event) => event.thread === thread);
}

export function environmentIn(
  events: readonly SessionEvent[],
  place: EventOf<'environment'>['place'],
): string | undefined {
  const first = events.find((event) => event.type === 'environment');
  return first?.place === place ? first.text : undefined;
}

export function shorten(
  text: string,
  keep: number,
  why = 'to save room. Repeat the call, or a narrower one, to see them',
): string {
  if (text.length <= keep + 200) return text;
  const head = Math.ceil(keep * 0.7);
  const gap = `\n[${text.length - keep} characters left out ${why}.]\n`;
  // Cutting can split a surrogate pair, and some servers refuse the half that is left.
  return (text.slice(0, head) + gap + text.slice(text.length - (keep - head))).toWellFormed();
}

function replayable(call: ToolCall): ToolCall {
  const name = call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
  // If the arguments were broken, the call's result has told the model so.
  return { ...call, name, arguments: isRecord(parseJson(call.arguments)) ? call.arguments : '{}' };
}

function load(refs: ImageRef[] | undefined, loadImage: LoadImage): Image[] | undefined {
  return refs?.flatMap(({ hash, mediaType }) => {
    const base64 = loadImage(hash)?.toString('base64');
    return base64 ? { mediaType, base64 } : [];
  });
}

/**
 * What the model is sent of one thread. Every call is followed by exactly one result, whatever
 * happened to the turn, and whatever was said while the calls ran comes after them.
 */
export function conversation(events: readonly SessionEvent[], loadImage: LoadImage): Entry[] {
  const summary = events.findLast((event) => event.type === 'compacted');
  const prunings = events.filter((event) => event.type === 'pruned');
  const results = new Map(events.flatMap((event) => (event.type === 'result' ? [[event.call, event] as const] : [])));
  const entries: Entry[] = [];
  const add = (event: SessionEvent, make: () => Message) =>
    entries.push({ message: once(event, Infinity, make), seq: event.seq, step: event.seq });

  const addResult = (call: ToolCall, step: number, result?: EventOf<'result'>) => {
    const seq = result?.seq ?? step;
    const keep = prunings.reduce(
      (least, { through, keep }) => (through >= seq && !result?.pinned ? Math.min(least, keep) : least),
      Infinity,
    );
    const message = once(result ?? call, keep, () => ({
      role: 'tool',
      call: call.id,
      text: shorten(result?.text ?? interruptedText.waiting, keep),
      failed: result?.status !== 'done',
      images: keep === Infinity ? load(result?.images, loadImage) : undefined,
    }));
    entries.push({ message, seq, step });
  };

  const environment = environmentIn(events, 'first message');
  const opening = (text: string) => (entries.length === 0 && environment ? `${environment}\n\n${text}` : text);

  if (summary) {
    const message = once(summary, Infinity, () => ({
      role: 'user',
      text: opening(`A summary of the conversation so far:\n\n${summary.summary}`),
    }));
    entries.push({ message, seq: summary.through, step: summary.through });
  }
  for (const event of events) {
    if (event.seq <= (summary?.through ?? 0)) continue;
    if (event.type === 'user') {
      add(event, () => ({
        role: 'user',
        text: opening([event.text, event.context].filter(Boolean).join('\n\n')),
        images: load(event.images, loadImage),
      }));
    } else if (event.type === 'note' || (event.type === 'environment' && event.place === 'update')) {
      add(event, () => ({ role: 'user', text: opening(`[Tenon] ${event.text}`) }));
    } else if (event.type === 'reply' && (event.text.trim() || event.calls.length > 0)) {
      const { text, reasoning, model, replay, calls } = event;
      add(event, () => ({ role: 'assistant', text, reasoning, model, replay, calls: calls.map(replayable) }));
      for (const call of calls) addResult(call, event.seq, results.get(call.id));
    }
  }
  return entries;
}
