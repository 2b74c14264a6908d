import { parseJson } from '../../../shared/json.ts';
import { isRecord } from '../../config/jsonc.ts';
import type { StreamListener, ToolSpec } from '../model.ts';
import type { WireReply } from './wire.ts';

/**
 * A reply that must be a call is asked for as JSON of this shape, which local servers enforce with a grammar.
 * `tool_choice: "required"` would not do: Ollama ignores it, and llama.cpp lets any amount of text come first.
 */
export function requiredCallSchema(tools: ToolSpec[]): Record<string, unknown> {
  const call = ({ name, parameters }: ToolSpec) => ({
    type: 'object',
    properties: { name: { const: name }, arguments: parameters },
    required: ['name', 'arguments'],
    additionalProperties: false,
  });
  return { anyOf: tools.map(call) };
}

/** The JSON is no text for the user to read. */
export function withoutText(listener: StreamListener): StreamListener {
  return { ...listener, text: undefined };
}

/** Turns such a reply into a call. A server that ignored the schema has answered in the ordinary way. */
export function withRequiredCall(answer: WireReply): WireReply {
  const name = answer.calls.length === 0 ? /^\s*\{.*?"name":\s*"([\w-]+)"/s.exec(answer.text)?.[1] : undefined;
  if (!name) return answer;
  const whole = parseJson(answer.text);
  // The pipeline tells the model that a call was cut off.
  if (!isRecord(whole)) return { ...answer, text: '', calls: [{ id: '', name, arguments: '{' }] };
  const call = { id: '', name: String(whole.name), arguments: JSON.stringify(whole.arguments ?? {}) };
  return { ...answer, text: '', calls: [call] };
}
