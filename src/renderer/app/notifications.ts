import type { SessionSummary } from '../../shared/session.ts';
import { openSession } from '../state/navigation.ts';
import { useSession } from '../state/session.ts';
import { markUnread } from '../state/session-list.ts';
import { currentSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { desktop } from './client.ts';

const waits = (session?: SessionSummary) => session?.status === 'waiting' || session?.unanswered;

function notificationTitle(now: SessionSummary, before?: SessionSummary): string | undefined {
  if (waits(now) && !waits(before)) return 'Tenon is waiting for you';
  if (now.status === 'idle' && before?.status === 'running') return 'Tenon has finished';
  return undefined;
}

/** Notifies the user when a card waits or a turn ends in a session that they are not looking at. */
export function announce(session: SessionSummary, before?: SessionSummary) {
  const title = notificationTitle(session, before);
  const visible = session.id === useSession.getState().id;
  if (!title || (visible && document.hasFocus())) return;
  if (!visible) markUnread(session.id, true);
  if (!currentSettings().settings.notifications) return;
  new Notification(title, { body: session.title, tag: session.id }).onclick = () => {
    (desktop?.show ?? focus)();
    if (session.id !== useSession.getState().id) void attempt(openSession(session));
  };
}

/** A browser needs permission to notify, and asks for it only after a key press or a click. */
export function askToNotify() {
  if (Notification.permission === 'default' && currentSettings().settings.notifications) {
    void Notification.requestPermission();
  }
}
