import { isRecord } from '../../config/jsonc.ts';
import type { ToolSpec } from '../model.ts';
import type { Quirks } from '../quirks.ts';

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
