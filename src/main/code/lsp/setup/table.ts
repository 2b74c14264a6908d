import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../../shared/errors.ts';
import type { Config } from '../../../config/config.ts';
import { isRecord, merge, parseJsonc } from '../../../config/jsonc.ts';
import { packagePath } from '../../../config/paths.ts';
import { check, describeIssue } from '../../../config/schema-check.ts';
import {
  entrySchema,
  extensionOf,
  type Language,
  type LanguageEntry,
  programName,
  type ServerSpec,
} from './language.ts';

const fileNames = ['lsp.json', 'lsp.yaml'];

export interface LanguageTable {
  /** If two list the same extension, the later one gets it. */
  languages: Language[];
  problems: string[];
  /** A file that cannot be read may have switched any server off, so none starts. */
  broken?: string;
}

export function languageOf({ languages }: LanguageTable, path: string): Language | undefined {
  const matching = languages.filter(({ extensions }) => extensionOf(path) in extensions);
  return matching.findLast(({ disabled }) => !disabled) ?? matching[0];
}

/** The bundled table, changed by the user's files and then by the project's. An untrusted project can only disable. */
export async function readTable(config: Config): Promise<LanguageTable> {
  const layers = [
    { file: 'language-servers.json', text: readFileSync(packagePath('resources', 'language-servers.json'), 'utf8') },
    ...fileNames.map((name) => ({ file: join(config.home, name), text: config.userFiles.get(name) })),
    ...fileNames.map((name) => ({ file: name, text: config.projectFiles.get(name), untrusted: !config.trusted })),
  ];
  const languages = new Map<string, Language>();
  const table: Omit<LanguageTable, 'languages'> = { problems: [] };
  for (const { file, text, ...layer } of layers) {
    try {
      for (const [id, entry] of text === undefined ? [] : await entriesIn(text, file)) {
        const known = languages.get(id);
        if (!('untrusted' in layer && layer.untrusted)) languages.set(id, withEntry(known, id, entry, file));
        else if (!entry.disabled)
          table.problems.push(`${file}: ${id} will apply once the project is trusted (--trust).`);
        else if (known) languages.set(id, { ...known, disabled: true });
      }
    } catch (error) {
      table.broken = `${messageOf(error)}. No language server starts until that is fixed.`;
      table.problems.push(table.broken);
    }
  }
  return { ...table, languages: [...languages.values()] };
}

async function entriesIn(text: string, file: string): Promise<[string, LanguageEntry][]> {
  const values = file.endsWith('.yaml') ? await parseYaml(text, file) : parseJsonc(text, file);
  return Object.entries(values).map(([id, value]) => {
    const parsed = check(entrySchema, typeof value === 'boolean' ? { disabled: !value } : (value ?? {}));
    if (parsed.success) return [id.toLowerCase(), parsed.data];
    const [problem] = parsed.error.issues.map((issue) => describeIssue({ ...issue, path: [id, ...issue.path] }));
    throw new Error(`${file}: ${problem}`);
  });
}

async function parseYaml(text: string, file: string): Promise<Record<string, unknown>> {
  const { parse } = await import('yaml');
  try {
    const values: unknown = parse(text, { logLevel: 'error' }) ?? {};
    if (isRecord(values)) return values;
    throw new Error('expected the name of a language, a colon, and its settings below it');
  } catch (error) {
    throw new Error(`${file}: ${messageOf(error).replace(/:?\n[\s\S]*/, '')}`);
  }
}

function withEntry(known: Language | undefined, id: string, entry: LanguageEntry, file: string): Language {
  const { title, disabled, extensions, roots, watch, restartOn, python, idleMinutes, servers, ...shared } = entry;
  const listed = (servers ?? (shared.command ? [{}] : known?.servers) ?? []).map((server) => merge(server, shared));
  const [first, ...others] = listed.flatMap((server) => withKnownOptions(server, known) ?? []);
  const byExtension = extensions ? languageIds(extensions, id, known) : known?.extensions;
  if (!first || !byExtension) {
    throw new Error(`${file}: ${id} is not a built-in language, so it needs "command" and "extensions"`);
  }
  const given = Object.entries({ title, disabled, roots, watch, restartOn, python, idleMinutes });
  return {
    ...(known ?? { id, title: id, disabled: false, roots: [], watch: [], restartOn: [], idleMinutes: 10 }),
    ...Object.fromEntries(given.filter(([, value]) => value !== undefined)),
    extensions: byExtension,
    servers: [first, ...others],
  };
}

/** A command that names a known server keeps its options. Any other inherits only `runsProjectCode`. */
function withKnownOptions(server: Partial<ServerSpec>, known: Language | undefined): ServerSpec | undefined {
  if (!server.command) return undefined;
  const name = programName(server.command);
  const base = known?.servers.find((each) => each.name === name) ?? {
    runsProjectCode: known?.servers[0].runsProjectCode,
  };
  return { ...merge(base, server), name, command: server.command };
}

function languageIds(extensions: string[] | Record<string, string>, id: string, known: Language | undefined) {
  const pairs = Array.isArray(extensions) ? extensions.map((each) => [each]) : Object.entries(extensions);
  return Object.fromEntries(
    pairs.map(([spelled = '', languageId]) => {
      const extension = spelled.toLowerCase().replace(/^\*?\.?/, '.');
      return [extension, languageId ?? known?.extensions[extension] ?? id];
    }),
  );
}
