import { describe, expect, test } from 'vitest';
import { openTestCheckout } from '../../../../../e2e/support/checkout.ts';
import type { Files } from '../../../../../e2e/support/project.ts';
import { languageOf, readTable } from './table.ts';

const tableWith = async (files: Files, trust = true) => readTable((await openTestCheckout(files, { trust })).config);

describe('the table of servers', () => {
  test('says for each bundled server how it is installed', async () => {
    const { languages, problems } = await tableWith({});
    expect(problems).toEqual([]);
    expect(languages).toHaveLength(22);
    expect(languages.flatMap(({ servers }) => servers).filter(({ install, help }) => !install && !help)).toEqual([]);
  });

  test('lsp.yaml changes a command and roots, disables a language and adds one', async () => {
    const table = await tableWith({
      'lsp.yaml': [
        '\uFEFF# Ours',
        'Go:',
        '  command: /opt/bin/gopls -remote=auto',
        '  roots: [BUILD]',
        'python: { command: [pylsp] }',
        'lua: false',
        'nim: { command: [nimlsp], extensions: [nim, "*.NIMS"] }',
        'deno: { command: deno lsp, extensions: { .ts: typescript } }',
      ].join('\r\n'),
    });
    expect(languageOf(table, 'a.go')).toMatchObject({
      roots: ['BUILD'],
      servers: [{ command: ['/opt/bin/gopls', '-remote=auto'], initialization: { pullDiagnostics: true } }],
    });
    expect(languageOf(table, 'a.py')?.servers).toEqual([{ name: 'pylsp', command: ['pylsp'] }]);
    expect(languageOf(table, 'a.lua')?.disabled).toBe(true);
    expect(languageOf(table, 'A.nims')?.extensions).toEqual({ '.nim': 'nim', '.nims': 'nim' });
    expect(['a.ts', 'a.js'].map((path) => languageOf(table, path)?.id)).toEqual(['deno', 'typescript']);
  });

  test('an untrusted project can only disable', async () => {
    const table = await tableWith({ 'lsp.json': '{ "go": { "command": ["./x"] }, /* no */ "lua": false, }' }, false);
    expect(languageOf(table, 'a.go')?.servers[0].command).toEqual(['gopls']);
    expect(languageOf(table, 'a.lua')?.disabled).toBe(true);
    expect(table.problems).toEqual(['lsp.json: go will apply once the project is trusted (--trust).']);
  });

  test.for([
    ['lsp.yaml', 'go:\n  command: [gopls\n', /^lsp.yaml: .*line \d/],
    ['lsp.yaml', '- go', /expected the name of a language/],
    ['lsp.yaml', 'go: { comand: gopls }', /^lsp.yaml: go has no "comand"/],
    ['lsp.yaml', 'go: { command: [] }', /^lsp.yaml: go.command cannot be empty/],
    ['lsp.yaml', 'nim: { command: nimlsp }', /needs "command" and "extensions"/],
    ['lsp.json', '{\n"go": ', /^lsp.json, line 2/],
  ] as const)('a mistake in %s is named: %j', async ([name, text, problem]) => {
    expect((await tableWith({ [name]: text })).broken).toMatch(problem);
  });
});
