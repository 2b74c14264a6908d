import { describe, expect, test } from 'vitest';
import { linkTypeScript, mockServer, startLanguages } from '../../../../e2e/support/languages.ts';
import { needs } from '../../../../e2e/support/needs.ts';
import { type Files, makeProject, tempFolder, writeFiles } from '../../../../e2e/support/project.ts';
import { writePrograms } from '../../../../e2e/support/shell.ts';
import { diagnosisRemark } from '../../../shared/wording.ts';

interface Sample {
  server: string;
  program: string;
  /** `library` defines `total` on line 3 and has an old error. Line 5 of `user` calls it from `report`. */
  library: string;
  user: string;
  files: Files;
  /** In the library: a change that breaks line 4, and one that breaks only the user. */
  breaks: [string, string];
  breaksUser: [string, string];
  hover: RegExp;
  prepare?(root: string): void;
}

const typescript = {
  library: 'src/the cart.ts',
  user: 'src/report.ts',
  files: {
    'tsconfig.json': '{ "compilerOptions": { "strict": true, "module": "preserve", "types": [] } }',
    'src/the cart.ts':
      '\uFEFF// Sums.\r\n\r\nexport function total(price: number): number {\r\n  return price * 2;\r\n}\r\nexport const old: number = "";\r\n',
    'src/report.ts':
      "\uFEFFimport { total } from './the cart';\n\n// The total, in words.\nexport function report() {\n  return 'é😀😀😀😀😀😀😀' + total(1);\n}\n",
  },
  breaks: ['price * 2', 'cost * 2'],
  breaksUser: ['price: number', 'price: number, tax: number'],
  hover: /total\(price: number\): number/,
} satisfies Partial<Sample>;

const samples: Sample[] = [
  { ...typescript, server: 'tsc', program: 'node', prepare: (root) => linkTypeScript(root, 7) },
  {
    ...typescript,
    server: 'typescript-language-server',
    program: 'typescript-language-server',
    prepare: (root) => linkTypeScript(root, 6),
  },
  {
    server: 'pyright-langserver',
    program: 'pyright-langserver',
    library: 'cart.py',
    user: 'the report.py',
    files: {
      'cart.py': '# Sums.\n\ndef total(price: int) -> int:\n    return price * 2\n\nold: int = ""\n',
      'the report.py':
        'from cart import total\n\n# The total, in words.\ndef report():\n    return "é😀😀😀😀😀😀😀", total(1)\n',
    },
    breaks: ['price * 2', 'cost * 2'],
    breaksUser: ['price: int', 'price: int, tax: int'],
    hover: /total\(price: int\) -> int/,
  },
  {
    server: 'gopls',
    program: 'gopls',
    library: 'shop/the cart.go',
    user: 'shop/report.go',
    files: {
      'shop/go.mod': 'module shop\n\ngo 1.21\n',
      'shop/the cart.go': 'package shop\n\nfunc total(price int) int {\n\treturn price * 2\n}\n\nvar old int = ""\n',
      'shop/report.go':
        'package shop\n\n// The total, in words.\nfunc report() (string, int) {\n\treturn "é😀😀😀😀😀😀😀", total(1)\n}\n',
    },
    breaks: ['price * 2', 'cost * 2'],
    breaksUser: ['price int', 'price int, tax int'],
    hover: /total\(price int\) int/,
  },
  {
    server: 'clangd',
    program: 'clangd',
    library: 'the cart.h',
    user: 'report.cpp',
    files: {
      'the cart.h': '// Sums.\n\ninline int total(int price) {\n  return price * 2;\n}\nint old = nullptr;\n',
      'report.cpp':
        '#include "the cart.h"\n\n// The total, in words.\nint report() {\n  return sizeof("é😀😀😀😀😀😀😀") + total(1);\n}\n',
    },
    breaks: ['price * 2', 'cost * 2'],
    breaksUser: ['int price', 'int price, int tax'],
    hover: /int total\(int price\)/,
  },
];

for (const { server, program, library, user, files, breaks, breaksUser, hover, prepare } of samples) {
  describe.runIf(needs(program))(server, () => {
    test('navigates, finds what an edit breaks, and renames', async () => {
      const location = makeProject(files, { name: 'my café' });
      prepare?.(location);
      const tenon = await startLanguages(files, { location, trust: true });
      const askBeforeWriting = { 'permissions.json': '{ "write_file": "ask" }' };
      writeFiles(tenon.engine.home, askBeforeWriting);
      const { text, edit } = tenon;
      const call = String(files[user]).split('\n')[4] ?? '';
      const column = [...call.slice(0, call.indexOf('total'))].length + 1;
      const use = { path: user, line: 5, column };
      const used = `${user}:5:${column}`;

      const definition = await text('lsp_definition', use);
      expect(definition).toMatch(new RegExp(`^${library}:3:\\d+: .*total\\(.*\\nlsp_used: true \\(${server}`));
      expect(await text('lsp_definition', { path: user, symbol: 'total' })).toContain(`${library}:3:`);
      const references = await text('lsp_references', { path: library, symbol: 'total' });
      expect(references).toContain(`${used}: ${call.trim()}`);
      expect(references).not.toContain('in words');
      expect(await text('lsp_hover', use)).toMatch(hover);
      expect(await text('lsp_calls', { path: library, symbol: 'total' })).toContain(`Called by:\n${used} (in report)`);
      expect(await text('lsp_symbols', { path: library })).toMatch(/:3:\d+ \(function total\).*lsp_used: true/s);
      expect(await text('lsp_symbols', { query: 'repo' })).toMatch(/:4:\d+ \(function report\).*lsp_used: true/s);
      expect(await text('lsp_diagnostics', { path: library })).toMatch(/^1 error.*\n.*:[67]:\d+ error/);

      const broken = await edit(library, ...breaks);
      expect(broken.errors).toContain(`${library}:4`);
      expect(broken.text).toMatch(/new errors?:\n.*cost/);
      expect(broken.text).not.toMatch(/:[67]:\d+ error/);
      expect((await edit(library, breaks[1], breaks[0])).errors).toEqual([]);
      expect((await edit(library, ...breaksUser)).errors).toEqual([`${user}:5`]);

      const copy = library.replace(/[^/]+(?=\.\w+$)/, 'new/copy');
      const content = String(files[library]).replace(...breaks);
      const proposed = tenon.tool('write_file', { path: copy, content }, { approvals: true, questions: 'none' });
      const errors = expect.arrayContaining([expect.objectContaining({ file: copy, line: 4 })]);
      await expect.poll(() => tenon.live().pending[0]).toMatchObject({ diagnosis: { errors } });
      await tenon.decide({ approved: false });
      await proposed;

      tenon.write({ [library]: files[library] ?? '' });
      expect(await text('lsp_diagnostics', { path: user })).not.toContain(`${user}:5`);

      const renamed = await text('lsp_rename', { ...use, new_name: 'sum' });
      expect(renamed).toMatch(/^Renamed total to sum in \d places of 2 files.*No new errors/s);
      for (const path of [library, user]) {
        expect(tenon.read(path)).toBe(String(files[path]).replace(/total(?!,)/g, 'sum'));
      }
      expect(await text('delete_file', { path: library })).toMatch(new RegExp(`new errors?:\\n${user}:`));
    });
  });
}

test.runIf(needs('gopls'))('a file that gopls cannot place in a package is not called clean', async () => {
  const { text } = await startLanguages({ 'go.mod': 'module a\n\nnonsense\n' });
  const result = await text('write_file', { path: 'a.go', content: 'package a\n\nvar Sum = cost\n' });
  expect(result).toContain('a.go: not checked');
});

test('while a server is being installed, references come from a text search that says so', async () => {
  const PATH = `${writePrograms(tempFolder('bin'), { npm: 'exec sleep 600' })}:/usr/bin:/bin`;
  const { tool } = await startLanguages(
    { 'a.py': 'def total(): pass\ntotal()\n' },
    { env: { PATH, TENON_NO_DOWNLOAD: '' } },
  );
  const { text } = await tool('lsp_references', { path: 'a.py', symbol: 'total' });
  expect(text).toMatch(/a\.py:2:1.*text search.*still being installed/s);
});

test('an edit of code that no server can check says so', async () => {
  const { text } = await startLanguages({}, { env: { PATH: '/usr/bin:/bin' } });
  expect(await text('write_file', { path: 'a.py', content: 'missing()\n' })).toContain('names were not checked');
  expect(await text('write_file', { path: 'a.md', content: '# A\n' })).not.toContain('not checked');
});

test('a Rust file is never called free of errors, because cargo check has not run', async () => {
  const mock = mockServer('--versioned', '--quiescent');
  const bin = writePrograms(tempFolder('bin'), {
    'rust-analyzer': `[ "$1" = --version ] && exec echo rust-analyzer 1\nexec ${mock.command.join(' ')}`,
  });
  const rust = { command: [`${bin}/rust-analyzer`], runsProjectCode: false };
  writeFiles(mock.env.TENON_HOME, { 'lsp.json': JSON.stringify({ rust }) });
  const { edit, text, client, workspace } = await startLanguages({ 'a.rs': 'fn one() {}\n' }, { env: mock.env });
  const missed = 'Not checked: errors that only cargo check finds, such as borrow errors.';

  const clean = await edit('a.rs', 'one', 'two');
  expect(clean.text).toContain(`The language server found no new errors in a.rs.\n${missed}`);
  expect(diagnosisRemark(clean.diagnosis)).toEqual({ text: 'Partly checked', tone: 'neutral' });
  expect(await text('lsp_diagnostics', { path: 'a.rs' })).toContain(missed);
  expect(await client.request('files/problems', { workspace, path: 'a.rs', text: '' })).toMatchObject({ missed });
  expect(diagnosisRemark((await edit('a.rs', 'two', 'BAD')).diagnosis).text).toBe('1 new error');
});

test('a long list of places is saved whole', async () => {
  const files = { 'a.py': `def total(): pass\n${'total()\n'.repeat(250)}` };
  const { text } = await startLanguages(files, { env: { PATH: '/usr/bin:/bin' } });
  const found = await text('lsp_references', { path: 'a.py', symbol: 'total' });
  const [, path] = /Showing 200 of 251\. Saved in (\S+)/.exec(found);
  expect(await text('grep', { pattern: ':251:1', path })).toContain('a.py:251:1: total()');
});
