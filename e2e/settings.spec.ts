import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type App, expect, test } from './support/app.ts';
import { call, startModelServer } from './support/model-server.ts';
import { writeFiles } from './support/project.ts';
import { expectAccessible } from './support/screen.ts';

const size = { width: 900, height: 600 };

function actions({ page, button, env }: App) {
  return {
    saved: () => JSON.parse(readFileSync(join(env.TENON_HOME, 'config.json'), 'utf8')),
    async choose(menu: string, option: string) {
      await page.getByRole('button', { name: menu }).click();
      await page.getByRole('menuitemradio', { name: option }).first().click();
    },
    async open(tab: string) {
      const pages = page.getByRole('tablist', { name: 'Settings pages' });
      await expect(pages.or(button('Settings')).first()).toBeVisible();
      if (!(await pages.isVisible())) await button('Settings').click();
      await pages.getByRole('tab', { name: tab }).click();
    },
    /** No tool name, flag or schema error. */
    expectPlainWords: () =>
      expect(page.locator('body')).not.toContainText(
        /\b(edit|read|write)_file|run_command|--(base-url|trust|model)|Too small|Invalid input/,
      ),
  };
}

test('modes and the model belong to the session, and providers keep their keys', async ({ launch }) => {
  const key = 'right-key-0123456789';
  const models = [
    { id: 'small', context_length: 8192 },
    { id: 'large', context_length: 128_000 },
  ];
  const [first, second] = await Promise.all([
    startModelServer([], { key, models }),
    startModelServer([], { key, models }),
  ]);
  const settings = {
    model: 'work:small',
    providers: { work: { baseUrl: first.url } },
    prices: { large: { input: 3, output: 15 } },
  };
  const app = await launch({ withModel: false, settings, size });
  const { page, button, send, env } = app;
  const { saved, choose, open, expectPlainWords } = actions(app);
  writeFiles(env.TENON_HOME, { 'secrets/keys.json': JSON.stringify({ [first.url]: { key } }) });

  await test.step('what is picked in the message box stays in that session', async () => {
    await choose('Approval mode: Manual', 'Auto');
    await expect(button('Model: small')).toContainText('work');
    await button('Model: small').click();
    await expect(page.getByRole('option', { name: /^large/ })).toContainText('$3 / $15 · 128K');
    await page.getByRole('radio', { name: 'High' }).click();
    await expect(button('Model: small')).toContainText('effort high');
    await expectAccessible(page);
    await page.keyboard.press('Escape');
    await send('/model nonsense');
    await expect(page.getByText('No provider lists "nonsense"')).toBeVisible();
    await send('/model large');
    await expect(button('Model: large')).toBeVisible();
    await send('First words');
    await expect(page.getByText('Done.', { exact: true })).toBeVisible();
    expect(first.requests[0]).toMatchObject({ model: 'large', reasoning_effort: 'high' });
    expect(saved()).toEqual(settings);
    await page.keyboard.press('Control+N');
    await expect(button('Approval mode: Manual')).toBeVisible();
    await expect(button('Model: small')).toBeVisible();
  });

  await test.step("a provider's new address gets its key, and its Model field counts", async () => {
    await open('Models');
    await button('Edit work').click();
    const form = page.getByRole('dialog');
    await expect(form.getByLabel('Model', { exact: true })).toHaveValue('small');
    await form.getByLabel('Server address').fill(second.url);
    await form.getByLabel('Model', { exact: true }).fill('large');
    await expect(form).toContainText('The saved key goes to the new address');
    await expectAccessible(page);
    await button('Save').click();
    await expect.poll(() => saved().model).toBe('work:large');
    await button('Back').click();
    await send('Second words');
    await expect(page.getByText('Done.', { exact: true })).toBeVisible();
    expect(second.requests).toHaveLength(1);
  });

  await test.step('without its provider a session waits for another choice', async () => {
    const other = { model: 'home:small', providers: { home: { baseUrl: first.url } } };
    writeFiles(env.TENON_HOME, { 'config.json': JSON.stringify(other) });
    await send('Third words');
    await expect(button('Switch model')).toBeVisible();
    await expectPlainWords();
    await expectAccessible(page);
    expect(first.requests).toHaveLength(1);
  });
  for (const server of [first, second]) server.close();
});

test('the settings pages say what is true, and keep what is typed', async ({ launch }) => {
  const app = await launch({ files: { '.tenon/config.json': '{"shell": "unsafe"}' }, env: { SHELL: '/bin/sh' }, size });
  const { page, button, send, env, root, model } = app;
  const { saved, choose, open, expectPlainWords } = actions(app);
  const trust = page.getByRole('region', { name: 'Project trust' });

  await test.step('Not now is remembered, and the banner names the file that changed', async () => {
    await button('Not now').click();
    await page.reload();
    await open('General');
    await expect(page.getByText('will apply once the project is trusted.')).toBeVisible();
    await expect(trust).toHaveCount(0);
    await page.getByRole('switch', { name: 'Trust this project' }).click();
    await button('Back').click();
    await expect(button('Commands: Unconfined')).toBeVisible();
    writeFiles(root, { '.mcp.json': '{}' });
    await expect(trust.getByRole('button', { name: /json$/ })).toHaveText(['.mcp.json']);
    await button('Trust project').click();
  });

  await test.step("Sandboxed takes effect over the project's setting, which is named", async () => {
    await open('Permissions');
    await choose('How commands run: Unconfined', /Sandboxed|No sandbox/);
    await expect(page.getByText('this project’s own settings decide it here')).toBeVisible();
    await expectPlainWords();
    await expectAccessible(page);
    await button('Change it for this project').click();
    await expect(button('How commands run: Unconfined')).toBeHidden();
    await choose('Approval mode of new sessions', 'Scoped');
    await expect.poll(() => saved().approval).toBe('scoped');
  });

  await test.step('a half-typed setting and bot outlast Esc and a reload', async () => {
    await open('Models');
    await page.getByLabel('Context size').fill('0');
    await page.keyboard.press('Enter');
    await expect(page.getByText('Context size must be more than 0.')).toBeVisible();
    await page.getByLabel('Longest reply').fill('40');
    await page.keyboard.press('Escape');
    await open('Bots');
    await button('New bot').click();
    await page.getByLabel('Instructions').fill('Half of a thought');
    await page.reload();
    await open('Models');
    await expect(page.getByLabel('Longest reply')).toHaveValue('40');
    await page.getByLabel('Longest reply').scrollIntoViewIfNeeded();
    await expectAccessible(page);
    await page.getByLabel('Context size').fill('');
    writeFiles(env.TENON_HOME, { 'bots/Caps.md': '---\ntools: [\n---\nMine.' });
    await open('Bots');
    await expect(page.getByLabel('Instructions')).toHaveValue('Half of a thought');
    await button('Cancel').click();
  });

  await test.step('a bot with a mistake has a row, where it is fixed', async () => {
    await expect(page.getByText('Has a mistake')).toBeVisible();
    await expectAccessible(page);
    await button('Fix Caps').click();
    await page.getByLabel('The bot’s file').fill('Mine.');
    await button('Save').click();
    await expect(button('Edit caps')).toBeVisible();
  });

  await test.step('an MCP server is given a key and edited', async () => {
    await open('Extensions');
    await button('Add server').click();
    await page.getByLabel('Name', { exact: true }).fill('own');
    await page.getByLabel('Command or URL').fill('missing-program');
    await page.getByLabel('Key', { exact: true }).fill('s3cret');
    await page.getByLabel('In the variable').fill('TOKEN');
    await expectAccessible(page);
    await button('Add').click();
    await page.getByRole('article', { name: 'own' }).getByRole('button', { name: 'Edit' }).click();
    await page.getByLabel('Command or URL').fill(`sh -c 'echo $TOKEN > key.txt'`);
    await button('Save').click();
    await expect
      .poll(() => existsSync(join(root, 'key.txt')) && readFileSync(join(root, 'key.txt'), 'utf8'))
      .toBe('s3cret\n');
    await button('Back').click();
  });

  await test.step('a call that fails before it is prepared has a title in words', async () => {
    model.push(call('edit_file', { path: 'missing.txt', old_string: 'a', new_string: 'b' }));
    await send('Edit it');
    await expect(page.getByText('Edit a file', { exact: true })).toBeVisible();
    await expect(page.getByText('Done.', { exact: true })).toBeVisible();
    await expectPlainWords();
  });

  await test.step('/shell runs its command now, also after the shell has ended', async () => {
    await send('/shell exit');
    await expect(page.getByText('The shell ended')).toBeVisible();
    await send('/shell touch now');
    await expect.poll(() => existsSync(join(root, 'now'))).toBe(true);
  });
});
