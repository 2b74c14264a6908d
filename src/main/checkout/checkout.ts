import { UsageError } from '../../shared/errors.ts';
import type { Notify } from '../../shared/protocol/index.ts';
import type { Config } from '../config/config.ts';
import type { Host, HostLink } from '../host/host.ts';
import type { Blobs } from '../store/blobs.ts';

/** An open project. What works on it (files, shell, language servers) attaches through `perWorkspace`. */
export interface Checkout {
  /** Its real path, or its `ssh://` address. */
  readonly id: string;
  /** Its real path on the host. */
  readonly root: string;
  readonly host: Host;
  readonly config: Config;
  readonly blobs: Blobs;
  /** This project's own folder under `TENON_HOME`, on this computer. It may not exist yet. */
  readonly dataFolder: string;
  readonly notify: Notify;
  onClose(release: () => void | Promise<void>): void;
}

/** Makes a service once for each workspace, on first use. */
export function perCheckout<Service>(create: (checkout: Checkout) => Service): (checkout: Checkout) => Service {
  const services = new WeakMap<Checkout, Service>();
  return (checkout) => {
    const service = services.get(checkout) ?? create(checkout);
    services.set(checkout, service);
    return service;
  };
}

export function linkOf({ host }: Checkout): HostLink {
  if (!host.link) throw new UsageError('This project is on this computer, not behind SSH.');
  return host.link;
}
