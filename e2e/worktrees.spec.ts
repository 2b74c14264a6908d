import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type App, expect, test } from './support/app.ts';
import { makeRepository } from './support/git.ts';
import { type Script, textOf } from './support/model-server.ts';
import { git, writeFiles } from './support/project.ts';
import { expectAccessible } from './support/screen.ts';

const source = ({ tax = '20', currency = 'EUR', shipping = '5' } = {}) =>
  [`export const tax = ${tax};`, `export const currency = '${currency}';`, `export const shipping = ${shipping};`]
    .map((line) => `${line}\n`)
    .join('\n// Prices are in cents.\n\n');

const editing = (old_string: string, new_string: string) => ({
  calls: [
    { name: 'read_file', args: { path: 'shop.js' } },
    { name: 'edit_file', args: { path: 'shop.js', old_string, new_string } },
  ],
});

async function workIn({ page, button }: App, place: string) {
  await button('Work in: This folder').click();
  await page.getByRole('menuitemradio', { name: new RegExp(`^${place}`) }).click();
}

test('two sessions change one file at once, both merge around an uncommitted edit, and one is undone', async ({
  launch,
}) => {
  const root = makeRepository({ 'shop.js': source() });
  const shop = () => readFileSync(join(root, 'shop.js'), 'utf8');
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const script: Script = ({ messages }) => {
    if (messages.at(-1)?.role === 'tool') return { text: 'Changed.', hold: released };
    return /Raise the tax/.test(messages.map(textOf).join()) ? editing('= 20', '= 25') : editing('= 5', '= 0');
  };
  const app = await launch({ root, script, settings: { approval: 'auto' }, size: { width: 1440, height: 900 } });
  const { page, button, send, model } = app;
  const sidebar = page.getByRole('navigation', { name: 'Projects and sessions' });
  const row = (title: string) => sidebar.getByRole('button', { name: title });

  for (const request of ['Raise the tax', 'Make shipping free']) {
    await button('New session').click();
    await workIn(app, 'Worktree');
    await expect(button('Work in: Worktree')).toBeVisible();
    await send(request);
    await expect(page.getByText('Changed.', { exact: true })).toBeVisible();
  }
  await expect(sidebar.getByRole('img', { name: 'Running' })).toHaveCount(2);
  expect([shop(), model.requests.length]).toEqual([source(), 4]);
  writeFiles(root, { 'shop.js': source({ currency: 'SEK' }) });
  release();
  await expect(sidebar.getByRole('img', { name: 'Ready for review' })).toHaveCount(2);
  await expect(row('Raise the tax')).toContainText(/tenon-\w+\/raise-the-tax/);

  await page.getByRole('button', { name: /^tenon-/ }).click();
  await expect(page.getByRole('tabpanel').getByText('shop.js').first()).toBeVisible();
  await page.getByRole('tab', { name: 'Terminal' }).click();
  await page.locator('.xterm-rows').getByText(/\S/).first().waitFor();
  await page.keyboard.type('git branch --show-current\n');
  await expect(page.locator('.xterm-rows')).toContainText('/make-shipping-free');

  for (const title of ['Make shipping free', 'Raise the tax']) {
    await row(title).click();
    await expect(page.getByRole('heading', { name: title })).toBeVisible();
    await button('Review and merge').click();
    await expect(button('Keep')).toHaveCount(1);
    if (title === 'Raise the tax') await expectAccessible(page);
    await button('Merge 1 file').click();
    await expect(button('Undo the merge')).toBeVisible();
  }
  expect(shop()).toBe(source({ tax: '25', currency: 'SEK', shipping: '0' }));
  expect(git(root, 'status', '--porcelain')).toBe(' M shop.js\n');

  await row('Make shipping free').click();
  await expect(page.getByRole('heading', { name: 'Make shipping free' })).toBeVisible();
  await button('Undo the merge').click();
  await expect(sidebar.getByRole('img', { name: 'Ready for review' })).toHaveCount(1);
  expect(shop()).toBe(source({ tax: '25', currency: 'SEK' }));

  // Now the user changes the same line, and resolves the conflict in the diff.
  writeFiles(root, { 'shop.js': source({ tax: '25', currency: 'SEK', shipping: '3' }) });
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await expect(page.getByText('1 conflict to resolve.')).toBeVisible();
  await expect(button('Merge 1 file')).toBeDisabled();
  await expect(button('Keep')).toBeVisible();
  await expectAccessible(page);
  await button('Mark resolved').click();
  await button('Merge 1 file').click();
  await expect.poll(shop).toBe(source({ tax: '25', currency: 'SEK', shipping: '0' }));

  await button('Settings').click();
  await page.getByRole('tab', { name: 'Worktrees' }).click();
  await expect(page.getByText(/^\d+ kB$/)).toHaveCount(2);
  await expectAccessible(page);
  await page.getByRole('button', { name: /^Remove tenon-.*raise/ }).click();
  await expect(page.getByText(/^\d+ kB$/)).toHaveCount(1);
});

test('attempts are shown side by side, and the one that is picked is merged', async ({ launch }) => {
  const root = makeRepository({ 'shop.js': source() });
  const script: Script = ({ model, messages }) => {
    if (messages.at(-1)?.role === 'tool') return 'The tax is now 25 percent.';
    return editing('= 20;', model === 'wordy' ? '= 25;\nexport const oldTax = 20;' : '= 25;');
  };
  const settings = { approval: 'auto', gate: { checkers: ['test'] } };
  const app = await launch({ root, script, settings, size: { width: 900, height: 600 } });
  const { page, button, send } = app;
  await workIn(app, 'Attempts…');
  await button('Remove attempt 3').click();
  await page.getByLabel('Model of attempt 1').fill('wordy');
  await expectAccessible(page);
  await button('Use 2 attempts').click();
  await expect(button('Work in: 2 attempts')).toBeVisible();
  await send('Raise the tax');
  await expect(page.getByText('all have ended')).toBeVisible();

  await button('Compare').click();
  const columns = page.getByRole('region', { name: /^Attempt \d/ });
  await expect(columns).toContainText([/Attempt 2.*Best/, /Attempt 1.*wordy.*oldTax/]);
  await expectAccessible(page);
  await columns.first().getByRole('button', { name: 'Pick this one' }).click();
  await button('Merge 1 file').click();
  await expect.poll(() => readFileSync(join(root, 'shop.js'), 'utf8')).toBe(source({ tax: '25' }));
  await button('Close side pane').click();
  await expect(button('Discard the others…')).toBeVisible();
  await expectAccessible(page);
  await button('Discard the others…').click();
  await button('Discard').click();
  await expect.poll(() => git(root, 'worktree', 'list').trim().split('\n')).toHaveLength(2);
});

test('after a kill, every attempt shows as interrupted, with its unmerged work', async ({ launch }) => {
  const root = makeRepository({ 'shop.js': source() });
  const script: Script = ({ messages }) =>
    messages.at(-1)?.role === 'tool' ? { text: 'Hm', hold: true } : editing('= 20', '= 25');
  const first = await launch({ root, script, settings: { approval: 'auto' } });
  await workIn(first, 'Attempts…');
  await first.button('Remove attempt 3').click();
  await first.button('Use 2 attempts').click();
  await expect(first.button('Work in: 2 attempts')).toBeVisible();
  await first.send('Raise the tax');
  await expect.poll(() => first.model.requests).toHaveLength(4);
  await first.kill();

  const { page, button } = await first.restart();
  await button('Compare').click();
  await expect(page.getByRole('region', { name: /^Attempt \d/ })).toContainText([/interrupted/, /interrupted/]);
  await page.keyboard.press('Escape');
  await button('Settings').click();
  await page.getByRole('tab', { name: 'Worktrees' }).click();
  await expect(page.getByText('1 unmerged file')).toHaveCount(2);
});
