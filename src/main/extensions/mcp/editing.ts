import { z } from 'zod';
import { UsageError } from '../../../shared/errors.ts';
import { type McpServerSettings, mcpServerSchema } from '../../../shared/settings/extensions.ts';
import type { Config } from '../../config/config.ts';
import { isRecord, type Patch, parseJsonc } from '../../config/jsonc.ts';
import { deleteKey, savedKey, saveKey } from '../../config/secrets.ts';
import { cleanKey } from '../../models/server.ts';
import { entryFor, keyMarkOf, type ServerEntry, savedKeyOf } from './entries.ts';
import { type Place, privateServersFile, updatePrivateServers } from './private-servers.ts';

/** The servers of each project's own that the user has switched off. It is in the user's folder, not the project's. */
const switchesFile = 'mcp-off.json';
const switches = z.array(z.object({ name: z.string(), source: z.string() }));

function switchesOf({ id, config }: Place): z.output<typeof switches> {
  try {
    return switches.parse(parseJsonc(config.userFiles.get(switchesFile) ?? '', switchesFile)[id] ?? []);
  } catch {
    return [];
  }
}

const saveSwitches = ({ id, config }: Place, off: z.output<typeof switches>) =>
  config.update('user', { [id]: off.length > 0 ? off : null }, switchesFile);

/** A file that is missing or broken may be back in a moment, as when another branch is checked out. */
function wasRemoved({ name, source }: { name: string; source: string }, config: Config): boolean {
  try {
    const text = config.projectFiles.get(source);
    const { mcpServers } = parseJsonc(text ?? '', source);
    return Boolean(text?.trim()) && !(isRecord(mcpServers) && Object.hasOwn(mcpServers, name));
  } catch {
    return false;
  }
}

/** The names of the project's servers that are switched off. A switch is forgotten when its server is removed. */
export function switchedOff(place: Place): string[] {
  const stored = switchesOf(place);
  const left = stored.filter((server) => !wasRemoved(server, place.config));
  // If that fails, it is tried again at the next change.
  if (left.length < stored.length) saveSwitches(place, left).catch(() => {});
  return left.map(({ name }) => name);
}

/** Takes a name out of the `mcpDisabled` that is in effect, where 0.1.0's switch put it. */
async function unlist(name: string, config: Config): Promise<void> {
  const { settings, origins } = config.view();
  const others = settings.mcpDisabled.filter((other) => other !== name);
  if (others.length === settings.mcpDisabled.length) return;
  await config.update(origins.mcpDisabled === 'project' ? 'project' : 'user', {
    mcpDisabled: others.length > 0 ? others : null,
  });
}

/** The switch of one of the user's servers is part of its entry. That of a project's server holds in that project. */
export async function switchServer({ name, source }: ServerEntry, on: boolean, place: Place): Promise<void> {
  if (on) await unlist(name, place.config);
  if (source === 'config.json')
    return place.config.update('user', { mcpServers: { [name]: { disabled: on ? null : true } } });
  if (source === privateServersFile) return updatePrivateServers(place, { [name]: { disabled: on ? null : true } });
  const others = switchesOf(place).filter((server) => server.name !== name);
  await saveSwitches(place, on ? others : [...others, { name, source }]);
}

export interface ServerForm {
  name: string;
  address: string;
  key?: string;
  keyField?: string;
}

/** The patch that turns `before` into `after`. */
function replacing(before: Patch, after: Patch): Patch {
  const gone = Object.keys(before).map((key) => [key, null]);
  const next = Object.entries(after).map(([key, value]) => {
    const old = before[key];
    return [key, isRecord(value) && isRecord(old) ? replacing(old, value) : (value ?? null)];
  });
  return Object.fromEntries([...gone, ...next]);
}

/** Adds one of the user's servers, or changes `old`. What the form does not show is kept, and so is a saved key. */
export async function saveServer(form: ServerForm, config: Config, old: McpServerSettings = {}): Promise<void> {
  const typed = entryFor(form.address);
  const part = typed.url ? 'headers' : 'env';
  const { timeoutSeconds, disabled } = old;
  const sameKind = Boolean(typed.url) === Boolean(old.url);
  const before = savedKeyOf(old);
  const fields = { ...(sameKind && old[part]), ...typed[part] };
  if (before) delete fields[before.field];

  const key = form.key ? cleanKey(form.key) : before && (await savedKey(before.address, config));
  const field = form.keyField || (sameKind && before?.field) || (typed.url ? 'Authorization' : '');
  if (key && !field) throw new UsageError('Name the variable that the server reads its key from, such as API_TOKEN.');
  const scheme = /^authorization$/i.test(field) && !key?.includes(' ') ? 'Bearer ' : '';
  if (key) fields[field] = scheme + keyMarkOf(form.name);

  const kept = sameKind ? old : { timeoutSeconds, disabled };
  const entry = mcpServerSchema.parse({
    ...kept,
    ...typed,
    [part]: Object.keys(fields).length > 0 ? fields : undefined,
  });
  const after = savedKeyOf(entry);
  if (key && after) await saveKey(after.address, key, config);
  await config.update('user', { mcpServers: { [form.name]: replacing(old, entry) } });
  if (before && before.address !== after?.address) await deleteKey(before.address, config);
}

export async function removeServer(name: string, settings: McpServerSettings, config: Config): Promise<void> {
  await config.update('user', { mcpServers: { [name]: null } });
  await unlist(name, config);
  const saved = savedKeyOf(settings);
  if (saved) await deleteKey(saved.address, config);
}
