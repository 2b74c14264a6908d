import { type EventOf, type SessionEvent, withoutRewound } from '../../../shared/events.ts';
import { parseJson } from '../../../shared/json.ts';
import type { ImageRef, ToolCall } from '../../../shared/messages.ts';
import { type Item, threadItems } from '../../../shared/transcript.ts';
import { interruptedText } from '../../../shared/turns.ts';
import { isRecord } from '../../config/jsonc.ts';
import type { Image, Message } from '../../models/model.ts';
import type { ImageStore, Run } from '../../pipeline/run.ts';

/** A message with the event that it comes from. The results of a reply share its `step`. */
export interface Entry {
  message: Message;
  seq: number;
  step: number;
}

/** An item yields the same message object until pruning changes it, so adapters can cache its wire form. */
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

type Reader = Pick<Run, 'transcript' | 'speaker' | 'images'>;

const hiddenIn = ({ transcript, speaker }: Reader) =>
  transcript.hidden.filter(({ thread }) => thread === speaker.thread);

export function environmentIn(run: Reader, place: EventOf<'environment'>['place']): string | undefined {
  const first = hiddenIn(run).find((event) => event.type === 'environment');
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

function load(refs: ImageRef[] | undefined, images: ImageStore): Image[] | undefined {
  if (!refs?.length) return undefined;
  return refs.flatMap(({ hash, mediaType }) => {
    const base64 = images.get(hash)?.toString('base64');
    return base64 ? { mediaType, base64 } : [];
  });
}

/**
 * What the model is sent of one thread. Every call is followed by exactly one result, whatever
 * happened to the turn, and whatever was said while the calls ran comes after them.
 */
export function conversation(run: Reader): Entry[] {
  const items = threadItems(run.transcript.items, run.speaker.thread);
  const hidden = hiddenIn(run);
  const summary = items.findLast((item) => item.kind === 'summary');
  const results = new Map(items.flatMap((item) => (item.kind === 'call' ? [[item.id, item.result] as const] : [])));
  const prunings = hidden.filter((event) => event.type === 'pruned');
  const through = summary?.through ?? 0;
  const updates = hidden
    .filter((event) => event.type === 'environment')
    .filter(({ place, seq }) => place === 'update' && seq > through);
  const environment = environmentIn(run, 'first message');
  const entries: Entry[] = [];

  function addFromUser(source: object, seq: number, text: string, images?: ImageRef[]) {
    const opening = entries.length === 0 && environment ? `${environment}\n\n` : '';
    const message = once(source, Infinity, () => ({
      role: 'user',
      text: opening + text,
      images: load(images, run.images),
    }));
    entries.push({ message, seq, step: seq });
  }

  function addResult(call: ToolCall, step: number, result?: EventOf<'result'>) {
    const seq = result?.seq ?? step;
    const keep = Math.min(
      ...prunings.map((pruning) => (pruning.through >= seq && !result?.pinned ? pruning.keep : Infinity)),
    );
    const message = once(result ?? call, keep, () => ({
      role: 'tool',
      call: call.id,
      text: shorten(result?.text ?? interruptedText.waiting, keep),
      failed: result?.status !== 'done',
      images: keep === Infinity ? load(result?.images, run.images) : undefined,
    }));
    entries.push({ message, seq, step });
  }

  function addReply(reply: EventOf<'reply'>) {
    const { text, reasoning, model, replay, calls, seq } = reply;
    if (entries.at(-1)?.step === seq || (!text.trim() && calls.length === 0)) return;
    const make = (): Message => ({ role: 'assistant', text, reasoning, model, replay, calls: calls.map(replayable) });
    entries.push({ message: once(reply, Infinity, make), seq, step: seq });
    for (const call of calls) addResult(call, seq, results.get(call.id));
  }

  if (summary) addFromUser(summary, through, `A summary of the conversation so far:\n\n${summary.text}`);
  for (const item of [...items, ...updates].sort((a, b) => seqOf(a) - seqOf(b))) {
    if (seqOf(item) <= through) continue;
    if (!('kind' in item) || item.kind === 'note') addFromUser(item, item.seq, `[Tenon] ${item.text}`);
    else if (item.kind === 'user')
      addFromUser(item, item.seq, [item.text, item.context].filter(Boolean).join('\n\n'), item.images);
    else if ('reply' in item && item.reply) addReply(item.reply);
  }
  return entries;
}

/** A reply is shown from its first words on, but counts from when it was complete. */
const seqOf = (item: Item | SessionEvent) => ('reply' in item && item.reply ? item.reply.seq : item.seq);
