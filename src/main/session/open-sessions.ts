import type { Notify } from '../../shared/protocol/index.ts';
import type { LiveState, SessionStatus, SessionSummary } from '../../shared/session.ts';
import type { OpenProjects } from '../project/open-projects.ts';
import type { Worktree } from '../project/worktree.ts';
import type { Blobs } from '../store/blobs.ts';
import type { SessionRow } from '../store/sessions.ts';
import type { Store } from '../store/store.ts';
import { worktreeSummary } from '../store/worktrees.ts';
import { SessionLog } from './log.ts';
import type { OtherSessions, Session } from './session.ts';
import { StoredCards } from './stored-cards.ts';

const mostKeptIdle = 20;

/** The sessions that are in memory because they have run here. Reading one needs no open project. */
export class OpenSessions implements OtherSessions {
  private readonly byId = new Map<string, Session>();

  constructor(
    private readonly store: Store,
    private readonly blobs: Blobs,
    private readonly projects: OpenProjects,
    private readonly notify: Notify,
  ) {
    store.worktrees.onChange = (worktree) => {
      for (const summary of this.inWorktree(worktree)) notify('sessions/changed', summary);
    };
  }

  loaded(id: string): Session | undefined {
    return this.byId.get(id);
  }

  async get(id: string): Promise<Session> {
    const { Session } = await import('./session.ts');
    const project = await this.projects.get(this.store.sessions.get(id).workspace);
    const { worktree: chosen } = this.store.sessions.get(id);
    const worktree = chosen === null ? undefined : await this.worktree(chosen);
    // The choice may have changed meanwhile.
    if (chosen !== this.store.sessions.get(id).worktree) return this.get(id);
    const session = this.byId.get(id) ?? new Session(this.log(id), project, this);
    session.worktree = worktree;
    session.log.catchUp();
    session.own.refresh();
    this.byId.delete(id);
    this.byId.set(id, session);
    const idle = [...this.byId.values()].filter(
      (each) => each.status === 'idle' && !each.jobs.size && !each.addedTools.size,
    );
    for (const oldest of idle.slice(0, -mostKeptIdle)) this.byId.delete(oldest.id);
    return session;
  }

  async worktree(id: string): Promise<Worktree> {
    const { worktrees } = this.store;
    const project = await this.projects.get(worktrees.get(id).workspace);
    return (await import('../project/worktree.ts')).openWorktree(project, worktrees, id);
  }

  inWorktree(worktree: string): SessionSummary[] {
    return this.store.sessions.inWorktree(worktree).map((row) => this.summary(row));
  }

  otherAttempts(id: string): string[] {
    const { sessions, worktrees } = this.store;
    const own = worktrees.find(sessions.find(id)?.worktree ?? '');
    const others = own?.attempt ? worktrees.attempts(own.attempt.group).filter((other) => other.id !== own.id) : [];
    return others.flatMap((other) => sessions.inWorktree(other.id).map((row) => row.id));
  }

  log(id: string): SessionLog {
    return this.byId.get(id)?.log ?? new SessionLog(id, this.store, this.notify);
  }

  summary(row: SessionRow): SessionSummary {
    const { writer, title, worktree: chosen, ...rest } = row;
    const worktree = chosen && this.store.worktrees.find(chosen);
    const status = this.store.sessions.runsElsewhere(row) ? 'elsewhere' : (this.byId.get(row.id)?.status ?? 'idle');
    const empty = !title && status === 'idle' && !this.store.events.hasType(row.id, 'turn_started', 'user');
    const unanswered = status === 'idle' && this.store.waiting.get(row.id, 'cards').length > 0;
    return {
      ...rest,
      title: title || 'New session',
      status,
      ...(empty && { empty }),
      ...(unanswered && { unanswered }),
      ...(worktree && { worktree: worktreeSummary(worktree), verdict: this.store.events.verdict(row.id) }),
    };
  }

  /** Also of a session that has not run here. If nothing runs in it, what a crash left open is closed first. */
  live(log: SessionLog, status: SessionStatus): LiveState {
    const session = this.byId.get(log.id);
    if (session && session.status !== 'idle') return session.live;
    const queue = this.store.waiting.get(log.id, 'queue');
    if (status !== 'idle') return { status, pending: [], queue };
    const cards = session?.cards.stored ?? new StoredCards(log, this.blobs);
    log.closeInterruptedTurn();
    cards.removeUnanswerable();
    return session?.live ?? { status, pending: cards.restored, queue };
  }

  announce(id: string): SessionSummary {
    const summary = this.summary(this.store.sessions.get(id));
    this.notify('sessions/changed', summary);
    return summary;
  }

  /** Stops the chosen sessions, all by default, and lets go of them. */
  async close(chosen: (session: Session) => boolean = () => true): Promise<void> {
    const sessions = [...this.byId.values()].filter(chosen);
    await Promise.all(sessions.map((session) => session.close()));
    for (const { id } of sessions) this.byId.delete(id);
  }
}
