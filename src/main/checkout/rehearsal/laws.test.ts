import { test } from 'vitest';
import { needs } from '../../../../e2e/support/needs.ts';
import { checkRehearsalLaws } from '../../../../e2e/support/rehearsal-laws.ts';

test.runIf(process.platform === 'linux' && needs('bwrap'))(
  'a random script that is rehearsed gives the tree as it was, or as running it does',
  () => checkRehearsalLaws(15, 20),
  60_000,
);
