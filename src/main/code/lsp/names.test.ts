import { expect, test } from 'vitest';
import { occurrences } from './names.ts';

test('a name is found only as a whole word, in any script', () => {
  const lines = ['total subtotal total2 total$ $total', 'étotal total\u0301 𝑥total total𝑥 😀total(total)'];
  const found = occurrences(lines, 'total').map(({ line, character }) => `${line}:${character}`);
  expect(found).toEqual(['0:0', '0:30', '1:32', '1:38']);
});
