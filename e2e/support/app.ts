import { once } from 'node:events';
import { join } from 'node:path';
import {
  _electron,
  test as base,
  chromium,
  type ElectronApplication,
  expect,
  type Locator,
  type Page,
} from '@playwright/test';
import { packagePath } from '../../src/main/config/paths.ts';
import { startCli } from './cli.ts';
import { inMain } from './main-process.ts';
import { type ModelServer, type Script, startModelServer } from './model-server.ts';
import { asRoot, available, electronPath, findProgram } from './needs.ts';
import { type Files, makeProject, testEnv, writeFiles } from './project.ts';

export interface AppOptions {
  files?: Files;
  /** A folder that exists already. `null` starts with none open. */
  root?: string | null;
  script?: Script;
  /** Written to the user's `config.json`. */
  settings?: Record<string, unknown>;
  env?: NodeJS.ProcessEnv;
  /** False starts as on the first run. */
  withModel?: boolean;
  surface?: 'desktop' | 'browser';
  size?: { width: number; height: number };
}

export interface App {
  page: Page;
  /** Absent in the browser. */
  electron?: ElectronApplication;
  model: ModelServer;
  root: string;
  env: NodeJS.ProcessEnv;
  /** The message box. */
  message: Locator;
  send(text: string): Promise<void>;
  button(name: string): Locator;
  close(): Promise<void>;
  /** Quits, and starts again with the same folders and model server. */
  restart(changes?: Pick<AppOptions, 'root' | 'size'>): Promise<App>;
  /** Ends Tenon as a crash would. */
  kill(): Promise<unknown>;
}

async function openDesktop(executablePath: string, folder: string[], env: NodeJS.ProcessEnv, size: AppOptions['size']) {
  const args = [...asRoot, '--disable-gpu', packagePath(), ...folder];
  const electron = await _electron.launch({
    executablePath,
    args,
    env: env as Record<string, string>,
    colorScheme: null,
  });
  const page = await electron.firstWindow();
  // The window opens before the engine loads.
  await page.locator('.layers, .screen').first().waitFor({ state: 'attached', timeout: 60_000 });
  if (size)
    await inMain(
      electron,
      ({ BrowserWindow }, { width, height }) => BrowserWindow.getAllWindows()[0]?.setContentSize(width, height),
      size,
    );
  return { page, electron, main: electron.process(), close: () => electron.close() };
}

async function openBrowser(executablePath: string, folder: string[], env: NodeJS.ProcessEnv, size: AppOptions['size']) {
  const server = startCli(['serve', ...folder], { cwd: env.HOME as string, env });
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  const page = await (await browser.newContext({ viewport: size ?? { width: 1280, height: 820 } })).newPage();
  await page.goto(await server.printing(/http\S+(?=\n)/));
  async function close() {
    await browser.close();
    server.child.kill();
    await server.done;
  }
  return { page, main: server.child, close };
}

/** The program behind a surface, if this machine has it. */
export const programOf = (surface: AppOptions['surface']) =>
  surface === 'browser' ? findProgram('chromium') : electronPath();

/** Starts the built app against a scripted model. Specs use the `launch` fixture, which also closes it. */
export async function startApp(options: AppOptions, closers: (() => unknown)[]): Promise<App> {
  const model = await startModelServer(options.script);
  closers.push(model.close);
  const env = testEnv({ ...(options.withModel !== false && model.env), ...options.env });
  if (options.settings) writeFiles(join(env.TENON_HOME as string), { 'config.json': JSON.stringify(options.settings) });
  const root = options.root ?? makeProject(options.files);
  const openSurface = options.surface === 'browser' ? openBrowser : openDesktop;

  async function open(start: AppOptions): Promise<App> {
    const opened = await openSurface(
      programOf(start.surface) as string,
      start.root === null ? [] : [root],
      env,
      start.size,
    );
    const { page, main } = opened;
    closers.push(opened.close);
    const button = (name: string) => page.getByRole('button', { name, exact: true });
    const message = page.getByRole('textbox', { name: 'Message', exact: true });
    return {
      ...{ ...opened, model, root, env, message, button },
      async send(text) {
        await message.fill(text);
        await button('Send').click();
      },
      restart: (changes) => opened.close().then(() => open({ ...start, ...changes })),
      kill() {
        main.kill('SIGKILL');
        return once(main, 'exit');
      },
    };
  }
  return open(options);
}

export const test = base.extend<{ launch: (options?: AppOptions) => Promise<App> }>({
  launch: async ({}, use) => {
    const closers: (() => unknown)[] = [];
    await use((options = {}) => {
      const program = options.surface === 'browser' ? 'chromium' : 'Electron and a display';
      base.skip(!available(program, programOf(options.surface) !== undefined), `needs ${program}`);
      return startApp(options, closers);
    });
    for (const close of closers.reverse()) await Promise.resolve(close()).catch(() => {});
  },
});

export { expect };
