import type { Stat } from '../../host/files.ts';
import { type Checkout, perCheckout } from '../checkout.ts';

const pauseMs = { local: 1000, remote: 10_000 };

const stampOf = (stat?: Stat) => (stat ? `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}` : '');

/**
 * The files and folders that a window shows. When another program changes one, `files/changed` is sent and all are
 * forgotten, because the window then reads again what it still shows. It polls, so it also works over SSH.
 */
class ShownPaths {
  private readonly stamps = new Map<string, string>();
  private timer?: NodeJS.Timeout;
  private closed = false;

  constructor(private readonly checkout: Checkout) {
    checkout.onClose(() => {
      this.closed = true;
      clearTimeout(this.timer);
    });
  }

  /** `stat` comes from the read that is shown, so no change is missed. Another window may still show an earlier one. */
  add(absolute: string, stat?: Stat): void {
    if (!this.stamps.has(absolute)) this.stamps.set(absolute, stampOf(stat));
    if (!this.timer) this.checkLater();
  }

  private checkLater() {
    const pause = pauseMs[this.checkout.host.remote ? 'remote' : 'local'];
    if (!this.closed) this.timer = setTimeout(() => this.check(), pause).unref();
  }

  private async check() {
    const { host, id, notify } = this.checkout;
    const known = [...this.stamps];
    // Polling never causes a new sign-in.
    const isConnected = !host.link || host.link.status().state === 'connected';
    const reads = isConnected ? await host.read(known.map(([path]) => ({ path, length: 0 }))).catch(() => []) : [];
    if (reads.every(({ stat }, at) => stampOf(stat) === known[at]?.[1])) return this.checkLater();
    this.timer = undefined;
    this.stamps.clear();
    notify('files/changed', { workspace: id });
  }
}

export const shownPathsOf = perCheckout((checkout) => new ShownPaths(checkout));
