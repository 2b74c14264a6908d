import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { available, findProgram } from './needs.ts';
import { tempFolder, writeFiles } from './project.ts';
import { startRelay } from './relay.ts';

const sshd = findProgram('sshd') ?? '/usr/sbin/sshd';

const running = new Set<ChildProcess>();
process.once('exit', () => {
  for (const child of running) child.kill();
});

export const hasSshd = () => available('OpenSSH', existsSync(sshd) && findProgram('ssh') !== undefined);

export interface SshdOptions {
  /** The environment of a session. By default it has a new home folder, and the PATH of the tests. */
  env?: NodeJS.ProcessEnv;
  /** False leaves the host key out of the client's known hosts. */
  known?: boolean;
  passphrase?: string;
  delayMs?: number;
  /** Lines that override the usual settings. */
  server?: string[];
  client?: string[];
}

export function makeKey(path: string, passphrase = '') {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-C', '', '-f', path]);
  return readFileSync(`${path}.pub`, 'utf8');
}

/** The environment of a machine that has BusyBox and nothing else. */
export function busyBoxOnly(): NodeJS.ProcessEnv {
  const [busybox = '', bin] = [findProgram('busybox'), tempFolder('bin')];
  for (const name of execFileSync(busybox, ['--list'], { encoding: 'utf8' }).trim().split('\n')) {
    symlinkSync(busybox, join(bin, name));
  }
  return { PATH: bin, SHELL: join(bin, 'sh') };
}

/** A setting for the server that gives each session these mounts of bubblewrap, and takes root's privileges away. */
export function confinedSessions(mounts = '') {
  return `ForceCommand exec bwrap --dev-bind / / --new-session --cap-drop ALL ${mounts} sh -c "$SSH_ORIGINAL_COMMAND"`;
}

/** Another program may take the port between our probe and sshd's start. */
async function listen(settings: string, tries = 5) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  const child = spawn(sshd, ['-D', '-e', '-f', settings, '-p', String(port)], { stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  const listening = await new Promise((resolve) => {
    child.once('close', () => resolve(false));
    child.stderr.on('data', (text) => {
      log += text;
      if (log.includes('Server listening')) resolve(true);
    });
  });
  if (listening) return { child, port, log: () => log };
  if (tries === 1) throw new Error(`sshd did not start: ${log}`);
  return listen(settings, tries - 1);
}

const setting = (name: string, value = '') => `"${`${name}=${value}`.replace(/["\\]/g, '\\$&')}"`;

/** A real OpenSSH server on loopback, known as `box`, behind a relay. Neither side reads a key or setting of the user's. */
export async function startSshd(options: SshdOptions = {}) {
  const folder = tempFolder('ssh');
  const at = (name: string) => join(folder, name);
  const home = options.env?.HOME ?? tempFolder('remote-home');
  // With TERM set, Tenon takes the PATH as it is. This machine's /etc/profile would replace it.
  const session = { PATH: process.env.PATH, TERM: 'dumb', ...options.env, HOME: home };
  const variables = Object.entries(session).filter(([, value]) => value !== undefined && !value.includes('\n'));
  const hostKey = makeKey(at('host'));
  writeFiles(folder, {
    authorized: makeKey(at('key'), options.passphrase),
    known_hosts: options.known === false ? '' : `box ${hostKey}`,
    sshd_config: [
      ...(options.server ?? []),
      ...['ListenAddress 127.0.0.1', `HostKey ${at('host')}`, `AuthorizedKeysFile ${at('authorized')}`, 'PidFile none'],
      ...['StrictModes no', 'UsePAM no', 'PasswordAuthentication no', 'KbdInteractiveAuthentication no'],
      ...['PermitUserRC no', 'PrintMotd no', 'PrintLastLog no', 'MaxStartups 100'],
      `SetEnv ${variables.map(([name, value]) => setting(name, value)).join(' ')}\n`,
    ].join('\n'),
  });
  const { child, port, log } = await listen(at('sshd_config'));
  const relay = await startRelay(port, options.delayMs);
  running.add(child);
  writeFiles(folder, {
    config: [
      ...(options.client ?? []),
      ...['Host *', 'HostName 127.0.0.1', `Port ${relay.port}`, 'HostKeyAlias box', 'KexAlgorithms curve25519-sha256'],
      ...[`IdentityFile ${at('key')}`, 'IdentitiesOnly yes', 'IdentityAgent none', 'UpdateHostKeys no'],
      ...[`UserKnownHostsFile ${at('known_hosts')}`, 'GlobalKnownHostsFile /dev/null\n'],
    ].join('\n'),
  });
  return {
    ...{ home, folder, relay, port, log },
    /** For Tenon's own environment. */
    env: { TENON_SSH_CONFIG: at('config') },
    knownHosts: at('known_hosts'),
    address: (path: string) => `ssh://box${path}`,
    close() {
      relay.close();
      running.delete(child);
      child.kill();
    },
  };
}

export type Sshd = Awaited<ReturnType<typeof startSshd>>;
