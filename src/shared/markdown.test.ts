import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blocksOf } from './markdown.ts';

const pieces = [
  'word ',
  '\n',
  '\n\n',
  '- a',
  '1. b',
  '  ',
  '    c',
  '```',
  '# h',
  '> q',
  '| a | b |',
  '|-|-|',
  '---',
  '**',
  '[x]',
  '[x]: http://a.b',
  '<p>',
  '\r\n',
];

test('a text that streams in gives the same blocks as the whole text', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: 'max' }), (parts) => {
      let [text, blocks] = ['', blocksOf('')];
      for (const part of parts) {
        text += part;
        blocks = blocksOf(text, blocks);
      }
      expect([...blocks]).toEqual([...blocksOf(text)]);
    }),
    { seed: 7, numRuns: 500 },
  );
});

test('blocks that can no longer change are not parsed again', () => {
  const text = 'one\n\ntwo\n\nthree\n\nfo';
  const before = blocksOf(text);
  expect(blocksOf(`${text}ur`, before)[0]).toBe(before[0]);
});

test('a paragraph of one very long word stays plain text, and its neighbours keep their styles', () => {
  const word = 'x'.repeat(500_000);
  expect(blocksOf(`${word} **a**\n\n**b**`)).toMatchObject([
    { tokens: [{ type: 'text', text: `${word} **a**` }] },
    { type: 'space' },
    { tokens: [{ type: 'strong' }] },
  ]);
});
