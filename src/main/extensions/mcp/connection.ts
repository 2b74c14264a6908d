import { pathToFileURL } from 'node:url';
import {
  type CallToolResult,
  Client,
  type Tool as Definition,
  type JSONRPCMessage,
  ProtocolError,
  SdkHttpError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { version } from '../../../../package.json';
import { messageOf } from '../../../shared/errors.ts';
import type { McpServerSettings } from '../../../shared/settings/extensions.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { secretsOf } from '../../checkout/secrets/secrets.ts';
import { secretVariables } from '../../checkout/secrets/values.ts';
import { Deadline } from '../../concurrency/timing.ts';
import { isRecord } from '../../config/jsonc.ts';
import { rootCause } from '../../network/proxy.ts';
import type { ToolContext } from '../../tools/tool.ts';
import type { Log } from '../log.ts';
import { elicit } from './elicitation.ts';
import { filledIn } from './entries.ts';
import type { SignInAttempt } from './oauth.ts';
import { openTransport, type ServerTransport } from './transport.ts';

export type CallContext = Pick<ToolContext, 'signal' | 'output' | 'ask'>;

/** Not called once the connection is closed. */
export interface ConnectionListener {
  log: Log;
  listed(definitions: Definition[]): void;
  needsSignIn(): void;
  lost(cause: string): void;
}

const defaultSeconds = { connect: 30, call: 120 };

/** Deadlines of our own replace the SDK's, which cannot be paused while the user answers a question. */
const noTimeout = 2 ** 31 - 1;

/** One session with a server, from the handshake until it is lost or closed. */
export class McpConnection {
  private readonly client: Client;
  private readonly closing = new AbortController();
  private readonly calls = new Set<{ caller: CallContext; deadline: Deadline }>();
  private link?: ServerTransport;
  private listing: Promise<void> = Promise.resolve();
  private over = false;

  constructor(
    private readonly settings: McpServerSettings,
    private readonly checkout: Checkout,
    private readonly listener: ConnectionListener,
  ) {
    const { log } = listener;
    const onChanged = () => {
      this.listing = this.listing.then(() => this.list()).catch((error) => log.add(causeOf(error)));
    };
    this.client = new Client(
      { name: 'tenon', version },
      {
        capabilities: { roots: {}, elicitation: { form: { applyDefaults: true } } },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged } },
        logger: log,
      },
    );
    this.client.onerror = (error) => this.over || log.add(causeOf(error));
    this.client.setNotificationHandler('notifications/message', ({ params: { level, data } }) =>
      log.add(`${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}`),
    );
    // Only a program on the project's own machine has any use for its path.
    const roots = settings.url ? [] : [{ uri: pathToFileURL(checkout.root).href }];
    this.client.setRequestHandler('roots/list', () => ({ roots }));
    this.client.setRequestHandler('elicitation/create', ({ params }) => {
      // A question does not say which call it is about; with several running, it could reach the wrong session.
      const [call, ...others] = this.calls;
      if (!call || others.length > 0) return { action: 'cancel' };
      return call.deadline.excluding(elicit(params, call.caller.ask));
    });
  }

  get signedIn(): boolean {
    return this.link?.account?.signedIn ?? false;
  }

  /** Never rejects: the listener is told the outcome. */
  async open(): Promise<void> {
    const seconds = this.settings.timeoutSeconds ?? defaultSeconds.connect;
    const deadline = new Deadline(seconds, `It did not answer within ${seconds} s.`, this.closing.signal);
    await deadline.within(this.handshake()).catch((error) => this.fail(error));
  }

  /** Gives nothing if the server no longer knows the session. */
  async call(name: string, args: Record<string, unknown>, caller: CallContext): Promise<CallToolResult | undefined> {
    const seconds = this.settings.timeoutSeconds ?? defaultSeconds.call;
    const deadline = new Deadline(seconds, `The MCP server was silent for ${seconds} s.`, caller.signal);
    const call = { caller, deadline };
    this.calls.add(call);
    try {
      const answer = this.client.callTool(
        { name, arguments: args },
        {
          signal: deadline.signal,
          timeout: noTimeout,
          onprogress({ progress, total, message }) {
            deadline.renew();
            caller.output(`${message ?? (total ? `${progress} of ${total}` : progress)}\n`);
          },
        },
      );
      const result = await deadline.within(answer);
      // If the call has changed the list of tools, the next request should have the new one.
      await this.listing;
      return result;
    } catch (error) {
      const forgotten = error instanceof SdkHttpError && error.status === 404;
      if (forgotten || error instanceof UnauthorizedError || error instanceof TypeError) await this.fail(error);
      if (!forgotten) throw error instanceof ProtocolError ? error : new Error(causeOf(error));
    } finally {
      this.calls.delete(call);
    }
  }

  async signIn(): Promise<SignInAttempt | undefined> {
    return this.link?.account?.signIn(this.closing.signal);
  }

  async signOut(): Promise<void> {
    await this.link?.account?.invalidateCredentials('all');
  }

  async close(): Promise<void> {
    this.over = true;
    this.closing.abort();
    await this.link?.close();
  }

  private async handshake(): Promise<void> {
    const secrets = secretsOf(this.checkout);
    const [settings] = await Promise.all([filledIn(this.settings, this.checkout.config), secrets.update()]);
    // A server may repeat its key in its log or in an error.
    for (const { value, name } of secretVariables({ ...settings.env, ...settings.headers }))
      secrets.addValue(value, `${name} of an MCP server`);
    this.listener.log.mask = (line) => secrets.masker().text(line);
    const link = await openTransport(settings, this.checkout, this.listener.log);
    if (this.over) return;
    this.link = link;
    await this.client.connect(link.transport, { timeout: noTimeout });
    const { onmessage } = link.transport;
    link.transport.onmessage = (message, extra) => onmessage?.(withRepairedTools(message), extra);
    this.client.onclose = () => void this.fail(new Error('It closed the connection.'));
    await this.list();
  }

  private async list(): Promise<void> {
    const offered = this.client.getServerCapabilities()?.tools;
    const timeout = (this.settings.timeoutSeconds ?? defaultSeconds.connect) * 1000;
    const { tools } = offered ? await this.client.listTools({}, { cacheMode: 'refresh', timeout }) : { tools: [] };
    if (!this.over) this.listener.listed([...new Map(tools.map((tool) => [tool.name, tool])).values()]);
  }

  private async fail(error: unknown): Promise<void> {
    if (this.over) return;
    this.over = true;
    if (error instanceof UnauthorizedError && this.link?.account) this.listener.needsSignIn();
    else this.listener.lost(this.link?.ending() ?? causeOf(error));
    await this.link?.close();
  }
}

/** The SDK refuses a whole list of tools over one faulty definition, so it gets only what Tenon uses, in valid form. */
function withRepairedTools(message: JSONRPCMessage): JSONRPCMessage {
  if (!('result' in message) || !Array.isArray(message.result.tools) || 'content' in message.result) return message;
  const tools = message.result.tools.filter(isRecord).flatMap(({ name, title, description, inputSchema }) => {
    const schema = isRecord(inputSchema) ? inputSchema : {};
    const { properties, required, ...rest } = schema;
    const repaired = {
      ...rest,
      type: 'object',
      ...(isRecord(properties) && { properties }),
      ...(Array.isArray(required) && { required: required.map(String) }),
    };
    const said = [description, title].find((text) => typeof text === 'string');
    return typeof name === 'string' ? { name, description: said, inputSchema: repaired } : [];
  });
  return { ...message, result: { ...message.result, tools } };
}

/** An HTTP error may quote a whole page. */
function causeOf(error: unknown): string {
  const status = error instanceof SdkHttpError ? `HTTP ${error.status}. ` : '';
  const text = messageOf(error instanceof TypeError ? rootCause(error) : error);
  return `${status}${text}`.replace(/\s+/g, ' ').slice(0, 500);
}
