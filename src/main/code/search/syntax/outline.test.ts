import { expect, test } from 'vitest';
import { outline } from './syntax.ts';

test.each([
  [
    'a.ts',
    'interface I { m(): void }\nclass C { p = 1; go() { const local = 1; } }\nconst f = () => 1, n = 2;',
    'interface I, >method m, class C, >property p, >method go, function f, variable n',
  ],
  [
    'a.py',
    'N = 1\nclass C:\n  @x\n  def go(self):\n    local = 1\ndef f(): pass',
    'variable N, class C, >method go, function f',
  ],
  [
    'a.go',
    'package a\nconst N = 1\ntype T struct{}\nfunc (t T) Go() { var local int }\nfunc F() {}',
    'constant N, type T, method Go, function F',
  ],
  [
    'a.rs',
    'struct S;\nimpl S { fn go() {} }\nmod m { const N: u8 = 1; }',
    'struct S, function go, module m, >constant N',
  ],
  ['A.java', 'class A { int n; A() {} void go() { int local; } }', 'class A, >variable n, >constructor A, >method go'],
  [
    'a.c',
    '#define N 1\nstruct p { int x; };\nchar *name(struct p a) { return 0; }',
    'macro N, struct p, function name',
  ],
  [
    'a.cpp',
    'namespace n { class C { void go() {} }; }\nint &n::C::at() {}',
    'namespace n, >class C, >>method go, function at',
  ],
])('outlines %s', async (path, text, expected) => {
  const symbols = await outline(path, text);
  expect(symbols.map(({ depth, kind, name }) => `${'>'.repeat(depth)}${kind} ${name}`).join(', ')).toBe(expected);
});

test('gives the place of the name, and nothing for a language without a grammar', async () => {
  expect(await outline('a.js', '\n/* é */ function f() {\n}\n')).toEqual([
    { name: 'f', kind: 'function', line: 2, column: 18, endLine: 3, depth: 0 },
  ]);
  expect(await outline('a.zig', 'fn f() void {}')).toBeUndefined();
});
