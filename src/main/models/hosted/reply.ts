import type * as pi from '@earendil-works/pi-ai';
import type { ResponseStreamEvent } from 'openai/resources/responses/responses';
import type { ToolCall } from '../../../shared/messages.ts';
import { whyDeclined } from '../failure.ts';
import type { StreamListener } from '../model.ts';
import { ReplyText } from '../wire/reply-text.ts';
import type { WireReply } from '../wire/wire.ts';
import { type Replay, replayOf } from './replay.ts';

/** The parts of vendors' own events that the library passes over. */
type VendorEvent =
  | ResponseStreamEvent
  | { type?: undefined; promptFeedback?: { blockReason?: string }; choices?: { native_finish_reason?: string }[] };

const patchHeaders = { create_file: 'Add File', update_file: 'Update File', delete_file: 'Delete File' };
const cutOff = /^(model_context_window_exceeded|model_length)$/;
/** Reasons for stopping that leave the cause to an error, or to a stream that broke off. */
const notAVerdict = /^(end_turn|tool_use|tool_calls|stop|max_tokens|length|completed|failed|error|network_error)$/i;

/** Puts one reply together from the library's events. */
export class HostedReply {
  private readonly replyText: ReplyText;
  /** By block: the text or the arguments that have been streamed. */
  private readonly streamed = new Map<number, string>();
  private readonly wholeCalls = new Set<number>();
  private readonly patches: ToolCall[] = [];
  private refused = false;
  private declined?: string;

  constructor(listener: StreamListener) {
    this.replyText = new ReplyText(listener);
  }

  add(event: pi.AssistantMessageEvent): void {
    if ('delta' in event)
      this.streamed.set(event.contentIndex, (this.streamed.get(event.contentIndex) ?? '') + event.delta);
    if (event.type === 'text_delta') this.replyText.say(event.delta);
    if (event.type === 'thinking_delta') this.replyText.think(event.delta);
    if (event.type === 'text_end' && !this.streamed.has(event.contentIndex)) this.replyText.say(event.content);
    if (event.type === 'toolcall_end' && !event.toolCall.argumentsError) this.wholeCalls.add(event.contentIndex);
  }

  addVendorEvent(data: unknown): void {
    const event = data as VendorEvent;
    if (event.type === 'response.refusal.delta') this.refused = true;
    if (event.type === undefined) {
      const blocked = event.promptFeedback?.blockReason;
      this.declined ??= blocked
        ? `The server's content filter blocked the prompt (${blocked}).`
        : whyDeclined(event.choices?.[0]?.native_finish_reason);
    }
    // OpenAI's models have a patch tool of their own, whose diffs are the sections of an `apply_patch` patch.
    if (event.type !== 'response.output_item.done' || event.item.type !== 'apply_patch_call') return;
    const { operation, status, call_id: id } = event.item;
    const diff = 'diff' in operation ? operation.diff.replace(/\n?$/, '\n') : '';
    const patch = `*** Begin Patch\n*** ${patchHeaders[operation.type]}: ${operation.path}\n${diff}*** End Patch`;
    if (status === 'completed') this.patches.push({ id, name: 'apply_patch', arguments: JSON.stringify({ patch }) });
  }

  /** The library completes arguments that were cut off, so those are passed on as the model wrote them. */
  private callsIn({ content }: pi.AssistantMessage): ToolCall[] {
    const calls = content.flatMap((block, index) => {
      if (block.type !== 'toolCall') return [];
      const text = this.wholeCalls.has(index) ? JSON.stringify(block.arguments) : (this.streamed.get(index) ?? '');
      return [{ id: block.id.split('|')[0] ?? '', name: block.name, arguments: text }];
    });
    return [...calls, ...this.patches];
  }

  /** Nothing, if the request failed or the stream broke off. */
  finish(message: pi.AssistantMessage): WireReply<Replay> | undefined {
    const { stopReason, rawStopReason: reason = '', usage } = message;
    const calls = this.callsIn(message);
    const failed = (stopReason === 'error' || stopReason === 'aborted') && !cutOff.test(reason);
    const declined =
      this.declined ??
      whyDeclined(this.refused && calls.length > 0 ? 'refusal' : reason) ??
      (failed && reason && !notAVerdict.test(reason) ? `The server stopped the reply (${reason}).` : undefined);
    if (failed && !declined) return undefined;
    return {
      ...this.replyText.finish(),
      calls,
      finish: stopReason === 'length' || cutOff.test(reason) ? 'length' : 'stop',
      usage: {
        input: usage.input + usage.cacheRead + usage.cacheWrite,
        output: usage.output,
        cached: usage.cacheRead,
        ...(usage.cost.totalFromProvider && { cost: usage.cost.total }),
      },
      cacheWritten: usage.cacheWrite,
      replay: replayOf(message),
      declined,
    };
  }
}
