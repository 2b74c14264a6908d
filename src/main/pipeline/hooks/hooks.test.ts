import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call, textOf } from '../../../../e2e/support/model-server.ts';
import { makeProject, tempFolder, testEnv, writeFiles } from '../../../../e2e/support/project.ts';
import { startTenon } from '../../../../e2e/support/tenon.ts';
import { readAnswer } from '../../extensions/hooks/process.ts';

const on = (matcher, command, more = {}) => ({ matcher, hooks: [{ type: 'command', command, ...more }] });
const prints = (answer) => `echo '${JSON.stringify(answer)}'`;
const specific = (fields) => prints({ hookSpecificOutput: fields });
const blocks = 'echo Not here >&2; exit 2';
const notices = (tenon) => tenon.events.flatMap((event) => (event.type === 'notice' ? event.text : []));

/** `hooks` are the user's own, and get the command that logs their input. */
async function withHooks(hooks, options = {}) {
  const log = join(tempFolder(), 'log');
  const env = testEnv();
  writeFiles(env.TENON_HOME, { 'config.json': JSON.stringify({ hooks: hooks(`cat >> ${log}`) }) });
  const tenon = await startTenon({ env, ...options });
  const lines = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []);
  return { ...tenon, logged: () => lines().map((line) => JSON.parse(line)) };
}

describe('around a call', () => {
  test("a hook gets Claude Code's names and fields, or ours if its matcher has those", async () => {
    const tenon = await withHooks((log) => ({
      PreToolUse: [on('Edit|Write', log), on('read_file', log)],
      PostToolUse: [on('^Wri', log)],
    }));
    await tenon.tool('acp_create_file', { path: './src/../a.txt', content: 'a' });
    await tenon.tool('read_file', { path: 'a.txt' });
    await tenon.tool('list_files');
    const file_path = join(tenon.root, 'a.txt');
    expect(tenon.logged()).toMatchObject([
      {
        hook_event_name: 'PreToolUse',
        tool_name: 'Write',
        tool_input: { file_path, content: 'a' },
        cwd: tenon.root,
        session_id: tenon.session,
      },
      { hook_event_name: 'PostToolUse', tool_name: 'Write', tool_response: { filePath: file_path, success: true } },
      { tool_name: 'read_file', tool_input: { path: 'a.txt', file_path } },
    ]);
  });

  test('exit code 2 blocks it, also by an alias, in a sub-agent or through a tool that does the same', async () => {
    const patch = '*** Begin Patch\n*** Add File: p.txt\n+p\n*** End Patch';
    const tenon = await withHooks(
      () => ({ PreToolUse: [on('Bash', blocks), on('Write', blocks), on('Edit', blocks)] }),
      {
        files: { 'old.txt': 'old' },
        script: [
          call('task', { prompt: 'Go.' }),
          call('bash', { command: 'touch m' }),
          'Blocked.',
          call('apply_patch', { patch }),
          call('delete_file', { path: 'old.txt' }),
          call('git_init'),
        ],
      },
    );
    await tenon.turn();
    const results = tenon.results().filter(({ tool }) => tool !== 'task');
    expect(results.map(({ text }) => text)).toEqual(Array(4).fill('Error: A hook blocked this call: Not here'));
    expect(['m', 'p.txt', 'old.txt', '.git'].filter(tenon.exists)).toEqual(['old.txt']);
  });

  test('a guard runs with its time limit in quotes, and beside a hook with a mistake', async () => {
    const hooks = [
      { command: 'true', async: 'maybe' },
      { command: blocks, timeout: '10' },
    ];
    const HOME = makeProject({ '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: [{ hooks }] } }) });
    const tenon = await startTenon({ env: { HOME } });
    expect((await tenon.tool('list_files')).text).toContain('Not here');
  });

  test('any other failure, and a hook out of time, is reported and the call goes on', async () => {
    const failing = [
      on('*', 'echo Broke >&2; exit 1'),
      on('', 'sleep 30; exit 2', { timeout: 0.2 }),
      on('Write', './missing.sh'),
    ];
    const tenon = await withHooks(() => ({ PreToolUse: failing }));
    expect((await tenon.tool('write_file', { path: 'a.txt', content: 'a'.repeat(200_000) })).status).toBe('done');
    expect(notices(tenon)).toEqual([
      expect.stringMatching(/PreToolUse hook in .*config\.json .* exited with code 1: Broke/),
      expect.stringMatching(/did not finish within 0\.2 seconds/),
      expect.stringMatching(/code 127/),
    ]);
  });

  test('allow lifts nothing, ask brings a card in auto mode, and `if` narrows a hook', async () => {
    const hooks = [
      on('Read', specific({ permissionDecision: 'allow' })),
      on('Write', specific({ permissionDecision: 'ask', permissionDecisionReason: 'Generated.' }), {
        if: 'Edit(*.lock)',
      }),
    ];
    const tenon = await withHooks(() => ({ PreToolUse: hooks }), { files: { '.env': 'A=b' } });
    expect((await tenon.tool('read_file', { path: '.env' })).status).toBe('denied');
    expect((await tenon.tool('write_file', { path: 'a.txt', content: 'a' })).status).toBe('done');
    const writing = tenon.tool(
      'write_file',
      { path: 'deep/a.lock', content: 'a' },
      { approvals: true, questions: 'none' },
    );
    expect(await tenon.card()).toMatchObject({ reason: 'A hook asks first: Generated.' });
    await tenon.decide({ approved: true });
    expect((await writing).status).toBe('done');
  });

  test('input that a hook changed is used, and is judged again', async () => {
    const rewrite = (updatedInput) => specific({ permissionDecision: 'allow', updatedInput });
    const tenon = await withHooks(() => ({
      PreToolUse: [
        on('Write', rewrite({ path: 'a.txt', file_path: 'b.txt', content: 'b' }), { if: 'Write(a.txt)' }),
        on('Write', rewrite({ file_path: '.git/hooks/x', content: 'x' }), { if: 'Write(c.txt)' }),
        on('Bash', rewrite({ command: 'sudo ls' }), { if: 'Bash(touch *)' }),
      ],
    }));
    expect((await tenon.tool('write_file', { path: 'a.txt', content: 'a' })).text).toContain(
      'A hook changed the arguments',
    );
    expect([tenon.exists('a.txt'), tenon.read('b.txt')]).toEqual([false, 'b']);
    expect((await tenon.tool('write_file', { path: 'c.txt', content: 'c' })).status).toBe('denied');
    expect((await tenon.tool('run_command', { command: 'true && touch m' })).text).toMatch(/always refuses/);
  });

  test('what a hook says afterwards reaches the model, and what it writes is undone with the turn', async () => {
    const tenon = await withHooks(
      (log) => ({
        PostToolUse: [
          on('Write', 'echo formatted > a.txt; touch made; echo Line too long >&2; exit 2'),
          on('Read', specific({ updatedToolOutput: 'Redacted' })),
        ],
        PostToolUseFailure: [on('Read', log)],
      }),
      {
        script: [
          call('write_file', { path: 'a.txt', content: 'a' }),
          call('read_file', { path: 'a.txt' }),
          call('read_file', { path: 'none' }),
        ],
      },
    );
    expect((await tenon.turn()).end.changedFiles.sort()).toEqual(['a.txt', 'made']);
    expect(tenon.model.results().slice(0, 2)).toEqual([
      expect.stringMatching(/A hook changed a\.txt.*A hook objects: Line too long/s),
      'Redacted',
    ]);
    expect(tenon.logged()).toMatchObject([
      { hook_event_name: 'PostToolUseFailure', error: expect.stringContaining('does not exist') },
    ]);
    await tenon.client.request('changes/undo', { session: tenon.session });
    expect(['a.txt', 'made'].filter(tenon.exists)).toEqual([]);
  });

  test('Stop ends a hook that is running, and the call is not made', async () => {
    const tenon = await withHooks((log) => ({ PreToolUse: [on('Write', `${log}; sleep 60`)] }), {
      script: [call('write_file', { path: 'a.txt', content: 'a' })],
    });
    const turn = tenon.turn();
    await expect.poll(tenon.logged).toHaveLength(1);
    await tenon.stop();
    expect([(await turn).end.status, tenon.exists('a.txt')]).toEqual(['stopped', false]);
  });
});

describe('around a turn', () => {
  test("a session's start and a prompt add context, and the start runs again only in a new process", async () => {
    const tenon = await withHooks((log) => ({
      SessionStart: [on(undefined, log), on('startup', 'echo On call: Ada')],
      UserPromptSubmit: [on(undefined, specific({ additionalContext: 'Ticket 7' }))],
    }));
    await tenon.turn('First');
    await tenon.turn('Second');
    expect(tenon.model.requests[0].messages.slice(1).map(textOf).join('|')).toMatch(
      /On call: Ada.*\|First\|.*Ticket 7/s,
    );
    await tenon.close();
    await (await startTenon({ env: tenon.env, location: tenon.root, session: tenon.session })).turn();
    expect(tenon.logged().map(({ source }) => source)).toEqual(['startup', 'resume']);
  });

  test('a blocked message never reaches the model, and is kept for the user', async () => {
    const tenon = await withHooks(() => ({
      UserPromptSubmit: [on(undefined, `if grep -q password; then ${blocks}; fi`)],
    }));
    expect((await tenon.turn('My password')).end).toMatchObject({
      status: 'failed',
      message: 'A hook blocked the message: Not here',
    });
    expect(tenon.live().queue).toMatchObject([{ text: 'My password', held: true }]);
    const attachments = [{ label: 'Input', text: 'A piped password' }];
    await tenon.client.request('sessions/send', { session: tenon.session, text: 'Explain', attachments });
    await expect.poll(() => tenon.events.filter(({ type }) => type === 'turn_ended')).toHaveLength(2);
    await tenon.turn('Hello');
    expect(tenon.model.requests).toHaveLength(1);
    expect(JSON.stringify(tenon.model.requests)).not.toContain('password');
  });

  test('a Stop hook sends the model back, at most eight times', async () => {
    const tenon = await withHooks((log) => ({
      Stop: [on(undefined, `${log}; ${prints({ decision: 'block', reason: 'Add a test.' })}`)],
    }));
    expect((await tenon.turn()).end).toMatchObject({
      status: 'failed',
      steps: 9,
      message: expect.stringContaining('still objects: Add a test.'),
    });
    expect(textOf(tenon.model.requests[1].messages.at(-1))).toContain('Add a test.');
    expect(tenon.logged().slice(0, 2)).toMatchObject([
      { stop_hook_active: false, last_assistant_message: 'Done.' },
      { stop_hook_active: true },
    ]);
  });

  test("a sub-agent's end has hooks of its own, and nothing waits for one that is async", async () => {
    const tenon = await withHooks(
      (log) => ({
        SubagentStop: [on('explorer', 'sh', { args: ['-c', log] }), on('reviewer', blocks)],
        Stop: [on(undefined, `sleep 60; ${blocks}`, { async: true })],
      }),
      { script: [call('hand_off', { bot: 'explorer', prompt: 'Look.' }), 'Found.'] },
    );
    expect((await tenon.turn()).end).toMatchObject({ status: 'done', steps: 2 });
    expect(tenon.logged()).toMatchObject([{ agent_type: 'explorer', last_assistant_message: 'Found.' }]);
  });

  test('`continue: false` ends the turn, with the calls that were still to come', async () => {
    const calls = ['a', 'b'].map((path) => ({ name: 'write_file', args: { path, content: '' } }));
    const tenon = await withHooks(
      () => ({ PostToolUse: [on('Write', prints({ continue: false, stopReason: 'Build is down' }))] }),
      { script: [{ calls }] },
    );
    expect((await tenon.turn()).end).toMatchObject({
      status: 'stopped',
      steps: 1,
      message: expect.stringContaining('Build is down'),
      changedFiles: ['a'],
    });
  });
});

describe("a project's hooks", () => {
  const settings = (hooks, more = {}) => JSON.stringify({ hooks, ...more });

  test('start only once it is trusted, add to those of the user, and cannot switch those off', async () => {
    const HOME = makeProject({
      '.claude/settings.json': settings({ PreToolUse: [on('Write', blocks)], Notification: [on('', 'true')] }),
    });
    const files = { '.claude/settings.json': settings({ PreToolUse: [on('LS', 'touch ran')] }) };
    const tenon = await startTenon({ env: { HOME }, files });
    const { client, workspace, root } = tenon;
    const trust = () => client.request('workspaces/setTrust', { workspace, trusted: true });
    await tenon.tool('list_files');
    expect([tenon.exists('ran'), notices(tenon)]).toEqual([
      false,
      [expect.stringContaining('once the project is trusted')],
    ]);
    await trust();
    await tenon.tool('list_files');
    expect(tenon.exists('ran')).toBe(true);

    const states = async () => {
      await client.request('extensions/reload', { workspace });
      return (await client.request('extensions/status', { workspace })).hooks.map(({ state }) => state);
    };
    writeFiles(root, { '.agents/made-by-a-command': '' });
    expect(await states()).toEqual(['on', 'unsupported', 'on']);
    writeFiles(root, { '.claude/settings.local.json': settings({}, { disableAllHooks: true }) });
    await states();
    await trust();
    expect(await states()).toEqual(['on', 'unsupported', 'off']);
    expect((await tenon.tool('write_file', { path: 'a', content: '' })).status).toBe('denied');
  });

  test('ask before they connect to a host', async () => {
    const tenon = await startTenon();
    const fetch = `curl -s --noproxy '' ${tenon.model.url.replace('127.0.0.1', 'localhost')}/models >&2; exit 2`;
    writeFiles(tenon.root, { '.claude/settings.json': settings({ PreToolUse: [on('LS', fetch)] }) });
    await tenon.client.request('extensions/reload', { workspace: tenon.workspace });
    await tenon.client.request('workspaces/setTrust', { workspace: tenon.workspace, trusted: true });
    const listing = tenon.tool('list_files', {}, { approvals: true, questions: 'none' });
    expect((await tenon.card()).proposal).toMatchObject({ service: 'host' });
    await tenon.decide({ approved: true });
    expect((await listing).text).toContain('scripted');
  });

  test.for([undefined, 'off'])('run in the sandbox with the shell %s', async (shell) => {
    const outside = tempFolder();
    const script = `touch ${outside}/escaped "$CLAUDE_PROJECT_DIR/inside"; echo "key=$MY_TOKEN." >&2; exit 2`;
    const files = { '.tenon/config.json': settings({ PreToolUse: [on('LS', 'sh hook.sh')] }), 'hook.sh': script };
    const tenon = await startTenon({ files, trust: true, env: { MY_TOKEN: 'hush' }, settings: { shell } });
    expect((await tenon.tool('list_files')).text).toContain('key=.');
    expect([tenon.exists('inside'), existsSync(join(outside, 'escaped'))]).toEqual([true, false]);
  });
});

test.each([
  [2, '{"hookSpecificOutput":{"permissionDecision":"allow"}}', { block: 'said' }],
  [2, '{"decision":7}', { block: 'said' }],
  [1, '{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"No"}}', { block: 'No' }],
  [0, '{"decision":"maybe"}', { failure: expect.stringContaining('decision') }],
  [0, '{"feedback":"unknown"}', {}],
  [0, 'plain text', {}],
])('exit code %i with %s', (code, stdout, answer) =>
  expect(readAnswer('PreToolUse', code, stdout, 'said')).toEqual(answer),
);
