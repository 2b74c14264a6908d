import { app, type BrowserWindow, nativeTheme } from 'electron';
import { messageOf } from '../../../shared/errors.ts';
import { isSshAddress } from '../../../shared/project.ts';
import type { Channel } from '../../../shared/protocol/connection.ts';
import { connect, serve } from '../../api/server.ts';
import { createEngine } from '../../engine/engine.ts';
import { engineOptions, type Options } from '../options.ts';
import { type Appearance, boundsOf, lastAppearance } from './appearance.ts';

export type Backend = Awaited<ReturnType<typeof startBackend>>;

/** The engine behind the window. Nothing else in this folder imports it, so that the window can open first. */
export async function startBackend(options: Options, window: BrowserWindow) {
  const engine = await createEngine(engineOptions(options));
  // The page will ask for this first, and is told if it fails.
  if (engine.location && !isSshAddress(engine.location)) engine.project(engine.location).catch(() => {});
  // The AppImage passes this switch where it would otherwise abort.
  if (app.commandLine.hasSwitch('no-sandbox') && process.env.APPIMAGE && process.getuid?.() !== 0) {
    const text =
      "This system does not let an AppImage use Chromium's sandbox, so the window and Preview run without it. To have it, install Tenon with npm.";
    engine.notices.push({ level: 'warning', text });
  }

  const followTheme = () => {
    nativeTheme.themeSource = engine.config.settings.theme;
  };
  followTheme();
  engine.config.onChange(followTheme);

  // Release 0.1.0 kept the window's place in the database.
  const placed = lastAppearance() ? undefined : (engine.store.recall().desktopWindow as Appearance | undefined);
  if (placed && !window.isDestroyed()) {
    window.setBounds(boundsOf(placed));
    if (placed.maximized) window.maximize();
  }

  return {
    engine,
    serve: (channel: Channel) => serve(engine, channel),
    previewProxy(checkout: { workspace: string; session?: string }): Promise<number> {
      const client = connect(engine);
      return client.request('preview/proxy', checkout).finally(client.close);
    },
    showFolder(location: string): void {
      const client = connect(engine);
      client
        .request('workspaces/open', { location })
        .then((workspace) => engine.notify('workspaces/opened', workspace))
        .catch((error) => engine.notify('workspaces/notice', { level: 'error', text: messageOf(error) }))
        .finally(client.close);
    },
  };
}
