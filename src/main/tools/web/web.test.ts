import { describe, expect, test, vi } from 'vitest';
import { startCalls } from '../../../../e2e/support/calls.ts';
import { serve } from '../../../../e2e/support/loopback.ts';
import { call } from '../../../../e2e/support/model-server.ts';
import { writeFiles } from '../../../../e2e/support/project.ts';
import { approveRequests } from './approval.ts';

const answering = (type, body) => serve((_, response) => response.writeHead(200, { 'content-type': type }).end(body));
const redirectingTo = (location) => serve((_, response) => response.writeHead(302, { location }).end());
const auto = { approval: 'auto' };

describe('web_fetch', () => {
  test('gives the main content with a citation, in the encoding that the page declares', async () => {
    const html = '<meta charset="windows-1252"><title>Caf\xe9</title><nav>Menu</nav><main><h1>Th\xe9</h1></main>';
    const { url } = await answering('text/html', Buffer.from(html, 'latin1'));
    const tenon = await startCalls();
    expect(await tenon.call('web_fetch', { url })).toMatchObject({
      text: `Café\n${url}/\n\n# Thé`,
      view: { kind: 'citations', citations: [{ title: 'Café', url: `${url}/` }] },
    });
    expect(tenon.cards).toHaveLength(1);
  });

  test('a long page comes in parts, from one request', async () => {
    const lines = Array.from({ length: 4000 }, (_, index) => `line ${index}\n`).join('');
    const { url, requests } = await answering('text/plain', lines);
    const tenon = await startCalls();
    expect((await tenon.call('web_fetch', { url })).text).toMatch(/line 0\n.*Part 1 of 2\. .*part=2/s);
    expect((await tenon.call('web_fetch', { url, part: 2 })).text).toMatch(/line 3999\n+\[Part 2 of 2\.\]$/);
    expect((await tenon.call('web_fetch', { url, part: 3 })).text).toMatch(/^Error: There is no part 3/);
    expect([requests.length, tenon.cards.length]).toEqual([1, 1]);
  });

  test('a binary file is refused by its type', async () => {
    const { url } = await answering('application/pdf', '%PDF');
    expect((await (await startCalls()).call('web_fetch', { url })).text).toMatch(/^Error: .* is application\/pdf/);
  });

  test('loopback asks in auto mode, and a denial sends nothing', async () => {
    const { url, requests } = await answering('text/plain', 'secret');
    const tenon = await startCalls({ settings: auto, approve: () => false });
    expect((await tenon.call('web_fetch', { url })).status).toBe('denied');
    expect(tenon.cards).toMatchObject([{ proposal: { privateAddress: true } }]);
    expect(requests).toEqual([]);
  });

  test('a redirect to another private address asks again, and a denial sends nothing there', async () => {
    const inner = await answering('text/plain', 'secret');
    const outer = await redirectingTo(inner.url);
    const tenon = await startCalls({ settings: auto, approve: ({ proposal }) => proposal.detail === `${outer.url}/` });
    expect((await tenon.call('web_fetch', { url: outer.url })).status).toBe('denied');
    expect(tenon.cards.map(({ proposal }) => proposal.detail)).toEqual([`${outer.url}/`, `${inner.url}/`]);
    expect(inner.requests).toEqual([]);
  });

  test('approving a public host covers neither another host nor its own private address', async () => {
    const propose = vi.fn();
    const approve = approveRequests(new URL('http://a.example'), { asPrivate: false, composed: false }, { propose });
    await approve(new URL('https://a.example/moved'), false);
    await approve(new URL('https://b.example'), false);
    await approve(new URL('http://a.example'), true);
    expect(propose.mock.calls.map(([{ target, privateAddress }]) => [target, privateAddress])).toEqual([
      ['b.example', undefined],
      ['a.example', true],
    ]);
  });
});

describe('an address in auto mode', () => {
  /** Every public name is answered by a proxy of the test's own. */
  async function start(pages, options = {}) {
    const proxy = await serve(({ url }, response) => {
      const page = pages[url] ?? 'A page.';
      response.writeHead(page.location ? 302 : 200, { 'content-type': 'text/plain', ...(page.location && page) });
      response.end(page.location ? '' : page);
    });
    const env = { http_proxy: proxy.url, no_proxy: ' ', NO_PROXY: ' ' };
    const tenon = await startCalls({ env, ...options, settings: { ...auto, ...options.settings } });
    return {
      ...tenon,
      sent: () => proxy.requests.map(({ url }) => url),
      fetch: async (url) => (await tenon.tool('web_fetch', { url })).status,
      rules: (rules) => writeFiles(tenon.env.TENON_HOME, { 'permissions.json': JSON.stringify(rules) }),
    };
  }

  test('needs no card if the user wrote it, or a page or a search gave it, and only exactly so', async () => {
    const search = await answering(
      'text/plain',
      '{"results": [{"url": "http://c.test/found", "content": "c.test/echo"}]}',
    );
    const tenon = await start(
      { 'http://a.test/guide': 'See [http://b.test/text](http://b.test/Map_(type)), or http://b.test/two?x=1.' },
      { settings: { webSearch: { provider: 'searxng', url: search.url } } },
    );
    await tenon.turn('Read (a.test/guide), please.');
    await tenon.tool('web_search', { query: 'c.test/echo' });
    const given = ['a.test/guide', 'b.test/Map_(type)', 'b.test/two?x=1', 'c.test/found'].map((one) => `http://${one}`);
    for (const url of given) expect(await tenon.fetch(`${url}#part`), url).toBe('done');
    for (const url of ['a.test/guide?key=1', 'a.test/guide/x', 'x.a.test/guide', 'a.test:81/guide', 'c.test/echo']) {
      expect(await tenon.fetch(`http://${url}`), url).toBe('denied');
    }
    expect(tenon.sent()).toEqual(given);
    tenon.rules({ hosts: { 'a.test': 'deny' } });
    expect(await tenon.fetch(given[0])).toBe('denied');
  });

  test("goes by hosts or by web_fetch's own patterns if the model composed it, and so do its redirects", async () => {
    const url = 'http://a.test/?key=1';
    const script = [call('task', { prompt: `Fetch ${url}` }), call('web_fetch', { url })];
    const tenon = await start(
      { 'http://a.test/on': { location: 'http://b.test/?key=1' } },
      { script, approve: () => false },
    );
    tenon.rules({ web: 'allow' });
    await tenon.turn();
    expect(tenon.cards).toMatchObject([{ grant: { key: 'hosts', patterns: ['a.test'] } }]);
    expect((await tenon.tool('web_fetch', { url })).text).toContain('add {"hosts":{"a.test":"allow"}}');
    for (const rules of [
      { hosts: { '*': 'allow' } },
      { web_fetch: { 'a.test': 'allow' } },
      { hosts: { 'a.test': 'allow' } },
    ]) {
      tenon.rules(rules);
      expect(await tenon.fetch(url)).toBe('done');
    }
    expect(await tenon.fetch('http://a.test/on')).toBe('denied');
    expect(tenon.sent()).toEqual([url, url, url, 'http://a.test/on']);
  });

  test('of this computer is allowed by a hosts rule for its port, and by no wildcard', async () => {
    const [one, other] = [await answering('text/plain', '1'), await answering('text/plain', '2')];
    const tenon = await start({});
    tenon.rules({ hosts: { [`localhost:${one.port}`]: 'allow', '*': 'allow' }, web_fetch: { '*': 'allow' } });
    expect([await tenon.fetch(one.url), await tenon.fetch(other.url)]).toEqual(['done', 'denied']);
  });
});

describe("the search of the model's vendor", () => {
  const page = { title: 'A', url: 'https://a.example/' };
  const event = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
  const item = (value) => event({ type: 'response.output_item.done', item: value });
  const usage = { input_tokens: 7, output_tokens: 3 };
  const answers = {
    anthropic: JSON.stringify({
      content: [
        { type: 'server_tool_use', name: 'web_search', input: { query: 'q' } },
        { type: 'web_search_tool_result', content: [{ type: 'web_search_result', ...page }] },
        {
          type: 'text',
          text: 'It is so.',
          citations: [{ type: 'web_search_result_location', ...page, cited_text: '' }],
        },
      ],
      usage,
    }),
    openai: [
      item({ type: 'web_search_call', action: { type: 'search', sources: [{ type: 'url', url: page.url }] } }),
      item({ type: 'message', content: [{ text: 'It is so.', annotations: [{ type: 'url_citation', ...page }] }] }),
      event({ type: 'response.completed', response: { usage } }),
    ].join(''),
    openrouter: JSON.stringify({
      choices: [{ message: { content: 'It is so.', annotations: [{ type: 'url_citation', url_citation: page }] } }],
      usage: { prompt_tokens: 7, completion_tokens: 3 },
    }),
  };

  async function search(vendor, answer) {
    let body = '';
    const { url, requests } = await serve(async (request, response) => {
      for await (const chunk of request) body += chunk;
      response.end(answer);
    });
    const providers = { [vendor]: { baseUrl: url, keyVariable: 'VENDOR_KEY' } };
    const tenon = await startCalls({
      settings: { ...auto, model: `${vendor}:m`, providers },
      env: { VENDOR_KEY: 'k1' },
    });
    return { ...(await tenon.call('web_search', { query: 'q' })), requests, body, events: tenon.events };
  }

  test.each([
    ['anthropic', '/v1/messages', 'web_search_20250305'],
    ['openai', '/v1/responses', 'web_search'],
    ['openrouter', '/v1/chat/completions', 'openrouter:web_search'],
  ])('is the default with %s, and its tokens count', async (vendor, path, type) => {
    const { text, requests, body, events } = await search(vendor, answers[vendor]);
    expect(text).toBe(`It is so.\n\n1. A\n${page.url}`);
    expect([requests[0].url, JSON.parse(body)]).toMatchObject([path, { model: 'm', tools: [{ type }] }]);
    expect(requests[0].headers['x-api-key'] ?? requests[0].headers.authorization).toMatch(/k1$/);
    expect(events.at(-1).usage).toMatchObject({ input: 7, output: 3 });
  });

  test('says how to choose a provider where there is none, and passes off no answer from memory', async () => {
    const none = await search('ollama', '');
    expect([none.text, none.requests]).toEqual([
      expect.stringMatching(/^Error: No web search.*webSearch\.provider/),
      [],
    ]);
    const fromMemory = JSON.stringify({ content: [{ type: 'text', text: 'It is so.' }], usage });
    expect((await search('anthropic', fromMemory)).text).toMatch(/^Error: .*without searching/);
  });
});

describe('web_search', () => {
  const feed = `<?xml version="1.0" encoding="utf-8" ?><rss version="2.0"><channel><title>Bing</title>
    <item><title>1984</title><link>https://a.example/?x=1&amp;y=2</link><description>A &amp; B</description></item>
    <item><title>Script</title><link>javascript:void(0)</link></item></channel></rss>`;
  const result = { title: '1984', url: 'https://a.example/?x=1&y=2' };

  async function search(provider, body, env = { BRAVE_API_KEY: 'key' }) {
    const { url, requests } = await answering('text/plain', body);
    const tenon = await startCalls({ settings: { ...auto, webSearch: { provider, url } }, env });
    return { ...(await tenon.call('web_search', { query: 'c++ & é' })), requests };
  }

  test.each([
    ['bing', feed, '/?format=rss&q=c%2B%2B+%26+%C3%A9'],
    ['searxng', JSON.stringify({ results: [{ ...result, content: 'A & B' }] }), '/search?format=json&q=c%2B%2B'],
    ['brave', JSON.stringify({ web: { results: [{ ...result, description: 'A & B' }] } }), '/?q=c%2B%2B'],
  ])('%s gives citations', async (provider, body, path) => {
    const { text, view, requests } = await search(provider, body);
    expect(text).toBe(`1. 1984\n${result.url}\nA & B`);
    expect(view).toEqual({ kind: 'citations', citations: [{ ...result, snippet: 'A & B' }] });
    expect(requests[0].url).toContain(path);
    expect(requests[0].headers['x-subscription-token']).toBe(provider === 'brave' ? 'key' : undefined);
  });

  test('a page that is not results, and a missing key, are errors and not "no results"', async () => {
    expect((await search('bing', '<html>Are you a robot?</html>')).text).toMatch(/^Error: .*not answer with search/);
    expect((await search('brave', '{}', {})).text).toMatch(/^Error: .*BRAVE_API_KEY/);
  });
});
