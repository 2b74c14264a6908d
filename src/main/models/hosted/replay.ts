import type * as pi from '@earendil-works/pi-ai';
import { chatPath } from '../wire/chat-request.ts';
import type { ChatReplay } from '../wire/chat-stream.ts';
import { type ModelMessage, ownReplay, type WireOptions } from '../wire/wire.ts';

/** A call is only a place here, as its id and arguments are the message's. `item` is the id of its Responses item. */
export type ReplayBlock =
  pi.TextContent | pi.ThinkingContent | { type: 'toolCall'; item?: string; thoughtSignature?: string };

/** What is stored with a reply that the library read: its blocks in order, with their signatures. */
export interface Replay {
  blocks: ReplayBlock[];
  effort?: string;
}

export function replayOf({ content, providerThinkingLevel: effort }: pi.AssistantMessage): Replay | undefined {
  const blocks = content.flatMap((block): ReplayBlock[] => {
    if (block.type !== 'toolCall') return block.type === 'thinking' && isBareItem(block) ? [] : [block];
    return [{ type: 'toolCall', item: block.id.split('|')[1], thoughtSignature: block.thoughtSignature }];
  });
  const isPlain = (block: ReplayBlock) =>
    block.type === 'text' ? !block.textSignature : block.type === 'toolCall' && !block.thoughtSignature;
  return effort || !blocks.every(isPlain) ? { blocks, effort } : undefined;
}

/** A Responses item with nothing in it but its id names something that the server was told not to store. */
function isBareItem({ thinkingSignature: signature = '' }: pi.ThinkingContent): boolean {
  return /^\{.*"type":"reasoning"/s.test(signature) && !/"encrypted_content":"|"content":\[\{/.test(signature);
}

const call: ReplayBlock = { type: 'toolCall' };

function thinking(text: string | undefined, signature: string | undefined, redacted?: true): ReplayBlock[] {
  return signature || text ? [{ type: 'thinking', thinking: text ?? '', thinkingSignature: signature, redacted }] : [];
}

type AnthropicBlock = 'call' | { type: string; text?: string; thinking?: string; signature?: string; data?: string };
type ResponsesItem = 'call' | { type: 'reasoning' } | { type?: undefined; content: string; phase?: string };

function fromAnthropic(block: AnthropicBlock): ReplayBlock[] {
  if (block === 'call') return [call];
  if (block.type === 'text') return [{ type: 'text', text: block.text ?? '' }];
  return block.data ? thinking('', block.data, true) : thinking(block.thinking, block.signature);
}

function fromResponses(item: ResponsesItem): ReplayBlock[] {
  if (item === 'call') return [call];
  if (item.type === 'reasoning') return thinking('', JSON.stringify(item));
  return [{ type: 'text', text: item.content, textSignature: JSON.stringify({ v: 1, id: '', phase: item.phase }) }];
}

function fromChat({ field, details, extras }: ChatReplay, message: ModelMessage, api: pi.Api): ReplayBlock[] {
  const text: ReplayBlock = { type: 'text', text: message.text };
  if (api === 'openai-completions')
    return [...thinking(message.reasoning, details ? JSON.stringify(details) : field), text];
  if (api === 'anthropic-messages')
    return [
      ...(details ?? []).flatMap((detail) => fromAnthropic({ ...detail, type: 'thinking', thinking: detail.text })),
      text,
    ];
  const signed = (extras ?? []) as ({ google?: { thought_signature?: string } } | null)[];
  return [text, ...signed.map((extra) => ({ ...call, thoughtSignature: extra?.google?.thought_signature }))];
}

/** The same model's reasoning, as version 0.1.0 or our own Chat Completions code stored it. */
export function convertedReplay(message: ModelMessage, api: pi.Api, options: WireOptions): Replay | undefined {
  const chat = ownReplay<ChatReplay>(message, chatPath, options);
  if (chat) return { blocks: fromChat(chat, message, api) };
  const blocks =
    api === 'anthropic-messages'
      ? ownReplay<AnthropicBlock[]>(message, 'messages', options)?.flatMap(fromAnthropic)
      : api.endsWith('responses') && ownReplay<ResponsesItem[]>(message, 'responses', options)?.flatMap(fromResponses);
  return blocks ? { blocks } : undefined;
}
