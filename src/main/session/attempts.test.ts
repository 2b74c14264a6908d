import { expect, test } from 'vitest';
import { makeRepository } from '../../../e2e/support/git.ts';
import { call } from '../../../e2e/support/model-server.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { ranked } from '../../shared/worktrees.ts';

async function startAttempts(options, attempts) {
  const tenon = await startTenon({ ...options, location: makeRepository(options.files) });
  const { client, session } = tenon;
  await client.request('worktrees/choose', { session, worktree: true, attempts });
  await client.request('sessions/send', { session, text: 'Make it so' });
  async function ended() {
    const busy = async () => (await client.request('sessions/list', {})).filter(({ status }) => status !== 'idle');
    await expect.poll(busy, { timeout: 60_000 }).toEqual([]);
    return client.request('worktrees/attempts', { session });
  }
  return { ...tenon, ended };
}

test('attempts with several models are ranked by what the gate saw, and nothing is merged', async () => {
  const testOf = (name, sum) =>
    `require('node:test')('${name}', () => require('node:assert').equal(require('./add')(${sum}));\n`;
  const files = {
    'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
    'add.js': 'module.exports = (a, b) => Math.abs(a + b);\n',
    'add.test.js': testOf('adds', '1, 2), 3'),
  };
  const fix = { name: 'edit_file', args: { path: 'add.js', old_string: 'Math.abs(a + b)', new_string: 'a + b' } };
  const proof = {
    name: 'write_file',
    args: { path: 'minus.test.js', content: testOf('goes below zero', '1, -2), -1') },
  };
  const work = { plain: [fix], idle: [], proven: [fix, proof] };
  const script = ({ model, messages }) =>
    messages.some(({ role }) => role === 'tool') || !work[model][0]
      ? 'Done.'
      : { calls: [{ name: 'read_file', args: { path: 'add.js' } }, ...work[model]] };
  const settings = { gate: { checkers: ['test'] } };
  const { ended, read } = await startAttempts({ files, script, settings }, Object.keys(work));

  const attempts = await ended();
  expect(attempts.map(({ model, verdict, files }) => [model, verdict, files.length])).toEqual([
    ['proven', 'green', 2],
    ['plain', 'green', 1],
    ['idle', undefined, 0],
  ]);
  expect(new Set(attempts.map(({ worktree }) => worktree.branch)).size).toBe(3);
  expect(read('add.js')).toBe(files['add.js']);
});

test('a removed test counts against an attempt, and the smaller change wins a tie', () => {
  const attempt = (number, verdict, added, totals = {}) => ({
    ...{ number, verdict, end: { status: 'done' }, files: [{ added, removed: 0 }] },
    evidence: { totals, tests: [], settings: [] },
  });
  const attempts = [
    attempt(1, 'red', 1, { broken: 1 }),
    attempt(2, 'unchecked', 1, { removed: 1 }),
    attempt(3, 'unchecked', 50),
    attempt(4, 'green', 1, { still_failing: 1 }),
    attempt(5, 'green', 9),
    attempt(6, 'green', 3),
  ];
  expect(ranked(attempts).map(({ number }) => number)).toEqual([6, 5, 4, 3, 2, 1]);
});

test('Stop covers all attempts', async () => {
  const { client, session, model, ended } = await startAttempts({ script: { text: 'Hm', hold: true } }, [null, null]);
  await expect.poll(() => model.requests).toHaveLength(2);
  await client.request('sessions/stop', { session });
  expect((await ended()).map(({ end }) => end.status)).toEqual(['stopped', 'stopped']);
});

test('the spending cap is for all attempts together', async () => {
  let step = 0;
  const usage = { prompt_tokens: 1, completion_tokens: 1, cost: 0.1 };
  const script = () => ({ ...call('glob', { pattern: `${step++}` }), usage });
  const { model, ended } = await startAttempts({ script, settings: { maxCost: 0.55 } }, [null, null]);
  expect((await ended()).map(({ end }) => end.status)).toEqual(['limit', 'limit']);
  expect(model.requests.length).toBeLessThanOrEqual(7);
});

test("a custom command names each attempt's own folder", async () => {
  const location = makeRepository({ '.claude/commands/fix.md': `Fix \${CLAUDE_PROJECT_DIR}/$ARGUMENTS` });
  const { client, session, model } = await startTenon({ location, trust: true });
  await client.request('worktrees/choose', { session, worktree: true, attempts: [null, null] });
  await client.request('commands/run', { session, name: 'fix', argument: 'a.js' });
  await expect.poll(() => model.requests, { timeout: 60_000 }).toHaveLength(2);
  const named = model.requests.map(({ messages }) => /Fix (\S+)\/a\.js/.exec(JSON.stringify(messages))[1]);
  const attempts = await client.request('worktrees/attempts', { session });
  expect(named.sort()).toEqual(attempts.map(({ worktree }) => worktree.path).sort());
});
