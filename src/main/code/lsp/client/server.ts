import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Diagnostic } from 'vscode-languageserver-types';
import { codeOf, messageOf } from '../../../../shared/errors.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { Deadline, unlessAborted } from '../../../concurrency/timing.ts';
import { writeDebugLog } from '../../../config/debug-log.ts';
import { isRecord } from '../../../config/jsonc.ts';
import type { Process } from '../../../host/processes.ts';
import { extensionOf, type ServerSpec } from '../setup/language.ts';
import type { ServerPlan } from '../setup/plan.ts';
import { ServerConnection, spawnServer } from './connection.ts';
import { pathOf, uriOf } from './convert.ts';
import { Documents } from './documents.ts';
import { FileChangeScanner, fileEvents } from './file-changes.ts';
import { answerTo, type InitializeResult, initializeParams } from './handshake.ts';
import { meansUnsupported, Unsupported, UnsupportedMethods } from './unsupported.ts';

/** What a server's own messages say about its state. */
class ServerState {
  /** It has loaded the project. */
  ready: boolean;
  /** It offers diagnostics on request. */
  pulls: boolean;
  private readonly work = new Set<unknown>();

  constructor(private readonly spec: ServerSpec) {
    this.ready = !spec.ready;
    this.pulls = spec.diagnostics === 'pull';
  }

  get busy(): boolean {
    return this.work.size > 0;
  }

  onMessage(method: string, params: unknown): void {
    const fields = isRecord(params) ? params : {};
    const { ready } = this.spec;
    if (method === ready?.method) {
      this.ready ||= Object.entries(ready.params ?? {}).every(([key, value]) => isDeepStrictEqual(fields[key], value));
    } else if (method === '$/progress' && isRecord(fields.value)) {
      if (fields.value.kind === 'begin') this.work.add(fields.token);
      if (fields.value.kind === 'end') this.work.delete(fields.token);
    } else if (method === 'client/registerCapability' && Array.isArray(fields.registrations)) {
      this.pulls ||= fields.registrations.some((each) => each?.method === 'textDocument/diagnostic');
    }
  }
}

const handshakeSeconds = 60;
const openedAfterChange = 12;

/** A running language server. */
export class LanguageServer {
  readonly name: string;
  readonly connection: ServerConnection;
  readonly documents: Documents;
  readonly state: ServerState;
  /** It has answered for a file's diagnostics, so it is no longer starting. */
  warm = false;
  private readonly disk: FileChangeScanner;
  private unsupported?: UnsupportedMethods;
  private queue: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly checkout: Checkout,
    readonly plan: ServerPlan,
    process: Process,
  ) {
    this.name = plan.server.name;
    this.state = new ServerState(plan.server);
    this.disk = new FileChangeScanner(checkout, plan);
    this.connection = new ServerConnection(this.name, process, {
      request: (method, params) => {
        this.state.onMessage(method, params);
        return answerTo(method, params, plan, uriOf(checkout, plan.root));
      },
      notification: (method, params) => this.onNotification(method, params),
      trace(entry) {
        const { config } = checkout;
        if (config.settings.debug)
          writeDebugLog(config, `lsp-${encodeURIComponent(plan.language.id)}`, { at: Date.now(), ...entry });
      },
    });
    this.documents = new Documents(checkout, plan, this.connection);
  }

  static async start(checkout: Checkout, plan: ServerPlan, signal: AbortSignal): Promise<LanguageServer> {
    const server = new LanguageServer(checkout, plan, await spawnServer(checkout, plan));
    const limit = new Deadline(handshakeSeconds, `${server.name} did not start within ${handshakeSeconds} s`, signal);
    try {
      await limit.within(server.initialize(limit.signal));
      return server;
    } catch (error) {
      await server.connection.stop();
      throw codeOf(error) === undefined ? error : new Error(`${server.name} refused to start: ${messageOf(error)}`);
    }
  }

  /** Runs `work` with exclusive use of the server, which is synchronised with the disk before and after. */
  use<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const done = this.queue.then(async () => {
      signal.throwIfAborted();
      await this.syncWithDisk();
      return work();
    });
    this.queue = Promise.allSettled([done]).then(() => this.documents.restore().catch(() => {}));
    return unlessAborted(done, signal);
  }

  /** Sends the request even if the server does not advertise it. Rejects with `Unsupported` if it ever refused it. */
  async ask<Result>(method: string, params: object, signal: AbortSignal): Promise<Result | null> {
    try {
      if (!this.unsupported?.has(method)) return await this.connection.request<Result | null>(method, params, signal);
    } catch (error) {
      if (!meansUnsupported(error)) throw error;
      this.unsupported?.add(method);
    }
    throw new Unsupported(`${this.name} does not support ${method}`);
  }

  /** Whether diagnostics are requested (pull), and not published by the server (push). */
  get pulls(): boolean {
    return (
      this.plan.server.diagnostics === 'tsserver' ||
      (this.state.pulls && !this.unsupported?.has('textDocument/diagnostic'))
    );
  }

  /** Waits for a condition that depends on the server's messages and on the time that has passed. */
  async until(condition: () => unknown, signal: AbortSignal): Promise<void> {
    for (; !condition(); await delay(10)) {
      signal.throwIfAborted();
      this.connection.ended.throwIfAborted();
    }
  }

  private async initialize(signal: AbortSignal): Promise<void> {
    const { checkout, plan, connection } = this;
    await this.disk.changes();
    const params = initializeParams(plan, uriOf(checkout, plan.root));
    const { capabilities, serverInfo } = await connection.request<InitializeResult>('initialize', params, signal);
    this.state.pulls ||= Boolean(capabilities?.diagnosticProvider);
    this.documents.saves = Boolean(capabilities?.textDocumentSync?.save);
    const version = [plan.server.command, plan.program.stamp, serverInfo];
    this.unsupported = new UnsupportedMethods(checkout.config.home, plan.language.id, version);
    connection.notify('initialized', {});
    connection.notify('workspace/didChangeConfiguration', { settings: plan.server.settings ?? {} });
  }

  private async syncWithDisk(): Promise<void> {
    const events = await this.disk.changes();
    if (events.length === 0) return;
    const changes = events.map(({ path, type }) => ({ uri: uriOf(this.checkout, path), type }));
    this.connection.notify('workspace/didChangeWatchedFiles', { changes });
    this.documents.markOutdated(events.map(({ path }) => path));
    if (!this.pulls) return;
    // A server with a watcher of its own may ignore that and be late. Opening is cheap where nothing is published.
    const sources = events.filter(
      ({ path, type }) => type !== fileEvents.deleted && extensionOf(path) in this.plan.language.extensions,
    );
    await this.documents.show(sources.slice(0, openedAfterChange).map(({ path }) => path));
  }

  private onNotification(method: string, params: unknown): void {
    this.state.onMessage(method, params);
    if (method !== 'textDocument/publishDiagnostics') return;
    const { uri, version, diagnostics } = params as { uri: string; version?: number; diagnostics: Diagnostic[] | null };
    const path = pathOf(this.checkout, uri);
    if (path) this.documents.published.received(path, version, diagnostics ?? []);
  }
}
