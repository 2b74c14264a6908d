import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/app.ts';
import { call } from './support/model-server.ts';
import { expectAccessible } from './support/screen.ts';
import { sums } from './support/sums.ts';

const writeSum = (operator: string) => call('write_file', { path: 'sum.js', content: sums.source(operator) });

test('the gate sends a broken test back until it is fixed, or until the cap', async ({ launch }) => {
  const { page, send, button, model, env } = await launch({
    files: sums.files,
    settings: { approval: 'scoped', disable: ['lsp'], gate: { checkers: ['test'] } },
    size: { width: 900, height: 600 },
  });
  const gate = page.getByRole('region', { name: 'Automatic checks' });
  const report = page.getByRole('region', { name: 'Checks', exact: true });

  await test.step('with the gate off, a turn is not checked until the user asks', async () => {
    model.push(call('write_file', { path: 'notes.md', content: 'Sums.\n' }), 'Noted.');
    await send('Write a note.');
    await expect(page.getByText('Not checked')).toBeVisible();
    await button('Run checks').click();
    await expect(report).toContainText('node: 1 passed');
    await expect(page.getByText('Checks passed')).toHaveCount(1);
  });

  await test.step('a turn breaks a test, is sent back, fixes it and ends green', async () => {
    await button('This session').click();
    model.push(call('read_file', { path: 'sum.js' }), writeSum('-'), 'Tidied.');
    model.push(call('write_file', { path: 'sum.js', content: `// Adds.\n${sums.source('+')}` }), 'Fixed.');
    await send('Tidy sum.js.');
    await expect(page.getByText('Failures sent back, 1 of 3')).toBeVisible();
    await expect(page.getByText('Fixed.')).toBeVisible();
    await expect(button('Send')).toBeVisible();
    await expect(page.getByText('Checks passed').last()).toBeInViewport();
    await expect(gate.getByRole('button', { name: 'Tests · full: passed' })).toBeVisible();
  });

  await test.step('a changed test waits for the user, a new one is proven, and one click accepts', async () => {
    const tests = `${sums.files['sum.test.js'].replace('sum(2, 3), 5', 'sum(2, 4), 6')}
test('adds text', () => assert.equal(sum('2', 3), 5));\n`;
    model.push(call('read_file', { path: 'sum.test.js' }), call('write_file', { path: 'sum.test.js', content: tests }));
    model.push(call('write_file', { path: 'sum.js', content: sums.source('* 1 +') }), 'It adds text now.');
    await send('Accept text too.');
    await expect(page.getByText('Passes; 1 test changed')).toBeVisible();
    await expect(report).toContainText('Before: 1 passed');
    await expect(report.getByRole('button', { name: /^Changed adds .*passes without the change too/ })).toBeVisible();
    await expectAccessible(page);
    await report.getByRole('button', { name: /Tests node: 2 passed/ }).click();
    await expect(report).toContainText('# pass 2');
    await button('Accept these changes').click();
    await expect(page.getByText('Accepted by you')).toBeVisible();
    await expect(button('Accept these changes')).toBeHidden();
  });

  await test.step('another reaches the cap', async () => {
    model.push(writeSum('*'));
    await send('Make it faster.');
    await expect(page.getByText('Checks still failing')).toBeVisible({ timeout: 60_000 });
    await expect(page.getByText('Failures sent back, 3 of 3')).toBeVisible();
    await expect(gate.getByRole('button', { name: 'Tests · full: failed' })).toBeVisible();
    await expectAccessible(page);
  });

  await test.step("a chip's editor saves at once, and says where each value comes from", async () => {
    await gate.getByRole('button', { name: /^Tests/ }).press('Enter');
    const editor = page.getByRole('dialog', { name: 'Tests settings' });
    await editor.getByRole('button', { name: /^Submode/ }).click();
    await page.getByRole('menuitemradio', { name: /^Changed/ }).click();
    await expect(editor.getByRole('button', { name: 'Inherit Submode' })).toBeVisible();
    await expectAccessible(page);
    await editor.getByRole('button', { name: /^Save changes/ }).click();
    await page.getByRole('menuitemradio', { name: /^For all projects/ }).click();
    await editor.getByRole('spinbutton', { name: 'Timeout in seconds' }).fill('90');
    await page.keyboard.press('Escape');
    const saved = () => JSON.parse(readFileSync(join(env.TENON_HOME as string, 'config.json'), 'utf8')).gate.test;
    await expect.poll(saved).toEqual({ timeout: 90 });
    await expect(gate.getByRole('button', { name: 'Tests · changed: failed' })).toBeVisible();
  });

  await test.step("a test's line opens its file", async () => {
    await report.getByRole('button', { name: /sum.test.js:5 · adds/ }).click();
    await expect(page.locator('.monaco-editor.focused').first()).toContainText('assert.equal');
  });

  await test.step('Settings lists the programs', async () => {
    await button('Automatic checks menu').click();
    await page.getByRole('menuitem', { name: 'Check settings' }).click();
    await expect(page.getByText('installed, used by this project')).toBeAttached();
    const time = page.getByLabel('Time for the base in seconds');
    await time.fill('-45');
    await page.reload();
    await button('Automatic checks menu').click();
    await page.getByRole('menuitem', { name: 'Check settings' }).click();
    await expect(time).toHaveValue('-45');
    await expectAccessible(page);
    await time.press('Enter');
    await expect(page.getByRole('region', { name: 'Notices' })).toContainText('0');
    await expect(page.getByText('Not saved')).toBeVisible();
    await time.fill('45');
    await time.press('Enter');
    await expect
      .poll(() => readFileSync(join(env.TENON_HOME as string, 'config.json'), 'utf8'))
      .toContain('"baseline": 45');
  });
});
