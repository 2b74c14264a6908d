import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { OAuthAuth, OAuthCredential } from '@earendil-works/pi-ai';
import { codeOf, messageOf } from '../../shared/errors.ts';
import { parseJson } from '../../shared/json.ts';
import type { KeyPlace } from '../../shared/protocol/models.ts';
import { deleteKey, savedKey, savedKeyPlace, saveKey } from '../config/secrets.ts';
import { proxyFor } from '../network/proxy.ts';
import { openSqlite } from '../store/sqlite.ts';
import { ModelError } from './model.ts';
import type { Machine, Server } from './server.ts';

const refreshEarly = 5 * 60_000;
const refreshSeconds = 20;

/** An account's tokens are saved as a key is, and so reach only the address that they were given for. */
const entryOf = ({ baseUrl }: Server) => `${baseUrl} sign-in`;

export function signInPlace(server: Server, machine: Machine): KeyPlace | undefined {
  return server.vendor?.account ? savedKeyPlace(entryOf(server), machine) : undefined;
}

export function signInAgain({ vendor }: Server): string {
  return `Sign in again in the app's model settings, or with "tenon login ${vendor?.name}".`;
}

/** A refresh token works once, so processes take turns. SQLite's lock is one that ends with a process that is killed. */
async function exclusively<Result>({ home }: Machine, work: () => Promise<Result>): Promise<Result> {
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

async function savedTokens(server: Server, machine: Machine): Promise<OAuthCredential | undefined> {
  return parseJson((await savedKey(entryOf(server), machine)) ?? '') as OAuthCredential | undefined;
}

export function saveTokens(server: Server, tokens: OAuthCredential, machine: Machine): Promise<void> {
  return exclusively(machine, () => saveKey(entryOf(server), JSON.stringify(tokens), machine));
}

/** False if the user was not signed in. */
export async function signOut(server: Server, machine: Machine): Promise<boolean> {
  if (!signInPlace(server, machine)) return false;
  await exclusively(machine, () => deleteKey(entryOf(server), machine));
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

export async function signInFlow({ catalogue = '', baseUrl }: Server, { env }: Machine): Promise<OAuthAuth> {
  const { oauth } = (await (await import('./hosted/catalogue.ts')).loadProvider(catalogue)).auth;
  if (!oauth) throw new Error(`${baseUrl} has no sign-in.`);
  await useProxyForSignIn(env);
  return oauth;
}

const isFresh = ({ expires }: OAuthCredential) => expires - Date.now() > refreshEarly;

async function renewed(server: Server, machine: Machine): Promise<OAuthCredential | undefined> {
  // Another process may have renewed them, or signed out, while this one waited.
  const tokens = await savedTokens(server, machine);
  if (!tokens || isFresh(tokens)) return tokens;
  const flow = await signInFlow(server, machine);
  const next = await flow.refresh(tokens, AbortSignal.timeout(refreshSeconds * 1000)).catch((error) => {
    if (tokens.expires > Date.now()) return tokens;
    const cause = `The sign-in to ${server.vendor?.account} could not be renewed: ${messageOf(error)}.`;
    throw /\(40[013]\)/.test(cause)
      ? new ModelError('auth', `${cause} ${signInAgain(server)}`)
      : new ModelError('unreachable', cause);
  });
  if (next !== tokens) await saveKey(entryOf(server), JSON.stringify(next), machine);
  return next;
}

/** Nothing, if the user is not signed in. */
export async function accessToken(server: Server, machine: Machine): Promise<string | undefined> {
  const tokens = await savedTokens(server, machine);
  return (!tokens || isFresh(tokens) ? tokens : await exclusively(machine, () => renewed(server, machine)))?.access;
}
