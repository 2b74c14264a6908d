import fc from 'fast-check';
import { expect, test } from 'vitest';
import { savedFiles } from '../../../../e2e/support/texts.ts';
import { replace } from './edit/replace.ts';
import { TextFile } from './text-file.ts';

const seeded = { seed: 7, numRuns: 1500 };
const newText = fc.string({ unit: fc.constantFrom(...'xy $&\n'), maxLength: 8 });

test('any edit leaves all other bytes alone, and its lines end as their neighbours do', () => {
  fc.assert(
    fc.property(savedFiles, fc.nat(), newText, fc.boolean(), ({ lines, encode, mark }, place, next, unended) => {
      const at = place % lines.length;
      const [words, ending] = lines[at];
      const above = `${mark}${lines.slice(0, at).flat().join('')} `;
      const below = `${words}${ending}${lines
        .slice(at + 1)
        .flat()
        .join('')}${unended ? 'end' : ''}`;
      const file = new TextFile(encode(`${above}TARGET${below}`));
      const after = file.splice(replace(file, { old: 'TARGET', next }).edits);
      expect(after).toEqual(encode(above + next.replaceAll('\n', ending) + below));
    }),
    seeded,
  );
});

test('any bytes at all survive an edit beside them, or the edit is refused', () => {
  let edited = 0;
  const noise = fc.uint8Array({ min: 1, maxLength: 20 }).map(Buffer.from);
  fc.assert(
    fc.property(noise, noise, (above, below) => {
      const around = (text: string) => Buffer.concat([Buffer.from('#'), above, Buffer.from(`    \n${text}\n`), below]);
      const file = new TextFile(around('TARGET'));
      let after: Buffer;
      try {
        after = file.splice(replace(file, { old: 'TARGET', next: 'new' }).edits);
      } catch (error) {
        return void expect(error.message).toMatch(/cannot be edited safely|was not found/);
      }
      edited++;
      expect(after).toEqual(around('new'));
    }),
    seeded,
  );
  expect(edited).toBeGreaterThan(seeded.numRuns * 0.95);
});

test('writing a file back as it reads changes no byte', () => {
  fc.assert(
    fc.property(savedFiles, ({ lines, encode, mark }) => {
      const file = new TextFile(encode(mark + lines.flat().join('')));
      expect(file.rewrite(file.text)).toEqual(file.bytes);
    }),
    seeded,
  );
});
