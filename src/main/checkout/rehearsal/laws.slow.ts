import { test } from 'vitest';
import { checkRehearsalLaws } from '../../../../e2e/support/rehearsal-laws.ts';

const scripts = Number(process.env.REHEARSAL_SCRIPTS ?? 2000);
const seed = Number(process.env.REHEARSAL_SEED ?? 1);

test(
  `the laws of rehearsal hold for ${scripts} random scripts`,
  () => checkRehearsalLaws(scripts, seed),
  60_000 + scripts * 2000,
);
