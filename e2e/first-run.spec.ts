import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/app.ts';
import { runCli } from './support/cli.ts';
import { call, startModelServer } from './support/model-server.ts';
import { expectAccessible } from './support/screen.ts';

const size = { width: 900, height: 600 };

test('a server is set up on the first run, and its key then works in tenon run', async ({ launch }) => {
  const key = 'right-key-0123456789';
  const models = [
    { id: 'small', context_length: 8192 },
    { id: 'large', context_length: 131_072 },
  ];
  const server = await startModelServer(
    ({ tools }) => (tools?.length === 1 ? call(tools[0].function.name) : 'Hello.'),
    {
      key,
      models,
    },
  );
  const { page, button, send, env, root } = await launch({ withModel: false, size });
  await expect(page.getByRole('heading', { name: 'Choose a model' })).toBeVisible();
  await expectAccessible(page);

  await page.getByLabel('Server address').fill(` ${server.url}/ `);
  await page.getByLabel('API key').fill('wrong');
  await button('List models').click();
  await expect(page.getByRole('group', { name: 'On this server' })).toContainText(/key/i);
  await page.getByLabel('API key').fill(`${key} `);
  await button('List models').click();
  await page.getByText('large', { exact: true }).click();
  await button('Test connection').click();
  await expect(page.getByText('and the model called a tool')).toBeVisible();
  await expectAccessible(page);
  await button('Use this model').click();

  const warning = await page.getByText('No keychain was available').innerText();
  expect(statSync(/unencrypted in (.+)\. Only/.exec(warning)[1]).mode & 0o077).toBe(0);
  expect(readFileSync(join(env.TENON_HOME, 'config.json'), 'utf8')).not.toContain(key);
  await button('Dismiss').click();
  await send('Hi');
  await expect(page.getByText('Hello.')).toBeVisible();
  expect(server.requests.at(-1).model).toBe('large');

  await button('Model: large').click();
  await expect(page.getByRole('option', { name: /^small/ })).toBeInViewport();
  await expect(page.getByRole('option', { name: 'Manage models…' })).toBeInViewport();
  await expectAccessible(page);
  await page.getByRole('option', { name: /^small/ }).click();
  await send('Hi again');
  await expect.poll(() => server.requests.at(-1).model).toBe('small');

  expect(await runCli(['run', 'Hi'], { cwd: root, env })).toMatchObject({ code: 0, stdout: 'Hello.\n' });
  server.close();
});

test('a server on this computer is found, a folder is chosen, and every settings page opens', async ({ launch }) => {
  const server = await startModelServer();
  const env = { TENON_DISCOVERY_URLS: server.url };
  const { page, button, send, root } = await launch({ withModel: false, root: null, surface: 'browser', env, size });
  await expect(page.getByText('Found on this computer')).toBeVisible();
  await button('Use this model').click();

  await expect(page.getByRole('heading', { name: 'Open a project' })).toBeVisible();
  await expectAccessible(page);
  await button('Open folder').click();
  await page.getByLabel('Folder', { exact: true }).fill(join(root, 'missing'));
  await button('Open').click();
  await expect(page.getByRole('dialog')).toContainText('does not exist');
  await expectAccessible(page);
  await page.getByLabel('Folder', { exact: true }).fill(root);
  await button('Open').click();
  await send('Hi');
  await expect(page.getByText('Done.', { exact: true })).toBeVisible();

  await button('Settings').click();
  await expect(page.getByRole('heading', { name: 'General', level: 1 })).toBeVisible();
  for (const tab of await page.getByRole('tablist', { name: 'Settings pages' }).getByRole('tab').all()) {
    await tab.click();
    await expect(page.getByRole('heading', { name: await tab.innerText(), level: 1 })).toBeVisible();
    await expect(page.getByRole('tabpanel').first().locator('button, input').first()).toBeVisible();
    await expectAccessible(page);
  }
  server.close();
});
