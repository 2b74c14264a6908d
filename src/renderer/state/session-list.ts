import { create } from 'zustand';
import type { SessionSummary } from '../../shared/session.ts';
import { client } from '../app/client.ts';
import { useSession } from './session.ts';

interface Sessions {
  /** Of every project, newest first. */
  all: SessionSummary[];
  /** Those whose run ended while another session was shown. */
  unread: ReadonlySet<string>;
}

export const useSessions = create<Sessions>(() => ({ all: [], unread: new Set() }));

export async function refreshSessions() {
  useSessions.setState({ all: await client.request('sessions/list', {}) });
}

export function summaryOf(id: string | undefined): SessionSummary | undefined {
  return useSessions.getState().all.find((session) => session.id === id);
}

export const currentSummary = () => summaryOf(useSession.getState().id);

export function useCurrentSummary(): SessionSummary | undefined {
  const id = useSession((state) => state.id);
  return useSessions(({ all }) => all.find((session) => session.id === id));
}

export function putSummary(summary: SessionSummary) {
  useSessions.setState(({ all }) => ({
    all: [summary, ...all.filter(({ id }) => id !== summary.id)].sort((one, other) => other.updatedAt - one.updatedAt),
  }));
}

export function dropSummary(session: string) {
  useSessions.setState(({ all }) => ({ all: all.filter(({ id }) => id !== session) }));
}

export function markUnread(session: string, isUnread: boolean) {
  const unread = new Set(useSessions.getState().unread);
  unread[isUnread ? 'add' : 'delete'](session);
  useSessions.setState({ unread });
}
