import { z } from 'zod';
import { UsageError } from '../../../shared/errors.ts';
import { toolGroups } from '../../../shared/modes.ts';
import { word } from '../../../shared/settings/word.ts';
import { unlessAborted } from '../../concurrency/timing.ts';
import { check, describeIssue } from '../../config/schema-check.ts';
import { refuseBuiltInNames } from '../../tools/catalog.ts';
import { callable, outsideTool, toolDeclaration } from '../../tools/declaration.ts';
import type { Tool } from '../../tools/tool.ts';

const handlers = { onApproval: callable, onQuestion: callable, onText: callable, onEvent: callable };

const ownTool = toolDeclaration.extend({ run: callable });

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

/** With a misspelled `revisions`, the model's own text would be written. */
export const approval = z.discriminatedUnion('approved', [
  z.strictObject({
    approved: z.literal(true),
    revisions: z.record(z.string(), z.string().nullable()).optional(),
    always: z.enum(['session', 'project']).optional(),
    wider: z.boolean().optional(),
    note: z.unknown().optional(),
  }),
  z.object({ approved: z.literal(false), note: z.string().optional() }),
]);

export const undoOptions = z
  .strictObject({
    session: z.string(),
    spare: z.boolean(),
    uncertain: z.boolean(),
    overwrite: z.boolean(),
    refs: z.boolean(),
    skip: z.boolean(),
  })
  .partial();

export function checked<Schema extends z.ZodType>(schema: Schema, options: unknown): z.output<Schema> {
  const parsed = check(schema, options);
  if (parsed.success) return parsed.data;
  throw new UsageError(parsed.error.issues.map(describeIssue).join('\n'));
}

/** The tools that an embedding program adds. Stop does not wait for one that ignores its signal. */
export async function ownTools(declared: z.output<typeof ownTool>[]): Promise<Tool[]> {
  const names = declared.map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) throw new UsageError(`Two tools are named ${repeated}.`);
  await refuseBuiltInNames(names);
  return declared.map((tool) =>
    outsideTool(tool, { target: 'library', summary: `Run ${tool.name}` }, (args, { checkout, signal }) =>
      unlessAborted(Promise.resolve(tool.run(args, { root: checkout.root, signal })), signal),
    ),
  );
}
