import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Whether npm has cloned Tenon only to build it, for an install from a git URL. */
export const inTemporaryClone = Boolean(process.env._PACOTE_NO_PREPARE_);

/** Where the scripts in `.ci/programs` put the outside programs that tests and benchmarks use. */
export const toolsFolder = process.env.TOOLS ?? join(homedir(), '.cache', 'tenon-tools');

/** The command line that runs `line` on a screen of its own, where Xvfb is installed. */
export function onScreen(line) {
  const hasXvfb = process.platform === 'linux' && spawnSync('xvfb-run', ['--help']).status === 0;
  return hasXvfb ? `xvfb-run -a -s "-screen 0 1920x1200x24" ${line}` : line;
}

/** Runs a command line in the checkout, and ends this script if it fails. */
export function run(line, options = {}) {
  const { status } = spawnSync(line, { cwd: root, shell: true, stdio: 'inherit', ...options });
  if (status !== 0) process.exit(status ?? 1);
}

function changedAt(path) {
  const full = join(root, path);
  if (!existsSync(full)) return 0;
  const inside = statSync(full).isDirectory() ? readdirSync(full, { recursive: true }) : [];
  return Math.max(...['', ...inside].map((entry) => statSync(join(full, entry)).mtimeMs));
}

export function install() {
  // `npm ci` begins by emptying the folder, and a link leads to one that other checkouts use too.
  if (lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json')) return;
  // Every native module ships prebuilt, so no package's install script is needed.
  run('npm ci --global=false --include=dev --include=optional --ignore-scripts --no-audit --no-fund --loglevel error');
}

export function build() {
  const sources = ['src', 'package-lock.json', 'electron.vite.config.ts', 'scripts/copied-libraries.json'];
  const built = Math.min(changedAt('out/main/cli.cjs'), changedAt('out/renderer/index.html'));
  if (built < Math.max(...sources.map(changedAt))) run('npm run --global=false --silent build');
}

/** Whether an Electron chosen in place of Tenon's own is too old for the prebuilt SQLite, whatever this Node is. */
function electronIsOld() {
  if (!process.env.ELECTRON_OVERRIDE_DIST_PATH) return false;
  const electron = createRequire(import.meta.url)('electron');
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  const { status, stdout } = spawnSync(electron, ['-p', 'process.versions.napi'], { env, encoding: 'utf8' });
  return status === 0 && Number(stdout) < 10;
}

/** Installs and builds whatever is missing or out of date. */
export function setUp() {
  install();
  run(`node scripts/build-sqlite.js${electronIsOld() ? ' --force' : ''}`);
  build();
}
