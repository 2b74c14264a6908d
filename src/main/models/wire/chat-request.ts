import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { Image, Message, ModelRequest } from '../model.ts';
import type { ChatReplay } from './chat-stream.ts';
import { wireId, wireName } from './names.ts';
import { requiredCallSchema } from './required-call.ts';
import { bodyWith, contentOf, dataUrl, type ModelMessage, once, ownReplay, toJson, type WireOptions } from './wire.ts';

export const chatPath = 'chat/completions';

const unsigned = { google: { thought_signature: 'skip_thought_signature_validator' } };

function userMessage(text: string, images: Image[]): ChatCompletionMessageParam {
  const parts = images.map(
    (image): ChatCompletionContentPart => ({
      type: 'image_url',
      image_url: { url: dataUrl(image) },
    }),
  );
  return { role: 'user', content: parts.length > 0 ? [{ type: 'text', text }, ...parts] : text };
}

function reasoningFields({ reasoning }: ModelMessage, own: ChatReplay | undefined, { quirks }: WireOptions) {
  if (quirks.reasoning === 'never') return {};
  if (quirks.reasoning === 'always') return { reasoning_content: (own && reasoning) ?? '' };
  if (own?.details) return { reasoning_details: own.details };
  return own?.field && reasoning ? { [own.field]: reasoning } : {};
}

function assistantMessage(message: ModelMessage, options: WireOptions): ChatCompletionMessageParam {
  const own = ownReplay<ChatReplay>(message, chatPath, options);
  const calls = message.calls.map((call, index) => ({
    id: wireId(call.id, options.quirks),
    type: 'function' as const,
    function: { name: wireName(call.name), arguments: call.arguments },
    extra_content: own?.extras?.[index] ?? (options.quirks.signatures && !own?.extras ? unsigned : undefined),
  }));
  return {
    role: 'assistant',
    content: message.text || (calls.length > 0 ? null : '(empty)'),
    ...reasoningFields(message, own, options),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

function wireMessage(message: Message, options: WireOptions): ChatCompletionMessageParam {
  if (message.role === 'assistant') return assistantMessage(message, options);
  const { text, images } = contentOf(message, options.quirks);
  if (message.role === 'user') return userMessage(text, images);
  return { role: 'tool', tool_call_id: wireId(message.call, options.quirks), content: text };
}

export function chatEncoder(options: WireOptions): (request: ModelRequest) => string {
  const { id, quirks, effort, maxOutputTokens } = options;
  const encode = once((message) => toJson(wireMessage(message, options)));

  function conversation(messages: Message[]): string[] {
    const items: string[] = [];
    let images: Image[] = [];
    messages.forEach((message, index) => {
      items.push(encode(message));
      if (message.role !== 'tool') return;
      images.push(...contentOf(message, quirks).images);
      const next = messages[index + 1]?.role;
      if (next === 'tool') return;
      if (quirks.noUserAfterTool && (next === 'user' || images.length > 0))
        items.push(toJson({ role: 'assistant', content: 'Noted.' }));
      // A tool message holds only text, and nothing may come between the results of one reply.
      if (images.length > 0) items.push(toJson(userMessage('The images from those results:', images)));
      images = [];
    });
    return items;
  }

  return ({ system, messages, tools, mustCall }) => {
    const head: Omit<ChatCompletionCreateParamsStreaming, 'messages'> = {
      model: id,
      stream: true,
      ...(!quirks.noUsageOption && { stream_options: { include_usage: true } }),
      ...(!quirks.noEffort && { reasoning_effort: effort }),
      ...(quirks.asksForCache && { cache_control: { type: 'ephemeral' } }),
      [quirks.capField ?? 'max_tokens']: maxOutputTokens,
      ...(tools.length > 0 && {
        tools: tools.map(({ name, description, parameters }) => ({
          type: 'function',
          function: { name: wireName(name), description, parameters },
        })),
      }),
    };
    const body = bodyWith(head, 'messages', [
      ...(system ? [toJson({ role: 'system', content: system })] : []),
      ...conversation(messages),
    ]);
    if (!mustCall || quirks.noResponseFormat) return body;
    // It differs from step to step, so it comes after all that does not.
    const format = { type: 'json_schema', json_schema: { name: 'tool_call', schema: requiredCallSchema(mustCall) } };
    return `${body.slice(0, -1)},"response_format":${toJson(format)}}`;
  };
}
