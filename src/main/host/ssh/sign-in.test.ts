import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { makeProject, testEnv, writeFiles } from '../../../../e2e/support/project.ts';
import { hasSshd, makeKey, type SshdOptions, startSshd } from '../../../../e2e/support/sshd.ts';
import type { SshQuestion } from '../../../shared/protocol/ssh.ts';
import { connect } from '../../api/server.ts';
import { createEngine } from '../../engine/engine.ts';
import { capture } from '../processes.ts';
import { parseAddress } from './address.ts';

/** `answers` are given in turn, and `null` declines. Without them, nobody is there. */
async function visit(options: SshdOptions = {}, answers?: (string | null)[], env = {}) {
  const server = await startSshd(options);
  const engine = await createEngine({ env: testEnv({ ...server.env, ...env }) });
  const client = connect(engine);
  onTestFinished(() => engine.close().finally(server.close));
  const asked: SshQuestion[] = [];
  client.on('ssh/questions', ({ questions: [question] }) => {
    if (!question) return;
    asked.push(question);
    void client.request('ssh/answer', { id: question.id, answer: answers?.shift() ?? null });
  });
  await client.request('ssh/attend', { present: answers !== undefined });
  const open = (location = server.address(makeProject())) => client.request('workspaces/open', { location });
  return { server, client, engine, asked, open };
}

describe('an address', () => {
  it.each([
    ['ssh://box/srv/a b', { name: 'box', host: 'box', path: '/srv/a b' }],
    [' SSH://me@corp@box.example:2222/~/app ', { user: 'me@corp', port: '2222', path: '~/app' }],
    ['ssh://box:~/app', { name: 'box', path: '~/app' }],
    ['ssh://box:/srv/a@b', { name: 'box', path: '/srv/a@b' }],
    ['ssh://[::1]:22', { name: '[::1]:22', host: '::1', path: '~' }],
  ])('reads %s', (address, parts) => expect(parseAddress(address)).toMatchObject(parts));

  it.each([
    'ssh://',
    'ssh:///srv',
    'ssh://-v/srv',
    'ssh://a b/srv',
    'ssh://$(x)@box/',
    'ssh://box:app',
    'ssh://box:0/',
  ])('refuses %s', (address) => expect(() => parseAddress(address)).toThrow(/is not an SSH address|is not a port/));

  it('refuses a password without repeating it', () => {
    expect(() => parseAddress('ssh://me:hunter2@box/')).toThrow(
      /^An SSH address cannot hold a password\. Tenon asks for it\.$/,
    );
  });
});

describe.runIf(hasSshd())('signing in', () => {
  it('opens every project of a machine over one connection, however it is spelled', async () => {
    const { server, open } = await visit();
    writeFiles(server.home, { 'my app/file': '' });
    const spellings = ['/~/my app', '/~/my%20app/', `${server.home}/x/../my app`].map(server.address);
    const opened = await Promise.all(spellings.map(open));
    expect(new Set(opened.map(({ id }) => id))).toEqual(new Set([`ssh://box${server.home}/my app`]));
    await expect(open('ssh://box/~/gone')).rejects.toThrow(`The folder ${server.home}/gone on box does not exist.`);
    await expect(open('ssh://box/~/my app/file')).rejects.toThrow('is a file, not a folder');
    await open();
    expect(server.relay.connections).toBe(1);
  });

  it('reads the settings of the real folder when the address is a link to it', async () => {
    const { server, engine, open } = await visit();
    const root = makeProject({ '.tenon/config.json': '{ "maxSteps": 7 }' });
    symlinkSync(root, `${server.home}/link`);
    const { config } = await engine.checkout((await open('ssh://box/~/link')).id);
    expect([[...config.projectFiles.keys()], config.inheritedFiles.size]).toEqual([['.tenon/config.json'], 0]);
  });

  it('reads a file whole that holds the marks of the command line, which other users can see', async () => {
    const noting = 'ForceCommand printf "%s\\n" "$SSH_ORIGINAL_COMMAND" >>"$HOME/seen"; eval "$SSH_ORIGINAL_COMMAND"';
    const { server, engine, open } = await visit({ server: [noting] });
    const { host, root } = await engine.checkout((await open()).id);
    await host.write([{ path: `${root}/opens the second shell`, bytes: Buffer.from(''), expected: null }]);
    const tokens = readFileSync(`${server.home}/seen`, 'utf8').match(/\b[0-9a-f]{24}\b/g) ?? [];
    expect(tokens.length).toBeGreaterThan(1);
    const text = tokens.map((token) => `a\0${token}done\n`).join('');
    writeFiles(root, { marked: text });
    expect(String((await host.read([{ path: `${root}/marked` }]))[0]?.bytes)).toBe(text);
  });

  it('asks about an unknown host key once, and keeps it only after a yes', async () => {
    const { server, asked, open } = await visit({ known: false }, [null, 'no', 'yes']);
    for (const _ of ['declined', 'no']) await expect(open()).rejects.toThrow('is not known, and was not accepted');
    expect(readFileSync(server.knownHosts, 'utf8')).toBe('');
    await open();
    expect(asked).toHaveLength(3);
    expect(asked[2]).toMatchObject({ host: 'box', kind: 'hostKey', text: expect.stringContaining('SHA256:') });
    expect(readFileSync(server.knownHosts, 'utf8')).toContain('ssh-ed25519');
  });

  it('refuses an unknown host key when there is nobody to ask', async () => {
    const { server, open } = await visit({ known: false });
    await expect(open()).rejects.toThrow('The host key of box is not known');
    expect(server.log()).not.toContain('Accepted');
  });

  it.each(['ask', 'no'])('refuses a changed host key unasked, with StrictHostKeyChecking %s', async (strictness) => {
    const { server, asked, open } = await visit({ client: [`StrictHostKeyChecking ${strictness}`] }, ['yes']);
    writeFileSync(server.knownHosts, `box ${makeKey(join(server.folder, 'former'))}`);
    await expect(open()).rejects.toThrow(new RegExp(`has changed.*remove the old key from ${server.knownHosts}:1`));
    expect(asked).toEqual([]);
  });

  it('asks for a passphrase until it is right, and not again after a dropped link', async () => {
    const passphrase = ` it's "$ecret" \\ é`;
    const { server, engine, asked, open } = await visit({ passphrase }, ['wrong', passphrase]);
    const { host } = await engine.checkout((await open()).id);
    server.relay.drop();
    expect(await host.which(['sh'])).toEqual([expect.stringContaining('/sh')]);
    expect(server.relay.connections).toBe(2);
    expect(asked.map(({ kind, again }) => [kind, again])).toEqual([
      ['secret', false],
      ['secret', true],
    ]);
  });

  it('says how to do without a passphrase when there is nobody to ask', async () => {
    await expect((await visit({ passphrase: 'locked' })).open()).rejects.toThrow('ssh-add');
  });

  it('tries no empty password when the question is declined', async () => {
    const options = { server: ['PasswordAuthentication yes', 'PubkeyAuthentication no'] };
    const { server, asked, open } = await visit(options, [null]);
    await expect(open()).rejects.toThrow('needs an answer, and none was given');
    expect(asked).toMatchObject([{ kind: 'secret', text: expect.stringMatching(/password:$/) }]);
    expect(server.log()).not.toContain('Failed password');
  });

  it('goes through a jump host, past a talkative profile and settings meant for a terminal', async () => {
    const client = ['Host box', 'ProxyJump gate', 'RequestTTY force', 'RemoteCommand tmux', 'ControlPersist 1h'];
    const { server, engine, open } = await visit({
      client,
      server: ['ForceCommand echo Hi; echo Ho >&2; eval "$SSH_ORIGINAL_COMMAND"'],
    });
    const { host } = await engine.checkout((await open()).id);
    expect(host.machine).toEqual({ platform: process.platform, home: server.home, tenonHome: `${server.home}/.tenon` });
    expect(server.log().match(/Accepted publickey/g)).toHaveLength(2);
    expect(existsSync(`${server.home}/.tenon`)).toBe(false);
  });

  it("keeps what a forced command prints afterwards out of a program's output", async () => {
    const { engine, open } = await visit({
      server: ['ForceCommand sh -c "$SSH_ORIGINAL_COMMAND"; echo Bye; echo Bye >&2'],
    });
    const { host } = await engine.checkout((await open()).id);
    const process = await host.spawn({ program: 'sh', args: ['-c', 'printf out; printf err >&2'], cwd: '/' });
    expect(await capture(process, new AbortController().signal)).toEqual({ code: 0, stdout: 'out', stderr: 'err' });
  });

  it('names the cause when it cannot get in', async () => {
    const { server, open } = await visit();
    writeFiles(server.folder, { authorized: '' });
    await expect(open()).rejects.toThrow(/box did not let you in: .*Permission denied/);
    server.relay.close();
    await expect(open()).rejects.toThrow(/Cannot connect to box: .*Connection refused/);
    await expect((await visit({ server: ['ForceCommand false'] })).open()).rejects.toThrow(
      'did not start a POSIX shell',
    );
    await expect((await visit({ server: ['ForceCommand echo Only git here'] })).open()).rejects.toThrow(
      'Only git here',
    );
    await expect((await visit({}, [], { PATH: makeProject() })).open()).rejects.toThrow('Install the OpenSSH client');
  });
});
