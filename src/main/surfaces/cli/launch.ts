import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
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

/** Opens the desktop app, or the browser interface if the app cannot start. */
export async function launch(folder: string | undefined, options: Options): Promise<number> {
  const resolved = { ...options, workspace: startLocation(folder, options) };
  launchLayer(engineOptions(resolved), say);
  const serveBecause = (reason: string) => {
    say(`${reason}, so Tenon opens in the browser instead.`);
    return serveCommand(folder, options);
  };
  if (!hasDisplay(process.env)) return serveBecause('There is no display');
  const electron = findElectron();
  if (!electron) return serveBecause('Electron could not be downloaded');

  // Chromium refuses to start as root with its sandbox on.
  const asRoot = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  const started = performance.now();
  const app = spawn(electron, [...asRoot, packagePath(), `--tenon-options=${JSON.stringify(resolved)}`], {
    env,
    stdio: 'inherit',
  });
  const stopListening = onInterrupt(() => app.kill());
  const [code] = await once(app, 'exit').catch(() => [1]);
  stopListening();
  if (code === 0 || app.killed) return exitCodes.done;
  return performance.now() - started < startFailureWindow ? serveBecause('Electron could not start') : exitCodes.failed;
}
