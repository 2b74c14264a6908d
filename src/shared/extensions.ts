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
  source: 'config.json' | '.tenon/config.json' | '.mcp.json';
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

export interface ExtensionsStatus {
  servers: McpServerStatus[];
  plugins: PluginStatus[];
  skills: (Described & { file: string })[];
  commands: (Described & { file: string })[];
  /** Files that could not be read, each with the cause. */
  problems: string[];
}
