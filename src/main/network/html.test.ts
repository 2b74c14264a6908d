import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mainContent } from './html.ts';
import { splitIntoParts } from './page.ts';

const read = (html, format = 'markdown') => mainContent(html, 'https://example.com/docs/page', format);

const page = `<!doctype html><html><head><title>Dates &amp; times</title><script>track()</script></head><body>
<nav><a href="/">Home</a></nav>
<main><h1>Parsing</h1><p>Call <a href="../api#parse">parse_date</a> <b>once</b>.</p>
<pre><code class="language-js">if (a &lt; b) {\n  go();\n}</code></pre>
<table><thead><tr><th>Key</th><th>Means</th></tr></thead><tbody><tr><td>Y</td><td>a|b</td></tr></tbody></table></main>
<footer>Cookies</footer></body></html>`;

test('Markdown keeps code, tables and absolute links, and drops what surrounds the content', () => {
  expect(read(page)).toEqual({
    title: 'Dates & times',
    content: [
      '# Parsing',
      'Call [parse_date](https://example.com/api#parse) **once**.',
      '```js\nif (a < b) {\n  go();\n}\n```',
      '| Key | Means |\n| --- | --- |\n| Y | a\\|b |',
    ].join('\n\n'),
  });
});

test('text has no markup, and HTML is the main content alone', () => {
  expect(read(page, 'text').content).toContain('Parsing\n\nCall parse_date once.\n\nif (a < b) {\n  go();\n}');
  expect(read(page, 'html').content).toMatch(/^<h1>Parsing<\/h1>.*<\/table>$/s);
});

test('without a main element, the article is found', () => {
  const article = '<p>A sentence of the article, long enough to count, and with commas in it.</p>'.repeat(12);
  const { content } = read(`<html><body><div class="sidebar"><a href="/buy">Buy now</a></div><div>${article}</div>`);
  expect(content).toContain('A sentence of the article');
  expect(content).not.toContain('Buy now');
});

test.each(['Hello', '<p>Hello', '<!DOCTYPE html><title>T</title><p>Hello', '<html><p>Hello</p></html>', '<body>Hello'])(
  'a page may leave tags out: %s',
  (html) => expect(read(html).content).toBe('Hello'),
);

test('malformed HTML never throws', () => {
  const tags = ['html', 'head', 'body', 'main', 'table', 'tr', 'td', 'pre', 'title', 'base', 'script', 'a href=%'];
  const piece = fc.constantFrom(...tags.flatMap((tag) => [`<${tag}>`, `</${tag}>`]), 'text', '<!--', '<!doctype html>');
  const holds = (pieces) => typeof read(pieces.join('')).content === 'string';
  fc.assert(fc.property(fc.array(piece, { maxLength: 12 }), holds), { seed: 1, numRuns: 300 });
});

test('parts add up to the text, fit the size and split no character', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', '😀'), maxLength: 80, size: 'max' });
  const holds = (whole) => {
    const parts = splitIntoParts(whole, 9);
    return parts.join('') === whole && parts.every((part) => part.length <= 9 && part.isWellFormed());
  };
  fc.assert(fc.property(text, holds), { seed: 1 });
});
