import { posix } from 'node:path';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import { findRepository } from '../../checkout/git/repository.ts';
import { listTracked } from '../../checkout/git/tracked.ts';

/** An ignore file below the root is not watched, so a list is trusted for this long. */
const freshMs = 60_000;

/** The files that git tracks although an ignore rule covers them. They belong to the project, but ripgrep skips them. */
class TrackedButIgnored {
  private known?: { at: number; index: string; stamp?: string; paths?: Promise<string[]> };

  constructor(private readonly checkout: Pick<Checkout, 'host' | 'root'>) {}

  async paths(): Promise<string[]> {
    const { root } = this.checkout;
    const likelyIndex = this.known?.index ?? posix.join(root, '.git', 'index');
    const [known, early] = await Promise.all([this.current(), this.stampWith(likelyIndex)]);
    if (!known) return [];
    const stamp = known.index === likelyIndex ? early : await this.stampWith(known.index);
    if (!known.paths || known.stamp !== stamp) {
      known.stamp = stamp;
      known.paths = listTracked(this.checkout, '.', ['--cached', '--ignored', '--exclude-standard']);
    }
    return known.paths;
  }

  private async current() {
    if (!this.known || Date.now() - this.known.at > freshMs) {
      const repository = await findRepository(this.checkout.host, this.checkout.root);
      this.known = repository && { at: Date.now(), index: posix.join(repository.gitFolder, 'index') };
    }
    return this.known;
  }

  private async stampWith(index: string): Promise<string> {
    const { host, root } = this.checkout;
    const watched = await host.read([index, `${root}/.gitignore`].map((path) => ({ path, length: 0 })));
    return JSON.stringify(watched.map(({ stat }) => stat));
  }
}

export const trackedButIgnoredOf = perCheckout((checkout) => new TrackedButIgnored(checkout));
