// `node scripts/pin-llama.js VERSION` lists the packages of the built-in model's runtime, with their checksums.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root, run } from './set-up.js';

/** The builds for the CPU and for Metal or Vulkan. CUDA's are far larger. */
const builds = {
  'linux-arm64': 'linux-arm64',
  'linux-x64': 'linux-x64',
  'linux-x64-vulkan': 'linux-x64',
  'mac-arm64-metal': 'darwin-arm64',
  'mac-x64': 'darwin-x64',
  'win-arm64': 'win32-arm64',
  'win-x64': 'win32-x64',
  'win-x64-vulkan': 'win32-x64',
};

const [version] = process.argv.slice(2);
const cwd = mkdtempSync(join(tmpdir(), 'tenon-'));
writeFileSync(join(cwd, 'package.json'), JSON.stringify({ dependencies: { 'node-llama-cpp': version } }));
run('npm install --package-lock-only --ignore-scripts', { cwd });
const { packages } = JSON.parse(readFileSync(join(cwd, 'package-lock.json'), 'utf8'));
rmSync(cwd, { recursive: true });

const pinned = Object.entries(packages).flatMap(([path, locked]) => {
  const name = locked.name ?? path.split('node_modules/').at(-1);
  const platform = builds[name.replace('@node-llama-cpp/', '')];
  const needed = path && (platform || !(locked.optional || locked.peer));
  return needed ? { path, name, version: locked.version, integrity: locked.integrity, platform } : [];
});
writeFileSync(join(root, 'resources/llama-packages.json'), JSON.stringify(pinned));
run('npx biome format --write resources/llama-packages.json');
