import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { codeOf, messageOf } from '../../../shared/errors.ts';
import { formatSize } from '../../../shared/format.ts';
import type { LocalPlan } from '../../../shared/protocol/models.ts';
import { oneAtATime } from '../../../shared/queue.ts';
import type { Progress } from '../../../shared/status.ts';
import type { HomeAndEnv } from '../../config/config.ts';
import { localProcesses } from '../../host/local/processes.ts';
import { ModelError } from '../model.ts';
import { localFile } from './catalogue.ts';
import { bytesFetched, downloadModelFile, inspect } from './download.ts';

const version = '3.22.3';
/** On disk, as measured for Linux on x64, which has the most builds. */
const runtimeBytes = 170e6;

/** The builds for the CPU and for Metal or Vulkan. Left to itself npm would add CUDA's, which are far larger. */
const builds: Record<string, string[]> = {
  'darwin-arm64': ['mac-arm64-metal'],
  'darwin-x64': ['mac-x64'],
  'linux-arm64': ['linux-arm64'],
  'linux-x64': ['linux-x64', 'linux-x64-vulkan'],
  'win32-arm64': ['win-arm64'],
  'win32-x64': ['win-x64', 'win-x64-vulkan'],
};

export function runtimeFolder(home: string): string {
  return join(home, 'runtimes', `node-llama-cpp-${version}`);
}

let login: Promise<Record<string, string>> | undefined;

/** With the login PATH, where an app started from a launcher finds npm and Node. */
export async function runtimeEnvironment({ env }: HomeAndEnv): Promise<NodeJS.ProcessEnv> {
  login ??= localProcesses(env).environment();
  return { ...env, PATH: (await login).PATH };
}

async function installRuntime(config: HomeAndEnv, signal: AbortSignal): Promise<void> {
  const platform = `${process.platform}-${process.arch}`;
  const packages = builds[platform]?.map((build) => `@node-llama-cpp/${build}`);
  if (!packages)
    throw new ModelError('rejected', `llama.cpp has no ready build for ${platform}. Use a model server instead.`);
  const folder = runtimeFolder(config.home);
  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}.`);
  try {
    const dependencies = Object.fromEntries(['node-llama-cpp', ...packages].map((name) => [name, version]));
    await writeFile(join(draft, 'package.json'), JSON.stringify({ private: true, dependencies }));
    const flags = ['--omit=optional', '--omit=peer', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    await promisify(execFile)('npm', ['install', '--prefix=.', ...flags], {
      cwd: draft,
      env: await runtimeEnvironment(config),
      signal,
      shell: process.platform === 'win32',
    });
    await rename(draft, folder);
  } catch (error) {
    signal.throwIfAborted();
    if (existsSync(folder)) return;
    const cause =
      codeOf(error) === 'ENOENT'
        ? 'It needs Node.js with npm, which is not on the PATH.'
        : messageOf(error).slice(0, 600);
    throw new ModelError('rejected', `Cannot install llama.cpp's runtime: ${cause}`);
  } finally {
    await rm(draft, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function planLocal(model: string, config: HomeAndEnv): Promise<LocalPlan> {
  const { label, path, url } = localFile(model, config);
  const downloads: LocalPlan['downloads'] = [];
  if (url && !existsSync(path))
    downloads.push({ label, bytes: (await inspect(url, config.env)).bytes, done: await bytesFetched(path) });
  if (!existsSync(runtimeFolder(config.home)))
    downloads.push({ label: 'llama.cpp runtime', bytes: runtimeBytes, done: 0 });
  return { value: model, label, downloads };
}

export function isInstalled(model: string, config: HomeAndEnv): boolean {
  return existsSync(localFile(model, config).path) && existsSync(runtimeFolder(config.home));
}

export function refuseUnlessAllowed(settings: { download: boolean }): void {
  if (settings.download) return;
  throw new ModelError(
    'unconfigured',
    'The built-in model is not installed, and downloads are off (TENON_NO_DOWNLOAD, or the download setting).',
  );
}

async function install(model: string, config: HomeAndEnv, signal: AbortSignal, report: (progress: Progress) => void) {
  const { label, path, url } = localFile(model, config);
  const id = 'local-model';
  try {
    if (!existsSync(runtimeFolder(config.home))) {
      report({ id, label: "Installing llama.cpp's runtime" });
      await installRuntime(config, signal);
    }
    if (!url || existsSync(path)) return;
    const remote = await inspect(url, config.env);
    let shown = -1;
    await downloadModelFile(url, path, remote, { env: config.env, signal }, (done) => {
      const step = Math.floor((done / remote.bytes) * 200);
      if (step === shown) return;
      shown = step;
      report({
        id,
        label: `Downloading ${label}: ${formatSize(done)} of ${formatSize(remote.bytes)}`,
        fraction: done / remote.bytes,
      });
    });
  } finally {
    report({ id, label, done: true });
  }
}

const inOrder = oneAtATime();

/** Fetches whatever is missing. Installs take turns, so that two never write one file. */
export function installLocal(
  model: string,
  config: HomeAndEnv,
  signal: AbortSignal,
  report: (progress: Progress) => void,
): Promise<void> {
  return inOrder(() => install(model, config, signal, report), signal);
}
