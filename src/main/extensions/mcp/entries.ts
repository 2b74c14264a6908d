import { z } from 'zod';
import { messageOf, UsageError } from '../../../shared/errors.ts';
import type { McpServerStatus } from '../../../shared/extensions.ts';
import { type McpServerSettings, mcpServerSchema } from '../../../shared/settings/extensions.ts';
import { splitWords } from '../../checkout/shell/words.ts';
import type { Config } from '../../config/config.ts';
import { isRecord, parseJsonc } from '../../config/jsonc.ts';

/** A configured server. */
export interface ServerEntry {
  name: string;
  source: McpServerStatus['source'];
  settings: McpServerSettings;
  /** Why it may not start. */
  held?: 'disabled' | 'untrusted';
}

/** Of two servers with one name, that in Tenon's own settings is used. A faulty entry affects no other. */
export function readEntries(config: Config): { entries: ServerEntry[]; problems: string[] } {
  const { mcpServers, mcpDisabled } = config.settings;
  const entries = new Map<string, ServerEntry>();
  const problems: string[] = [];
  const add = (name: string, source: ServerEntry['source'], settings: McpServerSettings) => {
    const off = settings.disabled || mcpDisabled.includes(name);
    const waits = source !== 'config.json' && !config.trusted;
    if (entries.has(name)) return;
    entries.set(name, { name, source, settings, held: off ? 'disabled' : waits ? 'untrusted' : undefined });
  };

  for (const [name, settings] of Object.entries(mcpServers)) {
    const { origins } = config.view();
    const inProject = ['command', 'url'].some((key) => origins[`mcpServers.${name}.${key}`] === 'project');
    add(name, inProject ? '.tenon/config.json' : 'config.json', settings);
  }
  for (const [name, value] of serversIn(config.projectFiles.get('.mcp.json') ?? '', problems)) {
    const parsed = mcpServerSchema.safeParse(value);
    if (parsed.success) add(name, '.mcp.json', parsed.data);
    else
      problems.push(
        `.mcp.json, server ${name}: ${z
          .prettifyError(parsed.error)
          .replace(/\s*[✖→]/g, '')
          .trim()}`,
      );
  }
  return { entries: [...entries.values()], problems };
}

function serversIn(text: string, problems: string[]): [string, unknown][] {
  try {
    const file = parseJsonc(text, '.mcp.json');
    if (isRecord(file.mcpServers)) return Object.entries(file.mcpServers);
    if (Object.keys(file).length > 0) problems.push('.mcp.json: the servers must be in an object named "mcpServers"');
  } catch (error) {
    problems.push(messageOf(error));
  }
  return [];
}

/** Fills in `${NAME}` and `${NAME:-default}` in every text of an entry. */
export function withVariables(settings: McpServerSettings, env: NodeJS.ProcessEnv): McpServerSettings {
  const fill = (text: string) =>
    text.replace(/\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback?: string) => {
      const value = env[name] || (fallback ?? env[name]);
      if (value === undefined) throw new Error(`The environment variable ${name} is not set.`);
      return value;
    });
  return JSON.parse(JSON.stringify(settings), (_, value) => (typeof value === 'string' ? fill(value) : value));
}

/** The entry for a URL, or for a command line as a server's instructions give it, leading variables included. */
export function entryFor(address: string): McpServerSettings {
  if (/^https?:\/\//i.test(address)) return { url: address };
  const split = splitWords(address);
  const start = 'words' in split ? split.words.findIndex((word) => !/^\w+=/.test(word)) : -1;
  if (!('words' in split) || start < 0) throw new UsageError('Give a URL, or one program with its arguments.');
  const [command, ...args] = split.words.slice(start);
  const variables = split.words.slice(0, start).map((word) => word.split(/=(.*)/s, 2));
  return { command, args, ...(start > 0 && { env: Object.fromEntries(variables) }) };
}
