import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { openTestCheckout } from '../../../e2e/support/checkout.ts';
import { resultText } from './record.ts';

const savedIn = (text) => /Saved in (\S+)/.exec(text)[1];
const long = Array.from({ length: 9000 }, (_, index) => `line ${index + 1}`).join('\n');

test("the project's path is left as it was printed", async () => {
  const checkout = await openTestCheckout();
  const text = `at ${checkout.root}/a.ts:3 and file://${checkout.root}/a.js in ${checkout.root}.`;
  expect(resultText({ text }, checkout)).toBe(text);
});

test('a long result is cut after a line, and saved whole for the user alone', async () => {
  const text = resultText({ text: long }, await openTestCheckout());
  const [, last, offset] = /line (\d+)\n\[Cut: [\d,]+ more characters\. Saved in .*offset=(\d+)/.exec(text);
  expect(Number(offset)).toBe(Number(last) + 1);
  expect(readFileSync(savedIn(text), 'utf8')).toBe(`${long}\n`);
  expect([savedIn(text), dirname(savedIn(text))].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
});

test('a long line is cut between characters', async () => {
  const text = resultText({ text: `x${'😀'.repeat(40_000)}`, failed: true }, await openTestCheckout());
  expect(text).toMatch(/^Error: x😀.*\[Cut: [\d,]+ more characters\. Saved in/su);
  expect(text.length).toBeLessThan(30_300);
  expect(text.isWellFormed()).toBe(true);
});

test("a secret file's content is not copied to where no rule protects it", async () => {
  expect(resultText({ text: long, seen: { '.env': 'hash' } }, await openTestCheckout())).not.toContain('Saved in');
});

test('old and surplus saved results are removed, and a folder that cannot be written is reported', async () => {
  const checkout = await openTestCheckout();
  const save = () => resultText({ text: long }, checkout);
  const old = savedIn(save());
  const folder = dirname(old);
  utimesSync(old, 1, 1);
  expect([savedIn(save())]).toEqual(readdirSync(folder).map((name) => join(folder, name)));
  for (let index = 0; index < 105; index++) save();
  expect(readdirSync(folder)).toHaveLength(100);
  rmSync(folder, { recursive: true });
  writeFileSync(folder, '');
  expect(save()).toContain('could not be saved');
});
