import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../../../e2e/support/project.ts';
import { chunksOf } from './chunks.ts';
import { Corpus } from './corpus.ts';
import { termsOf, wordsOf } from './terms.ts';

test('identifiers are split at capitals and underscores, and ideographs are paired', () => {
  const terms = (text) => wordsOf(text).flatMap(termsOf).join(' ');
  expect(terms('readHTTPHeader2 max_IDs side-bar')).toBe('read http header2 readhttpheader2 max id maxid side bar');
  expect(terms('getユーザー名。한국어 Größe')).toBe('get ユー ーザ ザー ー名 한국 국어 größe');
});

test('a chunk is a symbol with the comment above it', () => {
  const lines = [
    'import x',
    '// Adds.',
    'func (s *S) Add() {',
    '\tif f() {',
    '}',
    '@Override',
    '  public int size() {',
    'static int',
    'main(void)',
    '{',
  ];
  expect(chunksOf(lines, false)).toEqual([
    { start: 0, end: 1 },
    { start: 1, end: 5, symbol: 'Add' },
    { start: 5, end: 8, symbol: 'size' },
    { start: 8, end: 10, symbol: 'main' },
  ]);
});

test('chunks cover every line once, whatever the text', () => {
  const line = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('// c', '# h', 'def f():', 'int g() {', '{', ''),
  );
  const coversOnce = (lines, prose) => {
    const covered = chunksOf(lines, prose).flatMap(({ start, end }) => lines.slice(start, end));
    expect(covered).toEqual(lines);
  };
  fc.assert(fc.property(fc.array(line, { maxLength: 200, size: 'max' }), fc.boolean(), coversOnce), { seed: 1 });
});

test('past its limit it keeps the shallowest files, and counts the rest', () => {
  const corpus = new Corpus(join(tempFolder(), 'index.db'));
  corpus.note(['a/b/c.js', 'z.js', 'a/b.js', 'a.png'].map((path) => [path, 4, 0]));
  corpus.add(corpus.settle(2).map(([path]) => ({ path, bytes: Buffer.from('word') })));
  const { hits, coverage } = corpus.search('word', false, 5);
  expect(hits.map(({ path }) => path).sort()).toEqual(['a/b.js', 'z.js']);
  expect(coverage).toEqual({ indexed: 2, omitted: { overflow: 1, binary: 1 } });
});
