import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { codeOf } from '../../../shared/errors.ts';
import type { Exit, HostProcesses, Process, ProcessLaunch } from '../processes.ts';
import { withoutSecrets } from '../processes.ts';
import { type LoginPath, loginShell, readLoginPath } from './login-path.ts';
import { endLeftovers, newMark, ownerOf, ProcessTree } from './process-tree.ts';
import { ptyTerminal } from './terminal.ts';
import { executableNames, windowsLaunch, withUpperCasePath } from './windows.ts';

const windows = process.platform === 'win32';

export function localProcesses(startEnv: NodeJS.ProcessEnv): HostProcesses {
  const env = windows ? withUpperCasePath(startEnv) : startEnv;
  const visible = withoutSecrets(env);
  const owner = ownerOf(env);
  const start = (launch: ProcessLaunch) => startProcess(launch, owner);
  let leftoversEnded = windows;
  const endLeftoversOnce = () => {
    if (!leftoversEnded) endLeftovers(env);
    leftoversEnded = true;
  };
  // Delayed, so that it does not slow the first model request. Starting a server does it earlier.
  setTimeout(endLeftoversOnce, 2000).unref();
  let login: Promise<LoginPath> | undefined;
  const loginPath = () => (login ??= readLoginPath(visible, start, !process.versions.electron));
  const environment = async () => ({ ...visible, PATH: (await loginPath()).path });

  return {
    environment,
    wholeEnvironment: async () => startEnv,
    loginProblem: async () => (await loginPath()).problem,
    async which(programs) {
      const withPath = await environment();
      return programs.map((program) => findProgram(program, withPath));
    },
    async spawn(launch) {
      if (launch.stdin) endLeftoversOnce();
      return start({ ...launch, env: launch.env ?? (await environment()) });
    },
    terminal(cwd, size, onOutput, command) {
      const [program, option] = windows ? ['powershell.exe', '-NoLogo'] : [loginShell(env), '-l'];
      const running = command === undefined ? [] : [...(windows ? ['-Command'] : ['-i', '-c']), command];
      return ptyTerminal({ program, args: [option, ...running], cwd, env }, size, onOutput);
    },
    socketTable: async (kind) => (existsSync(`/proc/net/${kind}`) ? readFileSync(`/proc/net/${kind}`, 'utf8') : ''),
  };
}

/** Relative PATH entries are skipped: they would find the project's own programs. */
function findProgram(program: string, env: Record<string, string>): string | undefined {
  const names = windows ? executableNames(program, env) : [program];
  const folders = isAbsolute(program) ? [''] : (env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

async function startProcess(launch: ProcessLaunch, owner: string): Promise<Process> {
  const mark = newMark();
  const env = { ...launch.env, [mark]: owner };
  const found = /[\\/]/.test(launch.program) ? launch.program : findProgram(launch.program, env);
  if (!found) throw Object.assign(new Error(`${launch.program} was not found on the PATH`), { code: 'ENOENT' });
  const { program, args, verbatim } = windows
    ? windowsLaunch(findProgram(found, env) ?? found, launch.args, env)
    : { program: found, args: launch.args, verbatim: false };
  const child = spawn(program, args, {
    cwd: launch.cwd,
    env,
    stdio: [launch.stdin || launch.input ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    detached: !windows,
    windowsHide: true,
    windowsVerbatimArguments: verbatim,
  });
  const { pid, stdin, stdout, stderr } = child;
  if (pid === undefined || !stdout || !stderr) throw startError((await once(child, 'error'))[0], launch);

  const tree = new ProcessTree(pid, mark, launch.supervisor);
  // A program that stops reading is noticed by its exit, not by a broken pipe.
  stdin?.on('error', () => {});
  if (launch.input) stdin?.end(launch.input);
  const exited = new Promise<Exit>((resolve) =>
    child.once('exit', (code, signal) => {
      tree.leaderExited();
      resolve({ code, ...(signal && { signal }) });
    }),
  );
  return { pid, stdin, stdout, stderr, exited, kill: () => tree.end() };
}

function startError(error: Error, { program, cwd }: ProcessLaunch): Error {
  if (codeOf(error) !== 'ENOENT') return error;
  const message = existsSync(cwd) ? `${program} was not found` : 'The folder to run in is no longer there';
  return Object.assign(new Error(message), { code: 'ENOENT' });
}
