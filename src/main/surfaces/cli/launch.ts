import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { launchLayer } from '../../config/launch.ts';
import { packagePath } from '../../config/paths.ts';
import { engineOptions, type Options } from '../options.ts';
import { onInterrupt } from './connect.ts';
import { exitCodes, say } from './print.ts';
import { serveCommand, startLocation } from './serve.ts';

/** An Electron that fails sooner than this never showed a window, as when a system library is missing. */
const startFailureWindow = 5000;

function hasDisplay({ DISPLAY, WAYLAND_DISPLAY }: NodeJS.ProcessEnv): boolean {
  return process.platform !== 'linux' || Boolean(DISPLAY || WAYLAND_DISPLAY);
}

/** The `electron` package downloads its binary on this first use. */
function findElectron(): string | undefined {
  try {
    const path: string = createRequire(import.meta.url)('electron');
    return existsSync(path) ? path : undefined;
  } catch {
    return undefined;
  }
}

/** What Chromium says where it may not use user namespaces, as on Ubuntu 24.04, and its helper is not set up either. */
const sandboxFailure = /SUID sandbox helper|No usable sandbox/;

function sandboxRemedy(electron: string): string {
  const helper = `'${join(dirname(electron), 'chrome-sandbox').replaceAll("'", `'\\''`)}'`;
  return `To get the desktop app, run this once:\n  sudo chown root:root ${helper} && sudo chmod 4755 ${helper}`;
}

/** Runs the app until it ends. `said` is the start of what it wrote to stderr. */
async function runApp(electron: string, options: Options) {
  // Chromium refuses to start as root with its sandbox on.
  const asRoot = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  const app = spawn(electron, [...asRoot, packagePath(), `--tenon-options=${JSON.stringify(options)}`], {
    env,
    stdio: ['inherit', 'inherit', 'pipe'],
  });
  let said = '';
  app.stderr.on('data', (chunk) => {
    said = (said + chunk).slice(0, 10_000);
    process.stderr.write(chunk);
  });
  const closed = once(app, 'close').catch(() => {});
  const stopListening = onInterrupt(() => app.kill());
  const [code] = await once(app, 'exit').catch(() => [1]);
  stopListening();
  // A browser that the app has opened may hold the pipe for much longer.
  await Promise.race([closed, delay(500, undefined, { ref: false })]);
  app.stderr.destroy();
  return { failed: code !== 0 && !app.killed, said };
}

/** Opens the desktop app, or the browser interface if the app cannot start. */
export async function launch(folder: string | undefined, options: Options): Promise<number> {
  const resolved = { ...options, workspace: startLocation(folder, options) };
  launchLayer(engineOptions(resolved), say);
  const serveBecause = (reason: string, remedy?: string) => {
    say(`${reason}, so Tenon opens in the browser instead.`);
    if (remedy) say(remedy);
    return serveCommand(folder, { ...options, open: hasDisplay(process.env) });
  };
  if (!hasDisplay(process.env)) return serveBecause('There is no display');
  const electron = findElectron();
  if (!electron) return serveBecause('Electron could not be downloaded');

  const started = performance.now();
  const { failed, said } = await runApp(electron, resolved);
  if (!failed) return exitCodes.done;
  if (sandboxFailure.test(said)) {
    return serveBecause("This system does not let Electron start Chromium's sandbox", sandboxRemedy(electron));
  }
  return performance.now() - started < startFailureWindow ? serveBecause('Electron could not start') : exitCodes.failed;
}
