import { expect, test } from 'vitest';
import { analyse } from './analyse.ts';
import { fileArguments } from './file-arguments.ts';

test.each([
  ['grep -rn process.env src', false],
  ['grep -A 3 --include "*.ts" import.meta.env src', false],
  ['grep -rne process.env -e b.env src', false],
  ['rg -t ts -- process.env', false],
  ["sed -i 's/config/process.env/' a.js", false],
  ['grep KEY .env', true],
  ['grep -eKEY .env', true],
  ['grep .env -e KEY', true],
  ['grep --regexp=KEY .env', true],
  ['grep -f .env a.js', true],
  ['grep - .env', true],
  ['grep -- -x .env', true],
  ['grep $pattern .env', true],
  ['sed -ne p .env', true],
  ['awk -F = 1 .env', true],
  ['cat .env', true],
])('%s takes a protected name as a file: %s', async (line, expected) => {
  const [{ words }] = (await analyse(line)).parts;
  expect(fileArguments(words).some(({ text }) => text.includes('.env'))).toBe(expected);
});
