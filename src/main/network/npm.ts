import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import { parse } from 'ini';
import registryFetch from 'npm-registry-fetch';
import { extract } from 'tar/extract';
import { messageOf } from '../../shared/errors.ts';
import { expandTilde } from '../config/paths.ts';
import { upstreamProxy } from './proxy.ts';

export interface PinnedPackage {
  /** Where it goes, such as `node_modules/tar`. */
  path: string;
  name: string;
  version: string;
  /** `sha512-` and the tarball's hash in base64, as in a lock file. */
  integrity: string;
}

export interface Installing {
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Whether a file of a package is wanted. */
  keep(path: string): boolean;
  /** Told of each piece that arrives. */
  received(bytes: number): void;
}

const parallelDownloads = 6;

/** npm's settings: its global file, the user's `.npmrc`, then the `npm_config_` variables. */
function npmSettings(env: NodeJS.ProcessEnv): Record<string, string> {
  const variables = Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => {
      const key = /^npm_config_(.+)/i.exec(name)?.[1];
      if (!key || !value) return [];
      return [[key.startsWith('//') ? key : key.replace(/(?!^)_/g, '-').toLowerCase(), value]];
    }),
  );
  const home = env.HOME ?? homedir();
  const expand = (text: string) => text.replace(/\$\{(\w+)\??\}/g, (_, name) => env[name] ?? '');
  const read = (path: string) =>
    Object.entries(existsSync(path) ? parse(readFileSync(path, 'utf8')) : {}).map(([key, value]) => [
      expand(key.replace(/^\ufeff/, '')),
      expandTilde(expand([value].flat().join(key === 'ca' ? '\n' : ',')), () => home),
    ]);
  const nodePrefix = join(process.execPath, process.platform === 'win32' ? '..' : '../..');
  const globalFile = variables.globalconfig ?? join(nodePrefix, 'etc', 'npmrc');
  const userFile = variables.userconfig ?? join(home, '.npmrc');
  return { ...Object.fromEntries([...read(globalFile), ...read(userFile)]), ...variables };
}

async function fetchTarball(pinned: PinnedPackage, { env, signal, received }: Installing): Promise<Buffer> {
  const { name, version, integrity } = pinned;
  const settings = npmSettings(env);
  // Registries and their tokens have the same keys in the library as in the file.
  const registries = Object.fromEntries(Object.entries(settings).filter(([key]) => /^(registry$|@|\/\/)/.test(key)));
  const address = registryFetch.pickRegistry(name, registries);
  const registry = URL.parse(address);
  if (!registry) throw new Error(`npm's registry setting is not an address: ${address}`);
  const proxy = [settings['https-proxy'], settings.proxy].find((each) => each?.includes('://'));
  const options = {
    ...registries,
    spec: name,
    proxy: proxy ?? upstreamProxy(registry, env)?.href,
    noProxy: settings.noproxy,
    ca: settings.cafile ? readFileSync(settings.cafile, 'utf8') : settings.ca || undefined,
    strictSSL: settings['strict-ssl'] !== 'false',
    retry: { retries: 2, minTimeout: 300 },
    signal,
  };
  const chunks: Uint8Array[] = [];
  try {
    const { body } = await registryFetch(`/${name}/-/${posix.basename(name)}-${version}.tgz`, options);
    for await (const chunk of body) {
      chunks.push(chunk as Uint8Array);
      received(chunk.length);
    }
  } catch (error) {
    const cause = messageOf(error).replace(/^request to .* reason: | - GET .*/gs, '');
    throw new Error(
      `${name} could not be downloaded from ${registry.host} (${cause}). Check the network, or the registry in ~/.npmrc.`,
    );
  }
  // The library's own check covers only the status 200.
  const tarball = Buffer.concat(chunks);
  if (`sha512-${createHash('sha512').update(tarball).digest('base64')}` === integrity) return tarball;
  throw new Error(`${name} from ${registry.host} does not match its checksum.`);
}

/** Unpacks exactly these packages into `folder`, from the user's registry. It needs no npm and runs no script. */
export async function installPackages(
  packages: PinnedPackage[],
  folder: string,
  installing: Installing,
): Promise<void> {
  const failed = new AbortController();
  const stopped = AbortSignal.any([installing.signal, failed.signal]);
  const waiting = [...packages];
  async function work() {
    for (let next = waiting.pop(); next && !stopped.aborted; next = waiting.pop()) {
      const cwd = join(folder, next.path);
      const file = `${cwd}.tgz`;
      await mkdir(cwd, { recursive: true });
      await writeFile(file, await fetchTarball(next, { ...installing, signal: stopped }));
      await extract({
        ...{ file, cwd, strip: 1, strict: true, preserveOwner: false },
        // Each piece is inflated on this thread.
        maxReadSize: 2 ** 18,
        filter: (path, entry) => 'type' in entry && entry.type === 'File' && installing.keep(path),
      });
      await rm(file);
    }
  }
  // All of them end before this does, so the caller can remove the folder.
  await Promise.all(Array.from({ length: parallelDownloads }, () => work().catch((error) => failed.abort(error))));
  stopped.throwIfAborted();
}
