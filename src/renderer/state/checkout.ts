import { useEffect, useEffectEvent, useMemo } from 'react';
import type { SessionSummary } from '../../shared/session.ts';
import { client } from '../app/client.ts';
import { currentProjectId, useProjects } from './projects.ts';
import { useSession } from './session.ts';
import { currentSummary, useSessions } from './session-list.ts';

/** Names the checkout that the window shows: that of the open session, or else the project's own. */
export interface CheckoutRef {
  workspace: string;
  session?: string;
  /** The id of that session's worktree, while it is on disk. The engine finds it from the session. */
  worktree?: string;
}

const worktreeOf = (session?: SessionSummary) =>
  session?.worktree?.state === 'present' ? session.worktree.id : undefined;

export function hasCheckout(): boolean {
  const { current } = useProjects.getState();
  return current !== undefined && !current.missing;
}

export function currentCheckout(): CheckoutRef {
  return { workspace: currentProjectId(), session: useSession.getState().id, worktree: worktreeOf(currentSummary()) };
}

/** For components that are drawn only while a project is open. */
export function useCheckout(): CheckoutRef {
  const workspace = useProjects(({ current }) => current?.id ?? '');
  const session = useSession(({ id }) => id);
  const worktree = useSessions(({ all }) => worktreeOf(all.find(({ id }) => id === session)));
  return useMemo(() => ({ workspace, session, worktree }), [workspace, session, worktree]);
}

/** The same for all sessions of a checkout. It owns that checkout's drafts, such as a commit message. */
export const checkoutId = ({ workspace, worktree }: CheckoutRef) => worktree ?? workspace;

const quietMs = 250;

/** Calls `reload` shortly after anything that may have changed the checkout's files or its repository. */
export function useOnDiskChange(reload: () => void) {
  const latest = useEffectEvent(reload);
  useEffect(() => {
    let timer: number | undefined;
    const after = (milliseconds: number) => () => {
      clearTimeout(timer);
      timer = window.setTimeout(() => latest(), milliseconds);
    };
    const [now, soon] = [after(0), after(quietMs)];
    const stops = [
      client.on('sessions/events', ({ events }) => events.some(({ type }) => type === 'result') && soon()),
      client.on('shell/terminalOutput', soon),
      client.on('shell/jobsChanged', soon),
      client.on('history/changed', soon),
      client.on('git/changed', now),
      client.on('ssh/changed', ({ state }) => state === 'connected' && now()),
    ];
    addEventListener('focus', now);
    return () => {
      clearTimeout(timer);
      removeEventListener('focus', now);
      for (const stop of stops) stop();
    };
  }, []);
}
