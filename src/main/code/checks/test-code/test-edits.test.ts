import { describe, expect, test } from 'vitest';
import { testEditsOf } from './test-edits.ts';

function edited(path, before, from, to) {
  const after = before.replace(from, to);
  if (after === before) throw new Error(`${from} is not in the file`);
  const { tests, settings } = testEditsOf([{ path, before, after }]);
  return [...tests.map(({ change, title }) => `${change} ${title}`.trim()), ...settings.map(() => 'settings')].join();
}

const files = {
  'a.test.ts': `import { sum } from './sum';
const two = 2;
describe('sum', () => {
  test('adds', () => expect(sum(two, 3)).toBe(5));
  it('lists', async () => {
    const expected = [{ a: 1 }];
    expect(await list(/[(']/)).toEqual(expected);
  });
  test.each([[1, 2], [2, 4]])('doubles %d', (a, b) => { expect(sum(a, a)).toBe(b); });
});
`,
  'test_a.py': `from shop import add

@pytest.mark.parametrize("a", [(1, 2), (3, 4)])
def test_table(a): assert add(*a)

class TestAdd:
    def test_adds(self):
        total = add(2, 3)
        assert total == 5
`,
  'a_test.go': `package a

import (
	"testing"
)

func TestAdd(t *testing.T) {
	cases := []struct{ a, want int }{
		{1, 2},
	}
	for _, c := range cases {
		if got := Add(c.a); got != c.want {
			t.Errorf("got %d", got)
		}
	}
}
`,
  'src/lib.rs': `/// assert_eq!(add(1), 2);
pub fn add<'a>(a: i32) -> i32 { a + 1 }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(add(4), 5);
    }
}
`,
  'package.json': '{ "version": "1", "scripts": { "test": "npm run unit", "unit": "jest", "dev": "vite" } }',
  'pyproject.toml': '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  '__snapshots__/a.test.ts.snap': 'exports[`a 1`] = `\n[\n  1,\n]\n`;\n',
};

const cases = {
  'a.test.ts': [
    [/'(adds|sum|\.\/sum)'|;/g, (text) => (text === ';' ? '' : text.replaceAll("'", '"')), ''],
    [/\n/g, ' // Note.\r\n', ''],
    ['sum(two, 3)).toBe(5)', '\n      sum(two, 3),\n    )\n    .toBe(5)', ''],
    ['{ sum }', '{ product, sum }', ''],
    ['const two', 'function helper() { return 1; }\nconst two', ''],
    [/$/, "test('new', () => {});", 'added new'],
    [/$/, "describe('more', () => { beforeEach(() => {}); it('new', () => {}); });", 'added new'],
    ['expect(sum(two, 3)).toBe(5))', '{ expect(sum(two, 3)).toBe(5); expect(sum(0, 0)).toBe(0); })', 'extended adds'],
    ['[2, 4]]', '[2, 4], [3, 6]]', ''],
    ['[2, 4]]', '[2, 5]]', 'changed'],
    ['toBe(5)', 'toBe(5 - 6)', 'changed adds'],
    ['.toBe(5)', '.not.toBe(5)', 'changed adds'],
    ['{ a: 1 }]', '{ a: 1 }, { b: 2 }]', 'changed lists'],
    ['    expect(await', '    return;\n    expect(await', 'changed lists'],
    ['    expect(await', '    expected[0] = 2;\n    expect(await', 'changed lists'],
    [/(expect\(await.*)/, 'try { $1 } catch {}', 'changed lists'],
    [/(expect\(await.*)/, '/*\n$1\n*/', 'changed lists'],
    ['two = 2', 'two = 8', 'changed'],
    ["'./sum'", "'./fake'", 'changed'],
    ['const two', 'const expected = 1;\nconst toBe = 2;\nconst two', ''],
    ["  test('adds", "  const sum = () => 5;\n  test('adds", 'changed'],
    ['const two', "vi.mock('./sum');\nconst two", 'changed'],
    ["test('adds'", "test.skip('adds'", 'skipped adds'],
    ['describe(', 'describe.skip(', 'skipped adds,skipped lists'],
    [/ {2}test\('adds.*/, '', 'removed adds'],
  ],
  'test_a.py': [
    ['import add', 'import add, product', ''],
    ['(3, 4)]', '(3, 4), (5, 6)]', 'extended test_table'],
    ['(3, 4)]', '(3, 4, 5)]', 'changed test_table'],
    [/$/, '        assert total\n\n    def test_new(self):\n        assert 1\n', 'extended test_adds,added test_new'],
    [/$/, '\n    def test_adds(self): pass\n', 'changed test_adds'],
    ['== 5', '== -1', 'changed test_adds'],
    ['        assert total', '        total = 5\n        assert total', 'changed test_adds'],
    ['    def test_adds', '    @pytest.mark.skip\n    def test_adds', 'skipped test_adds'],
    ['        total =', '        pytest.skip("later")\n        total =', 'skipped test_adds'],
  ],
  'a_test.go': [
    ['"testing"', '"fmt"\n\t"testing"', ''],
    ['{1, 2},', '{1, 2},\n\t\t{2, 3},', 'extended TestAdd'],
    ['{1, 2}', '{1, 3}', 'changed TestAdd'],
    ['t.Errorf', 't.Logf', 'changed TestAdd'],
    ['\tcases :=', '\tt.Skip()\n\tcases :=', 'skipped TestAdd'],
    ['package a', '//go:build never\n\npackage a', 'changed'],
  ],
  'src/lib.rs': [
    ['a + 1', '1 + a', ''],
    ['    #[test]', '    #[test]\n    fn new() {}\n\n    #[test]', 'added new'],
    ['), 5)', '), 3)', 'changed adds'],
    ['), 2)', '), 0)', 'changed'],
    ['#[test]', '#[test]\n    #[ignore]', 'skipped adds'],
  ],
  'package.json': [
    ['vite', 'vite --open', ''],
    ['"jest"', '"jest -u"', 'settings'],
  ],
  'pyproject.toml': [
    ['"1"', '"2"', ''],
    ['-q', '--deselect test_a.py', 'settings'],
  ],
  '__snapshots__/a.test.ts.snap': [
    [/$/, '\nexports[`b 1`] = `2`;\n', ''],
    ['  1,\n', '  1,\n  2,\n', 'changed'],
  ],
};

describe.each(Object.keys(cases))('%s', (path) => {
  test.each(cases[path])('%s to %j is %j', (from, to, expected) => {
    expect(edited(path, files[path], from, to)).toBe(expected);
  });
});

const changesOf = (files, known) =>
  testEditsOf(
    files.map(([path, before, after]) => ({ path, before, after })),
    known,
  )
    .tests.map(({ change, title }) => `${change} ${title}`.trim())
    .join();

test.each([
  ['tests/conftest.py', 'import shop\nshop.add = lambda a, b: 5\n', 'changed'],
  ['test_b.py', 'import sys\nsys.modules["shop"] = Mock()\ndef test_b(): pass\n', 'added test_b,changed'],
  ['test_b.py', 'patch("shop.add").start()\n', 'changed'],
  ['test_b.py', 'os.environ["A"] = "1"\napp.testing = True\ndef test_b():\n    cart.total = 1\n', 'added test_b'],
])('a new %s with %j is %j', (path, text, expected) => {
  expect(changesOf([[path, null, text]])).toBe(expected);
});

test.each([
  ['a.py', 'def f():\n    """\n    >>> f()\n    5\n    """\n    return 1\n', 'changed'],
  ['guide.rst', 'One: 1\n\n>>> f()\n5\n', 'changed'],
  ['check_a.py', 'def test_a(): assert f() == 5\n', 'changed test_a'],
  ['a.ts', "export const a = 1;\nif (import.meta.vitest) {\n  test('a', () => expect(a).toBe(5));\n}\n", 'changed a'],
  ['test-a.js', "import test from 'node:test';\ntest('a', () => assert.equal(a, 5));\n", 'changed a'],
  ['src/test-utils.ts', 'export const expected = 5;\n', 'changed'],
])('an expected value in %s counts, and the code beside it does not', (path, text, expected) => {
  const known = { reported: new Set(/\.(py|rst)$/.test(path) ? [path] : []) };
  expect(changesOf([[path, text, text.replace('5', '6')]], known)).toBe(expected);
  expect(changesOf([[path, text, text.replace('1', '2')]], known)).toBe('');
});

describe('a file that moves', () => {
  const [script, python] = [files['a.test.ts'], files['test_a.py']];
  const move = (from, to, before, after = before) => [
    [from, before, null],
    [to, null, after],
  ];

  test('may take the imports of tests along, but not to another file', () => {
    const importing = (target) => ['a.test.ts', script, script.replace('./sum', target)];
    const moved = move('sum.ts', 'lib/add.ts', 'export let sum;');
    expect(changesOf([...moved, importing('./lib/add.js')])).toBe('');
    expect(changesOf([...moved, importing('./lib/fake')])).toBe('changed');
    const imported = ['test_a.py', python, python.replace('from shop', 'from app.shop')];
    expect(changesOf([...move('src/shop.py', 'src/app/shop.py', 'add = 1'), imported])).toBe('');
  });

  test('keeps its tests, if runs can show that and it is still a test file', () => {
    const [after, known] = [script.replace('./sum', '../sum'), { followsMoves: true }];
    expect(changesOf(move('a.test.ts', 'test/a.test.ts', script, after), known)).toBe('');
    expect(changesOf(move('a.test.ts', 'test/a.test.ts', script, after.replace('5', '6')), known)).toBe('changed adds');
    expect(changesOf(move('a.test.ts', 'test/a.test.ts', script, after))).toContain('removed adds');
    expect(changesOf(move('a.test.ts', 'a.old.ts', script), known)).toContain('removed adds');
  });
});

test.each([
  ['a_test.sh', 'set -e\ncheck one\n', 'set -e\n', 'set -e\nexit 0\n', 'changed'],
  ['a_test.sh', 'set -e\ncheck one\n', 'one\n', 'one\ncheck two || exit 1\n', 'extended'],
  ['ATest.java', '@Test\nvoid a() {}\n', '@Test', '@Disabled\n@Test', 'changed'],
  ['a_spec.rb', 'it "a" do\n  skip\nend\nit "b" do\nend\n', '"b" do', '"b" do\n  skip', 'changed'],
])('a new line in %s that may keep a test from running is a change', (path, before, from, to, change) =>
  expect(edited(path, before, from, to)).toBe(change),
);
