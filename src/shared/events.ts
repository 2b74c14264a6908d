import type { Checkpoint, LoggedChange } from './changes.ts';
import type { CheckVerdict, Evidence, StoredRound } from './checks.ts';
import type { Attachment } from './drafts.ts';
import type { ImageRef, Reply, Usage } from './messages.ts';
import type { WorkMode } from './modes.ts';
import type { Proposal } from './proposal.ts';
import type { ResultView } from './views.ts';

export type CallStatus = 'done' | 'failed' | 'denied' | 'interrupted';

/** `limit` is the step or cost limit; `interrupted` is a crash, noticed when the session is next opened. */
export type TurnStatus = 'done' | 'failed' | 'stopped' | 'limit' | 'interrupted';

/** Lines `from` to `to` of a file, both included, counting from 1. */
export type LineRange = [from: number, to: number];

/** What an event shows the model of the project's files, by path. */
export interface FilesSeen {
  /** The hash of each file at that time. */
  seen?: Record<string, string>;
  /** For a file that the model knows only in part: the lines that it knows. */
  seenLines?: Record<string, LineRange[]>;
}

export interface CallResult extends FilesSeen {
  call: string;
  /** The tool's real name, also when it was called by an alias. */
  tool: string;
  status: CallStatus;
  /** What the model gets. */
  text: string;
  view?: ResultView;
  images?: ImageRef[];
  /** The text is instructions, which are kept when other results are shortened to make room. */
  pinned?: boolean;
  duration: number;
}

export interface TurnEnd {
  status: TurnStatus;
  /** Why it failed or reached a limit. */
  message?: string;
  /** What the user can do about it with one click. */
  offer?: 'continue' | 'switch_model' | 'set_up_model';
  steps: number;
  usage: Usage;
  changedFiles: string[];
  /** What it changed that undo cannot take back, in words for the user. */
  uncovered?: string[];
  /** Those of them that will later run outside the sandbox, such as a git hook. A notice has said so. */
  runsLater?: string[];
  /** Both are present when the turn changed files, or checked those of an earlier one. */
  verdict?: CheckVerdict;
  evidence?: Evidence;
}

export interface DeniedCall {
  tool: string;
  /** The files, command line or address that it was about. */
  subject: string;
  reason: string;
}

/** What a program learns of a turn. */
export interface PromptResult extends TurnEnd {
  session: string;
  /** The last thing that the model said. */
  text: string;
  /** The calls that were not allowed, a sub-agent's too. The turn may be `done` without their work. */
  denied: DeniedCall[];
}

export type EventBody =
  /** A turn is known by the `seq` of this event. */
  | { type: 'turn_started'; mode: WorkMode }
  /** `context` is all that the model gets beside `text`: the attachments, the mentioned files and a command's prompt. */
  | ({
      type: 'user';
      text: string;
      context?: string;
      attachments?: Attachment[];
      mentions?: string[];
      images?: ImageRef[];
    } & FilesSeen)
  /** Where the model works. It ends the system prompt, opens the first message or is an update of its own. */
  | {
      type: 'environment';
      text: string;
      date: string;
      branch?: string;
      shellMode: string;
      tests?: string[];
      place: 'system' | 'first message' | 'update';
    }
  /** A batch of the reply being streamed. The `reply` or `discarded` that follows replaces it. */
  | { type: 'streamed'; text: string; reasoning: string }
  | { type: 'discarded' }
  | ({ type: 'reply'; window?: number } & Reply)
  /** A model request outside the conversation, such as a summary or the judge. */
  | { type: 'spent'; usage: Usage }
  /** A call can propose more than once, as when a fetch is redirected to a private address. */
  | { type: 'proposed'; call: string; tool: string; proposal: Proposal }
  | ({ type: 'result' } & CallResult)
  /** The background job that `call` started has ended. `output` is the end of what it printed. */
  | { type: 'job_ended'; call: string; killed: boolean; exitCode: number | null; output: string }
  | ({ type: 'changed'; call: string; turn: number } & Checkpoint)
  /** Text for the model that the user did not type. The transcript shows `title` and folds the text. */
  | { type: 'note'; title: string; text: string }
  /** Text for the user alone. */
  | { type: 'notice'; level: 'info' | 'warning' | 'error'; text: string }
  /** From here on `model` is not sent these images (by hash) and `tools`, and gets the tools in `schemas` in plain form. */
  | { type: 'refused'; model: string; images?: string[]; schemas?: string[]; tools?: string[] }
  | { type: 'tools_loaded'; group: string }
  /** From here on the model gets at most `keep` characters of each result up to event `through`. */
  | { type: 'pruned'; through: number; keep: number }
  /** From here on the model gets `summary` instead of the conversation up to event `through`. */
  | { type: 'compacted'; summary: string; through: number }
  /** The conversation goes on from just before event `to`. */
  | { type: 'rewound'; to: number }
  /** The conversation is again as it was before the `rewound` event `rewind`. */
  | { type: 'unwound'; rewind: number }
  /** `files` is what the undo or redo wrote. */
  | ({ type: 'undone' | 'redone'; turn: number } & Checkpoint)
  | ({ type: 'reverted' } & Checkpoint)
  | ({ type: 'checked' } & StoredRound)
  /** Later checks compare with the files as they are now: all of them, or just `paths`. */
  | { type: 'base_moved'; reason: 'accepted' | 'committed'; paths?: string[] }
  /** `steps` is all of the session's work that is out of the files, as in a stash. `returned` has come back. */
  | { type: 'set_aside'; steps: LoggedChange[]; returned: LoggedChange[] }
  /** `commit` is the one checked out, by which the gate later tells the user's commits from the model's. */
  | ({ type: 'turn_ended'; commit?: string } & TurnEnd);

/** Who an event belongs to. Both are absent for the main conversation with the default assistant. */
export interface Speaker {
  /** The id of the call that started this sub-agent or nested call. */
  thread?: string;
  bot?: string;
}

export type SessionEvent = EventBody & Speaker & { seq: number; at: number };

/** The events that still count: all but those that a rewind took back. */
export function withoutRewound(events: readonly SessionEvent[]): SessionEvent[] {
  const kept: SessionEvent[] = [];
  const taken = new Map<number, SessionEvent[]>();
  const cutFrom = (first: number) => kept.splice(kept.findLastIndex(({ seq }) => seq < first) + 1);
  for (const event of events) {
    if (event.type === 'rewound') taken.set(event.seq, cutFrom(event.to));
    else if (event.type !== 'unwound') kept.push(event);
    else {
      cutFrom(event.rewind);
      for (const earlier of taken.get(event.rewind) ?? []) kept.push(earlier);
    }
  }
  return kept;
}

/** The latest rewind that can still be taken back, because no turn has started since. */
export function lastRewind(events: readonly SessionEvent[]): EventOf<'rewound'> | undefined {
  const rewinds: EventOf<'rewound'>[] = [];
  for (const event of events.slice(events.findLastIndex(({ type }) => type === 'turn_started') + 1)) {
    if (event.type === 'rewound') rewinds.push(event);
    if (event.type === 'unwound') rewinds.pop();
  }
  return rewinds.at(-1);
}

export type EventOf<Type extends EventBody['type']> = SessionEvent & { type: Type };

export const writeTypes = ['changed', 'undone', 'redone', 'reverted'] as const;

/** An event that records a change to the project's files. */
export type WriteEvent = EventOf<(typeof writeTypes)[number]>;

export function isWrite(event: SessionEvent): event is WriteEvent {
  return writeTypes.some((type) => type === event.type);
}
