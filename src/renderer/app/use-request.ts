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

/** Asks now, when `params` change, and after each notification in `refreshOn`. Without `params` it waits. */
export function useRequest<Name extends RequestName>(
  name: Name,
  params: Params<Name> | undefined,
  refreshOn: (keyof Notifications)[] = [],
): Answer<Result<Name>> & { reload(): void } {
  const asked = params && JSON.stringify(params);
  const [answer, setAnswer] = useState<Answer<Result<Name>> & { asked?: string }>({});
  const latest = useRef(0);

  const reload = useCallback(() => {
    const mine = ++latest.current;
    if (!asked) return;
    void firstPaint()
      .then(() => client.request(name, JSON.parse(asked)))
      .then(
        (data) => ({ data }),
        (error) => ({ error: messageOf(error) }),
      )
      .then((outcome) => mine === latest.current && setAnswer({ ...outcome, asked }));
  }, [name, asked]);

  const triggers = refreshOn.join();
  useEffect(() => {
    reload();
    const names = (triggers ? triggers.split(',') : []) as (keyof Notifications)[];
    const stops = [
      ...names.map((trigger) => client.on(trigger, reload)),
      useConnection.subscribe(({ lost }) => lost || reload()),
    ];
    return () => {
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
