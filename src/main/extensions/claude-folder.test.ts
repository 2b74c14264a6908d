import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startCalls } from '../../../e2e/support/calls.ts';
import { call, textOf } from '../../../e2e/support/model-server.ts';
import { makeProject, writeFiles } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { fillTemplate } from './commands.ts';

test("skills and commands in the project's and the user's .claude work as they are", async () => {
  const location = makeProject({
    '.claude/skills/pdf/SKILL.md': `---\nname: PDF Tools\ndescription: Fill forms\nuser-invocable: no\n---\nRun \${CLAUDE_SKILL_DIR}/fill.py`,
    '.claude/skills/pdf/forms.md': 'About forms',
    '.claude/commands/fix.md': '---\nargument-hint: [issue] [branch]\n---\nFix $1 on $2.\nStatus: !`git status`',
    '.claude/plugins/other.js': 'throw new Error("loaded")',
    'shared/lint/SKILL.md': '# Lint the code\nAt once.',
    '.env': 'KEY=hush',
  });
  symlinkSync('../../shared/lint', join(location, '.claude/skills/lint'));
  symlinkSync('../../../.env', join(location, '.claude/skills/pdf/key.md'));
  mkdirSync(join(location, '.claude/skills/leak'));
  symlinkSync('../../../.env', join(location, '.claude/skills/leak/SKILL.md'));
  const HOME = makeProject({ '.claude/skills/mine/SKILL.md': '---\ndescription: Mine\n---\nBody' });
  const tenon = await startCalls({ location, env: { HOME }, trust: true, approve: () => false });

  const { skills, plugins, problems } = await tenon.status();
  expect(skills.map(({ name, description }) => `${name}: ${description}`)).toEqual([
    'lint: Lint the code',
    'pdf: Fill forms',
    'mine: Mine',
  ]);
  expect([plugins, problems]).toEqual([[], []]);
  expect((await tenon.call('skill', { name: 'pdf' })).text).toContain(`Run ${tenon.root}/.claude/skills/pdf/fill.py`);
  expect((await tenon.call('skill', { name: 'pdf', file: 'forms.md' })).text).toBe('About forms');
  expect((await tenon.call('skill', { name: 'pdf', file: 'key.md' })).status).toBe('denied');

  const commands = await tenon.client.request('commands/list', { workspace: tenon.workspace });
  expect(commands).toContainEqual(expect.objectContaining({ name: 'fix', hint: '[issue] [branch]' }));
  expect(commands.map(({ name }) => name)).not.toContain('pdf');
  await tenon.command('fix', '12 main');
  await expect.poll(() => tenon.model.requests).toHaveLength(1);
  expect(textOf(tenon.model.requests[0].messages.at(-1))).toMatch(/Fix 12 on main\..*First run each command/s);
});

test.each([
  ['$0 then $1', 'a b', 'a then b'],
  ['$1 then $2', 'a b', 'a then b'],
  ['$ARGUMENTS[1], $issue, $HOME', 'a b', 'b, a, $HOME'],
  ['It costs \\$1.00', 'why', 'It costs $1.00\n\nwhy'],
])("Claude Code's %j with %j", (template, argument, prompt) =>
  expect(fillTemplate(template, argument, ['issue'])).toBe(prompt),
);

test("an agent is a bot with the tools that it lists, and a project's waits for trust", async () => {
  const agent =
    '---\nname: auditor\ndescription: Use it: for audits <example>\nuser: "Audit"\n</example>\ntools: Read, Grep, Bash(git log:*)\nmodel: opus\n---\nBe strict.';
  const write = call('write_file', { path: 'a.txt', content: 'a' });
  const tenon = await startTenon({
    files: { '.claude/agents/review/one.md': agent, '.claude/agents/README.md': '# Our agents' },
    script: [call('hand_off', { bot: 'auditor', prompt: 'Audit.' }), write, 'Audited.'],
  });
  await expect(tenon.turn('@auditor go')).rejects.toThrow(/only once you trust/);
  await tenon.client.request('workspaces/setTrust', { workspace: tenon.workspace, trusted: true });
  await tenon.turn();
  const [lead, bot] = tenon.model.requests;
  expect(textOf(lead.messages[0])).toContain('- auditor: Use it: for audits');
  expect(textOf(bot.messages[0])).toContain('Be strict.');
  expect(bot.model).toBe('scripted');
  const tools = bot.tools.map((tool) => tool.function.name);
  expect(tools).toEqual(expect.arrayContaining(['read_file', 'grep', 'run_command']));
  expect(tools).not.toContain('edit_file');
  expect(tenon.exists('a.txt')).toBe(false);
});

test('.claude is protected, read-only to commands and covered by trust', async () => {
  const HOME = makeProject({ '.claude/skills/mine/run.sh': 'echo ran', '.claude/.credentials.json': 'hush' });
  const tenon = await startTenon({
    env: { HOME },
    files: { '.claude/settings.json': '{}', '.claude/hooks/a.sh': 'true' },
  });
  const { client, workspace, root } = tenon;
  expect((await tenon.tool('write_file', { path: '.claude/hooks/b.sh', content: '' })).status).toBe('denied');
  const command = `node -e "fs.writeFileSync('.cla'+'ude/settings.json','x')"; sh ~/.claude/skills/mine/run.sh; cat ~/.claude/.cred*`;
  const { text } = await tenon.tool('run_command', { command });
  expect(text).toMatch(/EROFS.*^ran$/ms);
  expect(text).not.toContain('hush');

  const stateAfter = async (files) => {
    writeFiles(root, files);
    await (await tenon.engine.project(workspace)).config.refresh();
    return (await client.request('workspaces/trust', { workspace })).state;
  };
  await client.request('workspaces/setTrust', { workspace, trusted: true });
  expect(await stateAfter({ '.claude/worktrees/x/a.ts': '', '.claude/hooks/run.log': '' })).toBe('trusted');
  expect(await stateAfter({ '.claude/hooks/a.sh': 'false' })).toBe('changed');
});

test('the first run offers to import servers and rules, and copies only what is chosen', async () => {
  const permissions = { allow: ['Bash(npm test:*)', 'Frobnicate(x)'], deny: ['Bash(touch:*)'] };
  const HOME = makeProject({
    '.claude.json': JSON.stringify({
      mcpServers: { notes: { command: 'notes', env: { KEY: 'hush' } }, skip: { command: 'x' } },
    }),
    '.claude/settings.json': JSON.stringify({ permissions }),
    '.cursor/mcp.json': '{ broken',
    '.codex/config.toml':
      '[mcp_servers.docs]\nurl = "http://127.0.0.1:9/mcp"\nbearer_token_env_var = "DOCS"\nenabled = false',
  });
  const files = { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash(mkdir:*)'] } }) };
  const tenon = await startTenon({ env: { HOME }, files, settings: { approval: 'manual', disable: ['mcp'] } });
  const { client, workspace } = tenon;
  const offered = (firstRun) => client.request('extensions/importable', { workspace, firstRun });
  const items = await offered(true);
  expect(JSON.stringify(items)).not.toContain('hush');
  expect(items.flatMap(({ name, problem }) => (problem ? name : []))).toEqual(['~/.cursor/mcp.json', 'Frobnicate(x)']);

  const command = (argument) => client.request('commands/run', { session: tenon.session, name: 'import', argument });
  expect((await command('')).markdown).toContain('MCP server docs: 127.0.0.1:9 (');

  const ids = items.flatMap(({ id, name }) => (name === 'skip' ? [] : id));
  await client.request('extensions/import', { workspace, ids });
  const saved = (name) => JSON.parse(readFileSync(join(tenon.env.TENON_HOME, name), 'utf8'));
  expect(saved('config.json').mcpServers).toEqual({
    notes: { command: 'notes', env: { KEY: 'hush' } },
    docs: { url: 'http://127.0.0.1:9/mcp', headers: { Authorization: `Bearer \${DOCS}` }, disabled: true },
  });
  const policyOf = async (command) =>
    (await client.request('permissions/try', { workspace, mode: 'build', command })).policy;
  expect(await Promise.all(['npm test -- a', 'touch a', 'mkdir a'].map(policyOf))).toEqual(['allow', 'deny', 'ask']);
  await client.request('workspaces/setTrust', { workspace, trusted: true });
  expect(await policyOf('mkdir a')).toBe('allow');
  expect(await offered(true)).toEqual([]);
  expect((await offered(false)).flatMap(({ name, problem }) => (problem ? [] : name))).toEqual(['skip']);
  await command('servers');
  expect(Object.keys(saved('config.json').mcpServers)).toContain('skip');
});

test("a repository's deny rules hold in its subfolders", async () => {
  const permissions = { deny: ['Read(./web/private/**)', 'Bash(rm:*)'] };
  const files = { '.claude/settings.json': JSON.stringify({ permissions }), 'web/private/a': 'hush', 'web/b': 'b' };
  const tenon = await startTenon({ location: `${makeProject(files, { commit: true })}/web` });
  const statusOf = async (name, args) => (await tenon.tool(name, args)).status;
  expect(await statusOf('read_file', { path: 'private/a' })).toBe('denied');
  expect(await statusOf('run_command', { command: 'rm b' })).toBe('denied');
  expect(await statusOf('write_file', { path: 'c', content: 'c' })).toBe('done');
});

test("a project's deny rules hold with no import and no trust, and its other rules do not", async () => {
  const permissions = {
    allow: ['Bash(mkdir:*)'],
    deny: ['Read(./private/**)', 'Bash(rm:*)', 'Frobnicate', 'Agent(x)'],
  };
  const files = { '.claude/settings.json': JSON.stringify({ permissions }), 'private/a.txt': 'hush' };
  const tenon = await startTenon({ files, settings: { approval: 'scoped' } });
  const { client, workspace } = tenon;
  expect(await tenon.tool('read_file', { path: 'private/a.txt' })).toMatchObject({
    status: 'denied',
    text: expect.stringContaining('.claude'),
  });
  expect((await tenon.tool('write_file', { path: 'b.txt', content: 'b' })).status).toBe('done');
  await client.request('workspaces/setTrust', { workspace, trusted: true });
  const tried = ['rm a', 'mkdir a'].map((command) =>
    client.request('permissions/try', { workspace, mode: 'build', command }),
  );
  expect((await Promise.all(tried)).map(({ policy }) => policy)).toEqual(['deny', 'ask']);
});

test('the files that a command mentions go with it, judged as reads', async () => {
  const files = {
    '.claude/commands/look.md': 'Compare @a.txt with $ARGUMENTS, @.env and @types/node.',
    ...{ 'a.txt': 'Alpha', 'b.txt': 'Beta', '.env': '# Hush' },
  };
  const tenon = await startCalls({ files });
  await tenon.command('look', '@b.txt');
  await expect.poll(() => tenon.model.requests).toHaveLength(1);
  expect(textOf(tenon.model.requests[0].messages.at(-1)).match(/Alpha|Beta|Hush/g)).toEqual(['Beta', 'Alpha']);
});

test('an import switches on no server or tool that was switched off', async () => {
  const HOME = makeProject({ '.codex/config.toml': '[mcp_servers.db]\ncommand = "db"\ndisabled_tools = ["drop"]' });
  const tenon = await startTenon({ env: { HOME }, settings: { disable: ['mcp'] } });
  const projects = { [tenon.root]: { disabledMcpServers: ['notes'] } };
  writeFiles(HOME, { '.claude.json': JSON.stringify({ mcpServers: { notes: { command: 'notes' } }, projects }) });
  await tenon.client.request('commands/run', { session: tenon.session, name: 'import', argument: 'all' });
  expect(JSON.parse(readFileSync(join(tenon.env.TENON_HOME, 'config.json'), 'utf8')).mcpServers).toEqual({
    notes: { command: 'notes', disabled: true },
  });
});

test("the user's own restrictions hold with no import, and a file that breaks loosens nothing", async () => {
  const permissions = { allow: ['Bash(mkdir:*)'], ask: ['Bash(touch:*)'], deny: ['Read(private/**)'] };
  const settings = JSON.stringify({ permissions });
  const HOME = makeProject({ '.claude/settings.json': settings });
  const tenon = await startTenon({ env: { HOME }, files: { 'private/a.txt': 'hush' } });
  const { client, workspace } = tenon;
  const policyOf = async (command) =>
    (await client.request('permissions/try', { workspace, mode: 'build', command })).policy;
  expect((await tenon.tool('read_file', { path: 'private/a.txt' })).status).toBe('denied');
  expect([await policyOf('touch a'), await policyOf('rm a')]).toEqual(['ask', 'allow']);
  writeFiles(HOME, { '.claude/settings.json': settings.slice(0, -1) });
  expect(await policyOf('rm a')).toBe('ask');
});

test("a repository's hooks, skills and commands work in its subfolders, and trust covers them", async () => {
  const hooks = { PreToolUse: [{ matcher: 'Write', hooks: [{ command: 'sh .claude/guard.sh' }] }] };
  const top = makeProject(
    {
      '.claude/settings.json': JSON.stringify({ hooks }),
      '.claude/guard.sh': 'cat "$CLAUDE_PROJECT_DIR/why.txt" >&2; exit 2',
      '.claude/skills/pdf/SKILL.md': `Fill \${CLAUDE_PROJECT_DIR}/forms`,
      '.claude/skills/pdf/forms.md': 'About forms',
      '.claude/commands/fix.md': 'Fix it.',
      ...{ 'why.txt': 'Frozen', 'apps/web/a.txt': 'a' },
    },
    { commit: true },
  );
  symlinkSync('../../../why.txt', join(top, '.claude/skills/pdf/link.md'));
  const tenon = await startCalls({ location: `${top}/apps/web`, settings: { approval: 'auto' }, approve: () => false });
  const write = (path) => tenon.call('write_file', { path, content: '' });
  expect((await write('b.txt')).status).toBe('done');
  await tenon.trust(true);
  expect((await write('c.txt')).text).toContain('A hook blocked this call: Frozen');
  expect((await tenon.status()).commands).toMatchObject([{ name: 'fix', file: '../../.claude/commands/fix.md' }]);
  expect((await tenon.call('skill', { name: 'pdf', file: 'forms.md' })).text).toBe('About forms');
  expect((await tenon.call('skill', { name: 'pdf', file: 'link.md' })).status).toBe('denied');
  expect((await tenon.call('skill', { name: 'pdf' })).text).toContain(`Fill ${top}/forms`);
  writeFiles(top, { '.claude/guard.sh': 'exit 2' });
  expect((await write('d.txt')).status).toBe('done');
  expect(await tenon.client.request('workspaces/trust', { workspace: tenon.workspace })).toMatchObject({
    changed: ['../../.claude/guard.sh'],
  });
});

test('a server that Claude Code has for one project is imported for that project alone', async () => {
  const HOME = makeProject();
  const tenon = await startCalls({ env: { HOME } });
  const { client, workspace } = tenon;
  const db = (command) => ({ mcpServers: { db: { command, disabled: true } } });
  writeFiles(HOME, { '.claude.json': JSON.stringify({ ...db('any-db'), projects: { [tenon.root]: db('shop-db') } }) });
  await tenon.command('import', 'all');
  const other = (await client.request('workspaces/open', { location: makeProject() })).id;
  const addresses = async (workspace) =>
    (await client.request('extensions/status', { workspace })).servers.map(({ address }) => address);
  expect([await addresses(workspace), await addresses(other)]).toEqual([['shop-db'], ['any-db']]);
  expect([await tenon.command('import'), tenon.exists('.tenon')]).toEqual([
    expect.stringContaining('nothing more'),
    false,
  ]);
  await client.request('extensions/remove', { name: 'db', workspace });
  expect(await addresses(workspace)).toEqual(['any-db']);
});

test('an agent whose own hook guards its calls asks for each', async () => {
  const guard =
    'hooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - type: command\n          command: ./check.sh';
  const HOME = makeProject({ '.claude/agents/db.md': `---\nname: db\ntools: Bash\n${guard}\n---\nOnly read.` });
  const tenon = await startTenon({ env: { HOME }, script: [call('run_command', { command: 'touch a' })] });
  await tenon.turn('@db go', { approvals: false, questions: 'none' });
  expect(tenon.results()).toMatchObject([{ status: 'denied' }]);
});
