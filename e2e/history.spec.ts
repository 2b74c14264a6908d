import { existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/app.ts';
import { call } from './support/model-server.ts';
import { expectAccessible } from './support/screen.ts';

const prices = (tax: string, unit: string) =>
  `export const tax = ${tax};\n${'\n'.repeat(8)}export const unit = '${unit}';\n`;
const run = (command: string) => call('run_command', { command });

test('turns show what is undone and what cannot be, Changes reaches every file, and History restores', async ({
  launch,
}) => {
  const script = [
    ...[
      call('read_file', { path: 'prices.js' }),
      call('write_file', { path: 'prices.js', content: prices('0.25', 'USD') }),
      'Raised.',
    ],
    ...[
      run('mkdir gen; for n in $(seq 400); do echo $n > gen/$n.txt; done'),
      'Generated.',
      run('rm video.bin'),
      'Removed.',
    ],
  ];
  const files = { 'prices.js': prices('0.2', 'EUR'), 'video.bin': '' };
  const size = { width: Number(process.env.WIDTH ?? 900), height: Number(process.env.HEIGHT ?? 600) };
  const { page, send, button, root } = await launch({ files, script, size, settings: { approval: 'auto' } });
  const read = () => readFileSync(join(root, 'prices.js'), 'utf8');
  truncateSync(join(root, 'video.bin'), 9e6);

  await test.step('partly undone', async () => {
    await send('Raise the prices');
    await expect(button('Undo')).toBeEnabled();
    writeFileSync(join(root, 'prices.js'), prices('0.25', 'GBP'));
    await button('Undo').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Undo' }).click();
    await expect(page.getByText('Partly undone')).toBeVisible();
    expect(read()).toBe(prices('0.2', 'GBP'));
  });

  await test.step('many files', async () => {
    await send('Generate the tables');
    await button('400 files').click();
    await page.getByRole('textbox', { name: 'Filter files' }).fill('gen/99');
    await button('Revert gen/99.txt').click();
    await expect(button('399 files')).toBeVisible();
    await button('Bring back').click();
    await expect(button('400 files')).toBeVisible();
    await expectAccessible(page);
  });

  await test.step('a loss', async () => {
    await send('Remove the video');
    await expect(button('1 change cannot be undone')).toBeVisible();
    await send('/undo');
    await expect(page.getByRole('dialog')).toContainText('video.bin (too large to keep)');
    await expectAccessible(page);
    await button('Cancel').click();
  });

  await test.step('history', async () => {
    await page.getByRole('tab', { name: 'History' }).click();
    await page
      .getByRole('list', { name: 'History' })
      .getByRole('button', { name: /Edit prices\.js/ })
      .click();
    await expect(page.getByRole('region', { name: 'Entry' }).locator('ins').first()).toContainText('0.25');
    await expectAccessible(page);
    await button('Restore prices.js').click();
    await page.getByRole('menuitem', { name: 'Just after this entry' }).click();
    await expect.poll(read).toBe(prices('0.25', 'USD'));
    await expect(page.getByRole('heading', { name: /^Restored prices\.js/ })).toBeVisible();
    await button('Undo entry').click();
    await expect.poll(read).toBe(prices('0.2', 'GBP'));
    await page
      .getByRole('list', { name: 'History' })
      .getByRole('button', { name: /^Edit prices\.js/ })
      .click();
    await button('Restore all').click();
    await page.getByRole('menuitem', { name: 'Just before this entry' }).click();
    await expect.poll(() => [read(), existsSync(join(root, 'gen'))]).toEqual([prices('0.2', 'EUR'), false]);
  });
});
