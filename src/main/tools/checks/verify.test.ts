import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startChecks } from '../../../../e2e/support/checks.ts';
import { needs } from '../../../../e2e/support/needs.ts';

describe.runIf(needs('ruby', 'python3', 'gofmt', 'rustfmt'))('verify', () => {
  /** For each extension: valid code, and a line that breaks it. */
  const languages = {
    rb: ['puts "é"', 'end'],
    erb: ['<%= form_with do |f| %><%= yield %><% end %>', '<%= link_to( %>'],
    py: ['print("é")', 'def f(:'],
    go: ['package a', 'func f( {'],
    rs: ['mod elsewhere;', 'fn f() -> {}'],
    ts: ['@sealed export class A<T> { constructor(private a = <T>b satisfies T) {} }', 'let a: = 1;'],
    tsx: ['export const a = <T,>(b: T) => <p>{b}</p>;', 'const b = <p></q>;'],
    js: ["import a from './a.json' with { type: 'json' }; await (<p />);", 'const = 1;'],
  };

  test('passes valid files as people save them, and names the line that is broken', async () => {
    const { check, write } = await startChecks({});
    for (const [extension, [sound, broken]] of Object.entries(languages)) {
      const [good, bad] = [`good.${extension}`, `-bad one.${extension}`];
      write({ [good]: `\uFEFF${sound}\r\n`, [bad]: `${sound}\n\n${broken}\n` });
      expect(await check('verify', { path: good })).toMatchObject({ text: `Syntax OK: ${good}`, passed: true });
      expect(await check('verify', { path: bad })).toMatchObject({
        passed: false,
        rows: [expect.stringMatching(`^${bad}:3 \\[syntax\\] \\S`)],
      });
    }
  });
});

test('verify runs bin/test after the syntax, and stops at the first failure', async () => {
  const { check, tool, root, exists } = await startChecks({
    'good.js': 'let a;',
    'bad.js': 'let;;a b',
    'notes.txt': '',
    'bin/test': '#!/bin/sh\ntouch ran\necho 2 examples failed\nexit 4\n',
  });
  chmodSync(join(root, 'bin/test'), 0o755);
  expect((await check('verify', { path: 'bad.js' })).summary).toBe('Syntax error in bad.js');
  expect(exists('ran')).toBe(false);
  expect(await check('verify', { path: 'good.js' })).toMatchObject({
    text: 'Syntax OK: good.js\nbin/test: failed, exit code 4\n\nEnd of the output:\n2 examples failed',
    passed: false,
  });
  expect((await tool('verify', { path: 'notes.txt' })).text).toMatch(/^Syntax of notes.txt not checked: .*\nbin\/test/);
});

describe('after an edit', () => {
  const writer = async (files, settings = {}, trust = false) => {
    const tenon = await startChecks(files, { settings: { disable: ['lsp'], ...settings }, trust });
    return { ...tenon, save: async (path, content) => (await tenon.tool('write_file', { path, content })).text };
  };

  test('the model is told of the syntax of a file that no language server covers', async () => {
    const { save } = await writer({});
    expect(await save('a.ts', 'let a: number;\n')).toMatch(/\nSyntax OK: a.ts$/);
    expect(await save('a.ts', '\nlet a: = 1;\n')).toMatch(/\nSyntax error in a.ts:2:8: Unexpected token$/);
    expect(await save('a.txt', 'let a: = 1;\n')).not.toContain('Syntax');
  });

  test("the project's formatter runs if that is switched on, and the file can be edited further", async () => {
    const { save, read, tool, linkModules } = await writer({ 'biome.json': '{}' }, { formatAfterEdit: true }, true);
    linkModules();
    expect(await save('a.js', 'f( 1,2 )')).toContain('Formatted a.js');
    expect(read('a.js')).toBe('f(1, 2);\n');
    expect((await tool('edit_file', { path: 'a.js', old_string: '2', new_string: '3' })).text).not.toContain('changed');
    expect(await save('a.js', 'f( 1,')).toMatch(/a.js was not formatted: biome failed\.\nSyntax error/);
    expect(read('a.js')).toBe('f( 1,');
  });

  test('the formatter of a project that is not trusted is not started', async () => {
    const { save, read, linkModules } = await writer({ 'biome.json': '{}' }, { formatAfterEdit: true });
    linkModules();
    expect(await save('a.js', 'f( 1,2 )')).toContain('a.js was not formatted: the project is not trusted.');
    expect(read('a.js')).toBe('f( 1,2 )');
  });
});
