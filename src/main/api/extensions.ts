import { UsageError } from '../../shared/errors.ts';
import { extensionRequests } from '../../shared/protocol/extensions.ts';
import { listInstructions } from '../agent/context/instructions.ts';
import type { Engine } from '../engine/engine.ts';
import { importItems, listImportable } from '../extensions/import.ts';
import { removeServer, saveServer, switchServer } from '../extensions/mcp/editing.ts';
import { privateServers, updatePrivateServers } from '../extensions/mcp/private-servers.ts';
import { subject } from './subject.ts';

async function serverOf({ workspace, server }: { workspace: string; server: string }, engine: Pick<Engine, 'project'>) {
  return (await engine.project(workspace)).extensions.servers.named(server);
}

function ownServer(name: string, { config }: Pick<Engine, 'config'>) {
  const { mcpServers } = config.settings;
  const settings = Object.hasOwn(mcpServers, name) && mcpServers[name];
  if (!settings) throw new UsageError(`Your settings have no server named ${name}.`);
  return settings;
}

/** The keys under which it is remembered that the user has answered the offer to import. */
const answeredKeys = (workspace: string) => ({ user: 'import.answered', project: `import.answered.${workspace}` });

export default subject(extensionRequests, {
  async 'extensions/status'(params, engine) {
    const { extensions } = await engine.project(params.workspace);
    void extensions.servers.start();
    return extensions.status();
  },
  async 'extensions/reload'({ workspace }, engine) {
    await (await engine.project(workspace)).extensions.reload();
  },
  async 'extensions/instructions'({ workspace }, engine) {
    const { main, permissions, config } = await engine.project(workspace);
    return listInstructions({ checkout: main, permissions: permissions.of(), settings: config.settings });
  },
  async 'extensions/importable'({ workspace, firstRun }, engine) {
    const checkout = await engine.checkout(workspace);
    if (!firstRun) return listImportable(checkout);
    const [keys, remembered] = [answeredKeys(workspace), engine.store.recall()];
    const open = (['user', 'project'] as const).filter((layer) => !remembered[keys[layer]]);
    const items = await listImportable(checkout, open);
    // Claude Code's file can be large, so it is not read again at every start.
    if (!items.some(({ to, problem }) => to !== 'project' && !problem)) engine.store.remember(keys.user, true);
    return items.some(({ problem }) => !problem) ? items : [];
  },
  async 'extensions/import'({ workspace, ids }, engine) {
    await importItems(await engine.checkout(workspace), ids);
    for (const key of Object.values(answeredKeys(workspace))) engine.store.remember(key, true);
    engine.notify('settings/changed', { workspace });
  },
  'extensions/provide': async ({ workspace, servers }, engine) =>
    (await engine.project(workspace)).extensions.servers.provide(servers),
  async 'extensions/add'(form, { config }) {
    if (Object.hasOwn(config.settings.mcpServers, form.name))
      throw new UsageError(`There is already a server named ${form.name}.`);
    await saveServer(form, config);
  },
  async 'extensions/edit'(form, engine) {
    await saveServer(form, engine.config, ownServer(form.name, engine));
    // A new key alone leaves the entry as it was, so nothing else would start the server again.
    if (form.key) void (await serverOf({ workspace: form.workspace, server: form.name }, engine)).restart();
  },
  async 'extensions/remove'({ name, workspace }, engine) {
    const place = workspace && (await engine.checkout(workspace));
    if (place && Object.hasOwn(privateServers(place), name)) await updatePrivateServers(place, { [name]: null });
    else await removeServer(name, ownServer(name, engine), engine.config);
  },
  'extensions/enable': async (params, engine) =>
    switchServer((await serverOf(params, engine)).entry, params.enabled, await engine.checkout(params.workspace)),
  'extensions/restart': async (params, engine) => (await serverOf(params, engine)).restart(),
  'extensions/signIn': async (params, engine) => ({ url: await (await serverOf(params, engine)).signIn() }),
  'extensions/signOut': async (params, engine) => (await serverOf(params, engine)).signOut(),
});
