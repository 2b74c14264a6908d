import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { mockServer } from '../../../../e2e/support/languages.ts';
import { serve } from '../../../../e2e/support/loopback.ts';
import { call } from '../../../../e2e/support/model-server.ts';
import { findProgram } from '../../../../e2e/support/needs.ts';
import { makeProject } from '../../../../e2e/support/project.ts';
import { hasSshd, makeKey, type SshdOptions, startSshd } from '../../../../e2e/support/sshd.ts';
import { startTenon, type TenonOptions } from '../../../../e2e/support/tenon.ts';
import { packagePath } from '../../config/paths.ts';
import { sha256 } from '../../store/hash.ts';
import { startTime } from '../local/process-table.ts';

/** Ignores a polite request to end, and writes its process id once it does. */
const stubborn = `sh -c 'trap "" TERM; echo $$ >> pids; exec sleep 300' & wait`;

async function remote(options: TenonOptions = {}, sshd: SshdOptions = {}) {
  const server = await startSshd(sshd);
  onTestFinished(server.close);
  const location = server.address(makeProject(options.files));
  const env = { ...server.env, ...options.env };
  const tenon = await startTenon({ ...options, settings: { shell: 'unsafe', ...options.settings }, location, env });
  const { host } = await tenon.engine.checkout(tenon.workspace);
  const states: string[] = [];
  tenon.client.on('ssh/changed', ({ state }) => states.push(state));
  async function running() {
    await expect.poll(() => tenon.exists('pids') && tenon.read('pids')).toMatch(/\d\n/);
    return Number(tenon.read('pids'));
  }
  return { ...tenon, server, host, states, running };
}

describe.runIf(hasSshd())('a link', () => {
  it('has ended the remote processes by the time a turn has stopped', async () => {
    const { turn, stop, running } = await remote({ script: [call('run_command', { command: stubborn })] });
    const ended = turn();
    const pid = await running();
    await stop();
    expect((await ended).end.status).toBe('stopped');
    expect(startTime(pid)).toBeUndefined();
  });

  it.each([false, true])('ends a command with the link and does not repeat it (unnoticed: %s)', async (unnoticed) => {
    const { tool, server, running, read, states } = await remote();
    const result = tool('run_command', { command: stubborn });
    const pid = await running();
    server.relay.drop({ unnoticed });
    expect((await result).text).toMatch(/connection to box was lost.*not run again/);
    expect((await tool('run_command', { command: 'echo back' })).text).toContain('back');
    expect([startTime(pid), read('pids')]).toEqual([undefined, `${pid}\n`]);
    expect(states).toEqual(['reconnecting', 'connected']);
  });

  it('leaves nothing running when the link never comes back, and reconnects when it does', async () => {
    const { tool, server, running, host, states } = await remote();
    await tool('run_command', { command: stubborn, background: true });
    const pid = await running();
    server.relay.down = true;
    server.relay.drop();
    await expect(host.which(['sh'])).rejects.toThrow('Cannot connect to box');
    await expect.poll(() => startTime(pid)).toBeUndefined();
    server.relay.down = false;
    await expect.poll(() => states.at(-1)).toBe('connected');
  });

  it('stops trying when the host key has changed meanwhile', async () => {
    const { client, workspace, server } = await remote();
    const known = readFileSync(server.knownHosts);
    writeFileSync(server.knownHosts, `box ${makeKey(join(server.folder, 'other'))}`);
    server.relay.drop();
    const status = () => client.request('ssh/status', { workspace });
    await expect.poll(status).toMatchObject({ state: 'down', problem: expect.stringContaining('has changed') });
    writeFileSync(server.knownHosts, known);
    await client.request('ssh/reconnect', { workspace });
    expect(await status()).toEqual({ state: 'connected', host: 'box', forwards: [] });
  });

  it('leaves the old files whole when it drops in the middle of a write', async () => {
    const { host, root, server, read } = await remote({ files: { a: 'old', b: 'old' } });
    let sent = 0;
    server.relay.onData = (direction, bytes) => {
      if (direction === 'up') sent += bytes;
      if (sent < 1e6) return;
      server.relay.onData = undefined;
      server.relay.drop();
    };
    const expected = sha256(Buffer.from('old'));
    const writes = ['a', 'b'].map((name) => ({ path: join(root, name), bytes: randomBytes(250_000), expected }));
    await expect(host.write(writes)).rejects.toThrow('in full or not at all');
    expect([readdirSync(root), read('a'), read('b')]).toEqual([['a', 'b'], 'old', 'old']);
  });

  it('counts a write whose reply was lost as done', async () => {
    const { host, root, server } = await remote();
    const path = join(root, 'new');
    server.relay.onData = (direction) => {
      if (direction === 'up' || !existsSync(path)) return;
      server.relay.onData = undefined;
      server.relay.drop();
    };
    await host.write([{ path, bytes: Buffer.from('new'), expected: null }]);
    expect([server.relay.connections, readdirSync(root)]).toEqual([2, ['new']]);
  });

  it.each([false, true])('waits for a write that goes on after a drop (unnoticed: %s)', async (unnoticed) => {
    const tools = makeProject({ mv: `#!/bin/sh\n${findProgram('mv')} "$@" && sleep 1\n` });
    chmodSync(join(tools, 'mv'), 0o755);
    const { host, root, server } = await remote({}, { env: { PATH: `${tools}:${process.env.PATH}` } });
    const names = ['a', 'b', 'c'];
    const writing = host.write(
      names.map((name) => ({ path: join(root, name), bytes: Buffer.from('new'), expected: null })),
    );
    await expect.poll(() => existsSync(join(root, 'a'))).toBe(true);
    server.relay.drop({ unnoticed });
    await writing;
    expect(readdirSync(root)).toEqual(names);
  });

  it('starts its language servers and MCP servers again', async () => {
    const mock = mockServer();
    const fixture = { command: process.execPath, args: [packagePath('e2e/fixtures/mcp/server.mjs'), 'plain', 'ping'] };
    const { tool, server, states } = await remote({
      ...{ files: { 'a.ts': 'BAD' }, env: mock.env },
      settings: { mcpServers: { far: fixture } },
    });
    const useBoth = async () => {
      await expect.poll(async () => (await tool('lsp_diagnostics', { path: 'a.ts' })).text).toContain('a.ts:1');
      expect((await tool('mcp__far__ping')).text).toBe('The server ran ping.');
    };
    await useBoth();
    server.relay.drop();
    await expect.poll(() => states).toContain('connected');
    await useBoth();
    expect(mock.pids().map((pid) => startTime(pid) !== undefined)).toEqual([false, true]);
  });

  it('runs more programs at once than sshd allows on one connection', async () => {
    const { host, root } = await remote({}, { server: ['MaxSessions 4'] });
    const start = () => host.spawn({ program: 'cat', args: [], cwd: root, stdin: true });
    const cats = await Promise.all(Array.from({ length: 5 }, start));
    for (const [at, cat] of cats.entries()) cat.stdin?.end(String(at));
    expect(await Promise.all(cats.map((cat) => text(cat.stdout)))).toEqual(['0', '1', '2', '3', '4']);
  });

  it("takes the PATH from the login shell there, and nothing from this computer's environment", async () => {
    const home = makeProject({ '.profile': 'echo Welcome; PATH=$HOME/tools:$PATH' });
    const { tool } = await remote(
      { env: { TENON_API_KEY: 'sk-local', ONLY_HERE: '1' } },
      { env: { HOME: home, TERM: '' } },
    );
    const { text } = await tool('run_command', { command: 'env' });
    expect(text).toContain(`${home}/tools:`);
    expect(text).not.toMatch(/sk-local|ONLY_HERE|Welcome/);
  });

  it('forwards a port to this computer, also after a drop, until told to stop', async () => {
    const { client, workspace, server, states, session } = await remote();
    const command = (argument: string) => client.request('commands/run', { session, name: 'forward', argument });
    const { port } = await serve((_, response) => response.setHeader('connection', 'close').end('dev server'));
    const url = /http:[^\s>]+/.exec((await command(String(port))).markdown ?? '')?.[0] ?? '';
    const page = async () => (await fetch(url)).text();
    expect(url).not.toContain(`:${port}`);
    expect(await page()).toBe('dev server');
    server.relay.drop();
    await expect.poll(() => states).toContain('reconnecting');
    expect(await page()).toBe('dev server');
    await client.request('ssh/stopForwarding', { workspace, port });
    await expect(page()).rejects.toThrow();
    await expect(command('http')).rejects.toThrow('port');
  });
});
