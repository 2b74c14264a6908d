import { marked } from 'marked';
import { expect, test } from 'vitest';
import { call, textOf } from '../../../e2e/support/model-server.ts';
import { writeFiles } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { followTurn } from '../../shared/protocol/client.ts';
import { applyEvents, emptyTranscript } from '../../shared/transcript.ts';
import { commandIn, isSentence, wordAtCaret } from '../../shared/typing.ts';
import { resultRemark } from '../../shared/wording.ts';

async function itemsOf({ client, session }) {
  return applyEvents(emptyTranscript, (await client.request('sessions/open', { session })).events).items;
}

test('an edited summary holds after a resend and in a fork, and a replaced message leaves the search', async () => {
  const { client, session, model, events, turn } = await startTenon({ script: ['A', 'Old summary.'] });
  await turn('one');
  await client.request('sessions/compact', { session });
  await turn('kestrel');
  await client.request('sessions/editSummary', { session, summary: 'My summary.' });
  const { seq } = events.findLast(({ type }) => type === 'user');
  const fork = await client.request('sessions/fork', { session, before: seq });
  await client.request('sessions/rewind', { session, to: seq });
  for (const id of [session, fork.id]) {
    await followTurn(client, id, () => client.request('sessions/send', { session: id, text: 'two' }));
    const shown = (await itemsOf({ client, session: id })).filter(({ kind }) => kind === 'summary');
    expect(shown).toMatchObject([{ text: 'My summary.' }]);
    expect(textOf(model.requests.at(-1).messages[1])).toContain('My summary.');
  }
  expect(await client.request('sessions/search', { query: 'kestrel' })).toEqual([]);
});

test("a job's row says that it crashed, and a pipeline's row that its exit code is hidden", async () => {
  const tenon = await startTenon();
  await tenon.tool('run_command', { command: 'sh -c "echo 1 failed; exit 1" | tail -n 5' });
  const command = 'echo ready; until [ -e go ]; do sleep 0.05; done; echo boom; exit 3';
  await tenon.tool('run_command', { command, background: true });
  const rows = async () => (await itemsOf(tenon)).filter(({ kind }) => kind === 'call');
  const remarks = async () => (await rows()).map(({ result, proposal }) => resultRemark(result, proposal).text);
  expect(await remarks()).toEqual(['Exit code hidden by tail', 'Background job 1']);
  writeFiles(tenon.root, { go: '' });
  await expect.poll(remarks).toContain('Job 1 failed: exit 3');
  expect((await rows())[1].result.view.output).toBe('ready\nboom');
});

test('a mention is found in brackets and with a line, and one that fails says so', async () => {
  const long = Array.from({ length: 900 }, (_, index) => `line ${index + 1}`).join('\n');
  const files = { 'README.md': 'hello', 'src/b.js': 'bee', 'app/[id].ts': 'route', 'long.txt': long, '.env': 'K=hush' };
  const tenon = await startTenon({ files });
  await tenon.turn(
    'See (@README.md), @src/b.js:1 and [@app/[id].ts]. @long.txt:800! Not @nope.js or @.env. Ask @bob, me@x.org, `x @pytest.mark`.',
  );
  const [message, ...rest] = await itemsOf(tenon);
  expect(message.mentions).toEqual(['README.md', 'src/b.js', 'app/[id].ts', 'long.txt']);
  expect(textOf(tenon.model.requests[0].messages[1])).toMatch(/hello.*bee.*route.*line 800/s);
  expect(JSON.stringify(tenon.model.requests)).not.toContain('hush');
  expect(rest.filter(({ kind }) => kind === 'notice').map(({ text }) => text)).toEqual([
    expect.stringMatching(/^@\.env was not sent.*approve the card/),
    '@nope.js was not sent with the message. The project has no such file or folder.',
  ]);
});

test.each([
  ['请修复@cart.js的错误', ['cart.js']],
  ['修复 @cart.js。', ['cart.js']],
  ['比较@cart.js和@文档/说明.md，谢谢', ['cart.js', '文档/说明.md']],
  ['请看，@文档。', ['文档']],
  [`@cart.js:1を${'直して'.repeat(40)}`, ['cart.js']],
  ['@cart.js를 고쳐줘', ['cart.js']],
  ['почини «@cart.js»', ['cart.js']],
  ['Ändere „@cart.js“', ['cart.js']],
  ['写信给张三@example.org', []],
])('a mention is found without spaces around it: %s', async (text, paths) => {
  const tenon = await startTenon({ files: { 'cart.js': 'cart', '文档/说明.md': 'notes' } });
  await tenon.turn(text);
  const [message, ...rest] = await itemsOf(tenon);
  expect(message.mentions ?? []).toEqual(paths);
  expect(rest.filter(({ kind }) => kind === 'notice')).toEqual([]);
});

test('a file is completed after a word that no space ends, but not in an address', () => {
  expect(wordAtCaret('请修复@car')).toMatchObject({ start: 3, query: 'car' });
  expect(wordAtCaret('me@car').query).toBeUndefined();
});

test('an export keeps code as it is, and markup as text', async () => {
  const markup = '<script>alert(1)</script>';
  const reply = `${markup}\n\n> - <img src=x onerror=a()> \`<b>\` ![p](https://a.invalid/p.png) [go](javascript:a())\n\n**Bold** [doc](https://a.invalid)\n\n\`\`\`js\nconst token = lexer.next`;
  const { client, session, turn } = await startTenon({ script: [call(`x${markup}`), reply] });
  await turn(`${markup} \u001b[2J`);
  const markdown = await client.request('sessions/export', { session, format: 'markdown' });
  const html = marked.parse(markdown);
  expect(html).not.toMatch(/<(script|img)|href="javascript/);
  expect(html).toMatch(/&lt;script&gt;.*<code>&lt;b&gt;<\/code>.*<strong>Bold<\/strong> <a href/s);
  expect(markdown).toContain('```js\nconst token = lexer.next\n```');
  expect(markdown).not.toContain('\u001b');
});

test('a notice is taken back once its cause is fixed', async () => {
  const { client, workspace, env } = await startTenon();
  const shown = new Set();
  client.on('workspaces/notice', ({ text }) => shown.add(text));
  client.on('workspaces/resolved', ({ text }) => shown.delete(text));
  const notices = () => client.request('permissions/list', { workspace, mode: 'build' }).then(() => shown.size);
  writeFiles(env.TENON_HOME, { 'permissions.json': '{"edit": "alow"}' });
  await expect.poll(notices).toBe(1);
  writeFiles(env.TENON_HOME, { 'permissions.json': '{"edit": "allow"}' });
  await expect.poll(notices).toBe(0);
});

test.for([
  ['/tmp is full, why?', true],
  ['/home has no room', true],
  ['/tmp', false],
  ['/Compact keep names', false],
  ['/compcat keep names', false],
  ['/modl gpt', false],
])('whether %j is a sentence', ([text, expected]) => {
  expect(isSentence(commandIn(text), [{ name: 'compact' }, { name: 'model' }, { name: 'mcp' }])).toBe(expected);
});
