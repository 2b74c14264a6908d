import { useEffect, useState } from 'react';
import { elapsed } from '../../shared/format.ts';
import { client, useConnection } from '../app/client.ts';
import { ensureSession, useSession } from '../state/session.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Spinner } from '../ui/Progress.tsx';
import { switchModel } from './TurnEnd.tsx';

/** Hidden from screen readers, which would read every tick aloud. */
function Clock({ className, children }: { className?: string; children: (now: number) => string }) {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((ticks) => ticks + 1), 500);
    return () => clearInterval(timer);
  }, []);
  return (
    <span aria-hidden className={className}>
      {children(Date.now())}
    </span>
  );
}

async function retry() {
  await client.request('sessions/retry', { session: await ensureSession() });
}

function Running() {
  const { status, activity, startedAt } = useSession((state) => state.live);
  const { text = 'Working…', until, silentSince } = status === 'stopping' ? { text: 'Stopping…' } : (activity ?? {});
  return (
    <>
      <Spinner />
      <span className={silentSince ? 'truncate activity-silent' : 'truncate'}>
        {text}
        {until && <Clock>{(now) => ` in ${Math.max(0, Math.ceil((until - now) / 1000))}s`}</Clock>}
        {silentSince && <Clock>{(now) => ` for ${elapsed(now - silentSince)}`}</Clock>}
      </span>
      {silentSince && (
        <>
          <Button size="small" onClick={() => attempt(retry)}>
            Retry
          </Button>
          <Button size="small" onClick={switchModel}>
            Switch model
          </Button>
        </>
      )}
      {startedAt && <Clock className="activity-elapsed">{(now) => elapsed(now - startedAt)}</Clock>}
    </>
  );
}

/** The last line of the conversation. It keeps its height while empty, so nothing jumps. */
export function ActivityLine() {
  const { lost } = useConnection();
  const status = useSession((state) => (lost ? undefined : state.live.status));
  return (
    <div className="column row activity" role="status">
      {(status === 'running' || status === 'stopping') && <Running />}
      {status === 'waiting' && <span className="visually-hidden">Waiting for you</span>}
    </div>
  );
}
