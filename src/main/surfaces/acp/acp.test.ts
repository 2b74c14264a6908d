import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { client as acpClient, ndJsonStream, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../../../e2e/support/cli.ts';
import { call, startModelServer, textOf } from '../../../../e2e/support/model-server.ts';
import { makeProject, tempFolder, testEnv, writeFiles } from '../../../../e2e/support/project.ts';
import { connect } from '../../api/server.ts';
import { packagePath } from '../../config/paths.ts';
import { createEngine } from '../../engine/engine.ts';
import { AcpAgent } from './agent.ts';

async function inProcess(env, flags) {
  const agent = new AcpAgent();
  const engine = await createEngine({ env, flags, unsavedFiles: agent.unsavedFiles });
  onTestFinished(() => engine.close());
  const [up, down] = [new TransformStream(), new TransformStream()];
  agent.serve(connect(engine)).connect(ndJsonStream(down.writable, up.readable));
  return { stream: ndJsonStream(up.writable, down.readable), close: () => engine.close() };
}

/** The SDK's own client as an editor. `buffers` are its unsaved files, and `choose` answers a permission request. */
async function startEditor({
  files,
  cwd = makeProject(files),
  script,
  flags,
  env: given,
  capabilities,
  choose = () => 'allow',
  start = inProcess,
} = {}) {
  const model = await startModelServer(script);
  onTestFinished(model.close);
  const env = { ...(given ?? testEnv()), ...model.env };
  const { stream, close } = await start(env, flags);
  const [updates, asked, buffers] = [[], [], new Map()];
  const { agent } = acpClient()
    .onNotification('session/update', ({ params }) => void updates.push(params.update))
    .onRequest('session/request_permission', async ({ params, signal }) => {
      asked.push(params);
      const optionId = await choose(params, signal);
      return { outcome: optionId ? { outcome: 'selected', optionId } : { outcome: 'cancelled' } };
    })
    .onRequest('elicitation/create', ({ params }) => ({
      action: 'accept',
      content: { choice: params.requestedSchema.properties.choice.enum[1] },
    }))
    .onRequest('fs/read_text_file', ({ params: { path } }) => {
      if (!buffers.has(path) && !existsSync(path)) throw RequestError.resourceNotFound(path);
      return { content: buffers.get(path) ?? readFileSync(path, 'utf8') };
    })
    .connect(stream);
  const clientCapabilities = { fs: { readTextFile: true, writeTextFile: true }, ...capabilities };
  await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities });
  const of = (kind) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
  const editor = {
    ...{ agent, model, env, cwd, updates, asked, buffers, of, close },
    sessionId: '',
    async open(mcpServers = []) {
      const opened = await agent.request('session/new', { cwd, mcpServers });
      editor.sessionId = opened.sessionId;
      return opened;
    },
    async prompt(text = 'Go.', ...more) {
      if (!editor.sessionId) await editor.open();
      return agent.request('session/prompt', {
        sessionId: editor.sessionId,
        prompt: [{ type: 'text', text }, ...more],
      });
    },
    said: (kind = 'agent_message_chunk') =>
      of(kind)
        .map(({ content }) => content.text)
        .join(''),
    /** Each row with its updates applied. */
    rows: () =>
      of('tool_call').map((row) =>
        Object.assign({}, row, ...of('tool_call_update').filter(({ toolCallId }) => toolCallId === row.toolCallId)),
      ),
    read: (path) => readFileSync(join(cwd, path), 'utf8'),
  };
  return editor;
}

const read = call('read_file', { path: 'a.txt' });
const edit = (old_string, new_string) => call('edit_file', { path: 'a.txt', old_string, new_string });

test('the built command streams a turn with a plan and a reviewed diff, and ends with its input', async () => {
  let child;
  const start = (env) => {
    child = spawn(process.execPath, [packagePath('bin/tenon.js'), 'acp'], { env, stdio: ['pipe', 'pipe', 'inherit'] });
    onTestFinished(() => void child.kill());
    return { stream: ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)) };
  };
  const todos = [{ content: 'Fix it', status: 'in_progress' }];
  const script = [
    { reasoning: 'Hmm.', text: ['Let me ', 'look.'], ...read },
    call('todo_write', { todos }),
    edit('one', 'two'),
    'Fixed.',
  ];
  const editor = await startEditor({ files: { 'a.txt': 'one\n' }, script, start });
  expect(await editor.prompt()).toMatchObject({
    stopReason: 'end_turn',
    _meta: { tenon: { changedFiles: ['a.txt'] } },
  });

  const path = join(editor.cwd, 'a.txt');
  const diff = { type: 'diff', path, oldText: 'one\n', newText: 'two\n' };
  expect([editor.said('agent_thought_chunk'), editor.said(), editor.read('a.txt')]).toEqual([
    'Hmm.',
    'Let me look.Fixed.',
    'two\n',
  ]);
  expect(editor.of('plan')).toMatchObject([{ entries: todos }]);
  expect(editor.asked).toMatchObject([{ toolCall: { toolCallId: editor.rows()[2].toolCallId, content: [diff] } }]);
  expect(editor.rows().slice(0, 3)).toMatchObject([
    { kind: 'read', status: 'completed', locations: [{ path }] },
    { status: 'completed' },
    { kind: 'edit', title: 'Edit a.txt', status: 'completed', content: [diff] },
  ]);
  child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('a denial, an unknown answer and a failed request allow nothing, and "always" is remembered', async () => {
  const answers = [() => 'deny', () => 'bogus', () => Promise.reject(new Error('No UI')), () => 'session'];
  const script = ['a', 'b', 'c', 'd', 'e'].map((name) => call('run_command', { command: `mkdir ${name}` }));
  const editor = await startEditor({ script, choose: () => answers.shift()() });
  await editor.prompt();
  expect(editor.asked).toHaveLength(4);
  expect(
    editor
      .rows()
      .slice(0, 5)
      .map(({ status }) => status),
  ).toEqual(['failed', 'failed', 'failed', 'completed', 'completed']);
  expect(['a', 'b', 'c', 'd', 'e'].filter((name) => existsSync(join(editor.cwd, name)))).toEqual(['d', 'e']);
});

test('an unsaved buffer is never overwritten: not by an edit, not while its card waits, and not by undo', async () => {
  const cwd = join(tempFolder(), 'link');
  symlinkSync(makeProject({ 'a.txt': '\uFEFFone\r\n' }), cwd);
  const path = join(cwd, 'a.txt');
  let typed = '';
  const choose = () => {
    if (typed) editor.buffers.set(path, typed);
    return 'allow';
  };
  const editor = await startEditor({ cwd, script: [read, edit('one', 'two')], choose });
  const refusal = /The editor has unsaved changes to a\.txt/;
  editor.buffers.set(path, 'one\nmine\n');
  await editor.prompt();
  expect([editor.asked, editor.model.results().at(-1)]).toEqual([[], expect.stringMatching(refusal)]);

  editor.buffers.set(path, 'one');
  typed = 'typed meanwhile';
  editor.model.push(edit('one', 'three'));
  await editor.prompt();
  expect([editor.asked.length, editor.model.results().at(-1)]).toEqual([1, expect.stringMatching(refusal)]);

  // A buffer that has only not been reloaded holds nothing to lose.
  editor.buffers.set(path, 'one\n');
  typed = '';
  editor.model.push(edit('one', 'four'), edit('four', 'five'));
  await editor.prompt();
  editor.buffers.set(path, 'five\nmine\n');
  await expect(editor.prompt('/undo')).rejects.toThrow(refusal);
  expect(editor.read('a.txt')).toBe('\uFEFFfive\r\n');
  editor.buffers.clear();
  await editor.prompt('/undo');
  expect(editor.read('a.txt')).toBe('\uFEFFone\r\n');
});

test('when a command changes a file with unsaved changes, the user’s save stays and no version is lost', async () => {
  const script = [call('run_command', { command: 'echo command > a.txt' })];
  const editor = await startEditor({ files: { 'a.txt': 'saved\n' }, script });
  const { cwd, env, buffers } = editor;
  buffers.set(join(cwd, 'a.txt'), 'typed\n');
  await editor.prompt();
  expect(editor.read('a.txt')).toBe('command\n');
  await expect(editor.prompt('/undo')).rejects.toThrow('unsaved changes');
  writeFiles(cwd, { 'a.txt': 'typed\n' });
  buffers.clear();
  await editor.prompt('/undo');
  expect(editor.read('a.txt')).toBe('typed\n');

  const history = async (...args) => (await runCli(['history', ...args], { cwd, env })).stdout;
  const { id } = JSON.parse(await history('--output', 'json')).find(({ kind }) => kind === 'command');
  expect(await history('show', id)).toMatch(/-saved\n\+command/);
});

test('cancel ends a stream, a waiting request and a prompt that has not begun, and the session goes on', async () => {
  const choose = (_, signal) => once(signal, 'abort').then(() => undefined);
  const editor = await startEditor({
    script: [{ text: 'Thinking', hold: true }, call('write_file', { path: 'a', content: '' })],
    choose,
  });
  const { sessionId } = await editor.open();
  const cancelled = async (ready) => {
    const prompt = editor.prompt();
    await ready?.();
    await editor.agent.notify('session/cancel', { sessionId });
    expect((await prompt).stopReason).toBe('cancelled');
  };
  await cancelled(() => expect.poll(editor.said).toBe('Thinking'));
  await cancelled(() => expect.poll(() => editor.asked).toHaveLength(1));
  editor.model.push({ hold: true });
  await cancelled();
  expect([editor.rows()[0].status, existsSync(join(editor.cwd, 'a'))]).toEqual(['failed', false]);
  expect(editor.model.refused).toEqual([]);
});

test('modes hold for one session, and a loaded session has its mode and its conversation', async () => {
  const write = call('write_file', { path: 'a.txt', content: 'a' });
  const first = await startEditor({ script: [write, 'Planned.', write, 'Written.'] });
  const other = await first.open();
  const { sessionId, modes } = await first.open();
  expect(modes.currentModeId).toBe('manual');
  await first.agent.request('session/set_mode', { sessionId, modeId: 'plan' });
  await first.prompt('Plan.');
  await first.agent.request('session/set_config_option', { sessionId, configId: 'mode', value: 'auto' });
  await first.prompt('Build.');
  expect([first.asked, first.of('current_mode_update').map(({ currentModeId }) => currentModeId)]).toEqual([
    [],
    ['plan', 'auto'],
  ]);
  await expect(first.agent.request('session/set_mode', { sessionId, modeId: 'wild' })).rejects.toThrow(/not a mode/);
  await first.close();

  const { cwd, env } = first;
  const second = await startEditor({ cwd, env });
  const load = (id, folder = cwd) =>
    second.agent.request('session/load', { sessionId: id, cwd: folder, mcpServers: [] });
  expect((await second.agent.request('session/list', { cwd })).sessions).toMatchObject([{ sessionId, title: 'Plan.' }]);
  expect((await load(other.sessionId)).modes.currentModeId).toBe('manual');
  expect((await load(sessionId)).modes.currentModeId).toBe('auto');
  expect([second.said('user_message_chunk'), second.said()]).toEqual(['Plan.Build.', 'Planned.Written.']);
  expect(second.rows().slice(0, 2)).toMatchObject([
    { status: 'failed' },
    { status: 'completed', content: [{ oldText: null, newText: 'a' }] },
  ]);
  await expect(load('none')).rejects.toThrow(/not found/i);
  await expect(load(sessionId, makeProject())).rejects.toThrow(/belongs to/);
});

test("the editor's MCP servers work in an untrusted project, whose own wait for /trust", async () => {
  const server = { command: process.execPath, args: [packagePath('e2e/fixtures/mcp/server.mjs')] };
  const files = { '.mcp.json': JSON.stringify({ mcpServers: { theirs: server } }) };
  const write = (name) => call(`mcp__${name}__write`, { text: 'hello' });
  const editor = await startEditor({ files, script: [write('notes'), write('theirs'), 'Done.', write('theirs')] });
  await editor.open([{ name: 'notes', ...server, env: [] }]);
  await editor.prompt();
  expect(editor.said()).toMatch(/not trusted.*\/trust/);
  await editor.prompt('/trust');
  await editor.prompt();
  expect(editor.model.results()).toEqual(['Wrote.', expect.stringMatching(/^Error/), 'Wrote.']);
  expect(editor.of('available_commands_update')[0].availableCommands.map(({ name }) => name)).toContain('undo');
});

test('links, selections and questions reach the model, and a failure or a limit reaches the editor', async () => {
  const script = [
    call('clarify', { question: 'Which?', choices: ['Red', 'Blue'] }),
    { error: { status: 401 } },
    read,
    read,
    read,
  ];
  const files = { 'a.txt': 'On disk', '.env': 'KEY=hush' };
  const editor = await startEditor({
    files,
    script,
    flags: { maxSteps: 2 },
    capabilities: { elicitation: { form: {} } },
  });
  const uri = (name) => pathToFileURL(join(editor.cwd, name)).href;
  const links = ['a.txt', '.env'].map((name) => ({ type: 'resource_link', name, uri: uri(name) }));
  const selection = { type: 'resource', resource: { uri: `${uri('b.ts')}#L3:4`, text: 'Selected' } };
  await expect(editor.prompt('Explain', ...links, selection)).rejects.toThrow(/key|401/i);
  const sent = textOf(editor.model.requests[0].messages.at(-1));
  expect(sent).toMatch(/b\.ts:3-4:\nSelected.*On disk/s);
  expect([sent.includes('hush'), editor.model.results()[0]]).toEqual([false, expect.stringContaining('Blue')]);
  expect((await editor.prompt()).stopReason).toBe('max_turn_requests');
  await expect(editor.prompt('Hear', { type: 'audio', mimeType: 'audio/wav', data: '' })).rejects.toThrow(
    /not audio\/wav/,
  );
});

test("a connection is asked about in a row of its own, and the checks' evidence is shown", async () => {
  const server = createServer((_, response) => response.end('pong')).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const cwd = makeProject({ 'package.json': '{"scripts":{"test":"node --test"}}' });
  writeFiles(cwd, { 'a.test.js': "require('node:test')('adds', () => {});" });
  const command = `curl -s --noproxy '' http://localhost:${server.address().port}/ > a.js`;
  const flags = { approval: 'auto', gate: { enabled: true, checkers: ['test'] } };
  const editor = await startEditor({ cwd, flags, script: [call('run_command', { command })] });
  const { _meta } = await editor.prompt();
  expect([editor.read('a.js'), _meta.tenon.verdict]).toEqual(['pong', 'green']);
  expect(editor.rows()).toMatchObject([
    { kind: 'execute', title: `Run ${command}`, status: 'completed' },
    { kind: 'fetch', toolCallId: editor.asked[0].toolCall.toolCallId, status: 'completed' },
    { title: _meta.tenon.evidence.summary, status: 'completed' },
  ]);
});

test("the first prompt offers once to import other assistants' rules", async () => {
  const HOME = makeProject({ '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Bash(rm:*)'] } }) });
  const editor = await startEditor({ env: { ...testEnv(), HOME } });
  await editor.prompt();
  await editor.open();
  await editor.prompt();
  expect(editor.said().match(/\/import lists them/g)).toHaveLength(1);
});
