import type { EventBody, SessionEvent, Speaker } from '../../shared/events.ts';
import type { ToolGroupName } from '../../shared/modes.ts';
import type { Grant } from '../../shared/proposal.ts';
import type { Bot } from '../../shared/protocol/bots.ts';
import type { Activity, Decision, PendingApproval } from '../../shared/session.ts';
import type { Settings } from '../../shared/settings/index.ts';
import type { Transcript } from '../../shared/transcript.ts';
import type { Checkout } from '../checkout/checkout.ts';
import type { Extensions } from '../extensions/extensions.ts';
import type { RuleSet } from '../policy/rules.ts';

/** The reason with which a run is aborted when Tenon ends while cards wait. They have been neither denied nor lost. */
export class Closing extends Error {}

/** The rules that hold for one session. */
export interface SessionPermissions {
  rules(): RuleSet;
  /** Carries out a card's "always allow". */
  grant(grant: Grant, scope: 'session' | 'project'): void;
  /** Calls `listener` when the rules may have changed. Returns the function that stops listening. */
  onChange(listener: () => void): () => void;
}

/** One agent's share of a running turn: what the pipeline, the gate and the agent get from the session above them. */
export interface Run {
  readonly checkout: Checkout;
  readonly permissions: SessionPermissions;
  readonly extensions: Extensions;
  readonly session: string;
  /** The `seq` of the turn's first event. */
  readonly turn: number;
  readonly speaker: Speaker;
  readonly signal: AbortSignal;
  /** In effect now; the user can change them during the turn. */
  readonly settings: Settings;
  /** Calls `listener` when they may have changed. Returns the function that stops listening. */
  onSettingsChange(listener: () => void): () => void;
  /** The whole session's log. */
  readonly events: readonly SessionEvent[];
  /** That log as the window shows it. */
  readonly transcript: Transcript;
  /** The session's images, by hash. */
  readonly images: ImageStore;
  /** The US dollars that count against the spending cap: the session's, and those of its other attempts. */
  spent(): number;
  /** Stores the event, then shows it. */
  record(event: EventBody): SessionEvent;
  /** Says what the run is busy with; called with nothing when that is over. */
  busy(activity?: Activity): void;
  /** One request to the session's model, in a fresh context and without tools. `isEnough` ends the reply early. */
  askModel(
    system: string,
    prompt: string,
    options?: { signal?: AbortSignal; isEnough?(text: string): boolean } & Pick<
      Settings,
      'maxOutputTokens' | 'reasoningEffort'
    >,
  ): Promise<string>;
}

export interface ImageStore {
  put(bytes: Buffer): string;
  get(hash: string): Buffer | undefined;
}

/**
 * Shows a card and waits for the user. `more` is added to the card when it arrives. `ruled` answers it in the user's
 * place, once a new rule decides the call.
 */
export type Approve = (
  card: Omit<PendingApproval, 'id' | 'kind'>,
  signal: AbortSignal,
  more?: Promise<Partial<PendingApproval>>,
  ruled?: Promise<Decision>,
) => Promise<Decision>;

/** One use of a tool, as each stage sees it. */
export interface Call {
  readonly run: Run;
  readonly id: string;
  readonly tool: string;
  readonly group: ToolGroupName;
  /**
   * `conversation`: a call that the transcript shows. `internal`: one that Tenon makes by itself, such as a mention's read.
   * `preapproved`: an internal one that the user agreed to by switching a feature on, such as the gate or a formatter.
   */
  readonly origin: 'conversation' | 'internal' | 'preapproved';
  readonly bot?: Bot;
  /** Why a hook wants the user asked, whatever the rules allow. */
  readonly askBecause?: string;
  /** Absent when nobody can be asked. */
  readonly approve?: Approve;
}
