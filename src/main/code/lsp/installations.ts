import { messageOf } from '../../../shared/errors.ts';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import { install, installationName } from './setup/install.ts';
import type { ServerSpec } from './setup/language.ts';

/** Offline, no edit should wait for one more attempt. */
const restAfterFailureMs = 10 * 60_000;

/** The installations that are under way or have failed. */
class Installations {
  private readonly running = new Map<string, Promise<void>>();
  private readonly failures = new Map<string, { at: number; cause: string }>();
  private readonly closing = new AbortController();

  constructor(private readonly checkout: Checkout) {
    checkout.onClose(async () => {
      this.closing.abort();
      await Promise.allSettled(this.running.values());
    });
  }

  isRunning(server: ServerSpec): boolean {
    return this.running.has(installationName(server));
  }

  recentFailure(server: ServerSpec): string | undefined {
    const failure = this.failures.get(installationName(server));
    return failure && Date.now() - failure.at < restAfterFailureMs ? failure.cause : undefined;
  }

  install(server: ServerSpec): Promise<void> {
    const attempt = this.running.get(installationName(server)) ?? this.attempt(server);
    this.running.set(installationName(server), attempt);
    return attempt;
  }

  private async attempt(server: ServerSpec): Promise<void> {
    const changed = () => this.checkout.notify('lsp/changed', { workspace: this.checkout.id });
    this.failures.delete(installationName(server));
    changed();
    try {
      await install(this.checkout, server, this.closing.signal);
    } catch (error) {
      this.failures.set(installationName(server), { at: Date.now(), cause: messageOf(error) });
      throw error;
    } finally {
      this.running.delete(installationName(server));
      changed();
    }
  }
}

export const installationsOf = perCheckout((checkout) => new Installations(checkout));
