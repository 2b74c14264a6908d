import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextFile } from '../text-file.ts';
import { placeChunks } from './chunks.ts';
import { PatchError, parsePatch } from './parse.ts';

const seeded = { seed: 3, numRuns: 3000 };

const markers = [
  ...['*** Begin Patch', '*** End Patch', '*** End of File', '*** Move to: b', '*** Move to:', '*** Add File:'],
  ...[
    '*** Add File: a',
    '*** Update File: a',
    ' *** Delete File: a',
    '@@',
    '@@ a',
    '@@ -1 +1 @@',
    '===',
    '<<EOF',
    'EOF',
  ],
];
const body = fc.constantFrom('', ' ', ' a', '-a', '+a', ' b', '-b', '+c', '-', '+', '-  a', '\\ No newline');
const line = fc.oneof(fc.constantFrom(...markers), body, body, fc.string({ unit: 'binary', maxLength: 6 }));

test('any text is either read as a patch or refused with a reason', () => {
  let read = 0;
  const start = fc.constantFrom([], ['*** Update File: a'], ['*** Add File: a']);
  fc.assert(
    fc.property(start, fc.array(line, { maxLength: 10 }), fc.constantFrom('\n', '\r\n'), (first, rest, ending) => {
      try {
        for (const { path } of parsePatch([...first, ...rest].join(ending))) expect(path).toMatch(/\S/);
        read++;
      } catch (error) {
        expect(error).toBeInstanceOf(PatchError);
      }
    }),
    seeded,
  );
  expect(read).toBeGreaterThan(300);
});

test('any hunks on any file are refused by name, or add and remove just the lines that they say', () => {
  let applied = 0;
  const file = fc.array(fc.constantFrom('a', 'b', '', '  a'), { maxLength: 5 });
  const hunks = fc.array(fc.oneof(body, body, fc.constantFrom('@@', '@@ a', '*** End of File')), { maxLength: 5 });
  const words = (lines: string[]) => lines.filter((each) => each.trim()).length;
  fc.assert(
    fc.property(file, fc.constantFrom('', '\n'), hunks, (lines, end, patch) => {
      const original = new TextFile(Buffer.from(lines.join('\n') + end));
      let after: Buffer;
      try {
        const [update] = parsePatch(['*** Update File: a', ...patch].join('\n'));
        after = original.splice(placeChunks(original.text, update.chunks, false).edits);
      } catch (error) {
        return void expect(error.message).toMatch(/^(Line|Hunk) \d/);
      }
      applied++;
      const signed = (sign: string) => words(patch.filter((each) => each[0] === sign).map((each) => each.slice(1)));
      expect(words(after.toString().split('\n'))).toBe(words(lines) + signed('+') - signed('-'));
    }),
    seeded,
  );
  expect(applied).toBeGreaterThan(300);
});
