import { expect, test } from 'vitest';
import { converse, refusal, startVendor } from '../../../../e2e/support/vendor-server.ts';

function stream(model, number) {
  const block = (index, content_block, ...deltas) => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
  return [
    {
      type: 'message_start',
      message: { usage: { input_tokens: 10, cache_read_input_tokens: 900, cache_creation_input_tokens: 90 } },
    },
    ...block(
      0,
      { type: 'thinking', thinking: '' },
      { type: 'thinking_delta', thinking: 'plan' },
      { type: 'signature_delta', signature: `${model}:plan` },
    ),
    ...block(1, { type: 'redacted_thinking', data: 'sealed' }),
    ...block(2, { type: 'text', text: '' }, { type: 'text_delta', text: '\n\n' }),
    ...block(
      3,
      { type: 'tool_use', id: `toolu_${number}`, name: 'read_file', input: {} },
      { type: 'input_json_delta', partial_json: '{"path":"a"}' },
    ),
    { type: 'message_delta', delta: { stop_reason: 'tool_use' }, usage: { output_tokens: 7 } },
    { type: 'message_stop' },
  ];
}

function objection({ body, headers, raw }) {
  if (!headers['anthropic-version'] || !body.max_tokens) return 'a required field is missing';
  if (raw.split('"cache_control"').length > 5) return 'A maximum of 4 blocks with cache_control may be provided';
  for (const [index, { role, content }] of body.messages.entries()) {
    if (content.length === 0) return 'all messages must have non-empty content';
    if (role === 'assistant' && body.messages[index - 1]?.role !== 'user') return 'a reply must follow a user message';
    const calls = content.filter(({ type }) => type === 'tool_use').map(({ id }) => id);
    const answered = body.messages[index + 1]?.content.slice(0, calls.length).map((block) => block.tool_use_id);
    if (calls.join() !== (answered ?? []).join())
      return 'tool_use ids were found without tool_result blocks immediately after';
    for (const block of content) {
      if (block.type === 'text' && !block.text.trim()) return 'text content blocks must contain non-whitespace text';
      if (block.type === 'thinking' && block.signature !== `${body.model}:${block.thinking}`)
        return 'Invalid `signature` in `thinking` block';
      if (block.type === 'tool_use' && !/^[\w-]+$/.test(block.id)) return 'tool_use.id: String should match pattern';
    }
  }
}

const strict = (request, _, number) =>
  objection(request) ? refusal(objection(request)) : stream(request.body.model, number);
const shape = ({ body }) =>
  body.messages.map(({ content }) => content.map((block) => block.type + (block.cache_control ? '*' : '')).join(' '));

test('signed thinking goes back after a restart and not to another model, with the cache marked', async () => {
  const vendor = await startVendor(strict);
  const settings = { baseUrl: vendor.url, api: 'anthropic', model: 'claude-opus-5', reasoningEffort: 'high' };
  const first = await converse(settings, { env: { TENON_API_KEY: 'secret' } });
  expect(await first.step('Go')).toMatchObject({ reasoning: 'plan', usage: { input: 1000, output: 7, cached: 900 } });
  const restarted = await converse(settings, first);
  await restarted.step('Also this');
  await (await converse({ ...settings, model: 'claude-haiku-4-5' }, restarted)).step();

  expect(vendor.requests.map(shape)).toEqual([
    ['text*'],
    ['text', 'thinking redacted_thinking tool_use', 'tool_result', 'text*'],
    ['text', 'tool_use', 'tool_result', 'text', 'tool_use', 'tool_result*'],
  ]);
  const [{ body, headers, path }, , other] = vendor.requests;
  expect([path, headers['x-api-key'], headers.authorization]).toEqual(['/v1/messages', 'secret', undefined]);
  expect(body).toMatchObject({
    thinking: { type: 'adaptive' },
    output_config: { effort: 'high' },
    system: [{ cache_control: { type: 'ephemeral' } }],
  });
  expect(other.body.thinking).toMatchObject({ type: 'enabled', budget_tokens: 24_000 });
});

test("another server's history is accepted, odd ids and images included", async () => {
  const vendor = await startVendor(strict);
  const messages = [
    { role: 'user', text: '', images: [{ mediaType: 'image/png', base64: 'AAAA' }] },
    {
      role: 'assistant',
      text: '',
      reasoning: 'unsigned',
      calls: [{ id: 'functions.read_file:0', name: 'read_file', arguments: '[]' }],
    },
    { role: 'tool', call: 'functions.read_file:0', text: '', failed: true },
  ];
  await (await converse({ baseUrl: vendor.url, api: 'anthropic' }, { messages })).step();
  expect(vendor.requests.map(shape)).toEqual([['text image', 'tool_use', 'tool_result*']]);
  expect(vendor.requests[0].body.messages[2].content[0].is_error).toBe(true);
});

test("the output cap comes down to the model's own", async () => {
  const tooMany = refusal('max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens');
  const vendor = await startVendor(({ body }) => (body.max_tokens > 8192 ? tooMany : stream('m', 1)));
  await (await converse({ baseUrl: vendor.url, api: 'anthropic' })).step('Go');
  expect(vendor.requests.map(({ body }) => body.max_tokens)).toEqual([32_000, 8192]);
});

test('a gateway gets no beta feature, and gets its unsigned thinking back', async () => {
  const vendor = await startVendor(() => stream('m', 1).filter(({ delta }) => !delta?.signature));
  const { step } = await converse({ baseUrl: vendor.url, api: 'anthropic', model: 'claude-opus-5' });
  await step('Go');
  await step();
  const { body, headers, raw } = vendor.requests[1];
  expect(body.messages[1].content[0]).toEqual({ type: 'thinking', thinking: 'plan', signature: '' });
  expect(raw + Object.keys(headers)).not.toMatch(/eager_input|block_binding|anthropic-beta/);
});

test('an overload in mid-stream is retried', async () => {
  const overloaded = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
  const vendor = await startVendor((_request, _response, number) =>
    number > 1 ? stream('m', 1) : [...stream('m', 1).slice(0, 3), overloaded],
  );
  const { step, heard } = await converse({ baseUrl: vendor.url, api: 'anthropic' });
  await step('Go');
  expect(heard.reasoning).toBe('plan');
});
