import { messageOf } from '../../shared/errors.ts';
import { isRecord } from '../config/jsonc.ts';
import { specOf } from '../tools/spec.ts';
import type { Tool } from '../tools/tool.ts';
import { asMeant } from './as-meant.ts';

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

function parseJson(json: string, cutOff: boolean): unknown {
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
  const given = parseJson(json, cutOff);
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

  const parsed = tool.schema.safeParse(asMeant(renamed, parameters));
  const unknown = Object.keys(renamed).filter(
    (name) => !takes(name) && !folderNames.includes(name) && renamed[name] !== null,
  );
  const taken = Object.keys(isRecord(properties) ? properties : {}).join(', ') || 'none';
  const named = `${tool.name} has no argument ${unknown
    .slice(0, 10)
    .map((name) => JSON.stringify(name.slice(0, 60)))
    .join(', ')}`;
  const ignored = unknown.length > 0 && !tool.parameters;
  if (parsed.success)
    return { args: parsed.data, note: ignored ? `[Ignored: ${named}. It takes: ${taken}.]` : undefined };
  const problems = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new Error(
    `Invalid arguments for ${tool.name}. ${problems.slice(0, 10).join('; ')}.${ignored ? ` ${named}. It takes: ${taken}.` : ''}`,
  );
}
