import { X } from 'lucide-react';
import { useState } from 'react';
import type { Progress as Work } from '../../shared/status.ts';
import { levelTones } from '../../shared/wording.ts';
import { useNotification } from '../app/use-request.ts';
import { attempt, dismissToast, type Toast, useToasts } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { toneIcons } from '../ui/Callout.tsx';
import { ProgressBar } from '../ui/Progress.tsx';

function ToastView({ toast }: { toast: Toast }) {
  const { level, text, action } = toast;
  const Icon = toneIcons[levelTones[level]];
  const act = () => {
    dismissToast(toast);
    if (action) void attempt(action.run);
  };
  return (
    <div className="toast">
      <Icon className="toned" data-tone={levelTones[level]} />
      <div className="stack grow">
        <p>{text}</p>
        {action && (
          <Button size="small" onClick={act}>
            {action.label}
          </Button>
        )}
      </div>
      <IconButton icon={X} label="Dismiss" onClick={() => dismissToast(toast)} />
    </div>
  );
}

/** Messages that belong to no session, and one bar for each piece of long work. */
export function Toasts() {
  const { toasts } = useToasts();
  const [running, setRunning] = useState<Work[]>([]);
  useNotification('workspaces/progress', (work) =>
    setRunning((all) => {
      const known = all.findIndex(({ id }) => id === work.id);
      return all.toSpliced(known < 0 ? all.length : known, 1, ...(work.done ? [] : [work]));
    }),
  );
  return (
    <section className="toasts" aria-label="Notices">
      <div className="stack" aria-live="polite">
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
}
