import fc from 'fast-check';
import { expect, test } from 'vitest';
import { discordObjection } from '../../../../e2e/support/discord.ts';
import { slackObjection, slackText } from '../../../../e2e/support/slack.ts';
import { objection } from '../../../../e2e/support/telegram.ts';
import { discordMessages } from './discord/format.ts';
import { slackMessages, typedText } from './slack/format.ts';
import { runsFor } from './styled-text.ts';
import { telegramMessages } from './telegram/format.ts';

const marks = ['**', '*', '_', '`', '~~', '\n```\n', '\n', '\n\n', ' ', '\n- ', '\n> ', '\n# ', '[a](b)', '<i>', '|'];
const piece = fc
  .tuple(
    fc.constantFrom('word ', 'x', '😀', '\ud83d', '**a** ', '***`b`*** ', ' ', '<!here> @everyone ', ...marks),
    fc.constantFrom(1, 1, 1, 3, 150, 2100),
  )
  .map(([text, times]) => text.repeat(marks.includes(text) ? Math.min(times, 3) : times));

const markdown = fc.array(piece, { maxLength: 14 }).map((pieces) => [{ kind: 'markdown', text: pieces.join('') }]);
const holds = (check) => fc.assert(fc.property(markdown, check), { numRuns: 60, seed: 1 });
const letters = (parts) => parts.map(({ text }) => text.replace(/[\s\ufffd\p{Surrogate}]/gu, '')).join('');

test('any Markdown becomes messages that Telegram accepts, with no letter lost', () => {
  holds((pieces) => {
    const parts = telegramMessages(pieces);
    for (const part of parts) expect(objection({ ...part, chat_id: 1, message_id: 1 })).toBeUndefined();
    expect(letters(parts)).toBe(letters(runsFor(pieces)));
  });
});

test('any Markdown becomes messages that Slack accepts, with no letter lost', () => {
  holds((pieces) => {
    const parts = slackMessages(pieces);
    for (const part of parts) expect(slackObjection(part)).toBeUndefined();
    expect(letters(parts.map((part) => ({ text: slackText(part) })))).toBe(letters(runsFor(pieces)));
  });
});

test('any Markdown becomes messages that Discord accepts, with no word lost', () => {
  const words = (text) => text.match(/[dx😀]/gu)?.length;
  holds((pieces) => {
    const parts = discordMessages(pieces);
    for (const content of parts) expect(discordObjection({ content, allowed_mentions: { parse: [] } })).toBeUndefined();
    expect(words(parts.join('\n'))).toBe(words(letters(runsFor(pieces))));
  });
});

test("text cannot become Discord's markup, and code cannot end its block", () => {
  const shown = (kind, text) => discordMessages([{ kind, text }])[0].replaceAll('\u200b', '·');
  expect(shown('text', '||a_b|| <@1> [x](https://a.example/b_c).')).toBe(
    String.raw`\|\|a\_b\|\| \<\@1\> \[x\](<https://a.example/b_c>).`,
  );
  expect(shown('code', 'a ``` b')).toBe('```\na ·`··`··`· b\n```');
  expect(shown('markdown', '**bold** `a*b`')).toBe('**bold**· `a*b`');
});

test("Slack's wrapping is taken off what the user typed", () => {
  const sent = '<@U0> a &lt; b &amp;&amp; <http://main.py|main.py>, <https://a.example|docs>, <https://b.example>';
  expect(typedText(sent, 'U0')).toBe('a < b && main.py, docs (https://a.example), https://b.example');
});
