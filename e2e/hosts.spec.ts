import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/app.ts';
import { startInternet } from './support/internet.ts';
import { call } from './support/model-server.ts';
import { writeFiles } from './support/project.ts';
import { expectAccessible } from './support/screen.ts';

const run = (command: string, more = {}) => call('run_command', { command, ...more });
const server = `require('node:http').createServer((_, response) => response.end('shop')).listen(0, () => console.log('up'));`;

test("host cards, the registries as one choice, and a job's link", async ({ launch }) => {
  const internet = await startInternet();
  const { page, send, button, model, root, env } = await launch({
    files: { 'server.js': server },
    settings: { approval: 'auto', disable: ['lsp', 'checks'] },
    env: internet.env,
    size: { width: 900, height: 600 },
  });
  const card = page.getByRole('article', { name: 'Waiting for approval' });

  await test.step('one answer allows all the registries', async () => {
    model.push(run('curl -s pypi.org crates.io'), 'Fetched.');
    await send('Fetch.');
    await expect(card).toContainText('Connect to pypi.org');
    await expect(card).toContainText('curl -s pypi.org crates.io');
    await button('Always allow').click();
    await expectAccessible(page);
    await page.getByRole('menuitem', { name: 'All of them, in this session' }).click();
    await expect(page.getByText('Fetched.')).toBeVisible();
    expect(internet.requests.map(({ url }) => url)).toEqual(['http://pypi.org/', 'http://crates.io/']);
  });

  await test.step('a job has a link that works, and can ask for a host when no turn runs', async () => {
    const line = 'node server.js & until [ -e go ]; do sleep 0.05; done; curl -s shop.test > answer; wait';
    model.push(run(line, { background: true }), 'It runs.');
    await send('Serve.');
    await expect(page.getByText('It runs.')).toBeVisible();
    const link = page.getByRole('list', { name: 'Background jobs' }).getByRole('link', { name: /^localhost:\d+$/ });
    expect(await (await fetch((await link.getAttribute('href')) as string)).text()).toBe('shop');
    writeFiles(root, { go: '' });
    await expect(card).toContainText('Connect to shop.test');
    const dot = page.getByRole('img', { name: 'Waiting for you' });
    await expect(dot).toBeVisible();
    await expectAccessible(page);
    await button('Approve').click();
    await expect(dot).toBeHidden();
    await expect.poll(() => readFileSync(join(root, 'answer'), 'utf8')).toBe('answered\n');
  });

  await test.step('Settings has the registries and the writable folders', async () => {
    const saved = (name: string) => JSON.parse(readFileSync(join(env.TENON_HOME as string, name), 'utf8'));
    await send('/permissions');
    await page.getByRole('textbox', { name: 'Writable folders' }).fill('~/a, ~/b c,');
    await page.getByRole('switch', { name: 'Package registries' }).click();
    await expect(page.getByRole('switch', { name: 'Package registries' })).toBeChecked();
    await expectAccessible(page);
    expect(saved('permissions.json')).toEqual({ hosts: { '@registries': 'allow' } });
    expect(saved('config.json').sandbox).toEqual({ writable: ['~/a', '~/b c'] });
  });
  internet.close();
});
