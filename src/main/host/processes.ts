import type { Readable, Writable } from 'node:stream';

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  /** The whole environment. By default, that of `environment()`. */
  env?: Record<string, string>;
  /** Without this, stdin is at end-of-file. */
  stdin?: boolean;
  /** It takes its descendants with it at once, so it is not asked to end with them: they get time to clean up. */
  supervisor?: boolean;
}

export interface Exit {
  code: number | null;
  signal?: string;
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

export interface HostProcesses {
  /** The user's environment, with the login PATH and without secrets. */
  environment(): Promise<Record<string, string>>;
  /** Where each program is on that PATH. */
  which(programs: string[]): Promise<(string | undefined)[]>;
  /** Unconfined, and ended when Tenon ends. Project code goes through `workspace/shell` instead. */
  spawn(launch: Launch): Promise<Process>;
  /** For the user alone: unconfined, and with the whole environment. */
  terminal(cwd: string, size: TerminalSize, onOutput: (text: string) => void): Promise<Terminal>;
  /** The text of `/proc/net/unix`, or nothing where there is no such file. */
  socketTable(): Promise<string>;
  /** Why the login PATH could not be read, in words for the user. */
  loginProblem?(): Promise<string | undefined>;
}
