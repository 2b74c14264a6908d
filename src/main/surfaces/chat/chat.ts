import { EventEmitter } from 'node:events';
import type { Checker, CheckResult } from '../../../shared/checks.ts';
import { messageOf } from '../../../shared/errors.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { LiveState } from '../../../shared/session.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Progress } from '../../../shared/status.ts';
import { applyEvents, emptyTranscript } from '../../../shared/transcript.ts';
import { levelTones, type Remark } from '../../../shared/wording.ts';
import type { DrawOptions } from './draw/rows.ts';
import { toned, wrap } from './draw/text.ts';
import { type MenuSpec, TerminalMenu } from './menu.ts';
import { Scrollback } from './scrollback.ts';

const idle: LiveState = { status: 'idle', pending: [], queue: [] };
const keptOutput = 4000;

/** One conversation in a terminal: its state from the protocol, and the menus that wait for the user. */
export class TerminalChat extends EventEmitter<{ change: []; leave: [] }> {
  /** Absent until there is something to store. */
  session?: string;
  transcript = emptyTranscript;
  live = idle;
  /** Known once the sandbox has been tried. */
  sandboxStarts?: boolean;
  checks?: { running: Checker[]; results: CheckResult[] };
  details = false;
  /** Only the first is shown. */
  menus: TerminalMenu[] = [];
  /** How many of the user's actions are still under way. */
  acting = 0;
  readonly scrollback = new Scrollback();
  readonly progress = new Map<string, Progress>();
  readonly shownOnCard = new Set<string>();
  private readonly output = new Map<string, string>();
  private creating?: Promise<string>;

  constructor(
    readonly client: Client,
    readonly workspace: string,
    public settings: Settings,
    private readonly createSession: () => Promise<string>,
  ) {
    super();
    this.listen();
  }

  get busy(): boolean {
    return this.live.status !== 'idle' && this.live.status !== 'elsewhere';
  }

  drawOptions(width: number): DrawOptions {
    return { width, details: this.details, shownOnCard: this.shownOnCard, output: this.output };
  }

  changed(): void {
    this.scrollback.follow(this.transcript.items, this.live);
    this.emit('change');
  }

  print(entry: Parameters<Scrollback['add']>[0]): void {
    this.scrollback.add(entry);
    this.changed();
  }

  say(text: string, tone: Remark['tone'] = 'neutral'): void {
    this.print(({ width }) => wrap(toned({ text, tone }), width));
  }

  /** Runs something that the user asked for. What it throws is printed. */
  async act(work: () => unknown): Promise<void> {
    this.acting++;
    try {
      await work();
    } catch (error) {
      this.say(messageOf(error), 'danger');
    } finally {
      this.acting--;
      this.changed();
    }
  }

  /** Resolves with nothing if the user leaves the menu, or `signal` aborts. */
  ask<Value>(spec: MenuSpec<Value>, signal?: AbortSignal): Promise<Value | undefined> {
    return new Promise((resolve) => {
      const menu = new TerminalMenu(spec, (value) => {
        this.menus = this.menus.filter((other) => other !== menu);
        resolve(value);
        this.changed();
      }) as TerminalMenu;
      if (signal?.aborted) return resolve(undefined);
      signal?.addEventListener('abort', () => menu.settle());
      // A menu that the user has asked for comes before the cards, which have a signal.
      this.menus = signal ? [...this.menus, menu] : [menu, ...this.menus];
      this.changed();
    });
  }

  /** Opens a stored session, or with no id starts a new one. */
  async open(session?: string): Promise<void> {
    const opened = session === undefined ? undefined : await this.client.request('sessions/open', { session });
    this.session = session;
    this.creating = undefined;
    this.transcript = applyEvents(emptyTranscript, opened?.events ?? []);
    this.live = opened?.live ?? idle;
    this.shownOnCard.clear();
    if (opened) this.scrollback.remark(`Continuing: ${opened.summary.title}`);
    this.scrollback.begin(this.transcript.items);
    await this.refreshSettings();
  }

  /** The session's id. A new session is stored first. */
  async ensureSession(): Promise<string> {
    if (this.session) return this.session;
    this.creating ??= this.createSession();
    try {
      this.session = await this.creating;
      return this.session;
    } finally {
      this.creating = undefined;
    }
  }

  async send(text: string): Promise<void> {
    await this.client.request('sessions/send', { session: await this.ensureSession(), text });
  }

  async stop(): Promise<void> {
    if (this.session) await this.client.request('sessions/stop', { session: this.session });
  }

  async configure(patch: Partial<Settings>): Promise<void> {
    this.settings = (
      await this.client.request('sessions/configure', { session: await this.ensureSession(), patch })
    ).settings;
  }

  async refreshSettings(): Promise<void> {
    const { workspace, session } = this;
    this.settings = (await this.client.request('settings/get', { workspace, session })).settings;
    this.changed();
  }

  private listen() {
    const { client } = this;
    const ours =
      <Payload extends { session: string }>(take: (payload: Payload) => void) =>
      (payload: Payload) => {
        if (payload.session !== this.session) return;
        take(payload);
        this.changed();
      };
    client.on(
      'sessions/events',
      ours(({ events }) => {
        this.transcript = applyEvents(this.transcript, events);
      }),
    );
    client.on(
      'sessions/live',
      ours(({ live }) => {
        this.live = live;
        if (live.status === 'idle') this.output.clear();
      }),
    );
    client.on(
      'sessions/output',
      ours(({ call, text }) => {
        this.output.set(call, ((this.output.get(call) ?? '') + text).slice(-keptOutput));
      }),
    );
    client.on(
      'checks/progress',
      ours((round) => {
        this.checks = round.running.length > 0 ? round : undefined;
      }),
    );
    client.on(
      'sessions/deleted',
      ours(() => {
        this.say('This session was deleted elsewhere. Your next message starts a new one.', 'warning');
        void this.act(() => this.open());
      }),
    );
    client.on('settings/changed', () => void this.refreshSettings().catch(() => {}));
    client.on('workspaces/notice', ({ level, text }) => this.say(text, levelTones[level]));
    client.on('workspaces/progress', (progress) => {
      if (progress.done) this.progress.delete(progress.id);
      else this.progress.set(progress.id, progress);
      this.changed();
    });
  }
}
