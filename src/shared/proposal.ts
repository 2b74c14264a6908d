import type { FileDiff } from './changes.ts';
import type { ShellMode } from './modes.ts';

/** Looks and changes nothing. `paths` are the files whose content it would reveal. */
export interface ReadProposal {
  kind: 'read';
  /** Decides how a run of reads is folded into one line. */
  activity: 'read' | 'search' | 'other';
  /** In the past tense, such as "Read src/date.ts". */
  summary: string;
  /** What is passed on, such as a sub-agent's prompt. */
  detail?: string;
  paths?: string[];
}

export interface ChangesProposal {
  kind: 'changes';
  files: FileDiff[];
}

export interface CommandProposal {
  kind: 'command';
  line: string;
  /** Relative to the project. */
  folder: string;
  shell: ShellMode;
  /** The line is for PowerShell, which policy can only read as far as plain words. */
  powershell?: boolean;
  network?: boolean;
  unsandboxed?: boolean;
  background?: boolean;
  /** Tenon composed the line itself for this purpose, which plan and assess mode may allow. */
  purpose?: 'lint' | 'test';
}

export interface OutsideProposal {
  kind: 'outside';
  service: 'web' | 'mcp' | 'plugin';
  /** What a rule's pattern is matched against: a host name, a server or a plugin. */
  target: string;
  summary: string;
  /** Exactly what will be sent. */
  detail?: string;
  /** A loopback or private address, which needs its own approval in every mode. */
  privateAddress?: boolean;
}

export interface EvalProposal {
  kind: 'eval';
  code: string;
}

/** What a call would do, as plain data. Policy judges it and the card is drawn from it. */
export type Proposal = ReadProposal | ChangesProposal | CommandProposal | OutsideProposal | EvalProposal;

/** A rule that a card offers as "always allow". */
export interface Grant {
  key: string;
  patterns: string[];
}

export type Verdict =
  | { policy: 'allow' }
  /** `remedy` names the flag or rule that would allow the call, for when nobody can be asked. */
  | { policy: 'ask'; reason: string; remedy: string; grant?: Grant }
  | { policy: 'deny'; reason: string };
