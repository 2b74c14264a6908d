import { closeSync, openSync, readdirSync, renameSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call, textOf } from '../../../e2e/support/model-server.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';

const said = (request) => request.messages.slice(1).map(textOf);
const again = ({ env, root, session }, more = {}) => startTenon({ env, location: root, session, ...more });
const seqOf = (events, text) => events.find((event) => event.type === 'user' && event.text === text).seq;

function databaseBytes({ TENON_HOME }) {
  const parts = readdirSync(TENON_HOME).filter((name) => name.startsWith('sessions.db'));
  return parts.reduce((total, name) => total + statSync(join(TENON_HOME, name)).size, 0);
}

function zeroPage({ TENON_HOME }, page) {
  const file = openSync(join(TENON_HOME, 'sessions.db'), 'r+');
  writeSync(file, Buffer.alloc(4096), 0, 4096, page * 4096);
  closeSync(file);
}

test('a session takes its title from the first message, and resumes after a restart', async () => {
  const first = await startTenon({ script: ['Hello.'] });
  await first.turn(`  Fix the ${'very '.repeat(20)}long test\nand more`);
  await first.close();
  const second = await again(first);
  const [{ title }] = await second.client.request('sessions/list', {});
  expect(title).toMatch(/^Fix the (very )+very…$/);
  await second.turn('Next.');
  expect(said(second.model.requests[0]).slice(1)).toEqual(['Hello.', 'Next.']);
});

test('a rewind and a fork both go on from before a message', async () => {
  const { client, session, events, model, turn, ...first } = await startTenon({ script: ['A', 'B', 'C'] });
  await turn('one');
  await turn('two');
  const fork = await client.request('sessions/fork', { session, before: seqOf(events, 'two') });
  await client.request('sessions/rewind', { session, to: seqOf(events, 'two') });
  await turn('three');
  expect(said(model.requests.at(-1))).toEqual(['one', 'A', 'three']);

  const forked = await again({ ...first, session: fork.id });
  await forked.turn('four');
  expect(said(forked.model.requests[0])).toEqual(['one', 'A', 'four']);
});

test('search takes any text as words, across sessions and within one', async () => {
  const { client, session, workspace, turn } = await startTenon({ script: ['日本語の "quoted" AND (x)* reply'] });
  await turn('About Éclairs');
  const other = await client.request('sessions/create', { workspace });
  const hits = async (query, within) => (await client.request('sessions/search', { query, session: within })).length;
  for (const query of ['日本', '"quoted"', 'AND (x)*', 'éclair', ' about  ÉCLAIRS ']) expect(await hits(query)).toBe(1);
  for (const query of ['', 'NEAR(', "'; DROP TABLE events; --", '%']) expect(await hits(query)).toBe(0);
  expect([await hits('reply', session), await hits('reply', other.id)]).toEqual([1, 0]);
});

test('an export is whole, keeps code in its fences, and has no secrets', async () => {
  const secret = `sk-ant-api03-${'Ab1_'.repeat(20)}`;
  const files = { 'a.md': '```\n# not a heading\n```\n' };
  const { client, session, turn } = await startTenon({ files, script: [call('read_file', { path: 'a.md' })] });
  await turn(`My key is ${secret}`);
  const markdown = await client.request('sessions/export', { session, format: 'markdown' });
  const json = await client.request('sessions/export', { session, format: 'json' });
  expect(markdown).toMatch(/````\n.*not a heading.*\n````\n\n## Tenon\n\nDone\./s);
  expect(JSON.parse(json).events.filter(({ type }) => type === 'result')).toHaveLength(1);
  expect(markdown + json).not.toContain(secret.slice(0, 30));
});

test('a project that has moved is pointed at its history', async () => {
  const { client, session, workspace, root, turn } = await startTenon({
    files: { 'a.txt': 'here' },
    script: ['Hi.', call('read_file', { path: 'a.txt' })],
    host: 'local',
  });
  await turn();
  renameSync(root, `${root}-moved`);
  expect(await client.request('workspaces/recent', {})).toMatchObject([{ id: workspace, missing: true }]);
  const { id } = await client.request('workspaces/relocate', { workspace, location: `${root}-moved` });
  expect(await client.request('sessions/list', { workspace: id })).toMatchObject([{ id: session }]);
  expect((await turn()).end).toMatchObject({ status: 'done', steps: 2 });
});

describe('the database', () => {
  test('a session has one writer, and another Tenon follows it', async () => {
    const writer = await startTenon({ script: [{ text: 'Thinking', hold: true }] });
    const reader = await again(writer);
    await reader.client.request('sessions/list', {});
    await reader.client.request('sessions/open', { session: writer.session });
    const running = writer.turn();
    await expect.poll(() => reader.live().status).toBe('elsewhere');
    await expect(reader.turn()).rejects.toThrow('running in another Tenon');
    await writer.stop();
    await running;
    await expect.poll(() => reader.events.at(-1)).toMatchObject({ type: 'turn_ended', status: 'stopped' });
    expect((await reader.turn()).end.status).toBe('done');
  });

  test('a damaged file is kept aside, and its sessions can be recovered', async () => {
    const first = await startTenon();
    await first.turn('Precious');
    await first.close();
    zeroPage(first.env, 1);
    const { client } = await startTenon({ env: first.env, location: first.root });
    expect((await client.request('workspaces/startup', {})).damagedDatabase).toMatch(/sessions\.damaged/);
    expect(await client.request('workspaces/recover', {})).toEqual({ sessions: 1 });
    expect(await client.request('sessions/search', { query: 'precious' })).toMatchObject([
      { session: { id: first.session } },
    ]);
  });

  test('a long stream costs little room with a reader open, and deleting gives it back', async () => {
    const writer = await startTenon({ script: [{ text: Array(50_000).fill('word ') }] });
    const reader = await again(writer);
    await reader.client.request('sessions/list', {});
    await reader.client.request('sessions/open', { session: writer.session });
    const before = databaseBytes(writer.env);
    expect((await writer.turn()).text).toHaveLength(250_000);
    expect(databaseBytes(writer.env) - before).toBeLessThan(10e6);
    await writer.client.request('sessions/delete', { session: writer.session });
    expect(databaseBytes(writer.env)).toBeLessThan(before + 50_000);
  });
});
