import type { Duplex, Readable, Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';

export interface ProcessLaunch {
  program: string;
  args: string[];
  cwd: string;
  /** The whole environment. By default, that of `environment()`. */
  env?: Record<string, string>;
  /** Without this, stdin is at end-of-file. */
  stdin?: boolean;
  /** All of its input. It goes with the launch, which saves the round trip that `stdin` would take. */
  input?: string;
  /** Paths at which nothing is. A remote host looks at them again as the program ends, for `stillAbsent`. */
  absent?: string[];
  /** Ending it kills its descendants at once. So it gets no SIGTERM, which gives them time to clean up. */
  supervisor?: boolean;
}

export interface Exit {
  code: number | null;
  signal?: string;
  /** Nothing has appeared at the launch's `absent` paths. Without this, that is not known. */
  stillAbsent?: true;
}

export interface Process {
  /** Known only for a process on this computer. */
  readonly pid?: number;
  readonly stdin: Writable | null;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Rejects if the program could not be started. */
  readonly exited: Promise<Exit>;
  /** Ends it and all its descendants, and resolves once none is left. */
  kill(): Promise<void>;
}

export interface TerminalSize {
  columns: number;
  rows: number;
}

/** The user's login shell on a pseudo-terminal. */
export interface Terminal {
  write(text: string): void;
  resize(size: TerminalSize): void;
  /** Holds output back, or lets it flow again. */
  pause(paused: boolean): void;
  readonly exited: Promise<Exit>;
  kill(): Promise<void>;
}

/** A Unix socket of this computer, as another machine reaches it. */
export interface SharedSocket {
  /** Its path there, which changes when the connection is made again. Absent if sockets cannot be forwarded. */
  path(): Promise<string | undefined>;
  close(): Promise<void>;
}

/** How this computer and the programs of another machine reach each other. */
export interface RemoteSockets {
  /** Connects to a port of that machine's loopback. */
  connectTo(port: number): Promise<Duplex>;
  share(path: string): SharedSocket;
}

export interface HostProcesses {
  /** The user's environment, with the login PATH and without secrets. */
  environment(): Promise<Record<string, string>>;
  /** The user's variables on that machine, secrets included. */
  wholeEnvironment(): Promise<NodeJS.ProcessEnv>;
  /** Where each program is on that PATH. */
  which(programs: string[]): Promise<(string | undefined)[]>;
  /** Unconfined, and ended when Tenon ends. Project code goes through `checkout/shell` instead. */
  spawn(launch: ProcessLaunch): Promise<Process>;
  /** For the user alone: unconfined, and with the whole environment. With `command`, the shell runs that and ends. */
  terminal(cwd: string, size: TerminalSize, onOutput: (text: string) => void, command?: string): Promise<Terminal>;
  /** The text of that file in `/proc/net`, or nothing where there is none. */
  socketTable(kind: 'unix' | 'tcp' | 'tcp6'): Promise<string>;
  readonly sockets?: RemoteSockets;
  /** Why the login PATH could not be read, in words for the user. */
  loginProblem?(): Promise<string | undefined>;
}

export interface Captured {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Waits for a program whose output is known to be small. When the signal aborts, it is ended and `code` is `null`. */
export async function capture(process: Process, signal: AbortSignal): Promise<Captured> {
  const stop = () => void process.kill();
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  try {
    const [exit, stdout, stderr] = await Promise.all([process.exited, buffer(process.stdout), buffer(process.stderr)]);
    return { code: signal.aborted ? null : exit.code, stdout: stdout.toString(), stderr: stderr.toString() };
  } finally {
    signal.removeEventListener('abort', stop);
  }
}

const secretWord =
  /TOKEN(?!IZER)|SECRET|PASSWORD|PASSWD|PASSPHRASE|COOKIE(?!CUTTER)|CREDENTIAL|(?:API|ACCESS|PRIVATE)KEY|(?:^|_)(?:KEYS?|PASS|PAT|AUTH|JWT)(?:_|$)|_PWD$/i;
const notSecret = /^(?:SSH_AUTH_SOCK|GIT_CONFIG_KEY_\d+)$/;
const addressWithPassword = /^[a-z][\w+.-]*:\/\/[^\s/:@]*:[^\s/@]+@/i;
/** Without these, an approved download could not reach a proxy or a package index. */
const neededForDownloads = /proxy$|index(?:_url)?$|registry$/i;

function isSecretName(name: string): boolean {
  return secretWord.test(name) && !notSecret.test(name);
}

/** Leaves out the variables that look like tokens, passwords, keys, cookies or credentials. */
export function withoutSecrets(env: NodeJS.ProcessEnv): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || isSecretName(name)) continue;
    if (!addressWithPassword.test(value) || neededForDownloads.test(name)) kept[name] = value;
  }
  return kept;
}

/** For a program with no network, which needs not even the password of a proxy or a package index. */
export function withoutPasswords(env: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([, value]) => !addressWithPassword.test(value)));
}
