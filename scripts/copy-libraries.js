// Some libraries load files from their own folder, so they cannot be bundled. Most of such a package is sources, types and
// debugging files. The build copies the rest to out/node_modules, where Node looks first, and nobody installs the whole.
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './set-up.js';

const libraries = JSON.parse(readFileSync(join(root, 'scripts/copied-libraries.json'), 'utf8'));
/** Windows' debugging symbols, and Playwright's own web pages. */
const unused = /\.pdb$|[\\/]lib[\\/]vite$/;
const target = join(root, 'out/node_modules');

rmSync(target, { recursive: true, force: true });
for (const [name, parts] of Object.entries(libraries)) {
  const source = join(root, 'node_modules', name);
  const notices = readdirSync(source).filter((file) => /licen[cs]e|notice/i.test(file));
  for (const part of ['package.json', ...notices, ...parts]) {
    cpSync(join(source, part), join(target, name, part), { recursive: true, filter: (path) => !unused.test(path) });
  }
}
