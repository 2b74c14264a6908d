import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openTestCheckout } from '../../../../e2e/support/checkout.ts';
import { needs } from '../../../../e2e/support/needs.ts';
import { makeProject, tempFolder, writeFiles } from '../../../../e2e/support/project.ts';
import { copyFolder } from './copy-folder.ts';
import { scratchCopiesOf } from './scratch-copy.ts';

const { signal } = new AbortController();
const read = (...parts) => readFileSync(join(...parts), 'utf8');
const rootOf = async ({ checkout }) => checkout.root;

test('a copy has the overlay, leaves the original alone, and is refreshed without copying it all again', async () => {
  const files = { 'a.js': 'now', 'new.js': 'new', 'gone/b.js': 'b', 'node_modules/x/index.js': 'x' };
  const checkout = await openTestCheckout(files);
  const copies = scratchCopiesOf(checkout);
  const overlay = new Map([
    ['a.js', { bytes: Buffer.from('old') }],
    ['new.js', { bytes: null }],
    ['deleted/c.js', { bytes: Buffer.from('c') }],
  ]);
  const copy = await copies.use(overlay, signal, rootOf);
  expect([read(copy, 'a.js'), existsSync(join(copy, 'new.js')), read(copy, 'deleted/c.js')]).toEqual([
    'old',
    false,
    'c',
  ]);
  const dependency = statSync(join(copy, 'node_modules/x/index.js'));
  expect(dependency.nlink).toBe(1);

  writeFiles(copy, { 'left.txt': 'by a test' });
  rmSync(join(checkout.root, 'gone'), { recursive: true });
  symlinkSync(tempFolder(), join(copy, 'planted'));
  writeFiles(checkout.root, { 'planted/d.js': 'd' });
  const idle = join(checkout.host.machine.tenonHome, 'copies', 'idle');
  mkdirSync(idle);
  utimesSync(idle, 0, 0);
  expect(await copies.use(new Map(), signal, rootOf)).toBe(copy);
  expect([read(copy, 'a.js'), read(copy, 'new.js'), read(checkout.root, 'a.js')]).toEqual(['now', 'new', 'now']);
  expect(['left.txt', 'gone', 'deleted'].filter((path) => existsSync(join(copy, path)))).toEqual([]);
  expect(realpathSync(join(copy, 'planted/d.js'))).toBe(join(copy, 'planted/d.js'));
  expect(statSync(join(copy, 'node_modules/x/index.js')).ctimeMs).toBe(dependency.ctimeMs);
  expect(existsSync(idle)).toBe(false);
});

test('links within the project stay within the copy, and links out of it still lead there', async () => {
  const checkout = await openTestCheckout({
    'packages/a/index.js': '',
    'node_modules/.keep': '',
    '../outside/o.js': '',
  });
  const { host, root } = checkout;
  symlinkSync('../packages/a', join(root, 'node_modules/relative'));
  symlinkSync(join(root, 'packages/a'), join(root, 'node_modules/absolute'));
  symlinkSync('../../outside', join(root, 'node_modules/outside'));
  const worktree = makeProject({ 'packages/a/index.js': 'its own', 'kept.txt': '' });
  await copyFolder(host, root, worktree, { signal, only: ['node_modules'] });
  const leadsTo = (name) => realpathSync(join(worktree, 'node_modules', name));
  expect(['relative', 'absolute'].map(leadsTo)).toEqual([join(worktree, 'packages/a'), join(worktree, 'packages/a')]);
  expect(leadsTo('outside')).toBe(join(root, '../outside'));
  expect([read(worktree, 'packages/a/index.js'), existsSync(join(worktree, 'kept.txt'))]).toEqual(['its own', true]);
});

test.runIf(needs('python3'))("a copied environment's programs and editable installs use the copy", async () => {
  const { host, root } = await openTestCheckout({ 'src/shop.py': '' });
  execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: root });
  const python = join(root, '.venv/bin/python');
  const site = execFileSync(python, ['-c', 'import site; print(site.getsitepackages()[0])'], { encoding: 'utf8' });
  writeFiles(site.trim(), { '__editable__.shop.pth': `${root}/src\n` });
  writeFiles(root, { '.venv/bin/pip': `#!${python}\nimport sys, shop\nprint(sys.prefix, shop.__file__, sep="|")\n` });
  execFileSync('chmod', ['+x', join(root, '.venv/bin/pip')]);
  const copy = tempFolder('my copy');
  await copyFolder(host, root, copy, { signal });
  expect(execFileSync(join(copy, '.venv/bin/pip'), { encoding: 'utf8' })).toBe(`${copy}/.venv|${copy}/src/shop.py\n`);
});
