import { spawnSync } from 'node:child_process';
import { chmodSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../src/main/config/paths.ts';
import { Blobs } from '../src/main/store/blobs.ts';
import { Store } from '../src/main/store/store.ts';
import { needs } from './support/needs.ts';
import { makeProject, tempFolder, testEnv } from './support/project.ts';

const isRoot = process.getuid?.() === 0;

/** Root is run without its right to ignore permissions. */
function doctor(TENON_HOME: string) {
  const prefix = isRoot ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];
  const [program, ...args] = [...prefix, process.execPath, packagePath('bin/tenon.js'), 'doctor'];
  return spawnSync(program, args, { cwd: makeProject(), env: testEnv({ TENON_HOME }), encoding: 'utf8' });
}

test.runIf(process.platform !== 'win32' && (!isRoot || needs('setpriv')))(
  'a home that cannot be written is named, with the cause and what to do',
  () => {
    const [readOnly, shared] = [tempFolder(), tempFolder()];
    chmodSync(readOnly, 0o555);
    new Store(shared).close();
    const database = join(shared, 'sessions.db');
    chmodSync(database, 0o444);
    for (const [home, path, cause] of [
      [readOnly, readOnly, 'you do not have permission'],
      [join(readOnly, '.tenon'), join(readOnly, '.tenon'), 'you do not have permission'],
      [shared, database, 'you do not have permission'],
      [database, database, 'it is not a folder'],
    ]) {
      const { status, stderr } = doctor(home);
      expect(stderr).toContain(
        `Cannot store data in ${path}: ${cause}. Fix that, or set the environment variable TENON_HOME`,
      );
      expect(status).toBe(1);
    }
  },
);

test.runIf(process.platform !== 'win32')('other users cannot read the databases, even in a folder open to them', () => {
  const home = tempFolder();
  chmodSync(home, 0o755);
  writeFileSync(join(home, 'sessions.db'), '', { mode: 0o644 });
  const [store, blobs] = [new Store(home), new Blobs(home)];
  const files = [store.file.path, blobs.file.path].flatMap((path) => [path, `${path}-wal`]);
  expect(files.map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600, 0o600, 0o600]);
  blobs.close();
  store.close();
});
