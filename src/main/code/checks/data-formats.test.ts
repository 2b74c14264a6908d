import { expect, test } from 'vitest';
import { startEditing } from '../../../../e2e/support/files.ts';

const start = (files) => startEditing(files, { settings: { disable: ['lsp'] } });
const lastLine = (text) => text.split('\n').at(-1);
const notebook = '{\n "cells": [],\n "metadata": {},\n "nbformat": 4\n}\n';

test.each([
  ['a.json', '{\n  "a": 1,\n  "b": 2\n}\n', '1,', '1', ':3:3: comma expected'],
  ['package.json', '{\r\n"a": 1\r\n}', '1', '1,', ':3:1: property name expected'],
  ['package.json', '{"a": 1}', '1', '1 /* one */', ':1:9: JSON allows no comments'],
  ['tsconfig.app.json', '{\n// c\n"a": 1,\n"b": 2,\n}', '1,', '1', ':4:1: comma expected'],
  ['odd.json', '// c\n{"a": 1, "b": 2}', '1,', '1', ':2:9: comma expected'],
  ['a.jsonl', '{"a": 1}\n\n{"a": 2}\n', '2}', '2', ':3:8: close brace expected'],
  ['a.ipynb', notebook, '"metadata": {},', '"metadata": {}', ':4:2: comma expected'],
  ['a.yml', 'a: 1\n---\nb:\n  c: 1\n  d: 2\n', '  d', ' d', ':5:1: '],
  ['a.yaml', 'a: 1\nb: 2\n', 'b', 'a', ':2:1: Map keys must be unique'],
  ['play.yml', 'a: hi {{ name }}\nb: [1]\n', '[1]', '[1', ':3:1: '],
  ['Cargo.toml', '[a]\nb = "c"\n', '"c"', '"c', ':2:'],
  ['pom.xml', '<a>\n<b>c</b>\n</a>\n', '</b>', '', ':3:'],
  ['a.svg', '<svg><text>a b</text></svg>', 'a b', 'a & b', ':1:'],
  ['big.json', `[\n${'1,\n'.repeat(400_000)}2,\n3]`, '2,', '2', ':400003:1: comma expected'],
])('an edit that breaks %s gets the error back', async (path, before, old, next, error) => {
  const { edit } = await start({ [path]: before });
  expect(lastLine(await edit(path, old, next))).toContain(`Syntax error in ${path}${error}`);
});

test.each([
  ['a.json', '\uFEFF{"n": 1, "big": 1e999}'],
  ['tsconfig.json', '{\n  /* c */ "n": 1, // d\n}'],
  ['.vscode/settings.json', '{"n": 1,}'],
  ['odd.json', '// comments were here already\n{"n": 1}'],
  ['log.json', '{"n": 1}\n{"n": 5}\n'],
  ['a.ndjson', '{"n": 1}\r\n[]\r\n'],
  [
    'stack.yaml',
    'n: 1\nb: !Ref c\nd: !!python/tuple [e]\nf: &f {g: h}\ni:\n  <<: *f\n  <<: *f\n---\n---\nj: [\n  k,\n]\n',
  ],
  ['ci.yml', `n: 1\nif: \${{ a && b }}\nrun: |\n  echo "a: b"\n`],
  ['a.toml', 'n = 1\nbig = 9223372036854775807\nmixed = [2, "a"]\n[[t]]\nwhen = 2020-02-02\n'],
  ['a.xml', '\uFEFF<!DOCTYPE a [<!ENTITY e "x">]>\n<a n="1">&e;<![CDATA[<&]]></a>'],
])('a valid %s gets no error', async (path, before) => {
  const { edit } = await start({ [path]: before });
  expect(lastLine(await edit(path, '1', '7', { replace_all: true }))).toBe(`Syntax OK: ${path}`);
});

test('a template is not checked, an empty file is fine, and an old error is not blamed on the edit', async () => {
  const { edit, text } = await start({ 'chart.yaml': 'a: {{ .Values.a }}\n', 'broken.json': '{\n"a": 1\n"b": 2\n}' });
  expect(lastLine(await edit('chart.yaml', 'a: ', '{{- if .Values.b }}\nb: 1\n{{- end }}\na: '))).toBe(
    'Syntax of chart.yaml not checked: it is a template.',
  );
  expect(await text('write_file', { path: 'empty.json', content: '' })).not.toContain('Syntax error');
  expect(lastLine(await edit('broken.json', '{', '{\n"c": 0,'))).toMatch(/:4:1: .*there before this edit/);
});
