import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../shared/errors.ts';
import { formatSize } from '../../../shared/format.ts';
import type { LocalPlan } from '../../../shared/protocol/models.ts';
import { oneAtATime } from '../../../shared/queue.ts';
import type { Progress } from '../../../shared/status.ts';
import type { HomeAndEnv } from '../../config/config.ts';
import { findNode, installRuntime, nodeBytes, provideNode } from '../../network/runtimes.ts';
import { ModelError } from '../model.ts';
import { localFile } from './catalogue.ts';
import { bytesFetched, downloadModelFile, inspect } from './download.ts';

/** That of node-llama-cpp in `resources/llama-packages.json`, which `scripts/pin-runtimes.js` writes. */
const version = '3.22.3';
/** On disk, as measured for Linux on x64, which has the most builds. */
const runtimeBytes = 130e6;

export function runtimeFolder(home: string): string {
  return join(home, 'runtimes', `node-llama-cpp-${version}`);
}

/** node-llama-cpp, and a Node for it where the desktop app finds none. */
async function installMissingRuntimes(config: HomeAndEnv, signal: AbortSignal, report: (label: string) => void) {
  const label = "Installing llama.cpp's runtime";
  let [done, shown] = [0, 0];
  const received = (bytes: number) => {
    done += bytes;
    if (done - shown < 1e6) return;
    shown = done;
    report(`${label}: ${formatSize(done)}`);
  };
  // That file is llama.cpp's source, which Tenon never compiles.
  const keep = (path: string) => !path.endsWith('/gitRelease.bundle');
  const folder = runtimeFolder(config.home);
  try {
    if (!existsSync(folder)) {
      report(label);
      await installRuntime('llama', folder, { env: config.env, signal, keep, received });
    }
    await provideNode(config, signal, received);
  } catch (error) {
    signal.throwIfAborted();
    throw new ModelError('rejected', `Cannot install llama.cpp's runtime: ${messageOf(error)}`);
  }
}

export async function planLocal(model: string, config: HomeAndEnv): Promise<LocalPlan> {
  const { label, path, url } = localFile(model, config);
  const downloads: LocalPlan['downloads'] = [];
  if (url && !existsSync(path))
    downloads.push({ label, bytes: (await inspect(url, config.env)).bytes, done: await bytesFetched(path) });
  if (!existsSync(runtimeFolder(config.home)))
    downloads.push({ label: 'llama.cpp runtime', bytes: runtimeBytes, done: 0 });
  if (!(await findNode(config))) downloads.push({ label: 'Node.js', bytes: nodeBytes, done: 0 });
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
    await installMissingRuntimes(config, signal, (label) => report({ id, label }));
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
