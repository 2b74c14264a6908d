import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath, unpackedPath } from '../../config/paths.ts';
import { sendSignal } from '../local/process-table.ts';
import type { SshDestination } from './address.ts';
import { type Ask, Prompts } from './prompts.ts';

/**
 * `master` makes the connection, and `shared` only reuses it. `any` reuses it if it can, and otherwise makes
 * one of its own: sshd allows ten sessions on a connection, and the ssh of Windows cannot share one at all.
 */
export type Role = 'master' | 'shared' | 'any';

export interface Login {
  destination: SshDestination;
  env: NodeJS.ProcessEnv;
  ask: Ask;
  remembered: Map<string, string>;
}

const windows = process.platform === 'win32';

/** Only what Tenon cannot work without. Everything else comes from the user's own settings. */
const settings = [
  ...['ControlPersist=no', 'RemoteCommand=none', 'PermitLocalCommand=no', 'ClearAllForwardings=yes', 'ForwardX11=no'],
  ...['ServerAliveInterval=5', 'ServerAliveCountMax=3', 'LogLevel=ERROR', 'EscapeChar=none'],
];

/** The user's own `ssh` program, set up for one connection. */
export class SshClient {
  /** Only the user can enter it. A socket's path holds about a hundred bytes. */
  readonly folder = mkdtempSync(join(windows || /^[\w/.-]{1,60}$/.test(tmpdir()) ? tmpdir() : '/tmp', 'tenon-ssh-'));
  readonly name: string;

  constructor(readonly login: Login) {
    this.name = login.destination.name;
  }

  arguments(role: Role, options: string[], command?: string): string[] {
    const { user, host, port } = this.login.destination;
    const file = this.login.env.TENON_SSH_CONFIG?.trim();
    const sharing = windows
      ? ['BatchMode=yes']
      : [`ControlPath=${join(this.folder, 'link')}`, `ControlMaster=${role === 'master' ? 'yes' : 'no'}`];
    const alone = role === 'shared' && !windows ? ['ProxyCommand=false'] : [];
    return [
      ...(file ? ['-F', file] : []),
      ...[...settings, ...sharing, ...alone].flatMap((setting) => ['-o', setting]),
      ...(user ? ['-l', user] : []),
      ...(port ? ['-p', port] : []),
      ...[...options, '--', host, ...(command ? [command] : [])],
    ];
  }

  /** For a request to the running connection. The user's settings are left out, or their forwards would be asked for too. */
  control(options: string[]): string[] {
    return ['-F', '/dev/null', '-S', join(this.folder, 'link'), ...options, '--', this.login.destination.host];
  }

  /** It gets no terminal, so Ctrl+C does not reach it, and its questions come to Tenon with `token`. */
  start(args: string[], token = '') {
    const { env } = this.login;
    const asking = {
      SSH_ASKPASS: unpackedPath(packagePath('resources', 'ssh', 'askpass.sh')),
      SSH_ASKPASS_REQUIRE: 'force',
      // Before 8.4, ssh asks a program only if there seems to be a display.
      DISPLAY: env.DISPLAY || 'none',
      TENON_ASKPASS_FOLDER: this.folder,
      TENON_ASKPASS_TOKEN: token,
    };
    const child = spawn('ssh', args, { env: { ...env, ...asking }, detached: !windows, windowsHide: true });
    child.stdin.on('error', () => {});
    /** Ends ssh with its proxy and its question, if it still runs. */
    const stop = () => {
      if (!child.pid || child.exitCode !== null || child.signalCode) return;
      if (windows) child.kill();
      else sendSignal(-child.pid, 'SIGTERM');
    };
    return { child, stop };
  }

  prompts(): Prompts {
    return new Prompts(this.name, this.login.ask, this.login.remembered);
  }

  close(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
