import {
  BrowserWindow,
  dialog,
  nativeTheme,
  protocol,
  type Rectangle,
  screen,
  shell,
  type WebContents,
  type WebFrameMain,
} from 'electron';
import { ipc } from '../../../shared/protocol/desktop.ts';
import { connect, serve } from '../../api/server.ts';
import { packagePath } from '../../config/paths.ts';
import type { Engine } from '../../engine/engine.ts';
import { readAsset } from '../assets.ts';
import { confinePreviews, previewPartition } from './preview.ts';

export const scheme = 'tenon';

const page = process.env.ELECTRON_RENDERER_URL ?? `${scheme}://app/`;
const permissions = ['notifications', 'clipboard-sanitized-write'];

type Placement = Partial<Rectangle> & { maximized?: boolean };

export function bringToFront(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore();
  window.show();
}

/** Where the window was last time, unless that screen is gone. */
function placement(engine: Pick<Engine, 'store'>): Placement {
  const { x, y, width = 1280, height = 820, maximized } = (engine.store.recall().desktopWindow ?? {}) as Placement;
  const holdsIt = ({ workArea: area }: { workArea: Rectangle }) =>
    x !== undefined &&
    y !== undefined &&
    x + width > area.x + 100 &&
    x < area.x + area.width - 100 &&
    y >= area.y - 20 &&
    y < area.y + area.height - 100;
  return { ...(screen.getAllDisplays().some(holdsIt) && { x, y }), width, height, maximized };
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

/** Each load of the page is a new client, as its request ids start again. */
function bridge(window: BrowserWindow, engine: Engine) {
  const contents = window.webContents;
  const fromPage = ({ senderFrame }: { senderFrame: WebFrameMain | null }) =>
    senderFrame === contents.mainFrame && senderFrame.url.startsWith(page);
  let receive: ((message: unknown) => void) | undefined;
  let hangUp: (() => void) | undefined;
  const disconnect = () => {
    hangUp?.();
    hangUp = receive = undefined;
  };

  contents.ipc.on(ipc.engine, (event, json: string) => {
    if (!fromPage(event)) return;
    hangUp ??= serve(engine, {
      send: (answer) => contents.send(ipc.engine, JSON.stringify(answer)),
      listen(listener) {
        receive = listener;
        return () => {};
      },
    });
    receive?.(JSON.parse(json));
  });
  contents.ipc.on(ipc.show, (event) => fromPage(event) && bringToFront(window));
  contents.ipc.handle(ipc.chooseFolder, async (event) =>
    fromPage(event)
      ? (await dialog.showOpenDialog(window, { properties: ['openDirectory', 'createDirectory'] })).filePaths[0]
      : undefined,
  );
  contents.ipc.handle(ipc.preview, async (event, checkout) => {
    if (!fromPage(event)) return undefined;
    const client = connect(engine);
    return previewPartition(await client.request('preview/proxy', checkout).finally(client.close));
  });
  contents.on(
    'did-start-navigation',
    ({ isMainFrame, isSameDocument, url }) => isMainFrame && !isSameDocument && url === page && disconnect(),
  );
  contents.on('destroyed', disconnect);
  contents.on('render-process-gone', (_, { reason }) => {
    disconnect();
    if (reason === 'clean-exit' || reason === 'launch-failed') return;
    engine.notices.push({
      level: 'warning',
      text: 'The window crashed and was reloaded. Your sessions kept running, and nothing was lost.',
    });
    contents.reload();
  });
}

export function openWindow(engine: Engine): BrowserWindow {
  protocol.handle(scheme, async ({ url }) => {
    const asset = await readAsset(new URL(url).pathname);
    return new Response(asset?.body, { status: asset ? 200 : 404, headers: asset?.headers });
  });
  const followTheme = () => {
    nativeTheme.themeSource = engine.config.settings.theme;
  };
  followTheme();
  engine.config.onChange(followTheme);

  const { maximized, ...bounds } = placement(engine);
  const window = new BrowserWindow({
    ...bounds,
    minWidth: 720,
    minHeight: 480,
    title: 'Tenon',
    icon: packagePath('resources', 'icons', 'icon.png'),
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
  if (maximized) window.maximize();
  window.on('close', () =>
    engine.store.remember('desktopWindow', { ...window.getNormalBounds(), maximized: window.isMaximized() }),
  );
  lockDown(window.webContents);
  confinePreviews(window.webContents);
  bridge(window, engine);
  void window.loadURL(page);
  return window;
}
