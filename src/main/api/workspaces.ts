import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import { messageOf, UsageError } from '../../shared/errors.ts';
import { isSshAddress, type WorkspaceSummary } from '../../shared/project.ts';
import { workspaceRequests } from '../../shared/protocol/workspaces.ts';
import { expandTilde } from '../config/paths.ts';
import type { Engine } from '../engine/engine.ts';
import { checkoutKey } from '../project/project.ts';
import { checkoutOf, subject } from './subject.ts';

function summary({ id, openedAt }: { id: string; openedAt: number }): WorkspaceSummary {
  return { id, name: basename(id) || id, openedAt, missing: !isSshAddress(id) && !existsSync(id) };
}

async function open(
  location: string,
  { projects, store }: Pick<Engine, 'projects' | 'store'>,
  recent = true,
): Promise<WorkspaceSummary> {
  const { id } = await projects.open(location);
  if (recent) store.touchWorkspace(id);
  return summary({ id, openedAt: Date.now() });
}

export default subject(workspaceRequests, {
  'workspaces/startup': async (_, engine) => {
    const started = { notices: engine.notices.splice(0), damagedDatabase: engine.store.damaged };
    if (engine.location && isSshAddress(engine.location)) return { ...started, address: engine.location };
    try {
      return { ...started, workspace: engine.location === undefined ? undefined : await open(engine.location, engine) };
    } catch (error) {
      return { ...started, notices: [{ level: 'error' as const, text: messageOf(error) }] };
    }
  },

  'workspaces/recover': (_, { store }) => ({ sessions: store.recover() ?? null }),

  'workspaces/recent': (_, { store }) => store.recentWorkspaces().map(summary),

  'workspaces/open': ({ location, recent }, engine) => open(location, engine, recent),

  'workspaces/forget': ({ workspace }, { store }) => store.forgetWorkspace(workspace),

  'workspaces/relocate': async ({ workspace: from, location }, engine) => {
    const moved = await open(location, engine);
    if (moved.id === from) return moved;
    await engine.sessions.close(({ project }) => project.id === from);
    await engine.projects.close([from]);
    engine.store.sessions.relocate(from, moved.id);
    engine.store.worktrees.relocate(from, moved.id);
    engine.store.drafts.move(from, moved.id);
    engine.store.forgetWorkspace(from);
    (await import('../session/logged-turns.ts')).takeOverHistory(await engine.checkout(moved.id), checkoutKey(from));
    for (const { id } of engine.store.sessions.list(moved.id)) engine.sessions.announce(id);
    return moved;
  },

  'workspaces/trust': async ({ workspace }, engine) => (await engine.project(workspace)).config.trust,

  'workspaces/setTrust': async ({ workspace, trusted, fingerprint }, engine) => {
    const { config } = await engine.project(workspace);
    if (fingerprint && fingerprint !== config.trust.fingerprint)
      throw new UsageError('The project’s settings have just changed. Look at them again before you trust them.');
    await config.setTrusted(trusted);
    return config.trust;
  },

  'workspaces/browse': async (params, { env }) => {
    const home = env.HOME ?? homedir();
    const location = resolve(
      home,
      expandTilde(params.location ?? '.', () => '.'),
    );
    const entries = await readdir(location, { withFileTypes: true });
    const folders = entries
      .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
      .map(({ name }) => name);
    const parent = dirname(location);
    return {
      location,
      parent: parent === location ? undefined : parent,
      folders: folders.sort((a, b) => a.localeCompare(b)),
    };
  },

  'workspaces/complete': async ({ query, ...params }, engine) => {
    const { completePath } = await import('../code/search/complete-path.ts');
    return completePath((await checkoutOf(params, engine)).checkout, query);
  },

  'workspaces/doctor': async (params, engine) => {
    const { doctor } = await import('../project/doctor.ts');
    const [{ extensions }, { checkout }] = [await engine.project(params.workspace), await checkoutOf(params, engine)];
    return doctor(checkout, extensions.in(checkout));
  },
});
