import { isRecord } from '../config/jsonc.ts';
import type { ToolSpec } from './model.ts';
import type { ModelServer } from './server.ts';

/** How one model's server wants its requests, where servers differ. Absent means the usual way. */
export interface Quirks {
  /** Usually a model gets its own reasoning back and nobody else's. `always` adds an empty one to the other turns. */
  reasoning?: 'always' | 'never';
  capField?: 'max_completion_tokens';
  /** The most output tokens that it lets a request ask for. */
  outputLimit?: number;
  noUsageOption?: true;
  noEffort?: true;
  /** OpenAI gives summaries of reasoning only to verified organisations. */
  noSummary?: true;
  noImages?: true;
  /** It makes a grammar of the tools' schemas, and cannot express every pattern or length. */
  noBounds?: true;
  /** It cannot hold a reply to a JSON Schema, or not beside tools. */
  noResponseFormat?: true;
  mostTools?: number;
  /** Call ids must be nine letters or digits. */
  shortIds?: true;
  /** A user message may not come directly after a tool result. */
  noUserAfterTool?: true;
  /** Calls without a thought signature need the placeholder. */
  signatures?: true;
  /** Takes a thinking budget, not adaptive thinking. */
  thinkingBudget?: true;
  /** Claude caches a prompt only when the request asks for it. */
  asksForCache?: true;
  /** Served, or served with tools, only by the Responses API. */
  responses?: true;
}

export function knownQuirks(server: ModelServer, id: string): Quirks {
  const vendor = server.vendor?.name;
  return {
    ...((vendor === 'deepseek' || /deepseek-v4/i.test(id)) && { reasoning: 'always' }),
    ...((vendor === 'groq' || /deepseek-r1/i.test(id)) && { reasoning: 'never' }),
    ...((vendor === 'openai' || /^(o\d|gpt-[5-9])/.test(id)) && { capField: 'max_completion_tokens' }),
    ...(vendor === 'mistral' && { shortIds: true, noUserAfterTool: true, noUsageOption: true }),
    ...(vendor === 'openrouter' && /^~?anthropic\//.test(id) && { asksForCache: true }),
    ...(vendor === 'gemini' && { signatures: true }),
    ...(/claude-(3|[a-z]+-4(-[015])?(-\d{8})?(-v\d.*)?$)/.test(id) && { thinkingBudget: true }),
  };
}

/** The workaround for each error message. The first one that changes the request is tried. */
const workarounds: [RegExp, (found: RegExpExecArray) => Quirks][] = [
  [/v1\/responses|Responses API/i, () => ({ responses: true })],
  [/max_completion_tokens/, () => ({ capField: 'max_completion_tokens' })],
  [/max_tokens: \d+ (?:>|\\u003e) (\d+)/, (found) => ({ outputLimit: Number(found[1]) })],
  [/stream_options|include_usage/, () => ({ noUsageOption: true })],
  [/response_format|json.?schema|grammar|structured output/i, () => ({ noResponseFormat: true })],
  [/schema conversion failed|(parse|parsing|compile) grammar/i, () => ({ noBounds: true })],
  [/'tools'.*maximum (?:length|number of items is) (\d+)/, (found) => ({ mostTools: Number(found[1]) })],
  [/thought_?signature/i, () => ({ signatures: true })],
  [/length of 9/, () => ({ shortIds: true })],
  [/role '?user'? after role '?tool/i, () => ({ noUserAfterTool: true })],
  [/adaptive/i, () => ({ thinkingBudget: true })],
  [/reasoning.summar/i, () => ({ noSummary: true })],
  [
    /reasoning[_.]effort|output_config|thinking\.type|not support thinking|expected `thinking`|thinking.?(budget|level|config)/i,
    () => ({ noEffort: true }),
  ],
  [/^(?=.*reasoning_content).*(must be passed|missing|required)/is, () => ({ reasoning: 'always' })],
  [
    /reasoning|signature|encrypted.content|extra inputs|additional propert|unknown field/i,
    () => ({ reasoning: 'never' }),
  ],
  [/^(?=.*image).*(not support|unsupported|only supported|unknown variant|multimodal)/is, () => ({ noImages: true })],
];

/** What the user loses by each workaround that weakens a request. The others only change its form. */
function lossesBy(quirks: Quirks): Partial<Record<keyof Quirks, string | false>> {
  return {
    reasoning: quirks.reasoning === 'never' && 'its earlier reasoning is not sent back to it',
    outputLimit: `a reply is limited to ${quirks.outputLimit?.toLocaleString('en-US')} tokens`,
    noUsageOption: 'token counts are not asked for, so the cost may be unknown',
    noEffort: 'the reasoning effort is left to the server',
    noSummary: 'its reasoning is not shown',
    noBounds: "the tools' patterns and limits are not sent",
    thinkingBudget: 'it thinks with a fixed budget',
  };
}

export function describeLosses(workaround: Quirks): string[] {
  return Object.entries(lossesBy(workaround)).flatMap(([name, loss]) => (loss && name in workaround ? [loss] : []));
}

/** The part that costs the user nothing, which is all that may outlast a session. */
export function harmless({ capField, shortIds, noUserAfterTool, signatures, responses, reasoning }: Quirks): Quirks {
  const kept = {
    capField,
    shortIds,
    noUserAfterTool,
    signatures,
    responses,
    reasoning: reasoning === 'always' && reasoning,
  };
  return Object.fromEntries(Object.entries(kept).filter(([, value]) => value));
}

export function workaroundsFor(said: string): Quirks[] {
  const start = said.slice(0, 2000);
  return workarounds.flatMap(([pattern, workaround]) => {
    const found = pattern.exec(start);
    return found ? [workaround(found)] : [];
  });
}

const bound = /^(pattern|format|(min|max)(imum|Length|Items)|exclusiveM(in|ax)imum)$/;

/** A bound's value is never an object, which tells it from a property of the same name. */
function withoutBounds(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withoutBounds);
  if (!isRecord(schema)) return schema;
  const kept = Object.entries(schema).filter(([key, value]) => isRecord(value) || !bound.test(key));
  return Object.fromEntries(kept.map(([key, value]) => [key, withoutBounds(value)]));
}

/** The tools as one server takes them. Built-in ones come first, and a call is checked against the full schema anyway. */
export function acceptableTools(tools: ToolSpec[], { mostTools, noBounds }: Quirks): ToolSpec[] {
  const offered = tools.slice(0, mostTools);
  return noBounds ? (withoutBounds(offered) as ToolSpec[]) : offered;
}
