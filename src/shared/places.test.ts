import { expect, test } from 'vitest';
import { asPlace, findPlaces, linkedPlace } from './places.ts';

const found = (text) =>
  findPlaces(text).map(({ path, line, column }) => [path, line, column].filter(Boolean).join(' '));

test.each([
  ['See src/a.ts:6.', ['src/a.ts 6']],
  ['(src/a.ts:6:2), b.py:3-9 and Makefile:4', ['src/a.ts 6 2', 'b.py 3', 'Makefile 4']],
  ['    at total (/srv/shop/cart.js:12:5)', ['/srv/shop/cart.js 12 5']],
  ['    at file:///srv/my%20shop/cart.mjs:1:7', ['/srv/my shop/cart.mjs 1 7']],
  ['  File "/srv/my shop/tax.py", line 8, in rate', ['/srv/my shop/tax.py 8']],
  ['src/a.ts(3,14): error TS2304', ['src/a.ts 3 14']],
  [' --> src/main.rs:2:5', ['src/main.rs 2 5']],
  ['\tat shop.Cart.total(Cart.java:41)', ['Cart.java 41']],
  ['in app/(shop)/[id]/page.tsx:3', ['app/(shop)/[id]/page.tsx 3']],
  ['error:src/café.c:9: oops', ['src/café.c 9']],
  ['C:\\shop\\cart.js:3:1 and a.ts#L4-L6', ['C:\\shop\\cart.js 3 1', 'a.ts 4']],
  ['example.com:8080, localhost:3000, 127.0.0.1:80, 12:30, v1.2:3, a.ts:0', []],
  ['http://localhost:5173/src/a.ts:3:1 node:internal/main:2:1 Math.max(1,2) File "<string>", line 1', []],
])('finds the places in %j', (text, places) => expect(found(text)).toEqual(places));

test('a link covers the place and nothing around it', () => {
  const text = 'at f (src/a.ts:6:2).';
  const [{ start, end }] = findPlaces(text);
  expect(text.slice(start, end)).toBe('src/a.ts:6:2');
});

test('a whole text is a place with or without a line, but an address or a sentence is none', () => {
  expect(asPlace('src/a.ts')).toEqual({ path: 'src/a.ts' });
  expect(linkedPlace('docs/my%20notes.md#L3')).toMatchObject({ path: 'docs/my notes.md', line: 3 });
  for (const text of ['https://example.org/a.ts', 'mailto:a@b.de', 'node src/a.js', 'see a.ts:3', 'a/b'])
    expect(asPlace(text)).toBeUndefined();
});
