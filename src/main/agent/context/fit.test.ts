import { expect, test } from 'vitest';
import { call, textOf } from '../../../../e2e/support/model-server.ts';
import { startTenon } from '../../../../e2e/support/tenon.ts';

const big = (word) => `${word} `.repeat(20).concat('\n').repeat(160);
const files = { 'a.txt': big('alpha'), 'b.txt': big('bravo'), 'c.txt': big('delta') };
const overflow = { error: { status: 400, body: { error: { code: 'context_length_exceeded' } } } };
const asksForSummary = (request) => !request.tools?.length;
const sizeOf = (request) => JSON.stringify(request).length;

/** Plays `steps`, writes summaries, and refuses bodies over `most` bytes. */
function limitedTo(most, steps) {
  return (request) => {
    if (sizeOf(request) > most) return overflow;
    return asksForSummary(request) ? 'The story so far.' : (steps.shift() ?? 'Done.');
  };
}

test('after an overflow, tool output is trimmed and the log keeps all of it', async () => {
  const readAll = { calls: Object.keys(files).map((path) => ({ name: 'read_file', args: { path } })) };
  const tenon = await startTenon({ files, script: limitedTo(40_000, [readAll]) });
  expect((await tenon.turn()).end.status).toBe('done');
  expect(tenon.model.results()).toEqual(Array(3).fill(expect.stringContaining('left out to save room')));
  expect(tenon.model.refused).toEqual([]);
  const { events } = await tenon.client.request('sessions/open', { session: tenon.session });
  expect(events.filter(({ type, text }) => type === 'result' && text.length > 19_000)).toHaveLength(3);
});

test('a conversation too long to summarise at once is summarised in pieces', async () => {
  let most = Infinity;
  const tenon = await startTenon({ script: (request) => limitedTo(most, [])(request) });
  for (const word of ['one', 'two', 'three', 'four', 'five', 'six']) await tenon.turn(big(word));
  most = 40_000;
  expect((await tenon.turn('And now?')).end.status).toBe('done');
  const { requests } = tenon.model;
  expect(requests.filter((request) => asksForSummary(request) && sizeOf(request) <= most).length).toBeGreaterThan(1);
  expect(textOf(requests.at(-1).messages[1])).toContain('The story so far.');
  expect(textOf(requests.at(-1).messages.at(-1))).toContain('And now?');
});

test('a known window is never overfilled', async () => {
  const reads = [...'abcabcabcabc'].map((name) => call('read_file', { path: `${name}.txt` }));
  const tenon = await startTenon({ files, settings: { contextWindow: 16_000 }, script: limitedTo(Infinity, reads) });
  expect((await tenon.turn()).end).toMatchObject({ status: 'done', steps: 13 });
  expect(Math.max(...tenon.model.requests.map(sizeOf))).toBeLessThan(16_000 * 4);
});

test('a message that can never fit fails plainly, and the session can be rewound past it', async () => {
  const { client, session, events, turn } = await startTenon({ script: limitedTo(20_000, []) });
  expect((await turn('word '.repeat(8000))).end).toMatchObject({ status: 'failed', offer: 'switch_model' });
  await client.request('sessions/rewind', { session, to: events.find(({ type }) => type === 'user').seq });
  expect((await turn('Shorter.')).end.status).toBe('done');
});

test('/compact takes a hint, and the summary can be edited', async () => {
  const { client, session, model, turn } = await startTenon({ script: limitedTo(Infinity, []) });
  await turn('First things.');
  await client.request('commands/run', { session, name: 'compact', argument: 'the dates' });
  expect(textOf(model.requests.at(-1).messages[0])).toContain('the dates');
  await client.request('sessions/editSummary', { session, summary: 'My own words.' });
  await turn('Next.');
  const sent = JSON.stringify(model.requests.at(-1).messages);
  expect(sent).toContain('My own words.');
  expect(sent).not.toMatch(/First things|story so far/);
});

test("after several summaries the model still has the user's words, the to-dos and the changed files", async () => {
  const steps = [
    call('todo_write', { todos: [{ content: 'Port the parser' }] }),
    call('write_file', { path: 'parser.ts', content: '' }),
  ];
  const { client, session, model, turn } = await startTenon({ script: limitedTo(Infinity, steps) });
  for (const text of ['Never touch the lexer.', 'Use tabs.', 'Be quick.']) {
    await turn(text);
    await client.request('commands/run', { session, name: 'compact', argument: '' });
  }
  await turn('Next.');
  const [summary, ...others] = model.requests.at(-1).messages.slice(1).map(textOf);
  expect(summary).toMatch(
    /Never touch the lexer\..*Use tabs\..*Be quick\..*\[pending\] Port the parser.*- parser\.ts/s,
  );
  expect(others).toEqual(['Next.']);
});

test('a loaded skill outlasts the pruning of old results, and a summary', async () => {
  const skill = `---\ndescription: Releases.\n---\n${'Step. '.repeat(300)}Sign the tag.${' Step.'.repeat(300)}`;
  const steps = [
    call('skill', { name: 'release' }),
    ...[...'abcab'].map((name) => call('read_file', { path: `${name}.txt` })),
  ];
  const { client, session, events, model, turn } = await startTenon({
    files: { ...files, '.agents/skills/release/SKILL.md': skill },
    trust: true,
    settings: { contextWindow: 16_000 },
    script: limitedTo(Infinity, steps),
  });
  await turn();
  expect(events.some(({ type }) => type === 'pruned')).toBe(true);
  expect(JSON.stringify(model.requests.at(-1))).toContain('Sign the tag.');
  await client.request('commands/run', { session, name: 'compact', argument: '' });
  await turn('Next.');
  expect(JSON.stringify(model.requests.at(-1))).toContain('Sign the tag.');
});

test('after a rewind, the model, the screen and search agree on the messages and on an edited summary', async () => {
  const { client, session, events, model, turn } = await startTenon({ script: limitedTo(Infinity, []) });
  await turn('First things.');
  await client.request('commands/run', { session, name: 'compact', argument: '' });
  await turn('A walrus.');
  await client.request('sessions/editSummary', { session, summary: 'My own words.' });
  await client.request('sessions/rewind', { session, to: events.findLast(({ type }) => type === 'user').seq });
  await turn('Next.');
  const exported = await client.request('sessions/export', { session, format: 'markdown' });
  for (const text of [JSON.stringify(model.requests.at(-1).messages), exported]) {
    expect([text.includes('My own words.'), text.includes('walrus')]).toEqual([true, false]);
  }
  expect(await client.request('sessions/search', { query: 'walrus' })).toEqual([]);
  expect(await client.request('sessions/search', { query: 'Next' })).toHaveLength(1);
});

test('a model that writes no summary does not end the session', async () => {
  const script = (request) => (asksForSummary(request) ? { reasoning: 'Hmm', finish: 'length' } : 'Done.');
  const { model, turn } = await startTenon({ settings: { contextWindow: 16_000 }, script });
  for (const word of ['one', 'two', 'three', 'four', 'five', 'six']) {
    expect((await turn(`Keep ${word}. ${big(word)}`)).end.status).toBe('done');
  }
  expect(model.requests.some(asksForSummary)).toBe(true);
  expect(JSON.stringify(model.requests.at(-1))).toContain('Keep one.');
});
