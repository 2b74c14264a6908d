import { UsageError } from '../../shared/errors.ts';
import type { Notify } from '../../shared/protocol/index.ts';
import type { Config } from '../config/config.ts';
import type { Host, HostLink } from '../host/host.ts';
import type { Blobs } from '../store/blobs.ts';

/** What the services of a checkout need to know if it is a worktree. Paths are real, and on the host. */
export interface WorktreeFacts {
  readonly id: string;
  /** The top of its working tree: its root, or a folder above that. */
  readonly top: string;
  /** A folder outside the working tree that is deleted with it. */
  readonly data: string;
  /** The root of the project's own checkout. */
  readonly mainRoot: string;
  /** Resolves once its ignored files are copied and it is set up. Absent if that is done. */
  preparing(): Promise<void> | undefined;
  /** The ignored paths that this copy brings. */
  lateFiles(): Promise<string[]>;
}

/** A worktree's branch has a folder of refs to itself, which is all that its sandbox lets git write. */
export const branchFolderOf = (worktree: string) => `tenon-${worktree}`;

/** The id of the worktree whose branch a full ref name is. */
export const worktreeOfRef = (ref: string) => /^refs\/heads\/tenon-([0-9a-f]{6})\//.exec(ref)?.[1];

/** A folder in which work happens. Its services (files, history, jobs, language servers) attach through `perCheckout`. */
export interface Checkout {
  /** Its project's id: the real path or `ssh://` address that the user opened. */
  readonly id: string;
  /** Its real path on the host. */
  readonly root: string;
  /** In a scratch copy, the root of the checkout that it was made from. The two share their sandbox's caches. */
  readonly original?: string;
  /** Absent in the folder that the user opened. */
  readonly worktree?: WorktreeFacts;
  readonly host: Host;
  /** The project's settings and trust. */
  readonly config: Config;
  readonly blobs: Blobs;
  /** Its own folder under `TENON_HOME`, on this computer. It may not exist yet. */
  readonly dataFolder: string;
  readonly notify: Notify;
  onClose(release: () => void | Promise<void>): void;
}

/** Makes a service once for each checkout, on first use. */
export function perCheckout<Service>(create: (checkout: Checkout) => Service): (checkout: Checkout) => Service {
  const services = new WeakMap<Checkout, Service>();
  return (checkout) => {
    const service = services.get(checkout) ?? create(checkout);
    services.set(checkout, service);
    return service;
  };
}

export function linkOf({ host }: Pick<Checkout, 'host'>): HostLink {
  if (!host.link) throw new UsageError('This project is on this computer, not behind SSH.');
  return host.link;
}
