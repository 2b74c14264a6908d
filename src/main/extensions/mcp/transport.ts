import { posix, resolve } from 'node:path';
import {
  type JSONRPCMessage,
  ReadBuffer,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { codeOf, messageOf } from '../../../shared/errors.ts';
import type { McpServerSettings } from '../../../shared/settings/extensions.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { unlessAborted } from '../../concurrency/timing.ts';
import { expandTilde } from '../../config/paths.ts';
import type { Process } from '../../host/processes.ts';
import { proxiedFetch } from '../../network/proxy.ts';
import type { Log } from '../log.ts';
import { Account, machineCredentials } from './oauth.ts';

/** The transport to a server, over stdio or HTTP. */
export interface ServerTransport {
  transport: Transport;
  /** Present where the user can sign in. */
  account?: Account;
  /** How the server's program ended, if it has. */
  ending(): string | undefined;
  close(): Promise<void>;
}

export async function openTransport(
  settings: McpServerSettings,
  checkout: Checkout,
  log: Log,
): Promise<ServerTransport> {
  const { command, url } = settings;
  if (command && url) throw new Error('It has both a "command" and a "url". Keep one.');
  if (url) return httpTransport(url, settings, checkout, log);
  if (!command) throw new Error('It needs a "command" or a "url".');
  const transport = new ProcessTransport({ ...settings, command }, checkout, log);
  return { transport, ending: () => transport.ending, close: () => transport.close() };
}

async function httpTransport(
  address: string,
  settings: McpServerSettings,
  checkout: Checkout,
  log: Log,
): Promise<ServerTransport> {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error('Its "url" must start with http:// or https://.');
  const { type, headers = {}, oauth = {} } = settings;
  const hasToken = Object.keys(headers).some((name) => name.toLowerCase() === 'authorization');
  const unattended = oauth.grant === 'client_credentials';
  const finish = (answer: URLSearchParams): Promise<void> => transport.finishAuth(answer);
  const account = hasToken || unattended ? undefined : await Account.open(url, oauth, checkout.config, finish);
  if (account) account.sdkLogger = log;
  const authProvider = unattended ? machineCredentials(oauth, log) : account;

  const options = { authProvider, requestInit: { headers }, fetch: proxiedFetch(checkout.config.env) };
  const transport =
    type === 'sse' ? new SSEClientTransport(url, options) : new StreamableHTTPClientTransport(url, options);
  return {
    transport,
    account,
    ending: () => undefined,
    async close() {
      if (transport instanceof StreamableHTTPClientTransport) {
        // Ending the session is optional, so a server that is gone must not delay closing.
        await unlessAborted(transport.terminateSession(), AbortSignal.timeout(1000)).catch(() => {});
      }
      await transport.close();
    },
  };
}

/**
 * The stdio transport over a process on the checkout's host. Unlike the SDK's own, that has the login PATH,
 * works over SSH, and ends with all its descendants.
 */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** How the program ended, once it has. */
  ending?: string;
  private process?: Promise<Process>;
  private readonly buffer = new ReadBuffer();

  constructor(
    private readonly settings: McpServerSettings & { command: string },
    private readonly checkout: Checkout,
    private readonly log: Log,
  ) {}

  async start(): Promise<void> {
    this.process = this.spawn();
    const { stdin, stdout, stderr, exited } = await this.process.catch((error) => {
      throw new Error(this.startFailure(error));
    });
    // A write to a program that has ended fails; its exit says why.
    stdin?.on('error', () => {});
    stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    stderr.setEncoding('utf8').on('data', (text: string) => this.log.write(text));
    void exited
      .then(({ code, signal }) => (signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`))
      .catch((error) => this.startFailure(error))
      .then((ending) => {
        this.ending ??= ending;
        this.onclose?.();
      });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    (await this.process)?.stdin?.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    const process = await this.process?.catch(() => undefined);
    process?.stdin?.end();
    await process?.kill();
  }

  private async spawn(): Promise<Process> {
    const { host, root } = this.checkout;
    const { command, args = [], cwd = '.', env = {} } = this.settings;
    const expanded = (text: string) => expandTilde(text, () => host.machine.home);
    const variables = Object.entries(env).map(([name, value]) => [name, expanded(value)]);
    return host.spawn({
      program: expanded(command),
      args: args.map(expanded),
      cwd: (host.remote ? posix.resolve : resolve)(root, expanded(cwd)),
      env: { ...(await host.environment()), ...Object.fromEntries(variables) },
      stdin: true,
    });
  }

  private startFailure(error: unknown): string {
    const cause = codeOf(error) === 'ENOENT' ? 'the program or its folder was not found' : messageOf(error);
    return `${this.settings.command} could not be started: ${cause}.`;
  }

  private receive(chunk: Buffer): void {
    try {
      this.buffer.append(chunk);
    } catch (error) {
      this.ending ??= `It sent a message that is too long. ${messageOf(error)}.`;
      void this.close();
    }
    for (;;) {
      try {
        const message = this.buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        this.log.add('Ignored a line of output that is not an MCP message.');
      }
    }
  }
}
