import { expect, test } from 'vitest';
import { resultText } from './result-text.ts';

test("a file's own text is left exact", () => {
  expect(resultText({ text: 'cd /work/app/x', seen: { a: 'hash' } }, '/work/app')).toBe('cd /work/app/x');
});

test('a long result is cut between characters, and says how to get the rest', () => {
  const text = resultText({ text: `x${'😀'.repeat(40_000)}`, failed: true }, '/work/app');
  expect(text).toMatch(/^Error: x😀.*\[Cut: \d+ more characters\. To get the rest/su);
  expect(text.length).toBeLessThan(30_200);
  expect(text.isWellFormed()).toBe(true);
});
