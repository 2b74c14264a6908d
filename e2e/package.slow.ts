import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { chromium } from '@playwright/test';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { packagePath } from '../src/main/config/paths.ts';
import { startBrowserMirror } from './support/browser-mirror.ts';
import { tinyModel } from './support/gguf.ts';
import { registrySettings } from './support/install.ts';
import { call } from './support/model-server.ts';
import { asRoot, available, electronPath, needs } from './support/needs.ts';
import { makeProject, tempFolder, testEnv, writeFiles } from './support/project.ts';
import { startTour } from './support/tour.ts';

/** Packages the build that is there around the Electron that the other tests use, so that none is downloaded. */
async function buildFolder(electron: string) {
  const [dist, output] = [tempFolder('electron'), tempFolder('dist')];
  cpSync(dirname(electron), dist, { recursive: true });
  rmSync(join(dist, 'resources', 'app'), { recursive: true, force: true });
  const args = ['--linux', 'dir', `-c.electronDist=${dist}`, `-c.directories.output=${output}`];
  // The last step of `npm run dist`. Building again would take files from under the other tests.
  const builder = manifest.scripts.dist.split('&& npx ')[1].split(' ');
  await promisify(execFile)('npx', [...builder, ...args], { cwd: packagePath() });
  return join(output, 'linux-unpacked', 'tenon-desktop');
}

/** The system's programs, but for Node and browsers. A login shell gets the same PATH. */
function withoutNode(env: NodeJS.ProcessEnv) {
  const PATH = tempFolder('bin');
  for (const name of readdirSync('/usr/bin').filter((each) => !/^(node|nodejs|np[mx]|corepack)$|chrom|edge/.test(each)))
    symlinkSync(join('/usr/bin', name), join(PATH, name));
  writeFiles(env.HOME, { '.bash_profile': `PATH=${PATH}\n` });
  return { ...env, PATH, SHELL: '/bin/bash', TENON_NO_DOWNLOAD: '' };
}

async function openApp(program: string, root: string, env: NodeJS.ProcessEnv) {
  // Its fuses shut out the inspector that Playwright drives Electron by, so the page is reached as in a browser.
  const app = spawn(program, [...asRoot, '--disable-gpu', '--remote-debugging-port=0', root], {
    env: withoutNode(env),
  });
  onTestFinished(async () => void (app.kill() && (await once(app, 'exit'))));
  let said = '';
  app.stderr.on('data', (text) => (said += text));
  await expect.poll(() => said).toMatch(/ws:\S+\n/);
  const browser = await chromium.connectOverCDP(/ws:\S+/.exec(said)[0]);
  const [context] = browser.contexts();
  const page = context.pages()[0] ?? (await context.waitForEvent('page'));
  page.setDefaultTimeout(120_000);
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  async function send(text: string) {
    await page.getByRole('textbox', { name: 'Message' }).fill(text);
    await button('Send').click();
  }
  const shows = (text: string) =>
    expect.poll(() => page.innerText('body'), { timeout: 180_000, interval: 500 }).toContain(text);
  return { page, button, send, shows };
}

const electron = electronPath();
const canRun = needs('bwrap', 'chromium', 'zip') && available('Electron and a display', electron !== undefined);

describe.runIf(canRun)('the packaged Linux app, with no Node or npm on the PATH,', { timeout: 400_000 }, () => {
  let program: string;
  beforeAll(async () => {
    program = await buildFolder(electron);
  }, 900_000);

  test('does a job, downloads a browser and opens a terminal', async () => {
    const tour = await startTour({ PLAYWRIGHT_DOWNLOAD_HOST: (await startBrowserMirror()).url, ...registrySettings() });
    const { page, button, send, shows } = await openApp(program, tour.cwd, tour.env);
    await send('Fix it');
    await shows('Fixed.');
    tour.expectDone();

    tour.model.push(call('page_open', { url: tour.page.url }), 'Opened it.');
    await send('Look at the page');
    await button('Approve').click();
    await shows('Opened it.');
    expect(tour.model.results().at(-1)).toContain('heading "Sums"');

    await send('/shell');
    await page.locator('.xterm-rows').getByText(/\S/).first().waitFor();
    await page.keyboard.type('command -v node npm || echo $((6 * 7))up\n');
    await shows('42up');
  });

  test('installs the runtime of the built-in model, and runs a model on it', async () => {
    const model = join(makeProject({ 'tiny.gguf': tinyModel('Hello from llama.cpp') }), 'tiny.gguf');
    const env = testEnv({ TENON_MODEL: `local:${model}`, ...registrySettings() });
    const { send, shows } = await openApp(program, makeProject(), env);
    await send('Who is there?');
    await shows('Hello from llama.cpp');
    // Electron could run so small a model itself, but no real one.
    expect(readdirSync(join(env.TENON_HOME, 'runtimes'))).toContain('node');
  });
});
