import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../../../../e2e/support/free-port.ts';
import { startInternet } from '../../../../../e2e/support/internet.ts';
import { serve } from '../../../../../e2e/support/loopback.ts';
import { call as modelCall } from '../../../../../e2e/support/model-server.ts';
import { findProgram, needs } from '../../../../../e2e/support/needs.ts';
import { tempFolder, writeFiles } from '../../../../../e2e/support/project.ts';
import { startOnline, withPrograms } from '../../../../../e2e/support/shell.ts';
import { startTenon } from '../../../../../e2e/support/tenon.ts';

const present = { approvals: true, questions: 'wait' } as const;
const files = { query: 'exec 3<>/dev/tcp/localhost/$1 && echo select >&3 && head -2 <&3' };
const allowing = (hosts: object) => ({ '.tenon/permissions.json': JSON.stringify({ hosts }) });

/** Speaks first, as a database does, and then repeats what it gets. */
async function startDatabase() {
  let connections = 0;
  const server = createServer({ allowHalfOpen: true }, (client) => {
    connections++;
    client.on('error', () => {}).write('ready\n');
    client.pipe(client);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();
  const query = `bash query ${port}`;
  return { port, query, connections: () => connections };
}

describe.runIf(process.platform === 'linux' && needs('bwrap', 'perl', 'curl'))('a command that connects', () => {
  test('raises one card for each new host, and a denial names it whatever the exit code', async () => {
    const { run, asked, requests, cards } = await startOnline({
      approve: ({ proposal }) => proposal.target === 'shop.test:80',
    });
    const line = 'curl -s shop.test shop.test & curl -s shop.test; wait; curl -sf other.test other.test; true';
    expect(await run(line)).toMatch(/^(?:answered\n){3}Exit code 0\n.* other\.test\. The user denied/);
    expect(asked()).toEqual(['shop.test:80', 'other.test:80']);
    expect(cards[0].proposal).toMatchObject({ summary: 'Connect to shop.test', detail: line });
    expect(new Set(requests.map(({ url }) => url))).toEqual(new Set(['http://shop.test/']));
    await run('curl -s shop.test');
    expect(asked()).toHaveLength(3);
  });

  test('waits for the card with its time limit paused, and a grant lasts as long as was chosen', async () => {
    const internet = await startInternet();
    onTestFinished(internet.close);
    const { tool, decide, card, live, events, root } = await startTenon({ env: internet.env });
    const waiting = tool('run_command', { command: 'curl -s pypi.org', timeout_seconds: 2 }, present);
    await card();
    await delay(2100);
    await decide({ approved: true, always: 'session', wider: true });
    expect((await waiting).text).toBe('answered\nExit code 0');
    expect(events.filter(({ type }) => type === 'proposed').map(({ proposal }) => proposal.kind)).toEqual(['command']);
    expect((await tool('run_command', { command: 'curl -s crates.io' })).text).toBe('answered\nExit code 0');
    expect((await tool('run_command', { command: 'curl -sf shop.test' })).text).toContain(
      '{"hosts":{"shop.test":"allow"}}',
    );

    const impatient = tool(
      'run_command',
      { command: 'curl -s shop.test & until [ -e go ]; do sleep .02; done' },
      present,
    );
    await card();
    writeFiles(root, { go: '' });
    expect((await impatient).text).toContain('gave up while the user was being asked');
    await expect.poll(() => live().pending).toEqual([]);
  });

  test('follows the rules with no card and no Node on the PATH, and never sees the address of the proxy', async () => {
    const homeFiles = allowing({ '*.shop.test': 'allow', 'ads.shop.test': 'deny' });
    const PATH = tempFolder('bin');
    for (const name of ['bash', 'bwrap', 'cat', 'curl', 'env']) symlinkSync(findProgram(name), join(PATH, name));
    const { run, asked, requests, env } = await startOnline({ homeFiles, env: { PATH, TERM: 'dumb' }, host: 'local' });
    expect(await run('curl -s a.shop.test; curl -sf ads.shop.test')).toMatch(/^answered\n.*ads.shop.test.*denies/s);
    expect(await run('node')).toContain('command not found');
    expect(await run('env')).not.toContain(env.http_proxy);
    expect([asked(), requests.length]).toEqual([[], 1]);
  });

  describe.each(['local', 'ssh'] as const)('to a port of the computer (%s)', (host) => {
    test('is asked about before any byte reaches it, with any TCP client', async () => {
      const [database, other, unused] = await Promise.all([startDatabase(), startDatabase(), freePort()]);
      const { run, asked } = await startOnline({
        host,
        files,
        approve: ({ proposal }) => proposal.target === `localhost:${database.port}`,
      });
      expect(await run(`${database.query}; ${database.query}`)).toBe('ready\nselect\nready\nselect\nExit code 0');
      expect(await run(other.query)).toMatch(/Connection refused.*The user denied/s);
      expect(await run(`bash query ${unused}`)).toMatch(/Connection refused\nExit code 1$/);
      expect(asked()).toEqual([`localhost:${database.port}`, `localhost:${other.port}`]);
      expect(other.connections()).toBe(0);
    });
  });

  test('is asked about also when it is a check, whether the model or the gate runs it', async () => {
    const { port, query } = await startDatabase();
    const { call, turn, asked } = await startOnline({
      files: { ...files, 'package.json': JSON.stringify({ scripts: { test: query } }) },
      settings: { disable: ['lsp'], gate: { enabled: true, checkers: ['test'] } },
      script: [modelCall('write_file', { path: 'a.js', content: '' }), 'Done.'],
    });
    expect((await call('test_run')).view).toMatchObject({ passed: true });
    expect((await turn('Go.', present)).end.verdict).toBe('green');
    expect(asked()).toEqual([`localhost:${port}`, `localhost:${port}`]);
  });

  test('can still listen on a port that is taken outside, and then reaches its own server', async () => {
    const { port, requests } = await serve((_, response) => response.end('outside'));
    const script = `const own = http.createServer((_, response) => response.end("inside")).listen(${port}, "127.0.0.1", () =>
      child_process.exec("curl -s localhost:${port}", (_, text) => console.log(text) || own.close()))`;
    const { run, asked } = await startOnline();
    expect(await run(`node -e '${script}'`)).toBe('inside\nExit code 0');
    expect([asked(), requests]).toEqual([[], []]);
  });

  test('reaches an allowed port where the system lets nobody intercept connections', async () => {
    // Only one filter of a process can have a listener, and under WSL 2 the system has it.
    const takeListener = `$f = pack "SCCL", 6, 0, 0, 0x7fff0000; $^F = 99; open $l, "<&=", syscall(${process.arch === 'x64' ? 317 : 277}, 1, 8, pack "S x6 P", 1, $f) or die; exit(system(@ARGV) >> 8)`;
    const bwrap = `exec setpriv --no-new-privs perl -e '${takeListener}' ${findProgram('bwrap')} "$@"`;
    const [database, other] = await Promise.all([startDatabase(), startDatabase()]);
    const homeFiles = allowing({ [`localhost:${database.port}`]: 'allow' });
    const { tool } = await startOnline({ env: withPrograms({ bwrap }), files, homeFiles });
    const command = `grep -qi ":$(printf %04x ${other.port}) " /proc/net/tcp && echo mirrored; ${database.query}; ${other.query}`;
    expect((await tool('run_command', { command })).text).toMatch(/^mirrored\nready\nselect\n.*nobody is here/s);
    expect(other.connections()).toBe(0);
  });

  test("gets a private registry's credentials only to install, and the registry gets them", async () => {
    const npmrc = [
      'registry=http://private.npm.test/',
      `//private.npm.test/:_authToken=\${SHOP_TOKEN}`,
      '//registry.npmjs.org/:_authToken=public-token-that-publishes',
    ];
    const { run, requests } = await startOnline({
      env: { SHOP_TOKEN: 'private-registry-token', PIP_INDEX_URL: 'http://private.pip.test/simple' },
      files: { 'package.json': '{}' },
      homeFiles: {
        '.npmrc': `\uFEFF${npmrc.join('\r\n')}`,
        '.netrc':
          'machine bank.test login ada password bank-password\nmachine private.pip.test\n login ada password index-password\n',
        '.cargo/credentials.toml': '[registry]\ntoken = "publishes"\n[registries.my-shop]\ntoken = "cargo-token"\n',
      },
    });
    const look = 'cat ~/.npmrc ~/.netrc $npm_config_userconfig $NETRC; env | grep _TOKEN=';
    expect(await run(look)).toBe('registry=http://private.npm.test/\nExit code 1');
    const installed = await run(`npm install --no-audit hi; : pip install, cargo fetch; (${look}) | rev`);
    expect(installed).toContain('added 1 package');
    expect(new Set(requests.map(({ authorization }) => authorization))).toEqual(
      new Set(['Bearer private-registry-token']),
    );
    const seen = [...installed].reverse().join('');
    expect(seen.match(/index-password|bank|publishes|MY_SHOP_TOKEN=cargo-token/g)?.sort()).toEqual([
      'MY_SHOP_TOKEN=cargo-token',
      'index-password',
    ]);
  });
});
