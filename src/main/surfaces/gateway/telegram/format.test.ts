import fc from 'fast-check';
import { expect, test } from 'vitest';
import { objection } from '../../../../../e2e/support/telegram.ts';
import { runsFor, split } from './format.ts';

const marks = ['**', '*', '_', '`', '~~', '\n```\n', '\n', '\n\n', ' ', '\n- ', '\n> ', '\n# ', '[a](b)', '<i>', '|'];
const piece = fc
  .tuple(
    fc.constantFrom('word ', 'x', '😀', '\ud83d', '**a** ', '***`b`*** ', ' ', ...marks),
    fc.constantFrom(1, 1, 1, 3, 150, 2100),
  )
  .map(([text, times]) => text.repeat(marks.includes(text) ? Math.min(times, 3) : times));

test('any Markdown becomes messages that Telegram accepts, with no letter lost', () => {
  const letters = (parts: { text: string }[]) =>
    parts.map(({ text }) => text.replace(/[\s\ufffd\p{Surrogate}]/gu, '')).join('');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
      const runs = runsFor([{ kind: 'markdown', text: pieces.join('') }]);
      const parts = split(runs);
      for (const part of parts) expect(objection({ ...part, chat_id: 1, message_id: 1 })).toBeUndefined();
      expect(letters(parts)).toBe(letters(runs));
    }),
    { numRuns: 60, seed: 1 },
  );
});
