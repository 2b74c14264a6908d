import { testSequences } from '../../../e2e/support/gate-sequences.ts';

testSequences({ runs: Number(process.env.RUNS ?? 300), seed: Number(process.env.SEED ?? 1) });
