import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeFiles, mergeTexts } from './merge.ts';

test('changes to different lines merge, however close they are', () => {
  const owners = fc.array(fc.tuple(fc.constantFrom('none', 'target', 'current'), fc.nat(2)), { maxLength: 14 });
  fc.assert(
    fc.property(owners, (lines) => {
      const version = (...sides: string[]) =>
        lines
          .map(([owner, size], at) => (sides.includes(owner) ? `${owner} ${at}\n`.repeat(size) : `${at}\n`))
          .join('');
      expect(mergeTexts(version(), version('target'), version('current'))).toEqual({
        result: version('target', 'current'),
        clean: true,
      });
    }),
    { seed: 5, numRuns: 2000 },
  );
});

test.each([
  ['the same line', 'a\nb\nc\n', 'a\nT\nc\n', 'a\nC\nc\nd\n', 'a\nT\nc\nd\n', false],
  ['the same change', 'a\nb\n', 'a\nT\n', 'x\na\nT\n', 'x\na\nT\n', true],
  ['a line added inside a block', 'a\nb\n', '', 'a\nC\nb\n', '', false],
  ['lines added at one place', 'a\n', 'a\nT\n', 'a\nC\n', 'a\nT\n', false],
  ['a line after an ending that is taken away', 'a\n', 'a', 'a\nC\n', 'a', false],
])('%s', (_, base, target, current, result, clean) => {
  expect(mergeTexts(base, target, current)).toEqual({ result, clean });
});

test('a file that has been given other line endings since keeps them', () => {
  const [base, target, current] = ['a\nB\nc\n', 'a\nb\nc\n', 'a\r\nB\r\nc\r\nmine\r\n'].map((text) =>
    Buffer.from(text),
  );
  expect(mergeFiles(base, target, current)).toEqual({ result: Buffer.from('a\r\nb\r\nc\r\nmine\r\n'), clean: true });
});

test('a file that has been saved in another encoding since keeps that', () => {
  const latin = (word: string) => Buffer.from(`Le café est très cher à Noël\n-\n${word}\n`, 'latin1');
  const utf8 = (word: string) => Buffer.from(`Le café est très cher à Noël\n-\n${word}\n`);
  expect(mergeFiles(latin('new'), latin('déjà'), utf8('new'))).toEqual({ result: utf8('déjà'), clean: true });
});
