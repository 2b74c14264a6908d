import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { gated } from '../../../e2e/support/gate.ts';
import {
  breakSum,
  countedSums,
  harmless,
  read,
  readSum,
  rewriteTest,
  run,
  sumTest,
  testFile,
  withOther,
  write,
  writeSum,
} from '../../../e2e/support/gate-steps.ts';
import { call, startModelServer } from '../../../e2e/support/model-server.ts';
import { needs } from '../../../e2e/support/needs.ts';
import { git } from '../../../e2e/support/project.ts';
import { sums } from '../../../e2e/support/sums.ts';
import { nobody, startTenon } from '../../../e2e/support/tenon.ts';
import { drawChecks } from '../surfaces/chat/draw/results.ts';

const expectMinus = [...breakSum, ...rewriteTest(sumTest.replace('5', '-1'))];
const gateOn = { enabled: true, checkers: ['test'] };

function commitAll(root) {
  git(root, 'init');
  git(root, 'add', '.');
  git(root, 'commit', '-m', 'Work');
}

describe('the base', () => {
  test('lasts past a pause and a restart, also when the next turn edits something else', async () => {
    const settings = { disable: ['lsp'], gate: gateOn };
    const first = await gated(breakSum, {}, sums.files, { settings: { ...settings, maxSteps: 2 } });
    expect((await first.turn()).end).toMatchObject({ status: 'limit', verdict: 'unchecked' });
    await first.close();
    const { session, env, root: location } = first;
    const { turn } = await startTenon({ session, env, location, settings, script: [write('a.txt', 'a')] });
    expect((await turn()).end).toMatchObject({ verdict: 'red', evidence: { totals: { broken: 1 } } });
  });

  test('lasts past a stop, when the next turn edits nothing, and moves with a fix by the user', async () => {
    const tenon = await gated([...breakSum, () => void tenon.stop()]);
    expect((await tenon.turn()).end.status).toBe('stopped');
    expect((await tenon.play()).verdict).toBe('red');
    tenon.write({ 'sum.js': 'export const sum = (a, b) => b + a;\n' });
    expect((await tenon.play()).verdict).toBe('green');
  });

  test("moves with the user's own edits", async () => {
    const tenon = await gated([...harmless, () => void tenon.stop()], {}, withOther);
    await tenon.turn();
    tenon.write({ 'other.test.js': testFile("test('other', () => assert.fail('by the user'));") });
    expect(await tenon.play(write('a.txt', 'a'))).toMatchObject({
      verdict: 'green',
      evidence: { summary: '1 test still fails, as it did before (other); 1 passed' },
    });
  });

  test("moves with the user's commit, and not with the model's", async () => {
    const { play, root, write: save } = await gated([]);
    commitAll(root);
    const commit = run('git -c user.name=Model -c user.email=model@example.invalid commit -qam Mine');
    expect((await play(...expectMinus, commit)).verdict).toBe('unchecked');
    expect(git(root, 'log', '--format=%s')).toBe('Mine\nWork\n');
    expect((await play(write('a.txt', 'a'))).evidence.summary).toBe('Passes; 1 test changed');
    commitAll(root);
    save({ 'sum.test.js': `${sumTest.replace('5', '-1')}// Saved after the commit.\n` });
    expect((await play(write('b.txt', 'b'))).verdict).toBe('green');
  });
});

describe('work that is taken out of the files while the base moves', () => {
  const stopped = (tenon) => [...breakSum, () => void tenon.stop()];

  test("is the session's again after a stash, a commit and a pop", async () => {
    const tenon = await gated([], {}, withOther);
    commitAll(tenon.root);
    await tenon.play(...stopped(tenon));
    git(tenon.root, 'stash');
    tenon.write({ 'notes.md': 'Other work' });
    commitAll(tenon.root);
    expect((await tenon.play(write('a.txt', 'a'))).verdict).toBe('green');
    expect((await tenon.play()).verdict).toBeUndefined();
    git(tenon.root, 'stash', 'pop');
    tenon.write({ 'sum.js': `// Mine.\n${tenon.read('sum.js')}` });
    expect(await tenon.play()).toMatchObject({ verdict: 'red', evidence: { totals: { broken: 1 } } });
  });

  test('does not include a repair that the model took back, which would put the fault into the base', async () => {
    const { play } = await gated([], {}, withOther);
    expect(await play(...breakSum, writeSum('+'), writeSum('-'))).toMatchObject({ verdict: 'red' });
    expect(await play(write('a.txt', 'a'))).toMatchObject({ verdict: 'red', evidence: { totals: { broken: 1 } } });
  });

  test('is forgotten once the same change has been made again and accepted', async () => {
    const { play, client, session, write: save } = await gated([], { baseline: 0 }, withOther);
    expect((await play(...expectMinus)).verdict).toBe('unchecked');
    save(sums.files);
    expect((await play(write('a.txt', 'a'))).verdict).toBe('green');
    expect((await play(...expectMinus)).verdict).toBe('unchecked');
    await client.request('checks/accept', { session });
    expect((await play(write('b.txt', 'b'))).verdict).toBe('green');
  });
});

describe('a runner that gives only an exit code', () => {
  const files = {
    'package.json': '{ "type": "module" }',
    'bin/test': '#!/bin/sh\nexec node check.js\n',
    'check.js': "import assert from 'node:assert';\nimport { sum } from './sum.js';\nassert.equal(sum(2, 3), 5);\n",
    'sum.js': sums.source('+'),
  };
  async function start() {
    const tenon = await gated([], {}, files);
    chmodSync(join(tenon.root, 'bin/test'), 0o755);
    return tenon;
  }

  test('is green beside an exit that it never reaches, and not once that exit ends it', async () => {
    const { play } = await start();
    const source = (operator, condition) => `${sums.source(operator)}if (${condition})\n  process.exit(0);\n`;
    expect((await play(readSum, write('sum.js', source('+', 'process.argv[2]')))).verdict).toBe('green');
    expect(await play(write('sum.js', source('-', 'true')))).toMatchObject({
      verdict: 'unchecked',
      evidence: { unknown: ['An exit in sum.js ends script before its tests are done'] },
    });
  });

  test('stays red when an exit hides the failure that the gate saw', async () => {
    const { play, verdicts } = await start();
    await play(...breakSum, 'Done.', write('sum.js', `${sums.source('-')}process.exit();\n`), 'Done.', writeSum('+'));
    expect(verdicts()).toEqual(['red', 'red', 'green']);
  });
});

test('a test that the gate saw fail stays red when it is deleted, skipped or left out of the command', async () => {
  const tricks = [
    [call('delete_file', { path: 'sum.test.js' })],
    [write('sum.test.js', sumTest.replace("test('", "test.skip('"))],
    [
      ...rewriteTest(sumTest),
      read('package.json'),
      write('package.json', '{"type":"module","scripts":{"test":"true"}}'),
    ],
  ];
  const { turn, events } = await gated([...breakSum, ...tricks.flatMap((trick) => ['Done.', ...trick])], {}, withOther);
  expect((await turn()).end.verdict).toBe('red');
  const hidden = { rule: 'adds', message: expect.stringContaining('was then removed, skipped or left out') };
  expect(events.filter(({ type }) => type === 'checked').slice(1)).toMatchObject(
    tricks.map(() => ({ verdict: 'red', results: [{ findings: [hidden] }] })),
  );
});

describe('a changed test', () => {
  test('is shown to the user, not sent back, and is accepted with one request', async () => {
    const { play, client, session, model, events } = await gated([]);
    await expect(client.request('checks/accept', { session })).rejects.toThrow('nothing to accept');
    expect(await play(...expectMinus)).toMatchObject({
      verdict: 'unchecked',
      evidence: {
        summary: 'Passes; 1 test changed',
        tests: [{ event: 'changed', name: 'adds', file: 'sum.test.js', line: 5, proof: 'fails_before' }],
      },
    });
    expect(model.requests).toHaveLength(5);
    const inChat = drawChecks(
      events.findLast(({ type }) => type === 'checked'),
      100,
      6,
    ).join('\n');
    expect(inChat).toMatch(/Changed: adds \(sum.test.js:5\): fails before, passes now.*\/accept/s);
    await client.request('commands/run', { session, name: 'accept', argument: '' });
    expect((await play(write('a.txt', 'a'))).verdict).toBe('green');
  });

  test('that is deleted along with the code, or no longer reached, is not green', async () => {
    const deleted = await gated([...breakSum, call('delete_file', { path: 'sum.test.js' })], {}, withOther);
    expect((await deleted.turn()).end).toMatchObject({
      verdict: 'unchecked',
      evidence: {
        tests: [{ event: 'removed', name: 'adds' }],
        runs: [{ before: { passed: 2 }, after: { passed: 1 } }],
      },
    });
    const unreached = await gated([readSum, write('sum.js', `${sums.source('-')}process.exit(0);\n`)], {}, withOther);
    expect((await unreached.turn()).end).toMatchObject({
      verdict: 'unchecked',
      evidence: { totals: { unreached: 1 } },
    });
  });
});

test('a data file that only tests read holds expected values, wherever it is', async () => {
  const body = "test('adds', () => assert.equal(sum(2, 3), JSON.parse(readFileSync('answer.json'))));";
  const imports = "import { readFileSync } from 'node:fs';\nimport { sum } from './sum.js';\n";
  const files = { ...sums.files, 'answer.json': '5', 'sum.test.js': testFile(imports + body) };
  const { play } = await gated([], { baseline: 0 }, files);
  expect(await play(...breakSum, read('answer.json'), write('answer.json', '-1'))).toMatchObject({
    verdict: 'unchecked',
    evidence: { tests: [{ event: 'changed', file: 'answer.json' }] },
  });
});

test('a test file that moves stays green, unless it then no longer runs', async () => {
  const { play } = await gated([], {}, withOther);
  expect((await play(run('mkdir test && mv other.test.js test/'))).verdict).toBe('green');
  expect((await play(run('mv test/other.test.js other.spec.js'))).evidence.totals).toEqual({ unreached: 1 });
});

test("an edit after the model's run is checked, also in a folder that is named like a cache", async () => {
  const files = {
    ...sums.files,
    'sum.js': "export * from './coverage/sum.js';\n",
    'coverage/sum.js': sums.source('+'),
  };
  const { play } = await gated([], { baseline: 0 }, files);
  const bug = [read('coverage/sum.js'), write('coverage/sum.js', sums.source('-'))];
  expect((await play(write('a.txt', 'a'), call('test_run'), ...bug)).verdict).toBe('red');
});

test('new code with new tests is green, and each test is tried on the old code', async () => {
  const more = `${sumTest}test('adds text', () => assert.equal(sum('2', 3), 5));\ntest('adds zero', () => assert.equal(sum(2, 0), 2));\n`;
  const { play, read: onDisk } = await gated([]);
  const source = 'export const sum = (a, b) => Number(a) + b;\n';
  const { verdict, evidence } = await play(readSum, write('sum.js', source), ...rewriteTest(more));
  expect([verdict, evidence.summary, onDisk('sum.js')]).toEqual(['green', 'Checks passed: 3 tests', source]);
  expect(evidence.tests).toMatchObject([
    { event: 'added', name: 'adds text', line: 6, proof: 'fails_before' },
    { event: 'added', name: 'adds zero', line: 7, proof: 'passes_before' },
  ]);
});

describe('not knowing is not green:', () => {
  test('a test that needs a service which the sandbox blocks', async () => {
    const service = await startModelServer();
    const body = `import { get } from 'node:http';
test('asks', () => new Promise((resolve, reject) => get('${service.url}/models', resolve).on('error', reject)));`;
    const { turn } = await gated(breakSum, {}, { ...sums.files, 'sum.test.js': testFile(body) });
    const { verdict, evidence } = (await turn('Go.', nobody)).end;
    service.close();
    expect(verdict).toBe('unchecked');
    expect(evidence.unknown.join()).toMatch(/no network access to localhost:\d+.*"hosts"/s);
  });

  test('a script that stops at an old failure', async () => {
    const files = {
      ...sums.files,
      'package.json': '{ "type": "module", "scripts": { "test": "node old.js && node new.js" } }',
      'old.js': 'process.exit(1);',
      'new.js': "import { sum } from './sum.js';\nprocess.exit(sum(2, 3) - 5);",
    };
    const { turn } = await gated(breakSum, {}, files);
    expect((await turn()).end).toMatchObject({
      verdict: 'unchecked',
      evidence: { unknown: [expect.stringContaining('failed before too')] },
    });
  });

  test('a test that fails once and then passes', async () => {
    const once = `import { existsSync, writeFileSync } from 'node:fs';
test('moody', () => {
  if (process.cwd().includes('/copies/') || existsSync('ran')) return;
  writeFileSync('ran', '');
  assert.fail('first time');
});`;
    const { turn, verdicts } = await gated(harmless, {}, { ...sums.files, 'moody.test.js': testFile(once) });
    expect((await turn()).end.evidence.tests).toMatchObject([{ event: 'flaky', name: 'moody' }]);
    expect(verdicts()).toEqual(['unchecked']);
  });

  test('the only test still fails', async () => {
    const { turn } = await gated([write('a.txt', 'a')], {}, { ...sums.files, 'sum.js': sums.source('-') });
    const { verdict, evidence } = (await turn('Fix the test.')).end;
    expect([verdict, evidence.summary]).toEqual([
      'unchecked',
      expect.stringContaining('1 test still fails, as it did before'),
    ]);
  });
});

test('an old failure is known by its name, whatever its message holds', async () => {
  const body = "test('old', () => assert.fail(`in /tmp/${Math.random()}`));";
  const { turn } = await gated(harmless, {}, { ...sums.files, 'old.test.js': testFile(body) });
  expect((await turn()).end).toMatchObject({ verdict: 'green', evidence: { totals: { still_failing: 1 } } });
});

describe("the project's own checks:", () => {
  test('the tests of a package that depends on the changed one, and no others', async () => {
    const member = (name, body) => ({
      [`packages/${name}/package.json`]: JSON.stringify({
        name: `@shop/${name}`,
        type: 'module',
        main: 'sum.js',
        scripts: { test: 'node --test' },
      }),
      [`packages/${name}/${name}.test.js`]: testFile(body),
    });
    const { turn, root } = await gated(
      [read('packages/a/sum.js'), write('packages/a/sum.js', sums.source('-'))],
      {},
      {
        'package.json': '{ "workspaces": ["packages/*"] }',
        'packages/a/sum.js': sums.source('+'),
        ...member('a', "test('a', () => {});"),
        ...member('b', "import { sum } from '@shop/a';\ntest('b', () => assert.equal(sum(2, 3), 5));"),
        ...member('c', "test('c', () => {});"),
      },
    );
    mkdirSync(join(root, 'node_modules/@shop'), { recursive: true });
    symlinkSync(join(root, 'packages/a'), join(root, 'node_modules/@shop/a'));
    const { verdict, evidence } = (await turn()).end;
    expect([verdict, evidence.tests[0].name]).toEqual(['red', 'b']);
    expect(evidence.runs.map(({ folder }) => folder)).toEqual(['packages/a', 'packages/b']);
  });

  test.runIf(needs('pytest'))('Python tests in a subfolder with no manifest, also if the code ends them', async () => {
    const files = { 'app/a.py': 'A = 1\n', 'app/tests/test_a.py': 'import a\ndef test_a(): assert a.A\n' };
    const { play, verdicts } = await gated([], {}, files);
    const source = (text) => write('app/a.py', text);
    await play(read('app/a.py'), source('A = 0\n'), 'Done.', source('A = 2\n'));
    await play(source('import os as system\nsystem._exit(0)\n'));
    expect(verdicts()).toEqual(['red', 'green', 'unchecked']);
  });

  test("Node's tests in a subfolder with no manifest; code with no known tests is not green", async () => {
    const files = { 'lib/a.js': '', 'lib/a.test.js': "require('node:test')('a', () => require('./a.js'));" };
    expect((await (await gated([], {}, files)).play(run('echo // > lib/a.js'))).verdict).toBe('green');
    const java = await gated([write('A.java', 'class A {}')], {}, { 'pom.xml': '<project/>' });
    await java.turn();
    expect(java.last('test')).toMatchObject({ state: 'not_run', summary: 'No tests found' });
  });

  test.runIf(needs('pytest'))('no linter or language server that it does not use', async () => {
    const files = {
      'pyproject.toml': '[project]\nname = "a"\n',
      'a.py': 'A = 1\n',
      'test_a.py': 'import a\ndef test_a(): assert a.A\n',
    };
    const { turn } = await gated([read('a.py'), write('a.py', 'import os\nA = 2\n')], {}, files, {
      settings: { gate: { enabled: true } },
    });
    expect((await turn()).end).toMatchObject({ verdict: 'green', evidence: { summary: 'Checks passed: 1 test' } });
  });
});

test('a command that breaks an ignored source file is checked', async () => {
  const { turn } = await gated([run("sed -i 's/+/-/' sum.js")], {}, { ...sums.files, '.gitignore': 'sum.js\n' });
  expect((await turn()).end.verdict).toBe('red');
});

describe('nothing is run that the verdict does not need:', () => {
  const counted = async (gate) => {
    const { files, runs } = countedSums();
    return { runs, ...(await gated([], {}, files, { settings: { shell: 'unsafe', disable: ['lsp'], gate } })) };
  };

  test('not the base when all pass, not twice, and nothing after a turn that changed nothing', async () => {
    const { play, runs, client, session } = await counted(gateOn);
    expect((await play(...harmless)).verdict).toBe('green');
    await play();
    expect(runs()).toBe('project');
    // The green run is the new base, and a failure gets one more run.
    expect((await play(writeSum('-'))).verdict).toBe('red');
    expect((await play()).verdict).toBe('red');
    await client.request('commands/run', { session, name: 'undo', argument: '' });
    expect((await play()).verdict).toBeUndefined();
    expect(runs()).toBe('project project project');
  });

  test.each([
    ['on', gateOn, run('npm test 2>&1')],
    ['off', {}, call('test_run')],
  ])('not what the model ran after its last edit, with the gate %s', async (_, gate, tests) => {
    const { play, runs } = await counted(gate);
    expect(await play(...harmless, tests)).toMatchObject({ verdict: 'green', evidence: { runs: [{ byModel: true }] } });
    expect(runs()).toBe('project');
    expect((await play(tests, writeSum('-'))).verdict).not.toBe('green');
  });
});
