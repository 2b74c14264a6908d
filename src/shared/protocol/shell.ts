import { z } from 'zod';
import { inCheckout, inWorkspace, method } from './method.ts';

export type SandboxState = { available: true; name: string } | { available: false; reason: string; remedy: string };

/** `port` is the job's own number. `url` opens it on this computer. */
export interface JobLink {
  port: number;
  url: string;
}

export interface JobSummary {
  id: string;
  line: string;
  state: 'running' | 'exited' | 'killed';
  exitCode: number | null;
  links: JobLink[];
}

const job = { ...inCheckout, id: z.string() };
const cells = z.number().int().min(1).max(2000);
const sized = { ...inCheckout, columns: cells, rows: cells };

export const shellRequests = {
  /** Whether the sandbox can start. A failed attempt is repeated on each request. */
  'shell/sandbox': method(inWorkspace).returns<SandboxState>(),
  /** The same for the overlays of a rehearsal. */
  'shell/rehearsal': method(inWorkspace).returns<SandboxState>(),
  /** `null` outside a repository. */
  'shell/branch': method(inCheckout).returns<string | null>(),
  'shell/jobs': method(inCheckout).returns<JobSummary[]>(),
  /** The end of a job's output. */
  'shell/jobOutput': method(job).returns<string>(),
  'shell/killJob': method(job),
  /** Starts the user's terminal unless it runs. Returns what it has shown so far. */
  'shell/openTerminal': method(sized).returns<string>(),
  'shell/resizeTerminal': method(sized),
  'shell/type': method({ ...inCheckout, text: z.string() }),
  /** Runs a command line in the open terminal, apart from whatever is half typed or running there. */
  'shell/run': method({ ...inCheckout, command: z.string().trim().min(1) }),
  'shell/closeTerminal': method(inCheckout),
};

export interface ShellNotifications {
  'shell/jobsChanged': { workspace: string };
  'shell/terminalOutput': { workspace: string; worktree?: string; text: string };
  'shell/terminalExited': { workspace: string; worktree?: string; code: number | null };
}
