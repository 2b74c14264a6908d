import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { chromium } from '@playwright/test';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../src/main/config/paths.ts';
import { call, startModelServer } from './support/model-server.ts';
import { asRoot, available, electronPath } from './support/needs.ts';
import { makeProject, tempFolder, testEnv } from './support/project.ts';

/** Packages the app around the Electron that the other tests use, so that nothing is downloaded. */
async function buildFolder(electron: string) {
  const [dist, output] = [tempFolder('electron'), tempFolder('dist')];
  cpSync(dirname(electron), dist, { recursive: true });
  rmSync(join(dist, 'resources', 'app'), { recursive: true, force: true });
  const args = ['--linux', 'dir', `-c.electronDist=${dist}`, `-c.directories.output=${output}`];
  await promisify(execFile)('npm', ['run', 'dist', '--', ...args], { cwd: packagePath() });
  return join(output, 'linux-unpacked', 'tenon-desktop');
}

const electron = electronPath();

test.runIf(process.platform === 'linux' && available('Electron and a display', electron !== undefined))(
  'the packaged Linux app searches, edits, runs a command and opens a terminal',
  { timeout: 900_000 },
  async () => {
    const program = await buildFolder(electron);
    const root = makeProject({ 'sum.py': 'def add(a, b):\n    return a - b\n' });
    const model = await startModelServer([
      call('grep', { pattern: 'def add' }),
      call('ast_grep_search', { pattern: 'return $A - $B' }),
      call('code_search', { query: 'add' }),
      call('read_file', { path: 'sum.py' }),
      call('edit_file', { path: 'sum.py', old_string: 'a - b', new_string: 'a + b' }),
      call('run_command', { command: 'awk 1 sum.py' }),
    ]);
    onTestFinished(model.close);
    // Its fuses shut out the inspector that Playwright drives Electron by, so the page is reached as in a browser.
    const app = spawn(program, [...asRoot, '--disable-gpu', '--remote-debugging-port=0', root], {
      env: testEnv(model.env),
    });
    onTestFinished(async () => void (app.kill() && (await once(app, 'exit'))));
    let said = '';
    app.stderr.on('data', (text) => (said += text));
    await expect.poll(() => said).toMatch(/ws:\S+\n/);
    const browser = await chromium.connectOverCDP(/ws:\S+/.exec(said)[0]);
    const [context] = browser.contexts();
    const page = context.pages()[0] ?? (await context.waitForEvent('page'));
    const button = (name: string) => page.getByRole('button', { name, exact: true });

    await page.getByRole('textbox', { name: 'Message' }).fill('Fix it');
    await button('Send').click();
    await button('Approve').click();
    await page.getByRole('article', { name: 'Waiting for approval' }).getByText('awk 1 sum.py').first().waitFor();
    await button('Approve').click();
    await page.getByText('Done.', { exact: true }).waitFor();
    expect(readFileSync(join(root, 'sum.py'), 'utf8')).toContain('a + b');
    expect(model.results()).toEqual(
      ['sum.py:1', 'A = a', 'sum.py:1', 'a - b', 'Edited', 'a + b'].map((part) => expect.stringContaining(part)),
    );

    await page.getByRole('textbox', { name: 'Message' }).fill('/shell');
    await button('Send').click();
    await page.locator('.xterm-rows').getByText(/\S/).first().waitFor();
    await page.keyboard.type('echo $((6 * 7))up\n');
    await page.locator('.xterm-rows').getByText('42up').waitFor();
  },
);
