import { messageOf } from '../../shared/errors.ts';
import type { Notify } from '../../shared/protocol/index.ts';
import type { SessionSummary } from '../../shared/session.ts';
import { watchFolders } from '../config/folder.ts';
import type { Store } from '../store/store.ts';
import type { OpenSessions } from './open-sessions.ts';

const crashCheckInterval = 2000;

/** Shows what other Tenons write to the shared database. It sleeps until that file changes. */
export class Follower {
  /** The sessions that a surface has opened, with the last event that it has of each. */
  private readonly shown = new Map<string, number>();
  private known = new Map<string, SessionSummary>();
  private version?: number;
  private unwatch?: () => void;
  private recheck?: NodeJS.Timeout;

  constructor(
    private readonly home: string,
    private readonly store: Store,
    private readonly sessions: OpenSessions,
    private readonly notify: Notify,
  ) {}

  start(): void {
    if (this.unwatch) return;
    this.unwatch = watchFolders(
      [this.home],
      (name) => name === 'sessions.db-wal',
      () => this.attempt(() => this.version !== this.store.version && this.sync()),
    );
    this.read();
  }

  show(session: string, seq: number): void {
    this.shown.set(session, seq);
  }

  close(): void {
    this.unwatch?.();
    this.unwatch = undefined;
    clearTimeout(this.recheck);
  }

  /** Runs from a timer, which may fire after `close`, and where nobody else would catch an error. */
  private attempt(work: () => unknown) {
    try {
      if (this.unwatch) work();
    } catch (error) {
      this.notify('workspaces/notice', {
        level: 'warning',
        text: `The sessions could not be read: ${messageOf(error)}`,
      });
    }
  }

  private read() {
    this.version = this.store.version;
    this.known = new Map(this.store.sessions.list().map((row) => [row.id, this.sessions.summary(row)]));
    // A writer that is killed writes nothing more, so only asking again can tell.
    clearTimeout(this.recheck);
    const busyElsewhere = [...this.known.values()].some(({ status }) => status === 'elsewhere');
    if (busyElsewhere) this.recheck = setTimeout(() => this.attempt(() => this.sync()), crashCheckInterval).unref();
  }

  private sync() {
    const before = this.known;
    this.read();
    for (const session of before.keys()) if (!this.known.has(session)) this.notify('sessions/deleted', { session });
    for (const [session, summary] of this.known) {
      const changed = JSON.stringify(summary) !== JSON.stringify(before.get(session));
      if (changed) this.notify('sessions/changed', summary);
      const seq = this.shown.get(session);
      const { status } = summary;
      if (seq === undefined || (status !== 'idle' && status !== 'elsewhere')) continue;
      const live = changed && this.sessions.live(this.sessions.log(session), status);
      const events = this.store.events.after(session, seq);
      this.shown.set(session, events.at(-1)?.seq ?? seq);
      if (events.length > 0) this.notify('sessions/events', { session, events });
      if (live) this.notify('sessions/live', { session, live });
    }
  }
}
