import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { test as base, expect } from './support/app.ts';
import { call } from './support/model-server.ts';
import { makeProject, writeFiles } from './support/project.ts';
import { expectAccessible } from './support/screen.ts';
import { hasSshd, type Sshd, startSshd } from './support/sshd.ts';

const test = base.extend<{ server: Sshd }>({
  server: async ({}, use) => {
    base.skip(!hasSshd(), 'needs OpenSSH');
    const server = await startSshd({ known: false, passphrase: 'open sesame' });
    await use(server);
    server.close();
  },
});

test('signs in, works, rides out a dropped link and forwards a port', async ({ launch, server }) => {
  const address = server.address(makeProject({ 'a.txt': 'far away' }));
  const script = [call('read_file', { path: 'a.txt' }), 'Read it.'];
  const app = await launch({ root: null, env: server.env, script, size: { width: 900, height: 600 } });
  const { page, button } = app;

  await button('Open over SSH').click();
  await page.getByLabel('Address').fill(address);
  await page.keyboard.press('Enter');
  const hostKey = page.getByRole('dialog', { name: 'Is this the right machine?' });
  await expect(hostKey).toContainText('SHA256:');
  await expect(hostKey.getByRole('button', { name: 'Cancel' })).toBeFocused();
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect(page.getByRole('alert').filter({ hasText: 'was not accepted' })).toBeVisible();
  await button('Connect').click();
  await button('Trust and connect').click();
  const passphrase = page.getByLabel('Enter passphrase');
  await passphrase.fill('wrong');
  await page.keyboard.press('Enter');
  await expect(page.getByText('That did not work')).toBeVisible();
  await expectAccessible(page);
  await passphrase.fill('open sesame');
  await page.keyboard.press('Enter');

  await expect(button('Connected to box')).toBeVisible();
  server.relay.down = true;
  server.relay.drop();
  await expect(page.getByText('Reconnecting to box…')).toBeVisible();
  await expectAccessible(page);
  server.relay.down = false;
  await app.send('Read a.txt');
  await expect(page.getByText('Read it.', { exact: true })).toBeVisible();
  expect(app.model.results()[0]).toContain('far away');

  const site = createServer((_, response) => response.setHeader('connection', 'close').end('dev server'));
  await once(site.listen(0, '127.0.0.1').unref(), 'listening');
  await button('Connected to box').click();
  await page.getByLabel('Port', { exact: true }).fill(String((site.address() as AddressInfo).port));
  await button('Forward').click();
  const url = await page.getByRole('link', { name: '127.0.0.1' }).getAttribute('href');
  expect(await (await fetch(url ?? '')).text()).toBe('dev server');
  await expectAccessible(page);
  site.close();
});

test('asks its questions when it is started on an address, also after a reload', async ({ launch, server }) => {
  const { page, button } = await launch({ root: server.address(makeProject()), env: server.env });
  await expect(button('Trust and connect')).toBeVisible();
  await page.reload();
  await button('Trust and connect').click();
  await page.getByLabel('Enter passphrase').fill('open sesame');
  await button('Continue').click();
  await expect(button('Connected to box')).toBeVisible();
});

base('the Files pane follows other programs there, and catches up after a dropped link', async ({ launch }) => {
  base.skip(!hasSshd(), 'needs OpenSSH');
  const server = await startSshd();
  const root = makeProject({ 'src/a.txt': 'first\n', 'src/old.txt': '', 'docs/guide.md': '' });
  const { page, button } = await launch({ root: server.address(root), env: server.env });
  const row = (name: string) => page.getByRole('treeitem', { name });
  await expect(button('Connected to box')).toBeVisible();
  await page.keyboard.press('Control+Shift+E');
  await row('src').click();
  await expect(row('old.txt')).toBeVisible();

  writeFiles(root, { 'src/new.txt': '' });
  rmSync(`${root}/src/old.txt`);
  await expect(row('new.txt')).toBeVisible();
  await expect(row('old.txt')).toBeHidden();

  await row('a.txt').click();
  const file = page.getByRole('region', { name: 'File src/a.txt' });
  await expect(file).toContainText('first');
  writeFiles(root, { 'src/a.txt': 'other\n' });
  await expect(file).toContainText('other');

  server.relay.down = true;
  server.relay.drop();
  await expect(page.getByText('Reconnecting to box…')).toBeVisible();
  await button('Show the file tree').click();
  await row('docs').click();
  await expect(page.getByText('The files cannot be listed')).toBeVisible();
  server.relay.down = false;
  await expect(button('Connected to box')).toBeVisible();
  await expect(row('guide.md')).toBeVisible();
  server.close();
});
