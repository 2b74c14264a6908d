import type * as pi from '@earendil-works/pi-ai';
import { normalizeContext } from '@earendil-works/pi-ai/utils/transcript';
import { parseJson } from '../../../shared/json.ts';
import { isRecord } from '../../config/jsonc.ts';
import type { Message, ModelRequest } from '../model.ts';
import { wireId, wireName } from '../wire/names.ts';
import { contentOf, type ModelMessage, once, ownReplay, type WireOptions } from '../wire/wire.ts';
import { convertedReplay, type Replay, type ReplayBlock } from './replay.ts';

type Block = pi.AssistantMessage['content'][number];

const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0, cost };

function blocksOf(message: ModelMessage, kept: ReplayBlock[], options: WireOptions): Block[] {
  const calls = message.calls.map((call): pi.ToolCall => {
    const parsed = parseJson(call.arguments);
    const [id, name] = [wireId(call.id, options.quirks), wireName(call.name)];
    return { type: 'toolCall', id, name, arguments: isRecord(parsed) ? (parsed as pi.JsonObject) : {} };
  });
  const blocks = kept
    .flatMap((block): Block[] => {
      if (block.type !== 'toolCall') return [block];
      const { item, thoughtSignature } = block;
      return calls
        .splice(0, 1)
        .map((call) => ({ ...call, thoughtSignature, id: item ? `${call.id}|${item}` : call.id }));
    })
    .concat(calls)
    .filter((block) => block.type !== 'text' || block.text || block.textSignature);
  // Reasoning is refused without what it led to, which a reply that was cut off lacks.
  return blocks.slice(0, blocks.findLastIndex((block) => block.type !== 'thinking') + 1);
}

function assistantMessage(message: ModelMessage, model: pi.Model<pi.Api>, options: WireOptions): pi.Message {
  const replay =
    options.quirks.reasoning === 'never'
      ? undefined
      : (ownReplay<Replay>(message, model.api, options) ?? convertedReplay(message, model.api, options));
  return {
    role: 'assistant',
    content: blocksOf(message, replay?.blocks ?? [{ type: 'text', text: message.text }], options),
    api: model.api,
    provider: model.provider,
    model: model.id,
    providerThinkingLevel: replay?.effort,
    usage,
    stopReason: 'stop',
    timestamp: 0,
  };
}

/** Always a list: the library turns the last message's plain text into one, which would change it between requests. */
function partsOf(message: Exclude<Message, ModelMessage>, { quirks }: WireOptions) {
  const { text, images } = contentOf(message, quirks);
  return [
    { type: 'text' as const, text },
    ...images.map(({ mediaType, base64 }) => ({ type: 'image' as const, mimeType: mediaType, data: base64 })),
  ];
}

/** Returns the function that puts requests in the library's form. */
export function contextEncoder(model: pi.Model<pi.Api>, options: WireOptions) {
  const encode = once((message): pi.Message => {
    if (message.role === 'assistant') return assistantMessage(message, model, options);
    const content = partsOf(message, options);
    if (message.role === 'user') return { role: 'user', content, timestamp: 0 };
    const toolCallId = wireId(message.call, options.quirks);
    return { role: 'toolResult', toolCallId, toolName: '', content, isError: message.failed, timestamp: 0 };
  });

  return ({ system, messages, tools }: ModelRequest): pi.TranscriptContext => {
    let calls: pi.ToolCall[] = [];
    const converted = messages.map(encode).map((message) => {
      if (message.role === 'assistant') calls = message.content.filter((block) => block.type === 'toolCall');
      if (message.role !== 'toolResult') return message;
      const call = calls.find(({ id }) => id.split('|')[0] === message.toolCallId);
      return call ? { ...message, toolCallId: call.id, toolName: call.name } : message;
    });
    return normalizeContext({
      systemPrompt: system || undefined,
      messages: converted,
      tools: tools.map(({ name, description, parameters }) => ({ name: wireName(name), description, parameters })),
    });
  };
}
