import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, rename, rm, stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { codeOf, messageOf } from '../../../shared/errors.ts';
import { formatSize } from '../../../shared/format.ts';
import { type HttpResponse, send } from '../http.ts';
import { ModelError } from '../model.ts';

export interface RemoteFile {
  bytes: number;
  sha256?: string;
}

interface Fetching {
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

const mostRedirects = 5;
const stallTimeoutMs = 60_000;

/** Follows the hub's redirects to its storage. The token goes to the hub alone. */
async function open(start: URL, range: string, { env, signal }: Fetching): Promise<HttpResponse & { sha256?: string }> {
  let url = start;
  let sha256: string | undefined;
  for (let hop = 0; hop <= mostRedirects; hop++) {
    const token = url.origin === start.origin && env.HF_TOKEN?.trim();
    const headers = { range: `bytes=${range}`, ...(token && { authorization: `Bearer ${token}` }) };
    const response = await send(url, { headers, env, signal });
    sha256 ??= /^"?([0-9a-f]{64})"?$/.exec(String(response.headers['x-linked-etag']))?.[1];
    if (response.status < 300) return { ...response, sha256 };
    response.body.on('error', () => {}).destroy();
    if (response.status >= 400 || !response.headers.location) {
      const remedy = response.status < 500 ? 'Check the name; a gated model needs HF_TOKEN.' : 'Try again later.';
      throw new ModelError('rejected', `Cannot download ${start} (${response.status}). ${remedy}`);
    }
    url = new URL(response.headers.location, url);
  }
  throw new ModelError('rejected', `Cannot download ${start}: too many redirects.`);
}

function failed(url: URL, error: unknown, then: string): ModelError {
  if (error instanceof ModelError) return error;
  return new ModelError(
    'unreachable',
    `Cannot download from ${url.host}: ${messageOf(error) || codeOf(error)}. ${then}`,
  );
}

export async function inspect(url: URL, env: NodeJS.ProcessEnv): Promise<RemoteFile> {
  const { headers, body, sha256 } = await open(url, '0-0', { env, signal: AbortSignal.timeout(20_000) }).catch(
    (error) => {
      throw failed(url, error, 'Check the network, or set HF_ENDPOINT to a mirror.');
    },
  );
  body.on('error', () => {}).destroy();
  const bytes = Number(headers['content-range']?.split('/')[1] ?? headers['content-length']);
  if (!bytes) throw new ModelError('rejected', `${url.host} does not say how large the model is.`);
  return { bytes, sha256 };
}

export async function bytesFetched(path: string): Promise<number> {
  return (await stat(`${path}.part`).catch(() => undefined))?.size ?? 0;
}

async function fetchRest(
  url: URL,
  part: string,
  from: number,
  { env, signal }: Fetching,
  advance: (bytes: number) => void,
) {
  const stalled = new AbortController();
  const silence = setTimeout(() => stalled.abort(), stallTimeoutMs);
  try {
    const response = await open(url, `${from}-`, { env, signal: AbortSignal.any([signal, stalled.signal]) });
    // A server that ignores the range starts over.
    let done = response.status === 206 ? from : 0;
    const file = createWriteStream(part, { flags: done > 0 ? 'a' : 'w' });
    async function* counted(chunks: AsyncIterable<Buffer>) {
      for await (const chunk of chunks) {
        yield chunk;
        silence.refresh();
        done += chunk.length;
        advance(done);
      }
    }
    await pipeline(response.body, counted, file);
  } finally {
    clearTimeout(silence);
  }
}

async function isIntact(part: string, { bytes, sha256 }: RemoteFile): Promise<boolean> {
  if ((await stat(part)).size !== bytes) return false;
  if (!sha256) return true;
  const hash = createHash('sha256');
  await pipeline(createReadStream(part), hash);
  return hash.digest('hex') === sha256;
}

/** Goes on from what an earlier try left, and for as long as tries get further. `path` appears only once it is whole. */
export async function downloadModelFile(
  url: URL,
  path: string,
  remote: RemoteFile,
  fetching: Fetching,
  advance: (bytes: number) => void,
) {
  const part = `${path}.part`;
  await mkdir(dirname(path), { recursive: true });
  let have = await bytesFetched(path);
  const { bavail, bsize } = await statfs(dirname(path));
  if (bavail * bsize < remote.bytes - have) {
    throw new ModelError(
      'rejected',
      `The model needs ${formatSize(remote.bytes - have)}, but ${dirname(path)} has ${formatSize(bavail * bsize)} free.`,
    );
  }
  while (have < remote.bytes) {
    const error = await fetchRest(url, part, have, fetching, advance).catch((caught: unknown) => caught);
    fetching.signal.throwIfAborted();
    const before = have;
    have = await bytesFetched(path);
    if (have <= before) throw failed(url, error ?? 'the file ends early', 'Trying again resumes where it stopped.');
  }
  if (await isIntact(part, remote)) return rename(part, path);
  await rm(part);
  throw new ModelError('rejected', 'The downloaded model does not match its checksum and was deleted. Try again.');
}
