import { testSequences } from '../../../e2e/support/gate-sequences.ts';

testSequences({ runs: 6, seed: 16 });
