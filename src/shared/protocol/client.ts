import { codeOf, messageOf, UsageError } from '../errors.ts';
import type { EventOf, SessionEvent } from '../events.ts';
import { lastAnswer } from '../turns.ts';
import { type Channel, connectionOver, usageErrorCode } from './connection.ts';
import type { Notifications, Params, RequestName, Result } from './index.ts';

/** The typed end of the protocol that every surface holds. */
export interface Client {
  request<Name extends RequestName>(name: Name, params: Params<Name>): Promise<Result<Name>>;
  /** Returns the function that stops listening. */
  on<Name extends keyof Notifications>(name: Name, listener: (payload: Notifications[Name]) => void): () => void;
  close(): void;
}

export function createClient(channel: Channel): Client {
  const connection = connectionOver(channel);
  const listeners = new Map<string, Set<(payload: never) => void>>();
  connection.onNotification((name, payload) => {
    for (const listener of listeners.get(name) ?? []) listener(payload as never);
  });
  connection.listen();

  return {
    async request(name, params) {
      try {
        return await connection.sendRequest(name, params);
      } catch (error) {
        throw codeOf(error) === usageErrorCode ? new UsageError(messageOf(error)) : error;
      }
    },
    on(name, listener) {
      const named = listeners.get(name) ?? new Set();
      listeners.set(name, named.add(listener));
      return () => named.delete(listener);
    },
    close: () => connection.dispose(),
  };
}

export interface FinishedTurn {
  end: EventOf<'turn_ended'>;
  /** The last thing that the model said. */
  text: string;
}

/** Follows the turn that `start` begins, and resolves once it has ended and the session is free again. */
export async function followTurn(
  client: Client,
  session: string,
  start: () => Promise<unknown>,
  onEvent: (event: SessionEvent) => void = () => {},
): Promise<FinishedTurn> {
  const listening: (() => void)[] = [];
  try {
    return await new Promise<FinishedTurn>((resolve, reject) => {
      let started = false;
      let said: SessionEvent[] = [];
      let end: FinishedTurn['end'] | undefined;
      listening.push(
        client.on('sessions/events', (batch) => {
          for (const event of batch.session === session ? batch.events : []) {
            if (event.type === 'turn_started') [said, end] = [[], undefined];
            if ((event.type === 'reply' || event.type === 'note') && !event.thread) said.push(event);
            if (event.type === 'turn_ended') end = event;
            onEvent(event);
          }
        }),
        client.on('sessions/changed', ({ id, status }) => {
          started ||= id === session && status === 'running';
        }),
        client.on('sessions/live', (change) => {
          if (change.session !== session || change.live.status !== 'idle' || !started) return;
          if (end) resolve({ end, text: lastAnswer(said) });
          else reject(new Error('The turn could not be saved. Is the disk full?'));
        }),
      );
      start().catch(reject);
    });
  } finally {
    for (const stop of listening) stop();
  }
}
