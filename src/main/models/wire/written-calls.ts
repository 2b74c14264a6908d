import { parseJson } from '../../../shared/json.ts';
import { isRecord } from '../../config/jsonc.ts';
import type { ToolSpec } from '../model.ts';
import { wireName } from './names.ts';
import type { WireReply } from './wire.ts';

interface WrittenCall {
  name: unknown;
  args: unknown;
  /** It has no `arguments`, so it may be any JSON that happens to have a name. */
  bare?: boolean;
}

/** The tags that stand between and around calls. */
const separator =
  /<\/?(?:\w+:)?(?:tool_calls?|function_calls?|tools?)>|\[(?:END_)?TOOL_REQUEST\]|\[TOOL_CALLS\]|<\|python_tag\|>/;
const opening = new RegExp(`${separator.source}|<function=|<invoke name=|^\\s*\\[?\\s*\\{\\s*"name"`, 'g');

/** The forms in which a call is one tag, with its name in the first group and its arguments in the second. */
const taggedCall =
  /^\s*(?:<function=|<invoke name=")([\w.-]+)"?>([\s\S]*?)(?:<\/(?:function|invoke)>|(?<=<\/parameter>\s*)(?=<\/tool_call>))(?=\s*(?:$|<\/?(?:\w+:)?(?:tool_call|function|invoke)))/;
const taggedArgument =
  /(?:<parameter(?:=| name=")|<arg_key>)([\w.-]+)(?:"?>|<\/arg_key>\s*<arg_value>)\n?([\s\S]*?)\n?<\/(?:parameter|arg_value)>(?=\s*(?:$|<parameter|<arg_key>))/g;

/** Arguments as JSON, or as one tag each. The pipeline turns the text of a tag into the type that the tool takes. */
function argumentsIn(body: string): unknown {
  if (body.replace(taggedArgument, '').trim()) return parseJson(body);
  return Object.fromEntries([...body.matchAll(taggedArgument)].map(([, name, value]) => [name, value]));
}

/** One piece between two separators: JSON (Hermes, Llama), or a name and its arguments (Mistral, GLM). */
function untaggedCalls(piece: string): WrittenCall[] {
  const [, name, body = ''] = /^\s*([\w.-]+)\s*(?:\[ARGS\])?([\s\S]*)$/.exec(piece) ?? [];
  if (name) return [{ name, args: argumentsIn(body), bare: !body.trim() }];
  const values = parseJson(piece) ?? piece.trim().split('\n').map(parseJson);
  return [values].flat().map((value) => {
    const call = isRecord(value) && isRecord(value.function) ? value.function : value;
    const {
      name,
      parameters = {},
      arguments: args = parameters,
    } = isRecord(call) ? call : ({} as Record<string, unknown>);
    return { name, args, bare: !isRecord(call) || !('arguments' in call) };
  });
}

function callsIn(text: string): WrittenCall[] {
  const calls: WrittenCall[] = [];
  for (let rest = text; rest.trim(); ) {
    const [tagged, name, body = ''] = taggedCall.exec(rest) ?? [];
    if (tagged) {
      calls.push({ name, args: argumentsIn(body) });
      rest = rest.slice(tagged.length);
      continue;
    }
    const next = separator.exec(rest);
    const piece = rest.slice(0, next?.index);
    if (piece.trim()) calls.push(...untaggedCalls(piece));
    rest = next ? rest.slice(next.index + next[0].length) : '';
  }
  return calls;
}

function isInCode(before: string): boolean {
  const line = before.slice(before.lastIndexOf('\n') + 1);
  return before.split('```').length % 2 === 0 || line.split('`').length % 2 === 0;
}

/**
 * Recovers the calls that a server failed to parse and left in the text. They count only if they end the
 * reply, outside any code, and all name a tool: a call that is merely quoted must not run.
 */
export function withWrittenCalls(answer: WireReply, tools: ToolSpec[]): WireReply {
  if (answer.calls.length > 0) return answer;
  const start = [...answer.text.matchAll(opening)].find(({ index }) => !isInCode(answer.text.slice(0, index)))?.index;
  if (start === undefined) return answer;
  const written = callsIn(answer.text.slice(start));
  // A tool that is not loaded yet can be called too, but only in tags that leave no doubt.
  const tagged = !/^\s*\[?\s*\{/.test(answer.text.slice(start));
  const isCall = ({ name, args, bare }: WrittenCall) =>
    (tools.some((tool) => wireName(tool.name) === name) || (tagged && !bare && typeof name === 'string')) &&
    (isRecord(args) || typeof args === 'string');
  if (written.length === 0 || !written.every(isCall)) return answer;
  const calls = written.map(({ name, args }) => ({
    id: '',
    name: String(name),
    arguments: typeof args === 'string' ? args : JSON.stringify(args),
  }));
  return { ...answer, text: answer.text.slice(0, start).trimEnd(), calls };
}
