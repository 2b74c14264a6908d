import { messageOf, UsageError } from '../../../shared/errors.ts';
import type { McpServerStatus } from '../../../shared/extensions.ts';
import { type McpServerSettings, mcpServerSchema } from '../../../shared/settings/extensions.ts';
import { quoteWords, splitWords } from '../../checkout/shell/words.ts';
import type { HomeAndEnv } from '../../config/config.ts';
import { isRecord, parseJsonc } from '../../config/jsonc.ts';
import { checkLeniently, describeIssue } from '../../config/schema-check.ts';
import { savedKey } from '../../config/secrets.ts';
import { shortHash } from '../../store/hash.ts';
import { type Place, privateServers, privateServersFile } from './private-servers.ts';

/** A configured server. */
export interface ServerEntry {
  name: string;
  source: McpServerStatus['source'];
  settings: McpServerSettings;
  /** Why it may not start. */
  held?: 'disabled' | 'untrusted';
}

/** Differs for a server of the same name that is another program, or at another address. */
export function identityOf({ name, settings: { command, args = [], env = {}, cwd, url } }: ServerEntry): string {
  return `${name}#${shortHash(JSON.stringify([command, args, Object.entries(env).sort(), cwd, url]), 12)}`;
}

export const isUsersOwn = (source: ServerEntry['source']) => source === 'config.json' || source === privateServersFile;

/**
 * Of two servers with one name, the editor's is used, then the user's for this project, then that in Tenon's own
 * settings. A faulty entry affects no other.
 */
export function readEntries(
  place: Place,
  switchedOff: string[],
  provided: Record<string, McpServerSettings>,
): { entries: ServerEntry[]; problems: string[] } {
  const { config } = place;
  const { mcpServers, mcpDisabled } = config.settings;
  const entries = new Map<string, ServerEntry>();
  const problems: string[] = [];
  const add = (name: string, source: ServerEntry['source'], settings: McpServerSettings) => {
    const off = settings.disabled || mcpDisabled.includes(name) || (!isUsersOwn(source) && switchedOff.includes(name));
    const waits = !isUsersOwn(source) && source !== 'the editor' && !config.trusted;
    if (entries.has(name)) return;
    entries.set(name, { name, source, settings, held: off ? 'disabled' : waits ? 'untrusted' : undefined });
  };

  function addFile(source: ServerEntry['source'], read: () => Record<string, unknown>) {
    try {
      for (const [name, value] of Object.entries(read())) {
        const { value: entry, issues } = checkLeniently(mcpServerSchema, value);
        if (issues[0]) problems.push(`${source}, server ${name}: ${describeIssue(issues[0])}`);
        else add(name, source, mcpServerSchema.parse(entry));
      }
    } catch (error) {
      problems.push(messageOf(error));
    }
  }

  for (const [name, settings] of Object.entries(provided)) add(name, 'the editor', settings);
  addFile(privateServersFile, () => privateServers(place));
  for (const [name, settings] of Object.entries(mcpServers)) {
    const { origins } = config.view();
    const inProject = ['command', 'url'].some((key) => origins[`mcpServers.${name}.${key}`] === 'project');
    add(name, inProject ? '.tenon/config.json' : 'config.json', settings);
  }
  addFile('.mcp.json', () => serversIn(config.projectFiles.get('.mcp.json') ?? ''));
  return { entries: [...entries.values()], problems };
}

function serversIn(text: string): Record<string, unknown> {
  const file = parseJsonc(text, '.mcp.json');
  if (isRecord(file.mcpServers)) return file.mcpServers;
  if (Object.keys(file).length === 0) return {};
  throw new UsageError('.mcp.json: the servers must be in an object named "mcpServers"');
}

/** The command line or the URL, with variables not filled in. */
export function addressOf({ url, command = '', args = [] }: McpServerSettings): string {
  return url ?? [command, ...args].map((word) => (/^~\/[\w./-]*$/.test(word) ? word : quoteWords([word]))).join(' ');
}

const keyMark = /\$\{key:(\w+)\}/;

/** What stands in an entry for the key that was saved for the server. */
export const keyMarkOf = (name: string) => `\${key:${shortHash(name, 8)}}`;

/** The variable or header that takes an entry's saved key. The key is filed under `address`, so no other server gets it. */
export function savedKeyOf(settings: McpServerSettings): { field: string; address: string } | undefined {
  const [field, value = ''] =
    Object.entries({ ...settings.env, ...settings.headers }).find(([, text]) => keyMark.test(text)) ?? [];
  return field
    ? { field, address: `mcp:${keyMark.exec(value)?.[1]}:${shortHash(addressOf(settings), 16)}` }
    : undefined;
}

/** An entry as it is started: with its variables, then its saved key. */
export async function filledIn(settings: McpServerSettings, config: HomeAndEnv): Promise<McpServerSettings> {
  const filled = withVariables(settings, config.env);
  const saved = savedKeyOf(settings);
  if (!saved) return filled;
  const key = await savedKey(saved.address, config);
  if (!key) throw new Error('No key is saved for this address. Edit the server, and enter it again.');
  const part = filled.headers?.[saved.field] ? 'headers' : 'env';
  return {
    ...filled,
    [part]: { ...filled[part], [saved.field]: filled[part]?.[saved.field]?.replace(keyMark, () => key) },
  };
}

/** Fills in `${NAME}` and `${NAME:-default}` in every text of an entry. */
function withVariables(settings: McpServerSettings, env: NodeJS.ProcessEnv): McpServerSettings {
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
