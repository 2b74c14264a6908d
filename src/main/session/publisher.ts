import type { SessionEvent } from '../../shared/events.ts';
import type { Notify } from '../../shared/protocol/index.ts';
import type { LiveState } from '../../shared/session.ts';
import type { Masker } from '../checkout/secrets/masker.ts';

const outputInterval = 50;
const outputTail = 16_000;

/** Sends a session's updates in batches, with events ahead of the live state that follows from them. */
export class Publisher {
  /** The tail of each running call's output, for a window that opens late. */
  readonly output = new Map<string, string>();
  private events: SessionEvent[] = [];
  private live?: () => LiveState;
  private readonly unsent = new Map<string, string>();
  /** The end of each call's output, while it may be the start of a secret value. */
  private readonly held = new Map<string, string>();
  private soon?: NodeJS.Immediate;
  private later?: NodeJS.Timeout;

  constructor(
    private readonly session: string,
    private readonly notify: Notify,
  ) {}

  event(event: SessionEvent): void {
    if (event.type === 'result') {
      this.flush();
      this.sendOutput();
      this.output.delete(event.call);
      this.held.delete(event.call);
    }
    this.events.push(event);
    this.schedule();
  }

  state(live: () => LiveState): void {
    this.live = live;
    this.schedule();
  }

  print(call: string, more: string, masker: Masker): void {
    const { shown: text, held } = masker.piece((this.held.get(call) ?? '') + more);
    this.held.set(call, held);
    for (const buffers of [this.output, this.unsent]) {
      buffers.set(call, ((buffers.get(call) ?? '') + text.slice(-outputTail)).slice(-outputTail));
    }
    if (!this.later) this.later = setTimeout(() => this.sendOutput(), outputInterval);
  }

  flush(): void {
    const { session, events, live } = this;
    clearImmediate(this.soon);
    Object.assign(this, { events: [], live: undefined, soon: undefined });
    if (events.length > 0) this.notify('sessions/events', { session, events });
    if (live) this.notify('sessions/live', { session, live: live() });
  }

  private schedule() {
    this.soon ??= setImmediate(() => this.flush());
  }

  private sendOutput() {
    clearTimeout(this.later);
    this.later = undefined;
    for (const [call, text] of this.unsent) this.notify('sessions/output', { session: this.session, call, text });
    this.unsent.clear();
  }
}
