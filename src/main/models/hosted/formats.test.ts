import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { answerIn, anthropicStream, geminiStream, responsesStream } from '../../../../e2e/support/vendor-formats.ts';
import { converse, delta, end, refusal, says, startVendor } from '../../../../e2e/support/vendor-server.ts';

const formats = ['anthropic', 'responses', 'gemini', 'vertex', 'bedrock'];
const write = { name: 'write_file', arguments: '{"path":"a","content":"b"}' };

describe.each(formats)('in the format %s', (api) => {
  const open = async (handler, settings = {}, env = {}) => {
    const vendor = await startVendor(handler);
    return { vendor, ...(await converse({ baseUrl: vendor.url, api, ...settings }, { env })) };
  };

  test('a call is read, its result goes back, and each request extends the last', async () => {
    const { step, vendor, heard } = await open((request, response) =>
      answerIn(request, response, { text: 'On it', call: write }),
    );
    expect(await step('Go')).toMatchObject({ text: 'On it', calls: [write], usage: { input: 100, output: 7 } });
    expect(heard.text).toBe('On it');
    await step();
    await step('More');
    const conversations = vendor.requests.map(({ body }) =>
      JSON.stringify(body.messages ?? body.input ?? body.contents, (key, value) =>
        key === 'cache_control' ? undefined : value,
      ),
    );
    expect(conversations[1]).toContain('contents');
    for (const at of [1, 2]) expect(conversations[at].startsWith(conversations[at - 1].slice(0, -1))).toBe(true);
  });

  test("the key that is sent is this address's, and nothing that the library finds in the environment", async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    const names =
      'ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN OPENAI_API_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID GEMINI_API_KEY GOOGLE_CLOUD_API_KEY AWS_BEARER_TOKEN_BEDROCK AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN';
    const env = Object.fromEntries([
      ...names.split(' ').map((name) => [name, 'not-for-here']),
      ...['ANTHROPIC', 'OPENAI'].map((vendor) => [`${vendor}_CUSTOM_HEADERS`, 'x-secret: not-for-here']),
    ]);
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    for (const key of [undefined, 'its-own']) {
      const { step, vendor } = await open(
        (request, response) => answerIn(request, response, { text: 'ok' }),
        {},
        { ...env, TENON_API_KEY: key },
      );
      await step('Go');
      const sent = JSON.stringify([vendor.requests[0].path, vendor.requests[0].headers]);
      expect(sent).not.toMatch(/not-for-here|placeholder/);
      expect(sent.includes('its-own')).toBe(Boolean(key));
    }
  });

  test.each([
    [refusal('Bad key', 403, {}), 'auth'],
    [refusal('prompt is too long: 210000 tokens > 200000 maximum'), 'overflow'],
    [{ status: 307, json: {}, headers: { location: '/elsewhere' } }, 'rejected'],
  ])('%j is understood, and not sent again', async (answer, kind) => {
    const json = api === 'bedrock' ? { message: answer.json.error?.message } : answer.json;
    const { step, vendor } = await open(() => ({ ...answer, json }));
    await expect(step('Go')).rejects.toMatchObject({ kind });
    expect(vendor.requests).toHaveLength(1);
  });

  test('a server that is down is named', async () => {
    const { step, vendor } = await open(() => [], { modelRetries: 0 });
    vendor.close();
    await expect(step('Go')).rejects.toMatchObject({
      kind: 'unreachable',
      message: expect.stringContaining('ECONNREFUSED'),
    });
  });

  test.each([
    ['is dropped', (response) => response.write('', () => response.destroy())],
    ['goes silent', (response) => response.flushHeaders()],
    ['ends early', (response) => response.end()],
  ])('a stream that %s is retried', async (_, fail) => {
    const { step } = await open(
      (request, response, number) =>
        number > 1
          ? answerIn(request, response, { text: 'whole' })
          : void fail(response.writeHead(200, { 'content-type': 'text/event-stream' })),
      { modelTimeout: 2 },
    );
    expect((await step('Go')).text).toBe('whole');
  });

  test('Stop closes the connection', async () => {
    const stop = new AbortController();
    let closed = false;
    const { step } = await open((_, response) => {
      response.on('close', () => (closed = true)).flushHeaders();
      stop.abort(new Error('Stopped'));
    });
    await expect(step('Go', { signal: stop.signal })).rejects.toThrow('Stopped');
    await expect.poll(() => closed).toBe(true);
  });
});

const chatCall = delta({ tool_calls: [{ index: 0, id: 'c', function: write }] });

async function withSpare(api, answer) {
  const [vendor, spare] = await Promise.all([startVendor(answer), startVendor(() => says('spare'))]);
  const settings = { baseUrl: vendor.url, api, fallbackModel: 'spare:m', providers: { spare: { baseUrl: spare.url } } };
  return { asked: () => vendor.requests.length + spare.requests.length, ...(await converse(settings)) };
}

test.each([
  ['anthropic', 'refusal', /declined/],
  ['gemini', 'MALFORMED_FUNCTION_CALL', /tool call/],
  ['gemini', 'SAFETY', /content filter/],
  ['gemini', 'OTHER', /stopped the reply/],
  ['responses', 'content_filter', /content filter/],
  ['bedrock', 'guardrail_intervened', /content filter/],
  ['chat', 'content_filter', /content filter/],
  ['chat', 'function_call_filter: MALFORMED_FUNCTION_CALL', /tool call/],
])('a reply in %s that stops with %s gives no call, and the user is told', async (api, reason, words) => {
  const { step, asked, heard } = await withSpare(api, (request, response) =>
    answerIn(request, response, { text: 'Sure', call: write, reason }),
  );
  await expect(step('Go')).rejects.toMatchObject({ kind: 'declined', message: expect.stringMatching(words) });
  expect([asked(), heard.spent]).toEqual([1, [expect.objectContaining({ input: 100 })]]);
});

const policy = (code) => ({ code, message: 'Stopped' });

test.each([
  ['responses', [{ type: 'error', ...policy('misalignment_policy_violation') }], 'declined'],
  ['responses', [{ type: 'error', error: policy('cyber_policy') }], 'declined'],
  ['responses', [{ type: 'response.failed', response: { status: 'failed', error: policy('bio_policy') } }], 'declined'],
  ['responses', refusal('Stopped', 403, { code: 'misalignment_policy_violation' }), 'declined'],
  ['responses', [{ type: 'error', ...policy('data_residency_mismatch') }], 'rejected'],
  ['anthropic', [{ type: 'error', error: { type: 'permission_error', message: 'No' } }], 'rejected'],
  ['gemini', [{ promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } }], 'declined'],
  ['chat', [chatCall, { error: policy('misalignment_policy_violation') }], 'declined'],
  ['chat', [chatCall, delta({ refusal: 'No' }), ...end()], 'declined'],
  [
    'chat',
    [chatCall, { choices: [{ finish_reason: 'error', native_finish_reason: 'MALFORMED_FUNCTION_CALL' }] }],
    'declined',
  ],
])('in %s, %j is final: no retry, and no fallback model', async (api, answer, kind) => {
  const { step, asked } = await withSpare(api, () => answer);
  await expect(step('Go')).rejects.toMatchObject({ kind });
  expect(asked()).toBe(1);
});

test.each([
  ['anthropic', (call) => anthropicStream({ call, reason: 'max_tokens' })],
  ['anthropic', (call) => anthropicStream({ call, reason: 'model_context_window_exceeded' })],
  ['responses', (call) => responsesStream({ call, reason: 'max_output_tokens' })],
])('a call in %s that is cut off is not completed for the model', async (api, stream) => {
  const call = { name: 'write_file', arguments: '{"path":"a","content":"hal' };
  const { step } = await withSpare(api, () => stream(call));
  expect(await step('Go')).toMatchObject({ finish: 'length', calls: [call] });
});

test("Gemini's delay is taken from the body of its 429", async () => {
  const details = [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '1.5s' }];
  const vendor = await startVendor((_request, _response, number) =>
    number > 1 ? geminiStream({ text: 'ok' }) : refusal('You exceeded your current quota', 429, { code: 429, details }),
  );
  await (await converse({ baseUrl: vendor.url, api: 'gemini' })).step('Go');
  expect(vendor.requests[1].at - vendor.requests[0].at).toBeGreaterThanOrEqual(1500);
});

test('Gemini gets its signature back after a restart, and its results by name', async () => {
  const vendor = await startVendor(() => geminiStream({ call: write }));
  const settings = { baseUrl: vendor.url, api: 'gemini', model: 'gemini-3.5-flash' };
  const first = await converse(settings);
  await first.step('Go');
  await (await converse(settings, first)).step();
  const [, call, result] = vendor.requests[1].body.contents;
  expect([call.parts[0].thoughtSignature, result.parts[0].functionResponse.name]).toEqual(['c2lnbmVk', 'write_file']);
});

test("Gemini keeps its own path when the environment tells Google's SDK to use Vertex", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('GOOGLE_GENAI_USE_VERTEXAI', 'true').stubEnv('GOOGLE_CLOUD_PROJECT', 'other');
  const vendor = await startVendor(() => geminiStream({ text: 'ok' }));
  await (await converse({ baseUrl: vendor.url, api: 'gemini' })).step('Go');
  expect(vendor.requests[0].path).toBe('/v1/models/m:streamGenerateContent?alt=sse');
});

test('a key that needs a workspace is asked for one, and then works', async () => {
  const needed = 'anthropic-workspace-id is required when authenticating with an identity-linked API key';
  const vendor = await startVendor(({ headers }) =>
    headers['anthropic-workspace-id'] === 'wrkspc_1' ? anthropicStream({ text: 'ok' }) : refusal(needed),
  );
  const settings = { providers: { anthropic: { baseUrl: vendor.url } }, model: 'anthropic:m' };
  await expect((await converse(settings)).step('Go')).rejects.toMatchObject({
    kind: 'auth',
    message: expect.stringContaining('ANTHROPIC_WORKSPACE_ID'),
  });
  expect((await (await converse(settings, { env: { ANTHROPIC_WORKSPACE_ID: 'wrkspc_1' } })).step('Go')).text).toBe(
    'ok',
  );
});

test("an address keeps its own path and query, and the user's headers", async () => {
  const vendor = await startVendor(() => anthropicStream({ text: 'ok' }));
  const work = { baseUrl: vendor.url.replace('/v1', '/claude?team=7'), api: 'anthropic', headers: { 'X-Team': '7' } };
  await (await converse({ providers: { work }, model: 'work:m' })).step('Go');
  expect(vendor.requests[0]).toMatchObject({ path: '/claude/messages?team=7', headers: { 'x-team': '7' } });
});

test("writing to the cache costs more than other input at the user's own prices", async () => {
  const usage = { input_tokens: 1000, cache_read_input_tokens: 2000, cache_creation_input_tokens: 4000 };
  const vendor = await startVendor(() => anthropicStream({ text: 'ok', usage }));
  for (const [more, written] of [
    [{}, 12.5],
    [{ cacheWrite: 20 }, 20],
  ]) {
    const prices = { m: { input: 10, output: 0, cached: 1, ...more } };
    const reply = await (await converse({ baseUrl: vendor.url, api: 'anthropic', prices })).step('Go');
    expect(reply.usage.cost).toBeCloseTo((10_000 + 2000 + 4000 * written) / 1e6, 9);
  }
});

describe('reasoning that version 0.1.0 stored goes back', () => {
  async function sentAfter(api, path, data) {
    const vendor = await startVendor((request, response) => answerIn(request, response, { text: 'ok' }));
    const messages = [
      { role: 'user', text: 'Go' },
      { role: 'assistant', text: 'Hm', calls: [{ id: 'c1', ...write }], model: 'm', replay: { path, id: 'm', data } },
      { role: 'tool', call: 'c1', text: 'done', failed: false },
    ];
    await (await converse({ baseUrl: vendor.url, api }, { messages })).step();
    return vendor.requests[0].body;
  }

  test('to Anthropic', async () => {
    const blocks = [
      { type: 'thinking', thinking: 'plan', signature: 'sig' },
      { type: 'redacted_thinking', data: 'sealed' },
      { type: 'text', text: 'Hm' },
    ];
    const { messages } = await sentAfter('anthropic', 'messages', [...blocks, 'call']);
    expect(messages[1].content).toEqual([...blocks, expect.objectContaining({ type: 'tool_use', id: 'c1' })]);
  });

  test('to Responses', async () => {
    const reasoning = { type: 'reasoning', id: 'rs_1', encrypted_content: 'sealed', summary: [] };
    const said = { role: 'assistant', content: 'Hm', phase: 'commentary' };
    const { input } = await sentAfter('responses', 'responses', [reasoning, said, 'call']);
    expect(input.slice(2, 5)).toMatchObject([
      reasoning,
      { phase: 'commentary', content: [{ text: 'Hm' }] },
      { call_id: 'c1' },
    ]);
  });

  test('to Gemini, which was called through Chat Completions', async () => {
    const { contents } = await sentAfter('gemini', 'chat/completions', {
      extras: [{ google: { thought_signature: 'c2ln' } }],
    });
    expect(contents[1].parts).toMatchObject([{ text: 'Hm' }, { thoughtSignature: 'c2ln' }]);
  });

  test('to Claude at OpenRouter, which was too', async () => {
    const details = [{ type: 'reasoning.text', text: 'plan', signature: 'sig' }];
    const { messages } = await sentAfter('anthropic', 'chat/completions', { field: 'reasoning', details });
    expect(messages[1].content[0]).toEqual({ type: 'thinking', thinking: 'plan', signature: 'sig' });
  });
});
