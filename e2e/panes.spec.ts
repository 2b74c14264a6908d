import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/app.ts';
import { writeScript } from './support/git.ts';
import { linkTypeScript } from './support/languages.ts';
import { call, textOf } from './support/model-server.ts';
import { git, makeProject, writeFiles } from './support/project.ts';
import { expectAccessible } from './support/screen.ts';

const size = { width: 900, height: 600 };

test('files are found, checked and edited, and an edit outlasts a reload and a change on disk', async ({ launch }) => {
  const main = "import { total } from './cart';\r\n\r\ntotal();\r\n// end\r\n";
  const root = makeProject({
    ...{ 'tsconfig.json': '{}', 'src/main.ts': main, 'src/cart.ts': '\nexport function total() {}\n' },
    ...{ 'tools/cart.ts': 'export {};\n', 'fail.js': '\nthrow new Error("No");\n' },
  });
  linkTypeScript(root, 7);
  const script = [call('run_command', { command: 'node fail.js' }), 'See `cart.ts:2`.'];
  const env = { TENON_NO_DIAGNOSTICS: '' };
  const { page, button, message, send, model } = await launch({
    root,
    script,
    size,
    env,
    settings: { approval: 'auto', shell: 'unsafe' },
  });
  const { keyboard } = page;
  const file = (path: string) => page.getByRole('region', { name: `File ${path}` });
  const onDisk = () => readFileSync(join(root, 'src/main.ts'), 'utf8');
  async function quickOpen(typed: string, path: string) {
    await keyboard.press('ControlOrMeta+P');
    await keyboard.type(`${typed}\n`);
    await expect(file(path).getByRole('textbox')).toBeFocused();
  }
  await expect(message).toBeFocused();

  await test.step('the tree, by keyboard', async () => {
    await keyboard.press('ControlOrMeta+,');
    await page.getByRole('switch', { name: 'Trust this project' }).click();
    await keyboard.press('Escape');
    await keyboard.press('ControlOrMeta+Shift+E');
    await expect(page.getByRole('tree')).toBeFocused();
    for (const key of ['s', 'ArrowRight']) await keyboard.press(key);
    await expect(page.getByRole('treeitem', { name: 'main.ts' })).toBeVisible();
    await expectAccessible(page);
    for (const key of ['m', 'Enter']) await keyboard.press(key);
    await expect(file('src/main.ts').getByText('No errors')).toBeVisible();
  });

  await test.step('go to a definition and back, and see an error before saving', async () => {
    await quickOpen('main:3', 'src/main.ts');
    await keyboard.press('F12');
    await expect(file('src/cart.ts').locator('.marked-line')).toBeVisible();
    await keyboard.press('ControlOrMeta+[');
    await expect(file('src/main.ts').getByRole('textbox')).toBeFocused();
    await keyboard.type('sub');
    await expect(page.getByRole('region', { name: 'Problems' })).toContainText("Cannot find name 'subtotal'");
    await expectAccessible(page);
    await keyboard.press('ControlOrMeta+L');
    await expect(message).toBeFocused();
  });

  await test.step('a stack trace and a reply lead to their files', async () => {
    await send('Run it');
    await button('cart.ts:2').click();
    expect(textOf(model.requests[0].messages.at(-1))).toContain('src/main.ts:3 (not saved):\nsubtotal();');
    await expect(button('tools/cart.ts:2')).toBeVisible();
    await expectAccessible(page);
    await page.getByRole('button', { name: /fail\.js:2:7$/ }).click();
    await expect(file('fail.js').locator('.marked-line')).toBeVisible();

    await page.getByRole('tab', { name: 'Terminal' }).click();
    await expect(page.locator('.xterm-rows')).toContainText(/[$#%] /);
    await page.locator('.xterm').click();
    await keyboard.type('clear; echo tools/cart.ts:$((0+1))\n');
    const printed = page.locator('.xterm-rows').getByText('tools/cart.ts:1');
    await printed.hover({ force: true, position: { x: 20, y: 6 } });
    await expect(page.locator('.xterm-cursor-pointer')).toBeVisible();
    await page.mouse.down();
    await page.mouse.up();
    await expect(file('tools/cart.ts')).toBeVisible();
  });

  await test.step('the edit is merged with a change on disk', async () => {
    writeFiles(root, { 'src/main.ts': main.replace('end', 'theirs') });
    await page.reload();
    await expect(file('tools/cart.ts').getByText('No errors')).toBeVisible();
    await expect(message).toBeFocused();
    await keyboard.press('ControlOrMeta+Shift+E');
    await button('main.ts').click();
    await expect(page.getByText('This file has changed on disk')).toBeVisible();
    await button('Save').click();
    await expect(file('src/main.ts')).toContainText('// theirs');
    expect(onDisk()).toBe(main.replace('end', 'theirs').replace('\ntotal', '\nsubtotal'));
  });

  await test.step('a change to the same line is overwritten only when the user says so', async () => {
    await quickOpen(':4', 'src/main.ts');
    await keyboard.type('x');
    writeFiles(root, { 'src/main.ts': main });
    await keyboard.press('ControlOrMeta+S');
    await expect(page.getByText('Not saved: the same lines')).toBeVisible();
    await expectAccessible(page);
    expect(onDisk()).toBe(main);
    await button('Overwrite').click();
    await expect.poll(onDisk).toContain('x// theirs');
  });
});

test('the Git pane says what stands in the way of a commit, and keeps the message', async ({ launch }) => {
  const files = { 'a.txt': 'one\n', 'notes.txt': 'mine\n' };
  const { page, button, message, root } = await launch({ files, size, settings: { theme: 'dark' } });
  const pane = page.getByRole('tabpanel');
  const box = page.getByRole('textbox', { name: 'Commit message' });
  await expect(message).toBeFocused();
  await page.keyboard.press('ControlOrMeta+Shift+G');

  await test.step('no repository; a discard is undone', async () => {
    await expect(button('Create a repository')).toBeFocused();
    await expectAccessible(page);
    await page.keyboard.press('Enter');
    await button('Discard notes.txt').click();
    await expect(button('Stage 1 file')).toBeVisible();
    await button('Undo').click();
    await button('Stage 2 files').click();
    await expect(box).toBeFocused();
    await page.keyboard.type('Start');
  });

  await test.step('a hook that is not trusted, no identity, and then the hook fails', async () => {
    git(root, 'config', 'user.useConfigOnly', 'true');
    writeScript(root, '.git/hooks/pre-commit', 'echo "lint: 1 problem"; echo "a.txt:1: too short"; exit 1');
    await button('Refresh').click();
    await expect(pane).toContainText('the pre-commit hook');
    await expectAccessible(page);
    await button('Trust project').click();
    await expect(button('Trust project')).toBeHidden();
    await button('Commit 2 files').click();
    await page.getByRole('textbox', { name: 'Name' }).fill('Test');
    await page.getByRole('textbox', { name: 'Email address' }).fill('test@example.invalid');
    await expectAccessible(page);
    await button('Save and commit').click();
    await expect(button('a.txt:1')).toBeVisible();
    await expectAccessible(page);
    rmSync(join(root, '.git/hooks/pre-commit'));
    await page.reload();
    await expect(box).toHaveValue('Start');
    await button('Commit 2 files').click();
    await button('Push branch').click();
    await expect(pane).toContainText('no remote to push to');
  });

  await test.step('a merge in conflict, made outside, shows by itself', async () => {
    git(root, 'tag', 'start');
    for (const branch of ['theirs', 'ours']) {
      git(root, 'switch', '-c', branch, 'start');
      writeFiles(root, { 'a.txt': `${branch}\n` });
      git(root, 'commit', '-am', branch);
    }
    expect(() => git(root, 'merge', 'theirs')).toThrow();
    await page.getByRole('treeitem', { name: 'a.txt, both modified' }).click();
    await page.keyboard.press('Space');
    await expect(pane).toContainText('a.txt:1 still has a conflict marker');
    await expect(pane.locator('.monaco-diff-editor')).toContainText('theirs');
    await expectAccessible(page);
    writeFiles(root, { 'a.txt': 'both\n' });
    await expect(pane.locator('.monaco-diff-editor')).toContainText('both');
    await button('Mark a.txt as resolved').click();
    await button('Commit the merge').click();
    await expect(pane).toContainText(/Committed \w+: Merge branch 'theirs' into ours/);
  });
});

test('keys go where they were aimed, and the side pane comes back without taking them', async ({ launch }) => {
  const script = [call('write_file', { path: 'a.txt', content: 'one\n' }), call('read_file', { path: 'b.txt' })];
  const app = await launch({ script });
  const { page, message, button, model, root } = app;
  await expect(message).toBeFocused();

  await test.step('a picker has the focus before the next key, and gives it back as quickly', async () => {
    const focusAfter = (init) =>
      page.evaluate(`(async () => {
        const init = { bubbles: true, cancelable: true, ...${JSON.stringify(init)} };
        document.activeElement.dispatchEvent(new KeyboardEvent('keydown', init));
        await new Promise(queueMicrotask);
        return document.activeElement.role ?? document.activeElement.id;
      })()`);
    for (const key of ['k', 'p']) {
      expect(await focusAfter({ key, [process.platform === 'darwin' ? 'metaKey' : 'ctrlKey']: true })).toBe('combobox');
      await expect(page.getByRole('dialog')).toBeVisible();
      expect(await focusAfter({ key: 'Escape' })).toBe('message');
    }
  });

  await test.step('in Review, the key that applies sends a written note instead', async () => {
    await app.send('Write');
    await page.getByLabel('Note for a denial').fill('Use b.txt');
    await button('Review').click();
    await expect(page.getByRole('textbox', { name: 'a.txt after' })).toBeFocused();
    await expectAccessible(page);
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect(page.getByText('Done.', { exact: true })).toBeVisible();
    expect([model.results()[0], existsSync(join(root, 'a.txt'))]).toEqual([
      expect.stringContaining('Their note: Use b.txt'),
      false,
    ]);
  });

  await test.step('an open result names no tool', async () => {
    await page
      .getByLabel('Conversation')
      .getByRole('button', { name: /Read a file|b\.txt/ })
      .last()
      .click();
    await expect(page.locator('.output').last()).toContainText('“List files”');
  });

  await test.step('the terminal is back after a restart', async () => {
    await page.getByRole('tab', { name: 'Terminal' }).click();
    await expect(page.locator('.xterm-rows')).toContainText(/[$#%] /);
    const again = await app.restart();
    await expect(again.page.locator('.xterm-rows')).toContainText(/[$#%] /);
    await expect(again.message).toBeFocused();
  });
});

test('the Files pane and the branch name follow other programs while the window is left alone', async ({ launch }) => {
  const root = makeProject({ 'src/a.txt': 'first\n' });
  const { page, button, message } = await launch({ root });
  await expect(message).toBeFocused();
  git(root, 'init');
  await expect(button('main')).toBeVisible();
  git(root, 'switch', '-c', 'other');
  await expect(button('other')).toBeVisible();

  await page.keyboard.press('Control+Shift+E');
  await page.getByRole('treeitem', { name: 'src' }).click();
  await expect(page.getByRole('treeitem', { name: 'a.txt' })).toBeVisible();
  writeFiles(root, { 'src/b.txt': 'new\n' });
  await page.getByRole('treeitem', { name: 'b.txt' }).click();
  const file = page.getByRole('region', { name: 'File src/b.txt' });
  await expect(file).toContainText('new');
  for (const text of ['second', 'third']) {
    writeFiles(root, { 'src/b.txt': `${text}\n` });
    await expect(file).toContainText(text);
  }
});
