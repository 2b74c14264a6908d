import { readFileSync } from 'node:fs';
import type { Locator, Page } from '@playwright/test';
import { expect, test } from './support/app.ts';
import { addRemote, makeRepository, standIn } from './support/git.ts';
import { call, textOf } from './support/model-server.ts';
import { git } from './support/project.ts';
import { expectAccessible } from './support/screen.ts';

const cart = `export const tax = 0;

export function total(prices) {
  const net = prices.reduce((sum, price) => sum + price, 0);
  return net;
}
`;
const taxed = cart.replace('= 0;', '= 0.2;').replace('return net', 'return net * tax');

const script = [
  call('read_file', { path: 'src/cart.js' }),
  call('write_file', { path: 'src/cart.js', content: taxed }),
  'The total now includes tax, in src/cart.js:5.',
  '- src/cart.js:5: This returns the tax alone. `total([10])` gives 2, not 12.\n- src/cart.js:1: The rate is fixed.',
  call('read_file', { path: 'src/cart.js' }),
  call('edit_file', { path: 'src/cart.js', old_string: 'net * tax', new_string: 'net * (1 + tax)' }),
  'It adds the tax now.',
  'Add tax to the total',
];

/** Goes there with Tab alone. */
async function tabTo(page: Page, target: Locator) {
  await expect(target).toBeEnabled();
  for (let presses = 0; presses < 80; presses++) {
    if (await target.evaluate((element) => element === element.ownerDocument.activeElement)) return;
    await page.keyboard.press('Tab');
  }
  throw new Error(`Tab does not reach ${target}`);
}

const ways = ['keyboard', 'mouse'].flatMap((by) => [900, 1920].map((width) => ({ by, width })));

// For screenshots, each way is taken at each size.
for (const { by, width } of process.env.SCREENSHOTS ? ways : ways.slice(0, 1)) {
  test(`a change goes from request to pull request by ${by}, ${width} wide`, async ({ launch }) => {
    const root = makeRepository({ 'src/cart.js': cart, 'README.md': '# Shop\n' });
    const remote = addRemote(root);
    git(root, 'push', '-u', 'origin', 'main');
    const gh = standIn('gh', 'echo https://example.invalid/pull/1');
    const size = { width, height: width === 900 ? 600 : 1080 };
    const { page, button, message, model } = await launch({ root, script, size, env: gh.env });
    const errors: string[] = [];
    page.on('pageerror', ({ message }) => errors.push(message));
    const { keyboard } = page;
    const pane = page.getByRole('tabpanel');
    const row = (name: string) => page.getByRole('treeitem', { name });
    const tab = (name: string) => page.getByRole('tab', { name, exact: true });

    /** Clicks, or presses these keys, or else goes there with Tab and presses Enter. */
    async function use(target: Locator, ...keys: string[]) {
      await expect(target).toBeVisible();
      if (by === 'mouse') return target.click();
      if (keys.length === 0) await tabTo(page, target);
      for (const key of keys[0] ? keys : ['Enter']) await keyboard.press(key);
    }

    await test.step('ask, and approve', async () => {
      await expect(message).toBeFocused();
      await keyboard.type('Add tax to the total');
      await use(button('Send'), 'Enter');
      await expect(button('Approve')).toBeVisible();
      await expectAccessible(page);
      await use(button('Approve'));
    });

    await test.step('follow a link, and edit the file', async () => {
      await use(button('src/cart.js:5'));
      await expect(page.locator('.marked-line')).toBeVisible();
      await keyboard.press('End');
      await keyboard.type(' // gross');
      await expectAccessible(page);
      await use(button('Save'), 'ControlOrMeta+S');
      await expect(button('Save')).toBeHidden();
    });

    await test.step('have it reviewed, and a finding fixed', async () => {
      await use(tab('Git'), 'ControlOrMeta+Shift+G');
      await expect(row('src/cart.js, modified')).toBeVisible();
      await expectAccessible(page);
      await use(button('Review my changes'));
      const findings = page.getByRole('list', { name: 'Findings' }).getByRole('listitem');
      await expect(findings).toHaveCount(2);
      await expect(tab('Changes')).toHaveAttribute('aria-selected', 'true');
      await expect(pane.locator('.squiggly-info').first()).toBeVisible();
      await expectAccessible(page);
      await use(findings.last().getByRole('button', { name: 'Dismiss' }));
      await use(findings.getByRole('button', { name: 'Fix' }));
      await expect(button('Approve')).toBeVisible();
      await use(button('Approve'));
      await expect(page.getByText('It adds the tax now.')).toBeVisible();
      const sent = textOf(model.requests[4].messages.at(-1));
      expect(sent).toContain('// gross\nThis returns the tax alone.');
      expect(sent).not.toContain('rate is fixed');
    });

    await test.step('create a branch', async () => {
      await use(tab('Git'), 'ControlOrMeta+Shift+G');
      await use(button('Switch branch: main'));
      await keyboard.type('add tax');
      await expect(page.getByRole('option', { name: 'Create add-tax' })).toBeVisible();
      await expectAccessible(page);
      await use(page.getByRole('option', { name: 'Create add-tax' }), 'Enter');
      await expect(button('Switch branch: add-tax')).toBeVisible();
    });

    await test.step('stage a hunk, then the file', async () => {
      if (by === 'keyboard') await tabTo(page, page.getByRole('tree'));
      await use(row('src/cart.js, modified'), 'End');
      await use(
        page.getByRole('group', { name: 'Hunk 1' }).getByRole('button', { name: 'Stage' }),
        'ControlOrMeta+Shift+K',
      );
      await expect(row('src/cart.js, modified')).toHaveCount(2);
      await expect(pane.getByText('Hunk 1 of 1')).toBeVisible();
      expect(git(root, 'show', ':src/cart.js')).toBe(cart.replace('= 0;', '= 0.2;'));
      await expectAccessible(page);
      await use(button('Stage src/cart.js'), 'Space');
      await expect(row('Not staged')).toBeHidden();
    });

    await test.step('commit with a drafted message', async () => {
      const box = page.getByRole('textbox', { name: 'Commit message' });
      await use(button('Draft a message'));
      await expect(box).toHaveValue('Add tax to the total');
      await keyboard.type(' price');
      await expectAccessible(page);
      await use(button('Commit 1 file'), 'ControlOrMeta+Enter');
      await expect(pane.getByText(/^Committed \w+: Add tax to the total price$/)).toBeVisible();
      await expect(pane.getByText('Nothing to commit')).toBeVisible();
      await expect(box).toHaveValue('');
      await expectAccessible(page);
    });

    await test.step('push, and open a pull request', async () => {
      await use(button('Push branch'));
      await expect(pane.getByText('Pushed to origin/add-tax')).toBeVisible();
      await use(button('Open a pull request'));
      await expect(page.getByRole('textbox', { name: 'Title' })).toHaveValue('Add tax to the total price');
      await expectAccessible(page);
      await use(button('Push and open'));
      await expect(page.getByRole('link', { name: 'Opened the pull request' })).toHaveAttribute('href', /pull\/1$/);
    });

    expect(git(remote, 'show', 'add-tax:src/cart.js')).toBe(taxed.replace('net * tax;', 'net * (1 + tax); // gross'));
    expect(readFileSync(gh.log, 'utf8')).toContain('--base=main');
    expect(errors).toEqual([]);
  });
}
