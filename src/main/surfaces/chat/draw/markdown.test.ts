import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { drawMarkdown } from './markdown.ts';
import { paint } from './text.ts';

paint.level = 0;

test('draws lists, tables and code, and turns a table with no room into records', () => {
  const text =
    '1. one &amp; two words\n   - [x] done\n\n| Name | Kind |\n|-|-|\n| apple | fruit |\n\n```js\n\tgo()\n```';
  expect(drawMarkdown(text, 16).map((line) => line.trimEnd())).toEqual(
    '1. one & two\n   words\n   • [x] done\n\nName   Kind\n─────  ─────\napple  fruit\n\n      go()'.split('\n'),
  );
  expect(drawMarkdown('| Long name | Long kind |\n|-|-|\n| a | b |', 14)).toEqual(['Long name: a', 'Long kind: b']);
});

test('a long line of code and a long address are left for the terminal to wrap', () => {
  const long = `https://example.org/${'x'.repeat(30)}`;
  expect(drawMarkdown(`See ${long} now\n\n\`\`\`\ncurl ${long}\n\`\`\``, 20)).toEqual([
    'See',
    long,
    'now',
    '',
    `  curl ${long}`,
  ]);
});

test('no Markdown is drawn with a control character in it, and a table is never wider than the terminal', () => {
  const marks = [
    '**',
    '`',
    '\n```js\n',
    '\n',
    '\n\n',
    '\n- ',
    '\n10. ',
    '\n> ',
    '\n# ',
    '|',
    '\n|-|-|\n',
    '[',
    '](',
    ')',
    '<a ',
    '>',
  ];
  const words = ['word ', '日本語', '👩‍👩‍👧', '\t', '\r', '\u001b[2J', '\u009b', '&#27;', 'x'.repeat(50), '\\'];
  const texts = fc.array(fc.constantFrom(...marks, ...words), { maxLength: 40, size: 'max' });
  fc.assert(
    fc.property(texts, fc.integer({ min: 16, max: 60 }), (parts, width) => {
      const text = parts.join('');
      for (const line of drawMarkdown(text, width)) expect(line).not.toMatch(/\p{Cc}/u);
      const table = `| a | b |\n|-|-|\n| ${text.replace(/[\n\r|\\]/g, ' ')} | c |`;
      for (const line of drawMarkdown(table, width)) expect(stringWidth(line)).toBeLessThanOrEqual(width);
    }),
    { numRuns: 500, seed: 1 },
  );
});
