import { test } from 'vitest';
import { checkHistoryLaws } from '../../../../e2e/support/history-model.ts';

test('the laws of the history hold for random sequences', () => checkHistoryLaws(100, 15));
