import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import type { Response } from 'undici';
import { messageOf } from '../../shared/errors.ts';
import { hostnameOf, isPrivateAddress, looksInternal, parseWebUrl } from './address.ts';
import { mayUseProxy, ownDispatcher, rootCause } from './proxy.ts';

export const webLimits = { bytes: 5 * 2 ** 20, seconds: 30, redirects: 5 };

export interface Download {
  /** Where the redirects ended. */
  url: URL;
  contentType: string;
  bytes: Buffer;
}

export interface DownloadOptions {
  signal: AbortSignal;
  /** Names the proxy, if there is one. */
  env?: NodeJS.ProcessEnv;
  /** Sent to the first origin only, as they may hold a key. */
  headers?: Record<string, string>;
  /** Rejects to prevent a request. The time that it takes does not count towards the limit. */
  approve(url: URL, isPrivate: boolean): Promise<void>;
  limits?: typeof webLimits;
}

const commonHeaders = {
  'user-agent': 'Mozilla/5.0 (compatible; Tenon)',
  accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
};

/** A GET that has each request approved, and connects only to the addresses that were checked, or to the proxy. */
export async function download(first: URL, options: DownloadOptions): Promise<Download> {
  const { limits = webLimits, env = {} } = options;
  let url = first;
  for (let hop = 0; hop <= limits.redirects; hop++) {
    const addresses = await resolve(url, env);
    options.signal.throwIfAborted();
    const isPrivate = addresses[0] ? addresses.some(({ address }) => isPrivateAddress(address)) : looksInternal(url);
    await options.approve(url, isPrivate);
    const headers = { ...commonHeaders, ...(url.origin === first.origin && options.headers) };
    const answer = await get(url, addresses, { ...options, headers, limits, env });
    if (!(answer instanceof URL)) return answer;
    url = answer;
  }
  throw new Error(`${first} redirects more than ${limits.redirects} times.`);
}

const notFound = (url: URL) => new Error(`The host ${url.hostname} was not found.`);

/** Behind a proxy it is common that only the proxy can look up a public name. There are no addresses then. */
async function resolve(url: URL, env: NodeJS.ProcessEnv): Promise<LookupAddress[]> {
  return lookup(hostnameOf(url), { all: true }).catch(() => {
    if (mayUseProxy(url, env)) return [];
    throw notFound(url);
  });
}

/** Gives the content, or the URL that the server redirects to. */
async function get(url: URL, addresses: LookupAddress[], options: Required<DownloadOptions>): Promise<Download | URL> {
  const { fetch } = await import('undici');
  const pinned: LookupFunction = (_host, _options, found) => found(addresses[0] ? null : notFound(url), addresses);
  const dispatcher = await ownDispatcher(url, options.env, pinned);
  const timeout = AbortSignal.timeout(options.limits.seconds * 1000);
  const signal = AbortSignal.any([options.signal, timeout]);
  try {
    const response = await fetch(url, { dispatcher, signal, headers: options.headers, redirect: 'manual' });
    const location = response.headers.get('location');
    if (location && response.status >= 300 && response.status < 400) return parseWebUrl(location, url);
    if (!response.ok) throw new Error(`${url} answered ${response.status} ${response.statusText}`.trim());
    const contentType = response.headers.get('content-type') ?? 'text/plain';
    return { url, contentType, bytes: await readAtMost(response, options.limits.bytes) };
  } catch (error) {
    options.signal.throwIfAborted();
    if (timeout.aborted) throw new Error(`${url} did not answer in full within ${options.limits.seconds} s.`);
    if (!(error instanceof TypeError)) throw error;
    throw new Error(`Could not fetch ${url}: ${messageOf(rootCause(error))}`);
  } finally {
    await dispatcher.destroy();
  }
}

/** Counts bytes after decompression. */
async function readAtMost(response: Response, limit: number): Promise<Buffer> {
  const tooLarge = new Error(`${response.url} is larger than the limit of ${limit / 2 ** 20} MiB.`);
  if (Number(response.headers.get('content-length')) > limit) throw tooLarge;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > limit) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
