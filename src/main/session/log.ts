import { UsageError } from '../../shared/errors.ts';
import type { EventBody, SessionEvent, Speaker } from '../../shared/events.ts';
import { withoutRewound } from '../../shared/events.ts';
import type { Notify } from '../../shared/protocol/index.ts';
import { applyEvents, emptyTranscript, type Transcript } from '../../shared/transcript.ts';
import { closingEvents, latestTurn } from '../../shared/turns.ts';
import type { ImageStore } from '../pipeline/run.ts';
import type { Store } from '../store/store.ts';
import { Publisher } from './publisher.ts';

const titleLength = 60;

export function titleFrom(message: string): string {
  const line = message.trim().slice(0, 1000).split('\n', 1)[0]?.replace(/\s+/g, ' ').trim() ?? '';
  const characters = [...line];
  if (characters.length <= titleLength) return line;
  return `${characters
    .slice(0, titleLength)
    .join('')
    .replace(/ \S{0,15}$/, '')}…`;
}

export function checkRewind(events: readonly SessionEvent[], to: number): void {
  if (withoutRewound(events).some(({ seq, type, thread }) => seq === to && type === 'user' && !thread)) return;
  throw new UsageError('A session can be rewound only to one of your messages.');
}

/** A session's events. Each is stored before anyone is shown it, and only under the session's claim. */
export class SessionLog {
  readonly events: SessionEvent[] = [];
  readonly publisher: Publisher;
  readonly images: ImageStore = {
    put: (bytes) => this.store.events.putImage(this.id, bytes),
    get: (hash) => this.store.events.image(hash),
  };
  private read = emptyTranscript;

  constructor(
    readonly id: string,
    readonly store: Store,
    notify: Notify,
  ) {
    this.publisher = new Publisher(id, notify);
    this.catchUp();
  }

  get seq(): number {
    return this.events.at(-1)?.seq ?? 0;
  }

  /** The one reading of the events. It is brought up to date when it is asked for. */
  get transcript(): Transcript {
    const firstNew = this.events.findLastIndex(({ seq }) => seq <= this.read.seq) + 1;
    this.read = applyEvents(this.read, this.events.slice(firstNew));
    return this.read;
  }

  /** Takes in what other processes have written. */
  catchUp(): void {
    for (const event of this.store.events.after(this.id, this.seq)) this.add(event);
  }

  /** Becomes the one writer, and ends a turn that a crash left open. */
  claim(): void {
    this.store.sessions.claim(this.id);
    this.catchUp();
    for (const event of closingEvents(this.events)) this.record(event);
  }

  /** Ends a turn that a crash left open, so that the session reads as interrupted and not as running. */
  closeInterruptedTurn(): void {
    this.catchUp();
    const { sessions } = this.store;
    if (closingEvents(this.events).length === 0 || sessions.runsElsewhere(sessions.get(this.id))) return;
    this.claim();
    this.release();
  }

  release(): void {
    this.publisher.flush();
    this.store.sessions.release(this.id);
  }

  record(body: EventBody & Speaker): SessionEvent {
    const event = { ...body, seq: this.seq + 1, at: Date.now() };
    this.store.events.append(this.id, event);
    this.add(event);
    this.publisher.event(event);
    return event;
  }

  private add(event: SessionEvent) {
    const replacesBatches = event.type === 'reply' || event.type === 'discarded';
    if (replacesBatches) {
      const turn = latestTurn(this.events);
      const kept = turn.filter(({ type, thread }) => type !== 'streamed' || thread !== event.thread);
      if (kept.length < turn.length) this.events.splice(-turn.length, turn.length, ...kept);
    }
    this.events.push(event);
  }
}
