import { testHalfOfLongRun } from '../../../../e2e/support/history-model.ts';

testHalfOfLongRun(1);
