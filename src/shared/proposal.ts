import type { FileDiff } from './changes.ts';
import type { ShellMode } from './modes.ts';
import type { Rehearsal } from './rehearsal.ts';

/** A real path outside the project, and the other ways in which a rule may spell it. */
export interface OutsidePath {
  path: string;
  aliases: string[];
}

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
  /** What it reads outside the project, unless that is a dependency or the sandbox's own. */
  outside?: OutsidePath;
}

export interface ChangesProposal {
  kind: 'changes';
  files: FileDiff[];
  /** Present if a command made these changes, on an overlay. */
  rehearsal?: Rehearsal;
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
  /** It is known only to read, and runs where it can learn no more than `read_file` could. */
  readOnly?: boolean;
  /** The user has switched rehearsal on, and it runs with its writes held back. So it too is judged as a read. */
  rehearsed?: boolean;
  /** What it changes is shown to the model and thrown away. */
  dryRun?: boolean;
  /** Why it runs for real although rehearsal is on. */
  notRehearsed?: string;
  /** Tenon composed the line itself for this purpose, which plan and assess mode may allow. */
  purpose?: 'lint' | 'test';
}

export interface OutsideProposal {
  kind: 'outside';
  /** `host` is a connection that a command or the browser makes while it runs. */
  service: 'web' | 'browser' | 'host' | 'mcp' | 'plugin';
  /** What a rule's pattern is matched against: a host name (with its port, for a connection), a server or a plugin. */
  target: string;
  /** Tells an MCP server from another that is later given its name. "Always allow" is granted to this. */
  identity?: string;
  summary: string;
  /** Exactly what will be sent. */
  detail?: string;
  /** A loopback or private address, which needs its own approval in every mode. */
  privateAddress?: boolean;
  /** The `host:port` that a fetch goes to, for the `hosts` rules. */
  destination?: string;
  /** The model made the address up: neither the user, a search nor a page gave it. */
  composed?: boolean;
  /** It clicks or types on a page, which may make the page's server change something. */
  acts?: boolean;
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
  /** A second choice that covers more, such as all the package registries. */
  wider?: Grant;
}

export type Verdict =
  | { policy: 'allow' }
  /** `remedy` names the flag or rule that would allow the call, for when nobody can be asked.
   * `secretFiles` are the protected files that it asks to show. */
  | { policy: 'ask'; reason: string; remedy: string; grant?: Grant; secretFiles?: string[] }
  | { policy: 'deny'; reason: string };
