import type { Revisions } from './changes.ts';
import type { CheckVerdict } from './checks.ts';
import type { Attachment } from './drafts.ts';
import type { Speaker } from './events.ts';
import type { ImageRef } from './messages.ts';
import type { Grant, Proposal } from './proposal.ts';
import type { Diagnosis } from './views.ts';
import type { WorktreeSummary } from './worktrees.ts';

/** `elsewhere` means that another process is running the session, so it can only be read here. */
export type SessionStatus = 'idle' | 'running' | 'waiting' | 'stopping' | 'elsewhere';

export interface SessionSummary {
  id: string;
  workspace: string;
  title: string;
  createdAt: number;
  updatedAt: number;
  status: SessionStatus;
  /** Nothing has been said or done in it yet. */
  empty?: boolean;
  /** It is idle, but a card from before Tenon last ended still waits in it. */
  unanswered?: boolean;
  /** Absent if it works in the project's own folder. */
  worktree?: WorktreeSummary;
  /** In a worktree: the last word of the checks, unless files have been written since. */
  verdict?: CheckVerdict;
}

export interface PendingApproval extends Speaker {
  kind: 'approval';
  id: string;
  call: string;
  tool: string;
  proposal: Proposal;
  reason: string;
  grant?: Grant;
  /** Arrives after the card does, once a language server has seen the proposed text. */
  diagnosis?: Diagnosis;
  /** The diagnosis is on its way. */
  checking?: boolean;
}

export interface PendingQuestion extends Speaker {
  kind: 'question';
  id: string;
  call: string;
  question: string;
  choices: string[];
}

export type Pending = PendingApproval | PendingQuestion;

/** With `wider`, what is always allowed is the wider of the card's two grants. */
export type Decision =
  | { approved: true; revisions?: Revisions; always?: 'session' | 'project'; wider?: boolean }
  | { approved: false; note?: string };

export interface QueuedMessage {
  id: string;
  text: string;
  context?: string;
  attachments?: Attachment[];
  images?: ImageRef[];
  /** It was left over when the user sent a newer message, and goes only when they send it. */
  held?: boolean;
}

/** How long a model may send nothing before the user is told. */
export const silenceSeconds = 20;

/** What a run is busy with besides streaming and calls. `until` is the end of a countdown. */
export interface Activity {
  text: string;
  until?: number;
  /** When a silent model last sent anything. `sessions/retry` sends its request again. */
  silentSince?: number;
}

/** A session's current state, which is not part of its log. */
export interface LiveState {
  status: SessionStatus;
  /** In an idle session, these waited when Tenon last ended. Answering one starts a turn. */
  pending: Pending[];
  queue: QueuedMessage[];
  activity?: Activity;
  /** When the work that is running began. */
  startedAt?: number;
}

/**
 * Who can answer during a turn. Questions are asked and awaited (`wait`), restated as the turn's last
 * words (`defer`), or withheld from the model (`none`). Without `approvals`, an ask is a denial.
 */
export interface Audience {
  approvals: boolean;
  questions: 'wait' | 'defer' | 'none';
  /** The answers come from a program, so no person is watching. */
  program?: boolean;
}
