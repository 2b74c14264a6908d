import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { packagePath } from '../../src/main/config/paths.ts';
import { openSqlite } from '../../src/main/store/sqlite.ts';
import { electronPath, findProgram } from './needs.ts';
import { git, tempFolder, testEnv, writeFiles } from './project.ts';
import { startTour } from './tour.ts';

const output = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: 'utf8' }).trim();

/** Tests that run as root install and run Tenon as `nobody`. */
const user =
  process.getuid?.() === 0
    ? { uid: Number(output('id', '-u', 'nobody')), gid: Number(output('id', '-g', 'nobody')) }
    : undefined;

/** Gives that user every temporary folder that the test has made. */
function handOver() {
  if (user) output('chown', '-hR', `${user.uid}:${user.gid}`, join(tempFolder(), '../..'));
}

/** A folder in root's home is out of that user's reach, so they get a copy. */
function reachable(folder: string) {
  if (!user || !folder.startsWith(`${process.env.HOME}/`)) return folder;
  const copy = tempFolder();
  output('cp', '-a', `${folder}/.`, copy);
  return copy;
}

/** conda's Node would look for OpenSSL's settings in the place that it was copied from. */
const asUser = (cwd: string, env: NodeJS.ProcessEnv) => ({ cwd, env: { ...env, OPENSSL_CONF: '/dev/null' }, ...user });

function run(program: string, args: string[], { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv }) {
  const running = promisify(execFile)(program, args, asUser(cwd, env));
  running.child.stdin?.end();
  return running.then(({ stdout }) => stdout);
}

/** What a new home folder needs to reach the registry that this computer uses. */
export function registrySettings(): NodeJS.ProcessEnv {
  const setting = (name: string) => output('npm', 'config', 'get', name).replace(/^(null|undefined)$/, '') || undefined;
  return {
    npm_config_registry: setting('registry'),
    npm_config_nodedir: setting('nodedir'),
    npm_config_cafile: setting('cafile') ?? process.env.NODE_EXTRA_CA_CERTS,
  };
}

/** A repository with Tenon's files as they are now, and nothing installed or built. */
export function bareCopy() {
  const copy = tempFolder('tenon');
  const paths = git(packagePath(), 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const path of paths.filter((each) => each && existsSync(packagePath(each))))
    cpSync(packagePath(path), join(copy, path));
  git(copy, 'init');
  git(copy, 'add', '.');
  git(copy, 'commit', '-m', 'Copy');
  return copy;
}

/** Packs the build that is there. An install from git builds and packs a bare clone. */
function tarball() {
  const folder = tempFolder();
  output('npm', 'pack', packagePath(), '--ignore-scripts', '--silent', '--pack-destination', folder);
  return join(folder, readdirSync(folder)[0] as string);
}

let npmCache: string | undefined;

/** Installs Tenon globally, under a prefix of its own, with the Node that `node` names, such as `node24`. */
export async function install(from: 'tarball' | 'git', node: string) {
  const nodeFolder = reachable(join(realpathSync(findProgram(node) as string), '../..'));
  const PATH = join(nodeFolder, 'bin') + delimiter + process.env.PATH;
  const source = from === 'git' ? `git+file://${bareCopy()}` : tarball();
  const prefix = tempFolder('prefix');
  npmCache ??= tempFolder('cache');
  const env = {
    ...Object.fromEntries(Object.entries(testEnv({ PATH })).filter(([name]) => !/^npm_/i.test(name))),
    ...registrySettings(),
    npm_config_cache: npmCache,
    // Node 20 compiles SQLite, and optimising takes most of that time.
    CFLAGS: '-O0',
  };
  handOver();
  const flags = ['--global', '--prefix', prefix, '--prefer-offline', '--no-audit', '--loglevel', 'error'];
  await run('npm', ['install', ...flags, source], { cwd: prefix, env });

  const folder = join(prefix, 'lib/node_modules/tenon');
  const megabytes = Number.parseInt(output('du', '-sm', folder), 10);
  const version = (await run('node', ['--version'], { cwd: prefix, env })).trim();
  process.stderr.write(`Installed from ${from} on Node ${version}: ${megabytes} MiB, without Electron's binary.\n`);
  expect(megabytes).toBeLessThan(100);
  return { prefix, PATH, folder };
}

/** Uses an installed Tenon in each of its four ways, from outside its repository. */
export async function expectToWork({ prefix, PATH, folder }: Awaited<ReturnType<typeof install>>) {
  const { cwd, env, model, expectDone } = await startTour({ PATH }, 'node');
  const tenon = join(prefix, 'bin/tenon');
  const program = `import { createTenon } from 'tenon';
    const tenon = await createTenon();
    console.log((await tenon.run('Hello')).text);
    await tenon.close();`;
  writeFiles(prefix, { 'lib/program.mjs': program });
  const electronFolder = reachable(dirname(electronPath() as string));
  const desktopEnv = testEnv({ PATH, ELECTRON_OVERRIDE_DIST_PATH: electronFolder, XAUTHORITY: join(prefix, 'screen') });
  if (process.env.XAUTHORITY) cpSync(process.env.XAUTHORITY, join(prefix, 'screen'));
  handOver();

  expect(await run(tenon, ['run', 'Fix it'], { cwd, env })).toBe('Fixed.\n');
  expectDone();

  model.push('From the library.');
  expect(await run('node', [join(prefix, 'lib/program.mjs')], { cwd, env })).toBe('From the library.\n');

  const start = (args: string[], startEnv: NodeJS.ProcessEnv) => {
    const child = spawn(tenon, args, { ...asUser(cwd, startEnv), stdio: ['ignore', 'pipe', 'ignore'] });
    const ended = once(child, 'close');
    onTestFinished(() => child.kill() && ended);
    return child;
  };
  const [address] = await once(start(['serve'], env).stdout, 'data');
  expect(await (await fetch(String(address).match(/http\S+/)?.[0] as string)).text()).toContain('<title>Tenon');

  // The Electron of the tests needs the SQLite that Tenon would otherwise compile at its first start.
  const sqlite = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node';
  if (existsSync(packagePath(sqlite))) cpSync(packagePath(sqlite), join(folder, sqlite), { force: false });
  start([cwd], desktopEnv);
  // Only a window that has loaded asks the engine to open its folder.
  const openedFolders = () => {
    const database = openSqlite(join(desktopEnv.TENON_HOME as string, 'sessions.db'), { fileMustExist: true });
    try {
      return database.prepare('SELECT id FROM workspaces').pluck().all();
    } finally {
      database.close();
    }
  };
  await expect.poll(openedFolders, { timeout: 90_000, interval: 250 }).toEqual([cwd]);
  expect(readdirSync(desktopEnv.TENON_HOME as string), 'it opened the browser instead').toContain('desktop');
}
