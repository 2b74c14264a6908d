import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import {
  ClientCredentialsProvider,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  PrivateKeyJwtProvider,
  type SdkLogger,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../../shared/errors.ts';
import type { McpServerSettings } from '../../../shared/settings/extensions.ts';
import { Deadline } from '../../concurrency/timing.ts';
import type { Config } from '../../config/config.ts';
import { deleteKey, savedKey, saveKey } from '../../config/secrets.ts';

type OAuthSettings = NonNullable<McpServerSettings['oauth']>;

export interface SignInAttempt {
  /** The page to open in a browser. */
  url: string;
  finished: Promise<void>;
}

interface Saved {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
}

/** Fixed, because the address is registered with the server long before anyone listens on it. */
const defaultCallbackPort = 33_419;

/** For a client that signs in as itself, with no user. */
export function machineCredentials(oauth: OAuthSettings, logger: SdkLogger): OAuthClientProvider {
  const { clientId, clientSecret, privateKey, algorithm = 'RS256', scope, issuer: expectedIssuer } = oauth;
  const common = { scope, expectedIssuer, logger };
  if (clientId && privateKey) return new PrivateKeyJwtProvider({ ...common, clientId, privateKey, algorithm });
  if (clientId && clientSecret) return new ClientCredentialsProvider({ ...common, clientId, clientSecret });
  throw new Error('The client_credentials grant needs oauth.clientId, with a clientSecret or a privateKey.');
}

/** The user's account at one server. The SDK runs the flow; this stores its secrets, and opens no page by itself. */
export class Account implements OAuthClientProvider {
  readonly redirectUrl: URL;
  readonly clientMetadata: OAuthClientMetadata;
  readonly clientMetadataUrl?: string;
  sdkLogger?: SdkLogger;
  private readonly nonce = randomUUID();
  private verifier = '';
  private discovery?: OAuthDiscoveryState;
  private page?: URL;
  private attempt?: Promise<SignInAttempt>;

  static async open(server: URL, oauth: OAuthSettings, config: Config, finish: Account['finish']): Promise<Account> {
    // A registration holds for one client and one return address.
    const key = ['mcp', server.href, oauth.clientId, oauth.callbackPort].filter(Boolean).join(' ');
    return new Account(oauth, config, key, JSON.parse((await savedKey(key, config)) ?? '{}'), finish);
  }

  private constructor(
    private readonly oauth: OAuthSettings,
    private readonly config: Config,
    private readonly key: string,
    private saved: Saved,
    private readonly finish: (answer: URLSearchParams) => Promise<void>,
  ) {
    this.redirectUrl = new URL(`http://127.0.0.1:${oauth.callbackPort ?? defaultCallbackPort}/callback`);
    this.clientMetadataUrl = oauth.clientMetadataUrl;
    this.clientMetadata = {
      client_name: 'Tenon',
      redirect_uris: [this.redirectUrl.href],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      scope: oauth.scope,
    };
  }

  get signedIn(): boolean {
    return this.saved.tokens !== undefined;
  }

  /** Asking again while the sign-in page is open gives the same attempt. */
  signIn(signal: AbortSignal): Promise<SignInAttempt> | undefined {
    const url = this.page?.href;
    if (!url || this.attempt) return this.attempt;
    const waiting = awaitBrowser(this.redirectUrl, this.nonce, this.finish, signal);
    const forget = () => {
      this.attempt = undefined;
    };
    waiting.then(({ finished }) => finished).then(forget, forget);
    this.attempt = waiting.then(({ finished }) => ({ url, finished }));
    return this.attempt;
  }

  clientInformation(): StoredOAuthClientInformation | undefined {
    const { clientId, clientSecret, issuer = this.saved.client?.issuer } = this.oauth;
    return clientId ? { client_id: clientId, client_secret: clientSecret, issuer } : this.saved.client;
  }

  redirectToAuthorization(page: URL): void {
    if (!/^https?:$/.test(page.protocol)) throw new Error('Its sign-in page is not an http or https address.');
    this.page = page;
  }

  async invalidateCredentials(scope: 'all' | 'client' | 'tokens' | 'verifier' | 'discovery'): Promise<void> {
    if (scope === 'all' || scope === 'discovery') this.discovery = undefined;
    if (scope === 'all' || scope === 'client') await this.save({ client: undefined });
    if (scope === 'all' || scope === 'tokens') await this.save({ tokens: undefined });
  }

  state = () => this.nonce;
  tokens = () => this.saved.tokens;
  codeVerifier = () => this.verifier;
  discoveryState = () => this.discovery;
  saveTokens = (tokens: StoredOAuthTokens) => this.save({ tokens });
  saveClientInformation = (client: StoredOAuthClientInformation) => this.save({ client });

  saveCodeVerifier(verifier: string): void {
    this.verifier = verifier;
  }

  saveDiscoveryState(discovery: OAuthDiscoveryState): void {
    this.discovery = discovery;
  }

  private async save(change: Saved): Promise<void> {
    this.saved = { ...this.saved, ...change };
    if (this.saved.client || this.saved.tokens) await saveKey(this.key, JSON.stringify(this.saved), this.config);
    else await deleteKey(this.key, this.config);
  }
}

const signInSeconds = 600;

/**
 * Listens on loopback for the browser that comes back from a sign-in. `finished` settles as `accept` does.
 * A request without the right `state` did not come from that sign-in, and is refused.
 */
async function awaitBrowser(
  address: URL,
  state: string,
  accept: (answer: URLSearchParams) => Promise<void>,
  signal: AbortSignal,
): Promise<{ finished: Promise<void> }> {
  const server = createServer();
  await once(server.listen(Number(address.port), address.hostname), 'listening').catch((error) => {
    throw new Error(`Cannot wait for the sign-in (${messageOf(error)}). Set another oauth.callbackPort.`);
  });
  server.unref();

  const returned = new Promise<void>((resolve, reject) => {
    server.on('request', (request, response) => {
      const reply = (status: number, text: string, then?: () => void) =>
        response
          .writeHead(status, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' })
          .end(text, then);
      const answer = URL.parse(request.url ?? '', address.href)?.searchParams;
      if (answer?.get('state') !== state) return reply(400, 'This is not the sign-in that Tenon is waiting for.');
      accept(answer).then(
        () => reply(200, 'You are signed in. You can close this tab and go back to Tenon.', resolve),
        (error) => reply(400, `The sign-in failed: ${messageOf(error)}`, () => reject(error)),
      );
    });
  });
  const deadline = new Deadline(signInSeconds, 'The sign-in was not finished in time.', signal);
  return { finished: deadline.within(returned).finally(() => server.close()) };
}
