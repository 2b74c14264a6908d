import type { CallResult } from '../../shared/events.ts';
import type { ToolCall } from '../../shared/messages.ts';
import type { Bot } from '../../shared/protocol/bots.ts';
import type { Audience } from '../../shared/session.ts';
import type { KnownFiles } from '../checkout/files/edit/known-files.ts';
import type { Run } from '../pipeline/run.ts';
import type { Session } from '../session/session.ts';
import type { Toolbox } from './toolbox.ts';

/** One conversation at work in a turn: the main one, a sub-agent's or a bot's. */
export interface Agent {
  readonly run: Run;
  readonly session: Session;
  readonly audience: Audience;
  readonly toolbox: Toolbox;
  readonly bot?: Bot;
  /** How many agents stand above this one. */
  readonly depth: number;
  /** What this conversation has been shown of the project's files. */
  known(): KnownFiles;
  /** Runs `call` as a step inside the call `parent`. */
  nestedCall(parent: string, call: ToolCall): Promise<CallResult>;
  /** Runs a sub-agent or a bot inside the call `parent`, and returns its last reply. */
  delegate(parent: string, prompt: string, bot?: string): Promise<string>;
}
