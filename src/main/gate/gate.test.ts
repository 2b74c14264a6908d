import { describe, expect, test } from 'vitest';
import { startChecks } from '../../../e2e/support/checks.ts';
import { runCli } from '../../../e2e/support/cli.ts';
import { gated } from '../../../e2e/support/gate.ts';
import { breakSum, readSum, write, writeSum } from '../../../e2e/support/gate-steps.ts';
import { call } from '../../../e2e/support/model-server.ts';
import { needs } from '../../../e2e/support/needs.ts';
import { writeFiles } from '../../../e2e/support/project.ts';
import { sums } from '../../../e2e/support/sums.ts';

describe('the gate', () => {
  test('sends a failure back, and ends green once it is fixed', async () => {
    const { turn, told, verdicts } = await gated([...breakSum, 'Done.', writeSum('+'), 'Fixed.']);
    expect(await turn()).toMatchObject({ text: 'Fixed.', end: { status: 'done', verdict: 'green' } });
    expect(verdicts()).toEqual(['red', 'green']);
    expect(told(3)).toMatch(/\(1 of 3\).*test: node: 1 failed\nsum.test.js:5:\d+ \[adds\] -1 == 5/s);

    expect((await turn('Thanks.')).end.verdict).toBeUndefined();
    expect(verdicts()).toHaveLength(2);
  });

  test('lets go at the fourth red, and a message from the user resets the count', async () => {
    const interject = async () => {
      await client.request('sessions/send', { session, text: 'Try again.' });
      return 'Still here.';
    };
    const { client, session, turn, events } = await gated([...breakSum, 'Done.', 'Done.', interject]);
    expect((await turn()).end).toMatchObject({ status: 'done', verdict: 'red' });
    const notes = events.filter(({ type }) => type === 'note').map(({ title }) => title.slice(-6));
    expect(notes).toEqual(['1 of 3', '2 of 3', '1 of 3', '2 of 3', '3 of 3']);
    expect(events.findLast(({ type }) => type === 'notice').text).toMatch(/^The turn is still red \(test\)/);
  });

  test('only reports when told to', async () => {
    const script = [readSum, writeSum('*')];
    const { turn, last, model } = await gated(script, { test: { mode: 'report' } });
    expect((await turn()).end).toMatchObject({ changedFiles: ['sum.js'], verdict: 'unchecked' });
    expect(last('test')).toMatchObject({ state: 'failed', blocking: false, findings: [{ message: '6 == 5' }] });
    expect(model.requests).toHaveLength(3);
  });

  test('the submode `changed` runs the related tests, and `path` narrows what counts as a change', async () => {
    const files = { ...sums.files, 'other.test.js': 'process.exit(1);', 'docs/a.md': '' };
    const { turn, last } = await gated(
      [readSum, write('sum.js', `${sums.source('+')}\n`)],
      { checkers: ['test', 'testgen'], test: { submode: 'changed' }, testgen: { path: 'docs' } },
      files,
    );
    expect((await turn()).end.verdict).toBe('green');
    expect(last('test').summary).toBe('node: 1 passed');
    expect(last('testgen')).toMatchObject({ state: 'skipped', summary: 'Nothing changed under docs' });
  });

  test('a missing program is "not run", never green, and keeps the judge waiting', async () => {
    const { turn, last } = await gated(
      [write('a.js', 'let a;')],
      { checkers: ['lint', 'diagnostics', 'judge'] },
      { 'biome.json': '{}' },
      { env: { PATH: '/usr/bin:/bin' } },
    );
    expect((await turn()).end.verdict).toBe('unchecked');
    expect(last('lint')).toMatchObject({ state: 'not_run', summary: expect.stringContaining('not installed') });
    expect([last('diagnostics').state, last('judge').state]).toEqual(['not_run', 'skipped']);
  });

  test('Stop ends a check that is running', async () => {
    const hanging = "import { writeFileSync } from 'node:fs'; writeFileSync('started', ''); for (;;);";
    const { turn, stop, exists, verdicts } = await gated([write('hang.test.js', hanging)]);
    const ended = turn();
    await expect.poll(() => exists('started')).toBe(true);
    await stop();
    expect((await ended).end).toMatchObject({ status: 'stopped', verdict: 'unchecked' });
    expect(verdicts()).toEqual([]);
  });

  test("switched on for all projects, it runs an untrusted project's code only when asked", async () => {
    const tenon = await gated(breakSum, {}, sums.files, { settings: { approval: 'scoped', disable: ['lsp'] } });
    const { client, session, turn, last } = tenon;
    const gate = { enabled: true, checkers: ['test'] };
    writeFiles(tenon.env.TENON_HOME, { 'config.json': JSON.stringify({ gate }) });
    expect((await turn()).end.verdict).toBe('unchecked');
    expect(last('test')).toMatchObject({ state: 'not_run', summary: expect.stringContaining('not trusted') });
    expect((await client.request('checks/run', { session })).verdict).toBe('red');
  });

  test.runIf(needs('ruff'))('lint looks at the changed files, and blocks on what is new in them', async () => {
    const files = { 'ruff.toml': 'lint.select = ["F"]', 'a.py': 'import os\n', 'untouched.py': 'import re\n' };
    const script = [call('read_file', { path: 'a.py' }), write('a.py', 'import sys\nimport os\n')];
    const { turn, last } = await gated(script, { checkers: ['lint'] }, files);
    expect((await turn()).end.verdict).toBe('red');
    expect(last('lint')).toMatchObject({
      findings: [{ file: 'a.py', line: 1, message: '`sys` imported but unused' }],
      older: [{ file: 'a.py', line: 2, message: '`os` imported but unused' }],
    });
  });

  test('testgen flags source without a test, and skips tests and generated files', async () => {
    const tests = {
      'tests/test_named.py': '',
      'web/all.spec.ts': "import { a } from '../agent/lib/imported.ts';",
      'go/all_test.go': 'func TestAll(t *testing.T) { Used() }',
    };
    const sources = {
      ...{ 'named.py': 'a = 1', 'lib/imported.ts': 'export let a;', 'go/used.go': 'package a\nfunc Used() {}' },
      ...{ 'bare.py': 'a = 1', 'lib/bare.tsx': 'export let a;', 'go/idle.go': 'package a\nfunc Idle() {}' },
      ...{ 'go/made.go': '// Code generated by x. DO NOT EDIT.\npackage a\nfunc Made() {}', 'api_pb2.py': 'a = 1' },
      ...{ 'new.test.js': 'let a;', 'types.d.ts': 'type A = 1;', 'notes.md': 'a' },
    };
    const calls = Object.entries(sources).flatMap(([path, content]) => write(path, content).calls);
    const { turn, last } = await gated([{ calls }], { checkers: ['testgen'] }, tests);
    expect((await turn()).end.verdict).toBe('red');
    expect(last('testgen').findings.map(({ file }) => file)).toEqual(['bare.py', 'lib/bare.tsx', 'go/idle.go']);
  });
});

describe('the judge', () => {
  test('comes last, sees the request and the diff alone, and blocks nothing when it cannot be read', async () => {
    const objection = { verdict: 'fail', issues: [{ file: 'sum.js', line: 1, message: 'No comment.' }] };
    const { turn, model, told, verdicts, last } = await gated(
      [
        ...[...breakSum, 'Done.'],
        ...[write('sum.js', `${sums.source('+')}sum.id = 1;\n`), 'My private musings.'],
        ...[`\`\`\`json\n${JSON.stringify(objection)}\n\`\`\``, 'I disagree.', 'Hard to say.'],
      ],
      { checkers: ['judge', 'test'] },
    );
    expect((await turn('Comment sum.')).end.verdict).toBe('unchecked');
    expect(verdicts()).toEqual(['red', 'red', 'unchecked']);
    expect([model.requests[5].messages.length, model.requests[5].tools]).toEqual([2, undefined]);
    expect(told(5)).toMatch(/^<request>\nComment sum.\n.*<diff>.*\+sum.id = 1;.*<diagnostics>/s);
    expect(told(5)).not.toContain('musings');
    expect(told(6)).toContain('sum.js:1 [judge] No comment.');
    expect(last('judge').summary).toContain('could not be read');
  });

  test('leaves the turn unchecked when it does not answer in time', async () => {
    const script = [write('a.txt', 'a'), 'Done.', { hold: true }];
    const { turn, last } = await gated(script, { checkers: ['judge'], judge: { timeout: 0.2 } });
    expect((await turn()).end.verdict).toBe('unchecked');
    expect(last('judge').summary).toContain('did not answer in time');
  });
});

test('tenon run --checks exits with 1 when the turn is still red', async () => {
  const { root, env, model } = await startChecks(sums.files, { script: breakSum });
  const run = (...args) => runCli(['run', 'Go.', '--approval', 'scoped', '--no-lsp', ...args], { cwd: root, env });
  const { code, stdout, stderr } = await run('--checks', ' Test', '--output', 'json');
  expect([code, JSON.parse(stdout).verdict, model.requests.length]).toEqual([1, 'red', 6]);
  expect(JSON.parse(stdout).evidence).toMatchObject({
    summary: 'Checks still failing: 1 test broken',
    runs: [{ before: { passed: 1 }, after: { failed: 1 } }],
  });
  expect(stderr).toContain('The turn is still red');
  expect(stderr).toContain('Broken: adds (sum.test.js:5)');
  expect(await run('--checks', 'tests')).toMatchObject({ code: 2, stderr: expect.stringContaining('testgen') });
});
