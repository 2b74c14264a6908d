import { describe, expect, test, vi } from 'vitest';
import { startCalls } from '../../../../e2e/support/calls.ts';
import { serve } from '../../../../e2e/support/loopback.ts';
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
    const approve = approveRequests(new URL('http://a.example'), false, { propose });
    await approve(new URL('https://a.example/moved'), false);
    await approve(new URL('https://b.example'), false);
    await approve(new URL('http://a.example'), true);
    expect(propose.mock.calls.map(([{ target, privateAddress }]) => [target, privateAddress])).toEqual([
      ['b.example', undefined],
      ['a.example', true],
    ]);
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
