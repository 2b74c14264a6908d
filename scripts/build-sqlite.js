// better-sqlite3's prebuilt binding needs Node-API 10. For an older runtime it is compiled here, once.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { inTemporaryClone } from './set-up.js';

const folder = dirname(createRequire(import.meta.url).resolve('better-sqlite3/package.json'));
const needed = process.argv.includes('--force') || (Number(process.versions.napi) < 10 && !inTemporaryClone);

if (needed && !existsSync(join(folder, 'build/Release/better_sqlite3.node'))) {
  console.error('Building SQLite for this version of Node. This happens once and takes about two minutes.');
  const { status, stdout, stderr } = spawnSync('npm exec -c "node-gyp rebuild --force_build=1 --jobs max"', {
    cwd: folder,
    env: { ...process.env, CXXFLAGS: '-UNAPI_VERSION -DNAPI_EXPERIMENTAL', npm_config_global: 'false' },
    shell: true,
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  if (status !== 0) {
    console.error(`${stdout}${stderr}`.slice(-3000));
    console.error('SQLite could not be built. Install Python, make and a C++ compiler, or use Node 22.14 or later.');
    process.exit(1);
  }
  for (const leftover of ['obj', 'obj.target', 'sqlite3.a']) {
    rmSync(join(folder, 'build/Release', leftover), { recursive: true, force: true });
  }
}
