import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import type { Attachment } from '../../../shared/drafts.ts';
import { messageOf, UsageError } from '../../../shared/errors.ts';
import type { PromptResult } from '../../../shared/events.ts';
import { addUsage } from '../../../shared/messages.ts';
import { decode } from '../../checkout/files/encoding.ts';
import type { Prompt } from '../prompt.ts';

const mostCorrections = 2;
const demand = 'Your last reply must be one JSON value that matches this JSON Schema, with no other text';
/** As a question, so that it is not taken for a request to change files. */
const correction = 'What is your answer, as JSON alone?';

export interface OutputSchema {
  /** Goes to the model with the prompt. */
  instruction: Attachment;
  read(reply: string): { value: unknown; problem?: undefined } | { problem: string };
}

/** Models like to put JSON in a code block, after a sentence of their own. */
function jsonIn(reply: string): unknown {
  const fenced = /^```\w*\r?\n(.*?)^```/ms.exec(reply)?.[1];
  return JSON.parse(fenced ?? reply);
}

/** `source` is a file, or the schema itself. */
export function loadOutputSchema(source: string): OutputSchema {
  try {
    const { $schema = '', ...schema } = JSON.parse(/^\s*\{/.test(source) ? source : decode(readFileSync(source)));
    const ajv = new (/draft-0/.test($schema) ? Ajv : Ajv2020)({ strict: false, allErrors: true, logger: false });
    const validate = formats.default(ajv).compile(schema);
    return {
      instruction: { label: demand, text: JSON.stringify(schema) },
      read(reply) {
        try {
          const value = jsonIn(reply);
          if (validate(value)) return { value };
          return { problem: ajv.errorsText(validate.errors?.slice(0, 10), { dataVar: 'reply' }) };
        } catch (error) {
          return { problem: `it is not JSON (${messageOf(error)})` };
        }
      },
    };
  } catch (error) {
    throw new UsageError(`--output-schema needs a JSON Schema, or a file that holds one: ${messageOf(error)}`);
  }
}

function combined(first: PromptResult, second: PromptResult): PromptResult {
  const both = (key: 'changedFiles' | 'uncovered' | 'runsLater') => {
    const all = [...new Set([...(first[key] ?? []), ...(second[key] ?? [])])];
    return all[0] ? all : undefined;
  };
  return {
    ...second,
    steps: first.steps + second.steps,
    usage: addUsage(first.usage, second.usage),
    changedFiles: both('changedFiles') ?? [],
    uncovered: both('uncovered'),
    runsLater: both('runsLater'),
    denied: [...first.denied, ...second.denied],
    verdict: second.verdict ?? first.verdict,
    evidence: second.evidence ?? first.evidence,
  };
}

/** Has the model correct a reply that does not match, in further turns. One that never matches is a failure. */
export async function matchSchema(
  first: PromptResult,
  schema: OutputSchema,
  ask: (prompt: Prompt) => Promise<PromptResult>,
): Promise<PromptResult & { structured?: unknown }> {
  let result = first;
  for (let corrections = 0; result.status === 'done'; corrections++) {
    const reading = schema.read(result.text);
    if (reading.problem === undefined)
      return { ...result, text: JSON.stringify(reading.value), structured: reading.value };
    const message = `The reply does not match the output schema: ${reading.problem}.`;
    if (corrections === mostCorrections) return { ...result, status: 'failed', message };
    result = combined(result, await ask({ text: correction, context: message }));
  }
  return result;
}
