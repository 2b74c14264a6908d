import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/app.ts';
import { call, textOf } from './support/model-server.ts';
import { endlessCommand } from './support/processes.ts';
import { brokenMinimist } from './support/project.ts';
import { expectAccessible } from './support/screen.ts';

const size = { width: 900, height: 600 };

for (const surface of ['desktop', 'browser'] as const) {
  test(`a bug in minimist is found, reviewed and fixed, and its tests turn green (${surface})`, async ({ launch }) => {
    const { root, source, good, bad, testCommand } = brokenMinimist();
    const script = [
      call('run_command', { command: testCommand }),
      { text: 'Hex numbers fail.', ...call('grep', { pattern: '0x\\[', glob: 'index.js' }) },
      call('read_file', { path: 'index.js' }),
      call('edit_file', { path: 'index.js', old_string: bad, new_string: good }),
      call('run_command', { command: testCommand }),
      `All green. The pattern now takes **letters** too:\n\n\`\`\`js\n${good}\n\`\`\``,
    ];
    const { page, send, button, model } = await launch({ root, script, surface, size });
    const card = page.getByRole('article', { name: 'Waiting for approval' });
    const onDisk = () => readFileSync(join(root, 'index.js'), 'utf8');

    await send('Fix the failing test');
    await expect(card).toContainText(testCommand);
    await button('Approve').click();
    await expect(card.locator('del')).toContainText(bad);
    await expect(card.locator('ins')).toContainText(good);
    await expect(page.getByText('Read index.js, searched once')).toBeVisible();
    await expectAccessible(page);

    await button('Review').click();
    await expect(page.locator('.monaco-diff-editor')).toContainText('a-f');
    expect(onDisk()).toContain(bad);
    await card.getByRole('button', { name: 'Approve' }).click();
    await expect(card).toContainText(testCommand);
    expect(onDisk()).toBe(source);
    await button('Approve').click();

    await expect(page.locator('strong', { hasText: 'letters' })).toBeVisible();
    await expect(page.locator('.code-block .hljs-keyword').first()).toHaveText('if');
    const [red, found, , , green] = model.results();
    expect(red).toMatch(/# fail +\d/);
    expect(found).toContain('index.js');
    expect(green).toMatch(/# pass +\d+\s+# ok/);
    expect(model.refused).toEqual([]);
  });
}

test('a run is denied, stopped, left on Auto and asked a question, and goes on after a restart', async ({ launch }) => {
  const app = await launch({ size });
  const { page, send, button, message, model, root } = app;
  const write = (path: string) => call('write_file', { path, content: 'fresh content\n' });
  async function stop() {
    await button('Stop').click();
    await expect(button('Send')).toBeVisible();
    await expect(page.locator('[data-kind="turn_end"]').last()).toContainText('Stopped');
  }
  await expect(message).toBeFocused();
  await expectAccessible(page);

  await test.step('Deny carries the note', async () => {
    model.push(write('denied.txt'), 'Understood.');
    await send('Make a file');
    await expect(page.getByText('fresh content')).toBeVisible();
    await page.getByLabel('Note for a denial').fill('Use the wiki');
    await button('Deny').click();
    await expect(page.getByText('Understood.')).toBeVisible();
    expect(model.results().at(-1)).toMatch(/^Error:.*Use the wiki/s);
    expect(existsSync(join(root, 'denied.txt'))).toBe(false);
  });

  await test.step('Stop ends a stream', async () => {
    let hungUp = false;
    model.push((_, response) => {
      response.on('close', () => (hungUp = true));
      return { text: 'Half a thought', hold: true };
    });
    await send('Think');
    await expect(page.getByText('Half a thought')).toBeVisible();
    await stop();
    await expect.poll(() => hungUp).toBe(true);
  });

  await test.step('Stop ends a command', async () => {
    const { command, alive } = endlessCommand();
    model.push(call('run_command', { command }));
    await send('Serve');
    await button('Approve').click();
    await expect(page.getByText('UP AND RUNNING', { exact: true })).toBeVisible();
    expect(alive()).not.toEqual([]);
    await expectAccessible(page);
    await stop();
    expect(alive()).toEqual([]);
  });

  await test.step('keys of an input method neither send, approve nor stop; Stop ends a card', async () => {
    const input = await page.context().newCDPSession(page);
    async function compose(key: string, modifiers = 0) {
      await input.send('Input.imeSetComposition', { text: 'へんこう', selectionStart: 4, selectionEnd: 4 });
      await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key, modifiers, windowsVirtualKeyCode: 229 });
      await input.send('Input.insertText', { text: '変更' });
    }
    model.push(write('stopped.txt'));
    await message.focus();
    await compose('Enter');
    await expect(message).toHaveValue('変更');
    await message.press('Enter');
    await expect(button('Approve')).toBeVisible();
    expect(textOf(model.requests.at(-1).messages.at(-1))).toBe('変更');
    await compose('Enter', 2);
    await compose('Escape');
    await expect(message).toHaveValue('変更変更');
    await page.getByLabel('Note for a denial').fill('The card is still here');
    await stop();
    await expect(button('Approve')).toBeHidden();
    expect(existsSync(join(root, 'stopped.txt'))).toBe(false);
  });

  await test.step('Auto asks nothing, but a question is still put', async () => {
    await button('Approval mode: Manual').click();
    await expectAccessible(page);
    await page.getByRole('menuitemradio', { name: /^Auto/ }).click();
    await expect(button('Approval mode: Auto')).toBeVisible();
    const ask = (question: string) => call('clarify', { question, choices: ['Tabs', 'Spaces'] });
    model.push(write('auto.txt'), ask('How to indent?'), ask('And in YAML?'), ask('And in Go?'), 'All set.');
    await send('Go ahead');
    await expect(page.getByRole('dialog', { name: 'How to indent?' })).toBeVisible();
    await expectAccessible(page);
    await button('Tabs').click();
    await page.getByRole('dialog', { name: 'And in YAML?' }).getByLabel('Your answer').fill('Two spaces');
    await button('Answer').click();
    await page.getByRole('dialog', { name: 'And in Go?' }).getByRole('button', { name: 'Skip' }).click();
    await expect(page.getByText('All set.')).toBeVisible();
    expect(model.results().slice(-3, -1)).toEqual([
      expect.stringContaining('Tabs'),
      expect.stringContaining('Two spaces'),
    ]);
    expect(readFileSync(join(root, 'auto.txt'), 'utf8')).toBe('fresh content\n');
  });

  await test.step('a restart brings back the session, the mode and the draft', async () => {
    await message.fill('And one more thing');
    const again = await app.restart();
    await expect(again.page.getByText('All set.')).toBeVisible();
    await expect(again.button('Approval mode: Auto')).toBeVisible();
    await expect(again.message).toHaveValue('And one more thing');
    await again.button('Send').click();
    await expect(again.page.getByText('Done.', { exact: true })).toBeVisible();
    expect(model.requests.at(-1).messages.map(textOf)).toContain('Make a file');
    expect(model.refused).toEqual([]);
  });
});
