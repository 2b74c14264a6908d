import { UsageError } from '../../shared/errors.ts';
import { extensionRequests } from '../../shared/protocol/extensions.ts';
import type { Engine } from '../engine/engine.ts';
import { entryFor } from '../extensions/mcp/entries.ts';
import { subject } from './subject.ts';

async function serverOf({ workspace, server }: { workspace: string; server: string }, engine: Pick<Engine, 'project'>) {
  return (await engine.project(workspace)).extensions.servers.named(server);
}

export default subject(extensionRequests, {
  async 'extensions/status'(params, engine) {
    const { extensions } = await engine.project(params.workspace);
    void extensions.servers.start();
    return extensions.status();
  },
  async 'extensions/reload'({ workspace }, engine) {
    await (await engine.project(workspace)).extensions.reload();
  },
  async 'extensions/add'({ name, address }, { config }) {
    if (Object.hasOwn(config.settings.mcpServers, name))
      throw new UsageError(`There is already a server named ${name}.`);
    await config.update('user', { mcpServers: { [name]: entryFor(address) } });
  },
  'extensions/restart': async (params, engine) => (await serverOf(params, engine)).restart(),
  'extensions/signIn': async (params, engine) => ({ url: await (await serverOf(params, engine)).signIn() }),
  'extensions/signOut': async (params, engine) => (await serverOf(params, engine)).signOut(),
});
