import { test } from 'vitest';
import { checkHistoryLaws } from '../../../../e2e/support/history-model.ts';

const sequences = Number(process.env.HISTORY_SEQUENCES ?? 10_000);
const seed = Number(process.env.HISTORY_SEED ?? 1);

test(
  `the laws of the history hold for ${sequences} random sequences`,
  () => checkHistoryLaws(sequences, seed),
  60_000 + sequences * 1000,
);
