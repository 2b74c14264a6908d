import { expect, test } from 'vitest';
import { converse, refusal, startVendor } from '../../../../e2e/support/vendor-server.ts';

const reasoning = (model) => ({
  type: 'reasoning',
  id: 'rs_1',
  encrypted_content: `for ${model}`,
  summary: [{ type: 'summary_text', text: 'plan' }],
});
const call = (number) => ({
  type: 'function_call',
  id: `fc_${number}`,
  call_id: `call_${number}`,
  name: 'read_file',
  arguments: '{"path":"a"}',
});

function stream(items, response = {}) {
  return [
    { type: 'response.output_item.added', output_index: 0, item: items[0] },
    { type: 'response.reasoning_summary_text.delta', output_index: 0, delta: 'plan' },
    ...items.map((item, output_index) => ({ type: 'response.output_item.done', output_index, item })),
    {
      type: 'response.completed',
      response: {
        usage: { input_tokens: 50, output_tokens: 5, input_tokens_details: { cached_tokens: 40 } },
        ...response,
      },
    },
  ];
}

function objection({ input, model, tools, store }) {
  if (store !== false || tools.some((tool) => tool.strict !== false))
    return 'Invalid schema: required must list every key';
  for (const [index, item] of input.entries()) {
    const partner = (type) => input.some((other) => other.type === type && other.call_id === item.call_id);
    if (item.type === 'reasoning' && item.encrypted_content !== `for ${model}`)
      return 'The encrypted content could not be verified';
    if (item.type === 'reasoning' && (input[index + 1]?.role ?? 'assistant') !== 'assistant')
      return "Item 'rs_1' was provided without its required following item";
    if (item.type === 'function_call' && !partner('function_call_output'))
      return 'No tool output found for function call';
    if (item.type === 'function_call_output' && !partner('function_call'))
      return 'No tool call found for function call output';
  }
}

function strict(items = (model, number) => stream([reasoning(model), call(number)])) {
  return ({ body, path }, _, number) => {
    if (path !== '/v1/responses')
      return refusal(
        'Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead.',
      );
    return objection(body) ? refusal(objection(body)) : items(body.model, number);
  };
}

const kinds = ({ body }) =>
  body.input
    .slice(1)
    .map((item) => item.type ?? item.role)
    .join(' ');

test('reasoning goes back before its call after a restart, and not to another model', async () => {
  const vendor = await startVendor(strict());
  const settings = { baseUrl: vendor.url, api: 'responses', model: 'gpt-5.6' };
  const first = await converse(settings);
  expect(await first.step('Go')).toMatchObject({ reasoning: 'plan', usage: { input: 50, cached: 40 } });
  const restarted = await converse(settings, first);
  await restarted.step();
  await (await converse({ ...settings, model: 'gpt-4.1' }, restarted)).step();

  const pair = 'function_call function_call_output';
  expect(vendor.requests.map(kinds)).toEqual(['user', `user reasoning ${pair}`, `user ${pair} ${pair}`]);
  expect(vendor.requests.map(({ body }) => body.reasoning)).toEqual([
    { summary: 'auto' },
    { summary: 'auto' },
    undefined,
  ]);
  expect(vendor.requests[1].raw.startsWith(vendor.requests[0].raw.slice(0, -2))).toBe(true);
});

test('a reply cut off while it reasons does not spoil the next request', async () => {
  const vendor = await startVendor(
    strict((model) =>
      stream([reasoning(model)], { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } }),
    ),
  );
  const { step } = await converse({ baseUrl: vendor.url, api: 'responses' });
  expect((await step('Go')).finish).toBe('length');
  await step('Go on');
  expect(vendor.requests.map(kinds)).toEqual(['user', 'user user']);
});

test('a model that Chat Completions will not serve moves to Responses for good', async () => {
  const vendor = await startVendor(strict());
  const { step } = await converse({ baseUrl: vendor.url });
  await step('Go');
  await step();
  expect(vendor.requests.map(({ path }) => path)).toEqual(['/v1/chat/completions', '/v1/responses', '/v1/responses']);
});

test('an organisation that may not have summaries keeps its effort', async () => {
  const unverified = refusal('Your organization must be verified to generate reasoning summaries.', 400, {
    param: 'reasoning.summary',
  });
  const vendor = await startVendor(({ body }) => (body.reasoning.summary ? unverified : stream([call(1)])));
  await (await converse({ baseUrl: vendor.url, api: 'responses', reasoningEffort: 'high' })).step('Go');
  expect(vendor.requests[1].body.reasoning).toEqual({ effort: 'high' });
});
