import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Text that holds its environment variables. */
  environment: string;
}

/** The live processes of this computer. Synchronous, because it is also needed while Tenon exits. */
export function processTable(olderThanUs = false): ProcessRow[] {
  if (process.platform === 'linux') return procTable(olderThanUs ? 0 : (startTime(process.pid) ?? 0));
  const listing = execFileSync('/bin/ps', ['-axEww', '-o', 'pid=,ppid=,pgid=,stat=,command='], { maxBuffer: 2 ** 26 });
  return parsePs(listing.toString());
}

/** Tells a process from a later one with the same id. Absent if it has ended; 0 where the system does not say. */
export function startTime(pid: number): number | undefined {
  if (process.platform === 'linux') {
    const stat = procStat(String(pid));
    return stat?.state === 'Z' ? undefined : stat?.started;
  }
  return sendSignal(pid, 0) ? 0 : undefined;
}

/** Returns whether the process was there to get the signal. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export function parsePs(listing: string): ProcessRow[] {
  return listing.split('\n').flatMap((line) => {
    const [pid, parent, group, state] = line.trim().split(/\s+/, 4);
    if (!state || state.startsWith('Z')) return [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), environment: line };
  });
}

function procTable(since: number): ProcessRow[] {
  return readdirSync('/proc').flatMap((name) => {
    const stat = /^\d/.test(name) ? procStat(name) : undefined;
    if (!stat || stat.state === 'Z' || stat.started < since) return [];
    return { pid: Number(name), ...stat, environment: readProc(name, 'environ') };
  });
}

function procStat(pid: string) {
  const text = readProc(pid, 'stat');
  // The program's name comes first, in brackets, and may itself hold spaces and brackets.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  if (!text) return undefined;
  return { state: fields[0], parent: Number(fields[1]), group: Number(fields[2]), started: Number(fields[19]) };
}

/** Empty for a process that has just ended or is somebody else's. */
function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}
