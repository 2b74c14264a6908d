import { homedir, userInfo } from 'node:os';
import { messageOf } from '../../../shared/errors.ts';
import type { Process, ProcessLaunch } from '../processes.ts';

export interface LoginPath {
  path: string;
  problem?: string;
}

const timeoutSeconds = 5;
const marker = 'TENON_LOGIN_PATH';
const systemFolder = /^(?:\/usr(?:\/local)?|\/snap)?\/(?:s?bin|games)\/?$/;

export function loginShell(env: NodeJS.ProcessEnv): string {
  return env.SHELL || userInfo().shell || '/bin/sh';
}

/** What was added to the inherited PATH on purpose stays in front; the login shell orders the rest. */
export function mergePaths(inherited: string[], login: string[]): string[] {
  const added = inherited.filter((folder) => !systemFolder.test(folder) && !login.includes(folder));
  return [...new Set([...added, ...login, ...inherited])];
}

/**
 * A launcher gives an app only the system's PATH, so the user's own is read from a login shell.
 * That is skipped where a shell or a script has started Tenon with a PATH of its own.
 */
export async function readLoginPath(
  env: Record<string, string>,
  start: (launch: ProcessLaunch) => Promise<Process>,
  asCommand = false,
): Promise<LoginPath> {
  const path = env.PATH || '/usr/local/bin:/usr/bin:/bin';
  const inherited = path.split(':');
  const fromShell =
    (asCommand || env.TERM || env.npm_execpath) && inherited.some((folder) => !systemFolder.test(folder));
  if (fromShell || process.platform === 'win32') return { path };
  try {
    const args = ['-i', '-l', '-c', `echo; echo ${marker}; /usr/bin/env`];
    const shell = await start({ program: loginShell(env), args, cwd: env.HOME || homedir(), env });
    return { path: mergePaths(inherited, (await printedPath(shell)).split(':')).join(':') };
  } catch (error) {
    const effect = 'so programs that only your shell profile puts on the PATH will not be found';
    return { path, problem: `Your login shell did not give its PATH (${messageOf(error)}), ${effect}.` };
  }
}

async function printedPath(shell: Process): Promise<string> {
  shell.stderr.resume();
  const signal = AbortSignal.timeout(timeoutSeconds * 1000);
  const { createInterface } = process.getBuiltinModule('node:readline');
  let pastBanner = false;
  for await (const line of createInterface({ input: shell.stdout, signal })) {
    if (pastBanner && line.startsWith('PATH=')) return line.slice('PATH='.length);
    pastBanner ||= line === marker;
  }
  await shell.kill();
  throw new Error(signal.aborted ? `its profile took more than ${timeoutSeconds} s` : 'it ended early');
}
