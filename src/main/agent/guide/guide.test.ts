import { describe, expect, onTestFinished, test } from 'vitest';
import { call, startModelServer, textOf } from '../../../../e2e/support/model-server.ts';
import { writeFiles } from '../../../../e2e/support/project.ts';
import { startTenon } from '../../../../e2e/support/tenon.ts';
import { corrected, correctionsIn, rankPassages } from './passages.ts';
import { intentOf } from './wording.ts';

const source = 'exports.add = (a, b) => a - b;\nexports.negate = (a) => -a;\n';
const files = {
  'package.json': JSON.stringify({ scripts: { test: 'node test.js' } }),
  'index.js': source,
  'test.js': "require('node:assert').equal(require('./').add(1, 2), 3);\n",
};
const lastMessage = (request) => textOf(request.messages.at(-1));

describe('a model that stops after describing its work', () => {
  test.for([
    ['Go.', 'That is odd. Let me read index.js first.'],
    ['Fix add.', 'Change it to:\n```js\na + b\n```'],
    ['Add a function.', '1. Read the file.\n2. Add it.'],
    ['Fix add.', { text: 'Well, it might be', finish: 'length' }],
  ])('after %j, with %j, is sent back', async ([request, reply]) => {
    const tenon = await startTenon({ files, script: [reply] });
    expect((await tenon.turn(request)).end).toMatchObject({ status: 'done', steps: 2 });
    expect(lastMessage(tenon.model.requests[1])).toMatch(/^\[Tenon\]/);
  });

  test('is sent back twice at most', async () => {
    const tenon = await startTenon({ files, script: () => "I'll read it now." });
    expect((await tenon.turn()).end).toMatchObject({ status: 'done', steps: 3 });
  });

  test.for([
    ['How does add work?', 'Like so:\n```js\na - b\n```', {}],
    ['Fix add.', 'It is right as it is.', {}],
    ['Fix add.', '```js\na + b\n```\nIs that the add that you mean?', {}],
    ['Go.', "If you agree, I'll change it. Let me know.", {}],
    ['Write a commit message for my changes.', '```\nFix add\n```', {}],
    ['The build failed. Give me the command to run it.', '```sh\nmake\n```', {}],
    ['From now on use tabs.', "Understood. I'll use tabs from now on.", {}],
    ['Delete the build folder, but ask me first.', "This removes 40 files. Say yes and I'll run it.", {}],
    ['Fix add.', '1. Read it.\n2. Fix it.', { mode: 'plan' }],
  ])('after %j, with %j, is left to end', async ([request, reply, settings]) => {
    const tenon = await startTenon({ files, settings, script: [reply] });
    expect((await tenon.turn(request)).end.steps).toBe(1);
  });

  test('is left to end once the user has denied its call', async () => {
    const script = [call('write_file', { path: 'new.js', content: '' }), 'Here it is:\n```js\nx\n```'];
    const tenon = await startTenon({ files, settings: { approval: 'manual' }, script });
    const [{ end }] = await Promise.all([tenon.turn('Add new.js.'), tenon.decide({ approved: false })]);
    expect(end.steps).toBe(2);
  });
});

describe('a local model', () => {
  const block = (code) => `\`\`\`js\n${code}\n\`\`\``;
  const guess = (sum) => block(`exports.add = (a, b) => ${sum};`);
  const forced = (name, args) => JSON.stringify({ name, arguments: args });
  const choices = (request) =>
    request.response_format?.json_schema.schema.anyOf.map(({ properties }) => properties.name.const);

  async function start(parameters, script, options = {}) {
    const server = await startModelServer(script, {
      models: [{ id: 'm', owned_by: 'llamacpp', meta: { n_params: parameters } }],
    });
    onTestFinished(server.close);
    const tenon = await startTenon({ files, env: server.env, ...options });
    return {
      ...tenon,
      requests: server.requests,
      refused: server.refused,
      tools: () => tenon.results().map(({ tool }) => tool),
    };
  }

  test('that is small is asked about a passage, and its answer is edited in and tested', async () => {
    const tenon = await start(3e9, [guess('a + b')]);
    expect(await tenon.turn('add(1, 2) should be 3.')).toMatchObject({
      text: 'I changed index.js:1. `npm test` failed before, and passes now.',
      end: { status: 'done' },
    });
    expect(tenon.tools()).toEqual(['run_command', 'read_file', 'read_file', 'edit_file', 'run_command']);
    expect(tenon.requests).toMatchObject([{ reasoning_effort: 'none' }]);
    expect(lastMessage(tenon.requests[0])).toMatch(/a - b.*should be 3.*This test fails: require/s);
    expect(tenon.read('index.js')).toBe(source.replace('a - b', 'a + b'));

    await tenon.turn('Thanks.');
    expect(JSON.stringify(tenon.requests[1].messages)).toContain('Edited index.js');
    expect(tenon.refused).toEqual([]);
  });

  test('that is small is not waited for once it has written a correction', async () => {
    const text = [`${guess('a - b')}\nshould be\n`, guess('a + b'), '\nThis is because'];
    const tenon = await start(3e9, [{ text, hold: true }]);
    const { end } = await tenon.turn('Fix add.');
    expect(end.status).toBe('done');
    expect(end.usage.output).toBeGreaterThan(0);
    expect(tenon.read('index.js')).toBe(source.replace('a - b', 'a + b'));
  });

  test('that is small has a wrong edit taken back, and is asked again', async () => {
    const tenon = await start(3e9, [guess('a * b'), `It subtracts.\n${guess('a + b')}`]);
    expect((await tenon.turn('Fix add.')).end.status).toBe('done');
    expect(tenon.read('index.js')).toBe(source.replace('a - b', 'a + b'));
  });

  test('that is small and finds no fix fails the turn, and leaves the files as they were', async () => {
    const tenon = await start(3e9, [guess('a * b'), 'No idea.']);
    expect((await tenon.turn('Fix add.')).end).toMatchObject({
      status: 'failed',
      offer: 'switch_model',
    });
    expect(tenon.read('index.js')).toBe(source);
  });

  test.for([
    ['no-such-runner', 'No tests could be run'],
    ['true', 'but it did before too'],
  ])('that is small does not pass off its edit as proven when the tests are %j', async ([script, words]) => {
    const project = { ...files, 'package.json': JSON.stringify({ scripts: { test: script } }) };
    const tenon = await start(3e9, [guess('a + b')], { files: project });
    expect((await tenon.turn('Fix add.')).text).toContain(words);
    expect(tenon.read('index.js')).toContain('a + b');
  });

  test('that is small leaves what the user saves meanwhile, when its edit is taken back', async () => {
    const saving = () => {
      writeFiles(tenon.root, { 'index.js': `${source}exports.mine = 42;\n` });
      return guess('a * b');
    };
    const tenon = await start(3e9, [saving, 'No idea.']);
    await tenon.turn('Fix add.');
    expect(tenon.tools()).toContain('edit_file');
    expect(tenon.read('index.js')).toBe(`${source}exports.mine = 42;\n`);
  });

  test('that is small has an edit that breaks the syntax taken back, also with no tests', async () => {
    const tenon = await start(3e9, [guess('(a + b'), 'No idea.'], { files: { 'index.js': source } });
    expect((await tenon.turn('Fix add.')).end.status).toBe('failed');
    expect(tenon.read('index.js')).toBe(source);
  });

  test('that is stopped while its edit is tested says that the edit is still there', async () => {
    const slow = {
      ...files,
      'test.js':
        "if (require('./').add(2, 3) === 6) { require('fs').writeFileSync('waiting', ''); setTimeout(() => {}, 1e6); } else process.exit(1);",
    };
    const tenon = await start(3e9, [guess('a * b')], { files: slow });
    const running = tenon.turn('Fix add.');
    await expect.poll(() => tenon.exists('waiting')).toBe(true);
    await tenon.stop();
    await running;
    expect(tenon.events.findLast(({ type }) => type === 'notice').text).toMatch(/^index\.js still has an edit/);
  });

  test('that is small finds the file among many', async () => {
    const others = Object.fromEntries([...'bcde'].map((name) => [`${name}.js`, `exports.${name}${name} = 1;\n`]));
    const tenon = await start(3e9, [guess('a + b')], { files: { ...files, ...others } });
    expect((await tenon.turn('Fix add.')).text).toContain('passes now');
  });

  test('needs approval for the calls made for it, and answers by itself after a denial', async () => {
    const tenon = await start(3e9, ['As you wish.'], { settings: { approval: 'manual' } });
    const [{ text }] = await Promise.all([tenon.turn('Fix add.'), tenon.decide({ approved: false })]);
    expect([text, tenon.results().map(({ status }) => status)]).toEqual(['As you wish.', ['denied']]);
  });

  test.for([
    ['a question', 'What does add do?', {}],
    ['a typo in prose', 'Fix the typo in the readme.', {}],
    ['a file that is not code', 'Fix package.json.', {}],
    ['plan mode', 'Fix add.', { mode: 'plan' }],
  ])('is not led in the case of %s', async ([, request, settings]) => {
    const tenon = await start(3e9, ['It adds.'], { settings });
    await tenon.turn(request);
    expect([tenon.tools(), tenon.requests.map(choices)]).toEqual([[], [undefined]]);
  });

  test.for([
    [3e9, 1],
    [30e9, 2],
  ])('of %d parameters must make a call after %d reminders', async ([parameters, reminders]) => {
    const tenon = await start(parameters, [
      ...Array(reminders).fill(block('x')),
      forced('write_file', { path: 'new.js', content: 'x' }),
    ]);
    await tenon.turn('Add new.js with x.');
    expect(tenon.requests.map((request) => Boolean(choices(request)))).toEqual([
      ...Array(reminders).fill(false),
      true,
      false,
    ]);
    expect(tenon.read('new.js')).toBe('x');
  });

  test('whose server refuses a response format is asked without one', async () => {
    const refusal = {
      error: { status: 400, body: { error: { message: 'response_format cannot be used with tools' } } },
    };
    const tenon = await start(3e9, [block('x'), refusal, call('write_file', { path: 'new.js', content: 'x' })]);
    expect((await tenon.turn('Add new.js with x.')).end).toMatchObject({ status: 'done', changedFiles: ['new.js'] });
  });

  test('is told where it is in the first message, so that the system prompt stays in its cache', async () => {
    const tenon = await start(30e9, []);
    await tenon.turn('Hello.');
    await tenon.client.request('commands/run', { session: tenon.session, name: 'compact', argument: '' });
    await tenon.turn('Again.');
    for (const { messages } of [tenon.requests[0], tenon.requests.at(-1)]) {
      expect(messages.slice(0, 2).map((message) => textOf(message).includes('Tests: `npm test`'))).toEqual([
        false,
        true,
      ]);
    }
  });
});

test.for([
  ['Can you fix the parser?', 'fix'],
  ['Why is it slow? Fix it.', 'fix'],
  ['parse("") crashes.', 'fix'],
  ['Please add a flag.', 'change'],
  ['How do I fix the parser?', undefined],
  ['Is this a bug?', undefined],
  ['Find the bug, but do not change anything.', undefined],
  ['Explain why the test fails.', undefined],
])('the intent of %j is %s', ([request, intent]) => expect(intentOf(request)).toBe(intent));

test('the passage with the rare words of a report comes first', () => {
  const lines = ['red', 'green', 'blue'].flatMap((name) => [
    `function ${name}Value() {`,
    ...Array(8).fill('  value++;'),
    '}',
  ]);
  const [{ from, to }] = rankPassages('greenValue() gives a wrong value', [{ path: 'a.js', lines }], 7, 3);
  expect(lines.slice(from, to)).toContain('function greenValue() {');
});

test.for([
  [
    'only the changed line, with a comment',
    'let total = price * count; // Fixed',
    { 2: '\tlet total = price * count;' },
  ],
  ['a passage that stops early', 'function f() {\n  let total = price * count', { 2: '\tlet total = price * count' }],
  [
    'more than the passage',
    'import x;\nfunction f() {\nlet total = price + count\nlog("a")\nreturn total\n}\nf();',
    {},
  ],
  [
    'a new line',
    "function f() {\nlet total = price + count;\ntotal++;\nlog('a');\nreturn total;\n}",
    { 3: "\ttotal++;\n\tlog('a');" },
  ],
])('a rewrite with %s changes no other line', ([, rewrite, changed]) => {
  const lines = ['function f() {', '\t// Sum.', '\tlet total = price + count;', "\tlog('a');", '\treturn total;', '}'];
  const corrections = correctionsIn(rewrite, { file: { path: 'a.js', lines }, from: 0, to: lines.length, score: 0 });
  expect(corrected(lines, corrections).join('\n')).toBe(Object.assign([...lines], changed).join('\n'));
});

test.for([
  ['a.py', 'return a + b  # The middle', 'return (a + b) // 2  # Fixed', 'return (a + b) // 2  # The middle'],
  ['a.js', 'say("Order # // " + (n - 1));', 'say("Order # // " + (n + 1));', 'say("Order # // " + (n + 1));'],
])('in %s, a comment mark that is code is kept', ([path, line, rewrite, right]) => {
  const corrections = correctionsIn(rewrite, { file: { path, lines: [line] }, from: 0, to: 1, score: 0 });
  expect(corrected([line], corrections)).toEqual([right]);
});
