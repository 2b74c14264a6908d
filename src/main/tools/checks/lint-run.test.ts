import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { startChecks, withGoCache } from '../../../../e2e/support/checks.ts';
import { needs } from '../../../../e2e/support/needs.ts';

const planning = { settings: { mode: 'plan' } };

describe.runIf(needs('eslint'))('ESLint', () => {
  const config = "export default [{ rules: { 'no-undef': 'error', 'no-unused-vars': 'warn' } }];";
  const files = { 'eslint.config.mjs': config, 'a.js': '\nmissing();\n', 'b c.js': 'const idle = 1;\n' };
  const rows = [
    "a.js:2 [no-undef] 'missing' is not defined.",
    "b c.js:1 [no-unused-vars] 'idle' is assigned a value but never used.",
  ];

  test('strict counts warnings and lenient does not', async () => {
    const { check } = await startChecks(files);
    const all = { summary: 'eslint: 1 error, 1 warning (not counted)', passed: false, rows };
    expect(await check('lint_run')).toMatchObject(all);
    expect(await check('lint_run', { command: 'eslint .' })).toMatchObject({
      ...all,
      rows: rows.map((row) => row.replace(/\.$/, '')),
    });
    expect(await check('lint_run', { path: 'b c.js' })).toMatchObject({ passed: true, rows: [rows[1]] });
    expect(await check('lint_run', { path: 'b c.js', submode: 'Strict' })).toMatchObject({ passed: false });
  });

  test('in plan mode it runs, cannot write to the project, and takes no command', async () => {
    const writing = `import { writeFileSync } from 'node:fs'; writeFileSync('made.txt', ''); ${config}`;
    const { check, tool, exists } = await startChecks({ ...files, 'eslint.config.mjs': writing }, planning);
    const result = await check('lint_run');
    expect(result).toMatchObject({ summary: 'eslint: could not run, exit code 2', passed: false });
    expect(result.text).toContain('EROFS');
    expect((await tool('lint_run', { command: 'touch made.txt' })).status).toBe('denied');
    expect((await tool('test_run', { framework: 'node' })).status).toBe('denied');
    expect(exists('made.txt')).toBe(false);
  });
});

test.runIf(needs('npm'))("the project's own lint script runs when its linter is not a known one", async () => {
  const { check } = await startChecks({
    'package.json': JSON.stringify({ scripts: { lint: 'node lint.js' } }),
    'lint.js': "console.log('a.js:2:1: no debugger'); for (let n = 0; n < 99; n++) console.log(n); process.exit(1);",
    'a.js': '',
  });
  const result = await check('lint_run');
  expect(result).toMatchObject({
    summary: 'npm run lint: 1 error',
    passed: false,
    rows: ['a.js:2 [lint] no debugger'],
  });
  expect(readFileSync(/The whole output: Saved in (\S+)/.exec(result.text)[1], 'utf8')).toContain('debugger\n0\n1\n');
});

test('Biome', async () => {
  const { check, linkModules } = await startChecks({ 'biome.json': '{}', 'src/a.js': '\ndebugger;\n' }, planning);
  linkModules();
  expect(await check('lint_run')).toMatchObject({
    summary: 'biome: 1 error',
    rows: ['src/a.js:2 [lint/suspicious/noDebugger] This is an unexpected use of the debugger statement.'],
  });
});

describe.runIf(needs('ruff'))('ruff', () => {
  test('reports and never fixes, whatever the settings say', async () => {
    const source = '"""Shop."""\nimport os\n';
    const { check, read, write } = await startChecks({
      'ruff.toml': 'fix = true\nlint.select = ["F"]',
      'shop/a.py': source,
    });
    const found = { summary: 'ruff: 1 error', rows: ['shop/a.py:2 [F401] `os` imported but unused'] };
    expect(await check('lint_run')).toMatchObject(found);
    expect(await check('lint_run', { command: 'ruff check --no-fix' })).toMatchObject(found);
    expect(read('shop/a.py')).toBe(source);
    write({ 'shop/a.py': '' });
    expect(await check('lint_run')).toMatchObject({ text: 'ruff: no findings', passed: true });
  });
});

describe.runIf(needs('golangci-lint', 'go'))('golangci-lint', () => {
  test('findings, and a package that does not compile', async () => {
    const source = (body) => ({ 'api/calc/calc.go': `package calc\n\n${body}\n` });
    const { check, write } = await startChecks(
      {
        'api/go.mod': 'module example.com/api\n\ngo 1.20\n',
        ...source('func save() error { return nil }\nfunc Run()        { save() }'),
      },
      withGoCache(),
    );
    expect(await check('lint_run')).toMatchObject({
      summary: 'golangci-lint in api: 1 error',
      rows: ['api/calc/calc.go:4 [errcheck] Error return value is not checked'],
    });
    write(source('var A = b'));
    expect((await check('lint_run')).rows).toEqual(['api/calc/calc.go:3 [typecheck] undefined: b']);
  });
});

describe.runIf(needs('cargo-clippy'))('clippy', () => {
  test('runs on a read-only project that has no lock file', async () => {
    const { check, root } = await startChecks(
      {
        'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
        'src/lib.rs': 'pub fn one() -> i32 {\n    return 1;\n}\n',
      },
      planning,
    );
    expect(await check('lint_run', { submode: 'strict' })).toMatchObject({
      summary: 'clippy: 1 warning',
      passed: false,
      rows: ['src/lib.rs:2 [clippy::needless_return] unneeded `return` statement'],
    });
    expect(readdirSync(root)).toEqual(['Cargo.toml', 'src']);
  });
});

describe.runIf(needs('semgrep'))('semgrep', () => {
  test('scans with the local rules, in plan mode and without the network', async () => {
    const source = 'import hashlib\n\ndef run(text):\n    hashlib.md5(text)\n    return eval(text)\n';
    const { check, tool } = await startChecks({ 'app/run.py': source }, planning);
    expect(await check('sast_run')).toMatchObject({
      summary: 'semgrep: 1 error',
      passed: false,
      rows: [
        'app/run.py:5 [python-eval] eval or exec runs text as code. Parse the value instead, as with ast.literal_eval or json.loads.',
      ],
    });
    expect((await tool('sast_run', { config: 'rules.yml' })).text).toMatch(/^Error: There are no semgrep rules at/);
  });
});

test('a linter that is missing or not set up is an error, never a pass', async () => {
  const { tool, write } = await startChecks({ 'a.txt': '' }, { env: { PATH: '/usr/bin:/bin' } });
  expect((await tool('lint_run')).text).toMatch(/^Error: No linter is set up for this project/);
  write({ 'biome.json': '{}' });
  expect((await tool('lint_run')).text).toMatch(/^Error: biome: not run, as it is not installed\. .*npm install/);
});
