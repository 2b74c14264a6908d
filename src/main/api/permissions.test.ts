import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { textOf } from '../../../e2e/support/model-server.ts';
import { needs } from '../../../e2e/support/needs.ts';
import { git, makeProject, tempFolder, testEnv, writeFiles } from '../../../e2e/support/project.ts';
import { startTenon, type TenonOptions } from '../../../e2e/support/tenon.ts';

const user = { approvals: true, questions: 'none' } as const;

async function withRules(rules: object | string, options: TenonOptions = {}) {
  const { HOME, TENON_HOME = '' } = testEnv();
  const write = (file: object | string) =>
    writeFiles(TENON_HOME, { 'permissions.json': typeof file === 'string' ? file : JSON.stringify(file) });
  write(rules);
  const tenon = await startTenon({
    ...options,
    env: { HOME, TENON_HOME },
    settings: { approval: 'manual', ...options.settings },
  });
  const where = { workspace: tenon.workspace, session: tenon.session };
  return {
    ...tenon,
    write,
    where,
    saved: () => readFileSync(join(TENON_HOME, 'permissions.json'), 'utf8'),
    status: async (command: string, more = {}) => (await tenon.tool('run_command', { command, ...more })).status,
    list: () => tenon.client.request('permissions/list', { ...where, mode: 'build' }),
  };
}

describe.runIf(process.platform === 'linux' && needs('bwrap'))('rules, with real commands', () => {
  test('a command that searches shows no file that a rule denies', async () => {
    const location = makeProject({ 'private/a.txt': 'pin 1234\n', 'b.txt': 'pin?\n' }, { commit: true });
    const { tool, status, client, session, where } = await withRules({ read: { 'private/**': 'deny' } }, { location });
    const lines = ['grep -r pin . --exclude-dir=.git', 'cat b.txt */a.txt', 'cd private && cat ../b.txt a.txt'];
    for (const line of lines) expect(await status(line), line).toBe('denied');
    const run = async (command) => (await tool('run_command', { command })).text;
    await client.request('permissions/set', {
      ...where,
      layer: 'user',
      key: 'run_command',
      pattern: 'grep *',
      policy: 'allow',
    });
    expect(await run(lines[0])).toMatch(/^(?!.*1234).*pin\?/s);
    await client.request('sessions/configure', { session, patch: { approval: 'auto' } });
    for (const line of lines.slice(0, 2)) expect(await run(line), line).toMatch(/^(?!.*1234).*pin\?/s);
    symlinkSync('private/a.txt', join(location, 'link'));
    for (const line of [lines[2], 'cat link']) expect(await run(line), line).toMatch(/^(?!.*1234).*Permission denied/s);
    expect(await run('git show')).toContain('Use grep, git_diff or read_file');
    expect(await run('git log --format=%s; cat b.txt')).toBe('Start\npin?\nExit code 0');
  });

  test('no part of a chain runs before all of it is approved', async () => {
    const { status, exists, tool, card, decide } = await withRules(
      { run_command: { 'ls *': 'allow' } },
      { files: { 'src/a': '' } },
    );
    for (const line of [
      'ls . && touch m',
      'ls .; touch m',
      'ls . | tee m',
      'ls .\ntouch m',
      'ls $(touch m)',
      'ls ("',
    ]) {
      expect(await status(line), line).toBe('denied');
    }
    expect([await status('ls . && ls src'), await status("ls 'a && b'")]).toEqual(['done', 'done']);
    const asked = tool('run_command', { command: 'ls . && touch m' }, user);
    await card();
    expect(exists('m')).toBe(false);
    await decide({ approved: true });
    await asked;
    expect(exists('m')).toBe(true);
  });

  test('an ask rule holds for other spellings', async () => {
    const location = makeProject({ 'src/a': '' }, { commit: true });
    const { status } = await withRules({ run_command: { '*': 'allow', 'git tag *': 'ask' } }, { location });
    for (const line of [
      'TZ=UTC git tag t',
      'git -C . tag t',
      'cd src && git tag t',
      'env git tag t',
      '/usr/bin/git tag t',
    ]) {
      expect(await status(line), line).toBe('denied');
    }
    expect([await status('git log'), git(location, 'tag')]).toEqual(['done', '']);
  });

  test('a redirect is a write', async () => {
    const rules = { run_command: { 'cat *': 'allow' }, edit: 'ask' };
    const { tool, status, exists, client, session } = await withRules(rules, { files: { 'a.txt': 'a' } });
    const copy = async () => (await tool('run_command', { command: 'cat a.txt > b.txt' })).text;
    expect(await copy()).toContain('It writes to b.txt.');
    expect(await status('cat a.txt 2>/dev/null')).toBe('done');
    await client.request('sessions/configure', { session, patch: { mode: 'plan' } });
    expect(await copy()).toContain('not allowed in plan mode');
    expect(exists('b.txt')).toBe(false);
  });

  test('"always allow" lasts for the session, or for the project', async () => {
    const first = await withRules({});
    for (const [command, always] of [
      ['touch a', 'session'],
      ['mkdir -p b', 'project'],
    ] as const) {
      const asked = first.tool('run_command', { command, network: true }, user);
      await first.decide({ approved: true, always });
      await asked;
      expect(await first.status(`${command}2`, { network: true })).toBe('done');
    }
    await first.close();
    const later = async (location: string, command: string) =>
      (await (await startTenon({ env: first.env, location })).tool('run_command', { command, network: true })).status;
    expect(await later(first.workspace, 'mkdir c')).toBe('done');
    expect(await later(first.workspace, 'touch c')).toBe('denied');
    expect(await later(makeProject(), 'mkdir c')).toBe('denied');
  });

  test('a changed file takes effect, and one that is broken makes everything but reading ask', async () => {
    const { write, status, list, tool } = await withRules({ run_command: 'deny' }, { settings: { approval: 'auto' } });
    expect(await status('true')).toBe('denied');
    write('\uFEFF{\r\n  // Saved by Notepad\r\n  "bash": "allow",\r\n}');
    await expect.poll(() => status('true')).toBe('done');
    write('{\n"edit": }');
    await expect.poll(async () => (await list()).problems).toEqual([expect.stringContaining('line 2')]);
    expect([await status('true'), (await tool('list_files')).status]).toEqual(['denied', 'done']);
  });
});

describe('the listing', () => {
  test('says which rule is in effect and where it comes from', async () => {
    const files = { '.tenon/permissions.json': '{ "edit": "allow", "wbe": "allow" }' };
    const { list, client, workspace } = await withRules({ edit: 'deny' }, { files });
    const editing = async () => (await list()).tools.find(({ tool }) => tool === 'edit_file');
    expect(await editing()).toMatchObject({ policy: 'deny', source: { layer: 'user' } });
    expect((await list()).rules.map(({ inactive }) => inactive)).toEqual([undefined, 'untrusted', 'unknown']);
    expect((await list()).problems).toEqual([expect.stringContaining('there is no tool or group "wbe"')]);
    await client.request('workspaces/setTrust', { workspace, trusted: true });
    expect(await editing()).toMatchObject({ policy: 'allow', source: { layer: 'project' } });
    expect((await list()).rules[0]?.inactive).toBe('replaced');
  });

  test('a rule is changed where it stands, however its key is spelled, and comments stay', async () => {
    const { client, where, saved } = await withRules(
      '{\n  // Mine\n  "bash": { "ls *": "ask" },\n  "modes": { "Plan": { "web": "ask" } }\n}',
    );
    await client.request('permissions/set', {
      ...where,
      layer: 'user',
      key: 'run_command',
      pattern: 'ls *',
      policy: 'deny',
    });
    await client.request('permissions/set', { ...where, layer: 'user', key: 'web', mode: 'plan', policy: null });
    expect(saved().replace(/\s/g, '')).toBe('{//Mine"bash":{"ls*":"deny"},"modes":{"Plan":{}}}');
  });
});

describe('changing rules', () => {
  test('a key or a pattern that would break the file is refused', async () => {
    const { client, where, saved } = await withRules({ edit: 'ask' });
    const set = (rule) => client.request('permissions/set', { ...where, layer: 'user', policy: 'deny', ...rule });
    for (const key of ['modes', '$schema', 'deny', 'run_comand'])
      await expect(set({ key })).rejects.toThrow('no tool or group');
    await expect(set({ key: 'run_command', pattern: 'curl * | sh' })).rejects.toThrow('Nothing can match');
    expect(JSON.parse(saved())).toEqual({ edit: 'ask' });
  });

  test('a listed rule is changed or removed like any other', async () => {
    const { client, where, list, saved } = await withRules({ permissions: { deny: ['Bash(rm:*)', 'WebSearch'] } });
    const [rm, search] = (await list()).rules;
    await client.request('permissions/set', { ...where, ...rm, policy: 'ask' });
    await client.request('permissions/set', { ...where, ...search, policy: null });
    expect(JSON.parse(saved())).toEqual({ permissions: { deny: [] }, run_command: { 'rm:*': 'ask' } });
  });
});

describe('a restriction holds', () => {
  const write = async ({ tool }, path) => (await tool('write_file', { path, content: '' })).status;

  test("in a subfolder of the repository, with paths from the repository's top", async () => {
    const top = makeProject(
      {
        '.tenon/permissions.json':
          '{"run_command": {"rm *": "deny"}, "edit": {"web/gen/**": "deny", "/top.txt": "deny"}, "network": "allow"}',
        '.tenon/config.json': '{"disable": ["web"], "model": "other"}',
        'web/.tenon/permissions.json': '{"run_command": {"rm *": "allow", "rm a": "allow"}}',
      },
      { commit: true },
    );
    const tenon = await withRules({}, { location: join(top, 'web'), trust: true, settings: { approval: 'auto' } });
    expect((await tenon.tool('run_command', { command: 'rm a' })).text).toContain(
      'a permissions.json outside the project denies it',
    );
    expect([await write(tenon, 'gen/a'), await write(tenon, 'top.txt')]).toEqual(['denied', 'done']);
    expect(await tenon.status('touch b', { network: true })).toBe('denied');
    expect((await tenon.client.request('settings/get', tenon.where)).settings).toMatchObject({
      disable: ['web'],
      model: 'scripted',
    });
  });

  test('when it was put among the settings', async () => {
    const files = { '.tenon/config.json': '{"permissions": {"deny": ["Edit"]}}' };
    const tenon = await withRules({}, { files, settings: { approval: 'auto' } });
    expect([await write(tenon, 'a'), (await tenon.list()).problems]).toEqual([
      'denied',
      [expect.stringContaining('rules belong in')],
    ]);
  });

  test.each([
    ['.tenon/permissions.json', 'permissions.json', 'local'],
    ['.tenon', '.', 'local'],
    ['.tenon/permissions.json', 'permissions.json', 'ssh'],
  ])('when %s is a link to %s outside the project, where it allows nothing (%s)', async (link, target, host) => {
    const shared = makeProject({ 'permissions.json': '{"edit": {"a": "deny", "b": "allow"}}' });
    const location = makeProject(link === '.tenon' ? {} : { '.tenon/config.json': '{}' });
    symlinkSync(join(shared, target), join(location, link));
    const tenon = await withRules({}, { location, host, trust: true });
    const answer = async (path) => (await tenon.tool('write_file', { path, content: '' })).text;
    expect([await answer('a'), await answer('b')]).toEqual([
      expect.stringContaining('outside the project denies it'),
      expect.stringContaining('--approval scoped'),
    ]);
    const { problems } = await tenon.client.request('settings/get', tenon.where);
    expect(problems).toEqual([expect.stringContaining('only its restrictions apply')]);
  });

  test.each([
    ['.tenon/permissions.json', 'gone', 'is a link that leads nowhere'],
    ['.tenon', 'gone', 'is a link that leads nowhere'],
    ['.tenon/permissions.json', '.', 'cannot be read'],
    ['.tenon/permissions.json', 'keys.json', 'has a mistake'],
  ])('when %s is a link to %s, which holds no rules and is never quoted', async (link, target, problem) => {
    const outside = makeProject({ 'keys.json': '{"hunter2": "hunter2"}' });
    const location = makeProject(link === '.tenon' ? {} : { '.tenon/config.json': '{}' });
    symlinkSync(join(outside, target), join(location, link));
    const { tool } = await withRules({}, { location, settings: { approval: 'auto' } });
    const { status, text } = await tool('write_file', { path: 'a', content: '' });
    expect([status, text, text.includes('hunter2')]).toEqual(['denied', expect.stringContaining(problem), false]);
  });

  test("when the user's own file is a broken link; other linked settings are restricted or named", async () => {
    const outside = makeProject({ 'config.json': '{"mode": "assess", "shell": "unsafe"}', 'mcp.json': '{}' });
    const [location, TENON_HOME] = [makeProject(), tempFolder()];
    symlinkSync(join(outside, 'gone'), join(TENON_HOME, 'permissions.json'));
    symlinkSync(outside, join(location, '.tenon'));
    symlinkSync(join(outside, 'mcp.json'), join(location, '.mcp.json'));
    const { client, workspace } = await startTenon({ location, env: { TENON_HOME }, trust: true });
    const { settings, problems } = await client.request('settings/get', { workspace });
    expect([settings.mode, settings.shell]).toEqual(['assess', undefined]);
    expect(problems.join()).toContain('.mcp.json is a link that leads out');
    const rules = await client.request('permissions/list', { workspace, mode: 'build' });
    expect(rules.problems.join()).toContain('leads nowhere. Until it is fixed');
  });

  test("in a diff, a commit message's draft and a review", async () => {
    const location = makeProject({ 'private/a.txt': '', 'b.txt': '' }, { commit: true });
    writeFiles(location, { 'private/a.txt': 'pin 1234\n', 'b.txt': 'open\n' });
    git(location, 'add', '.');
    const { tool, client, where, model, session } = await withRules({ read: { 'private/**': 'deny' } }, { location });
    const { text } = await tool('git_diff', { staged: true });
    await client.request('git/draftMessage', where);
    await client.request('git/review', { session, against: 'HEAD' });
    await expect.poll(() => model.requests).toHaveLength(2);
    for (const shown of [text, ...model.requests.map(({ messages }) => textOf(messages.at(-1)))]) {
      expect([shown.includes('+open'), shown.includes('a rule denies'), shown.includes('pin 1234')]).toEqual([
        true,
        true,
        false,
      ]);
    }
  });

  test('in a search', async () => {
    const { tool } = await withRules(
      { deny: ['Read(private/**)'] },
      { files: { 'private/a.txt': 'pin 1234', 'b.txt': 'pin?' } },
    );
    expect((await tool('grep', { pattern: 'pin' })).text).toBe('b.txt:1:pin?\n[Left out 1 result that a rule denies.]');
  });
});

test('what is allowed for a session outlasts a restart, and does not pass to a fork', async () => {
  const first = await withRules({});
  const asked = first.tool('write_file', { path: 'a', content: '' }, user);
  await first.decide({ approved: true, always: 'session' });
  await asked;
  const fork = await first.client.request('sessions/fork', { session: first.session });
  await first.close();
  const later = async (session: string, path: string) => {
    const { tool } = await startTenon({
      env: first.env,
      location: first.workspace,
      session,
      settings: { approval: 'manual' },
    });
    return (await tool('write_file', { path, content: '' })).status;
  };
  expect([await later(first.session, 'b'), await later(fork.id, 'c')]).toEqual(['done', 'denied']);
});
