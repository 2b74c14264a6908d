import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serve } from '../../../../../e2e/support/loopback.ts';
import { needs } from '../../../../../e2e/support/needs.ts';
import { git, makeProject, tempFolder, writeFiles } from '../../../../../e2e/support/project.ts';
import { startShell } from '../../../../../e2e/support/shell.ts';

const confined = process.platform === 'linux' && needs('bwrap');
const fetching = (url: string) => `node -e 'fetch("${url}").then((reply) => reply.text()).then(console.log)'`;
const connecting = (path: string) => `node -e 'net.connect("${path}").pipe(process.stdout)'`;

async function listenAt(path: string) {
  const server = createServer((client) => client.end('answered')).listen(path);
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return path;
}

/** Tries each line in a subshell of its own, and names those that worked. */
const thoseThatWork = (lines: string[]) =>
  lines.map((line, at) => `(${line}) >/dev/null 2>&1 && echo "worked: ${at}"`).join('\n');

describe.runIf(confined)('files', () => {
  test('a command writes to the project, its own /tmp and its own caches, and nowhere else', async () => {
    const { run, read, home, root } = await startShell();
    const beside = tempFolder();
    const mark = `mark-${Date.now()}`;
    writeFiles(home, { 'notes.txt': 'mine' });
    const inside = `echo a > a && echo b > /tmp/${mark} && mktemp >/dev/null && touch "$XDG_CACHE_HOME/c"`;
    expect(await run(inside)).toBe('Exit code 0');
    expect(read('a')).toBe('a\n');
    expect(await run(`cat /tmp/${mark} ~/notes.txt`)).toBe('b\nmine\nExit code 0');
    expect(existsSync(`/tmp/${mark}`)).toBe(false);

    expect(await run('echo x >> ~/notes.txt')).toMatch(/Read-only file system.*unsandboxed: true/s);
    const outside = [
      'touch ~/new',
      'rm ~/notes.txt',
      `touch ${beside}/x`,
      'touch ../x',
      'ln -s ~ link && touch link/y',
    ];
    expect(await run(thoseThatWork(outside))).not.toContain('worked');
    expect(readdirSync(home).filter((name) => !name.startsWith('.'))).toEqual(['notes.txt']);
    expect([...readdirSync(beside), ...readdirSync(join(root, '..'))]).toEqual(['project']);
  });

  test("credentials, Tenon's home and secret variables are hidden, and its downloads are not", async () => {
    const { run, home } = await startShell({ env: { SHOP_TOKEN: 'planted', SHOP_NAME: 'shown' } });
    const hidden = ['.ssh/id_test', '.aws/credentials', '.config/gcloud/x', '.netrc', '.npmrc', '.tenon/keys.txt'];
    writeFiles(home, Object.fromEntries(hidden.map((path) => [path, 'planted\n'])));
    writeFiles(home, { '.profile': 'shown\n', '.tenon/downloads/tool': 'shown\n' });
    const files = [...hidden, '.profile', '.tenon/downloads/tool'].join(' ');
    const seen = await run(`cd; cat ${files} /proc/[0-9]*/root/$HOME/.netrc 2>/dev/null; echo $SHOP_TOKEN $SHOP_NAME`);
    expect(seen).toBe("shown\nshown\nshown\nExit code 0\nThe next command starts in the project's root again.");
    expect(await run('touch ~/.tenon/downloads/x')).toContain('Read-only');
  });

  test("git's controls and Tenon's settings cannot be changed, moved or replaced", async () => {
    const location = makeProject({ '.tenon/config.json': '{}', '.mcp.json': '{}' }, { commit: true });
    const { run, read } = await startShell({ location });
    const config = read('.git/config');
    const attempts = [
      ...['touch .git/hooks/pre-commit', 'git config alias.a b', 'echo >> .git/config', 'mv .git/hooks h', 'mv .git g'],
      ...['echo >> .tenon/config.json', 'touch .tenon/permissions.json', 'mv .tenon t', 'rm .mcp.json'],
      'ln .git/config c',
    ];
    expect(await run(thoseThatWork(attempts))).not.toContain('worked');
    expect(read('.git/config')).toBe(config);
  });

  test("a job cannot change the repository, also after the user's git has replaced its settings", async () => {
    const root = makeProject({ 'a.txt': 'a\n' }, { commit: true });
    rmSync(join(root, '.git/hooks'), { recursive: true, force: true });
    const { call, exists } = await startShell({ location: root });
    const writes = ['echo "[alias]" >> .git/config', 'mkdir -p .git/hooks/more', 'touch .git/commondir'];
    const command = `echo started; until [ -e go ]; do sleep 0.05; done
      ${thoseThatWork(writes)}
      git log --oneline | wc -l; git commit --allow-empty -m Job; touch ended`;
    await call('run_command', { command, background: true });
    git(root, 'config', 'alias.st', 'status');
    writeFiles(root, { '.git/hooks/pre-commit': '#!/bin/sh\n', go: '' });

    const { text: printed } = await call('job_output', { id: '1', wait_seconds: 60 });
    expect(printed).toMatch(/^1$.*can read the git repository, but not change it/ms);
    expect(printed).not.toMatch(/^worked/m);
    expect([exists('ended'), exists('.git/hooks/pre-commit')]).toEqual([true, true]);
    expect(git(root, 'config', 'alias.st').trim()).toBe('status');
  });

  test("a link among git's files opens no other folder for a job", async () => {
    const top = makeProject({ 'part/a.txt': 'a\n' }, { commit: true });
    const { run, call, home } = await startShell({ location: join(top, 'part') });
    expect(await run('ln -s ~ ../.git/lfs')).toBe('Exit code 0');
    await call('run_command', { command: 'touch ~/new; touch tried', background: true });
    await call('job_output', { id: '1', wait_seconds: 30 });
    expect([existsSync(join(top, 'part/tried')), existsSync(join(home, 'new'))]).toEqual([true, false]);
  });

  test('git controls that did not exist are switched off, and new settings are not trusted', async () => {
    const { run, root, trust, call } = await startShell();
    await trust(true);
    const hook = `printf '#!/bin/sh\\ntouch hooked\\n' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit`;
    const result = await run(`git init -q && git config alias.st status && git config user.name Ada && ${hook}`);
    expect(result).toContain('switched off what the command put in .git/config, .git/hooks/pre-commit');
    git(root, 'commit', '--allow-empty', '-m', 'Outside');
    expect(existsSync(join(root, 'hooked'))).toBe(false);
    expect(git(root, 'config', '--local', '--list')).toMatch(/^(?!.*alias).*user\.name=Ada/s);

    await run(`mkdir .tenon && echo '{"unsandboxed": "allow"}' > .tenon/permissions.json`);
    const { tool } = await startShell({ location: root });
    expect((await tool('run_command', { command: 'true', unsandboxed: true })).status).toBe('denied');
    expect((await call('git_status')).text).toContain('.tenon');
  });

  test("the user's settings open more folders, which an untrusted project's cannot", async () => {
    const beside = tempFolder();
    const files = { '.tenon/config.json': JSON.stringify({ sandbox: { writable: [beside] } }) };
    expect(await (await startShell({ files })).run(`touch ${beside}/a`)).toMatch(/sandbox hides it|No such file/);
    const { run, home } = await startShell({ settings: { sandbox: { writable: [' ~/new/store ', beside, '~'] } } });
    writeFiles(home, { '.ssh/id_test': 'planted' });
    expect(await run(`touch ~/new/store/a ${beside}/b; cat ~/.ssh/* 2>/dev/null`)).toBe('Exit code 1');
    expect([readdirSync(join(home, 'new/store')), readdirSync(beside)]).toEqual([['a'], ['b']]);
  });

  test('leaving the sandbox asks even in auto, and then really leaves it', async () => {
    const { run, tool, cards, home } = await startShell();
    expect((await tool('run_command', { command: 'touch ~/x', unsandboxed: true })).text).toMatch(/^Error: Denied/);
    expect(existsSync(join(home, 'x'))).toBe(false);
    await run('echo out > ~/x', { unsandboxed: true });
    expect(cards.map(({ reason }) => reason)).toEqual(['It would run outside the sandbox.']);
    expect(readFileSync(join(home, 'x'), 'utf8')).toBe('out\n');
  });
});

describe.runIf(confined)('the network', () => {
  test('is closed until a call asks for it and that is approved', async () => {
    const { url, requests } = await serve((_, response) => response.end('answered'));
    const { run, tool, cards } = await startShell();
    expect((await tool('run_command', { command: fetching(url) })).text).toMatch(
      /ECONNREFUSED.*no network.*network: true/s,
    );
    expect((await tool('run_command', { command: fetching(url), network: true })).status).toBe('denied');
    expect([requests.length, cards.length]).toEqual([0, 0]);
    expect(await run(fetching(url), { network: true })).toBe('answered\nExit code 0');
    expect([requests.length, ...cards.map(({ reason }) => reason)]).toEqual([
      1,
      expect.stringContaining('whole network'),
    ]);
  });

  test("the SSH agent and known hosts come with it; keys and services' sockets never do", async () => {
    const agent = await listenAt(join(tempFolder(), 'agent'));
    const { run, home } = await startShell({ env: { SSH_AUTH_SOCK: agent } });
    const service = await listenAt(join(home, 'service'));
    writeFiles(home, { '.ssh/known_hosts': 'known', '.ssh/id_test': 'planted' });
    const tries = thoseThatWork([
      connecting(agent),
      'cat ~/.ssh/known_hosts',
      'cat ~/.ssh/id_test',
      connecting(service),
    ]);
    expect(await run(tries)).not.toContain('worked');
    expect((await run(tries, { network: true })).match(/worked: \d/g)).toEqual(['worked: 0', 'worked: 1']);
    expect(await run(connecting(service), { unsandboxed: true })).toContain('answered');
  });
});

describe.runIf(confined && needs('perl'))('a command that goes past a limit', () => {
  const settings = { sandbox: { maxMemory: 64, maxProcesses: 20 } };

  test('is ended and named, also as a job', async () => {
    const { run, call } = await startShell({ settings });
    const hungry = `perl -e '$kept = "x" x (100e6 + $$); sleep 60' | tail -1`;
    const memory = /ended this command: it used more than 64 MB of memory \(perl\).*sandbox\.maxMemory/s;
    expect(await run(hungry)).toMatch(memory);
    expect(await run('for i in $(seq 30); do sleep 60 & done; wait')).toMatch(
      /more than 20 processes \(sleep\)\.\nExit code 137\n.*sandbox\.maxProcesses/,
    );
    const started = await run(hungry, { background: true });
    expect(started + (await call('job_output', { id: 1, wait_seconds: 60 })).text).toMatch(memory);
  });

  test('is not one whose processes only share their memory', async () => {
    const { run } = await startShell({ settings });
    const sharing = `perl -e '$kept = "x" x (10e6 + $$); fork; fork; fork; select undef, undef, undef, 0.5; 1 while wait > 0'`;
    expect(await run(sharing)).toBe('Exit code 0');
  });
});
