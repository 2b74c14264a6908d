import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UsageError } from '../../shared/errors.ts';
import { parseFrontMatter } from './markdown.ts';

const clean = '---\nname: a\ndescription: >-\n  Two\n  lines\n---\n\nBody\n---\nMore\n';

const saved = [clean, `\uFEFF${clean.replaceAll('\n', '\r\n')}`, clean.replaceAll('\n', '\r'), `\n${clean}`];

test.each(saved)('fields and body come apart: %j', async (text) => {
  expect(await parseFrontMatter(text, 'a.md')).toEqual({
    fields: { name: 'a', description: 'Two lines' },
    body: 'Body\n---\nMore',
  });
});

test('a description may hold a colon without quotes', async () => {
  const { fields } = await parseFrontMatter('---\ndescription: PDFs. Use when: "asked"\nname: a\n---\n', 'a.md');
  expect(fields).toEqual({ description: 'PDFs. Use when: "asked"', name: 'a' });
});

test("an error names the file and the file's own line", async () => {
  await expect(parseFrontMatter('---\na: 1\nb: c: d\n---\n', 'a.md')).rejects.toThrow(
    /^a\.md: .* at line 3, column \d+$/,
  );
});

test('any text gives a body or an error for the user', async () => {
  const text = fc.string({ unit: fc.constantFrom('---\n', '\n', 'a', ': ', '- ', '[', '"', '*', '\r') });
  const holds = (source) =>
    parseFrontMatter(source, 'a.md').then(
      ({ body }) => typeof body === 'string',
      (error) => error instanceof UsageError,
    );
  await fc.assert(fc.asyncProperty(text, holds), { seed: 1, numRuns: 500 });
});
