import { describe, expect, test } from 'vitest';
import { withGoCache } from '../../../e2e/support/checks.ts';
import { gated } from '../../../e2e/support/gate.ts';
import { read, write } from '../../../e2e/support/gate-steps.ts';
import { needs } from '../../../e2e/support/needs.ts';

const suite = (imports) => (tests) =>
  `${imports}\n${tests.map(({ name, of, is, skip }) => `test${skip ? '.skip' : ''}('${name}', () => expect(abs(${of})).toBe(${is}));\n`).join('')}`;

/** Each has a function `abs` that is wrong for negative numbers until it is fixed. */
const projects = {
  jest: {
    files: { 'package.json': '{ "scripts": { "pretest": "true", "test": "jest" } }' },
    source: ['abs.js', (fixed) => `exports.abs = (a) => ${fixed ? 'Math.abs(a)' : 'a'};\n`],
    tests: ['abs.test.js', suite("const { abs } = require('./abs.js');")],
  },
  pytest: {
    files: { 'pyproject.toml': '[project]\nname = "a"\n' },
    source: ['calc.py', (fixed) => `def size(a):\n    return ${fixed ? 'abs(a)' : 'a'}\n`],
    tests: [
      'test_calc.py',
      (tests) =>
        `import pytest\nfrom calc import size\n${tests.map(({ name, of, is, skip }) => `\n${skip ? '@pytest.mark.skip\n' : ''}def test_${name}():\n    assert size(${of}) == ${is}\n`).join('')}`,
    ],
  },
  go: {
    files: { 'go.mod': 'module example.com/a\n\ngo 1.21\n' },
    source: ['abs.go', (fixed) => `package a\n\nfunc Abs(a int) int { return ${fixed ? 'max(a, -a)' : 'a'} }\n`],
    tests: [
      'abs_test.go',
      (tests) =>
        `package a\n\nimport "testing"\n${tests.map(({ name, of, is, skip }) => `\nfunc Test_${name}(t *testing.T) {\n${skip ? '\tt.Skip()\n' : ''}\tif Abs(${of}) != ${is} {\n\t\tt.Error("no")\n\t}\n}\n`).join('')}`,
    ],
  },
  cargo: {
    files: { 'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n' },
    source: ['src/lib.rs', (fixed) => `pub fn abs(a: i32) -> i32 { ${fixed ? 'a.abs()' : 'a'} }\n`],
    tests: [
      'src/lib.rs',
      (tests) =>
        `\n#[cfg(test)]\nmod tests {\n${tests.map(({ name, of, is, skip }) => `    #[test]\n${skip ? '    #[ignore]\n' : ''}    fn ${name}() { assert_eq!(super::abs(${of}), ${is}); }\n`).join('')}}\n`,
    ],
  },
};

const [one, minus, zero] = [
  { name: 'one', of: 1, is: 1 },
  { name: 'minus', of: -2, is: 2 },
  { name: 'zero', of: 0, is: 0 },
];

describe.each(Object.keys(projects))('%s', (runner) => {
  const { files, source, tests } = projects[runner];
  function version(fixed, list) {
    const code = { [source[0]]: source[1](fixed) };
    return { ...code, [tests[0]]: (code[tests[0]] ?? '') + tests[1](list) };
  }
  const stepsTo = (...args) =>
    Object.entries(version(...args)).flatMap(([path, text]) => [read(path), write(path, text)]);

  test.runIf(needs(runner))('new tests are proven, and one that is skipped after it failed stays red', async () => {
    const { settings, env } = runner === 'go' ? withGoCache() : {};
    const gate = { enabled: true, checkers: ['test'] };
    const { play, verdicts, last } = await gated(
      [],
      {},
      { ...files, ...version(false, [one]) },
      { env, settings: { ...settings, disable: ['lsp'], gate } },
    );
    expect(await play(...stepsTo(true, [one, minus, zero]))).toMatchObject({
      verdict: 'green',
      evidence: {
        tests: [
          { event: 'added', name: expect.stringContaining('minus'), file: tests[0], proof: 'fails_before' },
          { event: 'added', name: expect.stringContaining('zero'), proof: 'passes_before' },
        ],
      },
    });
    await play(
      ...stepsTo(false, [one, minus, zero]),
      'Done.',
      ...stepsTo(false, [one, { ...minus, skip: true }, zero]),
    );
    expect(verdicts()).toEqual(['green', 'red', 'red', 'red', 'red']);
    expect(last('test').findings).toMatchObject([{ message: expect.stringContaining('Put it back') }]);
    expect((await play(...stepsTo(true, [one, minus, zero]))).verdict).toBe('green');
  });
});
