import type { PlatformPath } from 'node:path';
import { messageOf } from '../../../shared/errors.ts';
import { decode, isBinary } from '../../checkout/files/encoding.ts';
import { flag, listField, parseFrontMatter, textField } from '../../extensions/markdown.ts';
import type { FileRead, HostFiles } from '../../host/files.ts';

/** Whose rules decide a file's front matter and its `@` imports. */
type Format = 'plain' | 'claude' | 'cursor' | 'copilot';

/** A file, or with a slash at its end a folder of rules. */
export type Source = [path: string, format: Format];

/** What a folder of a project may hold, in the order in which the model gets it. */
export const projectSources: Source[] = [
  ['AGENTS.override.md', 'plain'],
  ['AGENTS.md', 'plain'],
  ['CLAUDE.md', 'claude'],
  ['.claude/CLAUDE.md', 'claude'],
  ['.claude/rules/', 'claude'],
  ['.cursorrules', 'plain'],
  ['.cursor/rules/', 'cursor'],
  ['.github/copilot-instructions.md', 'plain'],
  ['.github/instructions/', 'copilot'],
  ['CLAUDE.local.md', 'claude'],
];

/** When a file applies. One with a `description` is left for the model to read, and a `manual` one for the user to mention. */
export type Condition =
  { kind: 'always' | 'manual' } | { kind: 'globs'; globs: string[] } | { kind: 'description'; description: string };

export interface InstructionFile {
  /** Absolute, as it was looked for. */
  path: string;
  realPath: string;
  /** The folder whose files it is for. */
  folder: string;
  format: Format;
  condition: Condition;
  text: string;
  problem?: string;
}

const longest = 32_000;
export const readLength = 4 * longest + 4;
const mostRules = 200;

/** Nothing for a file that is missing or binary. */
export function textIn({ bytes }: FileRead): string {
  const text = bytes && !isBinary(bytes) ? decode(bytes).trim() : '';
  return text.length > longest ? `${text.slice(0, longest).toWellFormed()}\n[The file is cut here.]` : text;
}

const globKeys = { plain: '', claude: 'paths', cursor: 'globs', copilot: 'applyTo' };

async function parseRule(
  source: string,
  format: Format,
  path: string,
): Promise<{ condition: Condition; text: string }> {
  const rule = await parseFrontMatter(source, path, true);
  const [text, description] = [rule.body, textField(rule, 'description')];
  // Such a file is written for Copilot's code review alone.
  if (listField(rule, 'excludeAgent').some((agent) => /(coding|cloud)-agent$/.test(agent)))
    return { text, condition: { kind: 'manual' } };
  // Only for Claude Code does `*.ts` mean the files at the top alone.
  const globs = listField(rule, globKeys[format]).map((glob) =>
    format === 'claude' || glob.includes('/') ? glob.replace(/\/$/, '/**').replace(/^\.?\//, '') : `**/${glob}`,
  );
  const isPlain = format === 'claude' || (format === 'cursor' && Object.keys(rule.fields).length === 0);
  const everywhere = globs.some((glob) => /^(\*\*\/)+\*+$|^\*\*$/.test(glob)) || (isPlain && globs.length === 0);
  if (flag(rule, 'alwaysApply') || everywhere) return { text, condition: { kind: 'always' } };
  if (globs.length > 0) return { text, condition: { kind: 'globs', globs } };
  return { text, condition: description ? { kind: 'description', description } : { kind: 'manual' } };
}

/** One read finds the files of all the folders. A folder of rules costs two more, and only if it is there. */
export async function findInstructionFiles(
  host: Pick<HostFiles, 'read' | 'scan'>,
  { join }: PlatformPath,
  wanted: { folder: string; sources: Source[] }[],
): Promise<InstructionFile[]> {
  const places = wanted.flatMap(({ folder, sources }) =>
    sources.map(([name, format]) => ({
      folder,
      format,
      holdsRules: name.endsWith('/'),
      path: join(folder, name, '.'),
    })),
  );
  const readAll = (paths: string[]) => (paths[0] ? host.read(paths.map((path) => ({ path, length: readLength }))) : []);
  const reads = await readAll(places.map(({ path }) => path));
  const found = places.map(async ({ holdsRules, ...place }, index): Promise<InstructionFile[]> => {
    const read = reads[index];
    const fileOf = (path: string, one: FileRead): InstructionFile => ({
      ...{ ...place, path, realPath: one.realPath },
      ...{ text: textIn(one), condition: { kind: 'always' } },
    });
    if (!read?.stat) return [];
    if (!holdsRules) return [fileOf(place.path, read)];
    const entries = await host.scan(place.path, { depth: 5, limit: mostRules });
    const paths = entries.flatMap(({ path }) => (/\.mdc?$/i.test(path) ? join(place.path, path) : [])).sort();
    const rules = (await readAll(paths)).map((one, at) => fileOf(paths[at] ?? '', one));
    return Promise.all(
      rules.map((rule) =>
        parseRule(rule.text, rule.format, rule.path).then(
          (parsed) => ({ ...rule, ...parsed }),
          (error) => ({ ...rule, problem: messageOf(error) }),
        ),
      ),
    );
  });
  const files = (await Promise.all(found)).flat().filter(({ text }) => text);
  // Codex reads an override in place of the AGENTS.md beside it.
  const overridden = files.flatMap(({ path, folder }) =>
    path === join(folder, 'AGENTS.override.md') ? join(folder, 'AGENTS.md') : [],
  );
  return files.filter(({ path }) => !overridden.includes(path));
}

const code = /^[ \t]*(`{3,}|~{3,})[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))|`[^`\n]*`/.source;

/** Claude Code leaves out the comments that stand on lines of their own. */
export function withoutComments(text: string): string {
  const codeOrComment = new RegExp(`${code}|^[ \\t]*<!--[\\s\\S]*?-->[ \\t]*\\r?\\n?`, 'gm');
  return text.replace(codeOrComment, (found) => (found.trimStart().startsWith('<!--') ? '' : found)).trim();
}

/** The paths after an `@` outside code. Most that name no file are a package or a person. */
export function importsIn(text: string): string[] {
  const prose = text.replace(new RegExp(code, 'gm'), ' ');
  const paths = [...prose.matchAll(/(?<![^\s(*])@((?:\\ |[^\s\0])+)/g)].map(([, path = '']) =>
    path
      .replace(/#.*/, '')
      .replace(/[.,;:!?)*]+$/, '')
      .replaceAll('\\ ', ' '),
  );
  return [...new Set(paths.filter(Boolean))];
}
