import { expect, onTestFinished, test, vi } from 'vitest';
import { startCalls } from '../../../../e2e/support/calls.ts';
import { call, textOf } from '../../../../e2e/support/model-server.ts';

const rules = { '.tenon/permissions.json': '{ "git_rebase": "deny" }' };

test('tools_list and tools_describe show only what the session may use, and say that more can be loaded', async () => {
  const tenon = await startCalls({ files: rules, settings: { disable: ['web'] } });
  const { text } = await tenon.call('tools_list');
  expect(text).toMatch(/read_file, .*git_commit\*.*More can be loaded/s);
  expect(text).not.toMatch(/web_fetch|git_rebase/);
  expect((await tenon.call('tools_describe', { name: 'git_commit' })).text).toMatch(/"message".*More can be loaded/s);
  expect((await tenon.call('tools_describe', { name: 'git_rebase' })).status).toBe('failed');
  expect((await tenon.call('tools_load', { group: 'web' })).text).toMatch(/^Error: .*can be loaded: .*git/);

  await tenon.client.request('sessions/configure', { session: tenon.session, patch: { mode: 'plan' } });
  expect((await tenon.call('tools_list')).text).not.toMatch(/write_file|test_run|git_commit|eval/);
});

test('/tools lists each tool with its policy', async () => {
  const tenon = await startCalls({ files: rules, settings: { approval: 'scoped' } });
  const table = await tenon.command('tools');
  for (const row of ['`edit_file` | edit | allow', '`delete_file` | edit | ask', '`git_rebase` | git | deny'])
    expect(table).toContain(row);
});

test('/init has a sub-agent propose AGENTS.md on a card, and the next turn is given it', async () => {
  const script = [
    call('read_file', { path: 'README.md' }),
    call('write_file', { path: 'AGENTS.md', content: 'Run make.' }),
  ];
  const tenon = await startCalls({ files: { 'README.md': 'Run make.' }, script });
  await tenon.command('init');
  await expect.poll(() => [tenon.events.at(-1)?.type, tenon.live().status]).toEqual(['turn_ended', 'idle']);
  expect(tenon.cards).toMatchObject([{ thread: expect.any(String), proposal: { files: [{ path: 'AGENTS.md' }] } }]);
  await tenon.turn();
  expect(textOf(tenon.model.requests.at(-1).messages[0])).toContain("The project's AGENTS.md:\n\nRun make.");
  expect(tenon.model.refused).toEqual([]);
});

test('nested AGENTS.md files apply to a mentioned file too, outermost first, and again to a sub-agent', async () => {
  const files = { 'a/AGENTS.md': 'Outer.', 'a/b/AGENTS.md': 'Inner.', 'a/b/x.txt': 'x', 'c/AGENTS.md': 'Other.' };
  const tenon = await startCalls({
    files,
    script: [call('task', { prompt: 'Look.' }), call('read_file', { path: 'a/b/x.txt' })],
  });
  await tenon.turn('Change @a/b/x.txt');
  const given = tenon.model.requests.map(({ messages }) =>
    JSON.stringify(messages)
      .match(/Outer|Inner|Other/g)
      ?.join(),
  );
  expect(given).toEqual(['Outer,Inner', undefined, 'Outer,Inner', 'Outer,Inner']);
});

test('time_now names the time zone', async () => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await (await startCalls()).call('time_now')).text).toMatch(/GMT\+9 \(Asia\/Tokyo\)\. In UTC: \d{4}-/);
});

test('skills are not offered to a bot or a session that cannot load them', async () => {
  const tenon = await startCalls({
    files: { '.agents/skills/a/SKILL.md': '---\ndescription: Cut a release.\n---\nTag.' },
  });
  await tenon.turn();
  await tenon.turn('@explorer look');
  await tenon.client.request('sessions/configure', { session: tenon.session, patch: { disable: ['skills'] } });
  await tenon.turn();
  const offered = tenon.model.requests.map(({ messages }) => textOf(messages[0]).includes('Cut a release.'));
  expect(offered).toEqual([true, false, false]);
});
