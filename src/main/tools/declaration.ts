import { z } from 'zod';
import type { OutsideProposal } from '../../shared/proposal.ts';
import { withPlainSchema } from './spec.ts';
import type { Tool, ToolContext } from './tool.ts';

/** Model servers refuse a whole request over one name outside this form. */
export const toolName = z
  .string()
  .regex(/^(?!mcp__)[\w-]{1,64}$/, 'A name is at most 64 letters, digits, _ or -, and does not start with mcp__');

export const callable = z.custom<(...args: unknown[]) => unknown>(
  (value) => typeof value === 'function',
  'Expected a function',
);

/** A tool as a plugin or a snippet declares it. */
export const toolDeclaration = z.object({
  name: toolName,
  description: z.string().min(1),
  parameters: z.looseObject({ type: z.literal('object') }).default({ type: 'object', properties: {} }),
});

/** A tool without its `prepare`. Its arguments are checked against the JSON Schema that it declares. */
export function declaredTool(declaration: z.output<typeof toolDeclaration>): Omit<Tool, 'prepare'> {
  const { name, description, parameters } = declaration;
  try {
    return { name, description, parameters, schema: z.fromJSONSchema(parameters) };
  } catch {
    // zod cannot check every keyword, such as `not`. That must not cost this tool or the others of its plugin.
    const plain = withPlainSchema({ name, description, parameters }).parameters;
    return { name, description, parameters, schema: z.fromJSONSchema(plain) };
  }
}

/** A tool whose effects Tenon cannot know, so its proposal is the call itself. */
export function outsideTool(
  declaration: z.output<typeof toolDeclaration>,
  about: Pick<OutsideProposal, 'target' | 'summary'>,
  run: (args: unknown, context: ToolContext) => Promise<unknown>,
): Tool {
  return {
    ...declaredTool(declaration),
    prepare: (args, context) => ({
      proposal: { kind: 'outside', service: 'plugin', ...about, detail: JSON.stringify(args, null, 2) },
      async apply() {
        const value = (await run(args, context)) ?? 'Done.';
        return { text: typeof value === 'string' ? value : JSON.stringify(value) };
      },
    }),
  };
}
