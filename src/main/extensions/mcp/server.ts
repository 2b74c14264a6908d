import type { CallToolResult, Tool as Definition } from '@modelcontextprotocol/client';
import { messageOf, UsageError } from '../../../shared/errors.ts';
import type { McpServerStatus, McpState } from '../../../shared/extensions.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { reportProblems } from '../../checkout/problems.ts';
import { unlessAborted } from '../../concurrency/timing.ts';
import { announcerOf } from '../announce.ts';
import { Log } from '../log.ts';
import type { CallContext, McpConnection } from './connection.ts';
import { addressOf, isUsersOwn, type ServerEntry, savedKeyOf } from './entries.ts';
import { prefixOf } from './tools.ts';

/** One configured server through its life: connections come and go, and its state and log stay. */
export class McpServer {
  state: McpState;
  /** They outlast a lost connection, so that the next call can bring the server back. */
  definitions: Definition[] = [];
  private problem?: string;
  private connection?: McpConnection;
  private connecting?: Promise<void>;
  private closed = false;
  private readonly log: Log;

  constructor(
    readonly entry: ServerEntry,
    private readonly checkout: Checkout,
  ) {
    this.state = entry.held ?? 'idle';
    this.log = new Log(announcerOf(checkout).changed);
  }

  /** Resolves once the latest attempt has connected or failed. It never rejects. */
  start(): Promise<void> {
    return this.connecting ?? this.restart();
  }

  restart(): Promise<void> {
    if (this.entry.held || this.closed) return Promise.resolve();
    this.enter('connecting');
    this.connecting = this.connect();
    return this.connecting;
  }

  mayOffer(tool: string): boolean {
    return tool.startsWith(prefixOf(this.entry.name));
  }

  async call(tool: string, args: Record<string, unknown>, caller: CallContext): Promise<CallToolResult> {
    // A server that has forgotten the session has not run the call, so it is safe to send it again.
    const result = (await this.send(tool, args, caller)) ?? (await this.send(tool, args, caller));
    if (!result) throw new Error(this.unavailableReason());
    return result;
  }

  async signIn(): Promise<string> {
    await this.start();
    const attempt = this.state === 'needs_sign_in' ? await this.connection?.signIn() : undefined;
    if (!attempt) throw new UsageError(`The MCP server ${this.entry.name} is not asking for a sign-in.`);
    attempt.finished.then(
      () => this.restart(),
      (error) => this.state === 'needs_sign_in' && this.enter('needs_sign_in', messageOf(error)),
    );
    return attempt.url;
  }

  async signOut(): Promise<void> {
    await this.start();
    await this.connection?.signOut();
    this.definitions = [];
    await this.restart();
  }

  status(): McpServerStatus {
    const { name, source, settings } = this.entry;
    return {
      name,
      source,
      address: addressOf(settings),
      keyField: savedKeyOf(settings)?.field,
      offInItsFile: !isUsersOwn(source) && settings.disabled,
      state: this.state,
      problem: this.problem,
      signedIn: this.connection?.signedIn ?? false,
      tools: this.definitions.map((tool) => ({ name: tool.name, description: tool.description ?? '' })),
      log: this.log.lines(),
    };
  }

  async close(): Promise<void> {
    this.closed = true;
    this.report([]);
    await this.connection?.close();
  }

  private async connect(): Promise<void> {
    const { McpConnection } = await import('./connection.ts');
    if (this.closed) return;
    const previous = this.connection;
    const connection = new McpConnection(this.entry.settings, this.checkout, {
      log: this.log,
      listed: (definitions) => {
        this.definitions = definitions;
        this.enter('connected');
      },
      needsSignIn: () => this.enter('needs_sign_in'),
      lost: (cause) => this.enter('failed', cause),
    });
    this.connection = connection;
    await previous?.close();
    await connection.open();
    // A restart has cut this attempt short, and whoever waits for it wants the outcome of the new one.
    if (this.connection !== connection) await this.connecting;
  }

  private async send(tool: string, args: Record<string, unknown>, caller: CallContext) {
    await unlessAborted(this.state === 'failed' ? this.restart() : this.start(), caller.signal);
    if (this.closed) throw new Error(`The MCP server ${this.entry.name} was switched off or changed.`);
    if (this.state !== 'connected' || !this.connection) throw new Error(this.unavailableReason());
    return this.connection.call(tool, args, caller).catch((error) => {
      caller.signal.throwIfAborted();
      throw this.state === 'connected' ? error : new Error(this.unavailableReason());
    });
  }

  /** Why it cannot be called. */
  unavailableReason(): string {
    const { name } = this.entry;
    return this.state === 'needs_sign_in'
      ? `The MCP server ${name} needs the user to sign in, from Settings or with /mcp login ${name}.`
      : `The MCP server ${name} is not available. ${this.problem ?? ''}`.trim();
  }

  private enter(state: McpState, problem?: string): void {
    this.state = state;
    this.problem = problem;
    if (problem) this.log.add(problem);
    this.report(state === 'failed' || state === 'needs_sign_in' ? [this.unavailableReason()] : []);
    announcerOf(this.checkout).changed();
  }

  private report(problems: string[]): void {
    reportProblems(this.checkout, `MCP server ${this.entry.name}`, problems);
  }
}
