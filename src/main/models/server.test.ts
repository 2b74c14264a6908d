import { describe, expect, test } from 'vitest';
import { tempFolder } from '../../../e2e/support/project.ts';
import { converse, refusal, says, startVendor } from '../../../e2e/support/vendor-server.ts';
import { presets } from '../../shared/presets.ts';
import { settingsSchema } from '../../shared/settings/index.ts';
import { stack } from '../config/layers.ts';
import { saveKey } from '../config/secrets.ts';
import { loadProvider, published } from './hosted/catalogue.ts';
import { apiKeyOf, describeServer, endpoint, headersFor, normalAddress, resolveModel } from './server.ts';

const located = (model, settings = {}, env = {}) => resolveModel(model, settingsSchema.parse(settings), env);

test.each([
  [' localhost:11434 ', 'http://localhost:11434/v1'],
  ['api.example.com/v1/', 'https://api.example.com/v1'],
  ['HTTPS://Example.com/openai/v1/chat/completions', 'https://example.com/openai/v1'],
  ['gpu-box:8000', 'http://gpu-box:8000/v1'],
  ['example.com:443/v1', 'https://example.com/v1'],
])('the address %j means %s', (typed, address) => expect(normalAddress(typed)).toBe(address));

test.each(['', 'not an address', 'ftp://example.com', 'https://me:secret@example.com'])('%j is no address', (typed) => {
  expect(() => normalAddress(typed)).toThrow(/address/);
});

test.each([
  ['claude-opus-5', {}, 'https://api.anthropic.com/v1 anthropic claude-opus-5'],
  ['openai:gpt-5.6', {}, 'https://api.openai.com/v1 responses gpt-5.6'],
  ['gpt-5.6', { baseUrl: 'https://api.openai.com/v1', api: 'chat' }, 'https://api.openai.com/v1 chat gpt-5.6'],
  ['gemini:g', { providers: { gemini: { baseUrl: 'box:2' } } }, 'http://box:2/v1 chat g'],
  ['bedrock:b', {}, 'https://bedrock-runtime.us-east-1.amazonaws.com/v1 bedrock b'],
  [
    'b',
    { baseUrl: 'bedrock-runtime.eu-west-1.amazonaws.com/openai/v1' },
    'https://bedrock-runtime.eu-west-1.amazonaws.com/openai/v1 chat b',
  ],
  ['d', { baseUrl: 'me.openai.azure.com' }, 'https://me.openai.azure.com/openai/v1 chat d'],
  ['ollama:qwen3:8b', {}, 'http://127.0.0.1:11434/v1 chat qwen3:8b'],
  ['mistral:7b', { baseUrl: 'box:1' }, 'http://box:1/v1 chat mistral:7b'],
  ['work:big', { baseUrl: 'box:1', providers: { work: { baseUrl: 'box:2' } } }, 'http://box:2/v1 chat big'],
  ['constructor:x', { providers: { work: { baseUrl: 'box:2' } } }, 'http://box:2/v1 chat constructor:x'],
])('the model %s with %j is at %s', (model, settings, place) => {
  const { server, id } = located(model, settings);
  expect(`${server.baseUrl} ${server.api} ${id}`).toBe(place);
});

test('without a server or a model, the error says what to set', async () => {
  expect(() => located('')).toThrow(/No model is set up.*--model local/);
  expect(() => located('qwen3')).toThrow(/No server is set.*--base-url/);
  const vendor = await startVendor(() => [], { '/v1/models': { data: [{ id: 'a' }, { id: 'b' }] } });
  await expect(converse({ baseUrl: vendor.url, model: undefined })).rejects.toThrow(
    'Choose one (--model). It has a, b.',
  );
});

describe('a key', () => {
  const keyFor = (baseUrl, env, home = tempFolder()) => apiKeyOf(located('m', { baseUrl }, env).server, { home, env });

  test("from a vendor's variable goes to that vendor, or to the address beside it, only", async () => {
    const env = { OPENAI_API_KEY: 'sk-1\n' };
    expect(await keyFor('https://api.openai.com/v1', env)).toBe('sk-1');
    for (const other of ['http://api.openai.com/v1', 'https://api.openai.com.example.org/v1', 'https://api.x.ai/v1']) {
      expect(await keyFor(other, env)).toBeUndefined();
    }
    expect(await keyFor('https://gate.example/v1', { ...env, OPENAI_BASE_URL: 'https://gate.example/v1' })).toBe(
      'sk-1',
    );
  });

  test('that was saved goes to its address only, and is read again after a refusal', async () => {
    const machine = { home: tempFolder(), env: { TENON_KEY_STORE: 'file' } };
    const vendor = await startVendor(({ headers }) =>
      headers.authorization === 'Bearer right' ? says('ok') : refusal('No', 401),
    );
    const { step } = await converse({ baseUrl: `${vendor.url}/` }, machine);
    await expect(step('Go')).rejects.toThrow('needs a key');
    await saveKey(vendor.url, 'right', machine);
    expect((await step()).text).toBe('ok');
    expect(await keyFor(vendor.url.replace('/v1', '/other/v1'), {}, machine.home)).toBeUndefined();
    expect(await keyFor(vendor.url, { TENON_API_KEY: 'given' }, machine.home)).toBe('given');
  });

  test("in TENON_API_KEY stays with the default model's vendor", async () => {
    const machine = { home: tempFolder(), env: { TENON_API_KEY: 'for-claude', OPENAI_API_KEY: 'for-gpt' } };
    const { settings } = stack([
      ['user', { model: 'gpt-5' }],
      ['launch', { model: 'claude-opus-5' }],
      ['session', { model: 'grok-4' }],
    ]);
    const keyOf = (model) => apiKeyOf(resolveModel(model, { ...settings, model }, machine.env).server, machine);
    const keys = await Promise.all(['claude-haiku-5', 'gpt-5', 'grok-4'].map(keyOf));
    expect(keys).toEqual(['for-claude', 'for-gpt', undefined]);
  });

  test('cannot add a header', async () => {
    await expect(keyFor('box:1', { TENON_API_KEY: 'a\r\nx-more: b' })).rejects.toThrow('line break');
  });

  test('goes to Azure in its own header, and the version stays in the query', () => {
    const server = describeServer(
      'az',
      { baseUrl: 'https://me.openai.azure.com/openai/deployments/d?api-version=1' },
      {},
    );
    expect(headersFor(server, 'k')).toEqual({ 'api-key': 'k' });
    expect(endpoint(server, 'chat/completions').href).toBe(
      'https://me.openai.azure.com/openai/deployments/d/chat/completions?api-version=1',
    );
  });
});

describe('the proxy variables', () => {
  test('send a request through the proxy', async () => {
    const proxy = await startVendor(() => says('through'));
    const { step } = await converse(
      { baseUrl: 'http://models.invalid/v1' },
      { env: { HTTP_PROXY: new URL(proxy.url).host } },
    );
    expect((await step('Go')).text).toBe('through');
    expect(proxy.requests[0].path).toBe('http://models.invalid/v1/chat/completions');
  });

  test('leave this computer alone', async () => {
    const [proxy, vendor] = await Promise.all([startVendor(() => says('through')), startVendor(() => says('direct'))]);
    expect((await (await converse({ baseUrl: vendor.url }, { env: { all_proxy: proxy.url } })).step('Go')).text).toBe(
      'direct',
    );
  });
});

describe('the cost', () => {
  const usage = { prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 800 } };
  test.each([
    ["is the user's price", { m: { input: 10, output: 50, cached: 1 } }, { cost: 9 }, 0.0078],
    ['is else what the server charged', {}, { cost: 9 }, 9],
    ['is else unknown', {}, {}, undefined],
  ])('%s', async (_, prices, charged, cost) => {
    const vendor = await startVendor(() => says('ok', { ...usage, ...charged }));
    expect((await (await converse({ baseUrl: vendor.url, prices })).step('Go')).usage.cost).toBe(cost);
  });

  test("at a vendor is its list price, with the cache's rates", async () => {
    const { server, id } = located('claude-haiku-4-5');
    const { cost, model } = await published(server.catalogue, id);
    expect(cost({ input: 100_000, cached: 80_000, output: 1000 }, 10_000)).toBeCloseTo(
      0.01 + 0.008 + 0.0125 + 0.005,
      6,
    );
    expect(model.contextWindow).toBe(200_000);
  });

  test('of an unknown model is unknown at every vendor', async () => {
    for (const { catalogue } of presets.filter((preset) => preset.catalogue)) {
      expect(await published(catalogue, 'unheard-of')).toBeUndefined();
    }
  });
});

test("every model in a vendor's catalogue is at the address that its key is for", async () => {
  for (const { catalogue, baseUrl, name } of presets) {
    // The three clouds have an address for each region or customer.
    if (!catalogue || ['bedrock', 'vertex', 'azure'].includes(name)) continue;
    const origins = (await loadProvider(catalogue)).getModels().map((model) => new URL(model.baseUrl).origin);
    expect([...new Set(origins)]).toEqual([new URL(baseUrl).origin]);
  }
});
