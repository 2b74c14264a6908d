import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import fc from 'fast-check';
import { type App, expect, test } from './support/app.ts';
import { call, textOf } from './support/model-server.ts';
import { writeFiles } from './support/project.ts';
import { expectAccessible } from './support/screen.ts';

const size = { width: 900, height: 600 };
const lines = (first: string, middle: string, last: string, end = '') =>
  `${first}\nb\nc\n${middle}\ne\nf\n${last}\n${end}`;
const lastSaid = ({ model }: App) => textOf(model.requests.at(-1).messages.at(-1));
const editor = (page: Page) => page.locator('.monaco-diff-editor');
const shown = ({ page }: App, text: string | RegExp) =>
  expect(page.getByLabel('Conversation').getByText(text).last()).toBeVisible();

/** Resolves once the engine has taken every request that the window made before. */
async function stored({ page, button, message }: App) {
  await expect(message).toBeVisible();
  await page.keyboard.press('ControlOrMeta+K');
  await page.keyboard.type('tidy');
  await expect(page.getByRole('option', { name: /Tidy up/ })).toHaveCount(2);
  await page.keyboard.press('Escape');
  await expect(button('Close')).toBeHidden();
}

const interruptions = {
  reload: (app: App) => app.page.reload().then(() => app),
  restart: (app: App) => app.restart(),
  crash: (app: App) =>
    stored(app)
      .then(app.kill)
      .then(() => app.restart()),
};

test('reloads, restarts and crashes between the steps of a session lose nothing', async ({ launch }) => {
  test.slow();
  const proposed = lines('ONE', 'TWO', 'THREE');
  const script = [call('read_file', { path: 'a.txt' }), call('write_file', { path: 'a.txt', content: proposed })];
  let app = await launch({ files: { 'a.txt': lines('one', 'two', 'three') }, script, size });
  // Each three come in a random order: first while a card waits, then at a question and after the turn.
  const order = [
    ['reload', 'restart', 'crash'],
    ['reload', 'reload', 'crash'],
  ].flatMap((kinds) => fc.sample(fc.shuffledSubarray(kinds, { minLength: kinds.length }), { seed: 17, numRuns: 1 })[0]);
  const interrupt = async () => {
    app = await interruptions[order.shift()](app);
  };
  const queue = () => app.page.getByRole('list', { name: 'Queue' });

  await test.step('a review, a note, a queued message in editing and a half-written one', async () => {
    await app.send('Tidy up');
    await app.button('Review').click();
    await app.page.getByRole('group', { name: 'Hunk 1' }).getByRole('button', { name: 'Drop' }).click();
    await editor(app.page).locator('.view-line span').getByText('TWO', { exact: true }).dblclick();
    await app.page.keyboard.type('deux');
    await app.message.fill('Then lint');
    await app.message.press('Enter');
    await queue().getByRole('button', { name: 'Edit' }).click();
    await app.page.keyboard.type(' it all');
    await app.page.keyboard.press('Escape');
    await interrupt();
    await app.message.fill('Half a');
    await app.button('Review').click();
    await expect(app.page.getByRole('group', { name: 'Hunk 2' })).toContainText('Edited');
    await app.page.getByLabel('Note for a denial').fill('Mind the');
    await interrupt();
    await interrupt();
    await expect(app.page.getByLabel('Queued text')).toHaveValue('Then lint it all');
    await expect(app.page.getByLabel('Note for a denial')).toHaveValue('Mind the');
    await expect(app.message).toHaveValue('Half a');
    await expectAccessible(app.page);
  });

  await test.step('the review is merged with a later save, and the row shows what was written', async () => {
    writeFiles(app.root, { 'a.txt': lines('one', 'two', 'three', 'g\nmine\n') });
    app.model.push(call('clarify', { question: 'Which name?', choices: ['Short', 'Long'] }));
    await app.button('Approve').click();
    await app.page.getByLabel('Your answer').fill('Neither, ca');
    expect(readFileSync(join(app.root, 'a.txt'), 'utf8')).toBe(lines('one', 'deux', 'THREE', 'g\nmine\n'));
    await expect(app.message).toHaveValue('Half a\nMind the');
    await interrupt();
    await expect(app.page.getByLabel('Your answer')).toHaveValue('Neither, ca');
    await app.page.getByLabel('Your answer').press('Enter');
    await shown(app, 'Done.');
    expect(lastSaid(app)).toContain('Neither, ca');
    await app.button('Save').click();
    await expect.poll(() => lastSaid(app)).toBe('Then lint it all');
    await app.page.getByRole('button', { name: /Revised by you/ }).click();
    await expect(app.page.locator('.card ins')).toHaveText(['deux', 'THREE']);
  });

  await test.step('a comment stays on its line, goes alone, and goes again with a resend', async () => {
    await app.message.fill('');
    await app.button('1 file').click();
    await editor(app.page).getByText('deux').click();
    await app.button('Comment on line 4').click();
    await app.page.keyboard.type('In English');
    await app.page.keyboard.press('Escape');
    await editor(app.page).getByText('THREE', { exact: true }).click();
    await interrupt();
    await app.button('1 file').click();
    await expect(app.page.getByLabel('Comment on a.txt:4')).toHaveValue('In English');
    await expectAccessible(app.page);
    await app.button('Add').click();
    app.model.push('Translated.', 'Again.');
    await app.button('Send').click();
    await shown(app, 'Translated.');
    const sent = app.page.getByRole('article', { name: 'You' }).last();
    await sent.getByRole('button', { name: 'Comment on a.txt:4' }).click();
    await expect(sent).toContainText('In English');
    await expectAccessible(app.page);
    await sent.getByRole('button', { name: 'Edit' }).click();
    await app.page.keyboard.type('See this');
    await interrupt();
    await app.button('Resend').click();
    await shown(app, 'Again.');
    expect(lastSaid(app)).toBe('See this\n\nComment on a.txt:4:\n> deux\nIn English');
    await sent.hover();
    await sent.getByRole('button', { name: 'Fork from here' }).click();
    await expect(app.page.getByRole('list', { name: 'Attachments' })).toContainText('Comment on a.txt:4');
  });
  expect([order, app.model.refused]).toEqual([[], []]);
});

async function overlap(one: Locator, other: Locator) {
  const [a, b] = [await one.boundingBox(), await other.boundingBox()];
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

test('the screen says what is true', async ({ launch }) => {
  test.slow();
  const app = await launch({ files: { 'blob.bin': 'x', 'README.md': 'hello' }, size, settings: { approval: 'auto' } });
  const { page, message, button, model, send, root, env } = app;
  const notices = page.getByRole('region', { name: 'Notices' });
  const enter = async (text: string) => {
    await message.fill(text);
    await message.press('Enter');
  };

  await test.step('a session in which only a mode was picked has no row', async () => {
    await button('Work mode: Build').click();
    await page
      .getByRole('menuitemradio', { name: /^Build|^Plan/ })
      .last()
      .click();
    await expect(button('Work mode: Plan')).toBeVisible();
    await button('New session').click();
    await expect(button('Work mode: Build')).toBeVisible();
    await expect(page.getByTitle('New session', { exact: true })).toHaveCount(0);
  });

  await test.step('Enter takes no loose completion, and a folder is no command', async () => {
    await message.pressSequentially('See (@README.md) @nope.js, ask @bob');
    await expect(page.getByRole('option', { name: /blob\.bin/ })).toHaveAttribute('aria-selected', 'false');
    await message.press('Enter');
    await shown(app, /@nope\.js was not sent/);
    await expect(page.getByRole('list', { name: 'Files sent' })).toHaveText('README.md');
    await expect(page.getByRole('article', { name: 'You' })).toContainText('ask @bob');
    await shown(app, 'Done.');
    await enter('/tmp is full, why?');
    await expect.poll(() => lastSaid(app)).toBe('/tmp is full, why?');
  });

  await test.step('Stop during /compact leaves the message box alone', async () => {
    await expect(button('Send')).toBeVisible();
    model.push({ hold: true });
    await enter('/compact now');
    await expect.poll(() => model.requests).toHaveLength(3);
    await message.fill('Next');
    await button('Stop').click();
    await expect(button('Send')).toBeVisible();
    await expect(message).toHaveValue('Next');
  });

  await test.step('a failing pipeline and a job that crashed look like it', async () => {
    const job = 'echo ready; until [ -e go ]; do sleep 0.1; done; echo boom; exit 3';
    const failing = 'sh -c "echo collected; echo 2 failed, 5 passed; exit 1" | tail';
    model.push(
      call('run_command', { command: failing }),
      call('run_command', { command: job, background: true }),
      'Up.',
    );
    await send('Serve');
    await shown(app, 'Up.');
    const pipeline = page.getByRole('article').filter({ hasText: 'Exit code hidden by tail' });
    await expect(pipeline.locator('pre')).toHaveText('collected\n2 failed, 5 passed');
    await expect(pipeline.getByRole('img', { name: 'Done' })).toHaveCount(0);
    writeFiles(root, { go: '' });
    await expect(
      page.getByRole('article').filter({ hasText: 'Job 1 failed: exit 3' }).locator('pre').last(),
    ).toHaveText('ready\nboom');
    await expect(page.getByRole('list', { name: 'Background jobs' })).toContainText('Failed: exit 3');
    await expectAccessible(page);
    await button('Dismiss job 1').click();
  });

  await test.step('a long question opens at its start, and the message box answers it', async () => {
    const question = Array.from({ length: 40 }, (_, index) => `Point ${index + 1}.`).join('\n');
    model.push(call('clarify', { question, choices: ['Yes', 'No'] }), 'Noted.');
    await send('Ask me');
    await expect(page.getByLabel('Your answer')).toBeInViewport();
    await expect(page.locator('.question-head > svg')).toBeInViewport();
    await expectAccessible(page);
    await enter('Only the third');
    await shown(app, 'Noted.');
    expect(lastSaid(app)).toBe('The user answered: Only the third');
  });

  await test.step("a sub-agent's card names it, and notices cover nothing and go with their cause", async () => {
    writeFiles(env.TENON_HOME, { 'permissions.json': '{"edit": "alow"}' });
    model.push(call('task', { prompt: 'Write the notes' }), call('write_file', { path: 'notes.md', content: 'n\n' }));
    await send('Delegate');
    await expect(notices).toContainText('alow');
    await expect(page.getByRole('article', { name: 'Waiting for approval' })).toContainText(
      'Sub-agent: Write the notes',
    );
    await button('Review').click();
    await enter('/nonsense');
    await expect(notices).toContainText('There is no command /nonsense');
    await expect(page.getByRole('switch', { name: 'Keep' })).toBeVisible();
    for (const control of [button('Approve'), button('Deny'), page.getByRole('switch', { name: 'Keep' })])
      expect(await overlap(notices, control)).toBe(false);
    await expectAccessible(page);
    await button('Deny').click();
    writeFiles(env.TENON_HOME, { 'permissions.json': '{}' });
    await expect(notices.locator('.toast')).toHaveCount(0);
  });
});

test('a second tab shares the drafts, fits a narrow screen, and says when Tenon is gone', async ({ launch }) => {
  const script = [call('write_file', { path: 'a.txt', content: 'a\n' }), { text: 'Thinking', hold: true }];
  const app = await launch({ script, surface: 'browser' });
  await app.send('Write');
  await app.button('Review').click();
  await app.page.getByRole('switch', { name: 'Keep a.txt' }).click();
  await app.message.fill('From the first');

  const tab = await app.page.context().newPage();
  await tab.setViewportSize({ width: 400, height: 700 });
  await tab.goto(app.page.url());
  const button = (name: string) => tab.getByRole('button', { name, exact: true });
  const fits = async (...names: string[]) => {
    for (const name of names) await expect(button(name)).toBeInViewport({ ratio: 1 });
    await expectAccessible(tab);
  };
  await expect(tab.locator('#message')).toHaveValue('From the first');
  await tab.locator('#message').fill('From the second');
  await expect(app.message).toHaveValue('From the second');
  await fits('Approve', 'Stop');
  await button('Review').click();
  await fits('Apply', 'Close side pane');
  await button('Close side pane').click();
  await button('Show sidebar').click();
  await fits('Settings', 'Hide sidebar');
  await button('Settings').click();
  await fits('Back');
  await button('Back').click();
  await button('Hide sidebar').click();
  await button('Approve').click();
  await expect(tab.getByText('Dropped by you')).toBeVisible();
  expect(() => readFileSync(join(app.root, 'a.txt'))).toThrow('ENOENT');

  await expect(tab.getByText('Working…')).toBeVisible();
  await app.kill();
  await expect(tab.getByText('Tenon has stopped or was restarted')).toBeVisible({ timeout: 20_000 });
  await expect(tab.getByText('Working…')).toBeHidden();
  await fits('Try again');
});

test('typing continues at the end of a draft that comes back', async ({ launch }) => {
  const app = await launch({ script: ['Hello.'] });
  await app.send('Hi');
  await shown(app, 'Hello.');
  await app.message.fill('Fix the');
  await app.page.reload();
  await expect(app.message).toHaveValue('Fix the');
  await expect(app.message).toBeFocused();
  await app.page.keyboard.type(' cart');
  await expect(app.message).toHaveValue('Fix the cart');
});
