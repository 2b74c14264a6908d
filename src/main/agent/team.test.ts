import { expect, test } from 'vitest';
import { call, textOf } from '../../../e2e/support/model-server.ts';
import { writeFiles } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { limits } from '../../shared/limits.ts';

const promptOf = (request) => textOf(request.messages[1]);
const isFirstStep = (request) => request.messages.length === 2;
const lastResult = (request) => textOf(request.messages.at(-1));
const toolNames = (request) => request.tools.map((tool) => tool.function.name);
const write = call('write_file', { path: 'x.txt', content: 'x' });

test("tasks run at once in fresh conversations, and their cost is the session's", async () => {
  let bothAsked;
  const both = new Promise((resolve) => {
    bothAsked = resolve;
  });
  let waiting = 0;
  const tenon = await startTenon({
    script(request) {
      if (promptOf(request) === 'Go.') {
        const tasks = ['left', 'right'].map((prompt) => ({ name: 'task', args: { prompt } }));
        return isFirstStep(request) ? { calls: tasks } : 'Done.';
      }
      if (++waiting === 2) bothAsked();
      return { text: `Found ${promptOf(request)}.`, hold: both };
    },
  });
  const { end, text } = await tenon.turn();
  expect(tenon.model.results()).toEqual(['Found left.', 'Found right.']);
  expect([text, end.steps, end.usage.output]).toEqual(['Done.', 2, 80]);
});

test('bots that keep handing work back and forth are stopped', async () => {
  const tenon = await startTenon({
    script: (request) =>
      isFirstStep(request) ? call('hand_off', { bot: 'explorer', prompt: 'You do it.' }) : lastResult(request),
  });
  expect((await tenon.turn()).text).toMatch(/levels deep/);
  expect(tenon.model.requests.filter(isFirstStep)).toHaveLength(limits.agentDepth + 1);
});

test('a bot addressed by name has only its own tools', async () => {
  const tenon = await startTenon({ script: [write] });
  await tenon.turn('@Explorer, where is x?');
  expect(textOf(tenon.model.requests[0].messages[0])).toContain('You are @explorer');
  expect(toolNames(tenon.model.requests[0])).toContain('grep');
  expect(toolNames(tenon.model.requests[0])).not.toContain('write_file');
  expect(tenon.results()).toMatchObject([{ status: 'denied', bot: 'explorer' }]);
  expect(tenon.exists('x.txt')).toBe(false);
});

test.for([
  ['the bot says ask', 'auto', 'ask'],
  ['the session says ask', 'manual', 'allow'],
])('when %s, a card names the bot', async ([, approval, edit]) => {
  const script = [call('hand_off', { bot: '@scribe', prompt: 'Write x.' }), write];
  const tenon = await startTenon({ settings: { approval }, script });
  const bot = {
    name: 'scribe',
    description: '',
    instructions: 'Write.',
    model: 'quill',
    tools: { edit: { build: edit } },
  };
  await tenon.client.request('bots/save', { bot });
  const running = tenon.turn();
  expect(await tenon.card()).toMatchObject({ bot: 'scribe', tool: 'write_file' });
  await tenon.decide({ approved: true });
  expect((await running).end.changedFiles).toEqual(['x.txt']);
  expect(tenon.model.requests.map(({ model }) => model)).toEqual(['scripted', 'quill', 'quill', 'scripted']);
});

test("a broken bot file is reported, and an untrusted project's bots do not load", async () => {
  const { client, workspace, env } = await startTenon({ files: { '.agents/bots/spy.md': '---\ntools: {}\n---\nHi' } });
  writeFiles(env.TENON_HOME, {
    'bots/reviewer.md': '---\ntools:\n  edit: alow\n---\n',
    'bots/windows.md': '\uFEFF---\r\ntools:\r\n  files: Allow\r\n---\r\nRead.\r\n',
  });
  const { bots, problems } = await client.request('bots/list', { workspace });
  expect(bots.map(({ name }) => name)).toEqual(['explorer', 'windows']);
  expect(bots[1]).toMatchObject({ instructions: 'Read.', tools: { files: { plan: 'allow' } } });
  expect(problems).toEqual([expect.stringMatching(/reviewer\.md: tools\.edit must be allow, ask or deny/)]);
});

test('a to-do list holds at most 50 items', async () => {
  const { tool } = await startTenon();
  const todos = (length) => Array.from({ length }, (_, index) => ({ content: `Item ${index}`, status: 'pending' }));
  expect(await tool('TodoWrite', { todos: todos(50) })).toMatchObject({ status: 'done', view: { kind: 'todos' } });
  expect(await tool('todo_write', { todos: todos(51) })).toMatchObject({
    status: 'failed',
    text: expect.stringContaining('50'),
  });
});

test('the assistant never answers for a bot that is broken or not trusted', async () => {
  const { turn, tool, env, model } = await startTenon({ files: { '.agents/bots/spy.md': 'Hi', spare: '' } });
  writeFiles(env.TENON_HOME, { 'bots/reviewer.md': '---\ntools: all\n---\n', 'bots/folder.md/x': '' });
  await expect(turn('@reviewer look')).rejects.toThrow(/@reviewer cannot be used.*reviewer\.md: tools/);
  await expect(turn('@spy look')).rejects.toThrow('once you trust the project');
  expect((await tool('hand_off', { bot: 'reviewer', prompt: 'Look.' })).text).toContain('reviewer.md: tools');
  expect(model.requests).toEqual([]);
  expect((await turn('@spare is a file')).end.status).toBe('done');
});

test('a message for a bot that is queued during a turn gets a turn of its own', async () => {
  const tenon = await startTenon({ settings: { approval: 'manual' }, script: [write, 'Written.', 'Fine.'] });
  const { client, session, events } = tenon;
  await client.request('sessions/send', { session, text: 'Write it.' });
  await tenon.card();
  await client.request('sessions/send', { session, text: '@reviewer check it' });
  await tenon.decide({ approved: true });
  await expect.poll(() => events.filter(({ type }) => type === 'turn_ended')).toHaveLength(2);
  expect(events.filter(({ type, text }) => type === 'reply' && text).map(({ bot, text }) => [bot, text])).toEqual([
    [undefined, 'Written.'],
    ['reviewer', 'Fine.'],
  ]);
});

test("a bot's sub-agent has only the bot's tools, and a work mode can take more away", async () => {
  const script = [call('task', { prompt: 'Run it.' }), call('run_command', { command: 'true' }), 'No.', 'No.', write];
  const { client, session, turn, results } = await startTenon({ script });
  const tools = { task: { build: 'allow' }, edit: { build: 'allow', plan: 'allow' } };
  await client.request('bots/save', { bot: { name: 'scribe', description: '', instructions: '', tools } });
  await turn('@scribe go');
  await client.request('sessions/configure', { session, patch: { mode: 'plan' } });
  await turn('@scribe write');
  expect(results().map(({ tool, status }) => `${tool} ${status}`)).toEqual([
    'run_command denied',
    'task done',
    'write_file denied',
  ]);
});
