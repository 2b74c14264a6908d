import fc from 'fast-check';
import { expect, test } from 'vitest';
import { savedFiles } from '../../../../e2e/support/texts.ts';
import { choose, draftOf, draftText, retype, stateOf } from '../../../shared/hunks.ts';
import { textsOf } from './diff.ts';
import { revise } from './revise.ts';

const fates = fc.array(fc.tuple(fc.constantFrom('changed', 'grown', 'removed'), fc.boolean()), { minLength: 12 });

test('any choice of hunks gives the expected bytes, and the model is told each', () => {
  fc.assert(
    fc.property(savedFiles, fates, ({ lines, encode, mark }, fate) => {
      const version = (taken: (index: number) => boolean) => {
        const blocks = lines.map(([words, end], index) => {
          const line = `line ${index} ${words}${end}`;
          const next = { changed: `new ${line}`, grown: `${line}more ${index}${end}`, removed: '' }[fate[index][0]];
          return `${taken(index) ? next : line}between ${index}${end}`;
        });
        return encode(mark + blocks.join(''));
      };
      const [before, after] = [version(() => false), version(() => true)];
      let draft = draftOf(...textsOf(before, after));
      for (const index of lines.keys()) draft = choose(draft, index, fate[index][1] ? 'kept' : 'dropped');

      const { changes, report } = revise([{ path: 'f', before, after }], { f: draftText(draft) });
      expect(changes[0]?.after ?? before).toEqual(version((index) => fate[index][1]));
      const told = [...(report ?? '').matchAll(/hunk \d+ \(line \d+\) (\w+)/g)].map(([, state]) => state === 'kept');
      const chosen = lines.map((_, index) => fate[index][1]);
      if (new Set(chosen).size === 2) expect(told).toEqual(chosen);
    }),
    { seed: 11, numRuns: 500 },
  );
});

test('hunks follow what is typed, and can still be kept or dropped', () => {
  const draft = retype(draftOf('a\nb\nc\nd\n', 'a\nB\nc\nD\n'), 'top\na\nB!\nmore\nc\nD\n');
  expect(draft.hunks.map((hunk) => stateOf(draft, hunk))).toEqual(['changed', 'kept']);
  expect(draftText(choose(choose(draft, 1, 'dropped'), 0, 'kept'))).toBe('top\na\nB\nc\nd\n');
});

test('dropping a move drops both its halves', () => {
  const bytes = Buffer.from('x');
  const move = [
    { path: 'old', before: bytes, after: null },
    { path: 'new', before: null, after: bytes, movedFrom: 'old' },
  ];
  expect(revise(move, { new: null }).changes).toEqual([]);
});
