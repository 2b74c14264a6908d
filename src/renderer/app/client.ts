import { create } from 'zustand';
import type { Channel } from '../../shared/protocol/connection.ts';
import 'vscode-jsonrpc/browser';
import { createClient } from '../../shared/protocol/client.ts';
import type { DesktopBridge } from '../../shared/protocol/desktop.ts';

/** A Tenon that was restarted has a new address, so trying this one for longer is of no use. */
const retryPausesMs = [500, 1000, 2000, 4000];

/** Notifications are missed while the connection is lost, so whatever depends on them reloads when it is back. */
export const useConnection = create(() => ({ lost: false, retrying: false }));

let retryNow = () => {};

/** Tries again after the window has given up. */
export function reconnect() {
  const { lost, retrying } = useConnection.getState();
  if (lost && !retrying) retryNow();
}

/** The engine behind `tenon serve`. When the connection is lost, open requests fail instead of hanging. */
function socketChannel(): Channel {
  const address = new URL('/rpc', location.href.replace(/^http/, 'ws'));
  address.searchParams.set('token', new URLSearchParams(location.search).get('token') ?? '');
  const unanswered = new Set<unknown>();
  const unsent: string[] = [];
  let receive = (_message: unknown) => {};
  let failures = 0;

  function connect(): WebSocket {
    const opening = new WebSocket(address);
    opening.onopen = () => {
      failures = 0;
      for (const text of unsent.splice(0)) opening.send(text);
      if (useConnection.getState().lost) useConnection.setState({ lost: false, retrying: false });
    };
    opening.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      unanswered.delete(message.id);
      receive(message);
    };
    opening.onclose = () => {
      const pause = retryPausesMs[failures++];
      useConnection.setState({ lost: true, retrying: pause !== undefined });
      failUnanswered();
      if (pause) setTimeout(retryNow, pause);
    };
    return opening;
  }

  function failUnanswered() {
    const error = { code: -32097, message: 'The connection to Tenon is lost' };
    for (const id of unanswered) receive({ jsonrpc: '2.0', id, error });
    unanswered.clear();
    unsent.length = 0;
  }

  let socket = connect();
  retryNow = () => {
    useConnection.setState({ retrying: true });
    socket = connect();
  };
  return {
    send(message) {
      if (message instanceof Object && 'id' in message) unanswered.add(message.id);
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
      else if (useConnection.getState().lost) failUnanswered();
      else unsent.push(JSON.stringify(message));
    },
    listen(listener) {
      receive = listener;
      return () => socket.close();
    },
  };
}

declare global {
  interface Window {
    tenon?: DesktopBridge;
  }
}

/** Absent in a browser. */
export const desktop = window.tenon;

function bridgeChannel({ engine }: DesktopBridge): Channel {
  return {
    send: (message) => engine.send(JSON.stringify(message)),
    listen: (receive) => engine.listen((json) => receive(JSON.parse(json))),
  };
}

export const client = createClient(desktop ? bridgeChannel(desktop) : socketChannel());
