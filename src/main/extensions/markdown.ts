import { messageOf, UsageError } from '../../shared/errors.ts';
import { isRecord } from '../config/jsonc.ts';
import type { AgentsFolder } from './agents-folder.ts';

export interface FrontMatter {
  fields: Record<string, unknown>;
  body: string;
}

/** Not YAML, but other assistants take it, so published skills are full of it: `description: Use when: …`. */
const proseWithColon = /^(description: )(?=\w[^#\n]*: )(.*)$/m;

/** Cursor and Claude Code also take `globs: *.ts` and `argument-hint: [a] [b]`: a value is the rest of its line. */
function withValuesQuoted(block: string): string {
  const lines = block.split('\n').filter((line) => /^([\w-]+:|\s|-)/.test(line));
  return lines
    .map((line) =>
      line.replace(
        /^([\w-]+:|\s*-)[ \t]+(?![|>][-+]?$|"[^"]*"$|'[^']*'$)(.+)/,
        (_, key, value) => `${key} ${JSON.stringify(value.trim())}`,
      ),
    )
    .join('\n');
}

/** Splits a Markdown file into the YAML between its leading `---` lines and the rest. `lenient` is for another assistant's file. */
export async function parseFrontMatter(source: string, file: string, lenient = false): Promise<FrontMatter> {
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
    if (lenient) {
      const { parseDocument } = await import('yaml');
      const repaired = parseDocument(withValuesQuoted(block[1] ?? ''), { uniqueKeys: false });
      const fields: unknown = repaired.errors.length === 0 && repaired.toJS();
      if (isRecord(fields)) return { fields, body: text.slice(block[0].length).trim() };
    }
    throw new UsageError(`${file}: ${messageOf(error).replace(/:?\n[\s\S]*/, '')}`);
  }
}

/** A Markdown file in an `.agents` or `.claude` folder. */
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
    return text === undefined ? undefined : { file, ...(await parseFrontMatter(text, file, agentsFolder.claude)) };
  } catch (error) {
    const cause = messageOf(error);
    problems.push(cause.startsWith(file) ? cause : `${file}: ${cause}`);
  }
}

/** A field on one line. YAML reads a hint such as `[path]` as a list, which is turned back into text. */
export function textField({ fields }: FrontMatter, key: string): string {
  const value = fields[key] ?? '';
  return (Array.isArray(value) ? `[${value.join(', ')}]` : String(value)).replace(/\s+/g, ' ').trim();
}

export function flag(document: FrontMatter, key: string): boolean | undefined {
  const word = textField(document, key);
  return word ? /^(true|yes|on|1)$/i.test(word) : undefined;
}

/** A YAML list, or a line of items. A separator inside braces or round brackets belongs to its item. */
export function listField({ fields }: FrontMatter, key: string, separator = /,/): string[] {
  const item = new RegExp(String.raw`(?:\{[^}]*\}|\([^)]*\)|(?!${separator.source}).)+`, 'g');
  const items = [fields[key] ?? []].flat().flatMap(
    (value) =>
      String(value)
        .replace(/^\[(.*)\]$/, '$1')
        .match(item) ?? [],
  );
  return items.map((one) => one.trim().replace(/^["']|["']$/g, '')).filter(Boolean);
}

export function firstLineOf({ body }: FrontMatter): string {
  return body.replace(/^#+\s*|\n[\s\S]*/g, '');
}
