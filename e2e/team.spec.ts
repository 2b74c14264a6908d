import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from './support/app.ts';
import { call, textOf } from './support/model-server.ts';
import { endlessCommand } from './support/processes.ts';
import { expectAccessible } from './support/screen.ts';

const size = { width: 900, height: 600 };

test('a bot is made and addressed, its card names it, and Stop ends three sub-agents', async ({ launch }) => {
  const { page, send, button, message, model, root, env } = await launch({ size });
  const botFile = join(env.TENON_HOME, 'bots', 'scribe.md');
  async function openBots() {
    await button('Settings').click();
    await page.getByRole('tab', { name: 'Bots' }).click();
  }

  await test.step('the page makes a bot', async () => {
    await openBots();
    await expect(page.getByText('@reviewer')).toBeVisible();
    await expectAccessible(page);
    await button('New bot').click();
    await page.getByLabel('Name', { exact: true }).fill('Explorer');
    await page.getByLabel('Description').fill('Keeps the notes');
    await page.getByLabel('Instructions').fill('Write tersely.');
    await page.getByLabel('Tool or group').fill('edit');
    await button('Add').click();
    await button('Changing files in plan mode: Ask').click();
    await page.getByRole('menuitemradio', { name: 'Deny' }).click();
    await button('Save').click();
    await expect(page.getByRole('alert')).toContainText('There is a bot called explorer already');
    await expectAccessible(page);
    await page.getByLabel('Name', { exact: true }).fill('scribe');
    await button('Save').click();
    await expect(page.getByText('@scribe')).toBeVisible();
    expect(readFileSync(botFile, 'utf8')).toMatch(/edit:\s+build: ask\s+plan: deny/);
    await button('Back').click();
  });

  await test.step('a hand-off names the bot on its card, and folds', async () => {
    model.push(
      call('hand_off', { bot: 'scribe', prompt: 'Note the decision' }),
      call('write_file', { path: 'NOTES.md', content: 'We use tabs.\n' }),
      'Noted in the file.',
      'The scribe has it.',
    );
    await send('Have it written down');
    await expect(page.getByRole('article', { name: 'Waiting for approval' })).toContainText('scribe');
    await expectAccessible(page);
    await button('Approve').click();
    await expect(page.getByText('The scribe has it.')).toBeVisible();
    expect(existsSync(join(root, 'NOTES.md'))).toBe(true);
    await expect(page.getByText('Noted in the file.')).toBeHidden();
    await page.getByRole('button', { name: /Handed off to @scribe/ }).click();
    await expect(page.getByText('Noted in the file.')).toBeVisible();
    await expectAccessible(page);
  });

  await test.step('@ completes the bot', async () => {
    model.push('At your service.');
    await message.pressSequentially('@scr');
    await page.getByRole('option', { name: /Keeps the notes/ }).click();
    await expect(message).toHaveValue('@scribe ');
    await message.pressSequentially('hello');
    await message.press('Enter');
    await expect(page.locator('.assistant', { hasText: 'At your service.' })).toContainText('scribe');
    expect(textOf(model.requests.at(-1).messages[0])).toContain('Write tersely.');
  });

  await test.step('Stop ends three sub-agents with their commands', async () => {
    await button('Approval mode: Manual').click();
    await page.getByRole('menuitemradio', { name: /^Auto/ }).click();
    await expect(button('Approval mode: Auto')).toBeVisible();
    const jobs = [endlessCommand(), endlessCommand(), endlessCommand()];
    model.push(
      { calls: ['client', 'server', 'docs'].map((part) => ({ name: 'task', args: { prompt: `Watch the ${part}` } })) },
      ...jobs.map(({ command }) => call('run_command', { command })),
    );
    await send('Watch everything');
    await expect(page.getByText('UP AND RUNNING', { exact: true })).toHaveCount(3);
    expect(jobs.every(({ alive }) => alive().length > 0)).toBe(true);
    await expectAccessible(page);
    await button('Stop').click();
    await expect(page.getByText('Stopped', { exact: true })).toBeVisible();
    expect(jobs.flatMap(({ alive }) => alive())).toEqual([]);
    await expect(page.getByText('Interrupted', { exact: true })).toHaveCount(3);
  });

  await openBots();
  await button('Delete scribe').click();
  await button('Delete').click();
  await expect(page.getByRole('dialog')).toBeHidden();
  expect(existsSync(botFile)).toBe(false);
  expect(model.refused).toEqual([]);
});

test('a plan cites its sources, is carried out, and ticks off its to-dos', async ({ launch }) => {
  const results = [
    { title: 'Keyset <b>paging</b>', url: 'https://example.org/keyset', content: 'Why offsets get slow.' },
    { title: 'Cursors', url: 'https://example.com/cursors', content: 'Opaque tokens for the next page.' },
  ];
  const search = createServer((_, response) => response.end(JSON.stringify({ results }))).unref();
  await once(search.listen(0, '127.0.0.1'), 'listening');
  const todos = (...statuses: string[]) =>
    call('todo_write', { todos: statuses.map((status, step) => ({ content: `Step ${step + 1}`, status })) });
  const { page, send, button, model } = await launch({
    size,
    settings: {
      approval: 'scoped',
      webSearch: { provider: 'searxng', url: `http://127.0.0.1:${search.address().port}` },
    },
    script: [
      call('web_search', { query: 'keyset paging' }),
      '## Plan\n1. Add a cursor\n2. Test it',
      todos('in_progress', 'pending'),
      todos('completed', 'in_progress'),
      call('run_command', { command: 'touch tested' }),
      todos('completed', 'completed'),
      'Carried out.',
    ],
  });
  await button('Work mode: Build').click();
  await page.getByRole('menuitemradio', { name: /^Plan/ }).click();
  await expect(button('Work mode: Plan')).toBeVisible();
  await send('Plan paging');
  await button('Approve').click();
  await expect(page.getByRole('link', { name: /Cursors/ })).toHaveAttribute('href', 'https://example.com/cursors');
  await expect(button('Carry out in build mode')).toBeVisible();
  await expectAccessible(page);
  search.close();

  await button('Carry out in build mode').click();
  await expect(button('Work mode: Build')).toBeVisible();
  await expect(button('Approve')).toBeVisible();
  await page.getByRole('button', { name: /1 of 2 done/ }).click();
  await expect(page.getByRole('list', { name: 'To-dos' }).getByRole('img', { name: 'Done' })).toHaveCount(1);
  await expectAccessible(page);
  await button('Approve').click();
  await expect(page.getByText('Carried out.')).toBeVisible();
  await expect(page.getByRole('list', { name: 'To-dos' })).toBeHidden();
  expect(model.refused).toEqual([]);
});
