import { spawn, spawnSync } from 'node:child_process';
import { openSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../src/main/config/paths.ts';
import { Store } from '../src/main/store/store.ts';
import { expect, programOf, test } from './support/app.ts';
import { storeLongSession, streamForEver } from './support/long-session.ts';
import { inContents, inMain } from './support/main-process.ts';
import { call } from './support/model-server.ts';
import { asRoot } from './support/needs.ts';
import { makeProject, tempFolder } from './support/project.ts';
import { expectAccessible } from './support/screen.ts';

test('in a long session the line being read stays put while a reply streams in', async ({ launch }) => {
  const [root, home] = [makeProject(), tempFolder()];
  storeLongSession(home, root);
  const { page, send, message, button } = await launch({
    root,
    env: { TENON_HOME: home },
    script: [streamForEver(100)],
  });
  await page.getByTitle('A long day').click();
  await expect(page.getByText('Answer 1500.')).toBeInViewport();
  await send('More');
  await expect(page.getByText(/word100\b/)).toBeInViewport();

  await page.keyboard.press('ControlOrMeta+F');
  await page.getByLabel('Find in this session').fill('Question 750.');
  const line = page.getByText('Question 750.', { exact: true });
  await expect(line).toBeInViewport();
  await page.keyboard.press('Escape');
  await line.hover();
  const { y } = await line.boundingBox();
  await message.pressSequentially('typing while it streams', { delay: 60 });
  expect(Math.abs((await line.boundingBox()).y - y)).toBeLessThan(2);
  expect(await page.locator('.transcript-row').count()).toBeLessThan(60);
  await expect(page.locator('.monaco-editor')).toHaveCount(0);
  await expectAccessible(page);

  await button('Latest').click();
  const streamed = page.locator('[data-kind="assistant"]').last();
  await expect(streamed).toContainText('word0');
  const ahead = (await streamed.innerText()).split(/\s+/).length + 300;
  await expect(page.getByText(new RegExp(`word${ahead}\\b`))).toBeInViewport();
  await button('Stop').click();
});

test('markup from a file name, a reply or a command stays text', async ({ launch }) => {
  const markup = '<img src=x onerror="document.title=1">';
  const script = [
    call('write_file', { path: `${markup}.txt`, content: markup }),
    call('run_command', { command: 'cat *.txt' }),
    `${markup} <script>document.title=1</script> ![seen](https://example.invalid/a.png) [go](javascript:alert(1))`,
  ];
  const { page, send } = await launch({ script, settings: { approval: 'auto' } });
  await send(markup);
  const conversation = page.getByLabel('Conversation');
  await expect(conversation).toContainText('<script>document.title=1</script>');
  await expect(conversation).toContainText(`${markup}.txt`);
  await expect(page.locator('#root :is(img[src="x"], img[src^="http"], script, a[href^="javascript"])')).toHaveCount(0);
  await expect(page).toHaveTitle(/Tenon$/);
});

test('a crashed window, a killed app and a damaged database lose nothing', async ({ launch }) => {
  const app = await launch({ script: [call('write_file', { path: 'a.txt', content: 'kept\n' })] });
  await app.send('Write');
  await expect(app.button('Approve')).toBeVisible();

  // Playwright gives up a page that has crashed, so the reloaded one is read through Electron.
  const shown = () => inContents(app.electron, 'window', 'document.body.innerText');
  process.kill(
    await inMain(app.electron, ({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].webContents.getOSProcessId()),
    'SIGKILL',
  );
  await expect.poll(shown).toMatch(/The window crashed.*Approve/s);

  await app.kill();
  const revived = await app.restart();
  await expect(revived.page.getByText('This turn was interrupted')).toBeVisible();
  await expectAccessible(revived.page);
  await revived.button('Continue').click();
  await expect(revived.page.getByText('Done.', { exact: true })).toBeVisible();
  expect(app.model.refused).toEqual([]);

  await revived.close();
  writeSync(openSync(join(app.env.TENON_HOME, 'sessions.db'), 'r+'), Buffer.alloc(4096), 0, 4096, 4096);
  const recovered = await revived.restart();
  await expect(recovered.page.getByText('The session database was damaged')).toBeVisible();
  await expectAccessible(recovered.page);
  await recovered.page.getByTitle('Write', { exact: true }).click();
  await expect(recovered.page.getByText('Done.', { exact: true })).toBeVisible();
});

test('a second start hands its folder to the first, and the window keeps its place', async ({ launch }) => {
  const app = await launch();
  await expect(app.message).toBeVisible();
  const other = makeProject({}, { name: 'second' });
  expect(spawnSync(programOf('desktop'), [...asRoot, packagePath(), other], { env: app.env }).status).toBe(0);
  await expect(app.page.getByText('What shall we do in second?')).toBeVisible();

  const place = { x: 60, y: 70, width: 1000, height: 640 };
  await inMain(app.electron, ({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0].setBounds(to), place);
  const boundsOf = ({ electron }) =>
    inMain(electron, ({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds());
  const again = await app.restart();
  expect(await boundsOf(again)).toEqual(place);

  // Release 0.1.0 kept the place in the database.
  await again.close();
  rmSync(join(app.env.TENON_HOME, 'desktop', 'window.json'));
  const store = new Store(app.env.TENON_HOME);
  store.remember('desktopWindow', { ...place, width: 900, maximized: false });
  store.close();
  const upgraded = await again.restart();
  await expect(upgraded.message).toBeFocused();
  expect(await boundsOf(upgraded)).toEqual({ ...place, width: 900 });
});

test('shortcuts work in a layout without Latin letters, and a Latin layout keeps its own', async ({ launch }) => {
  const { page, message } = await launch();
  await expect(message).toBeFocused();
  const press = (key, code) => message.dispatchEvent('keydown', { key, code, ctrlKey: true });
  const sidebar = page.getByRole('navigation', { name: 'Projects and sessions' });
  await press('и', 'KeyB');
  await expect(sidebar).toBeHidden();
  await press('b', 'KeyN');
  await expect(sidebar).toBeVisible();
  await press('б', 'Comma');
  await expect(page.getByRole('tab', { name: 'Permissions' })).toBeVisible();
});

test('a home that cannot be written is reported, and is not taken for a second start', async ({ launch }) => {
  const { env } = await launch();
  const TENON_HOME = join(makeProject({ file: '' }), 'file');
  const child = spawn(programOf('desktop'), [...asRoot, packagePath()], { env: { ...env, TENON_HOME } });
  let said = '';
  child.stderr.on('data', (chunk) => {
    said += chunk;
  });
  try {
    await expect.poll(() => said).toContain(`Cannot store data in ${TENON_HOME}`);
  } finally {
    child.kill('SIGKILL');
  }
});
