import { join, resolve } from 'node:path';
import { app, dialog, Menu, protocol } from 'electron';
import { messageOf } from '../../../shared/errors.ts';
import { isSshAddress } from '../../../shared/project.ts';
import { makeDataFolder } from '../../config/home.ts';
import { tenonHome } from '../../config/paths.ts';
import type { Options } from '../options.ts';
import type { Backend } from './backend.ts';
import { bridge } from './bridge.ts';
import { installMenu } from './menu.ts';
import { bringToFront, openWindow, scheme, servePage } from './window.ts';

/** The `tenon` command hands over its parsed flags. Started any other way, the one argument is a folder. */
function optionsFrom(argv: string[]): Options {
  const prefix = '--tenon-options=';
  const handed = argv.find((arg) => arg.startsWith(prefix));
  if (handed) return JSON.parse(handed.slice(prefix.length));
  const own = argv.slice(app.isPackaged ? 1 : argv.findLastIndex((arg) => resolve(arg) === app.getAppPath()) + 1);
  const folder = own.find((arg) => !arg.startsWith('-'));
  return { workspace: folder && (isSshAddress(folder) ? folder : resolve(folder)) };
}

/** It never resolves, so nothing goes on without an engine. */
function fail(error: unknown): Promise<never> {
  dialog.showErrorBox('Tenon could not start', messageOf(error));
  app.exit(1);
  return new Promise(() => {});
}

async function loadBackend() {
  (await import('../../config/code-cache.ts')).useCodeCache(tenonHome(process.env));
  return import('./backend.ts');
}

async function start(options: Options) {
  await app.whenReady();
  let started: Promise<Backend> | undefined;
  const backend = () => {
    started ??= loadBackend()
      .then(({ startBackend }) => startBackend(options, window))
      .catch(fail);
    return started;
  };
  // Loading the engine blocks this thread, on which the page depends until it has its files. Then both work at once.
  servePage(backend);
  const window = openWindow();
  bridge(window, backend);
  installMenu(window);

  app.on('second-instance', async (_event, _argv, _folder, handed) => {
    const location = (handed as { location?: string }).location?.trim();
    bringToFront(window);
    if (location) (await backend()).showFolder(location);
  });
  app.on('open-file', async (_, path) => (await backend()).showFolder(path));
  app.once('will-quit', (event) => {
    event.preventDefault();
    void backend()
      .then(({ engine }) => engine.close())
      .finally(() => app.exit());
  });
  app.on('window-all-closed', () => app.quit());
}

/** The lock is refused when another Tenon has it, and also when its folder cannot be written. */
async function leave() {
  try {
    for (const folder of [tenonHome(process.env), app.getPath('userData')]) makeDataFolder(folder);
  } catch (error) {
    process.stderr.write(`tenon: ${messageOf(error)}\n`);
    // On Linux no dialog can be shown before then.
    await app.whenReady();
    await fail(error);
  }
  app.exit();
}

const options = optionsFrom(process.argv);
// The single-instance lock lives in this folder, so there is one app for each `TENON_HOME`.
app.setPath('userData', join(tenonHome(process.env), 'desktop'));
protocol.registerSchemesAsPrivileged([{ scheme, privileges: { standard: true, secure: true, codeCache: true } }]);
// Otherwise Electron builds a menu of its own first.
Menu.setApplicationMenu(null);

if (app.requestSingleInstanceLock({ location: options.workspace ?? process.env.TENON_WORKSPACE }))
  start(options).catch(fail);
else void leave();
