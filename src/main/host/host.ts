import type { Forward, LinkStatus } from '../../shared/protocol/ssh.ts';
import type { Health } from '../../shared/status.ts';
import type { HostFiles } from './files.ts';
import type { HostProcesses } from './processes.ts';
import type { HostSearch } from './search.ts';

export interface Machine {
  platform: NodeJS.Platform;
  /** The user's home folder there. */
  home: string;
  /** Tenon's folder there. Language servers and other downloads go in its `downloads`. */
  tenonHome: string;
}

/** The connection to another machine. */
export interface HostLink {
  status(): LinkStatus;
  reconnect(): Promise<void>;
  forward(port: number): Promise<Forward>;
  stopForwarding(port: number): void;
  health(): Promise<Health[]>;
}

/** For work that reads much the same each time. A remote host asks for all of that at once, and afresh for each run. */
export interface ReadAhead {
  /** Asks now, for a run that is about to begin. */
  send(): void;
  /** Runs work only to find out what it reads. This computer has no use for that, and skips it. It never rejects. */
  learn(work: () => Promise<unknown>): Promise<void>;
  run<Result>(work: () => Promise<Result>): Promise<Result>;
}

/** This computer or one behind SSH: its files and processes. Paths are absolute, and each call costs one round trip. */
export interface Host extends HostFiles, HostProcesses, HostSearch {
  readonly machine: Machine;
  readonly remote: boolean;
  readonly link?: HostLink;
  readAhead(): ReadAhead;
  close(): Promise<void>;
}
