import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Browser, LaunchOptions } from 'playwright-core';
import { messageOf } from '../../../shared/errors.ts';
import type { HomeAndEnv } from '../../config/config.ts';
import { unpackedPath } from '../../config/paths.ts';
import { localHost } from '../../host/local/index.ts';
import { capture } from '../../host/processes.ts';
import { provideNode } from '../runtimes.ts';

const programs = ['google-chrome', 'google-chrome-stable', 'microsoft-edge', 'chromium', 'chromium-browser'];

const args = [
  // Pages go through a proxy, which looks names up itself. So nothing else, such as an update check, gets out.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
];

const downloadFolder = (home: string) => join(home, 'downloads', 'browsers');

function downloadedBrowser(home: string): string | undefined {
  const folder = downloadFolder(home);
  if (!existsSync(folder)) return undefined;
  const isComplete = (path: string) => existsSync(join(folder, dirname(dirname(path)), 'INSTALLATION_COMPLETE'));
  const program = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /[\\/](chrome-headless-shell|headless_shell)(\.exe)?$/.test(path) && isComplete(path))
    .at(-1);
  return program && join(folder, program);
}

/** Starts a browser of this computer, with no window and an empty profile. Nothing, if none is installed. */
export async function launchBrowser({ home, env }: HomeAndEnv, projectRoot: string): Promise<Browser | undefined> {
  const computer = localHost(env, home);
  const [{ chromium }, onPath, environment] = await Promise.all([
    import('playwright-core'),
    computer.which(programs),
    computer.environment(),
  ]);
  // The browser runs outside the sandbox, so it must not be a program that the project supplies.
  const installed = onPath.filter((path) => !path?.startsWith(`${projectRoot}/`));
  const paths = [...installed, downloadedBrowser(home)].filter((path) => path !== undefined);
  const candidates: LaunchOptions[] = [
    ...paths.map((executablePath) => ({ executablePath })),
    // Playwright knows where these are on macOS and Windows.
    ...(process.platform === 'linux' ? [] : [{ channel: 'chrome' }, { channel: 'msedge' }]),
  ];
  let failure: string | undefined;
  for (const candidate of candidates) {
    try {
      return await chromium.launch({
        ...candidate,
        args,
        env: environment,
        // Chromium refuses to start as root with its sandbox on.
        chromiumSandbox: process.getuid?.() !== 0,
        ...{ handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false },
      });
    } catch (error) {
      if (!/is not found/.test(messageOf(error))) failure ??= messageOf(error).slice(0, 600);
    }
  }
  if (failure) throw new Error(`The browser did not start. Installing Chrome usually fixes that. ${failure}`);
  return undefined;
}

export function downloadAddress(env: NodeJS.ProcessEnv): URL {
  return new URL(env.PLAYWRIGHT_DOWNLOAD_HOST || 'https://cdn.playwright.dev');
}

/** Has Playwright's own installer download its Chromium into Tenon's folder. */
export async function downloadBrowser({ home, env }: HomeAndEnv, signal: AbortSignal): Promise<void> {
  const computer = localHost(env, home);
  const manifest = createRequire(import.meta.url).resolve('playwright-core/package.json');
  const installer = unpackedPath(join(dirname(manifest), 'cli.js'));
  const installing = await computer.spawn({
    program: await provideNode({ home, env }, signal),
    args: [installer, 'install', '--only-shell', 'chromium'],
    cwd: home,
    env: { ...(await computer.environment()), PLAYWRIGHT_BROWSERS_PATH: downloadFolder(home) },
  });
  const { stdout, stderr } = await capture(installing, signal);
  signal.throwIfAborted();
  if (downloadedBrowser(home)) return;
  throw new Error(`Chromium could not be downloaded. Install Chrome instead.\n${(stdout + stderr).trim().slice(-600)}`);
}
