import { z } from 'zod';
import type { ToolSpec } from '../models/model.ts';
import { portableSchema } from './outside-schema.ts';
import type { Tool } from './tool.ts';

const specs = new WeakMap<Tool, ToolSpec>();
const outside = new WeakSet<ToolSpec>();

/** Whether someone else wrote the tool's schema. */
export const isOutside = (spec: ToolSpec) => outside.has(spec);

function parametersOf(tool: Tool): Record<string, unknown> {
  const { $schema, ...parameters } = z.toJSONSchema(tool.schema, {
    io: 'input',
    // Bounds cost tokens in every request, llama.cpp refuses many, and a call that breaks one is told so anyway.
    override({ jsonSchema }) {
      for (const bound of ['minimum', 'maximum', 'exclusiveMinimum', 'minLength', 'maxLength', 'pattern'])
        delete jsonSchema[bound];
    },
  });
  return parameters;
}

/** A tool as the model is told of it. */
export function specOf(tool: Tool): ToolSpec {
  const spec = specs.get(tool) ?? {
    name: tool.name,
    description: tool.description,
    parameters: tool.parameters ? portableSchema(tool.parameters) : parametersOf(tool),
  };
  specs.set(tool, spec);
  if (tool.parameters) outside.add(spec);
  return spec;
}
