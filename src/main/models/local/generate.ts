import { parseJson } from '../../../shared/json.ts';
import type { ToolCall } from '../../../shared/messages.ts';
import type { ReasoningEffort } from '../../../shared/settings/models.ts';
import { ModelError, type ModelRequest, type StreamListener } from '../model.ts';
import { ReplyText } from '../wire/reply-text.ts';
import { requiredCallSchema, withoutText, withRequiredCall } from '../wire/required-call.ts';
import { contentOf, type ModelMessage, ownReplay, type WireReply } from '../wire/wire.ts';
import { grammarSchema, withoutPlaceholders } from './grammar.ts';
import type { Functions, HistoryItem, ResponsePart, RuntimeChat } from './llama.ts';

export interface Generation extends Omit<ModelRequest, 'signal'> {
  id: string;
  effort?: ReasoningEffort;
  maxOutputTokens?: number;
}

const thoughtBudgets = { none: 0, low: 512, medium: 2048, high: 8192 };
const shortestReply = 256;

function responseOf(message: ModelMessage, results: Map<string, string>, id: string): ResponsePart[] {
  // Calls go back exactly as they were generated, so that the evaluated context can be used again.
  const raw = ownReplay<unknown[]>(message, 'local', { id, quirks: {} });
  const thought = raw && message.reasoning;
  return [
    ...(thought ? [{ type: 'segment', segmentType: 'thought', text: thought, ended: true } as const] : []),
    ...(message.text ? [message.text] : []),
    ...message.calls.map(
      (call, index): ResponsePart => ({
        type: 'functionCall',
        name: call.name,
        params: parseJson(call.arguments),
        result: results.get(call.id) ?? '',
        startsNewChunk: index === 0,
        rawCall: raw?.[index] ?? undefined,
      }),
    ),
  ];
}

/** The runtime holds all of a turn's steps in one response, each call together with its result. */
export function historyOf({ system, messages, id }: Generation): HistoryItem[] {
  const blind = { noImages: true } as const;
  const results = new Map(
    messages.flatMap((each) => (each.role === 'tool' ? [[each.call, contentOf(each, blind).text]] : [])),
  );
  const history: HistoryItem[] = system ? [{ type: 'system', text: system }] : [];
  const respond = (parts: ResponsePart[]) => {
    const last = history.at(-1);
    if (last?.type === 'model') last.response.push(...parts);
    else history.push({ type: 'model', response: parts });
  };
  for (const message of messages) {
    if (message.role === 'user') history.push({ type: 'user', text: contentOf(message, blind).text });
    if (message.role === 'assistant') respond(responseOf(message, results, id));
  }
  respond([]);
  return history;
}

export async function generate(
  chat: RuntimeChat,
  generation: Generation,
  signal: AbortSignal,
  listener: StreamListener,
): Promise<WireReply> {
  const { tools, mustCall, effort = 'medium', maxOutputTokens = 8192 } = generation;
  const history = historyOf(generation);
  const functions: Functions | undefined =
    tools.length > 0 && !mustCall
      ? Object.fromEntries(
          tools.map(({ name, description, parameters }) => [name, { description, params: grammarSchema(parameters) }]),
        )
      : undefined;

  const state = chat.chatWrapper.generateContextState({
    chatHistory: history,
    availableFunctions: functions,
    documentFunctionParams: true,
  });
  const input = state.contextText.tokenize(chat.model.tokenizer).length;
  // Within the last tenth of the context, the runtime would drop the start of the conversation silently.
  const room = Math.floor(chat.sequence.contextSize * 0.9) - input;
  if (room < shortestReply)
    throw new ModelError('overflow', `The conversation (${input} tokens) is too long for the model.`);

  // The runtime takes either functions or a grammar.
  const grammar =
    mustCall && (await chat.model.llama.createGrammarForJsonSchema(grammarSchema(requiredCallSchema(mustCall))));
  const replyText = new ReplyText(mustCall ? withoutText(listener) : listener);
  const { usedInputTokens, usedOutputTokens } = chat.sequence.tokenMeter;
  let unfinished: ToolCall | undefined;
  const { functionCalls = [], metadata } = await chat.generateResponse(history, {
    ...(functions && {
      functions,
      documentFunctionParams: true,
      maxParallelFunctionCalls: 8,
      onFunctionCallParamsChunk({ functionName, paramsChunk, done }) {
        listener.heard?.();
        unfinished = done
          ? undefined
          : { id: '', name: functionName, arguments: (unfinished?.arguments ?? '') + paramsChunk };
      },
    }),
    grammar,
    maxTokens: Math.min(room, maxOutputTokens),
    temperature: 0.6,
    topP: 0.95,
    topK: 20,
    // An edit has to repeat the file's text exactly.
    repeatPenalty: false,
    budgets: { thoughtTokens: thoughtBudgets[effort] },
    signal,
    onResponseChunk({ text, segmentType }) {
      listener.heard?.();
      return segmentType ? replyText.think(text) : replyText.say(text);
    },
  });

  const calls = functionCalls.map(({ functionName: name, params }) => {
    const args = withoutPlaceholders(params, tools.find((tool) => tool.name === name)?.parameters);
    return { id: '', name, arguments: JSON.stringify(args ?? {}) };
  });
  const cut = metadata.stopReason === 'maxTokens';
  const meter = chat.sequence.tokenMeter;
  const answer: WireReply = {
    ...replyText.finish(),
    calls: cut && unfinished ? [...calls, unfinished] : calls,
    finish: cut ? 'length' : 'stop',
    usage: {
      input,
      output: meter.usedOutputTokens - usedOutputTokens,
      cached: Math.max(0, input - (meter.usedInputTokens - usedInputTokens)),
    },
    replay: functionCalls.map((call) => call.raw),
  };
  return mustCall ? withRequiredCall(answer) : answer;
}
