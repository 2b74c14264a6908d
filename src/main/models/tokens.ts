import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { OAuthAuth, OAuthCredential } from '@earendil-works/pi-ai';
import { codeOf, messageOf } from '../../shared/errors.ts';
import { parseJson } from '../../shared/json.ts';
import type { KeyPlace } from '../../shared/protocol/models.ts';
import type { HomeAndEnv } from '../config/config.ts';
import { deleteKey, savedKey, savedKeyPlace, saveKey } from '../config/secrets.ts';
import { proxyFor } from '../network/proxy.ts';
import { openSqlite } from '../store/sqlite.ts';
import { ModelError } from './model.ts';
import type { ModelServer } from './server.ts';

const refreshEarly = 5 * 60_000;
const refreshSeconds = 20;

/** An account's tokens are saved as a key is, and so reach only the address that they were given for. */
const entryOf = ({ baseUrl }: ModelServer) => `${baseUrl} sign-in`;

export function signInPlace(server: ModelServer, config: HomeAndEnv): KeyPlace | undefined {
  return server.vendor?.account ? savedKeyPlace(entryOf(server), config) : undefined;
}

export function signInAgain({ vendor }: ModelServer): string {
  return `Sign in again in the app's model settings, or with "tenon login ${vendor?.name}".`;
}

/** A refresh token works once, so processes take turns. SQLite's lock is one that ends with a process that is killed. */
async function exclusively<Result>({ home }: HomeAndEnv, work: () => Promise<Result>): Promise<Result> {
  mkdirSync(join(home, 'secrets'), { recursive: true, mode: 0o700 });
  const lock = openSqlite(join(home, 'secrets', 'sign-in.lock'), { timeout: 0 });
  try {
    for (const deadline = Date.now() + 3000 * refreshSeconds; ; await setTimeout(50)) {
      try {
        lock.exec('BEGIN IMMEDIATE');
        break;
      } catch (error) {
        if (codeOf(error) !== 'SQLITE_BUSY') throw error;
        if (Date.now() > deadline) throw new Error('Another Tenon is renewing the sign-in, and does not finish.');
      }
    }
    return await work();
  } finally {
    lock.close();
  }
}

async function savedTokens(server: ModelServer, config: HomeAndEnv): Promise<OAuthCredential | undefined> {
  return parseJson((await savedKey(entryOf(server), config)) ?? '') as OAuthCredential | undefined;
}

export function saveTokens(server: ModelServer, tokens: OAuthCredential, config: HomeAndEnv): Promise<void> {
  return exclusively(config, () => saveKey(entryOf(server), JSON.stringify(tokens), config));
}

/** False if the user was not signed in. */
export async function signOut(server: ModelServer, config: HomeAndEnv): Promise<boolean> {
  if (!signInPlace(server, config)) return false;
  await exclusively(config, () => deleteKey(entryOf(server), config));
  return true;
}

const signInOrigins = ['https://auth.openai.com', 'https://openrouter.ai'];
let proxied = false;

/** The library signs in with the global `fetch`, which knows no proxy. Its other users are left as they are. */
async function useProxyForSignIn(env: NodeJS.ProcessEnv): Promise<void> {
  const proxy = await proxyFor(new URL('https://auth.openai.com'), env);
  if (!proxy || proxied) return;
  proxied = true;
  const { getGlobalDispatcher, setGlobalDispatcher } = await import('undici');
  setGlobalDispatcher(
    getGlobalDispatcher().compose(
      (direct) => (options, handler) =>
        signInOrigins.includes(String(options.origin)) ? proxy.dispatch(options, handler) : direct(options, handler),
    ),
  );
}

export async function signInFlow({ catalogue = '', baseUrl }: ModelServer, { env }: HomeAndEnv): Promise<OAuthAuth> {
  const { oauth } = (await (await import('./hosted/catalogue.ts')).loadProvider(catalogue)).auth;
  if (!oauth) throw new Error(`${baseUrl} has no sign-in.`);
  await useProxyForSignIn(env);
  return oauth;
}

const isFresh = ({ expires }: OAuthCredential) => expires - Date.now() > refreshEarly;

async function renewed(server: ModelServer, config: HomeAndEnv): Promise<OAuthCredential | undefined> {
  // Another process may have renewed them, or signed out, while this one waited.
  const tokens = await savedTokens(server, config);
  if (!tokens || isFresh(tokens)) return tokens;
  const flow = await signInFlow(server, config);
  const next = await flow.refresh(tokens, AbortSignal.timeout(refreshSeconds * 1000)).catch((error) => {
    if (tokens.expires > Date.now()) return tokens;
    const cause = `The sign-in to ${server.vendor?.account} could not be renewed: ${messageOf(error)}.`;
    throw /\(40[013]\)/.test(cause)
      ? new ModelError('auth', `${cause} ${signInAgain(server)}`)
      : new ModelError('unreachable', cause);
  });
  if (next !== tokens) await saveKey(entryOf(server), JSON.stringify(next), config);
  return next;
}

/** Nothing, if the user is not signed in. */
export async function accessToken(server: ModelServer, config: HomeAndEnv): Promise<string | undefined> {
  const tokens = await savedTokens(server, config);
  return (!tokens || isFresh(tokens) ? tokens : await exclusively(config, () => renewed(server, config)))?.access;
}
