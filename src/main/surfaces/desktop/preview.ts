import { type Session, session, type WebContents } from 'electron';

/** The partitions whose every connection goes through the engine's proxy. No other may be shown. */
const prepared = new Map<string, Promise<void>>();

function confine(profile: Session, proxyPort: number): Promise<void> {
  profile.setPermissionRequestHandler((_, _permission, answer) => answer(false));
  profile.setPermissionCheckHandler(() => false);
  profile.setSpellCheckerEnabled(false);
  profile.on('will-download', (event) => event.preventDefault());
  return profile.setProxy({ proxyRules: `http://127.0.0.1:${proxyPort}`, proxyBypassRules: '<-loopback>' });
}

/** Makes an empty profile that is kept in memory only, and returns its name for a `<webview>`. */
export async function previewPartition(proxyPort: number): Promise<string> {
  const partition = `preview-${proxyPort}`;
  if (!prepared.has(partition)) prepared.set(partition, confine(session.fromPartition(partition), proxyPort));
  await prepared.get(partition);
  return partition;
}

const isWeb = (url = '') => /^https?:\/\//i.test(url);

/** A previewed page gets no preload script, and so no bridge to the engine. */
export function confinePreviews(window: WebContents): void {
  window.on('will-attach-webview', (event, preferences, { partition = '', src }) => {
    if (!prepared.has(partition) || !isWeb(src)) return event.preventDefault();
    delete preferences.preload;
    Object.assign(preferences, {
      ...{ sandbox: true, contextIsolation: true, webSecurity: true, spellcheck: false },
      ...{ nodeIntegration: false, nodeIntegrationInSubFrames: false, webviewTag: false },
    });
  });
  window.on('did-attach-webview', (_, page) => {
    page.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
    page.on('will-navigate', (event) => isWeb(event.url) || event.preventDefault());
    // The user's own browser does not go by the rules, so a new window opens in the same pane.
    page.setWindowOpenHandler(({ url }) => {
      if (isWeb(url)) page.loadURL(url).catch(() => {});
      return { action: 'deny' };
    });
  });
}
