import type { EventBody, SessionEvent, Speaker } from '../../shared/events.ts';
import type { Activity } from '../../shared/session.ts';
import type { Settings } from '../../shared/settings/index.ts';
import type { Checkout } from '../checkout/checkout.ts';

/** One agent's share of a running turn, as the stages of the pipeline and the gate see it. */
export interface Run {
  readonly checkout: Checkout;
  readonly session: string;
  /** The `seq` of the turn's first event. */
  readonly turn: number;
  readonly speaker: Speaker;
  readonly signal: AbortSignal;
  /** In effect now; the user can change them in mid-turn. */
  readonly settings: Settings;
  /** The whole session's log. */
  readonly events: readonly SessionEvent[];
  /** Stores the event, then shows it. */
  record(event: EventBody): SessionEvent;
  /** Says what the run is busy with; called with nothing when that is over. */
  busy(activity?: Activity): void;
  /** One request to the session's model, in a fresh context and without tools. */
  askModel(system: string, prompt: string, signal?: AbortSignal): Promise<string>;
}
