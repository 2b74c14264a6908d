import { win32 } from 'node:path';
import type { Host } from '../../host/host.ts';
import type { ProcessLaunch } from '../../host/processes.ts';

/** The shell that reads command lines on a host. */
export type Interpreter = { kind: 'bash' | 'sh' | 'powershell'; program: string; cat?: string };

/** Nobody is there to press a key, so nothing may wait for one. */
export const nonInteractiveEnv = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  MANPAGER: 'cat',
  EDITOR: 'false',
  VISUAL: 'false',
  // An editor that changes nothing: a merge keeps its message, and a commit without one says that it is empty.
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  DEBIAN_FRONTEND: 'noninteractive',
  PIP_NO_INPUT: '1',
  PYTHONUNBUFFERED: '1',
};

export async function findInterpreter(host: Host): Promise<Interpreter> {
  if (host.machine.platform !== 'win32') {
    const [bash, cat] = await host.which(['bash', 'cat']);
    return bash ? { kind: 'bash', program: bash, cat } : { kind: 'sh', program: '/bin/sh' };
  }
  const [git, pwsh] = await host.which(['git', 'pwsh']);
  const [bash] = git ? await host.which([gitBash(git)]) : [];
  return bash ? { kind: 'bash', program: bash } : { kind: 'powershell', program: pwsh ?? 'powershell.exe' };
}

/** The `bash` on a Windows PATH is usually WSL's, which is another machine. Git for Windows brings a native one. */
export function gitBash(git: string): string {
  return win32.join(git.replace(/\\(?:cmd|(?:mingw\d+\\)?bin)\\git\.exe$/i, ''), 'bin', 'bash.exe');
}

export function lineArguments({ kind }: Interpreter, line: string): string[] {
  if (kind !== 'powershell') return [...(kind === 'bash' ? ['--norc'] : []), '-c', '--', line];
  const script = `[Console]::OutputEncoding = [Text.Encoding]::UTF8\n${line}\nif (-not $?) { exit [Math]::Max(1, $LASTEXITCODE) }`;
  const encoded = Buffer.from(script, 'utf16le').toString('base64');
  return ['-NoLogo', '-NoProfile', '-NonInteractive', '-OutputFormat', 'Text', '-EncodedCommand', encoded];
}

/**
 * Sends both streams down one real pipe, which keeps their order. Node gives a child sockets instead, and
 * `echo > /dev/stderr` fails on those. The `cat` outlives a SIGTERM, so that the last output is not lost.
 * It ignores the signal from its very start, as a short command can be over before the `cat` has had a turn to run.
 */
export function throughOnePipe({ program, cat }: Interpreter, launch: ProcessLaunch): ProcessLaunch {
  if (!cat) return launch;
  const script = `trap '' TERM; exec > >(exec "$0") 2>&1; trap - TERM; exec "$@"`;
  return { ...launch, program, args: ['--norc', '-p', '-c', script, cat, launch.program, ...launch.args] };
}
