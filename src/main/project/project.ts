import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UsageError } from '../../shared/errors.ts';
import { isSshAddress } from '../../shared/project.ts';
import type { Notify } from '../../shared/protocol/index.ts';
import type { Checkout, WorktreeFacts } from '../checkout/checkout.ts';
import { completeAfterKill } from '../checkout/history/after-kill.ts';
import { trustedSettingsFolder } from '../checkout/repository-settings.ts';
import { inheritedSettingsFolder } from '../checkout/settings-folder.ts';
import { Config } from '../config/config.ts';
import { readingAlready, type SettingsFolder } from '../config/folder.ts';
import { expandTilde } from '../config/paths.ts';
import type { UserLayers } from '../config/user.ts';
import type { Extensions } from '../extensions/extensions.ts';
import { createExtensions } from '../extensions/index.ts';
import type { Host } from '../host/host.ts';
import { localHost } from '../host/local/index.ts';
import type { Contact } from '../host/ssh/index.ts';
import type { Blobs } from '../store/blobs.ts';
import { shortHash } from '../store/hash.ts';
import { Permissions } from './permissions.ts';

/** A project's folder on its host. */
export interface ProjectLocation {
  id: string;
  root: string;
  host: Host;
  /** Present if reading its settings has begun. */
  settings?: SettingsFolders;
}

type SettingsFolders = Record<'folder' | 'above', SettingsFolder>;

const readSettings = (host: Host, root: string): SettingsFolders => ({
  folder: readingAlready(trustedSettingsFolder(host, root)),
  above: readingAlready(inheritedSettingsFolder(host, root)),
});

/** What all projects of one running Tenon share. */
export interface SharedServices {
  user: UserLayers;
  blobs: Blobs;
  notify: Notify;
}

/** Finds the folder that a path or an `ssh://` address, as a person would type it, stands for. */
export async function locateProject(
  location: string,
  user: UserLayers,
  contact: Contact = {},
): Promise<ProjectLocation> {
  if (isSshAddress(location)) {
    const { locate } = await import('../host/ssh/locate.ts');
    const { begun, ...found } = await locate(location, user.launch.env, contact, readSettings);
    return { ...found, settings: begun };
  }
  const host = localHost(user.launch.env, user.home);
  const path = resolve(expandTilde(location, () => user.launch.env.HOME ?? homedir()));
  const [found] = await host.read([{ path, length: 0 }]);
  if (!found?.stat) throw new UsageError(`The folder ${path} does not exist.`);
  if (found.stat.kind !== 'folder') throw new UsageError(`${path} is a file, not a folder.`);
  return { id: found.realPath, root: found.realPath, host };
}

/** Names a checkout's data folder and its history. A project's own checkout goes by the project's id. */
export const checkoutKey = (id: string) => shortHash(id, 16);

/** What the user opened. It owns the settings, trust, rules and extensions, which hold in each of its checkouts. */
export class Project {
  readonly id: string;
  /** The folder that the user opened. */
  readonly main: Checkout;
  readonly permissions: Permissions;
  readonly extensions: Extensions;
  private readonly releases = new Map<Checkout, (() => void | Promise<void>)[]>();

  static async open(location: ProjectLocation, shared: SharedServices): Promise<Project> {
    const { id, root, host, settings = readSettings(host, root) } = location;
    const config = await Config.open(shared.user, { id, ...settings });
    config.onChange(() => shared.notify('settings/changed', { workspace: id }));
    const project = new Project(location, config, shared);
    await completeAfterKill(project.main);
    return project;
  }

  private constructor(
    private readonly location: ProjectLocation,
    readonly config: Config,
    private readonly shared: SharedServices,
  ) {
    this.id = location.id;
    this.main = this.addCheckout(location.root);
    this.extensions = createExtensions(this.main);
    this.permissions = new Permissions(this.main, this.extensions);
  }

  /** Another folder of this project on the same host, with files, history, jobs and language servers of its own. */
  addCheckout(root: string, worktree?: WorktreeFacts): Checkout {
    const { id, host } = this.location;
    const { user, blobs, notify } = this.shared;
    const key = worktree ? `\0${worktree.id}` : id;
    const dataFolder = join(user.home, 'projects', checkoutKey(key));
    const releases: (() => void | Promise<void>)[] = [];
    const checkout: Checkout = {
      id,
      root,
      worktree,
      host,
      config: this.config,
      blobs,
      notify,
      dataFolder,
      onClose: (release) => void releases.push(release),
    };
    this.releases.set(checkout, releases);
    return checkout;
  }

  async closeCheckout(checkout: Checkout): Promise<void> {
    const releases = this.releases.get(checkout) ?? [];
    this.releases.delete(checkout);
    await Promise.allSettled(releases.map(async (release) => release()));
  }

  async close(): Promise<void> {
    this.config.close();
    await Promise.all([...this.releases.keys()].map((checkout) => this.closeCheckout(checkout)));
    await this.location.host.close();
  }
}
