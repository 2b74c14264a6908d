import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { packagePath } from '../../src/main/config/paths.ts';
import { openSqlite } from '../../src/main/store/sqlite.ts';
import { call, startModelServer } from './model-server.ts';
import { findProgram } from './needs.ts';
import { git, makeProject, tempFolder, testEnv, writeFiles } from './project.ts';

const run = promisify(execFile);

/** The PATH on which `node` is the program `name`, such as `node24`. */
const pathWith = (name: string) => dirname(realpathSync(findProgram(name) as string)) + delimiter + process.env.PATH;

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

/** Installs Tenon globally, under a prefix of its own. */
export async function install(from: 'tarball' | 'git', node: string) {
  const PATH = pathWith(node);
  const ownNpm = Object.entries(process.env).filter(([name]) => !/^npm_/i.test(name));
  const env = { ...Object.fromEntries(ownNpm), PATH, npm_config_prefer_offline: 'true' };
  const npm = (args: string[], cwd: string) => run('npm', [...args, '--loglevel', 'error'], { cwd, env });
  const [copy, prefix] = [bareCopy(), tempFolder('prefix')];
  const packed = async () => join(copy, (await npm(['pack'], copy)).stdout.trim().split('\n').at(-1) as string);
  const source = from === 'git' ? `git+file://${copy}` : await packed();
  await npm(['install', '--global', '--prefix', prefix, source], prefix);
  return { prefix, PATH, folder: join(prefix, 'lib/node_modules/tenon') };
}

/** Uses an installed Tenon in each of its four ways, from outside its repository. */
export async function expectToWork({ prefix, PATH, folder }: Awaited<ReturnType<typeof install>>) {
  const model = await startModelServer([
    call('grep', { pattern: 'one' }),
    call('read_file', { path: 'a.txt' }),
    call('edit_file', { path: 'a.txt', old_string: 'one', new_string: 'two' }),
    call('run_command', { command: 'cat a.txt' }),
    'Fixed.',
    'From the library.',
  ]);
  onTestFinished(model.close);
  const cwd = makeProject({ 'a.txt': 'one\n' });
  const env = testEnv({ ...model.env, PATH });
  const tenon = join(prefix, 'bin/tenon');

  expect((await run(tenon, ['run', 'Fix it', '--approval', 'auto'], { cwd, env })).stdout).toBe('Fixed.\n');
  expect(model.results()).toEqual(['a.txt', 'one', 'a.txt', 'two'].map((text) => expect.stringContaining(text)));
  expect(readFileSync(join(cwd, 'a.txt'), 'utf8')).toBe('two\n');

  const program = `import { createTenon } from 'tenon';
    const tenon = await createTenon();
    console.log((await tenon.run('Hello')).text);
    await tenon.close();`;
  writeFiles(prefix, { 'lib/program.mjs': program });
  expect((await run('node', [join(prefix, 'lib/program.mjs')], { cwd, env })).stdout).toBe('From the library.\n');

  const start = (args: string[], startEnv: NodeJS.ProcessEnv) => {
    const child = spawn(tenon, args, { cwd, env: startEnv, stdio: ['ignore', 'pipe', 'ignore'] });
    const ended = once(child, 'close');
    onTestFinished(() => child.kill() && ended);
    return child;
  };
  const [address] = await once(start(['serve'], env).stdout, 'data');
  expect(await (await fetch(String(address).match(/http\S+/)?.[0] as string)).text()).toContain('<title>Tenon');

  // The Electron of the tests needs the SQLite that Tenon would otherwise compile at its first start.
  const sqlite = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node';
  if (existsSync(packagePath(sqlite))) cpSync(packagePath(sqlite), join(folder, sqlite));
  const desktopEnv = testEnv({ PATH });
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
}
