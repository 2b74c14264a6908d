import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/app.ts';
import { call } from './support/model-server.ts';
import { git } from './support/project.ts';
import { expectAccessible } from './support/screen.ts';

const files = {
  '.gitignore': 'dist\n',
  'src/cart.js': 'export function sum(prices) {\n  return prices.reduce((a, b) => a + b, 0);\n}\n',
  'src/checkout.js': "import { sum } from './cart.js';\n\nexport const due = (cart) => sum(cart.prices);\n",
  'package.json': '{ "scripts": { "build": "sh build.sh" } }\n',
  'build.sh': 'mkdir -p dist\nfor n in $(seq 240); do echo $n > dist/$n.js; done\necho "Built 240 files"\n',
};
const codemod = "sed -i 's/\\bsum\\b/total/' src/*.js && sh build.sh && git commit -qam 'Rename sum to total'";

test('rehearsal is offered on a command, and its card shows what the command did', async ({ launch }) => {
  const { page, send, button, model, root } = await launch({ files, settings: { disable: ['lsp', 'checks'] } });
  git(root, 'init');
  git(root, 'config', 'user.name', 'Test');
  git(root, 'config', 'user.email', 'test@example.invalid');
  git(root, 'add', '.');
  git(root, 'commit', '-m', 'Start');
  const card = page.getByRole('article', { name: 'Waiting for approval' });
  const rehearse = page.getByRole('switch', { name: 'Rehearse' });
  const read = (path: string) => readFileSync(join(root, path), 'utf8');

  await test.step('taking the offer rehearses the command that waits', async () => {
    model.push(call('run_command', { command: codemod }), 'Renamed, built and committed.');
    await send('Rename sum to total everywhere, rebuild, and commit.');
    await expect(button('Rehearse commands')).toBeVisible();
    await expectAccessible(page);
    await button('Rehearse commands').click();
    await page.getByRole('menuitem', { name: 'In this session' }).click();
    for (const text of [
      'Built 240 files',
      '1 commit on main: Rename sum to total',
      '240 files written',
      'total(prices)',
    ])
      await expect(card).toContainText(text);
    await expect(rehearse).toBeChecked();
    await expectAccessible(page);
    expect([read('src/cart.js'), existsSync(join(root, 'dist'))]).toEqual([files['src/cart.js'], false]);
    await button('Approve').click();
    await expect(page.getByText('Renamed, built and committed.')).toBeVisible();
    expect([git(root, 'log', '-1', '--format=%s'), read('dist/240.js')]).toEqual(['Rename sum to total\n', '240\n']);
  });

  await test.step('a folded row and a file can be dropped', async () => {
    await page.setViewportSize({ width: 900, height: 600 });
    const command = 'rm -r dist; chmod +x build.sh; ln -s src/cart.js cart.js; mkdir docs; exit 2';
    model.push(call('run_command', { command }), 'Tidied.');
    await send('Tidy up.');
    for (const text of ['Exit 2', 'mode 644 → 755', 'symbolic link', 'new empty folder'])
      await expect(card).toContainText(text);
    await card.getByRole('switch', { name: 'Keep dist/' }).click();
    await expectAccessible(page);
    await button('Review').click();
    await page.getByRole('switch', { name: 'Keep cart.js' }).click();
    await button('Apply').click();
    await expect(page.getByText('Revised by you')).toBeVisible();
    expect(['dist/1.js', 'cart.js', 'docs'].map((path) => existsSync(join(root, path)))).toEqual([true, false, true]);
    await expectAccessible(page);
    await rehearse.click();
    await expect(rehearse).not.toBeChecked();
  });
});
