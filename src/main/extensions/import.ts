import { join } from 'node:path';
import { z } from 'zod';
import { messageOf, UsageError } from '../../shared/errors.ts';
import type { Importable } from '../../shared/extensions.ts';
import type { Policy } from '../../shared/protocol/permissions.ts';
import { type McpServerSettings, mcpServerSchema } from '../../shared/settings/extensions.ts';
import type { Checkout } from '../checkout/checkout.ts';
import type { Config } from '../config/config.ts';
import { isRecord, type Patch, parseJsonc } from '../config/jsonc.ts';
import { targetsOf } from '../policy/rule-syntax.ts';
import { parseRules } from '../policy/rules-file.ts';
import { aliases } from '../tools/aliases.ts';
import { assistantFolders, readIfThere, userFolder } from './agents-folder.ts';
import { addressOf } from './mcp/entries.ts';
import { privateServers, updatePrivateServers } from './mcp/private-servers.ts';
import { plain } from './report.ts';

type Project = Pick<Checkout, 'id' | 'config' | 'root'>;
type Layer = 'user' | 'project';
type Found = Importable & { server?: McpServerSettings };

const entriesOf = (value: unknown) => Object.entries(isRecord(value) ? value : {});
const texts = z.record(z.string(), z.string());

/** A `[mcp_servers.NAME]` table of Codex. The variables that it passes on by name become `${NAME}`. */
const codexServer = mcpServerSchema
  .pick({ command: true, args: true, env: true, cwd: true, url: true })
  .extend({
    enabled: z.boolean().optional(),
    env_vars: z.array(z.string()).default([]),
    http_headers: texts.default({}),
    env_http_headers: texts.default({}),
    bearer_token_env_var: z.string().optional(),
    tool_timeout_sec: z.number().positive().max(86_400).optional(),
  })
  .transform(({ command, args, cwd, url, ...more }): McpServerSettings => {
    const common = { timeoutSeconds: more.tool_timeout_sec, disabled: more.enabled === false || undefined };
    const passed = more.env_vars.map((name) => [name, `\${${name}:-}`]);
    if (!url) return { command, args, cwd, env: { ...Object.fromEntries(passed), ...more.env }, ...common };
    const named = Object.entries(more.env_http_headers).map(([header, name]) => [header, `\${${name}}`]);
    const token = more.bearer_token_env_var && { Authorization: `Bearer \${${more.bearer_token_env_var}}` };
    return { url, headers: { ...more.http_headers, ...Object.fromEntries(named), ...token }, ...common };
  });

/** A copy of the server alone would bring back the tools that the user has switched off in Codex. */
function whyWider(entry: unknown): string | undefined {
  const { enabled_tools: only, disabled_tools: except } = isRecord(entry) ? entry : {};
  if (only || (Array.isArray(except) && except.length > 0))
    return 'Some of its tools are switched off there. Add it yourself, with a deny rule for each of those.';
}

function serversIn(servers: unknown, from: string, schema: z.ZodType<McpServerSettings> = mcpServerSchema): Found[] {
  return entriesOf(servers).map(([name, value]) => {
    const server = schema.safeParse(value).data;
    const usable = server?.command || server?.url ? server : undefined;
    const problem = usable ? whyWider(value) : 'Tenon cannot read this entry.';
    return {
      ...{ id: `server:${name}`, kind: 'server', name, from, to: 'user', server: usable },
      ...{ detail: usable ? addressOf(usable) : '', problem },
    };
  });
}

const rulesText = (config: Config, to: Layer) =>
  (to === 'user' ? config.userFiles.get('permissions.json') : config.projectFiles.get('.tenon/permissions.json')) ?? '';

const bothLayers: Layer[] = ['user', 'project'];
const policies: Policy[] = ['deny', 'ask', 'allow'];

/** Those that the rules file which they would go to does not have yet. */
function rulesIn({ permissions }: Patch, from: string, to: Layer, config: Config): Found[] {
  const { rules } = parseRules(rulesText(config, to), to, '', { aliases });
  return policies.flatMap((policy) => {
    const list = isRecord(permissions) ? permissions[policy] : undefined;
    return (Array.isArray(list) ? list.map(String) : []).flatMap((name): Found[] => {
      const targets = targetsOf(name, policy, aliases);
      // What the user has decided in Tenon stays, unless this is stricter.
      const isSettled = targets?.every(({ key, pattern }) =>
        rules.some(
          (rule) =>
            rule.key === key && rule.pattern === pattern && policies.indexOf(rule.policy) <= policies.indexOf(policy),
        ),
      );
      const isKnown = targets?.every(({ key }) => /^[a-z]/.test(key));
      const problem = isKnown ? undefined : 'Tenon cannot tell what this rule covers.';
      return isSettled
        ? []
        : [{ id: `rule:${to}:${policy}:${name}`, kind: 'rule', name, detail: policy, from, to, problem }];
    });
  });
}

/** The MCP servers and permission rules of Claude Code, Cursor and Codex that Tenon does not have yet. */
async function find(project: Project, layers = bothLayers): Promise<Found[]> {
  const { config, root } = project;
  const { home, codex } = assistantFolders(config.env);
  const claude = userFolder(config, '.claude');
  const shown = (path: string) => (path.startsWith(home) ? `~${path.slice(home.length)}` : path);
  async function from(file: string, text: Promise<string | undefined>, read: (values: Patch, file: string) => Found[]) {
    try {
      const found = await text;
      if (!found) return [];
      return read(file.endsWith('.toml') ? (await import('smol-toml')).parse(found) : parseJsonc(found, file), file);
    } catch (error) {
      const problem = messageOf(error).split('\n', 1)[0];
      return [{ id: file, kind: 'file', name: file, detail: '', from: file, to: 'user', problem } satisfies Found];
    }
  }
  const own = (path: string, read: Parameters<typeof from>[2]) =>
    layers.includes('user') ? from(shown(path), readIfThere(path), read) : [];
  const found = await Promise.all([
    own(join(config.env.CLAUDE_CONFIG_DIR || home, '.claude.json'), ({ mcpServers, projects }, file) => {
      const here = isRecord(projects) ? projects[root] : undefined;
      const off = [isRecord(here) && here.disabledMcpServers].flat();
      const known = privateServers(project);
      const forThisProject = serversIn(isRecord(here) && here.mcpServers, `${file}, for this project`)
        .filter(({ name }) => !Object.hasOwn(known, name))
        .map((one): Found => ({ ...one, id: `private:${one.id}`, to: 'private' }));
      return [...forThisProject, ...serversIn(mcpServers, file)].map((one) =>
        one.server && off.includes(one.name) ? { ...one, server: { ...one.server, disabled: true } } : one,
      );
    }),
    own(join(home, '.cursor', 'mcp.json'), ({ mcpServers }, file) => serversIn(mcpServers, file)),
    own(join(codex, 'config.toml'), (values, file) => serversIn(values.mcp_servers, file, codexServer)),
    own(join(claude.path, 'settings.json'), (values, file) => rulesIn(values, file, 'user', config)),
    ...(layers.includes('project') ? ['.claude/settings.json', '.claude/settings.local.json'] : []).map((path) =>
      from(path, Promise.resolve(config.projectFiles.get(path)), (values) => rulesIn(values, path, 'project', config)),
    ),
  ]);
  const isNew = ({ kind, name, to }: Found) =>
    kind !== 'server' || to === 'private' || !Object.hasOwn(config.settings.mcpServers, name);
  return found.flat().filter((one, at, all) => isNew(one) && all.findIndex(({ id }) => id === one.id) === at);
}

/** A server's variables and headers may hold keys, so they stay in the engine. */
export async function listImportable(checkout: Project, layers = bothLayers): Promise<Importable[]> {
  return (await find(checkout, layers)).map(({ server: _, ...item }) => item);
}

/** Copies the chosen items. A project's rules go to its own file, where they loosen nothing until it is trusted. */
export async function importItems(checkout: Project, ids: string[]): Promise<void> {
  const { config } = checkout;
  const chosen = (await find(checkout)).filter(({ id, problem }) => ids.includes(id) && !problem);
  const serversFor = (place: Importable['to']) =>
    chosen.flatMap(({ name, server, to }) => (server && to === place ? [[name, server]] : []));
  const [everywhere, here] = [serversFor('user'), serversFor('private')];
  if (everywhere[0]) await config.update('user', { mcpServers: Object.fromEntries(everywhere) });
  if (here[0]) await updatePrivateServers(checkout, Object.fromEntries(here));
  for (const layer of bothLayers) {
    const rules = chosen.filter(({ kind, to }) => kind === 'rule' && to === layer);
    if (rules.length === 0) continue;
    const file = parseJsonc(rulesText(config, layer), 'permissions.json');
    const lists = policies.flatMap((policy) => {
      const added = rules.flatMap(({ name, detail }) => (detail === policy ? name : []));
      return added[0] ? [[policy, [file[policy] ?? [], added].flat()]] : [];
    });
    await config.update(layer, Object.fromEntries(lists), 'permissions.json');
  }
}

/** `/import` lists what there is, and `/import all`, `servers` or `rules` copies it. Returns Markdown. */
export async function importCommand(checkout: Project, argument: string): Promise<string> {
  const choice = argument.trim().toLowerCase();
  if (!['', 'all', 'servers', 'rules'].includes(choice))
    throw new UsageError('Type /import, or /import all, servers or rules.');
  const items = (await listImportable(checkout)).filter(({ kind }) => ['', 'all', `${kind}s`].includes(choice));
  if (items.length === 0) return 'Claude Code, Cursor and Codex have nothing more to import.';
  const lines = items.map(({ kind, name, detail, from, problem }) => {
    // This may go to a chat service, and a server's arguments or path may hold a key.
    const program = URL.parse(detail)?.host || detail.split(' ', 1)[0];
    const what = { server: `MCP server ${name}: ${program}`, rule: `Rule: ${detail} ${name}`, file: name }[kind];
    return `- ${plain(`${what} (${problem ? `left out. ${problem}` : from})`)}`;
  });
  if (!choice) return `${lines.join('\n')}\n\nType \`/import all\`, \`/import servers\` or \`/import rules\`.`;
  await importItems(
    checkout,
    items.map(({ id }) => id),
  );
  return `Imported:\n\n${lines.join('\n')}`;
}
