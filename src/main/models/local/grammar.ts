import { isRecord } from '../../config/jsonc.ts';

type Schema = Record<string, unknown>;

/** llama.cpp unrolls a repetition, and refuses a grammar with long ones. The pipeline checks these bounds anyway. */
const longestRepeat = 20;

function anyValue(): Schema {
  return {
    oneOf: [
      { type: ['string', 'number', 'boolean', 'null'] },
      { type: 'array' },
      { type: 'object', additionalProperties: true },
    ],
  };
}

function mapValues(record: unknown, change: (value: unknown, key: string) => unknown): Schema {
  return Object.fromEntries(
    Object.entries(isRecord(record) ? record : {}).map(([key, value]) => [key, change(value, key)]),
  );
}

function objectSchema({ properties, required, additionalProperties }: Schema): Schema {
  const needed = Array.isArray(required) ? required : [];
  return {
    type: 'object',
    properties: mapValues(properties, (value, key) => {
      const { description, ...property } = grammarSchema(value);
      return { ...(needed.includes(key) ? property : { oneOf: [{ type: 'null' }, property] }), description };
    }),
    additionalProperties: isRecord(additionalProperties) ? grammarSchema(additionalProperties) : !properties,
  };
}

function shapeOf(schema: Schema): Schema {
  const { type, items, anyOf, oneOf = anyOf } = schema;
  if (Array.isArray(oneOf)) return { oneOf: oneOf.map(grammarSchema) };
  if (Array.isArray(type)) return { oneOf: type.map((each) => shapeOf({ ...schema, type: each })) };
  if ('const' in schema) return { const: schema.const };
  if ('enum' in schema) return { enum: schema.enum };
  if (type === 'object') return objectSchema(schema);
  if (type !== 'array') return typeof type === 'string' ? { type } : anyValue();
  const bounds = ['minItems', 'maxItems']
    .filter((key) => Number(schema[key]) <= longestRepeat)
    .map((key) => [key, schema[key]]);
  return { type, items: grammarSchema(items), ...Object.fromEntries(bounds) };
}

/**
 * A JSON Schema in the subset that the runtime makes a grammar of. There every property is required, so an optional
 * one may be null.
 */
export function grammarSchema(schema: unknown): Schema {
  return isRecord(schema) ? { ...shapeOf(schema), description: schema.description } : anyValue();
}

/** Takes out again the nulls that stand for "left out". */
export function withoutPlaceholders(value: unknown, schema: unknown): unknown {
  if (!isRecord(schema)) return value;
  if (Array.isArray(value)) return value.map((item) => withoutPlaceholders(item, schema.items));
  const { properties, required } = schema;
  if (!isRecord(value) || !isRecord(properties)) return value;
  const given = Object.entries(value).filter(
    ([key, item]) => item !== null || (Array.isArray(required) && required.includes(key)),
  );
  return Object.fromEntries(given.map(([key, item]) => [key, withoutPlaceholders(item, properties[key])]));
}
