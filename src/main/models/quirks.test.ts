import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../e2e/support/project.ts';
import { answerIn } from '../../../e2e/support/vendor-formats.ts';
import { converse, refusal, says, startVendor } from '../../../e2e/support/vendor-server.ts';

const thought = { type: 'thinking', thinking: 'plan', signature: 'stale' };
const messages = [
  { role: 'user', text: 'Go' },
  {
    role: 'assistant',
    text: 'Hm',
    calls: [],
    replay: { path: 'messages', id: 'm', data: [thought, { type: 'text', text: 'Hm' }] },
  },
];

test.each([
  [{ api: 'anthropic' }, '"stale"', 'Invalid `signature` in `thinking` block', /earlier reasoning is not sent back/],
  [
    { api: 'responses', reasoningEffort: 'none' },
    '"none"',
    "Unsupported value: 'reasoning.effort'",
    /effort is left to the server/,
  ],
  [{ reasoningEffort: 'none' }, '"none"', "Unsupported value: 'reasoning_effort'", /effort is left to the server/],
])('with %j, a workaround for %s is shown, and lasts for that session alone', async (more, part, objection, notice) => {
  const vendor = await startVendor((request, response, number) =>
    number === 1 ? refusal(objection) : answerIn(request, response, { text: 'ok' }),
  );
  const settings = { baseUrl: vendor.url, ...more };
  const { step, heard, home } = await converse(settings, { messages });
  await step('One');
  await step('Two');
  await step('Three', { session: 'another' });
  await (await converse(settings, { home, messages })).step('After a restart');
  expect(vendor.requests.map(({ raw }) => raw.includes(part))).toEqual([true, false, false, true, true]);
  expect(heard.notices).toEqual([expect.stringMatching(notice)]);
});

test('the workarounds that version 0.1.0 stored are dropped', async () => {
  const [vendor, home] = [await startVendor(() => says('ok')), tempFolder()];
  const stored = { [`${vendor.url} chat m`]: { habits: { noEffort: true, reasoning: 'never' } } };
  writeFileSync(join(home, 'model-servers.cache'), JSON.stringify(stored));
  await (await converse({ baseUrl: vendor.url, reasoningEffort: 'high' }, { home })).step('Go');
  expect(vendor.requests[0].body.reasoning_effort).toBe('high');
});
