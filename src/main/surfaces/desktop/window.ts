import { BrowserWindow, nativeTheme, protocol, shell, type WebContents } from 'electron';
import { packagePath } from '../../config/paths.ts';
import { findAsset } from '../assets.ts';
import { boundsOf, lastAppearance, saveAppearance } from './appearance.ts';
import { confinePreviews } from './preview.ts';

export const scheme = 'tenon';
export const page = process.env.ELECTRON_RENDERER_URL ?? `${scheme}://app/`;

const permissions = ['notifications', 'clipboard-sanitized-write'];
const fileNotFound = -6;

export function bringToFront(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore();
  window.show();
}

function lockDown(contents: WebContents) {
  const openOutside = (url: string) => {
    if (/^https?:\/\//i.test(url)) void shell.openExternal(url);
  };
  contents.setWindowOpenHandler(({ url }) => {
    openOutside(url);
    return { action: 'deny' };
  });
  contents.on('will-navigate', (event) => {
    if (event.url !== page) event.preventDefault();
  });
  contents.session.setPermissionRequestHandler((_, permission, answer) => answer(permissions.includes(permission)));
  contents.session.setPermissionCheckHandler((_, permission) => permissions.includes(permission));
}

/** `onLastFile` is called when the page has asked for all the files that it starts with. */
export function servePage(onLastFile: () => void): void {
  // `protocol.handle` would load `fetch`, and copy each file through this thread while the engine needs it.
  protocol.registerFileProtocol(scheme, ({ url }, answer) => {
    answer(findAsset(new URL(url).pathname) ?? { error: fileNotFound });
    if (url.endsWith('.css')) onLastFile();
  });
}

export function openWindow(): BrowserWindow {
  const appearance = lastAppearance() ?? {};
  nativeTheme.themeSource = appearance.theme ?? 'system';
  const window = new BrowserWindow({
    ...boundsOf(appearance),
    minWidth: 720,
    minHeight: 480,
    title: 'Tenon',
    icon: packagePath('resources', 'icons', 'window.png'),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#17181b' : '#ffffff',
    autoHideMenuBar: true,
    webPreferences: {
      preload: packagePath('out', 'preload', 'index.cjs'),
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
      webviewTag: true,
      // Chromium would download its dictionaries.
      spellcheck: false,
    },
  });
  if (appearance.maximized) window.maximize();
  window.on('close', () => saveAppearance(window));
  lockDown(window.webContents);
  confinePreviews(window.webContents);
  void window.loadURL(page);
  return window;
}
