import { setMaxListeners } from 'node:events';
import type { EventBody, EventOf, SessionEvent, Speaker } from '../../shared/events.ts';
import type { Rule } from '../../shared/protocol/permissions.ts';
import type { Activity, LiveState, SessionStatus, SessionSummary } from '../../shared/session.ts';
import type { Settings, SettingsView } from '../../shared/settings/index.ts';
import { usageOf } from '../../shared/turns.ts';
import type { AgentSession } from '../agent/agent.ts';
import { askModel } from '../agent/ask-model.ts';
import { ModelRequests } from '../agent/requests.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { jobsOf } from '../checkout/shell/jobs.ts';
import { writeDebugLog } from '../config/debug-log.ts';
import type { Patch } from '../config/jsonc.ts';
import { maskEvent, maskerFor } from '../pipeline/masking.ts';
import { Closing, type Run, type SessionPermissions } from '../pipeline/run.ts';
import type { Project } from '../project/project.ts';
import type { Worktree } from '../project/worktree.ts';
import type { Tool } from '../tools/tool.ts';
import { Cards } from './cards.ts';
import { type SessionLog, titleFrom } from './log.ts';
import { OwnSettings } from './own-settings.ts';
import { MessageQueue } from './queue.ts';
import { StoredCards } from './stored-cards.ts';

/** What a session needs of the others. */
export interface OtherSessions {
  get(id: string): Promise<Session>;
  /** The newest made comes first. */
  inWorktree(worktree: string): SessionSummary[];
  /** The ids of the sessions in the other attempts at the same request. */
  otherAttempts(id: string): string[];
  announce(id: string): unknown;
}

/** A conversation in a checkout: its log, its own settings, and whatever is going on in it now. */
export class Session implements AgentSession {
  readonly cards: Cards;
  readonly queue: MessageQueue;
  readonly requests = new ModelRequests(() => this.changed());
  /** Tools added by the embedding program or by a snippet. */
  readonly addedTools = new Map<string, Tool>();
  /** The context size that a refusal taught us, by model. */
  readonly learnedWindows = new Map<string | undefined, number>();
  /** The ids of the background jobs whose end is still to be recorded. */
  readonly jobs = new Set<string>();
  readonly own: OwnSettings;
  /** Absent if it works in the project's own folder. It changes only before the first turn. */
  worktree?: Worktree;
  private activity?: Activity;
  private work?: { stop: AbortController; over: Promise<unknown>; startedAt: number };
  private announced = 'idle';
  private readonly settingsListeners = new Set<() => void>();

  constructor(
    readonly log: SessionLog,
    readonly project: Project,
    readonly others: OtherSessions,
  ) {
    this.own = new OwnSettings(log, project.config);
    this.cards = new Cards(new StoredCards(log, project.main.blobs), () => this.changed());
    this.queue = new MessageQueue(log.id, log.store, () => this.changed());
  }

  get id(): string {
    return this.log.id;
  }

  get checkout(): Checkout {
    return this.worktree?.checkout ?? this.project.main;
  }

  /** Its checkout, or while its worktree is not on disk, the folder that the next turn makes it from. */
  get checkoutOnDisk(): Checkout {
    return this.worktree?.row.state === 'present' ? this.checkout : this.project.main;
  }

  get events(): readonly SessionEvent[] {
    return this.log.events;
  }

  get view(): SettingsView {
    return this.own.view;
  }

  get settings(): Settings {
    return this.view.settings;
  }

  get permissions(): SessionPermissions {
    return this.project.permissions.of(this);
  }

  get granted(): Rule[] {
    return this.own.granted;
  }

  set granted(rules: Rule[]) {
    this.own.granted = rules;
  }

  get status(): SessionStatus {
    if (!this.work) return 'idle';
    if (this.work.stop.signal.aborted) return 'stopping';
    return this.cards.pending.length > 0 ? 'waiting' : 'running';
  }

  get live(): LiveState {
    const activity = this.requests.silence ?? this.activity;
    return {
      status: this.status,
      pending: [...this.cards.pending, ...(this.work ? [] : this.cards.stored.restored)],
      queue: this.queue.messages,
      activity,
      startedAt: this.work?.startedAt,
    };
  }

  checkDestination(): void {
    this.own.checkDestination();
  }

  configure(patch: Patch): void {
    this.own.choose(patch);
    this.requests.followSettings();
    for (const listener of this.settingsListeners) listener();
  }

  private onSettingsChange(listener: () => void): () => void {
    const stop = this.checkout.config.onChange(listener);
    this.settingsListeners.add(listener);
    return () => {
      stop();
      this.settingsListeners.delete(listener);
    };
  }

  record(body: EventBody & Speaker): SessionEvent {
    if (this.work) return this.write(body);
    this.log.claim();
    try {
      return this.write(body);
    } finally {
      this.log.release();
    }
  }

  /** Holds the session while `work` runs. Throws at once if it is held already, here or in another process. */
  exclusive<Result>(work: (run: Run) => Promise<Result>): Promise<Result> {
    if (this.work) throw new Error('This session is still running. Stop it first, or wait for it.');
    this.log.claim();
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const done = Promise.resolve()
      .then(() => work(this.run(this.log.seq + 1, stop.signal)))
      .finally(() => {
        this.work = this.activity = undefined;
        try {
          this.log.release();
        } finally {
          this.changed();
          this.log.publisher.flush();
        }
      });
    this.work = { stop, over: done.catch(() => {}), startedAt: Date.now() };
    this.changed();
    return done;
  }

  /** Resolves once everything that the session was doing has ended. */
  async stop(reason = new Error('Stopped.')): Promise<void> {
    this.queue.flowing = false;
    this.work?.stop.abort(reason);
    this.changed();
    await this.workEnded();
  }

  /** Stops, but keeps the waiting cards for the next time that the session is opened. */
  async close(): Promise<void> {
    await this.stop(this.cards.close() ? new Closing('Tenon was closed.') : undefined);
    this.log.publisher.flush();
  }

  async workEnded(): Promise<void> {
    await this.work?.over;
  }

  /** Shows a running call's output on its card. */
  print(call: string, text: string): void {
    this.log.publisher.print(call, text, maskerFor(this));
  }

  /** `model` is a bot's own. */
  run(turn: number, signal: AbortSignal, speaker: Speaker = {}, model?: string): Run {
    const session = this;
    const { project, log } = this;
    const run: Run = {
      // A turn that has to make its worktree again gets a new checkout.
      get checkout() {
        return session.checkout;
      },
      get extensions() {
        return project.extensions.in(session.checkoutOnDisk);
      },
      permissions: this.permissions,
      onSettingsChange: (listener) => this.onSettingsChange(listener),
      images: log.images,
      session: this.id,
      turn,
      speaker,
      signal,
      events: this.events,
      get transcript() {
        return log.transcript;
      },
      get settings() {
        return model ? { ...session.settings, model } : session.settings;
      },
      spent: () =>
        this.others
          .otherAttempts(this.id)
          .reduce((sum, id) => sum + log.store.events.cost(id), usageOf(this.events).cost ?? 0),
      record: (body) => this.record({ ...body, ...speaker }),
      busy: (activity) => {
        this.activity = activity;
        this.changed();
      },
      askModel: (...asked) =>
        askModel(
          { run, requests: session.requests, beforeRequest: () => model || session.checkDestination() },
          ...asked,
        ),
    };
    return run;
  }

  private write(body: EventBody & Speaker): SessionEvent {
    const event = this.log.record(maskEvent(body, this));
    this.own.follow(event);
    if (this.settings.debug) writeDebugLog(this.project.config, this.id, event);
    const { sessions } = this.log.store;
    if (body.type === 'user' && !sessions.get(this.id).title) {
      sessions.rename(this.id, titleFrom(body.text.trim() || (body.attachments?.[0]?.label ?? '')));
      this.others.announce(this.id);
    }
    this.cards.follow(event);
    if (event.type === 'result') this.followJob(event);
    // The conversation that the restored cards belong to is gone.
    if (event.type === 'rewound') this.cards.stored.removeLeftOver();
    return event;
  }

  /** Records how a job ends, so that the row of the call that started it stays true. */
  private followJob({ call, view, thread, bot }: EventOf<'result'>) {
    const id = view?.kind === 'command' ? view.job : undefined;
    if (!id) return;
    const proposed = this.events.findLast((event) => event.type === 'proposed' && event.call === call);
    if (proposed?.type !== 'proposed' || proposed.proposal.kind !== 'command') return;
    const job = jobsOf(this.checkout).get(id);
    this.jobs.add(id);
    void job.ended
      .then(() => {
        this.jobs.delete(id);
        const { state, exitCode } = job.summary;
        this.record({ type: 'job_ended', call, killed: state === 'killed', exitCode, output: job.tail(), thread, bot });
      })
      // The session has been deleted, or runs in another Tenon.
      .catch(() => {});
  }

  private changed() {
    this.log.publisher.state(() => this.live);
    // A background job can ask while nothing runs.
    const shown = this.status === 'idle' && this.cards.pending.length > 0 ? 'unanswered' : this.status;
    if (shown === this.announced) return;
    this.announced = shown;
    this.others.announce(this.id);
  }
}
