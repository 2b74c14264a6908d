import { SSEClientTransport, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import type { McpServerSettings } from '../../../shared/settings/extensions.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { unlessAborted } from '../../concurrency/timing.ts';
import { proxiedFetch } from '../../network/proxy.ts';
import type { Log } from '../log.ts';
import { Account, machineCredentials } from './oauth.ts';
import { ProcessTransport } from './stdio.ts';

/** The way to a server. */
export interface Link {
  transport: Transport;
  /** Present where the user can sign in. */
  account?: Account;
  /** How the server's program ended, if it has. */
  ending(): string | undefined;
  close(): Promise<void>;
}

export async function linkTo(settings: McpServerSettings, checkout: Checkout, log: Log): Promise<Link> {
  const { command, url } = settings;
  if (command && url) throw new Error('It has both a "command" and a "url". Keep one.');
  if (url) return httpLink(url, settings, checkout, log);
  if (!command) throw new Error('It needs a "command" or a "url".');
  const transport = new ProcessTransport({ ...settings, command }, checkout, log);
  return { transport, ending: () => transport.ending, close: () => transport.close() };
}

async function httpLink(address: string, settings: McpServerSettings, checkout: Checkout, log: Log): Promise<Link> {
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
        // Ending the session is a courtesy, which a server that is gone must not hold up.
        await unlessAborted(transport.terminateSession(), AbortSignal.timeout(1000)).catch(() => {});
      }
      await transport.close();
    },
  };
}
