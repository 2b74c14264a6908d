import { describe, expect, test } from 'vitest';
import { linkTypeScript, mockServer, startLanguages } from '../../../../e2e/support/languages.ts';
import { type Files, makeProject } from '../../../../e2e/support/project.ts';

describe('without a server', () => {
  const files = {
    'lsp.yaml': 'python: false\nruby: false\n',
    'cart.py': 'class Cart:\n    def total(self):\n        return 1\n\nsubtotal = 2\n',
    'report.py': 'print("é😀", Cart().total())\n',
    'cart.rb': 'class Cart\n  def self.total\n  end\nend\nCart.total\n',
    'notes.txt': 'total\n',
    'logo.py': Uint8Array.of(0, 1, 2),
  };

  test('symbols, definitions and references fall back, and say so', async () => {
    const { text } = await startLanguages(files);
    expect(await text('lsp_symbols', { path: 'cart.py' })).toBe(
      [
        'cart.py:1:7 (class Cart): class Cart:',
        '  cart.py:2:9 (method total): def total(self):',
        'cart.py:5:1 (variable subtotal): subtotal = 2',
        'lsp_used: false (syntax search; The server for Python is switched off in lsp.yaml or lsp.json)',
      ].join('\n'),
    );
    expect(await text('lsp_find_definition', { path: 'report.py', line: 1, column: 20 })).toMatch(
      /^cart.py:2:9: def total\(self\):\nlsp_used: false \(syntax search/,
    );
    expect(await text('lsp_references', { path: 'cart.py', symbol: 'Cart.total' })).toMatch(
      /^cart.py:2:9: .*\nreport.py:1:20: .*\nlsp_used: false \(text search/,
    );
    expect(await text('lsp_definition', { path: 'cart.rb', line: 5, symbol: 'total' })).toMatch(
      /^cart.rb:2:12: def self.total\nlsp_used: false \(text search/,
    );
    expect(await text('lsp_symbols', { query: 'TOTAL' })).toMatch(
      /cart.py:2:9.*cart.py:5:1.*cart.rb:2:12.*lsp_used: false/s,
    );
  });

  test('the rest refuse, and diagnostics are not called clean', async () => {
    const { text } = await startLanguages(files);
    for (const name of ['lsp_hover', 'lsp_calls', 'lsp_rename']) {
      const result = await text(name, {
        path: 'cart.py',
        symbol: 'total',
        ...(name === 'lsp_rename' && { new_name: 'sum' }),
      });
      expect(result).toMatch(/^Error: The server for Python is switched off.*\nlsp_used: false$/);
    }
    expect(await text('lsp_diagnostics', { path: 'cart.py' })).toMatch(/^cart.py: not checked.*\nlsp_used: false$/);
    expect(await text('lsp_diagnostics', { path: 'notes.txt' })).toMatch(/^Not checked: no language server/);
  });

  test('bad arguments get their cause', async () => {
    const { text } = await startLanguages(files);
    const cases: [object, string][] = [
      [{ path: 'gone.py', symbol: 'a' }, 'gone.py does not exist'],
      [{ path: '../a.py', symbol: 'a' }, 'outside the project'],
      [{ path: '.', symbol: 'a' }, 'is a folder'],
      [{ path: 'logo.py', symbol: 'a' }, 'is binary'],
      [{ path: 'cart.py' }, 'Give symbol, or line and column'],
      [{ path: 'cart.py', line: 6, column: 1 }, 'has only 5 lines'],
      [{ path: 'cart.py', line: 0, column: 1 }, 'line'],
      [{ path: 'cart.py', line: 3, column: 2 }, 'There is no name at cart.py:3:2. That line is:         return 1'],
      [{ path: 'cart.py', symbol: 'tot(' }, 'tot( does not occur in cart.py'],
    ];
    for (const [args, cause] of cases) {
      const result = await text('lsp_definition', args);
      expect(result).toMatch(/^Error: /);
      expect(result).toContain(cause);
    }
    expect(await text('lsp_symbols')).toContain('Give the path of a file, or a query');
    expect(await text('lsp_rename', { path: 'cart.py', symbol: 'total', new_name: 'a b' })).toContain('one name');
  });
});

describe('rename', () => {
  async function withTypeScript(files: Files, settings = {}) {
    const location = makeProject(files);
    linkTypeScript(location, 7);
    return startLanguages(files, { location, trust: true, settings });
  }

  test('is one card for all files, which one undo takes back, also without a tsconfig', async () => {
    const files = {
      'cart.js': 'export function total() {}\n',
      'report.js': "import { total } from './cart.js';\ntotal();\n",
      'other.js': 'export const total = 1;\n',
    };
    const { tool, card, decide, read, client, session } = await withTypeScript(files, { approval: 'manual' });
    const args = { path: 'cart.js', symbol: 'total', new_name: 'sum' };
    const result = tool('lsp_rename', args, { approvals: true, questions: 'none' });
    expect(await card()).toMatchObject({ proposal: { files: [{ path: 'cart.js' }, { path: 'report.js' }] } });
    expect(read('cart.js')).toBe(files['cart.js']);
    await decide({ approved: true });
    expect((await result).text).toContain('were left alone: other.js');
    expect(read('report.js')).toBe("import { sum } from './cart.js';\nsum();\n");
    await client.request('changes/undo', { session });
    expect(Object.keys(files).map(read)).toEqual(Object.values(files));
  });

  test('reaches every file without a tsconfig, as do references and calls', async () => {
    const user = "import { total } from './cart.js';\nexport const report = () => total();\n";
    const users = Array.from({ length: 60 }, (_, at) => `report${at}.js`);
    const { text, read } = await withTypeScript({
      'cart.js': 'export function total() {}\n',
      ...Object.fromEntries(users.map((path) => [path, user])),
    });
    const target = { path: 'cart.js', symbol: 'total' };
    for (const tool of ['lsp_references', 'lsp_calls']) {
      const found = await text(tool, target);
      expect(users.filter((path) => !found.includes(`${path}:2:`))).toEqual([]);
      expect(found).not.toContain('incomplete');
    }
    await text('lsp_rename', { ...target, new_name: 'sum' });
    expect(users.filter((path) => read(path).includes('total'))).toEqual([]);
  });

  test('references say when there are too many files to open', async () => {
    const others = Array.from({ length: 501 }, (_, at) => [`other${at}.js`, '// total\n']);
    const { text } = await withTypeScript({ 'cart.js': 'export function total() {}\n', ...Object.fromEntries(others) });
    const target = { path: 'cart.js', symbol: 'total' };
    expect(await text('lsp_references', target)).toMatch(/^cart.js:1:.*\n\[This may be incomplete.*\nlsp_used: true/);
    expect(await text('lsp_definition', target)).not.toContain('incomplete');
  });

  test('asks which of two symbols is meant, and names a definition outside the project so that it can be read', async () => {
    const source = 'export class A {\n  run() {}\n}\nexport class B {\n  run() {}\n}\nparseInt("1");\n';
    const { text, read } = await withTypeScript({ 'a.ts': source });
    const rename = (symbol: string) => text('lsp_rename', { path: 'a.ts', symbol, new_name: 'go' });
    expect(await rename('run')).toContain('run could be A.run (line 2) or B.run (line 5)');
    expect(await rename('C.run')).toContain('Error: ');
    expect(await rename('parseInt')).toContain('Nothing was renamed');
    const found = await text('lsp_definition', { path: 'a.ts', symbol: 'parseInt' });
    const [, path, line] = /^(\/.*d\.ts):(\d+):\d+ \(outside the project\)\n/.exec(found);
    expect(await text('read_file', { path, offset: Number(line), limit: 1 })).toContain('function parseInt');
    await rename('B.run');
    expect(read('a.ts')).toBe(source.replace(/(?<=B \{\n {2})run/, 'go'));
  });

  const span = (from: number, to: number, newText: string) => ({
    range: { start: { line: 0, character: from }, end: { line: 0, character: to } },
    newText,
  });

  async function renameWith(edit: object) {
    const mock = mockServer('--versioned', `--rename=${JSON.stringify(edit)}`);
    const tenon = await startLanguages(
      { 'a.ts': 'old BAD\r\n', 'b.ts': '', 'node_modules/c.ts': '' },
      { env: mock.env },
    );
    return { ...tenon, result: await tenon.text('lsp_rename', { path: 'a.ts', symbol: 'old', new_name: 'next' }) };
  }

  test('follows edits and file moves in their order', async () => {
    const { result, read, exists } = await renameWith({
      documentChanges: [
        { textDocument: { uri: 'ROOT/a.ts' }, edits: [span(3, 3, 'x'), span(0, 3, 'ne'), span(3, 3, 't')] },
        { kind: 'rename', oldUri: 'ROOT/a.ts', newUri: 'ROOT/next%20one.ts' },
        { textDocument: { uri: 'ROOT/next%20one.ts' }, edits: [span(99, 99, '\n;')] },
      ],
    });
    expect(result).toMatch(/next one.ts \(was a.ts\).*No new errors/s);
    expect([exists('a.ts'), read('next one.ts')]).toEqual([false, 'next BAD\r\n;\r\n']);
  });

  test.for([
    [{ changes: { 'ROOT/a.ts': [span(0, 3, 'x')], 'ROOT/../a.ts': [span(0, 0, 'x')] } }, 'outside the project'],
    [{ changes: { 'ROOT/a.ts': [span(0, 3, 'x')], 'ROOT/node_modules/c.ts': [span(0, 0, 'x')] } }, 'dependency'],
    [{ changes: { 'ROOT/a.ts': [span(0, 3, 'x'), span(1, 2, 'y')] } }, 'overlap'],
    [{ documentChanges: [{ kind: 'rename', oldUri: 'ROOT/a.ts', newUri: 'ROOT/b.ts' }] }, 'overwrite b.ts'],
  ] as const)('changes nothing if a part cannot be done: %#', async ([edit, cause]) => {
    const { result, read } = await renameWith(edit);
    expect(result).toContain(cause);
    expect(read('a.ts')).toBe('old BAD\r\n');
  });
});
