import { isRecord } from '../config/jsonc.ts';

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Text that stands for another type: a choice in another case, `"2"`, `"False"`, a list in quotes or a list's one item. */
function fromText(text: string, schema: Record<string, unknown>): unknown {
  const word = text.trim().toLowerCase();
  if (Array.isArray(schema.enum))
    return schema.enum.includes(text) ? text : schema.enum.find((choice) => String(choice).toLowerCase() === word);
  if (schema.type === 'array') return word.startsWith('[') ? parsed(text) : [text];
  if (schema.type === 'object') return parsed(text);
  return ['number', 'integer', 'boolean'].includes(String(schema.type)) ? parsed(word) : text;
}

/**
 * A value as a sloppy model meant it, by the JSON Schema that the model was given. A null or an empty string for an
 * optional field is left out. Nothing is turned into text: `1.10` as a number has already lost a digit.
 */
export function asMeant(given: unknown, schema: unknown): unknown {
  if (!isRecord(schema)) return given;
  const value = typeof given === 'string' ? (fromText(given, schema) ?? given) : given;
  const { items, properties, required } = schema;
  if (Array.isArray(value)) return value.map((item) => asMeant(item, items));
  if (!isRecord(value) || !isRecord(properties)) return value;
  const needed = (name: string) => Array.isArray(required) && required.includes(name);
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name, field]) => needed(name) || (field !== null && field !== ''))
      .map(([name, field]) => [name, asMeant(field, properties[name])]),
  );
}
