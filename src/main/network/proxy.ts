import type { LookupFunction } from 'node:net';
import type { Dispatcher } from 'undici';

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostname);
}

/** What `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY` say, in either case. This computer is never proxied. */
function proxySettings(url: URL, env: NodeJS.ProcessEnv) {
  const variable = (name: string) => (env[name] || env[name.toUpperCase()] || '').trim();
  const [httpProxy, httpsProxy] = ['http_proxy', 'https_proxy']
    .map((name) => variable(name) || variable('all_proxy'))
    .map((address) => (!address || address.includes('://') ? address : `http://${address}`));
  if (isLoopback(url) || url.hostname.endsWith('.localhost')) return undefined;
  if (!(httpProxy || (httpsProxy && url.protocol === 'https:'))) return undefined;
  return { httpProxy, httpsProxy, noProxy: variable('no_proxy'), proxyTunnel: false };
}

export function mayUseProxy(url: URL, env: NodeJS.ProcessEnv): boolean {
  return proxySettings(url, env) !== undefined;
}

/** The user's proxy for `url`, for a connection that is made without undici. */
export function upstreamProxy(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const settings = proxySettings(url, env);
  if (!settings) return undefined;
  const secure = url.protocol === 'https:';
  const isExempt = (entry: string) => {
    const [, name, port] = /^\*?\.?(.*?)(?::(\d+))?$/.exec(entry.toLowerCase()) ?? [];
    const onPort = !port || port === (url.port || (secure ? '443' : '80'));
    return entry === '*' || (name && onPort && `.${url.hostname}`.endsWith(`.${name}`));
  };
  if (settings.noProxy.split(/[,\s]+/).some(isExempt)) return undefined;
  return new URL((secure && settings.httpsProxy) || settings.httpProxy || '');
}

const shared = new Map<string, Dispatcher>();

/** The dispatcher for `url` if a proxy is set. Without one this gives nothing, and loads nothing. */
export async function proxyFor(url: URL, env: NodeJS.ProcessEnv): Promise<Dispatcher | undefined> {
  const settings = proxySettings(url, env);
  if (!settings) return undefined;
  const { EnvHttpProxyAgent } = await import('undici');
  const key = JSON.stringify(settings);
  if (!shared.has(key)) shared.set(key, new EnvHttpProxyAgent(settings));
  return shared.get(key);
}

/** A dispatcher for one request, which the caller destroys. A direct connection finds its addresses with `lookup`. */
export async function ownDispatcher(url: URL, env: NodeJS.ProcessEnv, lookup: LookupFunction): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import('undici');
  const settings = proxySettings(url, env);
  const connect = { lookup, autoSelectFamily: true };
  return settings ? new EnvHttpProxyAgent({ ...settings, connect }) : new Agent({ connect });
}

/** `fetch` says only "fetch failed", and keeps the reason, such as a proxy's refusal, in a chain of causes. */
export function rootCause(error: unknown): unknown {
  const cause = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return cause ? rootCause(cause) : error;
}

/** `fetch` for a library that makes its own requests, through the proxy that `env` names. */
export function proxiedFetch(env: NodeJS.ProcessEnv): (url: string | URL, init?: RequestInit) => Promise<Response> {
  return async (url, init) => {
    const dispatcher = await proxyFor(new URL(url), env);
    return fetch(url, { ...init, dispatcher } as RequestInit);
  };
}
