import { useCallback, useEffect, useRef, useState } from 'react';
import { messageOf } from '../../shared/errors.ts';
import type { Notifications, Params, RequestName, Result } from '../../shared/protocol/index.ts';
import { client, useConnection } from './client.ts';

/** Calls the latest `listener` for as long as the component is mounted. */
export function useNotification<Name extends keyof Notifications>(
  name: Name,
  listener: (payload: Notifications[Name]) => void,
) {
  const latest = useRef(listener);
  latest.current = listener;
  useEffect(() => client.on(name, (payload) => latest.current(payload)), [name]);
}

interface Answer<Data> {
  /** Absent until the answer for the current parameters has arrived. */
  data?: Data;
  error?: string;
}

let painted: Promise<unknown> | undefined;

/** The engine shares its thread with the keyboard, so what the first frame asks for waits until that frame is drawn. */
function firstPaint() {
  painted ??= new Promise((resolve) => requestIdleCallback(resolve, { timeout: 200 }));
  return painted;
}

/** A request is repeated after this pause, or after ten times as long as it took. */
const leastPollMs = 2000;

/**
 * Asks now, when `params` change, and after each notification in `refreshOn`. Without `params` it waits. `poll` is for
 * what other programs change unannounced: it keeps asking while the window can be seen.
 */
export function useRequest<Name extends RequestName>(
  name: Name,
  params: Params<Name> | undefined,
  refreshOn: (keyof Notifications)[] = [],
  { poll = false } = {},
): Answer<Result<Name>> & { reload(): void } {
  const asked = params && JSON.stringify(params);
  const [answer, setAnswer] = useState<Answer<Result<Name>> & { asked?: string }>({});
  const latest = useRef(0);
  const mounted = useRef(true);
  const failed = useRef(false);

  const reload = useCallback(() => {
    const mine = ++latest.current;
    let shown: string | undefined;
    async function ask(json: string) {
      const started = performance.now();
      const outcome = await client.request(name, JSON.parse(json)).then(
        (data) => ({ data }),
        (error) => ({ error: messageOf(error) }),
      );
      if (mine !== latest.current) return;
      failed.current = 'error' in outcome;
      const now = poll ? JSON.stringify(outcome) : '';
      if (now !== shown) setAnswer({ ...outcome, asked });
      shown = now;
      // A hidden window gets no frames.
      const again = () => requestAnimationFrame(() => mounted.current && mine === latest.current && ask(json));
      if (poll) setTimeout(again, Math.max(leastPollMs, 10 * (performance.now() - started)));
    }
    if (asked) void firstPaint().then(() => ask(asked));
  }, [name, asked, poll]);

  const triggers = refreshOn.join();
  useEffect(() => {
    mounted.current = true;
    reload();
    const names = (triggers ? triggers.split(',') : []) as (keyof Notifications)[];
    const stops = [
      ...names.map((trigger) => client.on(trigger, reload)),
      useConnection.subscribe(({ lost }) => lost || reload()),
      client.on('ssh/changed', ({ state }) => state === 'connected' && failed.current && reload()),
    ];
    return () => {
      mounted.current = false;
      for (const stop of stops) stop();
    };
  }, [reload, triggers]);

  return answer.asked === asked ? { data: answer.data, error: answer.error, reload } : { reload };
}

/** The data of `useRequest`, or while that waits for an answer the data before it, so that nothing flickers. */
export function useLastAnswer<Data>(data: Data | undefined): Data | undefined {
  const last = useRef(data);
  if (data !== undefined) last.current = data;
  return last.current;
}
