import { count } from './format.ts';

export interface Described {
  name: string;
  description: string;
}

/** `idle` has not been needed yet. `untrusted` belongs to a project that may not start programs. */
export type McpState = 'idle' | 'connecting' | 'connected' | 'needs_sign_in' | 'failed' | 'disabled' | 'untrusted';

export const mcpStateNames: Record<McpState, string> = {
  idle: 'Not started',
  connecting: 'Connecting',
  connected: 'Connected',
  needs_sign_in: 'Needs sign-in',
  failed: 'Failed',
  disabled: 'Off',
  untrusted: 'Waits for trust',
};

export interface McpServerStatus {
  name: string;
  /** The file that configures it. */
  source: 'config.json' | 'project-servers.json' | '.tenon/config.json' | '.mcp.json' | 'the editor';
  /** Its command line or URL as written, with variables not filled in. */
  address: string;
  /** The variable or header that takes its saved key. */
  keyField?: string;
  /** The project's own file switches it off. */
  offInItsFile?: boolean;
  state: McpState;
  problem?: string;
  signedIn: boolean;
  tools: Described[];
  log: string[];
}

export interface PluginStatus {
  name: string;
  file: string;
  state: 'loaded' | 'broken' | 'untrusted';
  problem?: string;
  /** What it adds, in words: "1 tool, 2 hooks". */
  adds: string;
  log: string[];
}

export interface HookStatus {
  event: string;
  matcher?: string;
  command: string;
  /** The file that configures it. */
  file: string;
  sandboxed: boolean;
  state: 'on' | 'off' | 'untrusted' | 'unsupported';
  /** Why it is unsupported. */
  problem?: string;
}

/** A file of instructions for the model, such as `AGENTS.md`. */
export interface InstructionStatus {
  file: string;
  /** When the model gets it, in words. */
  when: string;
  importedBy?: string;
  /** The file that has the same text, and is loaded in its place. */
  sameAs?: string;
  /** Why it is not loaded. */
  problem?: string;
}

/** Something of another assistant's that can be copied into Tenon's settings. A `file` is one that cannot be read. */
export interface Importable {
  id: string;
  kind: 'server' | 'rule' | 'file';
  name: string;
  /** A server's command line or URL, or a rule's policy. */
  detail: string;
  from: string;
  /** `private` is the user's own, for this project alone. */
  to: 'user' | 'project' | 'private';
  /** Why it cannot be imported. */
  problem?: string;
}

export function importOffer(items: Importable[]): string {
  const counts = (['server', 'rule'] as const).flatMap((kind) => {
    const { length } = items.filter((item) => item.kind === kind && !item.problem);
    return length > 0 ? count(length, kind === 'server' ? 'MCP server' : 'permission rule') : [];
  });
  return `Tenon can import ${counts.join(' and ')} from your other assistants.`;
}

export interface ExtensionsStatus {
  servers: McpServerStatus[];
  plugins: PluginStatus[];
  skills: (Described & { file: string })[];
  commands: (Described & { file: string })[];
  /** The bots that come from `.claude/agents`. */
  agents: (Described & { file: string; trusted: boolean })[];
  hooks: HookStatus[];
  /** Files that could not be read, each with the cause. */
  problems: string[];
}
