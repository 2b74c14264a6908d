import { z } from 'zod';
import { UsageError } from '../../../shared/errors.ts';
import { toolGroups } from '../../../shared/modes.ts';
import { word } from '../../../shared/settings/word.ts';
import { describeIssue } from '../../config/launch.ts';
import { callable, toolDeclaration } from '../../tools/declaration.ts';

const handlers = { onApproval: callable, onQuestion: callable, onText: callable, onEvent: callable };

export const ownTool = toolDeclaration.extend({ run: callable });

/** Strict, because a program without types would never learn of a misspelled option. Settings are checked later. */
export const tenonOptions = z
  .strictObject({
    ...handlers,
    workspace: z.string().min(1),
    approval: z.string(),
    mode: z.string(),
    toolGroups: z.array(word(toolGroups)),
    tools: z.array(ownTool),
    model: z.string(),
    baseUrl: z.string(),
    apiKey: z.string(),
    settings: z.record(z.string(), z.unknown()),
    trust: z.boolean(),
    env: z.looseObject({}),
  })
  .partial();

export const runOptions = z
  .strictObject({ ...handlers, session: z.string(), signal: z.instanceof(AbortSignal) })
  .partial();

export function checked<Schema extends z.ZodType>(schema: Schema, options: unknown): z.output<Schema> {
  const parsed = z.safeParse(schema, options, { reportInput: true });
  if (parsed.success) return parsed.data;
  throw new UsageError(parsed.error.issues.map(describeIssue).join('\n'));
}
