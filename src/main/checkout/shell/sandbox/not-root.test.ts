import { execFile } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { needs } from '../../../../../e2e/support/needs.ts';
import { tempFolder } from '../../../../../e2e/support/project.ts';
import { packagePath } from '../../../config/paths.ts';

const nobody = 65_534;

/** Bubblewrap builds another kind of sandbox for root, so where the tests run as root, these run a second time. */
const repeated = [
  'a failure that the sandbox caused',
  'Maven downloads',
  "serves the user's browser with no grant",
  'runs in Manual with no card \\(local',
  'runs in plan mode',
  '\\(local\\) is asked about',
  'is ended and named',
  'leaves no trace when it is denied',
  'can be cut down in review',
];

test.runIf(process.getuid?.() === 0 && needs('bwrap', 'mvn'))(
  'daily work in the sandbox is the same for a user who is not root',
  { timeout: 240_000 },
  async () => {
    const home = tempFolder('home');
    for (const folder of [home, dirname(home), dirname(dirname(home))]) chmodSync(folder, 0o777);
    const PATH = process.env.PATH?.split(':').filter((folder) => !folder.startsWith(`${process.env.HOME}/`));
    const files = [
      'sandbox/everyday',
      'sandbox/hosts',
      'sandbox/sandbox',
      'shell/jobs',
      'shell/read-only',
      'rehearsal/rehearsal',
    ];
    const options = ['--project=local', '--configLoader=runner', '--no-cache', '--no-isolate', '--maxWorkers=1'];
    const vitest = [packagePath('node_modules/vitest/vitest.mjs'), 'run', ...options, '-t', repeated.join('|')];
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [...vitest, ...files.map((file) => `${file}.test`)],
      {
        ...{ uid: nobody, gid: nobody, cwd: packagePath() },
        env: { PATH: PATH?.join(':'), HOME: home, NO_COLOR: '1' },
      },
    );
    expect(stdout).toContain(`${repeated.length} passed |`);
  },
);
