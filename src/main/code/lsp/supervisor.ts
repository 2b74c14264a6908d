import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../../shared/errors.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { LanguageServer } from './client/server.ts';
import type { ServerPlan } from './setup/plan.ts';

const longestPauseMs = 60_000;
/** The count of crashes is reset once a server has run for this long. */
const stableMs = 60_000;

/** Owns the server of one language and root: starts it when needed, restarts it, and stops it when it is idle. */
export class Supervisor {
  running?: LanguageServer;
  /** Why the last one ended, if it was not stopped. */
  failure?: string;
  /** When the current server, or the search for its program, started. */
  since = 0;
  /** Its server is being downloaded, which can take minutes. */
  installing = false;
  private pending?: Promise<LanguageServer>;
  private stopping = new AbortController();
  private stopped = Promise.resolve();
  private idle?: NodeJS.Timeout;
  private crashes = 0;
  private retryAt = 0;
  private lastPlan?: ServerPlan;

  constructor(
    private readonly checkout: Checkout,
    readonly language: string,
    readonly root: string,
    private readonly plan: (signal: AbortSignal) => Promise<ServerPlan>,
  ) {}

  get starting(): boolean {
    return this.pending !== undefined && !this.running;
  }

  /** Callers share one attempt, which continues when they stop waiting for it. */
  server(): Promise<LanguageServer> {
    if (!this.pending && !this.running) this.since = performance.now();
    if (this.pending) return this.pending;
    const { signal } = this.stopping;
    const attempt = this.stopped.then(() => this.ensureServer(signal));
    this.pending = attempt;
    void Promise.allSettled([attempt]).then(() => {
      if (this.pending === attempt) this.pending = undefined;
    });
    return attempt;
  }

  /** Resolves once no process is left. */
  stop(): Promise<void> {
    this.stopping.abort(new Error('The language server was stopped'));
    this.stopping = new AbortController();
    this.stopped = Promise.allSettled([this.stopped, this.pending]).then(async () => {
      await this.stopServer().catch(() => {});
      this.resetCrashes();
      this.changed();
    });
    this.pending = undefined;
    return this.stopped;
  }

  private async ensureServer(signal: AbortSignal): Promise<LanguageServer> {
    const plan = await this.plan(signal);
    signal.throwIfAborted();
    if (!isDeepStrictEqual(plan, this.lastPlan)) {
      await this.stopServer();
      this.resetCrashes();
    }
    this.lastPlan = plan;
    const server = this.running ?? (await this.start(plan, signal));
    signal.throwIfAborted();
    clearTimeout(this.idle);
    this.idle = setTimeout(() => void this.stop(), plan.language.idleMinutes * 60_000).unref();
    return server;
  }

  private async start(plan: ServerPlan, signal: AbortSignal): Promise<LanguageServer> {
    const pause = this.retryAt - performance.now();
    if (pause > 0) throw new Error(`${this.failure}. It is tried again in ${Math.ceil(pause / 1000)} s`);
    this.since = performance.now();
    this.changed();
    try {
      const server = await LanguageServer.start(this.checkout, plan, signal);
      const { ended } = server.connection;
      ended.throwIfAborted();
      ended.addEventListener('abort', () => this.running === server && this.crashed(ended.reason));
      this.running = server;
      this.failure = undefined;
      this.changed();
      return server;
    } catch (error) {
      this.crashed(error);
      throw error;
    }
  }

  private crashed(error: unknown): void {
    if (this.running && performance.now() - this.since > stableMs) this.crashes = 0;
    this.retryAt = performance.now() + Math.min(2000 * (2 ** this.crashes++ - 1), longestPauseMs);
    this.running = undefined;
    this.failure = messageOf(error).replace(/\.$/, '');
    this.changed();
  }

  private resetCrashes(): void {
    Object.assign(this, { crashes: 0, retryAt: 0, failure: undefined });
  }

  private async stopServer(): Promise<void> {
    const server = this.running;
    this.running = undefined;
    clearTimeout(this.idle);
    await server?.connection.stop();
  }

  private changed(): void {
    this.checkout.notify('lsp/changed', { workspace: this.checkout.id });
  }
}
