import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/app.ts';
import { call } from './support/model-server.ts';
import { expectAccessible } from './support/screen.ts';

const write = (path: string) => call('write_file', { path, content: 'new\n' });
const ask = (question: string) => call('clarify', { question, choices: ['Yes', 'No'] });

test('a click or a key answers only the card that the user has seen', async ({ launch }) => {
  const { page, send, button, model, root } = await launch({ files: { 'open.txt': 'one\n' } });
  const card = page.getByRole('article', { name: 'Waiting for approval' });
  const exists = (path: string) => existsSync(join(root, path));

  await test.step('the key that approves sends a denial note', async () => {
    model.push(write('a.txt'), 'Left alone.');
    await send('Write a');
    await page.getByLabel('Note for a denial').fill('Use b instead');
    await page.keyboard.press('Control+Enter');
    await expect(page.getByText('Left alone.')).toBeVisible();
    expect([exists('a.txt'), model.results()[0]]).toEqual([false, expect.stringContaining('Use b instead')]);
  });

  await test.step('that key approves nothing in the editor, and sends the note from the message box too', async () => {
    model.push(write('a.txt'), 'Still left alone.');
    await send('Write a again');
    await expect(button('Approve')).toBeEnabled();
    await page.keyboard.press('Control+P');
    await page.keyboard.type('open.txt\n');
    await expect(page.getByRole('textbox', { name: 'open.txt' })).toBeFocused();
    await page.keyboard.press('Control+Enter');
    await page.getByLabel('Note for a denial').fill('Not that');
    await page.getByLabel('Message', { exact: true }).press('Control+Enter');
    await expect(page.getByText('Still left alone.')).toBeVisible();
    expect([exists('a.txt'), model.results().at(-1)]).toEqual([false, expect.stringContaining('Not that')]);
    await button('Close side pane').click();
  });

  await test.step('the second half of a double click does not answer the next question', async () => {
    model.push(ask('First?'), ask('Second?'), 'Thanks.');
    await send('Ask me');
    await button('Yes').click();
    await expect(page.getByRole('dialog', { name: 'Second?' })).toBeVisible();
    await button('Yes').hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await button('No').click();
    await expect(page.getByText('Thanks.')).toBeVisible();
    expect(model.results().slice(-2)).toEqual([expect.stringContaining('Yes'), expect.stringContaining('No')]);
  });

  await test.step('a key or a click that comes as the next card appears does nothing', async () => {
    model.push(write('b.txt'), write('c.txt'), 'Written.');
    await send('Write two');
    await expect(button('Approve')).toBeEnabled();
    await page.evaluate(() => {
      const observer = new MutationObserver(() => {
        const next = [...document.querySelectorAll('.card-waiting')].find((each) => each.textContent.includes('c.txt'));
        if (!next) return;
        observer.disconnect();
        const key = { key: 'Enter', ctrlKey: true, bubbles: true };
        document.body.dispatchEvent(new KeyboardEvent('keydown', key));
        next
          .querySelector('[data-variant=primary]')
          .dispatchEvent(new MouseEvent('click', { detail: 1, bubbles: true }));
      });
      observer.observe(document.body, { childList: true, subtree: true });
    });
    await page.keyboard.press('Control+Enter');
    await expect(card).toContainText('c.txt');
    await button('Deny').click();
    await expect(page.getByText('Written.')).toBeVisible();
    expect([exists('b.txt'), exists('c.txt')]).toEqual([true, false]);
  });

  await test.step('Always allow says that it grants the network', async () => {
    model.push(call('run_command', { command: 'mkdir one', network: true }));
    await send('Make one');
    await button('Always allow').click();
    await expect(page.getByRole('menu')).toContainText(/mkdir \*, .*network/);
    await expectAccessible(page);
  });
});
