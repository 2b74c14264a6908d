import { test } from 'vitest';
import { expectToWork, install } from './support/install.ts';
import { available, electronPath, needs } from './support/needs.ts';

const canRun = needs('node24', 'bwrap') && available('Electron and a display', electronPath() !== undefined);

test.runIf(canRun).for(['node24', 'node'])(
  'a user who is not root installs the tarball with %s, and it works',
  { timeout: 1_200_000 },
  async (node) => await expectToWork(await install('tarball', node)),
);
