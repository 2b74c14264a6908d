import { describe, expect, test } from 'vitest';
import { startChecks, withGoCache } from '../../../../e2e/support/checks.ts';
import { needs } from '../../../../e2e/support/needs.ts';
import { sums } from '../../../../e2e/support/sums.ts';

const failure = (summary, ...rows) => ({ summary, passed: false, rows });

describe.runIf(needs('go'))('go test', () => {
  const source = (body) => ({ 'calc/calc.go': `package calc\n\n${body}\n` });

  test('failures, a panic, and each way of not running', async () => {
    const { check, write } = await startChecks(
      {
        'go.mod': 'module example.com/shop\n\ngo 1.20\n',
        'plain/plain.go': 'package plain\n',
        ...source('func Add(a, b int) int { return a - b }\nfunc Boom() { panic("boom") }'),
        'calc/calc_test.go': `package calc

import "testing"

func TestAdd(t *testing.T) {
	t.Run("small", func(t *testing.T) {
		t.Errorf("got %d, want 3", Add(1, 2))
	})
}
func TestFine(t *testing.T) {}
func TestBoom(t *testing.T) { Boom() }
`,
      },
      withGoCache(),
    );
    const rows = [
      'calc/calc_test.go:7 [TestAdd/small] got -1, want 3',
      expect.stringMatching(/^calc\/calc.go:4 \[TestBoom\] panic: boom/),
    ];
    expect(await check('test_run')).toMatchObject(failure('go: 2 failed, 1 passed', ...rows));
    expect(await check('test_run', { command: 'go test ./...' })).toMatchObject(failure('go: 2 failed', ...rows));
    expect(await check('test_run', { path: 'plain' })).toMatchObject(failure('go: no tests found'));

    write(source('func Add(a, b int) int { return c }\nfunc Boom() {}'));
    expect(await check('test_run')).toMatchObject(
      failure('go: compile error', 'calc/calc.go:3 [compile error] undefined: c'),
    );
    write(source('import _ "no/such"'));
    expect(await check('test_run')).toMatchObject(
      failure('go: import error', expect.stringContaining('calc/calc.go:3 [import error] package no/such is not in')),
    );
  });
});

describe.runIf(needs('pytest'))('pytest', () => {
  test('a failure that several tests share is reported once, and warnings do not hide it', async () => {
    const body = 'def test_a(n):\n    warnings.warn("old")\n    assert False, "broken"\n';
    const { check } = await startChecks({
      'test_a.py': `import pytest, warnings\n@pytest.mark.parametrize("n", [1, 2])\n${body}`,
    });
    const { text, rows } = await check('test_run');
    expect(rows).toHaveLength(2);
    expect(text).toMatch(/^pytest: 2 failed\ntest_a.py:5 \[test_a\[1\]\] .*broken.*\n {2}Also \[test_a\[2\]\]\n\n/s);
    expect(text).not.toContain('UserWarning');
  });

  test('failures, and each way of not running', async () => {
    const { check, write } = await startChecks({
      'pyproject.toml': '[project]\nname = "shop"\n',
      'docs/notes.txt': '',
      'calc.py': '\uFEFFdef add(a, b):\r\n    return a - b\r\ndef boom():\r\n    raise ValueError("né")\r\n',
      'tests/test_calc.py': `import pytest
from calc import add, boom

def test_add():
    assert add(1, 2) == 3

def test_fine(): pass

@pytest.mark.skip
def test_later(): pass

class TestBoom:
    @pytest.mark.parametrize("word", ["a b"])
    def test_raises(self, word):
        print("calc.py:1: not a frame")
        boom()
`,
    });
    expect(await check('test_run')).toMatchObject(
      failure(
        'pytest: 2 failed, 1 passed, 1 skipped',
        'tests/test_calc.py:5 [test_add] assert -1 == 3\n+  where -1 = add(1, 2)',
        'tests/test_calc.py:16 [TestBoom.test_raises[a b]] ValueError: né',
      ),
    );
    expect(await check('test_run', { path: 'docs' })).toMatchObject(failure('pytest: no tests found'));

    write({ 'calc.py': '\ndef add(:\n' });
    expect(await check('test_run')).toMatchObject(
      failure('pytest: compile error (1 failed)', 'calc.py:2 [compile error] SyntaxError: invalid syntax'),
    );
    write({ 'calc.py': '\n\nimport nothing\n' });
    expect(await check('test_run', { path: 'calc.py' })).toMatchObject(
      failure(
        'pytest: import error (1 failed)',
        "calc.py:3 [import error] ModuleNotFoundError: No module named 'nothing'",
      ),
    );
  });
});

describe.runIf(needs('cargo'))('cargo test', () => {
  test('failures, and each way of not running', async () => {
    const { check, write } = await startChecks({
      'Cargo.toml': '[workspace]\nmembers = ["calc"]\nresolver = "2"\n',
      'calc/Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
      'calc/src/lib.rs': 'pub mod empty;\n#[test]\nfn adds() {\n    assert_eq!(1 - 2, 3);\n}\n#[test]\nfn fine() {}\n',
      'calc/src/empty.rs': '',
    });
    expect(await check('test_run')).toMatchObject(
      failure(
        'cargo: 1 failed, 1 passed',
        'calc/src/lib.rs:4 [adds] assertion `left == right` failed\n  left: -1\n right: 3',
      ),
    );
    expect(await check('test_run', { path: 'calc/src/empty.rs' })).toMatchObject(
      failure('cargo in calc: no tests found'),
    );

    write({ 'calc/src/empty.rs': 'pub fn one() -> i32 {\n    "1"\n}\n' });
    expect(await check('test_run', { path: 'calc' })).toMatchObject(
      failure('cargo in calc: compile error', 'calc/src/empty.rs:2 [compile error] mismatched types'),
    );
    write({ 'calc/src/empty.rs': 'pub use nothing::x;\n' });
    expect(await check('test_run')).toMatchObject(
      failure('cargo: import error', 'calc/src/empty.rs:1 [import error] unresolved import `nothing`'),
    );
  });
});

const suite = (imports) => `${imports}
describe('sum', () => {
  test('adds', () => {
    expect(sum(1, 2)).toBe(3);
  });
  test('fine', () => {});
  test.skip('later', () => {});
});
`;

test('vitest: failures from its report and from its text, and each way of not running', async () => {
  const { check, write, linkModules } = await startChecks({
    'package.json': '{ "type": "module", "scripts": { "test": "vitest" } }',
    'docs/notes.txt': '',
    'sum.ts': sums.source('-'),
    'sum.test.ts': suite("import { describe, expect, test } from 'vitest'; import { sum } from './sum.ts';"),
  });
  linkModules();
  const failed = failure(
    'vitest: 1 failed, 1 passed, 1 skipped',
    expect.stringMatching(/^sum.test.ts:4 \[sum > adds\] AssertionError: expected -1 to be 3/),
  );
  expect(await check('test_run')).toMatchObject(failed);
  expect(await check('test_run', { command: 'node_modules/.bin/vitest run' })).toMatchObject(failed);
  expect(await check('test_run', { path: 'docs' })).toMatchObject(failure('vitest: no tests found'));

  write({ 'sum.ts': '\nexport const sum = (a, b => ;\n' });
  expect(await check('test_run')).toMatchObject(
    failure('vitest: compile error', expect.stringMatching(/^sum.ts:2 \[compile error\] /)),
  );
  write({ 'sum.ts': `\n\nimport 'nothing';\n${sums.source('+')}` });
  expect(await check('test_run')).toMatchObject(
    failure(
      'vitest: import error',
      expect.stringMatching(/^sum.ts:3 \[import error\] Cannot find package 'nothing' imported from \/.*\/sum.ts$/),
    ),
  );
});

describe.runIf(needs('jest'))('jest', () => {
  test('failures from its report and from its text, and each way of not running', async () => {
    const { check, write } = await startChecks({
      'package.json': '{ "scripts": { "test": "jest" } }',
      'docs/notes.txt': '',
      'sum.js': 'exports.sum = (a, b) => a - b;\n',
      'sum.test.js': suite("const { sum } = require('./sum.js');"),
    });
    const failed = failure(
      'jest: 1 failed, 1 passed, 1 skipped',
      expect.stringMatching(
        /^sum.test.js:4 \[sum > adds\] (Error: )?expect\(received\).*\n+Expected: 3\nReceived: -1$/,
      ),
    );
    expect(await check('test_run')).toMatchObject(failed);
    expect(await check('test_run', { command: 'jest' })).toMatchObject(failed);
    expect(await check('test_run', { path: 'docs' })).toMatchObject(failure('jest: no tests found'));

    write({ 'sum.js': '\nexports.sum = (a, b => ;\n' });
    expect(await check('test_run')).toMatchObject(
      failure(
        'jest: compile error',
        expect.stringMatching(/^sum.js:2 \[compile error\] SyntaxError: \/.*\/sum.js: Unexpected token \(2:23\)$/),
      ),
    );
    write({ 'sum.js': "\n\nrequire('nothing');\n" });
    expect(await check('test_run')).toMatchObject(
      failure('jest: import error', expect.stringMatching(/^sum.js:3 \[import error\] Cannot find module 'nothing'/)),
    );
  });
});

describe("Node's runner", () => {
  test('failures, and each way of not running', async () => {
    const { check, write } = await startChecks(sums.files);
    expect(await check('test_run')).toMatchObject({ summary: 'node: 1 passed', passed: true, text: 'node: 1 passed' });

    write({ 'sum.js': sums.source('-') });
    const failed = failure('node: 1 failed', 'sum.test.js:5 [adds] -1 == 5');
    expect(await check('test_run')).toMatchObject(failed);
    // Node itself would run the source as a test, and pass it.
    expect(await check('test_run', { path: 'sum.js' })).toMatchObject(failed);

    write({ 'sum.js': '\nexport const sum = (a, b => ;\n' });
    expect(await check('test_run')).toMatchObject(
      failure('node: compile error (1 failed)', "sum.js:2 [compile error] SyntaxError: Unexpected token ';'"),
    );
    write({ 'sum.js': `import 'nothing';\n${sums.source('+')}` });
    expect((await check('test_run')).summary).toBe('node: import error (1 failed)');
    write({ 'sum.js': `for (;;);\n${sums.source('+')}` });
    expect(await check('test_run', { timeout_seconds: 0.5 })).toMatchObject(failure('node: timed out'));
  });

  test('a monorepo runs from the nearest manifest, or from each one', async () => {
    const inFolder = (folder, files) => Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]);
    const { check } = await startChecks(
      Object.fromEntries([
        ...inFolder('apps/good', sums.files),
        ...inFolder('apps/bad', { ...sums.files, 'sum.js': sums.source('*') }),
      ]),
    );
    expect((await check('test_run', { path: 'apps/good/sum.test.js' })).summary).toBe('node in apps/good: 1 passed');
    expect(await check('test_run')).toMatchObject(
      failure('node in apps/bad: 1 failed; node in apps/good: 1 passed', 'apps/bad/sum.test.js:5 [adds] 6 == 5'),
    );
  });

  test('lists 50 of many failures, within the limit of a result', async () => {
    const { check } = await startChecks({
      'package.json': sums.files['package.json'],
      'many.test.js': `import { test } from 'node:test';
for (let n = 0; n < 120; n++) test('t' + n, () => { throw new Error('x'.repeat(5000)); });`,
    });
    const { summary, rows, text } = await check('test_run');
    expect([summary, rows.length]).toEqual(['node: 120 failed', 50]);
    expect(text).toContain('… and 70 more.');
    expect(text).toMatch(/# fail 120\n/);
    expect(text.length).toBeLessThan(30_000);
  });
});

test('an unknown framework gives the exit code and the tail, and bad input names its cause', async () => {
  const { check, tool } = await startChecks({ 'a.txt': '' });
  expect(await check('test_run')).toMatchObject(failure('No tests found'));
  expect(await check('test_run', { command: 'echo last words; exit 3' })).toMatchObject({
    text: 'command: failed, exit code 3\n\nEnd of the output:\nlast words',
    passed: false,
  });
  const refusal = async (args) => (await tool('test_run', args)).text;
  expect(await refusal({ framework: 'rspec' })).toMatch(/^Error: rspec is not a framework .* as command/);
  expect(await refusal({ path: 'gone' })).toBe('Error: gone does not exist.');
  expect(await refusal({ path: '..' })).toMatch(/^Error: .*outside/);
});
