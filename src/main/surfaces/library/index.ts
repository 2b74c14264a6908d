import type { Restoration } from '../../../shared/changes.ts';
import type { DeniedCall, PromptResult, SessionEvent } from '../../../shared/events.ts';
import type { ApprovalMode, ToolGroupName, WorkMode } from '../../../shared/modes.ts';
import type { Proposal } from '../../../shared/proposal.ts';
import type { Decision } from '../../../shared/session.ts';
import type { Sweeping } from '../../../shared/undo.ts';
import type { PluginTool } from '../../extensions/plugins/api.ts';

export type {
  Plugin,
  PluginCall,
  PluginCommand,
  PluginContext,
  PluginResult,
  PluginTool,
} from '../../extensions/plugins/api.ts';
export type { ApprovalMode, Decision, DeniedCall, Proposal, Restoration, SessionEvent, ToolGroupName, WorkMode };

export interface ApprovalRequest {
  tool: string;
  /** What the call would do. None of it has happened yet. */
  proposal: Proposal;
  /** Why it needs approval. */
  reason: string;
}

export interface Question {
  question: string;
  /** Suggestions. Any text is an answer. */
  choices: string[];
}

/** A handler given to `run` overrides the one given to `createTenon`. One that throws stops the turn, and `run` rejects. */
export interface Handlers {
  /** Only `true` or `{ approved: true }` approves. With no handler, whatever needs approval is denied. */
  onApproval?(request: ApprovalRequest): boolean | Decision | Promise<boolean | Decision>;
  /** With no answer, or no handler, the model is told to use its best judgment. */
  onQuestion?(question: Question): string | undefined | Promise<string | undefined>;
  /** The model's words, in pieces as they arrive. An empty line comes between two replies. */
  onText?(text: string): unknown;
  onEvent?(event: SessionEvent): unknown;
}

/** What is left out comes from the environment and the settings files, as it does on the command line. */
export interface TenonOptions extends Handlers {
  /** A folder or an `ssh://` address. By default the current folder. */
  workspace?: string;
  approval?: ApprovalMode;
  mode?: WorkMode;
  /** The groups that the model may use. By default all. */
  toolGroups?: ToolGroupName[];
  /** Tools of the program's own. They run in its process, and follow the same rules as a plugin's. */
  tools?: PluginTool[];
  model?: string;
  baseUrl?: string;
  apiKey?: string;
  /** Any other settings, as `config.json` spells them. */
  settings?: Record<string, unknown>;
  /** Trust the project's own settings, plugins and servers. */
  trust?: boolean;
  /** Used instead of `process.env`. */
  env?: Record<string, string | undefined>;
}

export interface RunOptions extends Handlers {
  /** The session to continue. By default each turn begins a new one. */
  session?: string;
  /** Stops the turn, which then ends with the status `stopped`. */
  signal?: AbortSignal;
}

export type RunResult = Omit<PromptResult, 'offer'>;

/** The switches answer as the flags of `tenon undo` do. */
export interface UndoOptions extends Sweeping {
  /** By default, whichever session changed files last. */
  session?: string;
}

export interface Tenon {
  /** Runs one turn. Turns of different sessions may run at once. */
  run(prompt: string, options?: RunOptions): Promise<RunResult>;
  /** Takes back the latest turn that changed files. If something is in doubt, it writes nothing and `done` is false. */
  undo(options?: UndoOptions): Promise<Restoration>;
  /** Takes back the latest undo. */
  redo(options?: UndoOptions): Promise<Restoration>;
  /** Stops every turn, and ends every process that Tenon started. */
  close(): Promise<void>;
}

/** Rejects if an option or a settings file is wrong, or the workspace cannot be opened. */
export async function createTenon(options: TenonOptions = {}): Promise<Tenon> {
  const { embed } = await import('./embed.ts');
  return embed(options);
}
