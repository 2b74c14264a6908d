import { testSequences } from '../../../e2e/support/gate-sequences.ts';

testSequences({ runs: 3, seed: 1080 });
