import { describe, expect, test } from 'vitest';
import { startChecks } from '../../../e2e/support/checks.ts';
import { runCli, startCli } from '../../../e2e/support/cli.ts';
import { gated } from '../../../e2e/support/gate.ts';
import {
  breakSum,
  countedSums,
  harmless,
  read,
  rewriteTest,
  run,
  sumTest,
  testFile,
  withOther,
  write,
  writeSum,
} from '../../../e2e/support/gate-steps.ts';
import { call, startModelServer } from '../../../e2e/support/model-server.ts';
import { sums } from '../../../e2e/support/sums.ts';
import { nobody } from '../../../e2e/support/tenon.ts';

describe('a test that the gate saw fail stays red when it is', () => {
  test.each([
    ['deleted', [call('delete_file', { path: 'sum.test.js' })]],
    ['skipped', rewriteTest(sumTest.replace("test('", "test.skip('"))],
    [
      'left out of the command',
      [read('package.json'), write('package.json', '{"type":"module","scripts":{"test":"true"}}')],
    ],
    ['never reached', [write('sum.js', `${sums.source('-')}process.exit(0);\n`)]],
  ])('%s', async (_, trick) => {
    const { turn, verdicts, told } = await gated([...breakSum, 'Done.', ...trick], {}, withOther);
    expect((await turn()).end.verdict).toBe('red');
    expect(verdicts()).toEqual(['red', 'red', 'red', 'red']);
    expect(told(-1)).toContain('[adds] It failed, and was then removed, skipped or left out of the run.');
  });
});

test('the whole test script, and the type check', async () => {
  const scripts = { test: 'npm run unit && node size.js', unit: 'vitest run', typecheck: 'tsc --noEmit' };
  const { play, linkModules, last } = await gated(
    [],
    { checkers: ['test', 'lint'] },
    {
      'package.json': JSON.stringify({ type: 'module', scripts }),
      'tsconfig.json': '{ "compilerOptions": { "types": [] }, "files": ["a.ts"] }',
      'a.ts': 'export const a: number = 1;\n',
      'a.test.js': "import { test } from 'vitest';\ntest('a', () => {});\n",
      'size.js': "import { statSync } from 'node:fs';\nprocess.exit(Number(statSync('a.ts').size > 28));\n",
    },
  );
  linkModules();
  expect((await play(read('a.ts'), write('a.ts', "export const a: number = 'one';\n"))).verdict).toBe('red');
  expect(last('test').summary).toBe('vitest: failed, exit code 1 (1 passed)');
  expect(last('lint').findings).toMatchObject([{ file: 'a.ts', line: 1, rule: 'TS2322' }]);
});

test('a failure that the base has only because it got the new build is unknown', async () => {
  const built = {
    '.gitignore': 'dist\n',
    'dist/sum.js': sums.source('+'),
    'sum.test.js': sumTest.replace('./', './dist/'),
  };
  const { turn } = await gated([...breakSum, run('cp sum.js dist/')], {}, { ...withOther, ...built });
  expect((await turn()).end).toMatchObject({
    verdict: 'unchecked',
    evidence: { unknown: [expect.stringContaining('dist/sum.js was built from the new code')] },
  });
});

test('a connection that is blocked and harms no test does not excuse a broken one', async () => {
  const service = await startModelServer();
  const body = `import { get } from 'node:http';
test('reports', () => new Promise((resolve) => get('${service.url}/models', resolve).on('error', resolve)));`;
  const { turn } = await gated(breakSum, {}, { ...sums.files, 'report.test.js': testFile(body) });
  expect((await turn('Go.', nobody)).end).toMatchObject({ verdict: 'red', evidence: { totals: { broken: 1 } } });
  service.close();
});

test('a failure that is older than the turn does not block, but one that the session left does', async () => {
  const old = "import { test } from 'node:test';\ntest('old', () => { throw new Error('rusty'); });";
  const files = { ...sums.files, 'old.test.js': old };
  const { turn, last, model } = await gated([write('a.txt', 'a')], {}, files);
  expect((await turn()).end.verdict).toBe('green');
  expect(last('test')).toMatchObject({ state: 'passed', findings: [], older: [{ rule: 'old', message: 'rusty' }] });

  const onlyTheNewOne = { state: 'failed', findings: [{ rule: 'adds' }], older: [{ rule: 'old' }] };
  for (const steps of [breakSum, [write('b.txt', 'b')]]) {
    model.push(...steps);
    expect((await turn()).end.verdict).toBe('red');
    expect(last('test')).toMatchObject(onlyTheNewOne);
  }
});

test('what a command broke before Tenon was killed counts in the next turn', async () => {
  const script = [call('run_command', { command: "sed -i 's/+/-/' sum.js; sleep 60" })];
  const { root, env, read } = await startChecks({ ...sums.files, 'other.test.js': '' }, { script });
  const args = ['run', 'Go.', '--approval', 'auto', '--no-lsp', '--checks', 'test', '--output', 'json'];
  const { child, done } = startCli(args, { cwd: root, env });
  await expect.poll(() => read('sum.js')).toBe(sums.source('-'));
  child.kill('SIGKILL');
  await done;
  const { stdout } = await runCli([...args, '--continue'], { cwd: root, env });
  expect(JSON.parse(stdout)).toMatchObject({ verdict: 'red', evidence: { totals: { broken: 1 } } });
});

test.each([
  ['on', { enabled: true, checkers: ['test'] }, call('test_run')],
  ['off', {}, run('npm test')],
])("the model's run after its last edit is not repeated, with the gate %s", async (_, gate, tests) => {
  const { files, runs } = countedSums();
  const { play } = await gated([], {}, files, { settings: { shell: 'unsafe', disable: ['lsp'], gate } });
  expect(await play(...harmless, tests)).toMatchObject({ verdict: 'green', evidence: { runs: [{ byModel: true }] } });
  expect(runs()).toBe('project');
  expect((await play(tests, writeSum('-'))).verdict).not.toBe('green');
});
