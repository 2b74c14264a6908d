import type { SettingsFolder } from '../config/folder.ts';
import type { Host } from '../host/host.ts';
import { pathsOf } from '../host/paths.ts';
import { findRepository } from './git/repository.ts';
import { projectSettingsFolder } from './settings-folder.ts';

const isShared = (path: string, text: string) =>
  path.startsWith('.claude/') || (path === '.tenon/config.json' && text.includes('"hooks"'));

async function foldersAbove(host: Host, root: string) {
  const paths = pathsOf(host.machine.platform);
  const top = (await findRepository(host, root))?.top ?? root;
  const depth = paths.relative(top, root).split(/[/\\]/).filter(Boolean).length;
  return Array.from({ length: depth }, (_, level) => {
    const up = '../'.repeat(level + 1);
    return { up, folder: projectSettingsFolder(host, paths.resolve(root, up)) };
  });
}

/**
 * A project's settings files, and the hooks and `.claude` folders of the repository above it. Their paths start with
 * `../`. They can start programs, so the project's trust covers them too.
 */
export function trustedSettingsFolder(host: Host, root: string): SettingsFolder {
  const own = projectSettingsFolder(host, root);
  let above: Awaited<ReturnType<typeof foldersAbove>> | undefined;

  async function readAbove() {
    above ??= await foldersAbove(host, root);
    const found = above.map(async ({ up, folder }) =>
      [...(await folder.read())].flatMap(([path, text]) => (isShared(path, text) ? [[up + path, text] as const] : [])),
    );
    return (await Promise.all(found)).flat();
  }

  return {
    ...own,
    async read() {
      const [files, shared] = await Promise.all([own.read(), readAbove()]);
      return new Map([...files, ...shared]);
    },
  };
}
