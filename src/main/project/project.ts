import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UsageError } from '../../shared/errors.ts';
import type { Notify } from '../../shared/protocol/index.ts';
import { isSshAddress } from '../../shared/workspace.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { projectSettingsFolder } from '../checkout/settings-folder.ts';
import { Config } from '../config/config.ts';
import { expandTilde } from '../config/paths.ts';
import type { UserLayers } from '../config/user.ts';
import type { Host } from '../host/host.ts';
import { localHost } from '../host/local/index.ts';
import type { Contact } from '../host/ssh/index.ts';
import type { Blobs } from '../store/blobs.ts';
import { shortHash } from '../store/hash.ts';

/** A project folder on its host. */
export interface Place {
  id: string;
  root: string;
  host: Host;
}

export interface OpenWorkspace extends Checkout {
  close(): Promise<void>;
}

/** Finds the folder that a path or an `ssh://` address, as a person would type it, stands for. */
export async function locate(location: string, user: UserLayers, contact: Contact = {}): Promise<Place> {
  if (isSshAddress(location)) return (await import('../host/ssh/locate.ts')).locate(location, user.launch.env, contact);
  const host = localHost(user.launch.env, user.home);
  const path = resolve(expandTilde(location, () => user.launch.env.HOME ?? homedir()));
  const [found] = await host.read([{ path, length: 0 }]);
  if (!found?.stat) throw new UsageError(`The folder ${path} does not exist.`);
  if (found.stat.kind !== 'folder') throw new UsageError(`${path} is a file, not a folder.`);
  return { id: found.realPath, root: found.realPath, host };
}

export async function openProject(
  place: Place,
  shared: { user: UserLayers; blobs: Blobs; notify: Notify },
): Promise<OpenWorkspace> {
  const { id, root, host } = place;
  const { user, blobs, notify } = shared;
  const config = await Config.open(user, { id, folder: projectSettingsFolder(host, root) });
  config.onChange(() => notify('settings/changed', { workspace: id }));
  const releases: (() => void | Promise<void>)[] = [];
  return {
    ...place,
    config,
    blobs,
    notify,
    dataFolder: join(user.home, 'projects', shortHash(id, 16)),
    onClose: (release) => void releases.push(release),
    async close() {
      config.close();
      await Promise.allSettled(releases.splice(0).map(async (release) => release()));
      await host.close();
    },
  };
}
