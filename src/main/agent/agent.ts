import type { Speaker, TurnEnd } from '../../shared/events.ts';
import type { Audience, PendingQuestion } from '../../shared/session.ts';
import type { CallingAgent } from '../pipeline/pipeline.ts';
import type { Approve, Run } from '../pipeline/run.ts';
import type { Tool } from '../tools/tool.ts';
import type { ModelRequests } from './requests.ts';
import type { Toolbox } from './toolbox.ts';

/** What agents need from their session, beyond a `Run`. */
export interface AgentSession {
  /** Throws if the settings would send the session's history to a server that was not chosen for it. */
  checkDestination(): void;
  readonly cards: {
    readonly approve: Approve;
    ask(card: Omit<PendingQuestion, 'id' | 'kind'>, signal: AbortSignal): Promise<string | null>;
  };
  readonly requests: ModelRequests;
  readonly addedTools: Map<string, Tool>;
  readonly learnedWindows: Map<string | undefined, number>;
  print(call: string, text: string): void;
  run(turn: number, signal: AbortSignal, speaker?: Speaker, model?: string): Run;
}

/** One conversation at work in a turn: the main one, a sub-agent's or a bot's. */
export interface Agent extends CallingAgent {
  readonly session: AgentSession;
  readonly audience: Audience;
  readonly toolbox: Toolbox;
  /** How many agents stand above this one. */
  readonly depth: number;
}

/** How an agent's work ended, with its last reply. */
export type Ending = Pick<TurnEnd, 'status' | 'message' | 'offer'> & { text?: string };
