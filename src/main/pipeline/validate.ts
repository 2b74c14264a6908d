import { messageOf } from '../../shared/errors.ts';
import { parseJson } from '../../shared/json.ts';
import { isRecord } from '../config/jsonc.ts';
import { specOf } from '../tools/spec.ts';
import type { Tool } from '../tools/tool.ts';

const folderNames = ['cwd', 'workdir', 'working_directory', 'directory'];

/** Argument names that models bring from other assistants, with ours. */
const synonyms = new Map(
  Object.entries({
    path: ['file_path', 'filePath', 'filepath', 'file', 'filename', 'file_name', ...folderNames],
    old_string: ['oldString', 'old_str', 'old_text', 'oldText', 'old'],
    new_string: ['newString', 'new_str', 'new_text', 'newText', 'new'],
    replace_all: ['replaceAll'],
    content: ['contents', 'file_text', 'text'],
    command: ['cmd'],
    pattern: ['query', 'regex'],
    glob: ['include'],
    patch: ['input'],
    offset: ['start_line'],
    background: ['run_in_background'],
  }).flatMap(([ours, others]) => others.map((other) => [other, ours] as const)),
);

export interface ParsedArguments {
  args: unknown;
  /** For the model: the arguments that the tool does not take, and that had no effect. */
  note?: string;
}

/** Text that stands for another type: a choice in another case, `"2"`, `"False"`, a list in quotes or a list's one item. */
function fromText(text: string, schema: Record<string, unknown>): unknown {
  const word = text.trim().toLowerCase();
  if (Array.isArray(schema.enum))
    return schema.enum.includes(text) ? text : schema.enum.find((choice) => String(choice).toLowerCase() === word);
  if (schema.type === 'array') return word.startsWith('[') ? parseJson(text) : [text];
  if (schema.type === 'object') return parseJson(text);
  return ['number', 'integer', 'boolean'].includes(String(schema.type)) ? parseJson(word) : text;
}

/**
 * Repairs a value's type, by the JSON Schema that the model was given. A null or an empty string for an
 * optional field is left out. Nothing is turned into text: `1.10` as a number has already lost a digit.
 */
function repairValue(given: unknown, schema: unknown): unknown {
  if (!isRecord(schema)) return given;
  const value = typeof given === 'string' ? (fromText(given, schema) ?? given) : given;
  const { items, properties, required } = schema;
  if (Array.isArray(value)) return value.map((item) => repairValue(item, items));
  if (!isRecord(value) || !isRecord(properties)) return value;
  const needed = (name: string) => Array.isArray(required) && required.includes(name);
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name, field]) => needed(name) || (field !== null && field !== ''))
      .map(([name, field]) => [name, repairValue(field, properties[name])]),
  );
}

function parseCall(json: string, cutOff: boolean): unknown {
  try {
    return JSON.parse(json.trim() || (cutOff ? '' : '{}'));
  } catch (error) {
    throw new Error(
      cutOff
        ? 'You hit the output limit and this call was cut off, so nothing was done. Do it in smaller calls.'
        : `The arguments are not valid JSON (${messageOf(error)}), so nothing was done.`,
    );
  }
}

/** Broken JSON is never repaired: half a file is worse than none. */
export function parseArguments(tool: Tool, json: string, cutOff = false): ParsedArguments {
  const given = parseCall(json, cutOff);
  if (!isRecord(given)) throw new Error(`The arguments of ${tool.name} must be a JSON object.`);

  const { parameters } = specOf(tool);
  const { properties } = parameters;
  const takes = (name: string) => isRecord(properties) && name in properties;
  const renamed = Object.fromEntries(
    Object.entries(given).map(([name, value]) => {
      const ours = synonyms.get(name);
      return [ours && !takes(name) && takes(ours) && !(ours in given) ? ours : name, value];
    }),
  );
  // To a tool from elsewhere, a null or an empty string may mean something.
  const exact = tool.parameters && tool.schema.safeParse(renamed);
  if (exact?.success) return { args: exact.data };

  // Other unknown arguments are harmless, but without this one the call would act in the wrong place.
  const folder = folderNames.find((name) => !takes(name) && !['', '.', './'].includes(String(renamed[name] ?? '')));
  if (folder) throw new Error(`${tool.name} takes no ${folder}: it starts in the project's root. Nothing was done.`);

  const parsed = tool.schema.safeParse(repairValue(renamed, parameters));
  const unknown = Object.keys(renamed).filter(
    (name) => !takes(name) && !folderNames.includes(name) && renamed[name] !== null,
  );
  const taken = Object.keys(isRecord(properties) ? properties : {}).join(', ') || 'none';
  const names = unknown.slice(0, 10).map((name) => JSON.stringify(name.slice(0, 60)));
  // A tool from elsewhere gets what it is sent, so nothing of that is ignored.
  const ignored =
    names.length > 0 && !tool.parameters ? `${tool.name} has no argument ${names.join(', ')}. It takes: ${taken}.` : '';
  if (parsed.success) return { args: parsed.data, note: ignored ? `[Ignored: ${ignored}]` : undefined };
  const problems = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new Error(`Invalid arguments for ${tool.name}. ${problems.slice(0, 10).join('; ')}. ${ignored}`.trim());
}
