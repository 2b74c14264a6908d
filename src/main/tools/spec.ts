import { z } from 'zod';
import { isRecord } from '../config/jsonc.ts';
import type { ToolSpec } from '../models/model.ts';
import type { Tool } from './tool.ts';

const specs = new WeakMap<Tool, ToolSpec>();
const outside = new WeakSet<ToolSpec>();

/** Whether someone else wrote the tool's schema. */
export const isOutside = (spec: ToolSpec) => outside.has(spec);

function parametersOf(tool: Tool): Record<string, unknown> {
  const { $schema, ...parameters } = z.toJSONSchema(tool.schema, {
    io: 'input',
    // Bounds cost tokens in every request, llama.cpp refuses many, and a call that breaks one gets an error anyway.
    override({ jsonSchema }) {
      for (const bound of ['minimum', 'maximum', 'exclusiveMinimum', 'minLength', 'maxLength', 'pattern'])
        delete jsonSchema[bound];
    },
  });
  return parameters;
}

/** A tool as it is advertised to the model. */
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

type Schema = Record<string, unknown>;

const deepest = 8;
const basicTypes = ['string', 'number', 'integer', 'boolean', 'array', 'object'];

const recordsIn = (list: unknown) => (Array.isArray(list) ? list.filter(isRecord) : []);
const propertiesOf = (schema: Schema) => (isRecord(schema.properties) ? schema.properties : {});
const requiredBy = (schema: Schema): unknown[] => (Array.isArray(schema.required) ? schema.required : []);

function resolveReference(reference: unknown, root: Schema): unknown {
  const keys = String(reference).split('/').slice(1);
  return keys.reduce<unknown>((found, key) => (isRecord(found) ? found[key] : undefined), root);
}

/** One object with the properties of every part and alternative. It allows all that `schema` does. */
function flattened(schema: Schema, root: Schema, depth: number): Schema {
  const { $ref, allOf, oneOf, anyOf, not, enum: _values, const: _value, if: _if, then, else: _else, ...own } = schema;
  const flat = (list: unknown) =>
    depth < deepest ? recordsIn(list).map((part) => flattened(part, root, depth + 1)) : [];
  const parts = [own, ...flat([$ref && resolveReference($ref, root)]), ...flat(allOf)];
  const choices = [...flat(oneOf), ...flat(anyOf)];

  const variants = new Map<string, Map<string, unknown>>();
  for (const [name, variant] of [...parts, ...choices].flatMap((part) => Object.entries(propertiesOf(part)))) {
    variants.set(name, (variants.get(name) ?? new Map()).set(JSON.stringify(variant), variant));
  }
  const properties = [...variants].map(([name, all]) => [
    name,
    all.size > 1 ? { anyOf: [...all.values()] } : [...all.values()][0],
  ]);
  const inEveryChoice = requiredBy(choices[0] ?? {}).filter((name) =>
    choices.every((one) => requiredBy(one).includes(name)),
  );
  const required = [...new Set([...parts.flatMap(requiredBy), ...inEveryChoice])];
  const sets = new Set(choices.map((choice) => requiredBy(choice).join(' and ')));
  const advice = sets.size > 1 && !sets.has('') ? `Give ${[...sets].join(', or ')}.` : undefined;
  return {
    ...own,
    type: 'object',
    properties: Object.fromEntries(properties),
    required: required.length > 0 ? required : undefined,
    description: [own.description, advice].filter(Boolean).join(' ') || undefined,
  };
}

/**
 * The schema of a tool that is not Tenon's own, in the form that the large vendors require: an object at the top,
 * with no alternatives there, and `items` in every array. Whoever runs the tool still checks the real schema.
 */
function portableSchema(schema: Schema): Schema {
  const withItems = (_key: string, value: unknown) =>
    isRecord(value) && [value.type].flat().includes('array') ? { ...value, items: value.items ?? {} } : value;
  return JSON.parse(JSON.stringify(flattened(schema, schema, 0), withItems));
}

/** For a schema that a server or zod refuses: only names and types remain, and the rest goes into the description. */
export function withPlainSchema({ name, description, parameters }: ToolSpec): ToolSpec {
  const properties = Object.entries(propertiesOf(parameters)).flatMap(([key, variant]) => {
    const type = [isRecord(variant) && variant.type].flat().find((each) => basicTypes.includes(String(each)));
    return /^[\w.-]{1,64}$/.test(key) ? [[key, { type, items: type === 'array' ? {} : undefined }]] : [];
  });
  return {
    name,
    description: `${description}\nIts arguments: ${JSON.stringify(parameters).slice(0, 2000).toWellFormed()}`,
    parameters: JSON.parse(JSON.stringify({ type: 'object', properties: Object.fromEntries(properties) })),
  };
}
