import { posix } from 'node:path';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import { findRepository } from '../../checkout/git/repository.ts';
import { listTracked } from '../../checkout/git/tracked.ts';

/** An ignore file below the root is not watched, so a list is trusted for this long. */
const freshMs = 60_000;

/** The files that git tracks although an ignore rule covers them. They belong to the project, but ripgrep skips them. */
class TrackedButIgnored {
  private known?: { at: number; index?: string; stamp?: string; paths?: Promise<string[]> };

  constructor(private readonly checkout: Pick<Checkout, 'host' | 'root'>) {}

  async paths(): Promise<string[]> {
    const { host, root } = this.checkout;
    if (!this.known?.index || Date.now() - this.known.at > freshMs) {
      const repository = await findRepository(host, root);
      if (!repository) return [];
      this.known = { at: Date.now(), index: posix.join(repository.gitFolder, 'index') };
    }
    const { known } = this;
    const watched = await host.read([known.index ?? '', `${root}/.gitignore`].map((path) => ({ path, length: 0 })));
    const stamp = JSON.stringify(watched.map(({ stat }) => stat));
    if (!known.paths || known.stamp !== stamp) {
      known.stamp = stamp;
      known.paths = listTracked(this.checkout, '.', ['--cached', '--ignored', '--exclude-standard']);
    }
    return known.paths;
  }
}

export const trackedButIgnoredOf = perCheckout((checkout) => new TrackedButIgnored(checkout));
