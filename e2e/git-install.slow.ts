import { test } from 'vitest';
import { expectToWork, install } from './support/install.ts';
import { available, electronPath, needs } from './support/needs.ts';

const canRun = needs('node24') && available('Electron and a display', electronPath() !== undefined);

test.runIf(canRun)('a global install from git works on Node 24', { timeout: 480_000 }, async () => {
  await expectToWork(await install('git', 'node24'));
});
