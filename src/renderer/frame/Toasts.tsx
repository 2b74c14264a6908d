import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { createPortal } from 'react-dom';
import { create } from 'zustand';
import type { Notice, Progress as Work } from '../../shared/status.ts';
import { inUserWords } from '../../shared/tool-labels.ts';
import { levelTones } from '../../shared/wording.ts';
import { reconnect, useConnection } from '../app/client.ts';
import { useNotification } from '../app/use-request.ts';
import { useLayout } from '../state/layout.ts';
import { attempt, dismissToast, type Toast, useToasts } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { toneIcons } from '../ui/Callout.tsx';
import { ProgressBar } from '../ui/Progress.tsx';

const useRoom = create<{ room?: HTMLElement | null }>(() => ({}));
const setRoom = (room: HTMLElement | null) => useRoom.setState({ room });

/** Where notices go while the conversation is shown. Otherwise they are at the foot of the window. */
export function ToastRoom() {
  return <div ref={setRoom} className="toast-room" />;
}

function NoticeRow({ level, text, children }: Notice & { children?: ReactNode }) {
  const Icon = toneIcons[levelTones[level]];
  return (
    <div className="toast" data-tone={levelTones[level]}>
      <Icon />
      <p className="grow">{inUserWords(text)}</p>
      {children}
    </div>
  );
}

function ToastView({ toast }: { toast: Toast }) {
  const { level, text, action } = toast;
  const act = () => {
    dismissToast(toast);
    if (action) void attempt(action.run);
  };
  return (
    <NoticeRow {...{ level, text }}>
      {action && (
        <Button size="small" onClick={act}>
          {action.label}
        </Button>
      )}
      <IconButton icon={X} label="Dismiss" onClick={() => dismissToast(toast)} />
    </NoticeRow>
  );
}

const gone =
  'Tenon has stopped or was restarted. Your sessions and drafts are stored: open the address that it printed last. What you type here now is not saved.';

function ConnectionNotice() {
  const { lost, retrying } = useConnection();
  if (!lost) return null;
  if (retrying) return <NoticeRow level="warning" text="Connection lost, retrying…" />;
  return (
    <NoticeRow level="error" text={gone}>
      <Button size="small" onClick={reconnect}>
        Try again
      </Button>
    </NoticeRow>
  );
}

/** Messages that belong to no session, and one bar for each piece of long work. They take room, so they cover nothing. */
export function Toasts() {
  const { toasts } = useToasts();
  const { room } = useRoom();
  const inSettings = useLayout(({ settingsPage }) => settingsPage !== undefined);
  const [running, setRunning] = useState<Work[]>([]);
  useNotification('workspaces/progress', (work) =>
    setRunning((all) => {
      const known = all.findIndex(({ id }) => id === work.id);
      return all.toSpliced(known < 0 ? all.length : known, 1, ...(work.done ? [] : [work]));
    }),
  );
  const notices = (
    <section className="toasts" aria-label="Notices">
      <div aria-live="polite">
        <ConnectionNotice />
        {toasts.map((toast) => (
          <ToastView key={toast.text} toast={toast} />
        ))}
      </div>
      {running.map(({ id, label, fraction }) => (
        <div key={id} className="toast toast-progress">
          <ProgressBar label={label} fraction={fraction} />
        </div>
      ))}
    </section>
  );
  return room && !inSettings ? createPortal(notices, room) : notices;
}
