import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openTestCheckout } from '../../../../e2e/support/checkout.ts';
import { git, makeProject, writeFiles } from '../../../../e2e/support/project.ts';
import { tools } from './index.ts';

async function project(files, options = {}) {
  const checkout = await openTestCheckout(files, options);
  const run = async (name, args, context = {}) => {
    const tool = tools.find((candidate) => candidate.name === name);
    const { proposal, apply } = await tool.prepare(tool.schema.parse(args), {
      checkout,
      searchable: () => true,
      ...context,
    });
    if (proposal.outside) throw new Error(`It asks to read outside the project: ${proposal.outside.path}`);
    return apply();
  };
  const text = async (name, args) => (await run(name, args)).text;
  const paths = async (name, args) => (await run(name, args)).view.matches.map(({ path }) => path);
  return { checkout, root: checkout.root, run, text, paths };
}

const needles = (...paths) => Object.fromEntries(paths.map((path) => [path, 'needle\n']));

describe('grep and glob', () => {
  test('never answer "nothing found" to a pattern that could not have matched', async () => {
    const { root, paths, text } = await project(needles('a.txt', 'src/a.txt'));
    expect(await paths('glob', { pattern: `${root}/*.txt` })).toEqual(['a.txt']);
    expect(await paths('grep', { pattern: 'needle', glob: `${root}/src/*` })).toEqual(['src/a.txt']);
    await expect(text('glob', { pattern: '../*' })).rejects.toThrow('outside the project');
    await expect(text('grep', { pattern: 'one\ntwo' })).rejects.toThrow('a line at a time');
  });

  test('leave out ignored, secret, generated, binary and linked files', async () => {
    const { root, paths, text } = await project({
      ...needles('a.txt', '.github/ci.yml', '.env.example', 'bin/run', 'tools/bin/run', 'sp ace/é:1.txt'),
      ...needles('ignored.txt', '.env', 'api/.env.local', 'id_rsa', 'tls/server.PEM', 'node_modules/x/i.js'),
      ...needles(
        'dist/out.js',
        'a/target/x.txt',
        '.venv/x.py',
        'py/bin/activate',
        'py/lib/python3.12/site-packages/x.py',
      ),
      'py/pyvenv.cfg': 'needle',
      '.gitignore': 'ignored.txt\n',
      'blob.dat': 'needle\0',
    });
    const outside = makeProject(needles('secret.txt'));
    symlinkSync(outside, join(root, 'linked'));
    symlinkSync(join(outside, 'secret.txt'), join(root, 'link.txt'));
    const visible = ['.env.example', '.github/ci.yml', 'a.txt', 'bin/run', 'sp ace/é:1.txt', 'tools/bin/run'];
    git(root, 'init');

    expect(await paths('grep', { pattern: 'needle' })).toEqual(visible);
    expect(await paths('grep', { pattern: 'needle', glob: '*' })).toEqual(visible);
    expect(await paths('glob', { pattern: '**/*' })).toEqual([...visible, '.gitignore', 'blob.dat'].sort());
    expect(await paths('glob', { pattern: '*.txt' })).toEqual(['a.txt', 'sp ace/é:1.txt']);
    expect(await text('grep', { pattern: 'needle', glob: '.env' })).toBe(
      'No matches.\n[Files that may hold secrets are not searched.]',
    );
    expect(await text('glob', { pattern: '.env' })).toBe('No files match.\n[Left out, as they may hold secrets: .env]');
    await expect(text('grep', { pattern: 'needle', path: '.env' })).rejects.toThrow('secret');
    await expect(text('grep', { pattern: 'needle', path: 'linked' })).rejects.toThrow('outside');
    await expect(text('glob', { pattern: '*', path: '..' })).rejects.toThrow('outside');
  });

  test('search a build folder that git tracks, or that is asked for', async () => {
    const { root, paths, text } = await project(needles('build/make.js', 'dist/out.js', 'node_modules/x/i.js'));
    git(root, 'init');
    git(root, 'add', 'build');
    expect(await text('grep', { pattern: 'needle' })).toMatch(/^build\/make.js:1:needle\n\[Left out .*: dist\./);
    expect(await paths('grep', { pattern: 'needle', path: 'dist' })).toEqual(['dist/out.js']);
    expect(await paths('glob', { pattern: '*.js', path: 'node_modules/x' })).toEqual(['node_modules/x/i.js']);
  });

  test('give the lines around a match, and count only the matches', async () => {
    const { text, paths } = await project({ 'a.txt': 'a\nb\nx\nc\nd\ne\nx\n', 'b.txt': 'y\n-\n'.repeat(100) });
    expect(await text('grep', { pattern: 'x', context: 1 })).toBe(
      'a.txt-2-b\na.txt:3:x\na.txt-4-c\n--\na.txt-6-e\na.txt:7:x',
    );
    expect(await paths('grep', { pattern: 'x', context: 1 })).toHaveLength(2);
    expect(await text('grep', { pattern: 'y', context: 1 })).toMatch(/b.txt:199:y\nb.txt-200--$/);
  });

  test('match folders whose names look like patterns', async () => {
    const files = ['app/(shop)/cart/page.tsx', 'app/u/[user-id]/page.tsx', 'app/[[...slug]]/a.ts', '{{name}}/c++/a.ts'];
    const { paths } = await project(needles(...files, 'app/shop.tsx'));
    const globs = ['app/(shop)/**/*.tsx', '**/[user-id]/*.[jt]sx', 'app/[[...slug]]/*', '{{name}}/c++/*.{js,ts}'];
    for (const [index, glob] of globs.entries()) {
      expect(await paths('glob', { pattern: glob }), glob).toEqual([files[index]]);
      expect(await paths('grep', { pattern: 'needle', glob }), glob).toEqual([files[index]]);
    }
    expect(await paths('glob', { pattern: 'app/{(shop),none}/*/@(page|x).tsx' })).toEqual([files[0]]);
  });

  test('find ignored files that git tracks, and name the others when nothing is found', async () => {
    const { root, paths, text } = await project({
      '.gitignore': 'lib/\n.env\nnode_modules\n',
      'src/lib/tax.py': 'def sales_tax(): pass\n',
      'lib/made.py': 'generated\n',
      '.env': 'password\n',
      'node_modules/x/i.js': '',
    });
    git(root, 'init');
    expect(await text('grep', { pattern: 'sales_tax' })).toMatch(/^No matches.\n.*ignored.*: src\/lib\/tax.py\./);
    symlinkSync(join(makeProject({ far: 'sales_tax' }), 'far'), join(root, 'lib/link.py'));
    git(root, 'add', '--force', 'src/lib/tax.py', 'lib/link.py', '.env');
    for (const path of ['.', 'src', 'src/lib', 'src/lib/tax.py']) {
      expect(await paths('grep', { pattern: 'sales_tax', path })).toEqual(['src/lib/tax.py']);
    }
    expect(await paths('glob', { pattern: '*.py' })).toEqual(['src/lib/tax.py']);
    expect(await paths('ast_grep_search', { pattern: 'def sales_tax(): pass' })).toEqual(['src/lib/tax.py']);
    expect(await paths('code_search', { query: 'sales tax' })).toEqual(['src/lib/tax.py']);
    expect(await text('grep', { pattern: 'generated' })).toContain('lib/made.py');
    expect(await text('grep', { pattern: 'password' })).toBe('No matches.');
    expect(await paths('glob', { pattern: 'node_modules/x/*.js' })).toEqual(['node_modules/x/i.js']);
  });

  test('search a file in the encoding that it is read in', async () => {
    const line = 'Grüße aus München, der schönen Stadt an der Isar';
    const { text, checkout } = await project({
      'new.txt': `${line}\n`,
      'old.txt': Buffer.from(`${line}\n`, 'latin1'),
    });
    const found = await text('grep', { pattern: 'München' });
    if (checkout.host.remote && found.includes('[')) return expect(found).toMatch(/not UTF-8: old.txt/);
    expect(found).toBe(`new.txt:1:${line}\nold.txt:1:${line}`);
    expect(await text('grep', { pattern: 'Isar' })).toBe(found);
    expect(await text('grep', { pattern: 'Köln' })).toBe('No matches.');
  });

  test('read globs from the folder or from the root', async () => {
    const { paths } = await project(needles('a.ts', 'src/b.ts', 'src/c.js', 'src/deep/d.ts'));
    expect(await paths('glob', { pattern: '*.{ts,js}', path: 'src' })).toEqual([
      'src/b.ts',
      'src/c.js',
      'src/deep/d.ts',
    ]);
    expect(await paths('glob', { pattern: './src/*.ts' })).toEqual(['src/b.ts']);
    expect(await paths('glob', { pattern: 'deep/*', path: 'src' })).toEqual(['src/deep/d.ts']);
    expect(await paths('grep', { pattern: 'needle', glob: '!*.ts' })).toEqual(['src/c.js']);
    expect(await paths('glob', { pattern: '*.rs' })).toEqual([]);
  });

  test('treat patterns and paths as data, and files as they are really saved', async () => {
    const { text } = await project({
      '-v': "\uFEFF--files '$(x)'\r\nEnd 42\r\n",
      'long.txt': `end${'x'.repeat(50_000)}\n`,
    });
    expect(await text('grep', { pattern: "--files '\\$\\(x\\)'", path: '-v' })).toBe("-v:1:--files '$(x)'");
    expect(await text('grep', { pattern: '(?i)^end \\d+$' })).toBe('-v:2:End 42');
    expect((await text('grep', { pattern: 'endx' })).length).toBeLessThan(500);
    await expect(text('grep', { pattern: 'f(' })).rejects.toThrow(/parenthesis|unclosed|Unmatched/);
    await expect(text('grep', { pattern: 'x', path: 'nowhere' })).rejects.toThrow('nowhere does not exist');
  });

  test('show 100 matches, say how many there are, and stop when told', async () => {
    const { text, run } = await project({ 'a.txt': 'some\n'.repeat(150), 'b.txt': 'many\n'.repeat(100_000) });
    const lines = (await text('grep', { pattern: 'some' })).split('\n');
    expect(lines.slice(99)).toEqual([
      'a.txt:100:some',
      expect.stringMatching(/^\[Showing 100 of 150 matches. Narrow the pattern, path or glob. Saved in/),
    ]);
    const path = /Saved in (\S+)/.exec(lines[100])[1];
    expect(await text('grep', { pattern: ':150:', path })).toMatch(/:150:a.txt:150:some$/);
    expect(await text('grep', { pattern: 'many' })).toContain('100 of more than 2,000 matches');
    await expect(run('grep', { pattern: 'many' }, { signal: AbortSignal.abort() })).rejects.toThrow('aborted');
  });
});

describe('ast_grep_search', () => {
  const files = {
    'a.ts': '// log(no)\nconst é = "😀"; log(\n  1, "two");',
    'b.tsx': 'const b = <p>{log(1, "two")}</p>;',
    'c.js': '\uFEFFlog(1, "two");\r\n',
    'd.py': 'log(1, "two")',
    'e.go': 'package e\nfunc f() { log(1, "two"); fmt.Println(3) }',
    'f.rs': 'fn f() { log(1, "two"); }',
    'g.java': 'class G { void f() { log(1, "two"); } }',
    'h.c': 'void f() { log(1, "two"); free(p); }',
    'i.cpp': 'void f() { log(1, "two"); }',
  };

  test('finds a call in each language, with what the variables stand for', async () => {
    const { text, paths } = await project(files);
    const found = await text('ast_grep_search', { pattern: 'log($$$ARGS)' });
    expect(found.match(/^\S+?:\d+/gm)).toEqual([
      'a.ts:2',
      'b.tsx:1',
      'c.js:1',
      'd.py:1',
      'e.go:2',
      'f.rs:1',
      'g.java:1',
      'h.c:1',
      'i.cpp:1',
    ]);
    expect(found.match(/^ .*/gm)).toEqual(Array(9).fill('  $$$ARGS = 1, "two"'));
    expect(await text('ast_grep_search', { pattern: 'fmt.Println($A)' })).toBe('e.go:2:fmt.Println(3)\n  $A = 3');
    expect(await paths('ast_grep_search', { pattern: 'free($A)', language: 'C' })).toEqual(['h.c']);
    expect(await paths('ast_grep_search', { pattern: '$F($A, $B)', language: 'ts' })).toEqual(['a.ts', 'b.tsx']);
  });

  test('names the code that it has no grammar for', async () => {
    const { text } = await project({ 'a.ts': 'log(1)', 'b.vue': '<script>log(2)</script>', 'c.md': 'log(3)' });
    expect(await text('ast_grep_search', { pattern: 'log($A)' })).toMatch(
      /^a.ts:1.*1 file with no grammar, such as b.vue/s,
    );
  });

  test('tells a pattern that does not parse from one that does not match', async () => {
    const { text } = await project(files);
    const search = (pattern, language) => text('ast_grep_search', { pattern, language });
    await expect(search('log($A', 'python')).rejects.toThrow(/does not parse: as python, .*log\(A/);
    await expect(search('function absent( {')).rejects.toThrow('does not parse');
    await expect(search('a(); b();', 'js')).rejects.toThrow('several statements');
    await expect(search('x', 'cobol')).rejects.toThrow(/no grammar for cobol.*python/);
    for (const language of ['ts', 'python', 'go', 'rust', 'java', 'c', 'c++']) {
      expect(await search('absent($A, $$$B)', language)).toBe('No matches.');
    }
    expect(await search('class Absent { $$$ }', 'java')).toBe('No matches.');
  });
});

describe('code_search and code_ask', () => {
  const files = {
    'src/limits.ts':
      'export const other = 1;\n\n/** Slows callers. */\nexport function applyRateLimit(user) {\n  return wait(user);\n}\n',
    'src/limits.test.ts': 'test("rate limit", () => applyRateLimit(1));',
    'tax.py': '\uFEFFdef compute_sales_tax(order):\r\n    # 计算订单的税额\r\n    return 1\r\n',
    'style.css': '.side-bar-toggle { color: red }',
  };

  test('splits identifiers, pairs ideographs, and names the line and the words', async () => {
    const { text, paths } = await project(files);
    expect(await text('code_search', { query: 'where is rate limiting applied' })).toMatch(
      /^src\/limits.ts:4 in applyRateLimit \(matched: rate, limiting, applied\)\n {2}export function applyRateLimit/,
    );
    expect(await text('code_search', { query: 'salesTax' })).toMatch(/^tax.py:1 in compute_sales_tax/);
    expect(await text('code_search', { query: '税额在哪里' })).toMatch(/^tax.py:2 /);
    expect(await paths('code_search', { query: 'toggle' })).toEqual(['style.css']);
    expect(await text('code_search', { query: '?!' })).toMatch(/^No matches/);
  });

  test('follows edits, additions and deletions, and counts what it leaves out', async () => {
    const { root, text, paths } = await project({
      ...files,
      '.env': 'zebra=1',
      'logo.png': 'zebra',
      'blob.dat': 'zebra\0',
      'huge.txt': 'zebra '.repeat(200_000),
      'app.min.js': 'zebra',
    });
    expect(await text('code_search', { query: 'zebra' })).toMatch(
      /^No matches.*\n\[Searched 4 files. Left out: 2 binary, 1 over 1 MiB, 1 minified or lock files.\]$/,
    );
    writeFiles(root, { 'tax.py': 'zebra = 1', 'new.rb': 'def zebra\nend' });
    rmSync(join(root, 'style.css'));
    expect(await paths('code_search', { query: 'zebra' })).toEqual(['new.rb', 'tax.py']);
    expect(await paths('code_search', { query: 'sales toggle' })).toEqual([]);
  });

  test('builds once, with one progress bar, and again if the index is damaged', async () => {
    const many = Object.fromEntries(Array.from({ length: 210 }, (_, n) => [`f${n}.js`, `word${n}`]));
    const first = await project(many);
    const reopen = async () => {
      const { checkout, paths } = await project({}, { location: first.checkout.id, env: first.checkout.config.env });
      expect(await paths('code_search', { query: 'word7' })).toEqual(['f7.js']);
      await checkout.close();
      return checkout.notifications.map(({ payload }) => [payload.id, payload.done ?? false]);
    };
    const bar = [
      ['code-index', false],
      ['code-index', false],
      ['code-index', true],
    ];
    expect(await reopen()).toEqual(bar);
    expect(await reopen()).toEqual([]);
    writeFileSync(join(first.checkout.dataFolder, 'code-index-1.db'), 'not a database'.repeat(500));
    rmSync(join(first.checkout.dataFolder, 'code-index-1.db-wal'), { force: true });
    expect(await reopen()).toEqual(bar);
  });

  test('expand favours the symbol that other code calls', async () => {
    const { paths } = await project({
      'a.js': 'function loadSettingsOld() {}',
      'b.js': 'function loadSettingsNew() {}',
      'main.js': 'function one() {\n  return loadSettingsNew(a1, a2, a3, a4, a5, a6, a7, a8);\n}',
    });
    expect((await paths('code_search', { query: 'load settings' }))[0]).toBe('a.js');
    expect((await paths('code_search', { query: 'load settings', expand: true }))[0]).toBe('b.js');
  });

  test('code_ask keeps the citations that the model was shown, and flags the rest', async () => {
    const { run } = await project(files);
    const prompts = [];
    const askModel = async (_system, prompt) => {
      prompts.push(prompt);
      return 'It waits at `src/limits.ts:5`, called from `src/made-up.ts:9`.';
    };
    const { text, view } = await run('code_ask', { question: 'How is the rate limit applied?' }, { askModel });
    expect(prompts[0]).toContain('## src/limits.ts\n3: /** Slows callers. */\n4: export function applyRateLimit');
    expect(view.sources).toEqual([{ path: 'src/limits.ts', line: 5, text: 'return wait(user);' }]);
    expect(text).toContain('unverified: src/made-up.ts:9');
    expect((await run('code_ask', { question: 'zebra?' }, { askModel })).text).toMatch(/^No code/);
    expect(prompts).toHaveLength(1);
  });
});
