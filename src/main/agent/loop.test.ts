import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call, textOf } from '../../../e2e/support/model-server.ts';
import { nobody, startTenon } from '../../../e2e/support/tenon.ts';

const files = { 'a.txt': 'one\n', 'b.txt': 'bee\n' };
const read = (path) => call('read_file', { path });
const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });
const edit = (from, to) => call('edit_file', { path: 'a.txt', old_string: from, new_string: to });
const toolNames = (request) => request.tools.map((tool) => tool.function.name);

describe('the loop', () => {
  test('runs the writes of a reply in order, and answers each call in order', async () => {
    const tenon = await startTenon({
      files,
      script: [together(read('a.txt'), read('b.txt'), edit('one', 'two'), edit('two', 'three'), read('a.txt'))],
    });
    expect((await tenon.turn()).end).toMatchObject({ status: 'done', steps: 2, changedFiles: ['a.txt'] });
    expect(tenon.read('a.txt')).toBe('three\n');
    const results = tenon.model.results();
    expect([results[0], results[1], results[4]]).toEqual(
      ['one', 'bee', 'three'].map((text) => expect.stringContaining(text)),
    );
  });

  const distinctReads = (steps) =>
    Array.from({ length: steps }, (_, index) => call('read_file', { path: 'a.txt', limit: index + 1 }));

  test('goes past 40 steps while a person is there', async () => {
    const tenon = await startTenon({ files, script: distinctReads(251) });
    expect((await tenon.turn()).end).toMatchObject({ status: 'limit', steps: 250 });
  });

  test('pauses after 40 steps in a script, each request extending the last, and continues when asked', async () => {
    const tenon = await startTenon({ files, script: distinctReads(41) });
    expect((await tenon.turn('Go.', nobody)).end).toMatchObject({ status: 'limit', steps: 40, offer: 'continue' });
    const { requests } = tenon.model;
    for (const [index, earlier] of requests.slice(0, -1).entries()) {
      expect(requests[index + 1].messages.slice(0, earlier.messages.length)).toEqual(earlier.messages);
      expect(requests[index + 1].tools).toEqual(earlier.tools);
    }
    await tenon.client.request('sessions/continue', { session: tenon.session });
    await expect.poll(() => tenon.events.at(-1)).toMatchObject({ type: 'turn_ended', status: 'done', steps: 2 });
  });

  test("carries the project's AGENTS.md, and a nested one once work enters its folder", async () => {
    const tenon = await startTenon({
      files: { 'AGENTS.md': 'Use tabs.', 'web/AGENTS.md': 'No jQuery.', 'web/a.txt': 'a', 'web/b.txt': 'b' },
      script: [read('web/a.txt'), read('web/b.txt')],
    });
    await tenon.turn();
    const mentions = (request) => JSON.stringify(request.messages).split('No jQuery.').length - 1;
    expect(textOf(tenon.model.requests[0].messages[0])).toContain('Use tabs.');
    expect(tenon.model.requests.map(mentions)).toEqual([0, 1, 1]);
  });

  test('advertises the everyday tools in under 9 KB, and more after tools_load', async () => {
    const tenon = await startTenon({ script: [call('tools_load', { group: ' Git ' })] });
    await tenon.turn();
    const [first, second] = tenon.model.requests;
    expect(toolNames(first).sort().join(' ')).toBe(
      'apply_patch clarify delete_file edit_file glob grep list_files read_file run_command task todo_write tools_load write_file',
    );
    expect(JSON.stringify(first).length).toBeLessThan(9000);
    expect(toolNames(second)).toContain('git_commit');
  });

  test('runs a tool that is not loaded, and records an alias under the real name', async () => {
    const tenon = await startTenon({ files, script: [together(call('ls'), call('time_now'))] });
    await tenon.turn();
    expect(tenon.results().map(({ tool, status }) => `${tool} ${status}`)).toEqual(
      expect.arrayContaining(['list_files done', 'time_now done']),
    );
  });

  test('gives a mentioned file to the model, and counts it as read', async () => {
    const tenon = await startTenon({ files: { ...files, '.env': 'KEY=hush' }, script: [edit('one', 'two')] });
    await tenon.turn('Fix @a.txt, as @someone said, and see @.env');
    const sent = textOf(tenon.model.requests[0].messages[1]);
    expect(sent).toMatch(/@a\.txt:\n.*one/s);
    expect(sent).not.toContain('hush');
    expect(tenon.read('a.txt')).toBe('two\n');
  });

  test('hands a queued message over at the next step, as it was last edited', async () => {
    let release;
    const hold = new Promise((resolve) => {
      release = resolve;
    });
    const { client, session, model, live, turn } = await startTenon({ files, script: [{ ...read('a.txt'), hold }] });
    const running = turn();
    await expect.poll(() => model.requests.length).toBe(1);
    for (const text of ['keep', 'drop']) await client.request('sessions/send', { session, text });
    await expect.poll(() => live().queue.length).toBe(2);
    const [keep, drop] = live().queue;
    await client.request('sessions/editQueued', { session, id: keep.id, text: 'kept' });
    await client.request('sessions/editQueued', { session, id: drop.id, text: null });
    release();
    await running;
    expect(model.requests[1].messages.slice(-2)).toMatchObject([{ role: 'tool' }, { role: 'user', content: 'kept' }]);
  });

  test('stops at the spending cap', async () => {
    const usage = { prompt_tokens: 1000, completion_tokens: 10, cost: 0.3 };
    const tenon = await startTenon({ files, settings: { maxCost: 0.5 }, script: () => ({ ...read('a.txt'), usage }) });
    expect((await tenon.turn()).end).toMatchObject({
      status: 'limit',
      steps: 2,
      message: expect.stringContaining('spending cap'),
    });
  });
});

describe('a model that goes round in circles', () => {
  const told = (tenon) =>
    tenon.model.requests.findIndex((request) => JSON.stringify(request).includes('Do not repeat it'));
  const cycle = (...steps) => Array(20).fill(steps).flat();

  test.for([
    ['one call', cycle(read('a.txt')), 3, 6],
    ['two calls in turn', cycle(read('a.txt'), read('b.txt')), 5, 11],
    ['an edit and its reverse', [read('a.txt'), ...cycle(edit('one', 'two'), edit('two', 'one'))], 6, 12],
    ['a call whose result varies', cycle(call('run_command', { command: 'echo $RANDOM$RANDOM' })), 10, 15],
  ])('with %s is told, and then the turn pauses', async ([, script, toldAt, steps]) => {
    const tenon = await startTenon({ files, script });
    expect((await tenon.turn()).end).toMatchObject({ status: 'limit', offer: 'continue', steps });
    expect(told(tenon)).toBe(toldAt);
  });

  test('is not one that makes the same check after each new command', async () => {
    const round = (_, index) => [call('run_command', { command: `echo ${index}` }), read('a.txt')];
    const tenon = await startTenon({ files, script: Array.from({ length: 7 }, round).flat() });
    expect([(await tenon.turn()).end.status, told(tenon)]).toEqual(['done', -1]);
  });

  test('is not one that runs the same test after each new edit', async () => {
    const round = (_, index) => [
      call('write_file', { path: 'c.txt', content: `${index}` }),
      call('run_command', { command: 'false' }),
    ];
    const tenon = await startTenon({ files, script: Array.from({ length: 8 }, round).flat() });
    expect((await tenon.turn()).end).toMatchObject({ status: 'done', steps: 17 });
    expect(told(tenon)).toBe(-1);
  });
});

describe('bad input', () => {
  test.for([
    [call('frobnicate'), /no tool "frobnicate". Use one of: read_file/],
    [call('write_file', '{"path": "c.txt", "content": oops}'), /not valid JSON/],
    [call('write_file', '["c.txt"]'), /must be a JSON object/],
    [call('write_file', { path: 'c.txt' }), /Invalid arguments for write_file. content/],
    [call('write file!', { path: 'c.txt', content: '' }), /no tool/],
  ])('%j is explained, and the turn goes on', async ([step, message]) => {
    const tenon = await startTenon({ script: [step] });
    expect((await tenon.turn()).end.status).toBe('done');
    expect(tenon.model.results()[0]).toMatch(/^Error: /);
    expect(tenon.model.results()[0]).toMatch(message);
    expect([tenon.exists('c.txt'), tenon.model.refused]).toEqual([false, []]);
  });

  test('an argument that the tool does not take is named in the result', async () => {
    const tenon = await startTenon({ files, script: [call('grep', { pattern: 'one', whole_word: true })] });
    await tenon.turn();
    expect(tenon.model.results()[0]).toMatch(/^a\.txt:1:one\n.*no argument "whole_word"/);
  });

  test('a call that is cut off every time writes nothing and ends the turn at the third', async () => {
    const cut = { ...call('write_file', '{"path":"a.txt","content":"hal'), finish: 'length' };
    const tenon = await startTenon({ files, script: () => cut });
    expect((await tenon.turn()).end).toMatchObject({ status: 'failed', steps: 3 });
    expect(tenon.model.results()[0]).toMatch(/output limit/);
    expect([tenon.read('a.txt'), tenon.model.refused]).toEqual(['one\n', []]);
  });

  test('a server that reuses call ids still gets one result for each call', async () => {
    const same = (path) => ({ calls: [{ name: 'read_file', args: { path }, id: 'call_0' }] });
    const tenon = await startTenon({ files, script: [same('a.txt'), same('b.txt')] });
    await tenon.turn();
    expect(tenon.model.results()).toEqual(['one', 'bee'].map((text) => expect.stringContaining(text)));
  });

  test('a project folder that vanishes is named, and the session goes on when it is back', async () => {
    const tenon = await startTenon({ files, script: [call('write_file', { path: 'new/c.txt', content: 'c' })] });
    renameSync(tenon.root, `${tenon.root}-away`);
    expect((await tenon.turn()).end).toMatchObject({ status: 'failed', message: expect.stringMatching(/no longer/) });
    expect(tenon.exists('.')).toBe(false);
    renameSync(`${tenon.root}-away`, tenon.root);
    expect((await tenon.turn()).end).toMatchObject({ status: 'done', changedFiles: ['new/c.txt'] });
  });

  test('an AGENTS.md that is a folder is no instructions', async () => {
    const tenon = await startTenon({ files: { 'AGENTS.md': '' } });
    rmSync(join(tenon.root, 'AGENTS.md'));
    mkdirSync(join(tenon.root, 'AGENTS.md'));
    expect((await tenon.turn()).end.status).toBe('done');
  });

  test('an empty or oversized message is refused before any request', async () => {
    const { client, session, model } = await startTenon();
    await expect(client.request('sessions/send', { session, text: ' \n' })).rejects.toThrow('empty');
    await expect(client.request('sessions/send', { session, text: 'x'.repeat(1_000_001) })).rejects.toThrow('at most');
    expect(model.requests).toEqual([]);
  });
});

describe('Stop', () => {
  const sleepThenRead = together(call('run_command', { command: 'touch started; sleep 300' }), read('a.txt'));

  test('during a command leaves each call one result, and runs nothing again', async () => {
    const tenon = await startTenon({ files, script: [sleepThenRead] });
    const running = tenon.turn();
    await expect.poll(() => tenon.exists('started')).toBe(true);
    await tenon.stop();
    expect((await running).end.status).toBe('stopped');
    rmSync(join(tenon.root, 'started'));
    expect((await tenon.turn('go on')).end.status).toBe('done');
    expect(tenon.model.results()).toEqual(
      [/^Error: Interrupted/, /^Error: Not run/].map((text) => expect.stringMatching(text)),
    );
    expect(tenon.exists('started')).toBe(false);
  });

  test('at a card denies it', async () => {
    const tenon = await startTenon({ files, settings: { approval: 'manual' }, script: [sleepThenRead] });
    const running = tenon.turn();
    await tenon.card();
    await tenon.stop();
    await running;
    expect((await tenon.turn('go on')).end.status).toBe('done');
    expect(tenon.results().map(({ status }) => status)).toEqual(['denied', 'interrupted']);
    expect([tenon.exists('started'), tenon.live().pending]).toEqual([false, []]);
  });

  test('during a stream keeps what was shown', async () => {
    const tenon = await startTenon({ script: [{ text: 'Half a thou', hold: true }] });
    const running = tenon.turn();
    await expect.poll(() => tenon.events.at(-1)?.type).toBe('streamed');
    await tenon.stop();
    expect(await running).toMatchObject({ end: { status: 'stopped' } });
    await tenon.turn('go on');
    expect(tenon.model.requests[1].messages[2]).toMatchObject({ role: 'assistant', content: 'Half a thou' });
  });
});

describe('cards', () => {
  test('a denial carries the note, and tells the model not to retry', async () => {
    const tenon = await startTenon({
      files,
      settings: { approval: 'manual' },
      script: [read('a.txt'), edit('one', 'two')],
    });
    await Promise.all([tenon.turn(), tenon.decide({ approved: false, note: 'Keep it as it is' })]);
    expect(tenon.model.results()[1]).toMatch(/^Error: .*Do not retry.*Keep it as it is/);
    expect(tenon.read('a.txt')).toBe('one\n');
  });

  test.for([
    ['neither', /neither/],
    [null, /skipped/i],
  ])('a question answered with %j reaches the model', async ([answer, result]) => {
    const script = [call('interview', { question: 'Which?', choices: ['A', 'B'] })];
    const { client, session, model, turn, card } = await startTenon({ settings: { approval: 'manual' }, script });
    const running = turn();
    const asked = await card();
    expect(asked).toMatchObject({ kind: 'question', question: 'Which?', choices: ['A', 'B'] });
    await client.request('sessions/answer', { session, pending: asked.id, answer });
    await running;
    expect(model.results()[0]).toMatch(result);
  });

  test('TENON_NO_CLARIFY withholds questions although somebody could answer', async () => {
    const tenon = await startTenon({
      env: { TENON_NO_CLARIFY: '1' },
      script: [call('clarify', { question: 'Well?' })],
    });
    await tenon.turn();
    expect(toolNames(tenon.model.requests[0])).not.toContain('clarify');
    expect(tenon.model.results()[0]).toMatch(/no interactive channel/);
  });
});
