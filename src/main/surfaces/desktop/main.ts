import { join, resolve } from 'node:path';
import { app, dialog, protocol } from 'electron';
import { messageOf } from '../../../shared/errors.ts';
import { isSshAddress } from '../../../shared/project.ts';
import { connect } from '../../api/server.ts';
import { tenonHome } from '../../config/paths.ts';
import { createEngine, type Engine } from '../../engine/engine.ts';
import { engineOptions, type Options, workspaceOf } from '../options.ts';
import { installMenu } from './menu.ts';
import { bringToFront, openWindow, scheme } from './window.ts';

/** The `tenon` command hands over its parsed flags. Started any other way, the one argument is a folder. */
function optionsFrom(argv: string[]): Options {
  const prefix = '--tenon-options=';
  const handed = argv.find((arg) => arg.startsWith(prefix));
  if (handed) return JSON.parse(handed.slice(prefix.length));
  const own = argv.slice(app.isPackaged ? 1 : argv.findLastIndex((arg) => resolve(arg) === app.getAppPath()) + 1);
  const folder = own.find((arg) => !arg.startsWith('-'));
  return { workspace: folder && (isSshAddress(folder) ? folder : resolve(folder)) };
}

function showFolder(engine: Engine, location: string) {
  const client = connect(engine);
  client
    .request('workspaces/open', { location })
    .then((workspace) => engine.notify('workspaces/opened', workspace))
    .catch((error) => engine.notify('workspaces/notice', { level: 'error', text: messageOf(error) }))
    .finally(client.close);
}

async function start(options: Options) {
  const [engine] = await Promise.all([createEngine(engineOptions(options)), app.whenReady()]);
  // The AppImage passes this switch where it would otherwise abort.
  if (app.commandLine.hasSwitch('no-sandbox') && process.env.APPIMAGE && process.getuid?.() !== 0) {
    const text =
      "This system does not let an AppImage use Chromium's sandbox, so the window and Preview run without it. To have it, install Tenon with npm.";
    engine.notices.push({ level: 'warning', text });
  }
  const window = openWindow(engine);
  installMenu(window);

  app.on('second-instance', (_event, _argv, _folder, handed) => {
    const { location } = handed as { location?: string };
    bringToFront(window);
    if (location) showFolder(engine, location);
  });
  app.on('open-file', (_, path) => showFolder(engine, path));
  app.once('will-quit', (event) => {
    event.preventDefault();
    void engine.close().finally(() => app.exit());
  });
  app.on('window-all-closed', () => app.quit());
}

const options = optionsFrom(process.argv);
// The single-instance lock lives in this folder, so there is one app for each `TENON_HOME`.
app.setPath('userData', join(tenonHome(process.env), 'desktop'));
protocol.registerSchemesAsPrivileged([{ scheme, privileges: { standard: true, secure: true, codeCache: true } }]);

if (app.requestSingleInstanceLock({ location: workspaceOf(options) })) {
  start(options).catch(async (error) => {
    await app.whenReady();
    dialog.showErrorBox('Tenon could not start', messageOf(error));
    app.exit(1);
  });
} else {
  app.exit();
}
