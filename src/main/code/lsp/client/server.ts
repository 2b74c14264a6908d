import { setTimeout as delay } from 'node:timers/promises';
import type { Diagnostic } from 'vscode-languageserver-types';
import { codeOf, messageOf } from '../../../../shared/errors.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { Deadline, unlessAborted } from '../../../concurrency/timing.ts';
import { writeDebugLog } from '../../../config/debug-log.ts';
import type { Process } from '../../../host/processes.ts';
import { extensionOf } from '../setup/language.ts';
import type { Plan } from '../setup/plan.ts';
import { Connection, spawnServer } from './connection.ts';
import { Disk, fileEvents } from './disk.ts';
import { Documents } from './documents.ts';
import { answerTo, type Introduction, initializeParams } from './handshake.ts';
import { Signs } from './signs.ts';
import { meansUnsupported, Support, Unsupported } from './support.ts';
import { pathOf, uriOf } from './uris.ts';

const handshakeSeconds = 60;
const openedAfterChange = 12;

/** A running language server. */
export class Server {
  readonly name: string;
  readonly connection: Connection;
  readonly documents: Documents;
  readonly signs: Signs;
  /** It has answered for a file's diagnostics, so it is no longer starting. */
  warm = false;
  private readonly disk: Disk;
  private support?: Support;
  private latest: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly checkout: Checkout,
    readonly plan: Plan,
    process: Process,
  ) {
    this.name = plan.server.name;
    this.signs = new Signs(plan.server);
    this.disk = new Disk(checkout, plan);
    this.connection = new Connection(this.name, process, {
      request: (method, params) => {
        this.signs.heard(method, params);
        return answerTo(method, params, plan, uriOf(checkout, plan.root));
      },
      notification: (method, params) => this.heard(method, params),
      trace(entry) {
        const { config } = checkout;
        if (config.settings.debug)
          writeDebugLog(config, `lsp-${encodeURIComponent(plan.language.id)}`, { at: Date.now(), ...entry });
      },
    });
    this.documents = new Documents(checkout, plan, this.connection);
  }

  static async start(checkout: Checkout, plan: Plan, signal: AbortSignal): Promise<Server> {
    const server = new Server(checkout, plan, await spawnServer(checkout, plan));
    const limit = new Deadline(handshakeSeconds, `${server.name} did not start within ${handshakeSeconds} s`, signal);
    try {
      await limit.within(server.initialize(limit.signal));
      return server;
    } catch (error) {
      await server.connection.stop();
      throw codeOf(error) === undefined ? error : new Error(`${server.name} refused to start: ${messageOf(error)}`);
    }
  }

  /** Has the server to itself for `work`, which finds it up to date with the disk. It is left with the real files. */
  use<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const done = this.latest.then(async () => {
      signal.throwIfAborted();
      await this.catchUp();
      return work();
    });
    this.latest = Promise.allSettled([done]).then(() => this.documents.settle().catch(() => {}));
    return unlessAborted(done, signal);
  }

  /** Tries the call whatever the server claims to support. Rejects with `Unsupported` if it has ever refused it. */
  async ask<Result>(method: string, params: object, signal: AbortSignal): Promise<Result | null> {
    try {
      if (!this.support?.lacks(method)) return await this.connection.request<Result | null>(method, params, signal);
    } catch (error) {
      if (!meansUnsupported(error)) throw error;
      this.support?.remember(method);
    }
    throw new Unsupported(`${this.name} does not support ${method}`);
  }

  /** Whether diagnostics are asked for. Otherwise they are waited for. */
  get pulls(): boolean {
    return (
      this.plan.server.diagnostics === 'tsserver' ||
      (this.signs.pulls && !this.support?.lacks('textDocument/diagnostic'))
    );
  }

  /** Waits for a condition that depends on the server's messages and on the time since. */
  async until(holds: () => unknown, signal: AbortSignal): Promise<void> {
    for (; !holds(); await delay(10)) {
      signal.throwIfAborted();
      this.connection.ended.throwIfAborted();
    }
  }

  private async initialize(signal: AbortSignal): Promise<void> {
    const { checkout, plan, connection } = this;
    await this.disk.changes();
    const params = initializeParams(plan, uriOf(checkout, plan.root));
    const { capabilities, serverInfo } = await connection.request<Introduction>('initialize', params, signal);
    this.signs.pulls ||= Boolean(capabilities?.diagnosticProvider);
    this.documents.saves = Boolean(capabilities?.textDocumentSync?.save);
    const version = [plan.server.command, plan.program.stamp, serverInfo];
    this.support = new Support(checkout.config.home, plan.language.id, version);
    connection.notify('initialized', {});
    connection.notify('workspace/didChangeConfiguration', { settings: plan.server.settings ?? {} });
  }

  private async catchUp(): Promise<void> {
    const events = await this.disk.changes();
    if (events.length === 0) return;
    const changes = events.map(({ path, type }) => ({ uri: uriOf(this.checkout, path), type }));
    this.connection.notify('workspace/didChangeWatchedFiles', { changes });
    this.documents.outdate(events.map(({ path }) => path));
    if (!this.pulls) return;
    // A server with a watcher of its own may ignore that and be late. Opening is cheap where nothing is published.
    const sources = events.filter(
      ({ path, type }) => type !== fileEvents.deleted && extensionOf(path) in this.plan.language.extensions,
    );
    await this.documents.show(sources.slice(0, openedAfterChange).map(({ path }) => path));
  }

  private heard(method: string, params: unknown): void {
    this.signs.heard(method, params);
    if (method !== 'textDocument/publishDiagnostics') return;
    const { uri, version, diagnostics } = params as { uri: string; version?: number; diagnostics: Diagnostic[] | null };
    const path = pathOf(this.checkout, uri);
    if (path) this.documents.pushes.received(path, version, diagnostics ?? []);
  }
}
