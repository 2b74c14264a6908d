import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/app.ts';
import { call, textOf } from './support/model-server.ts';
import { makeProject, tempFolder, writeFiles } from './support/project.ts';
import { expectAccessible } from './support/screen.ts';

const run = (command: string, more = {}) => call('run_command', { command, ...more });
const disable = ['lsp', 'checks'];

test('the terminal, the branch and background jobs', async ({ launch }) => {
  const { page, send, button, message, model, root } = await launch({
    root: makeProject({ 'a.txt': 'a\n' }, { commit: true }),
    settings: { approval: 'auto', disable },
    env: { SHELL: '/bin/sh' },
  });
  const screen = page.locator('.xterm-rows');
  const type = (line: string) => page.keyboard.type(`${line}\n`);
  await expect(button('Commands: Sandboxed')).toBeVisible();
  await expect(page.getByTitle('Branch: main')).toBeVisible();

  await test.step('the terminal opens by its key, and the branch follows what is done there', async () => {
    await page.keyboard.press('Control+`');
    await expect(page.getByRole('textbox', { name: 'Terminal input' })).toBeFocused();
    await type('git switch -c private-$((6 * 7))');
    await expect(page.getByTitle('Branch: private-42')).toBeVisible();
    await page.keyboard.press('Control+`');
    await expect(message).toBeFocused();
  });

  await test.step('/shell sends what happens from then on, as plain text', async () => {
    await send('/shell');
    await expect(page.getByText('This goes with your next message.')).toBeVisible();
    await expect(page.getByRole('textbox', { name: 'Terminal input' })).toBeFocused();
    await type(String.raw`printf '\033[31m%s\033[0m <b>%s</b> %0150d\n' red markup 7`);
    await expect(screen).toContainText('red <b>markup</b>');
    await expectAccessible(page);
    await send('What is this?');
    await expect(page.getByText('Done.')).toBeVisible();
    const sent = model.requests[0]?.messages.map(textOf).at(-1);
    expect(sent).toContain(`\nred <b>markup</b> ${'0'.repeat(149)}7\n`);
    expect(sent).not.toContain('git switch');
    await expect(page.getByRole('list', { name: 'Attachments' })).toBeHidden();
  });

  await test.step('the shell outlives a reload, and can be started again after it ends', async () => {
    await page.reload();
    await send('/shell');
    await expect(page.locator('.xterm-helper-textarea')).toBeFocused();
    await page.keyboard.type('exit 3\n');
    await expect(page.getByText('The shell ended with code 3.')).toBeVisible();
    await expect(screen).toContainText('red <b>markup</b>');
    await button('Start a new shell').click();
    await expect(screen).not.toContainText('markup');
    await expect(page.getByText('This goes with your next message.')).toBeVisible();
    await button('Remove Terminal').click();
    await expect(page.getByText('Your own shell')).toBeVisible();
    await button('Close side pane').click();
  });

  await test.step('a job is listed, shows its output and is killed', async () => {
    model.push(run('echo watching; while sleep 0.05; do echo >> beat; done', { background: true }), 'It runs.');
    await send('Watch.');
    await expect(page.getByText('It runs.')).toBeVisible();
    const jobs = page.getByRole('list', { name: 'Background jobs' });
    await jobs.getByRole('button', { name: 'Output' }).click();
    await expect(page.getByRole('dialog', { name: 'Output of job 1' })).toHaveText('watching');
    await expectAccessible(page);
    await button('Kill job 1').click();
    await expect(jobs).toBeHidden();
    model.push(run('rm beat; sleep 0.3; git switch main'));
    await send('Tidy up.');
    await expect(page.getByTitle('Branch: main')).toBeVisible();
    expect(existsSync(join(root, 'beat'))).toBe(false);
  });
});

test('trust, "always allow" and the Permissions page', async ({ launch }) => {
  const { page, send, button, model, root, env } = await launch({
    files: { '.tenon/permissions.json': '{ "run_command": { "touch *": "allow", "rm *": "deny" } }' },
    settings: { disable },
    size: { width: 900, height: 600 },
  });
  const trust = page.getByRole('region', { name: 'Project trust' });
  const verdict = page.getByRole('status', { name: 'Verdict' });
  const choose = async (menu: string, option: string) => {
    await page.getByRole('button', { name: menu }).click();
    await page.getByRole('menuitemradio', { name: option }).click();
  };

  await test.step("the project's allow counts once it is trusted, until its settings change", async () => {
    await send('/permissions');
    await expect(page.getByText('Waits for trust')).toBeVisible();
    await button('Back').click();
    await button('Trust project').click();
    model.push(run('touch made'), 'Touched.');
    await send('Touch.');
    await expect(page.getByText('Touched.')).toBeVisible();
    expect(existsSync(join(root, 'made'))).toBe(true);
    writeFiles(root, { '.tenon/permissions.json': '{ "run_command": { "cp *": "allow", "rm *": "deny" } }' });
    await expect(trust).toContainText('have changed since you trusted them');
    await button('Not now').click();
  });

  await test.step('a card shows its pattern, and the next such command does not ask', async () => {
    model.push(run('git --version'), run('git --version'), run('mkdir one', { network: true }));
    model.push(run('mkdir two', { network: true }), 'Made.');
    await send('Make folders.');
    for (const [pattern, scope] of [
      ['git --version', 'In this session'],
      ['mkdir *', 'In this project'],
    ] as const) {
      await expect(page.getByRole('article', { name: 'Waiting for approval' })).toContainText(pattern.slice(0, 5));
      await button('Always allow').click();
      await expect(page.getByRole('menu')).toContainText(pattern);
      await page.getByRole('menuitem', { name: scope }).click();
    }
    await expect(page.getByText('Made.')).toBeVisible();
    expect(existsSync(join(root, 'two'))).toBe(true);
  });

  await test.step('the page names the source of each rule, and takes one back', async () => {
    await send('/permissions');
    await expect(page.getByText('Always allowed in this project')).toBeVisible();
    await expectAccessible(page);
    await page.getByRole('textbox', { name: 'Command to try' }).fill('git --version');
    await expect(verdict).toContainText('Allow');
    await button('Remove the rule for Run a command git --version').click();
    await expect(verdict).toContainText('Ask');
  });

  await test.step('rules are added and changed there', async () => {
    await button('Add rule').click();
    await page.getByRole('textbox', { name: 'Pattern' }).fill('git *');
    await choose('Policy: Ask', 'Deny');
    await expectAccessible(page);
    await button('Add').click();
    await expect(verdict).toContainText('The rule “Run a command”: "git *" in your permissions.json denies it.');
    await choose('Rule for Run a command git *: Deny', 'Allow');
    await expect(verdict).toContainText('Allow');
    await choose('Fetch a web page: Ask', 'Deny');
    await expect(page.getByText('Your rules: Fetch a web page')).toBeVisible();
    await choose('Show for work mode', 'Plan');
    await expect(button('Edit a file: Deny')).toBeDisabled();
    await expectAccessible(page);
    const saved = JSON.parse(readFileSync(join(env.TENON_HOME as string, 'permissions.json'), 'utf8'));
    expect(saved).toEqual({ run_command: { 'git *': 'allow' }, web_fetch: 'deny' });
  });
});

test('where the sandbox cannot start, the window says why and offers to do without', async ({ launch }) => {
  const bin = tempFolder('bin');
  writeFiles(bin, { bwrap: '#!/bin/sh\necho "no user namespace" >&2\nexit 1\n' });
  chmodSync(join(bin, 'bwrap'), 0o755);
  const { page, send, button, root } = await launch({
    script: [run('touch m')],
    settings: { approval: 'auto', disable },
    env: { PATH: `${bin}:${process.env.PATH}`, TERM: 'xterm' },
    size: { width: 900, height: 600 },
  });
  const offer = page.getByRole('region', { name: 'The sandbox cannot start' });
  await expect(offer).toContainText('no user namespace');
  await expect(button('Commands: No sandbox')).toBeVisible();
  await expectAccessible(page);
  await button('How to fix it').click();
  await expect(page.getByText('AppArmor')).toBeVisible();
  await button('Back').click();

  await button('Run unconfined').click();
  await expect(button('Commands: Unconfined')).toBeVisible();
  await send('Touch.');
  await expect(page.getByText('Done.')).toBeVisible();
  expect(existsSync(join(root, 'm'))).toBe(true);

  await send('/permissions');
  await button('How commands run: Unconfined').click();
  await page.getByRole('menuitemradio', { name: 'No sandbox' }).click();
  await button('Back').click();
  await expect(button('Commands: No sandbox')).toBeVisible();
  await expect(offer).toBeHidden();
});
