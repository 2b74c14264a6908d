import { describe, expect, onTestFinished, test } from 'vitest';
import { call, startModelServer, textOf } from '../../../../e2e/support/model-server.ts';
import { startTenon } from '../../../../e2e/support/tenon.ts';
import { suspectPassages } from './suspects.ts';
import { intentOf } from './wording.ts';

const source = 'exports.add = (a, b) => a - b;\nexports.negate = (a) => -a;\n';
const files = {
  'package.json': JSON.stringify({ scripts: { test: 'node test.js' } }),
  'index.js': source,
  'test.js': "require('node:assert').equal(require('./').add(1, 2), 3);\n",
};
const edit = (from, to) => ({ path: 'index.js', old_string: from, new_string: to });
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
  const forced = (args) => JSON.stringify({ reason: 'It subtracts.', name: 'edit_file', arguments: args });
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

  test('that is small is led through reading, editing and testing', async () => {
    const tenon = await start(3e9, [forced(edit('a - b', 'a + b')), 'Fixed.']);
    expect(await tenon.turn('add(1, 2) should be 3.')).toMatchObject({ text: 'Fixed.', end: { status: 'done' } });
    expect(tenon.tools()).toEqual(['read_file', 'edit_file', 'run_command']);
    expect(tenon.requests.map(choices)).toEqual([['edit_file'], undefined]);
    expect(lastMessage(tenon.requests[0])).toMatch(
      /should be 3.*probably in these lines.\nFrom index\.js:\nexports\.add/s,
    );
    expect(tenon.requests[1].messages.slice(0, tenon.requests[0].messages.length)).toEqual(tenon.requests[0].messages);
    expect(JSON.stringify(tenon.events.filter(({ type }) => type === 'streamed'))).not.toContain('old_string');
    expect([tenon.read('index.js'), tenon.refused]).toEqual([source.replace('a - b', 'a + b'), []]);
  });

  test('that is small has each edit that fails the tests taken back, and three tries', async () => {
    const tries = ['a * b', 'a / b', '-a'].map((guess) => forced(edit('a - b', guess)));
    const tenon = await start(3e9, [...tries, 'I could not fix it.']);
    expect((await tenon.turn('The tests fail. Fix it.')).text).toBe('I could not fix it.');
    expect(lastMessage(tenon.requests[0])).toContain("This test fails: require('node:assert')");
    expect(tenon.requests.map(choices)).toEqual([['edit_file'], ['edit_file'], ['edit_file'], undefined]);
    expect(tenon.read('index.js')).toBe(source);
  });

  test('keeps its edit when the tests cannot start', async () => {
    const broken = { ...files, 'package.json': JSON.stringify({ scripts: { test: 'no-such-runner' } }) };
    const tenon = await start(3e9, [forced(edit('a - b', 'a + b'))], { files: broken });
    await tenon.turn('Fix add.');
    expect(tenon.read('index.js')).toContain('a + b');
  });

  test('is led no further after a denial, and the calls made for it need approval like its own', async () => {
    const tenon = await start(3e9, [forced(edit('a - b', 'a + b'))], { settings: { approval: 'scoped' } });
    await Promise.all([tenon.turn('Fix add.'), tenon.decide({ approved: false })]);
    expect(tenon.results().map(({ status }) => status)).toEqual(['done', 'done', 'denied']);
    expect(choices(tenon.requests.at(-1))).toBeUndefined();
  });

  test('is not led when it is asked a question', async () => {
    const tenon = await start(3e9, ['It adds.']);
    await tenon.turn('What does add do?');
    expect([tenon.tools(), tenon.requests.map(choices)]).toEqual([[], [undefined]]);
  });

  test('that is large is led only after two reminders', async () => {
    const tenon = await start(30e9, ['```js\na + b\n```', '```js\na + b\n```', forced(edit('a - b', 'a + b'))]);
    await tenon.turn('Fix add.');
    expect(tenon.requests.map(choices)).toEqual([undefined, undefined, ['edit_file'], undefined]);
  });

  test('whose server refuses a response format is asked without one', async () => {
    const refusal = {
      error: { status: 400, body: { error: { message: 'response_format cannot be used with tools' } } },
    };
    const tenon = await start(3e9, [refusal, call('edit_file', edit('a - b', 'a + b'))]);
    expect((await tenon.turn('Fix add.')).end).toMatchObject({ status: 'done', changedFiles: ['index.js'] });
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

test('the passage with the rare words of a report is the first suspect', () => {
  const lines = ['red', 'green', 'blue'].flatMap((name) => [
    `function ${name}Value() {`,
    ...Array(8).fill('  value++;'),
    '}',
  ]);
  expect(suspectPassages('greenValue() gives a wrong value', [{ path: 'a.js', lines }])[0].text).toContain(
    'function greenValue',
  );
});
