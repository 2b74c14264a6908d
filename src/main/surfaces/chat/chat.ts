import { EventEmitter } from 'node:events';
import type { Checker, CheckResult } from '../../../shared/checks.ts';
import { messageOf } from '../../../shared/errors.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { LiveState } from '../../../shared/session.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Progress } from '../../../shared/status.ts';
import { applyEvents, emptyTranscript } from '../../../shared/transcript.ts';
import { levelTones, type Remark } from '../../../shared/wording.ts';
import { type Picture, requireRoomFor } from '../pictures.ts';
import type { DrawOptions } from './draw/rows.ts';
import { paint, toned, wrap } from './draw/text.ts';
import { type MenuChoice, type MenuSpec, no, TerminalMenu, yes } from './menu.ts';
import { Scrollback } from './scrollback.ts';

const idle: LiveState = { status: 'idle', pending: [], queue: [] };
const keptOutput = 4000;
/** After a turn of this many milliseconds, the user has probably looked away. */
const longTurn = 30_000;

/** One conversation in a terminal: its state from the protocol, and the menus that wait for the user. */
export class TerminalChat extends EventEmitter<{ change: []; leave: []; attention: []; failure: [] }> {
  /** Absent until there is something to store. */
  session?: string;
  transcript = emptyTranscript;
  live = idle;
  /** Known once the sandbox has been tried. */
  sandboxStarts?: boolean;
  checks?: { running: Checker[]; results: CheckResult[] };
  /** The session works in a worktree of its own. */
  inWorktree = false;
  details = false;
  /** Only the first is shown. */
  menus: TerminalMenu[] = [];
  /** How many of the user's actions are still under way. */
  acting = 0;
  /** They go with the next message. */
  pictures: Picture[] = [];
  /** The command line that the user has typed after `!`, while it runs. */
  typedCommand?: string;
  /** Opens the user's editor. Absent where there is no terminal to give it. */
  editText?: (path: string, text: string) => Promise<string>;
  readonly scrollback = new Scrollback();
  readonly progress = new Map<string, Progress>();
  readonly shownOnCard = new Set<string>();
  private readonly typedCalls = new Set<string>();
  private attaching: Promise<unknown> = Promise.resolve();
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
    const { details, shownOnCard, typedCalls, output } = this;
    return { width, details, shownOnCard, typedCalls, output };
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
      this.emit('failure');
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

  /** A menu that typing narrows down. */
  pick<Value>(title: string, choices: MenuChoice<Value>[]): Promise<Value | undefined> {
    return this.ask({ title: () => [paint.bold(title)], choices, searchable: true });
  }

  confirm(question: string): Promise<boolean | undefined> {
    const choices = [
      { ...yes, value: true },
      { ...no, value: false },
    ];
    return this.ask({ title: (width) => wrap(paint.bold(question), width), choices });
  }

  /** Opens a stored session, or with no id starts a new one. */
  async open(session?: string): Promise<void> {
    const opened = session === undefined ? undefined : await this.client.request('sessions/open', { session });
    this.session = session;
    this.creating = undefined;
    this.transcript = applyEvents(emptyTranscript, opened?.events ?? []);
    this.live = opened?.live ?? idle;
    this.inWorktree = Boolean(opened?.summary.worktree);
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

  async attach(loading: Promise<Picture[]>): Promise<void> {
    const attached = loading.then((pictures) => {
      requireRoomFor(this.pictures.length + pictures.length);
      this.pictures = [...this.pictures, ...pictures];
    });
    this.attaching = Promise.allSettled([this.attaching, attached]);
    await attached;
  }

  async send(text: string): Promise<void> {
    await this.attaching;
    const pictures = this.pictures.splice(0);
    try {
      await this.client.request('sessions/send', {
        session: await this.ensureSession(),
        text,
        images: pictures[0] && pictures,
      });
    } catch (error) {
      this.pictures.unshift(...pictures);
      throw error;
    }
  }

  /** Runs a command as the model's would run, so the sandbox and undo cover it. The model is told of its result. */
  async runTyped(command: string): Promise<void> {
    if (this.busy) throw new Error('The turn is still running. Stop it first, or use /shell.');
    const call = { name: 'run_command', arguments: JSON.stringify({ command }), said: `!${command}` };
    this.typedCommand = command;
    try {
      await this.client.request('sessions/callTool', { session: await this.ensureSession(), ...call });
    } finally {
      this.typedCommand = undefined;
    }
  }

  async enterWorktree(): Promise<void> {
    await this.client.request('worktrees/choose', { session: await this.ensureSession(), worktree: true });
    this.inWorktree = true;
    this.say('This session works in a git worktree of its own. /merge brings its changes into the project.');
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
        for (const event of events) {
          if (event.type === 'proposed' && this.typedCommand) this.typedCalls.add(event.call);
        }
        this.transcript = applyEvents(this.transcript, events);
      }),
    );
    client.on(
      'sessions/live',
      ours(({ live }) => {
        if (live.status === 'idle' && Date.now() - (this.live.startedAt ?? Infinity) > longTurn) this.emit('attention');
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
    client.on('sessions/changed', ({ id, worktree }) => {
      if (id === this.session) this.inWorktree = Boolean(worktree);
    });
    client.on('settings/changed', () => void this.refreshSettings().catch(() => {}));
    client.on('workspaces/notice', ({ level, text }) => this.say(text, levelTones[level]));
    client.on('workspaces/progress', (progress) => {
      if (progress.done) this.progress.delete(progress.id);
      else this.progress.set(progress.id, progress);
      this.changed();
    });
  }
}
