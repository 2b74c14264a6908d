import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { expect, test } from './support/app.ts';
import { call, textOf } from './support/model-server.ts';
import { expectAccessible } from './support/screen.ts';

const size = { width: 900, height: 600 };

/** In Windows-1252 with CRLF, and with no ending on its last line. */
function prices({ tax = '0.2', fee = '3', unit = 'EUR', last = '// fin' } = {}) {
  const lines = [
    '// Prix du café, très élevés à Noël',
    `export const tax = ${tax};`,
    '',
    'export function total(net) {',
    `  const fee = ${fee};`,
    '  return net * (1 + tax) + fee;',
    '}',
    '',
    `export const unit = '${unit}';`,
    last,
  ];
  return Buffer.from(lines.join('\r\n'), 'latin1');
}

const patch = `*** Begin Patch
*** Update File: src/prices.js
@@
-export const tax = 0.2;
+export const tax = 0.25;
@@
-  const fee = 3;
+  const fee = 4;
@@
-export const unit = 'EUR';
+export const unit = 'USD';
*** Add File: NOTES.md
+# Prices
*** Delete File: old.txt
*** End Patch`;

const files = { 'src/prices.js': prices(), 'old.txt': 'obsolete\n' };
const work = [call('read_file', { path: 'src/prices.js' }), call('apply_patch', { patch })];

const hunk = (page: Page, number: number) => page.getByRole('group', { name: `Hunk ${number}` });
const editor = (page: Page) => page.locator('.monaco-diff-editor');

test('a hunk is dropped and another retyped, and the turn is undone and redone', async ({ launch }) => {
  const app = await launch({ files, script: [...work, 'Prices are up.'], size });
  const { page, send, button, model, root } = app;
  const errors: unknown[] = [];
  page.on('pageerror', (error) => errors.push(error));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  const bytes = () => readFileSync(join(root, 'src/prices.js'));

  await send('Raise the prices');
  await button('Review').click();
  await hunk(page, 1).getByRole('button', { name: 'Drop' }).click();
  await expect(editor(page)).not.toContainText('0.25');
  await editor(page).getByText('4', { exact: true }).and(page.locator('.view-line span')).dblclick();
  await page.keyboard.type('5 /* é */');
  await expect(hunk(page, 2)).toContainText('Edited');
  await page.getByRole('switch', { name: 'Keep NOTES.md' }).click();
  await expect(editor(page).locator('.line-insert').first()).toBeVisible();
  await expectAccessible(page);
  await button('Show side by side').click();
  await expectAccessible(page);
  expect(bytes()).toEqual(prices());

  await button('Approve').click();
  await expect(page.getByText('Prices are up.')).toBeVisible();
  const revised = prices({ fee: '5 /* é */', unit: 'USD' });
  expect(bytes()).toEqual(revised);
  expect([existsSync(join(root, 'NOTES.md')), existsSync(join(root, 'old.txt'))]).toEqual([false, false]);
  expect(model.results().at(-1)).toMatch(
    /hunk 1 \(line 2\) dropped, hunk 2 \(line 5\) changed, hunk 3 \(line 9\) kept/,
  );
  expect(model.results().at(-1)).toContain('NOTES.md: dropped');

  await expect(page.getByText('Revised by you')).toBeVisible();

  await button('Undo').click();
  await expect(button('Redo')).toBeEnabled();
  expect(bytes()).toEqual(prices());
  expect(readFileSync(join(root, 'old.txt'), 'utf8')).toBe('obsolete\n');
  await expectAccessible(page);
  expect(errors).toEqual([]);

  const again = await app.restart();
  await again.button('Redo').click();
  await expect(again.button('Undo')).toBeEnabled();
  expect(bytes()).toEqual(revised);
  expect(existsSync(join(root, 'old.txt'))).toBe(false);

  await test.step('a conflict is shown, and overwritten only on request', async () => {
    const mine = prices({ fee: '6', unit: 'USD', last: '// mine' });
    writeFileSync(join(root, 'src/prices.js'), mine);
    await again.button('Undo').click();
    const dialog = again.page.getByRole('dialog');
    await expect(dialog.locator('del').first()).toContainText('const fee = 6');
    await expectAccessible(again.page);
    expect(bytes()).toEqual(mine);
    await dialog.getByRole('switch', { name: 'Overwrite src/prices.js' }).click();
    await dialog.getByRole('button', { name: 'Undo' }).click();
    await expect(again.button('Redo')).toBeEnabled();
    expect(bytes()).toEqual(prices({ last: '// mine' }));
  });
});

test('review works by keyboard, and the Changes tab reverts, comments and rewinds', async ({ launch }) => {
  const command = 'echo made > made.txt && echo noise > out.log';
  const script = [...work, call('run_command', { command }), call('grep', { pattern: 'unit' }), 'Prices are up.'];
  const { page, send, button, message, model, root } = await launch({
    ...{ script, size, surface: 'browser' },
    files: { ...files, '.gitignore': '*.log\n' },
  });
  const errors: unknown[] = [];
  page.on('pageerror', (error) => errors.push(error));
  const bytes = () => readFileSync(join(root, 'src/prices.js'));
  const press = (key: string) => page.keyboard.press(key);

  await test.step('keys', async () => {
    await send('Raise the prices');
    await expect(button('Review')).toBeVisible();
    await press('Control+Shift+D');
    await expect(page.getByRole('textbox', { name: 'src/prices.js after' })).toBeFocused();
    await press('Alt+ArrowDown');
    await press('Control+Shift+X');
    await expect(hunk(page, 2).getByRole('button', { name: 'Drop' })).toHaveAttribute('aria-pressed', 'true');
    await press('Escape');
    await expect(button('Previous hunk')).toBeFocused();
    await press('Alt+PageUp');
    await expect(page.locator('.monaco-editor')).toContainText('obsolete');
    await expectAccessible(page);
    await press('Control+Shift+X');
    await expect(page.getByText('This file is dropped')).toBeVisible();
    await press('Control+Enter');
    await expect(page.getByRole('article', { name: 'Waiting for approval' })).toContainText(command);
    expect(bytes()).toEqual(prices({ tax: '0.25', unit: 'USD' }));
    expect(existsSync(join(root, 'old.txt'))).toBe(true);
    await button('Approve').click();
  });

  await test.step('revert', async () => {
    await button('4 files').click();
    await expect(button('Revert out.log')).toBeVisible();
    await button('Revert made.txt').click();
    await expect(button('Revert made.txt')).toBeHidden();
    expect(existsSync(join(root, 'made.txt'))).toBe(false);
    await page.getByRole('list', { name: 'Files' }).getByTitle('src/prices.js').click();
    await hunk(page, 1).getByRole('button', { name: 'Revert' }).click();
    await expect(hunk(page, 2)).toBeHidden();
    expect(bytes()).toEqual(prices({ unit: 'USD' }));
  });

  await test.step('comment', async () => {
    await editor(page).getByText('USD').click();
    await button('Comment on line 9').click();
    await page.keyboard.type('Use pounds');
    await expectAccessible(page);
    await press('Enter');
    await send('See my comment');
    await expect(page.getByText('Done.', { exact: true })).toBeVisible();
    const said = model.requests.at(-1).messages.map(textOf);
    expect(said.at(-1)).toContain("Comment on src/prices.js:9:\n> export const unit = 'USD';\nUse pounds");
    expect(said.at(-2)).toContain('reverted your change to a hunk of src/prices.js');
  });

  await test.step('a match opens its file', async () => {
    await button('Searched for unit').click();
    await page.getByRole('button', { name: /^src\/prices\.js:9/ }).click();
    await expect(page.getByRole('tabpanel', { name: 'Files' })).toContainText('café');
    await expect(page.locator('.marked-line')).toBeVisible();
    await expectAccessible(page);
  });

  await test.step('rewind', async () => {
    await page.getByRole('article', { name: 'You' }).first().hover();
    await button('Rewind to here').first().click();
    await expectAccessible(page);
    await page.getByRole('menuitem', { name: /Conversation and files/ }).click();
    await expect(message).toHaveValue('Raise the prices');
    await expect(page.getByText('Prices are up.')).toBeHidden();
    expect(bytes()).toEqual(prices());
    expect(existsSync(join(root, 'NOTES.md'))).toBe(false);
  });
  expect(errors).toEqual([]);
});
