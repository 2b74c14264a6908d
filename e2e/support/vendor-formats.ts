import type { ServerResponse } from 'node:http';
import { crc32 } from 'node:zlib';
import { delta, end, type Seen } from './vendor-server.ts';

/** A reply of 7 tokens to a prompt of 100. `reason` is in the vendor's own words. */
interface Scripted {
  text?: string;
  call?: { name: string; arguments: string };
  reason?: string;
  usage?: object;
}

export function anthropicStream({ text, call, reason, usage = { input_tokens: 100 } }: Scripted) {
  const block = (index: number, content_block: object, delta: object) => [
    { type: 'content_block_start', index, content_block },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
  ];
  const use = { type: 'tool_use', id: 'toolu_1', name: call?.name, input: {} };
  return [
    { type: 'message_start', message: { usage } },
    ...(text ? block(0, { type: 'text', text: '' }, { type: 'text_delta', text }) : []),
    ...(call ? block(1, use, { type: 'input_json_delta', partial_json: call.arguments }) : []),
    {
      type: 'message_delta',
      delta: { stop_reason: reason ?? (call ? 'tool_use' : 'end_turn') },
      usage: { output_tokens: 7 },
    },
    { type: 'message_stop' },
  ];
}

export function responsesStream({ text, call, reason }: Scripted) {
  const item = (output_index: number, started: object, kind: string, delta: string, whole: object) => [
    { type: 'response.output_item.added', output_index, item: started },
    { type: `response.${kind}.delta`, output_index, delta },
    { type: 'response.output_item.done', output_index, item: { ...started, ...whole } },
  ];
  const use = { type: 'function_call', id: 'fc_1', call_id: 'call_1', name: call?.name };
  const status = reason ? 'incomplete' : 'completed';
  return [
    ...(text
      ? item(0, { type: 'message', id: 'msg_1' }, 'output_text', text, { content: [{ type: 'output_text', text }] })
      : []),
    ...(call ? item(1, use, 'function_call_arguments', call.arguments, call) : []),
    {
      type: `response.${status}`,
      response: { status, incomplete_details: { reason }, usage: { input_tokens: 100, output_tokens: 7 } },
    },
  ];
}

export function geminiStream({ text, call, reason = 'STOP' }: Scripted) {
  const use = call && {
    functionCall: { name: call.name, args: JSON.parse(call.arguments) },
    thoughtSignature: 'c2lnbmVk',
  };
  const content = { role: 'model', parts: [text && { text }, use].filter(Boolean) };
  return [
    {
      candidates: [{ content, finishReason: reason }],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 7 },
    },
  ];
}

function chatStream({ text, call, reason }: Scripted) {
  const calls = call && [{ index: 0, id: 'abcdefghi', type: 'function', function: call }];
  const usage = { prompt_tokens: 100, completion_tokens: 7 };
  return [delta({ content: text, tool_calls: calls }), ...end(reason ?? (call ? 'tool_calls' : 'stop'), usage)];
}

/** One message of AWS's binary event stream: two lengths, a checksum, the headers, the payload and a checksum. */
function awsEvent(name: string, payload: object): Buffer {
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const header = (key: string, value: string) =>
    Buffer.from([key.length, ...Buffer.from(key), 7, 0, value.length, ...Buffer.from(value)]);
  const headers = Buffer.concat([header(':message-type', 'event'), header(':event-type', name)]);
  const body = Buffer.from(JSON.stringify(payload));
  const lengths = Buffer.concat([word(16 + headers.length + body.length), word(headers.length)]);
  const message = Buffer.concat([lengths, word(crc32(lengths)), headers, body]);
  return Buffer.concat([message, word(crc32(message))]);
}

function bedrockStream({ text, call, reason }: Scripted): Buffer {
  return Buffer.concat([
    awsEvent('messageStart', { role: 'assistant' }),
    ...(text
      ? [
          awsEvent('contentBlockDelta', { contentBlockIndex: 0, delta: { text } }),
          awsEvent('contentBlockStop', { contentBlockIndex: 0 }),
        ]
      : []),
    ...(call
      ? [
          awsEvent('contentBlockStart', {
            contentBlockIndex: 1,
            start: { toolUse: { toolUseId: 't1', name: call.name } },
          }),
          awsEvent('contentBlockDelta', { contentBlockIndex: 1, delta: { toolUse: { input: call.arguments } } }),
          awsEvent('contentBlockStop', { contentBlockIndex: 1 }),
        ]
      : []),
    awsEvent('messageStop', { stopReason: reason ?? (call ? 'tool_use' : 'end_turn') }),
    awsEvent('metadata', { usage: { inputTokens: 100, outputTokens: 7, totalTokens: 107 } }),
  ]);
}

/** Answers in the format that the request's path asks for. */
export function answerIn({ path }: Seen, response: ServerResponse, reply: Scripted): unknown[] | undefined {
  if (path.includes('/messages')) return anthropicStream(reply);
  if (path.includes('/responses')) return responsesStream(reply);
  if (path.includes(':streamGenerateContent')) return geminiStream(reply);
  if (!path.endsWith('/converse-stream')) return chatStream(reply);
  response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' }).end(bedrockStream(reply));
  return undefined;
}
