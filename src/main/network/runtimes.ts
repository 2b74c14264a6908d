import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { HomeAndEnv } from '../config/config.ts';
import { packagePath } from '../config/paths.ts';
import { localHost } from '../host/local/index.ts';
import type { Installing, PinnedPackage } from './npm.ts';

/** Installs a list that `scripts/pin-runtimes.js` wrote. `folder` appears only once it is whole. */
export async function installRuntime(list: 'llama' | 'node', folder: string, installing: Installing): Promise<void> {
  const here = `${process.platform}-${process.arch}`;
  const all: (PinnedPackage & { platform?: string })[] = JSON.parse(
    await readFile(packagePath('resources', `${list}-packages.json`), 'utf8'),
  );
  if (!all.some(({ platform }) => platform === here)) throw new Error(`There is no ready build for ${here}.`);
  const packages = all.filter(({ platform = here }) => platform === here);
  const { installPackages } = await import('./npm.ts');
  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}.`);
  try {
    await installPackages(packages, draft, installing);
    await rename(draft, folder);
  } catch (error) {
    // Another Tenon may have been quicker.
    if (!existsSync(folder)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Roughly, on disk. */
export const nodeBytes = 125e6;

const nodeFolder = (home: string) => join(home, 'runtimes', 'node');
const ownNode = (home: string) =>
  join(nodeFolder(home), 'node_modules/node/bin', process.platform === 'win32' ? 'node.exe' : 'node');

/** Electron cannot stand in for Node: its allocator aborts on the large blocks of memory that a model needs. */
export async function findNode({ home, env }: HomeAndEnv): Promise<string | undefined> {
  if (!process.versions.electron) return process.execPath;
  return existsSync(ownNode(home)) ? ownNode(home) : (await localHost(env, home).which(['node']))[0];
}

/** The path of a Node, which is downloaded if this computer has none. */
export async function provideNode(
  config: HomeAndEnv,
  signal: AbortSignal,
  received: Installing['received'] = () => {},
): Promise<string> {
  const found = await findNode(config);
  if (found) return found;
  const keep = (path: string) => /^package\/(bin\/|LICENSE)/.test(path);
  await installRuntime('node', nodeFolder(config.home), { env: config.env, signal, keep, received });
  return ownNode(config.home);
}
