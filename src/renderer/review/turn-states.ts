import { create } from 'zustand';
import type { TurnState } from '../../shared/changes.ts';
import { isWrite } from '../../shared/events.ts';
import { client } from '../app/client.ts';
import { useSession } from '../state/session.ts';

/** What has become of the changes of each turn of the open session. The checkout's history knows, not the log. */
export const useTurnStates = create<{ turns: ReadonlyMap<number, TurnState> }>(() => ({ turns: new Map() }));

let latest = 0;

async function load() {
  const { id: session, events } = useSession.getState();
  const mine = ++latest;
  const mayHaveChanges = events.some(
    (event) => isWrite(event) || (event.type === 'turn_ended' && event.status === 'interrupted'),
  );
  // Without them the turns only lack their buttons, and whatever the user does next reports the cause.
  const states = session && mayHaveChanges ? await client.request('changes/turns', { session }).catch(() => []) : [];
  if (mine === latest) useTurnStates.setState({ turns: new Map(states.map((state) => [state.turn, state])) });
}

/** While a turn runs, its own changes come too often to follow, and it has no buttons yet. */
const loadIfIdle = () => useSession.getState().live.status === 'idle' && load();

useSession.subscribe((now, before) => {
  if (now.id !== before.id) useTurnStates.setState({ turns: new Map() });
  const hasOpened = now.events.length > 0 && before.events.length === 0;
  const hasNewEnd =
    now.events !== before.events && now.events.slice(before.events.length).some(({ type }) => type === 'turn_ended');
  const hasStopped = now.live.status === 'idle' && (before.live.status !== 'idle' || now.events !== before.events);
  if (hasOpened || hasNewEnd || hasStopped || now.id !== before.id) void load();
});
client.on('history/changed', loadIfIdle);
addEventListener('focus', loadIfIdle);
