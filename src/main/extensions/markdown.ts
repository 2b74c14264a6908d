import { messageOf, UsageError } from '../../shared/errors.ts';
import { isRecord } from '../config/jsonc.ts';
import type { AgentsFolder } from './agents-folder.ts';

export interface FrontMatter {
  fields: Record<string, unknown>;
  body: string;
}

/** Not YAML, but other assistants take it, so published skills are full of it: `description: Use when: …`. */
const proseWithColon = /^(description: )(?=\w[^#\n]*: )(.*)$/m;

/** Splits a Markdown file into the YAML between its leading `---` lines and the rest. */
export async function parseFrontMatter(source: string, file: string): Promise<FrontMatter> {
  const text = source.trimStart().replace(/\r\n?/g, '\n');
  const block = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text);
  if (!block) return { fields: {}, body: text.trim() };
  const { parse } = await import('yaml');
  try {
    // The blank line stands for the opening dashes, so that an error names the file's own line.
    const fields: unknown =
      parse(`\n${block[1]?.replace(proseWithColon, (_, key, prose) => key + JSON.stringify(prose.trim()))}`, {
        logLevel: 'error',
      }) ?? {};
    if (!isRecord(fields)) throw new Error('the front matter must be lines of the form "key: value"');
    return { fields, body: text.slice(block[0].length).trim() };
  } catch (error) {
    throw new UsageError(`${file}: ${messageOf(error).replace(/:?\n[\s\S]*/, '')}`);
  }
}

/** A Markdown file in an `.agents` folder. */
export interface MarkdownFile extends FrontMatter {
  /** As the user would type it. */
  file: string;
}

/** Gives nothing for a file that is missing or broken, and reports the broken one. */
export async function readMarkdown(
  agentsFolder: AgentsFolder,
  path: string,
  problems: string[],
): Promise<MarkdownFile | undefined> {
  const file = `${agentsFolder.label}/${path}`;
  try {
    const text = await agentsFolder.read(path);
    return text === undefined ? undefined : { file, ...(await parseFrontMatter(text, file)) };
  } catch (error) {
    const cause = messageOf(error);
    problems.push(cause.startsWith(file) ? cause : `${file}: ${cause}`);
  }
}

/** A field on one line. YAML reads a hint such as `[path]` as a list, which is turned back into text. */
export function field({ fields }: MarkdownFile, key: string): string {
  const value = fields[key] ?? '';
  return (Array.isArray(value) ? `[${value.join(', ')}]` : String(value)).replace(/\s+/g, ' ').trim();
}
